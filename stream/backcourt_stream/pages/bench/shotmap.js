// Where each team has shot from. Outcomes differ in shape.

import { canonicalPlace, Court, moveTo, spread } from "../court.js";
import { html, redraw, svg, teamTitle } from "../dom.js";
import * as words from "../words.js";
import { periodChoice, situationChoice, toolbar } from "./filters.js";
import { sides } from "./scoreboard.js";

const RING = "M0 -1a1 1 0 1 0 .001 0z";
const SHAPES = { blocked: "M0 -1.15L1.1 .85H-1.1z", wide: "M-.85 -.85L.85 .85M-.85 .85L.85 -.85" };
const RADIUS = 0.34; // metres
const REACH = 1.5; // metres from a mark within which a tap means it, if no other is nearer

const shape = (outcome, scale) =>
  svg("path", {
    d: SHAPES[outcome] ?? RING,
    "data-outcome": outcome,
    transform: `scale(${scale})`,
  });

function spot(bench, court, { parts, x, y, radius }) {
  const { shot, offence } = parts;
  const { name } = bench.match.player(shot.team, shot.player);
  const label = words.list([name, words.outcome(words.result(shot)), offence?.name]);
  const element = svg(
    "g",
    { class: "spot", role: "button", tabindex: 0, "aria-label": label, "data-key": shot.id },
    svg("title", {}, label),
    svg("circle", { r: radius }),
    shape(words.result(shot), RADIUS * court.unit),
  );
  moveTo(element, [x, y]);
  element.addEventListener("keyup", ({ key }) => key === " " && bench.review(shot));
  element.addEventListener("keydown", (event) => {
    if (event.key === " " || event.key === "Enter") event.preventDefault();
    if (event.key === "Enter") bench.review(shot);
  });
  return element;
}

/** Marks are pushed apart, or all seven-metres would be one, and a tap opens the nearest. */
function drawSpots(bench, court, shots) {
  const marks = shots.map((parts) => {
    const [x, y] = court.place(...canonicalPlace(parts, court));
    return { parts, x, y, radius: 1.15 * RADIUS * court.unit };
  });
  spread(marks, court.size, 0);
  for (const mark of marks) mark.element = court.layer.appendChild(spot(bench, court, mark));
  court.element.addEventListener("click", ({ target, clientX, clientY }) => {
    const tap = new DOMPoint(clientX, clientY).matrixTransform(court.layer.getScreenCTM().inverse());
    const distance = ({ element, x, y }) =>
      element.contains(target) ? 0 : Math.hypot(x - tap.x, y - tap.y);
    const [nearest] = marks.toSorted((a, b) => distance(a) - distance(b));
    if (nearest && distance(nearest) < REACH) bench.review(nearest.parts.shot);
  });
}

/** A shot without an outcome is said to be one, so that nobody takes it for a miss. */
function summary({ shots, goals, goals_without_shot, unknown_outcomes }) {
  if (shots === null) return "No shots are tracked";
  const all = words.count(shots, "shot", "shots");
  if (!shots || goals === null) return all;
  const unknown = unknown_outcomes > 0 && `${unknown_outcomes} not known`;
  const unseen = goals_without_shot ? ` (${goals_without_shot} not tracked)` : "";
  return words.list([all, words.count(goals, "goal", "goals") + unseen, unknown]);
}

function legend({ goals, outcomes, other_misses, unknown_outcomes }) {
  const counts = goals === null ? [] : Object.entries(outcomes);
  if (other_misses) counts.push(["missed", other_misses]);
  if (unknown_outcomes) counts.push([null, unknown_outcomes]);
  return counts.map(([outcome, count]) => {
    const mark = svg("svg", { viewBox: "-1.5 -1.5 3 3", class: "spot" }, shape(outcome, 1));
    const text = outcome ? words.outcome(outcome) : "Not known";
    return html("span", {}, mark, text, html("b", {}, count));
  });
}

function panel(bench, team) {
  const { match, statistics } = bench;
  const figures = statistics.of(team.id, "offence");
  const shots = match.shots().filter(({ shot }) => figures?.shots.includes(shot.id));
  const court = new Court(match.sport, "attack");
  court.element.setAttribute("role", "group");
  drawSpots(bench, court, shots);
  const tally = figures ? summary(figures.totals) : words.sentence(statistics.error ?? "");
  return html(
    "section",
    { class: `panel shotmap ${team.kit}` },
    html("header", {}, teamTitle(team), html("span", { class: "tally" }, tally)),
    court.element,
    html("p", { class: "legend" }, figures && legend(figures.totals)),
  );
}

export function drawShotMap(element, bench) {
  const panels = sides(bench.match).map((team) => panel(bench, team));
  redraw(element, toolbar(periodChoice(bench), situationChoice(bench)), panels);
}
