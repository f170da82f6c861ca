// Whether what the screen shows can be trusted: the connection, and the tracking.

import { part, write } from "../dom.js";

const STILL_MS = 3000; // play without a frame for this long means that the tracking has stopped
const WINDOW_MS = 10_000; // longer than a ball is out of play after a goal
const POOR_SHARE = 0.5; // of a window's frames: with more missing, a move cannot be recognised
const FEWEST_PLAYERS = { handball: 5, basketball: 4.5 }; // a team: fewer than suspensions explain

export class Condition {
  feed = "connecting";
  /** What a server without a match says that it is doing. */
  activity = null;
  #movedAt = 0;
  #frames = [];
  #flaw = null;

  startAfresh() {
    this.#movedAt = performance.now();
    this.#frames = [];
    this.#flaw = null;
  }

  /** What a match has never had, a ball or a second team, is not missing. */
  see({ t_ms, players, ball }, { sport, hasBall, trackedTeams }) {
    this.#movedAt = performance.now();
    const frames = this.#frames;
    const fewest = FEWEST_PLAYERS[sport] * (trackedTeams === 1 ? 1 : 2);
    frames.push({ t_ms, noBall: hasBall && !ball, few: players.length < fewest });
    while (frames[0].t_ms < t_ms - WINDOW_MS) frames.shift();
    const often = (flaw) =>
      t_ms - frames[0].t_ms >= WINDOW_MS / 2 &&
      frames.at(-1)[flaw] &&
      frames.filter((frame) => frame[flaw]).length > POOR_SHARE * frames.length;
    this.#flaw = often("few")
      ? "Players are missing."
      : often("noBall")
        ? "The ball is missing."
        : null;
  }

  /** A kind, a title, and what more there is to say. */
  #verdict(match) {
    if (this.feed === "lost")
      return ["lost", "Feed lost", "Reconnecting. What you see is out of date."];
    if (this.feed === "connecting") return ["waiting", "Connecting", "Looking for the feed."];
    if (match.id === null) {
      if (this.activity) return ["waiting", "Getting ready", this.activity];
      return ["waiting", "Waiting for a match", "It appears here as soon as it starts."];
    }
    if (match.state && match.state.phase !== "play") return ["idle", "Connected"];
    if (performance.now() - this.#movedAt > STILL_MS)
      return ["silent", "No positions", "The feed is up, but the tracking is silent."];
    const timeOut = match.clockMs !== null && !match.state.running;
    if (this.#flaw && !timeOut)
      return ["poor", "Poor tracking", `${this.#flaw} Plays and shots may be missed.`];
    return ["live", match.hasBall ? "Live" : "Live, no ball"];
  }

  draw(match) {
    const [kind, title, detail = ""] = this.#verdict(match);
    if (document.body.dataset.feed !== kind) document.body.dataset.feed = kind;
    write(part("status"), kind === "waiting" ? "Waiting" : title);
    write(part("notice-title"), title);
    write(part("notice-detail"), detail);
    write(part("warning"), `${title}. ${detail}`);
    const acrossCourt = Boolean(detail) && kind !== "poor" && !part("view-live").hidden;
    part("notice").hidden = !acrossCourt;
    part("warning").hidden = !detail || acrossCourt;
  }
}
