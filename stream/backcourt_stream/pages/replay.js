// A move on the court, in a coach's notation: solid runs, dashed passes, an arrow for the shot.

import { Court, marker, moveTo } from "./court.js";
import { svg } from "./dom.js";
import { openSketch, placeAt } from "./sketch.js";

const ROLES = ["LW", "LB", "CB", "PV", "RB", "RW", "7"];
const MIRRORED = [5, 4, 2, 3, 1, 0, 6]; // who takes each role on the other flank
const TRAIL_POINTS = 44;
const RUN_M = 2.5; // whoever stays within this of where he began leaves no trail
export const RADIUS = { lead: 0.72, foil: 0.5, ball: 0.3 }; // metres
const ARROW_M = 0.7;
const FLIGHT = 0.75; // of the way to the goal: a move does not tell where the ball went

const clamp = (share) => Math.min(Math.max(share, 0), 1);
export const points = (places) =>
  places.map((place) => place.map((n) => n.toFixed(2))).join(" ");
const towards = (a, b, share) => a.map((n, i) => n + (b[i] - n) * share);
export const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** What the player in a slot wears when nobody in particular is meant. */
export const role = (sport, slot, mirror) =>
  sport === "handball" ? ROLES[mirror ? MIRRORED[slot] : slot] : "";

/** The corners of the head of an arrow from one place to another. */
export function arrowHead(from, to, length) {
  const angle = Math.atan2(from[1] - to[1], from[0] - to[0]);
  const barbs = [-0.35, 0.35].map((turn) => [
    to[0] + length * Math.cos(angle + turn),
    to[1] + length * Math.sin(angle + turn),
  ]);
  return [to, ...barbs];
}

export class Replay {
  /** Functions that each put one part where it is at a time. */
  #parts = [];

  /**
   * `side` is the one in the colours of `kit`. `mirror` shows the other flank. `player` gives an
   * attacker's name and shirt by his id; without it, attackers wear their roles. With `shot` false,
   * the move is the end of a play's run: no shot is drawn, and it may have no ball.
   */
  constructor(sport, sketch, look = {}) {
    const { kit = "home", side = "offence", mirror = false, shot = true, player } = look;
    const move = openSketch(sketch);
    const half = new Court(sport, "move");
    const fromAfar = move.ball?.some(([x]) => x < half.length / 2);
    const court = (this.court = fromAfar ? new Court(sport) : half);
    const at = (track, time) => {
      const [x, y] = placeAt(track, clamp(time));
      return court.place(x, mirror ? court.width - y : y);
    };
    const scale = court.unit * (fromAfar ? 1.5 : 1);
    const attacking = side === "offence";
    const label = (slot) => {
      if (player) return player(sketch.attackers[slot]);
      const keeper = slot === 6 && move.attack[slot][0][0] < half.length / 2;
      return { name: "", shirt: keeper ? "GK" : role(sport, slot, mirror) };
    };

    this.element = court.element;
    this.element.classList.add("replay", kit);
    this.element.setAttribute("aria-label", "A replay of the move");
    const lead = attacking ? move.attack : move.defence;
    for (const track of lead.filter(Boolean)) {
      this.#trail((time) => at(track, time), track === move.attack[move.shooter] ? 0 : RUN_M);
    }
    for (const { from, to, thrown, caught } of move.passes) {
      const ends = [at(move.attack[from], thrown), at(move.attack[to], caught)];
      this.#line("pass", ends, thrown, caught, scale);
    }
    if (shot) {
      const release = at(move.ball, 1);
      const target = towards(release, court.place(...court.target), FLIGHT);
      this.#line("shot", [release, target], 1, 1.05, scale);
    }
    if (move.ball) {
      const ball = svg("circle", { class: "ball", r: RADIUS.ball * scale });
      court.layer.append(ball);
      this.#parts.push((time) => {
        moveTo(ball, at(move.ball, time));
        ball.classList.toggle("absent", shot && time > 1);
      });
    }
    for (const team of attacking ? [move.defence, move.attack] : [move.attack, move.defence]) {
      team.forEach((track, slot) => {
        if (!track) return;
        const who = team === move.attack && attacking ? label(slot) : { name: "", shirt: "" };
        const element =
          team === lead
            ? marker(kit, who, RADIUS.lead * scale)
            : marker(kit === "home" ? "away" : "home", who, RADIUS.foil * scale);
        element.classList.toggle("foil", team !== lead);
        court.layer.append(element);
        this.#parts.push((time) => {
          moveTo(element, at(track, time));
          const holder = move.holders[Math.round(clamp(time) * (move.holders.length - 1))];
          element.classList.toggle("holder", team === move.attack && holder === slot);
        });
      });
    }
    this.show(Infinity);
  }

  /** Draw the move at a time from 0 to 1, the release. The shot flies just after that. */
  show(time) {
    if (time !== this.time) for (const part of this.#parts) part(time);
    this.time = time;
  }

  #trail(at, leastM) {
    const places = Array.from({ length: TRAIL_POINTS + 1 }, (_, i) => at(i / TRAIL_POINTS));
    if (places.every((place) => apart(place, places[0]) < leastM)) return;
    const element = this.court.layer.appendChild(svg("polyline", { class: "run" }));
    this.#parts.push((time) => {
      const behind = places.slice(0, Math.floor(clamp(time) * TRAIL_POINTS) + 1);
      element.setAttribute("points", points([...behind, at(time)]));
    });
  }

  #line(kind, [from, to], start, end, scale) {
    const [shaft, head] = [svg("polyline", { class: kind }), svg("polygon", { class: "head" })];
    this.court.layer.append(shaft, head);
    const corners = arrowHead(from, to, Math.min(ARROW_M * scale, apart(from, to) / 2));
    this.#parts.push((time) => {
      const share = clamp((time - start) / (end - start));
      shaft.setAttribute("points", share ? points([from, towards(from, to, share)]) : "");
      head.setAttribute("points", share === 1 ? points(corners) : "");
    });
  }
}
