// A match's video beside the court. While it plays in step, it keeps the time for both.

import { write } from "../dom.js";
import { address, ownToken } from "../server.js";
import * as words from "../words.js";

const SLACK_S = 0.015; // less than a frame, so that a paused video is not sought again and again

export class Screen {
  #video = null;
  #zeroMs = null;

  constructor(element, note) {
    this.element = element;
    this.note = note;
  }

  /** Load a match's video, or with null, none. */
  show(url, video) {
    this.#video = video;
    this.#zeroMs = null;
    this.element.parentElement.hidden = !video;
    // A video element cannot send a header.
    if (video && !video.problem) this.element.src = address(url, { token: ownToken() });
    else this.element.removeAttribute("src");
    this.element.load();
  }

  /** Why the video cannot be shown, or null. */
  get problem() {
    const { error, readyState, videoWidth } = this.element;
    if (this.#video?.problem) return this.#video.problem;
    if (error?.code === MediaError.MEDIA_ERR_NETWORK) return `the video ${this.#video.name} stopped arriving`;
    // A browser that lacks only the picture's codec plays the sound, and reports no error.
    if (!error && (!readyState || videoWidth)) return null;
    return `the video ${this.#video.name} will not play in this browser. H.264 in an .mp4 file will`;
  }

  /** The time on the positions' clock that the video has reached, or null if it does not lead. */
  get leadMs() {
    const { paused, currentTime } = this.element;
    return this.#zeroMs === null || paused ? null : this.#zeroMs + 1000 * currentTime;
  }

  /** Show a time. `zeroMs` is the time of the video's start. With null, the video is left free. */
  follow(tMs, zeroMs, { playing, speed }) {
    if (!this.#video) return;
    const { element, problem } = this;
    const seconds = (tMs - zeroMs) / 1000;
    const bound = zeroMs !== null && !problem;
    const outside = bound && (seconds < 0 || seconds >= element.duration);
    const follows = bound && !outside;
    if (this.#zeroMs !== null && !follows) element.pause();
    this.#zeroMs = follows ? zeroMs : null;
    element.controls = zeroMs === null && !problem;
    element.hidden = Boolean(problem) || outside;
    write(this.note, words.sentence(problem ?? (outside ? "this moment is not in the video" : "")));
    if (!follows) return;
    if (Math.abs(element.currentTime - seconds) > SLACK_S) element.currentTime = seconds;
    element.playbackRate = speed;
    if (!playing) element.pause();
    else if (element.paused) element.play().catch(() => {}); // `problem` tells of a failure
  }
}
