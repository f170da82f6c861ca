// The operator's page: choose a graphic, see it in the preview, and take it.

import { button, html, outcomeTag, part, redraw, write } from "../dom.js";
import { released, steady } from "../press.js";
import { get, post } from "../server.js";
import { complain, openShell } from "../shell.js";
import * as words from "../words.js";
import { GRAPHICS, Setup } from "./setup.js";

const POLL_MS = 400;
const PATIENCE_MS = 3000;

let rundown = { state: null, cues: [], takes: [], matches: [] };
let chosen = null; // a graphic, and for a lower third its shot
const drawn = new Map();

/** Draw only what has changed, since an overlay in a frame would load again. */
function update(id, source, content) {
  const key = JSON.stringify(source);
  if (drawn.get(id) !== key) redraw(part(id), content());
  drawn.set(id, key);
}

function take(graphic, more) {
  post("api/takes", { match: rundown.state.match, graphic, ...more }).catch(complain);
}

function row(item, content, due = true) {
  const isItem = (other) =>
    other?.graphic === item.graphic && (other.shot ?? undefined) === item.shot;
  const onAir = setup.manual && rundown.takes.some(isItem);
  const tag = onAir && html("span", { class: "tally-light" }, due ? "On air" : "Taken");
  const attributes = { "aria-pressed": isItem(chosen), "data-key": item.shot ?? item.graphic };
  return button([content, tag], () => draw((chosen = item)), attributes);
}

function cueRow({ shot, team, name, confidence, age_s }) {
  const { teams } = rundown.state;
  const place = teams.findIndex(({ id }) => id === team);
  const content = [
    html("span", { class: `kit ${place ? "away" : "home"}` }),
    html("time", {}, shot.clock_ms === null ? "" : words.clock(shot.clock_ms)),
    html("strong", { class: "clip" }, name),
    html(
      "span",
      { class: "grow" },
      words.list([
        teams[place].name,
        `confidence ${words.confidence(confidence)}`,
        age_s < 0 && "still in the delay",
      ]),
    ),
    outcomeTag(words.result(shot)),
  ];
  return row({ graphic: "tactic", shot: shot.id }, content, age_s >= 0);
}

function draw() {
  const { state, cues, takes } = rundown;
  if (chosen?.shot && !cues.some(({ shot }) => shot.id === chosen.shot)) chosen = null;
  const screen = (src, title) => html("iframe", { src, title, tabindex: -1 });
  // The preview has no delay, so that the operator is ready before the picture is.
  const preview =
    chosen &&
    setup.overlay(chosen.graphic, {
      match: state?.match,
      mode: "auto",
      delay: 0,
      preview: chosen.shot,
    });
  const programme = Object.keys(GRAPHICS).map((graphic) => setup.overlay(graphic));
  update("preview", [preview], () =>
    preview ? screen(preview, "Preview") : html("p", { class: "foot" }, "Choose a line of the rundown."),
  );
  // Taken graphics share the picture. Automatic ones all air at once, and the mixer chooses.
  part("programme").classList.toggle("split", !setup.manual);
  update("programme", programme, () =>
    Object.values(GRAPHICS).map((label, i) =>
      html("figure", {}, screen(programme[i], label), html("figcaption", {}, label)),
    ),
  );
  update("takes", [chosen, setup.manual, !state], () => {
    const element = button("Take", () => take(chosen.graphic, { shot: chosen.shot }), {
      class: "take",
    });
    element.disabled = !(chosen && state && setup.manual);
    return element;
  });
  update("outs", takes, () =>
    takes.map(({ graphic }) =>
      button(`${GRAPHICS[graphic]} off`, steady(() => take(graphic, { on: false }))),
    ),
  );
  update(
    "cues",
    [cues.map((cue) => ({ ...cue, age_s: cue.age_s < 0 })), takes, chosen, setup.manual],
    () => [
      html(
        "div",
        { class: "standing" },
        ["network", "counts", "forecast"].map((graphic) =>
          row({ graphic }, html("strong", { class: "grow" }, GRAPHICS[graphic])),
        ),
      ),
      cues.length
        ? cues.map(cueRow)
        : html("p", { class: "foot" }, "No tactic above the floor yet."),
    ],
  );
}

async function poll() {
  try {
    rundown = await get("api/rundown", setup.values, PATIENCE_MS);
    const { state } = rundown;
    const side = ({ id, name }) => (rundown.score ? `${name} ${rundown.score[id]}` : name);
    const score = state?.teams.map(side).join(" – ");
    write(part("about"), state ? words.list([score, words.phase(state)]) : "Waiting for a match");
    part("about").classList.remove("caution");
    setup.offer(rundown.matches);
  } catch (error) {
    write(part("about"), words.sentence(error.message));
    part("about").classList.add("caution");
  }
  await released();
  draw();
  setTimeout(poll, POLL_MS);
}

await openShell();
const setup = new Setup(part("settings"), part("links"));
await setup.ready;
poll();
