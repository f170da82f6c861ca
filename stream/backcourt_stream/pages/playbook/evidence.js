// Why the model believes in its tactics: silhouettes, the comparison with chance, the sweep.

import { bar, html, svg } from "../dom.js";
import * as words from "../words.js";

const SWEEP_ROWS = 8; // a longer sweep is drawn as a profile, with its best setting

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

function silhouettes({ tactics }) {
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
  const reading =
    "One line for each move. Further right, it is closer to its own tactic than to the next one.";
  return chart(
    "silhouettes",
    "Silhouettes",
    reading,
    lines.length ? [lines, axis(low ? low.toFixed(1) : "0", "1")] : [],
  );
}

function chance({ chance_tests: tests }) {
  const most = 1.05 * Math.max(...tests.flatMap((test) => [test.spread, test.chance]));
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
      words.count(moves, "move", "moves"),
      picture,
      passed ? "kept" : "dropped",
    );
  });
  const reading =
    "The dot is how far a group's moves are apart. The stroke is how close coincidence would bring as many. A group must lie well to the left of it.";
  return chart(
    "chance",
    "Against chance",
    reading,
    lines.length ? [lines, axis("0", `distance ${most.toFixed(1)}`)] : [],
  );
}

const score = (trial) => Math.max(0, trial.evidence ?? trial.weighted_silhouette);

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
  const measure =
    sweeps[0]?.trials[0].evidence == null ? "weighted silhouette" : "lead over chance";
  return chart(
    "sweep",
    "Parameter sweep",
    `The settings that training tried, scored by their ${measure}.`,
    lines,
  );
}

export const evidence = (chapter) => [silhouettes(chapter), chance(chapter), sweep(chapter)];
