// The playbook: the model's tactics to watch and name, and the evidence for them.

import { choice, part, redraw, write } from "../dom.js";
import { get, post } from "../server.js";
import { complain, openShell, tell } from "../shell.js";
import * as words from "../words.js";
import { Cards } from "./cards.js";
import { evidence } from "./evidence.js";

const REFRESH_MS = 5000; // how soon another device's edit, or a retrained model, shows here
const TABS = [
  ["tactics", "Tactics"],
  ["evidence", "Evidence"],
];

const shown = { side: "offence", tab: "tactics" };
let book = null;
let turn = Promise.resolve();

function draw(change = {}) {
  Object.assign(shown, change);
  const { side, tab } = shown;
  const tactics = book?.[side].tactics ?? [];
  redraw(
    part("tabs"),
    choice("Side", words.SIDES, side, (side) => draw({ side })),
    choice("View", TABS, tab, (tab) => draw({ tab })),
  );
  part("tactics").hidden = tab !== "tactics";
  part("evidence").hidden = tab !== "evidence" || !book;
  const none = book
    ? `No ${side} in these matches repeats more than chance explains.`
    : "No model is loaded.";
  write(part("absence"), tactics.length ? "" : none);
  cards.draw(book, side);
  if (!book) return;
  const learned = `${words.count(book.moves, "move", "moves")} in ${words.count(book.matches, "match", "matches")}`;
  const count = words.count(
    tactics.filter((entry) => !entry.dismissed).length,
    "tactic",
    "tactics",
  );
  write(
    part("about"),
    words.list([
      `${count} from ${learned}`,
      book.simulated && "simulated play",
      `model ${book.model}`,
    ]),
  );
  if (tab === "evidence") redraw(part("evidence"), evidence(book[side]));
}

/** Requests take turns, so that an older answer never replaces a newer one. */
function inTurn(request) {
  const answered = turn.then(request).then((next) => {
    const changed = next?.model !== book?.model;
    book = next;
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
    async () => (await get("api/playbook", { unless: book?.model })) ?? book,
  ).catch((error) => error);
  if (failure) complain(failure);
  if (failure?.status !== 403) setTimeout(refresh, REFRESH_MS);
}

const scopes = await openShell();
const cards = new Cards(part("tactics"), scopes.includes("write") ? edit : null);
await refresh();
draw();
