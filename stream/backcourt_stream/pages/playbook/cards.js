// One card for each tactic: its diagram or looping move, its figures, and what a coach can do with it.

import { playDiagram } from "../diagram.js";
import { button, html, redraw } from "../dom.js";
import { findSimilar, gallery } from "../gallery.js";
import { Loop } from "../loop.js";
import { steady } from "../press.js";
import { Replay } from "../replay.js";
import { get } from "../server.js";
import * as words from "../words.js";

const MAX_NAME = 80;

/** The goal rate on a scale from none to all, with its 95% interval. */
function goalRate(rate, side) {
  if (!rate) return html("p", { class: "rate muted" }, "No outcomes are known");
  const scale = html("span", { class: "interval" });
  for (const key of ["low", "rate", "high"]) scale.style.setProperty(`--${key}`, rate[key]);
  const range = `${words.percent(rate.low)}–${words.percent(rate.high)}`;
  const title = `${rate.goals} of ${rate.shots} shots. The 95% interval is ${range}.`;
  const label = side === "offence" ? "goals" : "conceded";
  return html(
    "p",
    { class: "rate", title },
    html("span", {}, html("b", {}, words.percent(rate.rate)), ` ${label}`),
    scale,
    html("small", {}, range),
  );
}

class Card {
  constructor(entry, look, loop, edit) {
    Object.assign(this, { look, edit });
    this.name = this.#field("name", `Name of ${entry.id}`);
    this.publicName = this.#field("public_name", `Public name of ${entry.id}`);
    [this.tag, this.facts, this.actions] = ["tag", "facts", "actions"].map((kind) =>
      html("div", { class: kind }),
    );
    this.element = html(
      "li",
      { "data-id": entry.id },
      entry.diagram
        ? playDiagram(look.sport, entry.diagram, look)
        : loop.add(new Replay(look.sport, entry.representative.move, look)),
      this.tag,
      this.name,
      this.facts,
      html("label", { class: "public" }, "On air", this.publicName),
      this.actions,
    );
  }

  /** Leaving a field saves it, unless it is saved. Enter goes on to the same field of the next tactic. */
  #field(key, label) {
    const input = html("input", {
      class: key,
      "aria-label": label,
      maxlength: MAX_NAME,
      enterkeyhint: "next",
    });
    input.readOnly = !this.edit;
    input.addEventListener("focus", () => input.select());
    let sending = null;
    input.addEventListener("blur", async () => {
      const typed = input.value;
      input.ariaInvalid = false;
      if (typed === (sending ?? this.entry[key])) return;
      sending = typed;
      const saved = await this.edit(this.entry, { [key]: typed }, "Saved");
      if (sending === typed) sending = null;
      input.ariaInvalid = !saved;
      if (saved && input.value === typed) input.value = this.entry[key];
    });
    input.addEventListener("keydown", (event) => {
      if (event.key === "Escape") input.value = this.entry[key];
      if (event.key !== "Enter" || event.isComposing) return;
      const next = this.element.nextElementSibling?.querySelector(`.${key}`);
      if (next) next.focus();
      else input.blur();
    });
    return input;
  }

  draw(entry, others) {
    const { look, edit } = this;
    for (const [input, key] of [
      [this.name, "name"],
      [this.publicName, "public_name"],
    ]) {
      // What someone has typed stays until it is saved.
      if (!this.entry || (input.value === this.entry[key] && input.value !== entry[key]))
        input.value = entry[key];
    }
    this.entry = entry;
    const { id, ids, name, members, dismissed } = entry;
    this.element.className = `panel card ${look.kit} ${dismissed ? "dismissed" : ""}`;
    redraw(this.tag, words.list([ids.join(" + "), dismissed && "dismissed"]));
    const act = (label, onClick) => button(label, onClick, { "data-key": label });
    const change = (fields, done) => steady(() => edit(entry, fields, `${done} ${name}`));
    const toggle = change({ dismissed: !dismissed }, dismissed ? "Restored" : "Dismissed");
    const page = (skip) => get(`api/playbook/${encodeURIComponent(id)}/members`, { skip });
    redraw(
      this.facts,
      html("p", { class: "description" }, entry.description),
      goalRate(entry.goal_rate, look.side),
    );
    redraw(
      this.actions,
      act(words.members(entry), () => gallery(name, look, page, members)),
      look.searchable && act("Find similar", () => findSimilar(entry.representative, look)),
      edit && !dismissed && others.length > 0 && this.#merger(others),
      edit && ids.length > 1 && act("Split", change({ split: true }, "Split")),
      edit && button(dismissed ? "Restore" : "Dismiss", toggle, { "data-key": "dismiss" }),
    );
  }

  /** A menu and not a list box, in which an arrow key would merge at once. */
  #merger(others) {
    const { entry, edit } = this;
    const merge = ({ id, name }) =>
      button(name, () => edit(entry, { merge_into: id }, `${entry.name} now counts as ${name}`), {
        class: "clip",
      });
    const menu = html("div", { class: "menu", popover: "auto" });
    // Filled as it opens: all the menus together grow with the square of the tactics.
    menu.addEventListener("beforetoggle", ({ newState }) => {
      if (newState !== "open") return;
      redraw(menu, html("h3", { class: "clip" }, `Merge ${entry.name} into`), others.map(merge));
    });
    const opener = html("button", { type: "button", "data-key": "merge" }, "Merge");
    opener.popoverTargetElement = menu;
    return [opener, menu];
  }
}

export class Cards {
  #cards = new Map();
  #loop = new Loop();

  /** `edit(entry, change, note)` saves a change. Without it the cards can only be read. */
  constructor(element, edit) {
    Object.assign(this, { element, edit });
  }

  /** Cards stay where they are, so that an edit moves nothing under the coach's hands. */
  draw(playbook, side) {
    const tactics = playbook?.[side].tactics ?? [];
    const keyOf = ({ id, diagram, representative }) =>
      JSON.stringify([id, diagram ?? [representative.match, representative.t_ms]]);
    const keys = new Set(tactics.map(keyOf));
    for (const [key, card] of this.#cards) {
      if (!keys.has(key) && this.#cards.delete(key)) card.element.remove();
    }
    for (const entry of tactics) {
      if (!this.#cards.has(keyOf(entry))) {
        const kit = side === "offence" ? "home" : "away";
        const look = { sport: playbook.sport, side, kit, searchable: playbook.moves > 0 };
        const card = new Card(entry, look, this.#loop, this.edit);
        this.#cards.set(keyOf(entry), card);
        this.element.append(card.element);
      }
      this.#cards.get(keyOf(entry)).draw(
        entry,
        tactics.filter((other) => other !== entry && !other.dismissed),
      );
    }
  }
}
