// The choice of match. A chosen match is in the address, and is all that the feed then sends.

import { html } from "../dom.js";
import { address, get } from "../server.js";
import * as words from "../words.js";

const REFRESH_MS = 3000;

export function offerMatches(picker, chosen) {
  let offered;

  async function refresh() {
    const matches = await get("api/matches").catch(() => null);
    setTimeout(refresh, REFRESH_MS);
    // New options would close the list under a finger.
    if (!matches || JSON.stringify(matches) === offered) return;
    offered = JSON.stringify(matches);
    if (chosen && !matches.some(({ id }) => id === chosen)) matches.push({ id: chosen, teams: [] });
    const options = matches.map(({ id, teams, ended }) =>
      html("option", { value: id }, words.list([teams.join(" – "), id, ended && "ended"])),
    );
    picker.replaceChildren(html("option", { value: "" }, "Follow the live match"), ...options);
    picker.value = chosen ?? "";
    picker.hidden = !chosen && matches.length < 2;
  }

  picker.addEventListener("change", () => {
    location.assign(address(location.hash, { match: picker.value }));
  });
  refresh();
}
