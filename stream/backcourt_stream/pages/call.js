// A forecast in words, and its expected runs ghosted on a court.

import { marker, moveTo } from "./court.js";
import { html, svg } from "./dom.js";
import * as words from "./words.js";

const STEP_MS = 250; // between two places of a path
const SPOT_RADIUS = 0.56; // metres, as a player's marker
const REPORT_MS = 1000; // a play is sent within this of its end, so a call may be later than that end

/** The forecast of the play that is under way, or null once it or its possession has ended. */
export function standingCall(match) {
  const messages = match.arrived("forecast", "possession");
  const call = messages.findLast(({ type }) => type === "forecast");
  if (!call || messages.findLast(({ team }) => team === call.team) !== call) return null;
  const fulfils = ({ team, tactic, end_ms }) =>
    team === call.team && tactic === call.tactic && end_ms > call.t_ms - REPORT_MS;
  return match.all("play").some(fulfils) ? null : call;
}

/** The team, the play, and who is likely to finish it. */
export function callWords(match, { team, name, flank, confidence, finisher }) {
  const player = finisher !== null && match.player(team, finisher);
  const facts = words.list([`${flank} side`, `confidence ${words.confidence(confidence)}`]);
  return [
    html("h2", { class: "clip" }, `${match.team(team).name} · Developing`),
    html("h1", {}, name),
    html(
      "p",
      {},
      player && html("span", { class: "shirt" }, player.shirt),
      player && html("b", { class: "clip" }, `${player.name} to finish`),
      html("span", { class: "facts" }, words.sentence(facts)),
    ),
  ];
}

export class Ghosts {
  #paths = [];

  constructor(court, match, forecast) {
    const { team, finisher, x, y, runs, ball, due_ms } = forecast;
    const { kit } = match.team(team);
    const place = (xy) => court.place(...xy);
    const path = (kind, places) => {
      const element = svg("polyline", { class: kind });
      this.#paths.push({ element, places: places.map(place) });
      return element;
    };
    const ghost = (id, end) => {
      const element = marker(kit, match.player(team, id), SPOT_RADIUS * court.unit);
      element.classList.toggle("finisher", id === finisher);
      moveTo(element, place(end));
      return element;
    };
    const route = ({ player, path }) => (player === finisher ? [...path.slice(0, -1), [x, y]] : path);
    this.dueMs = due_ms;
    this.element = svg(
      "g",
      { class: `ghosts ${kit}` },
      path("pass", ball),
      runs.map((run) => path("run", route(run))),
      runs.map((run) => ghost(run.player, route(run).at(-1))),
    );
    this.show(-Infinity);
  }

  /** Leave out what should have happened by a time. */
  show(nowMs) {
    const left = Math.max(Math.ceil((this.dueMs - nowMs) / STEP_MS), 1) + 1;
    if (left === this.left) return;
    this.left = left;
    for (const { element, places } of this.#paths)
      element.setAttribute("points", places.slice(-left).join(" "));
  }
}
