// A team's pass network on the end that it attacks, with its strongest groups.

import { Court, marker, moveTo, spread } from "./court.js";
import { bar, html, svg, teamTitle } from "./dom.js";
import { count } from "./words.js";

const NODE_RADIUS = [0.8, 1.2]; // metres, from no touches to the most
const LINK_WIDTH = [0.06, 0.6]; // metres, from no value to the highest
const NODE_GAP = 0.7; // metres kept clear between nodes, so that their link shows
const GROUPS = [
  ["2", "Strongest pairs", 3],
  ["3", "Strongest triples", 3],
];

const within = ([low, high], share) => low + (high - low) * share;

/** One link for each pair of players, with both directions added up, weakest first. */
function linksOf(edges) {
  const links = new Map();
  for (const { from, to, passes, value } of edges) {
    const key = JSON.stringify([from, to].sort());
    const link = links.get(key) ?? { from, to, passes: 0, value: 0 };
    links.set(key, { ...link, passes: link.passes + passes, value: link.value + value });
  }
  return [...links.values()].sort((a, b) => a.value - b.value);
}

function graph(match, team, { nodes, edges }) {
  const court = new Court(match.sport, "attack");
  const mostTouches = Math.max(1, ...nodes.map((node) => node.touches));
  const placed = new Map();
  for (const node of nodes) {
    const [x, y] = court.place(node.x, node.y);
    const radius = court.unit * within(NODE_RADIUS, Math.sqrt(node.touches / mostTouches));
    placed.set(node.player, { x, y, radius });
  }
  // A substitute's mean place is that of the player he replaced.
  spread([...placed.values()], court.size, NODE_GAP * court.unit);

  const links = linksOf(edges);
  for (const { from, to, passes, value } of links) {
    const [a, b] = [placed.get(from), placed.get(to)];
    const share = Math.max(0, value / links.at(-1).value || 0);
    const names = [from, to].map((id) => match.player(team.id, id).name).join(" and ");
    const attributes = {
      class: "link",
      d: `M${a.x} ${a.y} L${b.x} ${b.y}`,
      "stroke-width": court.unit * within(LINK_WIDTH, share),
      opacity: within([0.25, 0.95], share),
    };
    const title = svg("title", {}, `${names}: ${count(passes, "pass", "passes")}`);
    court.layer.append(svg("path", attributes, title));
  }
  for (const [id, { x, y, radius }] of placed) {
    const element = marker(team.kit, match.player(team.id, id), radius);
    moveTo(court.layer.appendChild(element), [x, y]);
  }
  court.element.setAttribute("aria-label", `Pass network of ${team.name}`);
  return court.element;
}

function groupRow(match, team, { players, score }, best) {
  const shirts = players.map((id) => {
    const { name, shirt } = match.player(team.id, id);
    return html("span", { class: "shirt", title: name }, shirt);
  });
  const names = players.map((id) => match.player(team.id, id).name);
  const named = html("span", { class: "names clip" }, names.join(", "));
  const value = html(
    "span",
    { class: "value", title: "The value of their passes" },
    score.toFixed(1),
  );
  return html("li", {}, shirts, named, bar(score / best), value);
}

/** `shown` is a `network` message, or its `recent` part. */
export function networkPanel(match, team, shown) {
  const network = shown ?? { nodes: [], edges: [], groups: {} };
  const passes = network.edges.reduce((sum, edge) => sum + edge.passes, 0);
  const groups = GROUPS.flatMap(([size, title, length]) => {
    const best = network.groups[size]?.slice(0, length) ?? [];
    const rows = best.map((group) => groupRow(match, team, group, best[0].score));
    return rows.length ? [html("div", {}, html("h3", {}, title), html("ol", {}, rows))] : [];
  });
  return html(
    "section",
    { class: `panel network ${team.kit}` },
    html(
      "header",
      {},
      teamTitle(team),
      html("span", { class: "tally" }, count(passes, "pass", "passes")),
    ),
    graph(match, team, network),
    html("div", { class: "groups" }, groups.length ? groups : html("p", {}, "No passes yet")),
  );
}
