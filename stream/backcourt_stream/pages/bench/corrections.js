// An analyst's word on a shot. The feed's revision is what changes the screen.

import { choice } from "../dom.js";
import { post } from "../server.js";
import { complain } from "../shell.js";
import { OUTCOMES } from "../words.js";

/** The analyzer lets go of a match at its end. */
export const mayCorrect = ({ scopes, match }) =>
  scopes.includes("write") && match.state?.phase !== "ended";

export function correct(shot, change) {
  const record = { type: "correction", match: shot.match, shot: shot.id, t_ms: shot.t_ms };
  post("corrections", { ...record, ...change }).catch(complain);
}

export const outcomeChoice = (shot) =>
  choice("Outcome", Object.entries(OUTCOMES), shot.outcome, (outcome) =>
    correct(shot, { outcome }),
  );
