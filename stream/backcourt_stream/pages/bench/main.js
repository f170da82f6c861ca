// The bench screen: one match from the feed, in the view that the address names.

import { callWords, standingCall } from "../call.js";
import { Court } from "../court.js";
import { part, write } from "../dom.js";
import { networkPanel } from "../network.js";
import { isHeld } from "../press.js";
import { address, get } from "../server.js";
import { openShell } from "../shell.js";
import { Match } from "../store.js";
import * as words from "../words.js";
import { ActionList } from "./actions.js";
import { Condition } from "./condition.js";
import { CorrectionSheet, mayCorrect } from "./corrections.js";
import { connect } from "./feed.js";
import { Motion } from "./motion.js";
import { drawPasses } from "./passes.js";
import { pickMatch } from "./picker.js";
import { Review } from "./review.js";
import { Scene } from "./scene.js";
import { drawScoreboard, sides } from "./scoreboard.js";
import { drawShotMap } from "./shotmap.js";
import { Statistics } from "./statistics.js";
import { drawTeamSigns, TEAM_EVENTS } from "./teamsigns.js";
import { drawTimeout } from "./timeout.js";

const RETRY_MS = 500;
// The least confidence of a call that is shown. A defence that leans towards a play is open to the
// others, so it should hear only of one that is more likely to come than not.
const CALL_FLOOR = 0.5;
const ACTIONS = ["play", "shot", "recognition", "possession"]; // what the cards are made of
const VIEWS = { timeout: drawTimeout, passes: drawPasses, shots: drawShotMap };

const changed = new Set(); // the types of message that came since the last repaint
const condition = new Condition();

/** What every view draws from. */
const bench = {
  match: null,
  scopes: [],
  playbook: null,
  statistics: new Statistics(() => changed.add("statistics")),
  filter: { recent: false, period: null, situation: null, side: "offence", about: null },
  narrow(change) {
    Object.assign(bench.filter, change);
    changed.add("all");
  },
  review: (shot) => review.open(shot),
};
const review = new Review(bench);
const corrections = new CorrectionSheet();
const actions = new ActionList(part("attacks"), bench);

let motion, scene, view, playbookOf, disconnect;
let paintedAt = 0;

function show(match) {
  bench.match = match;
  motion = new Motion();
  condition.startAfresh();
  scene = null;
  changed.add("all");
}

function receive(message) {
  if (message.type === "snapshot") show(new Match(null));
  const { match } = bench;
  const { frame, hasBall } = match;
  if (message.messages?.length === 0) return followActivity(); // the match has not begun
  match.id = message.match;
  match.apply(message);
  if (message.type === "frame") {
    if (!frame || match.hasBall !== hasBall) changed.add("all"); // views differ without a ball
    if (Math.floor(message.t_ms / 1000) !== Math.floor(frame?.t_ms / 1000)) changed.add("second");
    motion.add(message);
    condition.see(message, match);
  } else changed.add(message.type);
}

/** Without a match there is still a connection, which tells whether the feed is up. */
function follow(match) {
  disconnect?.();
  disconnect = connect({
    match,
    onMessage: (message) => (match || message.messages?.length === 0) && receive(message),
    onStatus: (status) => (condition.feed = status),
  });
}

function turn() {
  view = Object.hasOwn(VIEWS, location.hash.slice(1)) ? location.hash.slice(1) : "live";
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== `view-${view}`;
  changed.add("all");
}

/** Fetch the playbook whenever the match tells of another model. */
async function followModel() {
  const hash = bench.match.state?.model?.hash;
  if (hash === playbookOf || !bench.scopes.includes("bench")) return;
  playbookOf = hash;
  const playbook = await get("api/playbook").catch(() => undefined);
  if (hash !== playbookOf) return;
  if (playbook === undefined) return setTimeout(() => followModel((playbookOf = null)), RETRY_MS);
  // This has the server read the earlier matches now, and not when the time-out has begun.
  if (hash) get("api/statistics", { match: bench.match.id, findings: true }).catch(() => {});
  bench.playbook = playbook?.sport === bench.match.sport ? playbook : null;
  changed.add("all");
}

function paintCall(match) {
  const call = standingCall(match);
  const forecast = call?.confidence >= CALL_FLOOR ? call : null;
  // Its words stand in the half that is empty, clear of the play.
  const end = forecast?.x > scene.court.length / 2 ? "left" : "right";
  part("call").hidden = !forecast;
  part("call").className = forecast ? `${match.team(forecast.team).kit} ${end}` : "";
  part("call").replaceChildren(...(forecast ? callWords(match, forecast) : []));
  scene.foresee(match, forecast);
}

function paintLive(match, due) {
  if (scene?.court.sport !== match.sport) {
    scene = new Scene(new Court(match.sport));
    part("court").replaceChildren(scene.court.element);
  }
  if (due()) scene.relabel();
  if (due("forecast", "play", "possession")) paintCall(match);
  if (due(...ACTIONS)) {
    actions.draw();
    const [plays, shots] = ["play", "shot"].map((type) => match.all(type).length);
    const counts = [
      plays > 0 && words.count(plays, "play", "plays"),
      (shots > 0 || match.hasBall) && words.count(shots, "shot", "shots"),
    ];
    write(part("run-count"), words.list(counts));
  }
  if (due("network")) {
    const panels = sides(match).map((team) => networkPanel(match, team, match.network(team.id)));
    part("networks").replaceChildren(...panels);
  }
}

function paintChanges(match, now) {
  const due = (...types) =>
    ["all", "match_state", "retraction", ...types].some((type) => changed.has(type));
  if (due("shot")) drawScoreboard(match);
  if (due("second", ...TEAM_EVENTS)) drawTeamSigns(match);
  if (due()) followModel();
  if (due("shot", "recognition")) review.draw();
  if (due("shot")) corrections.refresh();
  if (due()) part("correct").hidden = !(mayCorrect(bench) && match.state);
  if (view === "live") paintLive(match, due);
  else if (view === "passes" ? due("network") : due("statistics", "shot")) {
    VIEWS[view](part(`view-${view}`), bench);
  }
  if (view === "timeout" || view === "shots") {
    const side = view === "shots" ? "offence" : bench.filter.side;
    const selection = { ...bench.filter, side, findings: view === "timeout", match: match.id };
    bench.statistics.follow(selection, due(...ACTIONS), now);
  }
  changed.clear();
}

function paint(now) {
  requestAnimationFrame(paint);
  const { match } = bench;
  if (!isHeld()) paintChanges(match, now);
  const instant = motion.advance(now - paintedAt);
  paintedAt = now;
  if (instant && view === "live") scene?.draw(match, instant);
  write(part("clock"), match.clockMs === null ? "––:––" : words.clock(match.clockMs));
  condition.draw(match);
}

/** A server that has work to do before its first match, as the demo has, says what it is. */
async function followActivity() {
  const answer = await fetch(address("activity"), { cache: "no-store" }).catch(() => null);
  condition.activity = answer?.ok ? await answer.text() : null;
  if (condition.activity !== null && bench.match.id === null) setTimeout(followActivity, RETRY_MS);
}

const admitted = openShell();
show(new Match(null));
turn();
addEventListener("hashchange", turn);
requestAnimationFrame(paint);
bench.scopes = await admitted;
part("correct").addEventListener("click", () => {
  const { match, playbook } = bench;
  corrections.open({ id: match.id, t_ms: match.nowMs, playbook });
});
pickMatch(part("picker"), follow);
