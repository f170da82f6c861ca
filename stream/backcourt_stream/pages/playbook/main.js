// The playbook: the model's tactics to watch and name, and the evidence for them.

import { diagramLegend } from "../diagram.js";
import { button, choice, part, redraw, write } from "../dom.js";
import { released } from "../press.js";
import { get, post } from "../server.js";
import { complain, openShell, tell } from "../shell.js";
import { askForToken } from "../token.js";
import * as words from "../words.js";
import { Cards } from "./cards.js";
import { evidence } from "./evidence.js";

const REFRESH_MS = 5000; // how soon another device's edit, or a retrained model, shows here
const TABS = [
  ["tactics", "Tactics"],
  ["evidence", "Evidence"],
];

const shown = { side: "offence", tab: "tactics" };
let playbook; // null if the server has no model, and undefined until it has answered
let turn = Promise.resolve();

function absence(side) {
  if (playbook === undefined) return "The playbook could not be loaded. The page keeps trying.";
  if (!playbook) return "No model is loaded.";
  if (!playbook.moves && !playbook[side].has_plays)
    return `The ${side} is learned from the seconds before shots, and these matches have none.`;
  return `No ${side} in these matches repeats more than chance explains.`;
}

function draw(change = {}) {
  Object.assign(shown, change);
  const { side, tab } = shown;
  const tactics = playbook?.[side].tactics ?? [];
  redraw(
    part("tabs"),
    choice("Side", words.SIDES, side, (side) => draw({ side })),
    choice("View", TABS, tab, (tab) => draw({ tab })),
  );
  part("tactics").hidden = tab !== "tactics";
  part("evidence").hidden = tab !== "evidence" || !playbook;
  write(part("absence"), tactics.length ? "" : absence(side));
  const diagrams = tactics.flatMap(({ diagram }) => diagram ?? []);
  part("key").hidden = tab !== "tactics" || !diagrams.length;
  redraw(part("key"), diagramLegend(diagrams));
  cards.draw(playbook, side);
  if (!playbook) return;
  const source = playbook[side].has_plays
    ? words.count(playbook.attacks, "attack", "attacks")
    : words.count(playbook.moves, "move", "moves");
  const learned = `${source} in ${words.count(playbook.matches, "match", "matches")}`;
  const count = words.count(
    tactics.filter((entry) => !entry.dismissed).length,
    "tactic",
    "tactics",
  );
  write(
    part("about"),
    words.list([
      `${count} from ${learned}`,
      playbook.simulated && "simulated play",
      `model ${playbook.model}`,
    ]),
  );
  if (tab === "evidence") redraw(part("evidence"), evidence(playbook[side], playbook.method));
}

/** Requests take turns, so that an older answer never replaces a newer one. */
function inTurn(request) {
  const answered = turn.then(request).then(async (next) => {
    await released();
    const changed = playbook === undefined || next?.model !== playbook?.model;
    playbook = next;
    if (changed) draw();
  });
  turn = answered.catch(() => {});
  return answered;
}

/** Save an edit, and say whether that worked. */
async function edit({ id }, change, done) {
  try {
    await inTurn(() => post(`api/playbook/${encodeURIComponent(id)}`, change));
    tell(done);
    return true;
  } catch (error) {
    complain(new Error(`Not saved: ${error.message}`));
    return false;
  }
}

async function refresh() {
  const failure = await inTurn(
    async () => (await get("api/playbook", { unless: playbook?.model })) ?? playbook ?? null,
  ).catch((error) => error);
  if (failure) complain(failure);
  setTimeout(refresh, REFRESH_MS);
}

const scopes = await openShell();
const cards = new Cards(part("tactics"), scopes.includes("write") ? edit : null);
if (scopes.includes("bench")) {
  await refresh();
  draw();
} else {
  const other = button("Use another token", () => askForToken("Another token"));
  const reason = "The playbook has the club's own names, which a broadcast token does not show. ";
  redraw(part("absence"), reason, other);
}
