// Both pass networks at full size.

import { html, redraw } from "../dom.js";
import { networkPanel } from "../network.js";
import { spanChoice } from "./filters.js";
import { sides } from "./scoreboard.js";

const LEGEND = "Players stand at their mean place, sized by touches. A wider link is worth more.";

export function drawPasses(element, bench) {
  const { match, filter } = bench;
  const panels = sides(match).map((team) => {
    const network = match.network(team.id);
    return networkPanel(match, team, filter.recent ? network?.recent : network);
  });
  const legend = html("p", { class: "legend" }, LEGEND);
  redraw(
    element,
    html("div", { class: "toolbar" }, spanChoice(bench, "Last 5 min"), legend),
    panels,
  );
}
