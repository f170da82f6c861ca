// Which match the bench shows: the one in the address, or else the one that is live.

import { html } from "../dom.js";
import { address, get } from "../server.js";
import * as words from "../words.js";

const REFRESH_MS = 1000;
const PATIENCE_MS = 5000;
const FOLLOWED = "backcourt-followed"; // in the tab's own storage, which outlasts a reload

/** Stay with a match while it is live, and after that until another one is. */
function toFollow(matches) {
  const own = matches.find(({ id }) => id === sessionStorage.getItem(FOLLOWED));
  const next = own?.live ? own : (matches.find(({ live }) => live) ?? own ?? matches[0]);
  if (next) sessionStorage.setItem(FOLLOWED, next.id);
  return next?.id ?? null;
}

function offer(picker, matches, chosen) {
  const listed = [...matches];
  if (chosen && !matches.some(({ id }) => id === chosen)) listed.push({ id: chosen, teams: [] });
  const options = listed.map(({ id, teams, ended }) =>
    html("option", { value: id }, words.list([teams.join(" – "), id, ended && "ended"])),
  );
  picker.replaceChildren(html("option", { value: "" }, "Follow the live match"), ...options);
  picker.value = chosen ?? "";
  picker.hidden = !chosen && matches.length < 2;
}

/** Call `follow` with a match's id, or null while there is none, and again whenever that changes. */
export function pickMatch(picker, follow) {
  const chosen = new URLSearchParams(location.search).get("match");
  let offered, followed;

  async function refresh() {
    const matches = await get("api/matches", {}, PATIENCE_MS).catch(() => null);
    setTimeout(refresh, REFRESH_MS);
    // New options would close the list under a finger.
    if (!matches || JSON.stringify(matches) === offered) return;
    offered = JSON.stringify(matches);
    offer(picker, matches, chosen);
    const next = chosen || toFollow(matches);
    if (next !== followed) follow((followed = next));
  }

  picker.addEventListener("change", () => {
    location.assign(address(location.hash, { match: picker.value }));
  });
  refresh();
}
