// The live page: one match from the feed, on the screen.

import { AttackList } from "./attacks.js";
import { Court } from "./court.js";
import { write } from "./dom.js";
import { connect } from "./feed.js";
import { Motion } from "./motion.js";
import { networkPanel } from "./network.js";
import { Scene } from "./scene.js";
import { Match, Store } from "./store.js";
import * as words from "./words.js";

const STILL_MS = 3000; // play without a frame for this long means that the tracking has stopped
const ACTIVITY_MS = 500; // between questions about what a waiting server is doing
const STAND_INS = [
  { id: null, name: "Home", kit: "home" },
  { id: null, name: "Away", kit: "away" },
];

const part = (id) => document.getElementById(id);
const attacks = new AttackList(part("attacks"));
const changed = new Set(); // the types of message that came since the last repaint

let store, match, motion, scene;
let feed = "connecting";
let activity = null;
let movedAt = 0;
let paintedAt = 0;

function show(next) {
  match = next;
  motion = new Motion();
  movedAt = performance.now();
  if (match.frame) motion.add(match.frame);
  scene = null;
  changed.add("match_state");
}

function reset() {
  store = new Store();
  show(new Match(null));
}

const still = () => performance.now() - movedAt > STILL_MS;

/** Stay with a match until it ends, or stands still outside a break while another one moves. */
function takesOver(other, message) {
  if (match.id === null || match.id === other.id) return true;
  if (match.state?.phase === "ended") {
    return message.type === "snapshot" || other.state?.phase !== "ended";
  }
  return message.type === "frame" && match.state?.phase !== "break" && still();
}

function receive(message) {
  const about = store.apply(message);
  if (about !== match) {
    if (takesOver(about, message)) show(about);
  } else if (message.type === "frame") {
    motion.add(message);
    movedAt = performance.now();
  } else changed.add(message.type);
}

const teams = () =>
  STAND_INS.map((one, i) => (match.teams[i] ? match.team(match.teams[i].id) : one));

function drawScoreboard() {
  const { state } = match;
  for (const { id, name, kit } of teams()) {
    write(part(`${kit}-name`), name);
    write(
      part(`${kit}-score`),
      String(state && Object.hasOwn(state.score, id) ? state.score[id] : "–"),
    );
  }
  write(part("phase"), state ? words.phase(state) : "");
  part("simulated").hidden = !state?.model?.simulated;
}

function drawCourt() {
  if (scene?.court.sport !== match.sport) {
    scene = new Scene(new Court(match.sport));
    part("court").replaceChildren(scene.court.element);
  }
  scene.relabel();
}

/** The feed's state in a word, and what to say across the court, if anything. */
function condition() {
  if (feed === "lost") return ["lost", "Feed lost", "Reconnecting. What you see is out of date."];
  if (feed === "connecting") return ["waiting", "Connecting", "Looking for the feed."];
  if (match.id === null) {
    if (activity) return ["waiting", "Getting ready", activity];
    return ["waiting", "Waiting for a match", "It appears here as soon as it starts."];
  }
  if (match.state && match.state.phase !== "play") return ["idle", "Connected"];
  if (still()) return ["waiting", "No positions", "The feed is up, but the tracking is silent."];
  return ["live", "Live"];
}

function drawCondition() {
  const [kind, title, detail] = condition();
  if (document.body.dataset.feed !== kind) document.body.dataset.feed = kind;
  write(part("status"), kind === "waiting" ? "Waiting" : title);
  write(part("notice-title"), title);
  write(part("notice-detail"), detail ?? "");
  part("notice").hidden = !detail;
}

function paint(now) {
  requestAnimationFrame(paint);
  const due = (...types) =>
    ["match_state", "retraction", ...types].some((type) => changed.has(type));
  if (due()) {
    drawScoreboard();
    drawCourt();
  }
  if (due("shot", "recognition")) {
    attacks.draw(match);
    write(part("shots"), words.count(match.all("shot").length, "shot", "shots"));
  }
  if (due("network")) {
    part("networks").replaceChildren(...teams().map((team) => networkPanel(match, team)));
  }
  changed.clear();

  const instant = motion.advance(now - paintedAt);
  paintedAt = now;
  if (instant) scene.draw(match, instant);
  write(part("clock"), match.clockMs === null ? "––:––" : words.clock(match.clockMs));
  attacks.age(match);
  drawCondition();
}

/** A server that has work to do before its first match, as the demo has, says what it is. */
async function followActivity() {
  const answer = await fetch("activity", { cache: "no-store" }).catch(() => null);
  activity = answer?.ok ? await answer.text() : null;
  if (activity !== null && match.id === null) setTimeout(followActivity, ACTIVITY_MS);
}

reset();
requestAnimationFrame(paint);
connect({
  match: new URLSearchParams(location.search).get("match"),
  onMessage: receive,
  onStatus(status) {
    feed = status;
    if (status !== "open") return;
    reset();
    followActivity();
  },
});
