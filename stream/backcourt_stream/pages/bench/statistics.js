// The figures of the time-out view and the shot map, which the server counts.

import { get } from "../server.js";

// Asking again by the clock moves the last ten minutes on, and makes up for a lost answer.
const REFRESH_MS = 1000;
const PATIENCE_MS = 5000;

export class Statistics {
  #answer = null;
  #answered = null; // the query that `#answer` is for
  #asked = null;
  #askedAt = -Infinity;
  #waiting = false;
  #outdated = false;
  #onChange;

  /** Why there are no figures for what is selected, if the server could not give them. */
  error = null;

  constructor(onChange) {
    this.#onChange = onChange;
  }

  /** Every situation that the match has had, and every period. */
  get situations() {
    return this.#answer?.situations ?? [];
  }

  get periods() {
    return this.#answer?.periods ?? [];
  }

  /** These two are missing if there are no figures for what is selected. */
  get pace() {
    return this.error ? null : this.#answer?.pace;
  }

  get findings() {
    return this.error ? null : this.#answer?.findings;
  }

  /** A team's figures on one side, or undefined if there are none. */
  of(team, side) {
    if (this.error || JSON.parse(this.#answered)?.side !== side) return undefined;
    return this.#answer.teams.find((each) => each.team === team);
  }

  /** Call this at every frame. It keeps one request at most under way. */
  follow(selection, hasNews, now) {
    const query = JSON.stringify(selection);
    this.#outdated ||= hasNews || query !== this.#asked || now - this.#askedAt > REFRESH_MS;
    if (this.#waiting || !this.#outdated || selection.match === null) return;
    [this.#waiting, this.#outdated, this.#asked, this.#askedAt] = [true, false, query, now];
    get("api/statistics", selection, PATIENCE_MS).then(
      (answer) => this.#settle(answer, query, null),
      // The last figures stay up while the server is away, but never under another selection.
      ({ message }) =>
        this.#settle(this.#answer, this.#answered, query === this.#answered ? null : message),
    );
  }

  #settle(answer, query, error) {
    const before = JSON.stringify([this.#answer, this.#answered, this.error]);
    [this.#answer, this.#answered, this.error, this.#waiting] = [answer, query, error, false];
    if (before !== JSON.stringify([answer, query, error])) this.#onChange();
  }
}
