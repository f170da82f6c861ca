// Frames arrive unevenly, and at any replay speed. This turns them into motion for every repaint.

import { playerKey } from "../store.js";

const LAG_MS = 140; // how far the picture trails the feed: enough to hide a late frame or two
export const CUT_MS = 1500; // frames further apart are a cut, and nobody glides across one
const MAX_FRAMES = 400; // a hidden tab paints nothing, and must not hoard

/** A frame of the feed, with its players and its holder by their keys. */
export function keyed({ t_ms, players, ball, holder }) {
  const entries = players.map(([team, id, ...xy]) => [playerKey(team, id), { team, id, xy }]);
  // A frame names the holder without his team, and both teams may have such an id.
  const reach = ([, { xy }]) => (ball ? Math.hypot(xy[0] - ball[0], xy[1] - ball[1]) : 0);
  const [held] = entries.filter(([, { id }]) => id === holder).sort((a, b) => reach(a) - reach(b));
  return { t_ms, players: new Map(entries), ball, holder: held?.[0] };
}

/** The scene at a time between two keyed frames. */
export function instantAt(tMs, from, to = from) {
  const share = Math.max(0, tMs - from.t_ms) / (to.t_ms - from.t_ms || 1);
  const between = (a, b) => (a && b ? a.map((value, i) => value + (b[i] - value) * share) : b);
  const players = new Map();
  for (const [key, player] of to.players) {
    players.set(key, { ...player, xy: between(from.players.get(key)?.xy, player.xy) });
  }
  return { players, ball: between(from.ball, to.ball), holder: from.holder };
}

export class Motion {
  #frames = [];
  #playheadMs = 0;

  add(frame) {
    const { t_ms } = frame;
    const last = this.#frames.at(-1);
    if (!last || t_ms < last.t_ms || t_ms - last.t_ms > CUT_MS) {
      this.#frames = [];
      this.#playheadMs = t_ms;
    }
    this.#frames.push(keyed(frame));
    if (this.#frames.length > MAX_FRAMES) this.#frames.shift();
  }

  /** The scene after another `elapsedMs` of real time, or null before the first frame. */
  advance(elapsedMs) {
    const frames = this.#frames;
    if (!frames.length) return null;
    // Chasing the newest frame settles at the feed's own pace, whatever that is.
    const behindMs = frames.at(-1).t_ms - this.#playheadMs;
    this.#playheadMs += behindMs * (1 - Math.exp(-elapsedMs / LAG_MS));
    while (frames.length > 1 && frames[1].t_ms <= this.#playheadMs) frames.shift();

    return instantAt(this.#playheadMs, frames[0], frames[1]);
  }
}
