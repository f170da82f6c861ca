// A past match's positions, fetched in pieces around the time that is shown.

import { CUT_MS, instantAt, keyed } from "../bench/motion.js";
import { get } from "../server.js";

const PIECE_MS = 10_000;
const KEPT_PIECES = 12;
const RETRY_MS = 2000;

export class Tracks {
  #pieces = new Map();
  #fetching = false;

  /** Why the latest piece did not come, or null. */
  failure = null;

  constructor(match) {
    this.match = match;
  }

  /** The scene at a time: undefined while it is being fetched, and null where none was tracked. */
  at(tMs) {
    const index = Math.floor(tMs / PIECE_MS);
    const wanted = [index, index + 1].find((each) => !this.#pieces.has(each));
    // One request at a time, so that dragging the scrubber does not ask for the whole match.
    if (wanted !== undefined && !this.#fetching) this.#fetch(wanted);
    const frames = this.#pieces.get(index);
    if (!frames) return undefined;
    const before = frames.findLastIndex((frame) => frame.t_ms <= tMs);
    const [from, to] = [frames[before], frames[before + 1]];
    if (!from || tMs - from.t_ms > CUT_MS) return null;
    return instantAt(tMs, from, to?.t_ms - from.t_ms <= CUT_MS ? to : from);
  }

  async #fetch(index) {
    this.#fetching = true;
    const span = { start_ms: index * PIECE_MS - CUT_MS, end_ms: (index + 1) * PIECE_MS + CUT_MS };
    try {
      const frames = await get("api/library/frames", { match: this.match, ...span });
      this.#pieces.set(index, frames.map(keyed));
      if (this.#pieces.size > KEPT_PIECES) this.#pieces.delete(this.#pieces.keys().next().value);
      this.failure = null;
    } catch (error) {
      this.failure = error.message;
      await new Promise((again) => setTimeout(again, RETRY_MS));
    }
    this.#fetching = false;
  }
}
