// The top of the time-out view: three things to know about a team, each with its replays.

import { playDiagram } from "../diagram.js";
import { button, html, marks } from "../dom.js";
import { Loop } from "../loop.js";
import { Replay } from "../replay.js";
import { sheet } from "../sheet.js";
import * as words from "../words.js";

export const RESULTS = {
  goal: "Goal",
  miss: "No goal",
  unknown: "Not known",
  lost: "Ball lost",
  "no shot": "No shot",
};

const LABELS = { solid: "Solid", lead: "May be luck", count: "Only a count" };

const playing = new Loop(); // it outlives the cards, so that a new figure restarts no replay
const shotOf = ({ match }, id) => match.all("shot").find((shot) => shot.id === id);
const hasMove = (bench, { shot }) => Boolean(shotOf(bench, shot)?.move);

/** A case's move or, if it has none, its play as the playbook draws it. */
function picture(bench, { shot: id, tactic }, kit, loop) {
  const [{ match, playbook }, shot] = [bench, shotOf(bench, id)];
  const player = (who) => match.player(shot.team, who);
  if (shot?.move) return loop.add(new Replay(match.sport, shot.move, { kit, player }));
  const diagram = playbook?.offence.tactics.find(({ ids }) => ids.includes(tactic))?.diagram;
  return diagram && playDiagram(match.sport, diagram, { kit });
}

const kitOf = (bench, { shot }, team) => bench.match.team(shotOf(bench, shot)?.team ?? team).kit;

function openCases(bench, team, { claim, cases }) {
  const loop = new Loop();
  const latestFirst = cases.toReversed().sort((a, b) => hasMove(bench, b) - hasMove(bench, a));
  const figures = latestFirst.map((each) => {
    const shot = shotOf(bench, each.shot);
    const when = each.clock_ms !== null && words.clock(each.clock_ms);
    const shooter = shot && bench.match.player(shot.team, shot.player).name;
    return html(
      "figure",
      { class: "move" },
      picture(bench, each, kitOf(bench, each, team), loop),
      html(
        "figcaption",
        {},
        html("strong", {}, words.list([when, each.name])),
        html("span", { class: "outcome", "data-outcome": each.result }, RESULTS[each.result]),
        html("span", { class: "clip" }, words.list([shooter, !shot?.move && "No replay"])),
      ),
      shot && button("Open", () => bench.review(shot)),
    );
  });
  sheet(claim).body.append(html("div", { class: "gallery" }, figures));
}

/** `used` has the shots that other cards replay. */
function card(bench, team, shown, loop, used) {
  const { kind, claim, evidence, cases } = shown;
  const moves = cases.filter((each) => hasMove(bench, each));
  const example = moves.findLast(({ shot }) => !used.has(shot)) ?? moves.at(-1) ?? cases.at(-1);
  used.add(example?.shot);
  const open = button(claim, () => openCases(bench, team, shown), { "data-key": claim });
  return html(
    "li",
    { class: `panel finding ${kind}` },
    html("p", { class: "strength" }, LABELS[kind], marks(cases.map(({ result }) => result))),
    html("h2", {}, open),
    html("p", { class: "evidence" }, evidence),
    example && picture(bench, example, kitOf(bench, example, team), loop),
  );
}

/** With `still`, each replay stands at its end, as paper needs it. */
export function findingsSection(bench, still) {
  const { team, cards } = bench.statistics.findings;
  const { name, kit } = bench.match.team(team);
  const loop = still ? new Loop(0, false) : playing;
  const used = new Set();
  const isSolid = cards.some(({ kind }) => kind === "solid");
  return html(
    "section",
    { class: `findings ${kit}`, "aria-label": `Findings about ${name}` },
    !isSolid && html("p", { class: "verdict" }, `Nothing about ${name} is solid yet.`),
    html(
      "ol",
      {},
      cards.map((each) => card(bench, team, each, loop, used)),
    ),
  );
}
