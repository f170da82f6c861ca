// The time-out view: what each team has run and what it got, beside what it usually does.

import { bar, button, choice, html, marks, redraw, teamTitle } from "../dom.js";
import * as words from "../words.js";
import { filters } from "./filters.js";
import { sides } from "./scoreboard.js";

const ENOUGH_TRIES = 5; // a percentage of fewer says more than is known
const UNSEEN_ROWS = 2;
const PLAIN_ROWS = ["Fast break", "Seven-metre"]; // no tactic, by their nature
const MARKS = {
  goal: "Goal",
  miss: "No goal",
  unknown: "Not known",
  lost: "Ball lost",
  "no shot": "No shot",
};

const isEnough = (rate) => rate?.shots >= ENOUGH_TRIES;
const percentage = (rate) => isEnough(rate) && words.percent(rate.rate);
const fraction = (rate) => rate && `${rate.goals}/${rate.shots}`;
const cell = (kind, ...content) => html("td", { class: kind }, content);

function row(bench, figures, widest) {
  const { name, is_tactic, counts, share, formations, latest_shot, usual } = figures;
  const bars = (kind, value) =>
    html("span", { class: kind }, bar(value / widest), words.percent(value));
  const met = Object.entries(formations).map(([formation, times]) =>
    html("span", { class: "formation" }, formation, html("small", {}, `×${times}`)),
  );
  const kinds = [
    !is_tactic && !PLAIN_ROWS.includes(name) && "noise",
    !counts.actions && "unseen",
    !isEnough(counts.per_chance) && "few",
  ];
  const latest = bench.match.all("shot").find(({ id }) => id === latest_shot);
  const title = latest
    ? button(name, () => bench.review(latest), { class: "clip", "data-key": latest.id })
    : html("span", { class: "clip" }, name);
  const rate = counts.per_chance;
  return html(
    "tr",
    { class: kinds.filter(Boolean).join(" ") },
    html("th", { scope: "row" }, title, marks(counts.results)),
    cell("times", counts.actions || "–"),
    cell("return", html("b", {}, fraction(rate)), html("small", {}, percentage(rate))),
    cell("against", html("div", {}, met)),
    cell("shares", bars("now", share), usual && bars("usual", usual.share)),
    cell("usual-rate", usual && (percentage(usual.per_shot) || fraction(usual.per_shot))),
  );
}

function headline({ totals, formations }, side) {
  const figure = (value, label) =>
    html("div", {}, html("dd", {}, value ?? "–"), html("dt", {}, label));
  const [goals, shots, lost, met] =
    side === "offence"
      ? ["Goals", "Shots", "Turnovers", "Against"]
      : ["Conceded", "Shots faced", "Balls won", "In"];
  if (totals.shots === null) {
    // Without a ball, a scout may still tell of goals and turnovers.
    const known = [
      [side === "offence" ? totals.plays : null, "Plays"],
      [totals.goals, goals],
      [totals.turnovers, lost],
    ].filter(([value]) => value !== null);
    return html(
      "dl",
      { class: "figures" },
      known.map((each) => figure(...each)),
    );
  }
  return html(
    "dl",
    { class: "figures" },
    figure(totals.goals, goals),
    figure(totals.shots, shots),
    figure(totals.turnovers, lost),
    formations
      .slice(0, 2)
      .map(([formation, { per_chance }]) => figure(fraction(per_chance), `${met} ${formation}`)),
  );
}

function table(bench, rows) {
  const run = rows.filter(({ counts }) => counts.actions).length;
  const shown = rows.slice(0, run + UNSEEN_ROWS);
  const widest = Math.max(0.01, ...shown.flatMap(({ share, usual }) => [share, usual?.share ?? 0]));
  const against = bench.filter.side === "offence" ? "Against" : "Formation";
  const headings = ["Tactic", "Run", "Goals", against, "Share v usual", "Usual / shot"];
  const heads = headings.map((text) => html("th", { scope: "col" }, text));
  const body = shown.map((each) => row(bench, each, widest));
  return html("table", {}, html("thead", {}, html("tr", {}, heads)), html("tbody", {}, body));
}

function panel(bench, team) {
  const { filter, statistics } = bench;
  const figures = statistics.of(team.id, filter.side);
  const whose = figures?.usual_is_own ? "this team" : "all teams";
  const usual = figures?.usual_is_own != null && `Usual: ${whose} in the model`;
  const nothing = words.sentence(statistics.error ?? "nothing yet");
  return html(
    "section",
    { class: `panel runs ${team.kit}` },
    html("header", {}, teamTitle(team), usual && html("span", { class: "tally" }, usual)),
    figures && headline(figures, filter.side),
    figures?.rows.length ? table(bench, figures.rows) : html("p", { class: "foot" }, nothing),
  );
}

export function drawTimeout(element, bench) {
  const { match, filter, narrow } = bench;
  const legend = Object.entries(MARKS)
    .slice(0, filter.side === "offence" ? undefined : 3) // a defence is counted by shots
    .map(([mark, text]) => html("span", {}, marks([mark]), text));
  redraw(
    element,
    filters(
      bench,
      choice("Side", words.SIDES, filter.side, (side) => narrow({ side })),
      match.hasBall &&
        html("p", { class: "legend" }, legend, `No percentage under ${ENOUGH_TRIES} tries`),
    ),
    sides(match).map((team) => panel(bench, team)),
  );
}
