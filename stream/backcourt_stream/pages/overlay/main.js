// An overlay draws what the server says is on air. Its settings are its address.

import { html } from "../dom.js";
import { get } from "../server.js";
import { Match } from "../store.js";
import { answerCaspar } from "./caspar.js";
import { wear } from "./colours.js";
import { callThird, countsPanel, lowerThird, passesPanel } from "./graphics.js";

const POLL_MS = 200;
const PATIENCE_MS = 2000; // without word for this long, what is up may have been retracted
const EXIT_MS = 400; // as long as the style sheet's animation

const settings = new URLSearchParams(location.search);
let playing = false;
let current = { key: null };
let heardAt = -Infinity;

/** A graphic's identity, its content, and a way to draw it. Another identity enters anew. */
function graphicOf({ state, cue, call, panels }) {
  if (!playing || !(cue || call || panels.length)) return { key: null };
  const match = new Match(state.match);
  match.apply(state);
  if (call) return { key: call.id, content: call, draw: () => [callThird(match, call)] };
  if (cue) {
    const content = [{ ...cue, age_s: 0 }, state.teams];
    return { key: cue.shot.id, content, draw: () => [lowerThird(match, cue)] };
  }
  const panel = panels[0].network ? passesPanel : countsPanel;
  const key = JSON.stringify([state.match, settings.get("graphic"), settings.get("team")]);
  return { key, content: panels, draw: () => panels.map((each) => panel(match, each)) };
}

function present(next) {
  const content = JSON.stringify(next.content);
  if (next.key !== current.key) {
    const old = current.element;
    old?.classList.add("leaving");
    setTimeout(() => old?.remove(), EXIT_MS);
    const element = next.key && document.body.appendChild(html("div", { class: "graphic" }));
    current = { key: next.key, element };
  }
  if (content !== current.content) current.element?.replaceChildren(...next.draw());
  current.content = content;
}

async function poll() {
  const { token: _, ...channel } = Object.fromEntries(settings);
  try {
    present(graphicOf(await get("api/air", channel, PATIENCE_MS)));
    heardAt = performance.now();
    document.body.dataset.state = "ready";
  } catch (error) {
    // A viewer must never see an error, so it goes where only an engineer looks.
    if (document.body.dataset.state !== error.message) console.warn(`Backcourt: ${error.message}`);
    document.body.dataset.state = error.message;
    if (performance.now() - heardAt > PATIENCE_MS) present({ key: null });
  }
  setTimeout(poll, POLL_MS);
}

answerCaspar({
  settings,
  play(on) {
    playing = on;
    if (!on) present({ key: null });
  },
  changed() {
    history.replaceState(null, "", `?${settings}${location.hash}`); // for the next reload
    wear(settings);
  },
});
wear(settings);
poll();
