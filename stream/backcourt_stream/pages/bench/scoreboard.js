// The top of the screen: teams, score and period.

import { part, write } from "../dom.js";
import * as words from "../words.js";

const UNSCOUTED_SHOTS = 3; // a scout is never this far behind
const STAND_INS = [
  { id: null, name: "Home", kit: "home" },
  { id: null, name: "Away", kit: "away" },
];

/** Always two teams, the home team first. */
export const sides = (match) =>
  STAND_INS.map((one, i) => (match.teams[i] ? match.team(match.teams[i].id) : one));

export function drawScoreboard(match) {
  const { state } = match;
  const shots = match.all("shot");
  const unseen = shots.length >= UNSCOUTED_SHOTS || (match.frame !== null && !match.hasBall);
  const scored = Object.values(state?.score ?? {}).some(Boolean);
  const unkept = unseen && !scored && !shots.some(words.result);
  for (const { id, name, kit } of sides(match)) {
    const goals = state && Object.hasOwn(state.score, id) ? state.score[id] : null;
    write(part(`${kit}-name`), name);
    write(part(`${kit}-score`), goals === null || unkept ? "–" : String(goals));
  }
  write(part("phase"), state ? words.phase(state) : "");
  part("simulated").hidden = !state?.model?.simulated;
}
