// One shot's replay beside its tactic in the playbook, or beside the closest known moves.

import { playDiagram } from "../diagram.js";
import { button, choice, html, outcomeTag, redraw, write } from "../dom.js";
import { findSimilar } from "../gallery.js";
import { Loop } from "../loop.js";
import { Replay } from "../replay.js";
import { get } from "../server.js";
import { sheet } from "../sheet.js";
import * as words from "../words.js";
import { verdict } from "./actions.js";
import { correct, mayCorrect, shotControls } from "./corrections.js";

function figure(kind, label, title, details, picture) {
  const caption = [html("h3", {}, label), html("strong", { class: "clip" }, title)];
  return html(
    "figure",
    { class: `move ${kind}` },
    html("figcaption", {}, caption, html("span", { class: "clip" }, details)),
    picture,
  );
}

function transport(loop) {
  const toggle = button("", () => (loop.playing = !loop.playing), { class: "toggle" });
  const range = { type: "range", max: 1, step: 0.01, "aria-label": "Time in the move" };
  const slider = html("input", range);
  slider.addEventListener("input", () => loop.seek(slider.valueAsNumber));
  loop.onTick = (share) => {
    write(toggle, loop.playing ? "Pause" : "Play");
    if (loop.playing) slider.value = share;
  };
  return html("div", { class: "transport" }, toggle, slider);
}

export class Review {
  #sheet = null;
  #drawn = [];

  constructor(bench) {
    this.bench = bench;
  }

  open(shot) {
    this.shot = shot;
    this.side = "offence";
    this.loop = new Loop();
    this.#sheet = sheet("Replay", "review");
    this.#drawn = [];
    this.parts = ["toolbar", "comparison", "verdicts"].map((kind) => html("div", { class: kind }));
    const [tools, comparison, verdicts] = this.parts;
    this.#sheet.body.append(tools, comparison, shot.move ? transport(this.loop) : "", verdicts);
    this.draw();
  }

  /** Bring an open review up to date. */
  draw() {
    const { match, playbook } = this.bench;
    if (!this.#sheet?.element.open || match.id !== this.shot.match) return;
    const parts = match.shots().find(({ shot }) => shot.id === this.shot.id);
    const [tools, comparison, verdicts] = this.parts;
    if (!parts) {
      const note = "This shot was withdrawn. If you removed it, Corrections can bring it back.";
      return redraw(this.#sheet.body, html("p", { class: "foot" }, note));
    }
    const { shot, [this.side]: recognition } = parts;
    const sources = [shot, recognition, playbook];
    if (sources.every((source, i) => source === this.#drawn[i])) return;
    this.#drawn = sources;

    const { kit } = match.team(recognition?.team ?? shot.team);
    const look = { sport: match.sport, side: this.side, kit };
    const when = shot.clock_ms !== null && words.clock(shot.clock_ms);
    const shooter = match.player(shot.team, shot.player).name;
    write(this.#sheet.heading, words.list([when, match.team(shot.team).name, shooter]));
    const speed = shot.speed !== null && `${Math.round(shot.speed * 3.6)} km/h`;
    const met = recognition?.formation && `against ${recognition.formation}`;
    redraw(
      tools,
      choice("Side", words.SIDES, this.side, (side) => this.draw((this.side = side))),
      outcomeTag(words.result(shot)),
      html(
        "span",
        { class: "muted grow" },
        words.list([words.situation(shot.situation), met, speed]),
      ),
      shot.move && playbook && button("Find moves like this", () => findSimilar(shot, look)),
    );
    redraw(comparison, this.#own(shot, recognition, look));
    if (recognition && playbook) this.#compare(recognition, look, sources);
    const say = (change) => correct(shot, change);
    redraw(verdicts, mayCorrect(this.bench) && shotControls(parts, this.side, playbook, say));
  }

  #own(shot, recognition, look) {
    const { title, details } = verdict(recognition);
    const player = (id) => this.bench.match.player(shot.team, id);
    const picture = shot.move
      ? this.loop.add(new Replay(look.sport, shot.move, { ...look, player }))
      : html("p", { class: "foot" }, "There is no move to replay for this shot.");
    return figure("own", "This move", title, details, picture);
  }

  async #compare({ tactic, flank, nearest }, look, sources) {
    const comparison = this.parts[1];
    const play = (clip, mirror) =>
      this.loop.add(new Replay(look.sport, clip.move, { ...look, mirror }));
    const entry = this.bench.playbook[look.side].tactics.find(({ ids }) => ids.includes(tactic));
    if (entry) {
      const { representative, diagram, name, goal_rate } = entry;
      const drawnOn = diagram ? "left" : representative.flank;
      const mirror = Boolean(flank && drawnOn) && flank !== drawnOn;
      const rate = goal_rate && `${goal_rate.goals} goals from ${goal_rate.shots} shots`;
      const details = words.list([words.members(entry), rate, mirror && "mirrored"]);
      const picture = diagram
        ? playDiagram(look.sport, diagram, { kit: look.kit, flank })
        : play(representative, mirror);
      return comparison.append(figure("representative", "In the playbook", name, details, picture));
    }
    const fetched = nearest.map(({ match, t_ms, distance }) =>
      get("api/move", { match, t_ms, side: look.side }).then(
        (clip) => ({ ...clip, distance }),
        () => null,
      ),
    );
    const clips = (await Promise.all(fetched)).filter(Boolean);
    if (sources !== this.#drawn || !clips.length) return;
    const figures = clips.map((clip, i) => {
      const label = i ? `${words.ordinal(i + 1)} closest` : "Closest known move";
      const details = `distance ${clip.distance.toFixed(1)}`;
      return figure("near", label, clip.name ?? words.NOISE, details, play(clip));
    });
    comparison.append(html("div", { class: "nearest" }, figures));
  }
}
