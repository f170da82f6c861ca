// Teaches a play: name one run of it, then confirm or reject the stretches that the library offers.

import { button, html, redraw, write } from "../dom.js";
import { Loop } from "../loop.js";
import { Replay } from "../replay.js";
import { get, post } from "../server.js";
import { sheet } from "../sheet.js";
import { complain, tell } from "../shell.js";
import * as words from "../words.js";
import { reviewAddress } from "./attack.js";

const STEP_MS = 250;
const USUAL_MS = 7000; // of a play, until its ends are moved
const PATIENCE_MS = 120_000; // the first search of a new installation compiles its kernels
const ANSWERS = { example: "Yes", rejection: "No" };

const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
const lengthOf = ({ start_ms, end_ms }) => end_ms - start_ms;
const note = (text) => html("p", { class: "muted" }, text);
const ask = (path, parameters) => get(`api/library/${path}`, parameters, PATIENCE_MS);
const send = (path, body) => post(`api/library/${path}`, body, PATIENCE_MS);

/** A stretch, played over and over at its own speed. */
function picture({ sport, move, stretch }) {
  const replay = new Replay(sport, move, { shot: false, player: () => ({ name: "", shirt: "" }) });
  return new Loop(0, undefined, lengthOf(stretch)).add(replay);
}

/** A form for a new or a known name. `save` takes the name, and returns the server's answer. */
function nameForm(view, label, overview, save) {
  const field = html("input", { list: "plays", maxlength: 80, required: "" });
  const known = Object.keys(overview.examples).map((value) => html("option", { value }));
  const submit = html("button", { class: "primary" }, "Teach");
  const form = html("form", { class: "stack" }, html("label", {}, label, field), submit);
  form.append(html("datalist", { id: "plays" }, known));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    submit.disabled = true;
    write(submit, "Teaching…");
    await save(field.value).then((taught) => showPlay(view, announced(taught)), complain);
    submit.disabled = false;
    write(submit, "Teach");
  });
  return form;
}

function announced({ name, known_as }) {
  if (known_as) tell(`The model had found this play as ${known_as}, and now calls it ${name}`);
  return name;
}

/** A stretch with a slider for each end, which stay within an attack. */
function marker(view, overview, attack, first) {
  const [shown, stretch] = [html("figure", { class: "move" }), { ...first }];
  let turn = 0; // an answer is drawn only if nothing has been asked since
  async function preview() {
    const mine = ++turn;
    const clip = await ask("stretch", stretch).catch((error) => error);
    if (mine !== turn) return;
    if (clip instanceof Error) redraw(shown, note(`${words.sentence(clip.message)}.`));
    else redraw(shown, picture(clip), note(words.list([clip.team, seconds(lengthOf(stretch))])));
  }
  function slider(label, end) {
    const input = html("input", { type: "range", max: lengthOf(attack), step: "any" });
    input.value = stretch[end] - attack.start_ms;
    input.addEventListener("change", () => {
      stretch[end] = attack.start_ms + Math.round(input.valueAsNumber / STEP_MS) * STEP_MS;
      preview();
    });
    return html("label", {}, label, input);
  }
  preview();
  const form = nameForm(view, "This is a run of", overview, (name) =>
    send("examples", { ...stretch, name }),
  );
  form.prepend(slider("Start", "start_ms"), slider("End", "end_ms"));
  return html("div", { class: "marker-form" }, shown, form);
}

function card(clip, given, answer) {
  const { stretch, team, recognised_as, is_running } = clip;
  const buttons = Object.entries(ANSWERS).map(([kind, label]) =>
    button(label, () => press(kind === given ? null : kind), { "data-kind": kind }),
  );
  const show = () => buttons.forEach((each) => (each.ariaPressed = each.dataset.kind === given));
  async function press(kind) {
    const before = given;
    show((given = kind));
    if (!(await answer({ ...stretch, kind }))) show((given = before));
  }
  show();
  const place = reviewAddress({ id: stretch.match, t_ms: stretch.start_ms });
  const where = is_running ? "running" : html("a", { href: place, target: "_blank" }, "Open");
  const said = recognised_as ? `Recognised as ${recognised_as}` : "Not recognised";
  return html(
    "figure",
    { class: "move" },
    picture(clip),
    html(
      "figcaption",
      {},
      html("strong", { class: "clip" }, said),
      where,
      html("span", { class: "clip" }, words.list([team, stretch.match, seconds(lengthOf(stretch))])),
    ),
    html("div", { class: "choice answers" }, buttons),
  );
}

async function showPlay(view, name) {
  const status = html("p", { class: "grow", role: "status" }, "Looking for runs like it…");
  write(view.heading, name);
  redraw(view.body, status);
  let waiting = 0;

  async function answer(mark) {
    write(status, "Teaching…");
    more.disabled = ++waiting;
    const taught = await send("examples", mark).then(announced, complain);
    more.disabled = --waiting;
    if (!waiting) write(status, taught ? "The model in use has learned that." : "");
    return taught;
  }
  const more = button("Offer other runs", () => showPlay(view, name));
  const again = () => send("plays", { name }).then(() => showPlay(view, name), complain);
  const section = (title, clips, given) =>
    clips.length > 0 &&
    html(
      "section",
      { class: "stack", "aria-label": title },
      html("h3", {}, title),
      html(
        "div",
        { class: "gallery" },
        clips.map((clip) => card(clip, given, answer)),
      ),
    );

  try {
    const { in_model, candidates, examples, rejections } = await ask("play", { name });
    const known = "The model in use knows this play. Each answer teaches it at once, and earlier matches follow.";
    write(status, in_model ? known : "The model in use lacks this play.");
    const next = in_model ? more : examples.length > 0 && button("Teach it", again);
    redraw(
      view.body,
      html("div", { class: "toolbar" }, status, next),
      section("Is this a run of it?", candidates, null),
      section("Examples", examples, "example"),
      section("Rejected", rejections, "rejection"),
    );
  } catch (error) {
    write(status, `${words.sentence(error.message)}.`);
  }
}

/** Returns once the sheet is closed. */
async function open(title, content) {
  const view = sheet(title, "teaching");
  const closed = new Promise((done) => view.element.addEventListener("close", done));
  redraw(view.body, note("One moment…"));
  try {
    redraw(view.body, content(view, await ask("plays")));
  } catch (error) {
    redraw(view.body, note(`${words.sentence(error.message)}.`));
  }
  await closed;
}

/** Both have `start_ms` and `end_ms`, and the stretch has its `match`. */
export const teachStretch = (attack, stretch) =>
  open("Teach a play", (view, overview) => marker(view, overview, attack, stretch));

/** `search` has the `filters`, and the attack that the result is `like`. */
export const teachResult = (search) =>
  open("Save as a play", (view, overview) => [
    note("The run that most of these attacks have in common becomes the play's examples."),
    nameForm(view, "The play's name", overview, (name) => send("plays", { name, ...search })),
  ]);

/** Offers the attacks of the matches that are running, and the plays that are known. */
export const teachAny = () =>
  open("Teach a play", (view, overview) => {
    const { attacks, examples } = overview;
    const [marking, chooser] = [html("div"), html("select")];
    const option = (attack, i) => {
      const number = attacks.slice(i).filter(({ match }) => match === attack.match).length;
      const facts = [attack.match, `attack ${number}`, attack.team, seconds(lengthOf(attack))];
      return new Option(words.list(facts));
    };
    chooser.append(...attacks.map(option));
    function choose() {
      const attack = attacks[chooser.selectedIndex];
      const start_ms = Math.max(attack.start_ms, (attack.shots_ms[0] ?? attack.end_ms) - USUAL_MS);
      const end_ms = Math.min(attack.end_ms, start_ms + USUAL_MS);
      redraw(marking, marker(view, overview, attack, { match: attack.match, start_ms, end_ms }));
    }
    chooser.addEventListener("change", choose);
    if (attacks.length) choose();
    const play = ([name, count]) =>
      button(count ? `${name} (${count})` : name, () => showPlay(view, name));
    const plays = Object.entries(examples).map(play);
    return [
      attacks.length > 0 && [html("label", {}, "An attack of a running match", chooser), marking],
      note("To mark a run in a past match, open that match and press Play starts here."),
      plays.length > 0 && html("h3", {}, "Check a play's runs and examples"),
      html("div", { class: "choice" }, plays),
    ];
  });
