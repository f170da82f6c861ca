// Where each team has shot from. Outcomes differ in shape.

import { canonicalPlace, Court, moveTo } from "../court.js";
import { html, redraw, svg, teamTitle } from "../dom.js";
import * as words from "../words.js";
import { filters } from "./filters.js";
import { sides } from "./scoreboard.js";
import { returns, selection } from "./tally.js";

const RING = "M0 -1a1 1 0 1 0 .001 0z";
const SHAPES = { blocked: "M0 -1.15L1.1 .85H-1.1z", wide: "M-.85 -.85L.85 .85M-.85 .85L.85 -.85" };
const RADIUS = 0.34; // metres

const shape = (outcome, scale) =>
  svg("path", {
    d: SHAPES[outcome] ?? RING,
    "data-outcome": outcome,
    transform: `scale(${scale})`,
  });

function spot(bench, court, attack) {
  const { shot, offence } = attack;
  const { name } = bench.match.player(shot.team, shot.player);
  const label = words.list([name, words.outcome(shot.outcome), offence?.name]);
  const element = svg(
    "g",
    { class: "spot", role: "button", tabindex: 0, "aria-label": label, "data-key": shot.id },
    svg("title", {}, label),
    svg("circle", { r: 2 * RADIUS * court.unit }),
    shape(shot.outcome, RADIUS * court.unit),
  );
  const [across, down] = court.place(...canonicalPlace(attack, court));
  moveTo(element, [across, Math.min(down, court.size[1])]); // a long throw stands on the edge
  element.addEventListener("click", () => bench.review(shot));
  element.addEventListener("keyup", ({ key }) => key === " " && bench.review(shot));
  element.addEventListener("keydown", (event) => {
    if (event.key === " " || event.key === "Enter") event.preventDefault();
    if (event.key === "Enter") bench.review(shot);
  });
  return element;
}

function panel(bench, team, attacks) {
  const court = new Court(bench.match.sport, "attack");
  court.element.setAttribute("role", "group");
  court.layer.append(...attacks.map((attack) => spot(bench, court, attack)));
  const { goals, known, shots } = returns(attacks);
  const scored = known ? `${words.count(goals, "goal", "goals")} from ` : "";
  const tally = scored + words.count(shots, "shot", "shots");
  const key = [...Object.keys(words.OUTCOMES), null].map((outcome) => {
    const count = attacks.filter(({ shot }) => shot.outcome === outcome).length;
    const mark = svg("svg", { viewBox: "-1.5 -1.5 3 3", class: "spot" }, shape(outcome, 1));
    const text = outcome ? words.outcome(outcome) : "Not known";
    return (outcome || count > 0) && html("span", {}, mark, text, html("b", {}, count));
  });
  return html(
    "section",
    { class: `panel shotmap ${team.kit}` },
    html("header", {}, teamTitle(team), html("span", { class: "tally" }, tally)),
    court.element,
    html("p", { class: "legend" }, key),
  );
}

export function drawShotMap(element, bench) {
  const { attacks } = selection(bench.match, bench.filter);
  const panels = sides(bench.match).map((team) =>
    panel(
      bench,
      team,
      attacks.filter(({ shot }) => shot.team === team.id),
    ),
  );
  redraw(element, filters(bench), panels);
}
