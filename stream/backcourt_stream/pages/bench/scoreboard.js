// The top of the screen: teams, score, period, and the choice of match.

import { html, part, write } from "../dom.js";
import * as words from "../words.js";

const STAND_INS = [
  { id: null, name: "Home", kit: "home" },
  { id: null, name: "Away", kit: "away" },
];

/** Always two teams, the home team first. */
export const sides = (match) =>
  STAND_INS.map((one, i) => (match.teams[i] ? match.team(match.teams[i].id) : one));

export function drawScoreboard(match) {
  const { state } = match;
  for (const { id, name, kit } of sides(match)) {
    const goals = state && Object.hasOwn(state.score, id) ? state.score[id] : "–";
    write(part(`${kit}-name`), name);
    write(part(`${kit}-score`), String(goals));
  }
  write(part("phase"), state ? words.phase(state) : "");
  part("simulated").hidden = !state?.model?.simulated;
}

export function drawPicker(store, shown) {
  const picker = part("picker");
  const options = [...store.matches.values()].map((match) => {
    const teams = sides(match).map(({ name }) => name);
    const label = words.list([teams.join(" – "), match.id, match.state?.phase === "ended" && "ended"]);
    return html("option", { value: match.id }, label);
  });
  // New options would close the list under a finger.
  if (options.map((option) => option.text).join("") !== picker.textContent) {
    picker.replaceChildren(...options);
  }
  if (picker.value !== shown.id) picker.value = shown.id;
  picker.hidden = options.length < (shown.id === null ? 1 : 2);
}
