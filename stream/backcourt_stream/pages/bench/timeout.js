// The time-out view: what each team has run and what it got, beside what it usually does.

import { bar, button, choice, html, redraw, teamTitle } from "../dom.js";
import * as words from "../words.js";
import { filters } from "./filters.js";
import { sides } from "./scoreboard.js";
import { grouped, returns, rowsOf, selection } from "./tally.js";

const ENOUGH_SHOTS = 5; // a percentage of fewer says more than is known
const UNSEEN_ROWS = 2;

const rate = ({ goals, known }) => known >= ENOUGH_SHOTS && words.percent(goals / known);
const score = ({ goals, known }) => known > 0 && `${goals}/${known}`;
const formationOf = ({ defence }) => defence?.formation ?? null;
const formations = (attacks) => grouped(attacks.filter(formationOf), formationOf);
const cell = (kind, ...content) => html("td", { class: kind }, content);

/** One mark for each shot and each lost ball, so that a small sample looks small. */
function marks(attacks, lost = []) {
  const mark = ({ shot }) => html("i", { "data-outcome": shot.outcome });
  const crosses = lost.map(() => html("i", { class: "lost" }));
  return html("span", { class: "marks", "aria-hidden": true }, attacks.map(mark), crosses);
}

function row(bench, { id, name, attacks, lost, usual }, shots, widest) {
  const got = returns(attacks, lost);
  const times = attacks.length + lost.length;
  const title = id === null ? words.NOISE : name;
  const latest = attacks.at(-1)?.shot;
  const share = (kind, value) =>
    html("span", { class: kind }, bar(value / widest), words.percent(value));
  const met = formations(attacks).map(([formation, some]) =>
    html("span", { class: "formation" }, formation, html("small", {}, `×${some.length}`)),
  );
  const kinds = [id === null && "noise", !times && "unseen", got.known < ENOUGH_SHOTS && "few"];
  const open = () =>
    button(title, () => bench.review(latest), { class: "clip", "data-key": latest.id });
  return html(
    "tr",
    { class: kinds.filter(Boolean).join(" ") },
    html(
      "th",
      { scope: "row" },
      latest ? open() : html("span", { class: "clip" }, title),
      marks(attacks, lost),
    ),
    cell("times", times || "–"),
    cell("return", html("b", {}, score(got)), html("small", {}, rate(got))),
    cell("against", html("div", {}, met)),
    cell("shares", share("now", got.shots / shots || 0), usual && share("usual", usual.share)),
    cell("usual-rate", usual && (rate(usual) || score(usual))),
  );
}

function figures(attacks, turnovers, { side, situation }) {
  const got = returns(attacks);
  const figure = (value, label) => html("div", {}, html("dd", {}, value), html("dt", {}, label));
  const [goals, shots, lost] =
    side === "offence" ? ["Goals", "Shots", "Turnovers"] : ["Conceded", "Shots faced", "Balls won"];
  return html(
    "dl",
    { class: "figures" },
    figure(got.known || !got.shots ? got.goals : "–", goals),
    figure(got.shots, shots),
    figure(turnovers.length, situation ? `${lost}, all` : lost),
    formations(attacks)
      .slice(0, 2)
      .map(([formation, some]) => {
        return figure(
          score(returns(some)) || "–",
          `${side === "offence" ? "Against" : "In"} ${formation}`,
        );
      }),
  );
}

function panel(bench, team, selected) {
  const { filter, playbook } = bench;
  const counts = (id) => (id === team.id) === (filter.side === "offence");
  const attacks = selected.attacks.filter(({ shot }) => counts(shot.team));
  const turnovers = selected.turnovers.filter((possession) => counts(possession.team));
  const { rows, unseen, own } = rowsOf(attacks, turnovers, team.id, filter, playbook);
  const shown = [...rows, ...unseen.slice(0, UNSEEN_ROWS)];
  const shares = shown.flatMap((each) => [
    each.attacks.length / attacks.length || 0,
    each.usual?.share ?? 0,
  ]);
  const usually = own ? "Usual: this team in the model" : "Usual: all teams in the model";
  const against = filter.side === "offence" ? "Against" : "Formation";
  const headings = ["Tactic", "Run", "Goals", against, "Share v usual", "Usual goals"];
  const table = html(
    "table",
    {},
    html(
      "thead",
      {},
      html(
        "tr",
        {},
        headings.map((text) => html("th", { scope: "col" }, text)),
      ),
    ),
    html(
      "tbody",
      {},
      shown.map((each) => row(bench, each, attacks.length, Math.max(...shares))),
    ),
  );
  return html(
    "section",
    { class: `panel runs ${team.kit}` },
    html("header", {}, teamTitle(team), playbook && html("span", { class: "tally" }, usually)),
    figures(attacks, turnovers, filter),
    shown.length ? table : html("p", { class: "foot" }, "No shots yet"),
  );
}

export function drawTimeout(element, bench) {
  const { match, filter, narrow } = bench;
  const selected = selection(match, filter);
  const key = (outcome, text) => html("span", {}, marks([{ shot: { outcome } }]), text);
  const legend = [key("goal", "Goal"), key("saved", "No goal"), key(null, "Not known")];
  if (filter.side === "offence") legend.push(html("span", {}, marks([], [null]), "Ball lost"));
  redraw(
    element,
    filters(
      bench,
      choice("Side", words.SIDES, filter.side, (side) => narrow({ side })),
      html("p", { class: "legend" }, legend, `No percentage under ${ENOUGH_SHOTS} shots`),
    ),
    sides(match).map((team) => panel(bench, team, selected)),
  );
}
