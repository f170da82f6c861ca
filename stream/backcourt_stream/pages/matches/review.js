// A past match or a playlist, on the bench screen's court and beside its video, at any time.

import { CorrectionSheet } from "../bench/corrections.js";
import { Scene } from "../bench/scene.js";
import { sides } from "../bench/scoreboard.js";
import { Court } from "../court.js";
import { button, choice, html, part, redraw, set, write } from "../dom.js";
import { address, get, post } from "../server.js";
import { complain, openShell, tell } from "../shell.js";
import { Match } from "../store.js";
import * as words from "../words.js";
import * as told from "./attack.js";
import { teachStretch } from "./teaching.js";
import { Tracks } from "./tracks.js";
import { Screen } from "./video.js";

const TAIL_MS = 3000; // a playlist stays with an attack until its outcome is plain
const LONGEST_PAINT_MS = 250; // a hidden tab paints nothing, and its time stands still
const SPEEDS = [0.25, 0.5, 1, 2].map((speed) => [speed, `${speed}×`]);
const NUDGES_S = [-1, -0.04, 0.04, 1];

const asked = new URLSearchParams(location.search);
const playlist = asked.get("playlist");
const screen = new Screen(document.querySelector("video"), part("video-note"));
const play = { playing: false, speed: 1, marking: false, from: null };
const corrections = new CorrectionSheet();

let review, match, scene, tracks, period;
let listed = []; // the attacks of the match, or of the playlist
let current = null; // the one of them that is shown
let wanted = null; // the one that was chosen last, whose match may be on its way
let tMs = 0;
let paintedAt = 0;

const kitOf = ({ team }) => (team === review.match.teams[0].name ? "home" : "away");
const shareOf = (t) => (t - period.start_ms) / (period.end_ms - period.start_ms);
const zeroMs = () => (play.marking ? null : period.zero_ms);

function show(answer) {
  review = answer;
  const { id, date, teams } = review.match;
  match = new Match(id);
  match.apply({ ...review.state, teams });
  scene = new Scene(new Court(match.sport));
  tracks = new Tracks(id);
  part("like").hidden = !review.match.tracked;
  period = null;
  screen.show(address("api/library/video", { match: id }), review.video);
  part("court").replaceChildren(scene.court.element);
  write(part("date"), date ? told.day(date) : id);
  for (const { name, kit } of sides(match)) write(part(`${kit}-name`), name);
}

/** Go to an attack's start, in whichever match it is. */
async function open(attack) {
  wanted = attack;
  if (attack.match !== match?.id) {
    const answer = await get("api/library/review", { match: attack.match }).catch(complain);
    if (wanted !== attack) return;
    if (!answer) return change({ playing: false }, (wanted = null));
    show(answer);
  }
  wanted = null;
  seek(attack.start_ms);
  choose(attack);
}

function seek(time) {
  const within = review.periods.findLast(({ start_ms }) => start_ms <= time) ?? review.periods[0];
  tMs = Math.min(Math.max(time, within.start_ms), within.end_ms);
  if (within !== period) drawPeriod((period = within));
  screen.follow(tMs, zeroMs(), play);
}

function change(settings) {
  Object.assign(play, settings);
  screen.follow(tMs, zeroMs(), play); // some browsers start a video only during a click
  drawControls();
}

function choose(attack) {
  if (attack === current) return;
  current = attack;
  const rows = [...part("list").children];
  rows.forEach((row, i) => (row.firstChild.ariaCurrent = listed[i] === attack || null));
  const row = rows[listed.indexOf(attack)];
  part("list").scrollTop = row.offsetTop - row.offsetHeight;
  part("like").href = told.likeAddress(attack);
}

function step(by) {
  const next = listed[listed.indexOf(current) + by];
  if (next) open(next);
  else change({ playing: false });
}

function drawList() {
  const text = (content, kind = "") => html("span", { class: `clip ${kind}` }, content);
  const item = (attack) => {
    const against = playlist && attack.opponent && `against ${attack.opponent}`;
    const cells = [
      text(told.clock(attack), "muted"),
      html("span", { class: playlist ? "" : `kit ${kitOf(attack)}` }),
      text(words.list([attack.team, against])),
      text(told.score(attack, !playlist && kitOf(attack) === "away"), "muted detail"),
      text(attack.plays.join(", "), "detail"),
      text(told.met(attack), "muted detail"),
      told.ending(attack),
    ];
    const row = button(cells, () => open(attack));
    return html("li", {}, row);
  };
  redraw(part("list"), listed.map(item));
  write(part("list-title"), playlist ?? words.count(listed.length, "attack", "attacks"));
}

function drawPeriod() {
  const inPeriod = ({ start_ms }) => shareOf(start_ms) >= 0 && shareOf(start_ms) <= 1;
  const spans = review.attacks.filter(inPeriod).map((attack) => {
    const title = words.list([told.clock(attack), attack.team, attack.play, attack.ended]);
    const goal = attack.ended === "goal";
    const look = { class: `${kitOf(attack)}${goal ? " goal" : ""}`, title, "aria-label": title };
    const span = button(goal && "●", () => seek(attack.start_ms), { ...look, tabindex: -1 });
    span.style.setProperty("--start", shareOf(attack.start_ms));
    span.style.setProperty("--length", shareOf(attack.end_ms) - shareOf(attack.start_ms));
    return span;
  });
  redraw(part("spans"), spans);
  set(part("scrubber"), { max: period.end_ms - period.start_ms });
  write(part("phase"), periodName(period));
  drawControls();
}

function periodName({ number }) {
  if (review.state.period === null) return `Part ${number}`;
  return words.phase({ sport: match.sport, period: number });
}

function drawControls() {
  const key = (label, onClick, name = label) => button(label, onClick, { "data-key": name });
  const periods = review.periods.map((each) => [each, periodName(each)]);
  const first = ({ start_ms }) => review.attacks.find((attack) => attack.start_ms >= start_ms);
  const usable = review.video && !review.video.problem;
  redraw(
    part("transport"),
    html("div", { class: "choice" }, [
      button(play.playing ? "Pause" : "Play", () => change({ playing: !play.playing }), {
        class: "primary toggle",
        "data-key": "play",
      }),
      key("Previous", () => step(-1)),
      key("Next", () => step(1)),
      key("−1 s", () => seek(tMs - 1000)),
      key("+1 s", () => seek(tMs + 1000)),
    ]),
    choice("Speed", SPEEDS, play.speed, (speed) => change({ speed })),
    usable &&
      mayWrite &&
      zeroMs() !== null &&
      key("Mark again", () => change({ marking: true, playing: false })),
    mayWrite &&
      html("div", { class: "choice" }, [
        key("Correct", () => correct()),
        review.match.tracked &&
          key(play.from ? "Play ends here" : "Play starts here", () => markPlay(), "teach"),
      ]),
  );
  redraw(
    part("periods"),
    choice("Period", periods, period, (each) => seek(first(each).start_ms)),
  );
  redraw(part("marking"), usable && zeroMs() === null && markingControls());
}

const playbook = () => get("api/playbook").catch(() => null);

async function correct() {
  change({ playing: false });
  const about = { id: match.id, library: true, span: current, t_ms: Math.round(tMs) };
  const onChange = () => reload().catch(complain);
  corrections.open({ ...about, onChange, playbook: await playbook() });
}

/** A correction may change the score, and any attack. A playlist keeps those that it has. */
async function reload() {
  const { attacks, goals_ms } = await get("api/library/review", { match: match.id });
  Object.assign(review, { attacks, goals_ms });
  const fresh = (old) => attacks.find(({ id }) => id === old.id);
  listed = playlist ? listed.map((old) => fresh(old) ?? old) : attacks;
  drawList();
  drawPeriod();
  choose(listed.find(({ id }) => id === current.id) ?? listed[0]);
}

function markPlay() {
  const { from } = play;
  const here = { match: match.id, t_ms: Math.round(tMs) };
  if (from?.match !== match.id) return change({ from: here });
  change({ from: null, playing: false });
  const [start_ms, end_ms] = [from.t_ms, here.t_ms].sort((a, b) => a - b);
  const around = { start_ms: start_ms - TAIL_MS, end_ms: end_ms + TAIL_MS };
  teachStretch(around, { match: match.id, start_ms, end_ms }).then(reload).catch(complain);
}

function markingControls() {
  const news = "The video is not in step in this period.";
  if (!mayWrite) return `${news} Marking it takes the write token.`;
  const how = "Stop the court and the video at the same moment, such as a shot, and mark it.";
  const nudge = (by) =>
    button(`${by < 0 ? "−" : "+"}${Math.abs(by)}`, () => (screen.element.currentTime += by), {
      "aria-label": `Move the video by ${by} s`,
    });
  return [
    html("p", { class: "grow" }, play.marking ? how : `${news} ${how}`),
    html("div", { class: "choice" }, NUDGES_S.map(nudge)),
    play.marking && button("Cancel", () => change({ marking: false })),
    button("Mark", () => mark().catch(complain), { class: "primary" }),
  ];
}

async function mark() {
  if (screen.problem) throw new Error(screen.problem);
  const [marked, t_ms] = [period, Math.round(tMs)];
  const video_ms = Math.round(1000 * screen.element.currentTime);
  await post("api/library/marks", { match: match.id, t_ms, video_ms });
  marked.zero_ms = t_ms - video_ms;
  change({ marking: false });
  tell("The video is in step in this period");
}

/** Move on by the video's time where it leads, and otherwise by the page's. */
function advance(elapsedMs) {
  const time = screen.leadMs ?? tMs + Math.min(elapsedMs, LONGEST_PAINT_MS) * play.speed;
  const next = review.periods[review.periods.indexOf(period) + 1];
  const endMs = Math.min(current.end_ms + TAIL_MS, period.end_ms);
  if (playlist && tMs <= endMs && time > endMs) step(1);
  else if (time <= period.end_ms) seek(time);
  else if (next) seek(next.start_ms);
  else change({ playing: false });
}

function paint(now) {
  requestAnimationFrame(paint);
  if (play.playing && !wanted) advance(now - paintedAt);
  else if (!wanted) seek(tMs); // the video may have loaded or failed since
  paintedAt = now;
  if (!playlist) choose(listed.findLast(({ start_ms }) => start_ms <= tMs) ?? listed[0]);

  const instant = tracks.at(tMs);
  if (instant !== undefined) scene.draw(match, instant ?? { players: new Map() });
  const gap = instant === null || instant?.players.size === 0 ? "Nobody is tracked here" : "";
  write(part("gap"), words.sentence(tracks.failure ?? gap));

  const intoMs = tMs - period.start_ms;
  const [clockMs, nextMs] = period.clocks_ms.slice(Math.floor(intoMs / 1000));
  const runMs = Math.max(0, Math.min(intoMs % 1000, (nextMs ?? clockMs) - clockMs));
  write(part("clock"), clockMs === null ? "––:––" : words.clock(clockMs + runMs));
  ["home", "away"].forEach((kit, i) => {
    const goals = review.goals_ms?.[i]?.filter((t) => t <= tMs).length;
    write(part(`${kit}-score`), String(goals ?? told.UNKNOWN));
  });
  part("scrubber").value = intoMs;
  part("spans").style.setProperty("--now", shareOf(tMs));
}

async function begin() {
  for (let total = playlist ? 1 : 0; listed.length < total; ) {
    const page = await get("api/library/attacks", { playlist, skip: listed.length });
    listed.push(...page.attacks);
    total = page.total;
  }
  show(await get("api/library/review", { match: listed[0]?.match ?? asked.get("id") }));
  if (!playlist) listed = review.attacks;
  if (!listed.length) throw new Error("no attack was found in this match");
  document.querySelector("main").hidden = false;
  drawList();
  await open(listed.find(({ id }) => id === asked.get("attack")) ?? listed[0]);
  if (asked.has("t_ms")) seek(Number(asked.get("t_ms")) || 0);
  const scrubber = part("scrubber");
  scrubber.addEventListener("input", () => seek(period.start_ms + scrubber.valueAsNumber));
  requestAnimationFrame(paint);
}

const mayWrite = (await openShell()).includes("write");
await begin().catch((error) => write(part("absence"), `${words.sentence(error.message)}.`));
