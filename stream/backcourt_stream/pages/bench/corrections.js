// An analyst's corrections: the buttons for one shot, and a sheet that adds a shot or undoes any.

import { Court, marker, moveTo } from "../court.js";
import { button, choice, html, redraw } from "../dom.js";
import { released, steady } from "../press.js";
import { address, get, post } from "../server.js";
import { sheet } from "../sheet.js";
import { complain } from "../shell.js";
import { Match } from "../store.js";
import * as words from "../words.js";

const LOST_BALLS = 20; // so many of the latest are offered as the time of a missed shot
const OUTCOMES = Object.entries(words.OUTCOMES);

export const mayCorrect = ({ scopes }) => scopes.includes("write");

const send = (record, library) =>
  post(address("corrections", { library }), { type: "correction", ...record });

/** Correct a shot on the feed, whose revision then changes the screen. */
export const correct = ({ match, id }, change) =>
  send({ match, shot: id, ...change }).catch(complain);

export const outcomeChoice = (shot) =>
  choice("Outcome", OUTCOMES, shot.outcome, steady((outcome) => correct(shot, { outcome })));

/** A heading and buttons for each thing that can be said of a shot. `say` takes the change. */
export function shotControls(parts, side, playbook, say) {
  const { shot } = parts;
  const tactics = playbook?.[side].tactics.filter((entry) => !entry.dismissed) ?? [];
  const names = [...tactics.map(({ id, name }) => [id, name]), [null, words.NOISE]];
  const outcomes = [...OUTCOMES, ["unknown", "Not known"]];
  const known = shot.outcome ?? (shot.missed ? null : "unknown");
  const act = (label, action) =>
    button(label, steady(() => say({ action })), { "data-key": action });
  return [
    html("h3", {}, "Outcome"),
    choice("Outcome", outcomes, known, (outcome) => say({ outcome })),
    tactics.length > 0 && [
      html("h3", {}, "It was"),
      choice("Tactic", names, parts[side]?.tactic, (tactic) => say({ side, tactic })),
    ],
    html("h3", {}, "The shot"),
    html("div", { class: "choice" }, [
      act("Remove", "remove"),
      shot.corrected && act("Undo corrections", "undo"),
    ]),
  ];
}

function describe({ action, outcome, side, tactic }, playbook) {
  const name = playbook?.[side]?.tactics.find(({ ids }) => ids.includes(tactic))?.name;
  return words.list([
    { add: "added", remove: "removed" }[action],
    outcome && (outcome === "unknown" ? "outcome cleared" : words.OUTCOMES[outcome]),
    side && `${side}: ${name ?? tactic ?? words.NOISE}`,
  ]);
}

/** The form for a missed shot. Each moment is `{label, t_ms}`, perhaps with a team and a player. */
function missedShot(match, players, moments, add) {
  const menu = (options) =>
    html("select", {}, options.map((text) => html("option", {}, text)));
  const when = menu(moments.map(({ label }) => label));
  const who = menu(
    players.map(({ team, id }) => words.list([match.team(team).name, match.player(team, id).name])),
  );
  const court = new Court(match.sport);
  const spot = marker("home", { name: "", shirt: "" }, court.unit / 2);
  const save = button("Add the shot", steady(submit), { class: "primary", disabled: "" });
  let place;

  function suggestShooter() {
    const { team, player } = moments[when.selectedIndex];
    const index = players.findIndex((each) => each.team === team && (player ?? each.id) === each.id);
    who.selectedIndex = Math.max(0, index);
  }

  function submit() {
    const { team, id } = players[who.selectedIndex];
    add({ action: "add", t_ms: moments[when.selectedIndex].t_ms, team, player: id, ...place });
  }

  court.element.addEventListener("click", ({ clientX, clientY }) => {
    const screen = court.element.getScreenCTM().inverse();
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(screen);
    place = { x: Number(x.toFixed(1)), y: Number((court.width - y).toFixed(1)) };
    moveTo(court.layer.appendChild(spot), [x, y]);
    save.disabled = false;
  });
  when.addEventListener("change", suggestShooter);
  suggestShooter();
  return [
    html("h3", {}, "A shot that was missed"),
    html("label", {}, "When", when),
    html("label", {}, "Who", who),
    html("label", {}, "Tap where it was thrown from", court.element),
    save,
  ];
}

export class CorrectionSheet {
  #sheet = null;

  /**
   * `about` has the match's `id`, its time now as `t_ms`, and the `playbook`. For a match of the
   * library it also has `library`, the `span` whose shots to offer, and `onChange`.
   */
  async open(about) {
    this.about = about;
    this.#sheet = sheet("Corrections", "corrections");
    [this.shots, this.made, this.form] = ["offered", "made", "missed"].map((kind) =>
      this.#sheet.body.appendChild(html("section", { class: kind })),
    );
    await this.refresh();
  }

  async refresh() {
    if (!this.#sheet?.element.open) return;
    const { id, library } = this.about;
    const asked = (this.asked = get("api/corrections", { match: id, library }).catch(complain));
    const answer = await asked;
    await released();
    if (!answer || asked !== this.asked) return;
    const match = new Match(id);
    answer.messages.forEach((message) => match.apply(message));
    this.#draw(match, answer);
  }

  async #say(record) {
    const { id, library, onChange } = this.about;
    try {
      await send({ match: id, ...record }, library);
    } catch (error) {
      return complain(new Error(`Not saved: ${error.message}`));
    }
    await released();
    if (record.action === "add") redraw(this.form);
    await this.refresh();
    onChange?.();
  }

  #draw(match, { corrections, players, clocks_ms }) {
    const { span, playbook, t_ms } = this.about;
    const title = ({ t_ms, team, player }) =>
      words.list([
        clocks_ms[t_ms] != null && words.clock(clocks_ms[t_ms]),
        match.team(team).name,
        player && match.player(team, player).name,
      ]);
    const within = ({ t_ms }) => !span || (span.start_ms <= t_ms && t_ms <= span.end_ms);

    const offer = (parts) => {
      const say = (change) => this.#say({ shot: parts.shot.id, ...change });
      const controls = shotControls(parts, "offence", playbook, say);
      return [html("strong", {}, title(parts.shot)), html("div", { class: "verdicts" }, controls)];
    };
    redraw(this.shots, span && match.shots().filter(({ shot }) => within(shot)).map(offer));

    const item = ([shot, records]) => {
      const said = words.list([title(records[0]), ...records.map((each) => describe(each, playbook))]);
      const text = html("span", { class: "grow" }, said);
      const undo = steady(() => this.#say({ shot, action: "undo" }));
      return html("li", {}, text, button("Undo", undo));
    };
    const items = [...Map.groupBy(corrections, ({ shot }) => shot)].reverse().map(item);
    redraw(this.made, items.length > 0 && [html("h3", {}, "Made so far"), html("ul", {}, items)]);

    if (this.form.hasChildNodes() || !players.length) return;
    const add = (record) => this.#say(record);
    const moment = (cause) => (each) => ({ ...each, label: `${title(each)} (${cause})` });
    const lost = match.all("possession").filter(within).slice(-LOST_BALLS).reverse();
    const team = players.find((each) => match.team(each.team).name === span?.team)?.team;
    const moments = [
      { t_ms, team, label: span ? "The moment shown" : "Now" },
      ...match.state.unmatched_events.filter(within).map(moment("the scout's entry")),
      ...lost.map(moment("lost ball")),
    ];
    redraw(this.form, missedShot(match, players, moments, add));
  }
}
