// Why the model believes in its tactics: silhouettes, and the test against chance or the sweep.

import { bar, html, svg } from "../dom.js";
import * as words from "../words.js";

const SWEEP_ROWS = 8; // a longer sweep is drawn as a profile, with its best setting
const FAILED_ROWS = 8; // dozens of groups fail, and the largest show what they are like

const member = ({ has_plays }) => (has_plays ? "run" : "move");
const percent = (share) => `${(100 * share).toFixed(2)}%`;
const line = (kind, label, picture, value) =>
  html(
    "li",
    { class: kind },
    html("span", { class: "clip", title: label }, label),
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

function chance(chapter) {
  const largest = [...chapter.chance_tests].sort((a, b) => b.moves - a.moves);
  const failed = largest.filter(({ passed }) => !passed);
  const tests = [...largest.filter(({ passed }) => passed), ...failed.slice(0, FAILED_ROWS)];
  const most = Math.max(1, ...tests.flatMap((test) => [test.spread, test.chance]));
  const noun = member(chapter);
  const lines = tests.map(({ moves, spread, chance, passed }) => {
    const [own, luck] = [spread, chance].map((length) => percent(length / most));
    const picture = svg(
      "svg",
      { role: "img", "aria-label": `Spread ${spread.toFixed(2)}, by chance ${chance.toFixed(2)}` },
      svg("line", { x1: own, x2: luck, y1: "50%", y2: "50%" }),
      svg("line", { class: "luck", x1: luck, x2: luck, y1: "12%", y2: "88%" }),
      svg("circle", { cx: own, cy: "50%", r: "0.35em" }),
    );
    return line(
      passed ? "" : "failed",
      words.count(moves, noun, `${noun}s`),
      picture,
      passed ? "passed" : "failed",
    );
  });
  const hidden = largest.length - tests.length;
  const rest = hidden > 0 && `${words.count(hidden, "smaller group", "smaller groups")} failed too.`;
  const reading = `Each line is a group that the search found. The dot is how far a usual ${noun} is from the group's average, and the stroke is how close other play comes. To pass, a group needs a wide gap between them, and must be distinct enough and new. Groups that pass may still be joined, split or left out. Taught plays are not tested.`;
  const scale = axis("0", most > 1 ? most.toFixed(1) : "ordinary play");
  return chart(
    "chance",
    "Against chance",
    reading,
    lines.length ? [lines, scale, rest && html("li", { class: "muted" }, rest)] : [],
  );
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
        ([name, value]) => `${name} ${+value.toPrecision(3)}`,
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
