// The library: its matches, and a search of their attacks. The address holds the whole search.

import { button, choice, html, part, redraw, write } from "../dom.js";
import { get, post } from "../server.js";
import { complain, openShell, tell } from "../shell.js";
import * as words from "../words.js";
import * as told from "./attack.js";
import { teachAny, teachResult } from "./teaching.js";

const TABS = [
  ["", "All matches"],
  ["#attacks", "Search attacks"],
];
const ENDINGS = {
  ...words.OUTCOMES,
  turnover: words.ENDINGS.turnover,
  interrupted: words.ENDINGS.interrupted,
};
const SCORES = { leading: "Leading", level: "Level", trailing: "Trailing", close: "Within 2 goals" };
const FILTERS = {
  team: "Team",
  opponent: "Opponent",
  last: "Last matches",
  since: "From",
  until: "To",
  playlist: "Playlist",
  play: "Play",
  player: "Player",
  situation: "Situation",
  formation: "Formation met",
  score: "Score",
  ended: "Ending",
};
const INPUTS = { since: { type: "date" }, until: { type: "date" }, last: { type: "number", min: 1 } };
const BACKLOG_MS = 1000;

let backlogTimer;
let matches = [];
let choices = {};
let choicesFor = null;
let turn = 0; // an answer is drawn only if nothing has been asked since

const asked = (name) => new URLSearchParams(location.search).get(name);
const only = (names) => Object.fromEntries(names.filter(asked).map((name) => [name, asked(name)]));
const filters = () => only(Object.keys(FILTERS));
const link = (href, text) => html("a", { href }, text);
const row = (tag, cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));

function go(change, hash = location.hash) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(change)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  url.hash = hash;
  history.pushState(null, "", url);
  draw();
}

function videoWords(video) {
  if (!video) return told.UNKNOWN;
  if (video.problem) return html("span", { class: "caution" }, words.sentence(video.problem));
  return words.list([video.name, `${words.count(video.marks, "period", "periods")} in step`]);
}

function drawMatches() {
  const cells = ({ match: { id, date, teams, goals, attacks, simulated }, video }) => [
    told.day(date),
    link(told.reviewAddress({ id }), teams.map(({ name }) => name).join(" – ") || id),
    goals?.join(":") ?? told.UNKNOWN,
    attacks,
    words.list([id, simulated && "simulated"]),
    videoWords(video),
  ];
  redraw(part("head"), row("th", ["Date", "Match", "Score", "Attacks", "Id", "Video"]));
  redraw(part("rows"), ...matches.map((each) => row("td", cells(each))));
  write(part("total"), words.count(matches.length, "match", "matches"));
  const none = "The library is empty. A match is kept when it ends, or with backcourt add MATCH.";
  redraw(part("foot"), matches.length ? "" : none);
}

/** Fields are built once and then only filled, so that an answer never interrupts typing. */
function buildFilters() {
  for (const [name, label] of Object.entries(FILTERS)) {
    const field = html(name in INPUTS ? "input" : "select", { name, ...INPUTS[name] });
    field.addEventListener("change", () => go({ [name]: field.value }));
    part("filters").append(html("label", {}, label, field));
  }
}

function fillFilters() {
  const clubs = matches.flatMap(({ match }) => match.teams.map(({ name }) => name)).sort();
  const labels = { score: SCORES, ended: ENDINGS };
  const values = { ...choices, team: clubs, opponent: clubs };
  for (const field of part("filters").elements) {
    const { name } = field;
    const value = asked(name) ?? "";
    field.className = value ? "set" : "";
    if (!(name in INPUTS)) {
      const offered = new Set(["", ...(values[name] ?? Object.keys(labels[name] ?? {})), value]);
      const option = (each) => new Option(labels[name]?.[each] ?? (each || "Any"), each);
      field.replaceChildren(...[...offered].map(option));
    }
    if (field.value !== value) field.value = value;
  }
}

async function changePlaylist(name, search, done) {
  try {
    await post("api/library/playlists", { name, ...search });
    tell(done);
    choicesFor = null;
    go({ ...cleared(), playlist: search.filters && name });
  } catch (error) {
    complain(error);
  }
}

const cleared = () => Object.fromEntries([...Object.keys(FILTERS), "like"].map((name) => [name]));

function drawActions() {
  const [like, playlist] = [asked("like"), asked("playlist")];
  const name = html("input", { required: "", "aria-label": "Name", placeholder: "Name" });
  const remove = () =>
    confirm(`Delete the playlist ${playlist}?`) &&
    changePlaylist(playlist, { filters: null }, "Deleted");
  const search = { filters: { ...filters(), last: Number(asked("last")) || null }, like };
  part("actions").onsubmit = (event) => {
    event.preventDefault();
    changePlaylist(name.value.trim(), search, "Saved");
  };
  redraw(
    part("actions"),
    button("Clear", () => go(cleared())),
    html("span", {}, like && "The attacks that are most like the one you chose come first."),
    playlist && link(told.reviewAddress({ playlist }), "Watch the playlist"),
    mayWrite && playlist && button("Delete the playlist", remove),
    mayWrite && !playlist && [name, html("button", {}, "Save as a playlist")],
    mayWrite && button("Save as a play", () => teachResult(search).then(drawAnew)),
  );
}

/** The date, or the match's id where that would not tell it from another of the team's. */
function whichMatch({ date, match: id, team }) {
  const isTwin = ({ match }) =>
    match.id !== id && match.date === date && match.teams.some(({ name }) => name === team);
  return date && !matches.some(isTwin) ? told.day(date) : id;
}

async function drawAttacks(mine, skip = 0) {
  const search = { ...filters(), like: asked("like"), skip };
  const { total, attacks } = await get("api/library/attacks", search);
  if (mine !== turn) return;
  const cells = (attack) => [
    whichMatch(attack),
    link(told.reviewAddress({ id: attack.match, attack: attack.id }), attack.team),
    attack.opponent,
    told.clock(attack),
    told.score(attack),
    attack.play,
    told.met(attack),
    told.ending(attack),
    link(told.likeAddress(attack), "Like this one"),
  ];
  const heads = ["Match", "Team", "Opponent", "Clock", "Score", "Play", "Met", "Ending", ""];
  redraw(part("head"), row("th", heads));
  if (!skip) part("rows").replaceChildren();
  part("rows").append(...attacks.map((attack) => row("td", cells(attack))));
  write(part("total"), words.count(total, "attack", "attacks"));
  const shown = skip + attacks.length;
  const more = () => drawAttacks(++turn, shown).catch(complain);
  const foot = shown < total && button("Show more", more);
  redraw(part("foot"), total ? foot : "No attack passes these filters.");
}

/** A team's plays and players are offered once the team is chosen. */
async function followChoices() {
  const team = asked("team") ?? "";
  if (team === choicesFor) return;
  const answer = await get("api/library/choices", { team });
  if (team !== (asked("team") ?? "")) return;
  [choices, choicesFor] = [answer, team];
  fillFilters();
}

function fail(error) {
  for (const id of ["head", "rows", "total"]) redraw(part(id));
  redraw(part("foot"), `${words.sentence(error.message)}.`);
}

/** With `sameSearch`, a name that is being typed stays. */
function draw(sameSearch = false) {
  const searching = location.hash === "#attacks";
  const mine = ++turn;
  const tabs = choice("View", TABS, searching ? "#attacks" : "", (hash) => go({}, hash));
  redraw(part("tabs"), tabs);
  part("filters").hidden = part("actions").hidden = !searching;
  if (!searching) return drawMatches();
  fillFilters();
  if (!sameSearch) drawActions();
  Promise.all([drawAttacks(mine), followChoices()]).catch((error) => mine === turn && fail(error));
}

/** Teaching may have given a play its name. */
function drawAnew() {
  choicesFor = null;
  draw();
  followBacklog();
}

/** Says which matches a search by play would miss, and searches again once there are none. */
async function followBacklog(wasBehind = false) {
  clearTimeout(backlogTimer);
  const { behind, apart } = await get("api/library/backlog").catch(() => ({}));
  const matchCount = (count) => words.count(count, "match", "matches");
  const note = behind
    ? `Looking for the newest plays in earlier matches: ${matchCount(behind)} to go.`
    : `The model in use has not been run over ${matchCount(apart)}. To do so: backcourt add --model FILE`;
  write(part("backlog"), note);
  part("backlog").hidden = !(behind || apart);
  if (behind) backlogTimer = setTimeout(followBacklog, BACKLOG_MS, true);
  else if (wasBehind) {
    choicesFor = null;
    draw(true);
  }
}

const mayWrite = (await openShell()).includes("write");
part("teach").hidden = !mayWrite;
part("teach").addEventListener("click", () => teachAny().then(drawAnew));
try {
  matches = await get("api/library/matches");
  buildFilters();
  addEventListener("popstate", () => draw());
  draw();
  followBacklog();
} catch (error) {
  fail(error);
}
