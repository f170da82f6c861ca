// The time-out view: three findings, and below them what each team has run and what it got.
// Printed, it is the half-time sheet.

import { bar, button, choice, html, marks, redraw, teamTitle } from "../dom.js";
import * as words from "../words.js";
import { periodChoice, periodName, situationChoice, toolbar } from "./filters.js";
import { findingsSection, RESULTS } from "./findings.js";
import { sides } from "./scoreboard.js";

const ENOUGH_TRIES = 5; // a percentage of fewer says more than is known
const UNSEEN_ROWS = 2; // for what a team usually runs and has not
const UNSEEN_SHARE = 0.05; // nobody misses a rarer play
const FORMATIONS_IN_ROW = 2;
const PLAIN_ROWS = ["Fast break", "Seven-metre"]; // no tactic, by their nature
// The server names circumstances as the attackers see them.
const AS_DEFENDERS = {
  "short-handed": "player more",
  "player more": "short-handed",
  "with seven": "against seven",
  "behind late": "ahead late",
  "empty goal": "their goal empty",
  "after time-out": "after their time-out",
};

const isEnough = (rate) => rate?.shots >= ENOUGH_TRIES;
const fraction = (rate) => rate && `${rate.goals}/${rate.shots}`;
const cell = (kind, ...content) => html("td", { class: kind }, content);

function returnCell(rate) {
  const percentage = isEnough(rate) && html("small", {}, words.percent(rate.rate));
  return cell(`return ${percentage ? "" : "few"}`, html("b", {}, fraction(rate)), percentage);
}

function table(kind, headings, rows) {
  const heads = headings.map((text) => html("th", { scope: "col" }, text));
  const head = html("thead", {}, html("tr", {}, heads));
  return rows.length > 0 && html("table", { class: kind }, head, html("tbody", {}, rows));
}

function tacticRow(bench, figures, widest) {
  const { name, is_tactic, counts, share, formations, latest_shot, usual } = figures;
  const bars = (kind, value) =>
    html("span", { class: kind }, bar(value / widest), words.percent(value));
  const met = formations.slice(0, FORMATIONS_IN_ROW).map(([formation, { per_chance, actions }]) => {
    const figure = html("b", {}, fraction(per_chance) ?? `×${actions}`);
    return html("span", { class: "formation" }, formation, figure);
  });
  const kinds = [!is_tactic && !PLAIN_ROWS.includes(name) && "noise", !counts.actions && "unseen"];
  const latest = bench.match.all("shot").find(({ id }) => id === latest_shot);
  const title = latest
    ? button(name, () => bench.review(latest), { class: "name", "data-key": latest.id })
    : html("span", { class: "name" }, name);
  return html(
    "tr",
    { class: kinds.filter(Boolean).join(" ") },
    html("th", { scope: "row" }, title, marks(counts.results)),
    cell("times", counts.actions || "–"),
    returnCell(counts.per_chance),
    cell("against", met),
    cell("shares", bars("now", share), usual !== null && bars("usual", usual)),
  );
}

function tactics(bench, rows) {
  const unseen = rows.filter(({ counts, usual }) => !counts.actions && usual >= UNSEEN_SHARE);
  const shown = [...rows.filter(({ counts }) => counts.actions), ...unseen.slice(0, UNSEEN_ROWS)];
  const widest = Math.max(0.01, ...shown.flatMap(({ share, usual }) => [share, usual ?? 0]));
  const [what, times, met] =
    bench.filter.side === "offence" ? ["Tactic", "Run", "Against"] : ["Pattern", "Shots", "In"];
  const body = shown.map((each) => tacticRow(bench, each, widest));
  return table("tactics", [what, times, "Goals", met, "Now, usual"], body);
}

function attacks({ formations, circumstances }, side) {
  const isOffence = side === "offence";
  const groups = [
    ...formations.map(([name, counts]) => [`${isOffence ? "against" : "in"} ${name}`, counts]),
    ...circumstances.map(([name, counts]) => [(!isOffence && AS_DEFENDERS[name]) || name, counts]),
  ];
  const rows = groups.map(([name, counts]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, html("span", { class: "name" }, words.sentence(name))),
      cell("times", counts.attacks ?? "–"),
      returnCell(counts.per_attack),
      cell("times", counts.turnovers ?? "–"),
    ),
  );
  const rest = isOffence ? ["Goals", "Lost"] : ["Conceded", "Won"];
  return table("attacks", ["Kind", "Attacks", ...rest], rows);
}

function headline({ totals }, side) {
  const { goals, shots, turnovers, plays, per_attack, seconds_per_attack } = totals;
  const isOffence = side === "offence";
  const counted = [
    [goals, isOffence ? "Goals" : "Conceded"],
    [shots, isOffence ? "Shots" : "Shots faced"],
    [turnovers, isOffence ? "Turnovers" : "Balls won"],
  ];
  const rates = [
    [isEnough(per_attack) ? per_attack.rate.toFixed(2) : null, "Per attack"],
    [seconds_per_attack && `${Math.round(seconds_per_attack)} s`, "Length"],
  ];
  // Without a ball, a scout may still tell of goals and turnovers.
  const known = (figures) => figures.filter(([value]) => value !== null);
  const figures =
    shots === null
      ? known([[isOffence ? plays : null, "Plays"], ...counted])
      : [...counted, ...known(rates)];
  const figure = ([value, label]) =>
    html("div", {}, html("dd", {}, value ?? "–"), html("dt", {}, label));
  return html("dl", { class: "figures" }, figures.map(figure));
}

function panel(bench, team) {
  const { filter, statistics } = bench;
  const figures = statistics.of(team.id, filter.side);
  const source = figures?.usual_from;
  const usual = source && html("span", { class: "tally" }, `Usual: ${source}`);
  const nothing = html("p", { class: "foot" }, words.sentence(statistics.error ?? "nothing yet"));
  const tables = figures ? [attacks(figures, filter.side), tactics(bench, figures.rows)] : [];
  return html(
    "section",
    { class: `panel runs ${team.kit}` },
    html("header", {}, teamTitle(team), usual),
    figures && headline(figures, filter.side),
    tables.some(Boolean) ? tables : nothing,
  );
}

/** Paper has no buttons to show what was selected. */
function caption({ match, filter }, team) {
  const span = filter.period ? periodName(match, filter.period) : "The match so far";
  const parts = [
    filter.recent ? "Last 10 minutes" : span,
    team && `Findings about ${match.team(team).name}`,
    `Tables of the ${filter.side}`,
    words.situation(filter.situation),
  ];
  return html("p", { class: "caption" }, words.list(parts));
}

function legend({ match, filter, statistics }) {
  const keys = Object.entries(RESULTS)
    .slice(0, filter.side === "offence" ? undefined : 3) // a pattern is counted by shots
    .map(([mark, text]) => html("span", {}, marks([mark]), text));
  const pace = statistics.pace && `Pace: ${Math.round(statistics.pace)} attacks an hour each`;
  return html("p", { class: "legend" }, match.hasBall && keys, pace);
}

let redrawShown = () => {};
addEventListener("beforeprint", () => redrawShown(true));
addEventListener("afterprint", () => redrawShown(false));

export function drawTimeout(element, bench, isPrinted = false) {
  const { match, filter, narrow, statistics } = bench;
  const about = statistics.findings?.team;
  const teams = match.teams.slice(0, 2).map(({ id, name }) => [id, `About ${name}`]);
  redrawShown = (printed) => element.hidden || drawTimeout(element, bench, printed);
  redraw(
    element,
    toolbar(
      about && choice("Findings about", teams, about, (team) => narrow({ about: team })),
      periodChoice(bench),
      button("Print", () => print(), { class: "print", "data-key": "print" }),
    ),
    caption(bench, about),
    about && findingsSection(bench, isPrinted),
    toolbar(
      choice("Side", words.SIDES, filter.side, (side) => narrow({ side })),
      situationChoice(bench),
    ),
    sides(match).map((team) => panel(bench, team)),
    legend(bench),
  );
}
