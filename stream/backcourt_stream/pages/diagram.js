// A play as a coach draws it: the carriers' runs, the ball's way, and the shots that followed.

import { Court, marker, moveTo } from "./court.js";
import { html, svg } from "./dom.js";
import { apart, arrowHead, points, RADIUS, role } from "./replay.js";

const HEAD_M = 0.9;
const CROSS_M = 0.22;

/** A path with a head, which points the way of its last stretch and not of a last wobble. */
function arrow(kind, places, length) {
  const end = places.at(-1);
  const before = places.findLast((place) => apart(place, end) >= length);
  return svg(
    "g",
    { class: `way ${kind}` },
    svg("polyline", { points: points(places) }),
    before && svg("polygon", { points: points(arrowHead(before, end, length)) }),
  );
}

function cross([x, y], size) {
  const d = `M${x - size} ${y - size}l${2 * size} ${2 * size}m0 ${-2 * size}l${-2 * size} ${2 * size}`;
  return svg("path", { class: "thrown", d });
}

/** Draw a playbook entry's `diagram`. Players stand where they start. */
export function playDiagram(sport, { parts, ball, shots }, { kit = "home", flank = "left" } = {}) {
  const carriers = parts.filter(({ carries }) => carries);
  const end = new Court(sport, "move");
  const isFar = (xy) => end.place(...xy)[1] > end.size[1] + RADIUS.lead;
  const court = carriers.some(({ path }) => path.some(isFar)) ? new Court(sport) : end;
  const mirror = flank === "right";
  const place = ([x, y]) => court.place(x, mirror ? court.width - y : y);
  const player = ({ slot, carries, path }) => {
    const who = { name: "", shirt: carries ? role(sport, slot, mirror) : "" };
    const element = marker(kit, who, (carries ? RADIUS.lead : RADIUS.foil) * court.unit);
    element.classList.add(carries ? "carrier" : "other");
    moveTo(element, place(path[0]));
    return element;
  };
  const head = HEAD_M * court.unit;
  court.layer.append(
    ...parts.filter(({ carries }) => !carries).map(player),
    ...shots.map((shot) => cross(place(shot), CROSS_M * court.unit)),
    ...(ball.length ? [arrow("of-ball", ball.map(place), 0.7 * head)] : []),
    ...carriers.map(({ path }) => arrow("of-carrier", path.map(place), head)),
    ...carriers.map(player),
  );
  court.element.classList.add("replay", "diagram", kit);
  court.element.setAttribute("aria-label", "A diagram of the play");
  return court.element;
}

/** What the marks mean, of those that some diagrams have. */
export function diagramLegend(diagrams) {
  const key = (text, mark) =>
    html("span", {}, svg("svg", { class: "diagram", viewBox: "0 -.6 2.4 1.2" }, mark), text);
  const line = [0, 2.3].map((x) => [x, 0]);
  const other = marker("home", { name: "", shirt: "" }, RADIUS.foil);
  other.classList.add("other");
  moveTo(other, [1.7, 0]);
  return [
    key("A carrier's run", arrow("of-carrier", line, HEAD_M)),
    key("Other players", other),
    diagrams.some(({ ball }) => ball.length) && key("The ball", arrow("of-ball", line, 0.6)),
    diagrams.some(({ shots }) => shots.length) && key("A shot that followed", cross([1.9, 0], 0.3)),
  ];
}
