// Under each team's name: its suspensions, its time-outs, its keeper and its defence.

import { html, part } from "../dom.js";
import * as words from "../words.js";
import { sides } from "./scoreboard.js";

export const TEAM_EVENTS = ["suspension", "timeout", "keeper", "defence"];

const SUSPENSION_MS = 120_000;
const NEW_KEEPER_MS = 120_000; // how long a change stands out
const NEW_DEFENCE_MS = 240_000; // it is known only two attacks after it was made

const sign = (kind, text) => html("li", { class: kind }, text);
const isRunning = ({ end_ms }) => end_ms === null;

function suspension(match, { team, player, t_ms, clock_ms }) {
  const hasClock = clock_ms !== null && match.clockMs !== null;
  const leftMs = SUSPENSION_MS - (hasClock ? match.clockMs - clock_ms : match.nowMs - t_ms);
  const who = player === null ? "Out" : `${match.player(team, player).shirt} out`;
  return sign("urgent", `${who} ${words.clock(Math.min(leftMs, SUSPENSION_MS)).slice(1)}`);
}

function goal(match, changes) {
  const { team, keeper, empty_goal } = changes.at(-1) ?? {};
  if (empty_goal) return sign("urgent", "Empty goal");
  if (!keeper) return null;
  // A keeper who comes back after an attack with an empty goal is not a new one.
  const other = changes.findLastIndex((each) => each.keeper && each.keeper !== keeper);
  const since = changes.find((each, index) => index > other && each.keeper === keeper);
  const isNew = other >= 0 && match.nowMs - since.t_ms < NEW_KEEPER_MS;
  const { shirt } = match.player(team, keeper);
  return isNew ? sign("new", `New GK ${shirt}`) : sign("", `GK ${shirt}`);
}

function defence(match, changes) {
  const last = changes.at(-1);
  const isNew = changes.length > 1 && match.nowMs - last.t_ms < NEW_DEFENCE_MS;
  return last && (isNew ? sign("new", `Now ${last.formation}`) : sign("", last.formation));
}

function timeOuts(taken) {
  if (taken.some(isRunning)) return sign("urgent", "Time-out");
  return taken.length > 0 && sign("", `${taken.length} TO`);
}

export function drawTeamSigns(match) {
  const events = TEAM_EVENTS.map((type) => (match.state?.phase === "ended" ? [] : match.all(type)));
  for (const { id, kit } of sides(match)) {
    const [out, taken, keepers, defences] = events.map((all) => all.filter((e) => e.team === id));
    const signs = [
      ...out.filter(isRunning).map((each) => suspension(match, each)),
      goal(match, keepers),
      defence(match, defences),
      timeOuts(taken),
    ];
    part(`${kit}-signs`).replaceChildren(...signs.filter(Boolean));
  }
}
