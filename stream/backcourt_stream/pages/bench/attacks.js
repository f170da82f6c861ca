// The list of shots, newest first, each with the offence and the defence that were recognised.

import { canonicalPlace, Court, marker, moveTo } from "../court.js";
import { button, html, outcomeTag, redraw } from "../dom.js";
import { Replay } from "../replay.js";
import * as words from "../words.js";
import { mayCorrect, outcomeChoice } from "./corrections.js";

/** A recognition as a title and its details. */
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
function diagram(sport, attack, kit) {
  if (attack.shot.move) return new Replay(sport, attack.shot.move, { kit }).element;
  const court = new Court(sport, attack.offence?.reason === "own_half" ? "full" : "move");
  const shooter = court.layer.appendChild(marker(kit, { name: "", shirt: "" }, court.unit));
  moveTo(shooter, court.place(...canonicalPlace(attack, court)));
  return court.element;
}

function card(bench, attack) {
  const { match } = bench;
  const { shot, offence, defence } = attack;
  const { kit } = match.team(shot.team);
  const player = match.player(shot.team, shot.player);
  const { kind, title, details } = verdict(offence);
  const met = defence?.tactic ? words.tactic(defence) : "";
  const formation = defence?.formation && !met.includes(defence.formation) && defence.formation;
  const row = (...parts) => html("span", { class: "row" }, parts);
  const text = (kind, content) => html("span", { class: `${kind} clip` }, content);
  const content = [
    html("span", { class: "picture" }, diagram(match.sport, attack, kit)),
    row(html("strong", { class: `tactic clip ${kind}` }, title), outcomeTag(shot.outcome)),
    row(
      html("span", { class: "shirt" }, player.shirt),
      text("shooter", player.name),
      html("time", {}, shot.clock_ms === null ? "" : words.clock(shot.clock_ms)),
    ),
    text("facts", words.list([kind !== "plain" && words.situation(shot.situation), details])),
    (formation || met) && text("facts met", `Defence: ${words.list([formation, met])}`),
  ];
  return [
    button(content, () => bench.review(shot), { class: "open", "data-key": "open" }),
    shot.outcome === null && mayCorrect(bench) && outcomeChoice(shot),
  ];
}

export class AttackList {
  #items = new Map();

  constructor(element, bench) {
    this.element = element;
    this.bench = bench;
  }

  /** Items stay in place and only those that changed are drawn, which keeps scroll and focus. */
  draw() {
    const { match } = this.bench;
    const attacks = match.attacks().reverse();
    const holding = new Set(attacks.map(({ shot }) => shot.id));
    for (const [id, { element }] of this.#items) {
      if (holding.has(id)) continue;
      element.remove();
      this.#items.delete(id);
    }
    attacks.forEach((attack, index) => {
      const { id, team, player } = attack.shot;
      const { element = html("li"), drawn = [] } = this.#items.get(id) ?? {};
      const { kit } = match.team(team);
      const { name } = match.player(team, player);
      const sources = [
        attack.shot,
        attack.offence,
        attack.defence,
        kit,
        name,
        mayCorrect(this.bench),
      ];
      if (sources.some((source, i) => source !== drawn[i])) {
        element.className = `attack ${kit}`;
        redraw(element, card(this.bench, attack));
      }
      this.#items.set(id, { element, drawn: sources });
      const there = this.element.children[index] ?? null;
      if (there !== element) this.element.insertBefore(element, there);
    });
  }
}
