// The list of plays and shots, newest first. A play and the shot that came from it share a card.

import { canonicalPlace, Court, marker, moveTo } from "../court.js";
import { playDiagram } from "../diagram.js";
import { button, html, outcomeTag, redraw } from "../dom.js";
import { Replay } from "../replay.js";
import * as words from "../words.js";
import { mayCorrect, outcomeChoice } from "./corrections.js";

/**
 * The plays and shots, oldest first, each as `{id, team, t_ms}` with a `play`, the parts of a
 * shot, or both where the shot names the play. A play without a shot has an `ending`, which is
 * that of the possession that names it, "no shot", or null while that is not known.
 */
export function actionsIn(match) {
  const begin = ({ id, team, t_ms }) => ({ id, team, t_ms });
  const [plays, possessions] = [match.all("play"), match.all("possession")];
  // Nothing more can come from a play once its possession is over or the next play has begun.
  const overMs = Math.max(...[plays, possessions].map((all) => all.at(-1)?.t_ms ?? -Infinity));
  const actions = new Map();
  for (const play of plays) {
    const ending = match.hasBall && play.t_ms < overMs ? "no shot" : null;
    actions.set(play.id, { ...begin(play), play, ending });
  }
  for (const { play, tactic, ended } of possessions) {
    if (tactic && actions.has(play)) actions.get(play).ending = ended;
  }
  for (const parts of match.shots()) {
    const action = actions.get(parts.offence?.play);
    if (action && !action.shot) Object.assign(action, parts);
    else actions.set(parts.shot.id, { ...begin(parts.shot), ...parts });
  }
  return [...actions.values()].sort((a, b) => a.t_ms - b.t_ms);
}

/** A recognition or a play as a title and its details. */
export function verdict(recognition) {
  if (!recognition) return { kind: "pending", title: "…", details: "" };
  const { tactic, flank, confidence, reason } = recognition;
  if (tactic === null) {
    // These have no tactic by their nature, which is no failure to recognise one.
    const title = { fast_break: "Fast break", seven_metre: "Seven-metre" }[reason];
    if (title) return { kind: "plain", title, details: "" };
    return { kind: "noise", title: words.NOISE, details: reason ? words.reason(reason) : "" };
  }
  const details = words.list([
    flank && `${flank} side`,
    `confidence ${words.confidence(confidence)}`,
  ]);
  return { kind: "recognised", title: words.tactic(recognition), details: words.sentence(details) };
}

/** The move as a diagram or, for a shot without one, where it was thrown from. */
function shotPicture(sport, action, kit) {
  if (action.shot.move) return new Replay(sport, action.shot.move, { kit }).element;
  const court = new Court(sport, action.offence?.reason === "own_half" ? "full" : "move");
  const shooter = court.layer.appendChild(marker(kit, { name: "", shirt: "" }, court.unit));
  moveTo(shooter, court.place(...canonicalPlace(action, court)));
  return court.element;
}

/** The playbook's diagram on the flank that was run, or a bare court without a playbook. */
function playPicture({ match, playbook }, { tactic, flank }, kit) {
  const diagram = playbook?.offence.tactics.find(({ ids }) => ids.includes(tactic))?.diagram;
  if (!diagram) return new Court(match.sport, "move").element;
  return playDiagram(match.sport, { ...diagram, shots: [] }, { kit, flank });
}

const row = (...parts) => html("span", { class: "row" }, parts);
const text = (kind, content) => html("span", { class: kind }, content);
const time = ({ clock_ms }) => html("time", {}, clock_ms === null ? "" : words.clock(clock_ms));
const heading = ({ kind, title }) => html("strong", { class: `tactic ${kind}` }, title);
const beside = (picture, ...lines) => [
  html("span", { class: "picture" }, picture),
  html("span", { class: "lines" }, lines),
];

function carriers(match, { team, carriers }) {
  const shirts = carriers
    .map((id) => match.player(team, id))
    .map(({ name, shirt }) => html("span", { class: "shirt", title: name }, shirt));
  return html("span", { class: "carriers" }, shirts.length > 0 && "Run by", shirts);
}

function playCard(bench, { play }, kit, ending) {
  const seen = verdict(play);
  const content = beside(
    playPicture(bench, play, kit),
    row(heading(seen), ending && html("span", { class: "ending" }, words.ENDINGS[ending])),
    row(carriers(bench.match, play), time(play)),
    text("facts", words.list([play.situation && words.situation(play.situation), seen.details])),
    play.formation && text("facts met", `Defence: ${play.formation}`),
  );
  return html("div", { class: "open" }, content);
}

function shotCard(bench, action, kit) {
  const { match } = bench;
  const { play, shot, offence, defence } = action;
  const player = match.player(shot.team, shot.player);
  const seen = verdict(offence);
  const met = defence?.tactic ? words.tactic(defence) : "";
  const formation = defence?.formation && !met.includes(defence.formation) && defence.formation;
  const situation = seen.kind !== "plain" && words.situation(shot.situation);
  const content = beside(
    shotPicture(match.sport, action, kit),
    row(heading(seen), outcomeTag(words.result(shot))),
    row(html("span", { class: "shirt" }, player.shirt), text("shooter", player.name), time(shot)),
    play && offence.tactic && row(carriers(match, play)),
    text("facts", words.list([situation, seen.details])),
    (formation || met) && text("facts met", `Defence: ${words.list([formation, met])}`),
  );
  return [
    button(content, () => bench.review(shot), { class: "open", "data-key": "open" }),
    shot.outcome === null && mayCorrect(bench) && outcomeChoice(shot),
  ];
}

export class ActionList {
  #items = new Map();

  constructor(element, bench) {
    this.element = element;
    this.bench = bench;
  }

  /** Items stay in place and only those that changed are drawn, which keeps scroll and focus. */
  draw() {
    const { bench } = this;
    const { match } = bench;
    const actions = actionsIn(match);
    const holding = new Set(actions.map(({ id }) => id));
    for (const [id, { element }] of this.#items) {
      if (holding.has(id)) continue;
      element.remove();
      this.#items.delete(id);
    }
    actions.reverse().forEach((action, index) => {
      const { id, team, play, shot, offence, defence } = action;
      const { element = html("li"), drawn = [] } = this.#items.get(id) ?? {};
      const { kit } = match.team(team);
      const players = [...(play?.carriers ?? []), ...(shot ? [shot.player] : [])];
      const names = JSON.stringify(players.map((player) => match.player(team, player)));
      const ending = !shot && action.ending;
      const extra = shot ? mayCorrect(bench) : bench.playbook;
      const sources = [play, shot, offence, defence, kit, names, ending, extra];
      if (sources.some((source, i) => source !== drawn[i])) {
        element.className = `attack ${kit}${play ? " play" : ""}`;
        redraw(element, shot ? shotCard(bench, action, kit) : playCard(bench, action, kit, ending));
      }
      this.#items.set(id, { element, drawn: sources });
      const there = this.element.children[index] ?? null;
      if (there !== element) this.element.insertBefore(element, there);
    });
  }
}
