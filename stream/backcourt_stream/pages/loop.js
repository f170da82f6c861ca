// Plays replays over and over, at real speed, while they are on the screen.

const MOVE_MS = 5450;
const END = 1.05; // of a replay's time: the shot's arrow is drawn
const REST_MS = 1400; // on the finished diagram, before it starts again

const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** Replays that keep the same time. It stops by itself when they have left the page. */
export class Loop {
  #visible = new Set();
  #replays = new Map();
  #elapsedMs = 0;
  #paintedAt = null;
  #lengthMs;
  #watcher = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      this.#visible[isIntersecting ? "add" : "delete"](target);
    }
  });

  /** Called with the share of the replay that has been shown. */
  onTick = () => {};

  /** For someone who asks for less motion, it waits on the finished diagram. */
  constructor(startMs = 0, playing = !calm.matches, lengthMs = MOVE_MS) {
    this.playing = playing;
    this.#lengthMs = lengthMs;
    this.#elapsedMs = playing ? startMs : END * lengthMs;
  }

  /** Return the replay's element, to be put on the page before the next repaint. */
  add(replay) {
    if (!this.#replays.size) requestAnimationFrame((now) => this.#paint(now));
    this.#replays.set(replay.element, replay);
    this.#watcher.observe(replay.element);
    replay.show(this.#time);
    return replay.element;
  }

  /** Stop at a share of the replay. */
  seek(share) {
    this.playing = false;
    this.#elapsedMs = share * END * this.#lengthMs;
  }

  get #time() {
    return Math.min((this.#elapsedMs % (END * this.#lengthMs + REST_MS)) / this.#lengthMs, END);
  }

  #paint(now) {
    if (this.playing) this.#elapsedMs += now - (this.#paintedAt ?? now);
    const sheet = [...document.querySelectorAll("dialog[open]")].at(-1);
    for (const [element, replay] of this.#replays) {
      if (!element.isConnected) {
        this.#replays.delete(element);
        this.#visible.delete(element);
        this.#watcher.unobserve(element);
      } else if (this.#visible.has(element) && (sheet?.contains(element) ?? true)) {
        replay.show(this.#time);
      }
    }
    this.onTick(this.#time / END);
    this.#paintedAt = this.#replays.size ? now : null;
    if (this.#replays.size) requestAnimationFrame((next) => this.#paint(next));
  }
}
