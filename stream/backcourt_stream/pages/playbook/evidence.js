// Why the model believes in its tactics: silhouettes, and the test against chance or the sweep.

import { bar, html, svg } from "../dom.js";
import * as words from "../words.js";

const SWEEP_ROWS = 8; // a longer sweep is drawn as a profile, with its best setting
const SETTINGS = { cutoff: "cut-off", neighbourhood: "neighbourhood radius" };

const member = ({ has_plays }) => (has_plays ? "run" : "move");
const percent = (share) => `${(100 * share).toFixed(2)}%`;
const line = (kind, label, picture, value) =>
  html(
    "li",
    { class: kind },
    html("span", {}, label),
    picture,
    html("span", { class: "value" }, value),
  );
const axis = (...ticks) =>
  line(
    "axis",
    "",
    html(
      "span",
      {},
      ticks.map((tick) => html("span", {}, tick)),
    ),
    "",
  );

function chart(kind, title, reading, lines) {
  const body = lines.length
    ? html("ol", {}, lines)
    : html("p", { class: "foot" }, "This model has none.");
  return html(
    "section",
    { class: `panel chart home ${kind}` },
    html("header", {}, html("h2", {}, title)),
    html("p", { class: "muted" }, reading),
    body,
  );
}

function silhouettes(chapter, method) {
  const { tactics } = chapter;
  const low = Math.min(0, ...tactics.flatMap((entry) => entry.silhouettes));
  const lines = tactics.map(({ name, silhouette, silhouettes }) => {
    const outline = silhouettes.map((value, i) => `L${value} ${i} v1`).join("");
    const box = {
      viewBox: `${low} 0 ${1 - low} ${silhouettes.length}`,
      preserveAspectRatio: "none",
    };
    const picture = svg("svg", box, svg("path", { d: `M0 0 ${outline} H0 Z` }));
    picture.style.setProperty("--bars", silhouettes.length);
    return line("", name, picture, silhouette.toFixed(2));
  });
  const others = method === "paper" ? "the next one" : "the next one or to ordinary play";
  const reading = `One line for each ${member(chapter)}. Further right, it is closer to its own tactic than to ${others}.`;
  return chart(
    "silhouettes",
    "Silhouettes",
    reading,
    lines.length ? [lines, axis(low ? low.toFixed(1) : "0", "1")] : [],
  );
}

/** The groups are candidates, which are joined and split later, so none has a tactic's name. */
function chance(chapter) {
  const gap = ({ spread, chance }) => Math.max(0, 1 - spread / chance) || 0;
  const row = (passed, label) => {
    const tests = chapter.chance_tests.filter((test) => test.passed === passed);
    const dots = tests.map((test) => svg("circle", { cx: percent(gap(test)), cy: "50%", r: "0.35em" }));
    const gaps = tests.map((test) => words.percent(gap(test))).join(", ");
    const picture = svg("svg", { role: "img", "aria-label": gaps || "None" }, dots);
    return line(passed ? "" : "failed", label, picture, tests.length);
  };
  const reading = `Each dot is a pattern that the search tried. Further right, its ${member(chapter)}s are more alike than other play comes by chance. To pass, it must also be common, distinct and new. Those that passed were then joined, split or left out to make the tactics. Taught plays are not tested.`;
  const lines = [row(true, "Passed"), row(false, "Failed"), axis("chance", "identical")];
  return chart("chance", "Against chance", reading, chapter.chance_tests.length ? lines : []);
}

const score = (trial) => Math.max(0, trial.weighted_silhouette);

/** Every trial's score in the order tried, with a stroke at the best. */
function profile(trials, best, most) {
  const outline = trials.map((trial, i) => `L${i} ${1 - score(trial) / most || 0} h1`).join("");
  const at = trials.indexOf(best) + 0.5;
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${trials.length} 1`, preserveAspectRatio: "none" },
    svg("path", { d: `M0 1 ${outline} V1 Z` }),
    svg("line", { x1: at, x2: at, y2: 1 }),
  );
  return line("failed", `${trials.length} settings`, picture, "");
}

function sweep({ sweeps, chosen }) {
  const most = Math.max(...sweeps.flatMap(({ trials }) => trials.map(score)));
  const lines = sweeps.map(({ algorithm, trials }) => {
    const [best] = [...trials].sort((a, b) => score(b) - score(a));
    const row = (trial) => {
      const setting = Object.entries(trial.setting).map(
        ([name, value]) => `${SETTINGS[name] ?? name} ${+value.toPrecision(3)}`,
      );
      const taken = algorithm === chosen && trial === best;
      const found = words.list([
        words.count(trial.clusters, "tactic", "tactics"),
        `${trial.moves} moves`,
        taken && "chosen",
      ]);
      const picture = html("span", {}, bar(score(trial) / most), html("small", {}, found));
      return line(taken ? "" : "failed", setting.join(", "), picture, score(trial).toFixed(1));
    };
    const rows =
      trials.length > SWEEP_ROWS ? [profile(trials, best, most), row(best)] : trials.map(row);
    return [html("li", { class: "algorithm" }, html("h3", {}, algorithm)), rows];
  });
  return chart(
    "sweep",
    "Parameter sweep",
    "The settings that training tried, scored by their weighted silhouette.",
    lines,
  );
}

/** The paper's method sweeps the settings of clustering, and the default one tests each group. */
export const evidence = (chapter, method) => [
  silhouettes(chapter, method),
  method === "paper" ? sweep(chapter) : chance(chapter),
];
