// The list of shots, newest first, each with the offence and the defence that were recognised.

import { html, write } from "./dom.js";
import * as words from "./words.js";

function side(label, recognition) {
  const row = (kind, title, details) =>
    html(
      "div",
      { class: `side ${label.toLowerCase()} ${kind}` },
      html("dt", {}, label),
      html(
        "dd",
        {},
        html("strong", {}, title),
        html("span", {}, details.filter(Boolean).join(" · ")),
      ),
    );
  if (!recognition) return row("pending", "…", []);
  const { tactic, flank, confidence, reason } = recognition;
  const formation = recognition.side === "defence" && recognition.formation;
  if (tactic === null) {
    return row("noise", "No known tactic", [formation, reason && words.reason(reason)]);
  }
  const details = [formation, flank && `${flank} side`, `confidence\u00a0${confidence.toFixed(2)}`];
  return row("recognised", words.tactic(recognition), details);
}

function card(match, { shot, offence, defence }) {
  const team = match.team(shot.team);
  const player = match.player(shot.team, shot.player);
  const speed = shot.speed !== null && `${Math.round(shot.speed * 3.6)} km/h`;
  const facts = [team.name, words.situation(shot.situation), speed].filter(Boolean).join(" · ");
  return [
    html(
      "header",
      { class: team.kit },
      html("span", { class: "shirt" }, player.shirt),
      html("strong", { class: "shooter clip" }, player.name),
      html("span", { class: "outcome", "data-outcome": shot.outcome }, words.outcome(shot.outcome)),
      html("span", { class: "facts clip" }, facts),
      html("time"),
    ),
    html("dl", {}, side("Offence", offence), side("Defence", defence)),
  ];
}

export class AttackList {
  #items = new Map();

  constructor(element) {
    this.element = element;
  }

  /** Items stay in place and only their content changes, which keeps the reader's scroll. */
  draw(match) {
    const attacks = match.attacks().reverse();
    const stale = new Map(this.#items);
    for (const { shot } of attacks) stale.delete(shot.id);
    for (const [id, { element }] of stale) {
      element.remove();
      this.#items.delete(id);
    }
    attacks.forEach((attack, index) => {
      const { id, t_ms, team } = attack.shot;
      const element = this.#items.get(id)?.element ?? html("li");
      element.className = `attack ${match.team(team).kit}`;
      element.replaceChildren(...card(match, attack));
      this.#items.set(id, { element, t_ms, time: element.querySelector("time") });
      const there = this.element.children[index] ?? null;
      if (there !== element) this.element.insertBefore(element, there);
    });
    this.age(match);
  }

  age(match) {
    for (const { time, t_ms } of this.#items.values()) write(time, words.ago(match.nowMs - t_ms));
  }
}
