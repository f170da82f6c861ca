// Names a stretch of an attack as a play. The next training teaches the model from it.

import { button, html, redraw } from "../dom.js";
import { get, post } from "../server.js";
import { sheet } from "../sheet.js";
import { complain, tell } from "../shell.js";
import * as words from "../words.js";

const PATH = "api/library/examples";
const seconds = ({ start_ms, end_ms }) => `${((end_ms - start_ms) / 1000).toFixed(1)} s`;

/** `stretch` has `match`, `start_ms` and `end_ms`. `seek` shows a time of that match. */
export async function teach(stretch, playbook, seek) {
  const { element, body } = sheet("Teach a play", "narrow corrections");
  const field = html("input", { list: "plays", maxlength: 80, required: "" });
  const [known, marked] = [html("datalist", { id: "plays" }), html("ul")];
  const label = html("label", {}, `These ${seconds(stretch)} are a run of`, field);
  const form = html("form", {}, label, known, html("button", { class: "primary" }, "Save"));
  const note = "The model learns it when backcourt train next reads the library.";
  body.append(form, html("p", { class: "muted" }, note), marked);
  field.focus();

  function draw(examples) {
    const names = [...(playbook?.offence.tactics ?? []), ...examples].map(({ name }) => name);
    redraw(known, [...new Set(names)].map((value) => html("option", { value })));
    const item = (example) => [
      html("span", { class: "grow clip" }, words.list([example.name, seconds(example)])),
      button("Show", () => element.close(seek(example.start_ms))),
      button("Delete", () => post(PATH, { ...example, name: "" }).then(draw, complain)),
    ];
    const own = examples.filter(({ match }) => match === stretch.match);
    redraw(marked, own.map((example) => html("li", {}, item(example))));
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (!field.value.trim()) return;
    try {
      draw(await post(PATH, { ...stretch, name: field.value }));
      tell("Saved");
    } catch (error) {
      complain(new Error(`Not saved: ${error.message}`));
    }
  });
  await get(PATH).then(draw, complain);
}
