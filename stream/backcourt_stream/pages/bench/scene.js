// Players and ball on a court, at one instant after another.

import { Ghosts } from "../call.js";
import { marker, moveTo } from "../court.js";
import { svg } from "../dom.js";

const PLAYER_RADIUS = 0.56; // metres: larger than life, so that a number reads from the bench
const BALL_RADIUS = 0.25;

export class Scene {
  #markers = new Map();
  #players = svg("g");
  #ghosts = null;

  constructor(court) {
    this.court = court;
    this.ball = svg("circle", { class: "ball absent", r: BALL_RADIUS * court.unit });
    // The ball lies underneath, or it would hide the number of whoever holds it. He gets a ring.
    court.layer.replaceChildren(this.ball, this.#players);
  }

  /** Have the next `draw` look up numbers and kits again. */
  relabel() {
    this.#markers.clear();
    this.#players.replaceChildren();
  }

  /** Ghost a forecast's runs under the players, or with null, take them away. */
  foresee(match, forecast) {
    this.#ghosts?.element.remove();
    this.#ghosts = forecast && new Ghosts(this.court, match, forecast);
    if (forecast) this.court.layer.prepend(this.#ghosts.element);
  }

  /** Draw what `Motion.advance` returned. */
  draw(match, { players, ball, holder }) {
    for (const [key, element] of this.#markers) {
      if (players.has(key)) continue;
      element.remove();
      this.#markers.delete(key);
    }
    for (const [key, { team, id, xy }] of players) {
      if (!this.#markers.has(key)) {
        const radius = PLAYER_RADIUS * this.court.unit;
        const element = marker(match.team(team).kit, match.player(team, id), radius);
        this.#markers.set(key, this.#players.appendChild(element));
      }
      const element = this.#markers.get(key);
      element.classList.toggle("holder", key === holder);
      moveTo(element, this.court.place(...xy));
    }
    this.#ghosts?.show(match.nowMs);
    this.ball.classList.toggle("absent", !ball);
    if (ball) moveTo(this.ball, this.court.place(...ball));
  }
}
