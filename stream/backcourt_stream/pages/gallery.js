// Moves side by side: a tactic's members, or the moves most like one.

import { button, html, outcomeTag, redraw } from "./dom.js";
import { Loop } from "./loop.js";
import { Replay } from "./replay.js";
import { get } from "./server.js";
import { sheet } from "./sheet.js";
import * as words from "./words.js";

/** One of the server's clips, with a way to find more like it. */
export function clipCard(clip, { sport, side, kit, loop, mirror, searchable = true }) {
  const { name, outcome, team, match, situation, formation, distance, is_run, has_shot } = clip;
  const facts = [situation && words.situation(situation), formation && `against ${formation}`];
  if (distance !== null) facts.push(`distance ${distance.toFixed(1)}`);
  return html(
    "figure",
    { class: "move" },
    loop.add(new Replay(sport, clip.move, { side, kit, mirror, shot: !is_run })),
    html(
      "figcaption",
      {},
      html("strong", { class: "clip" }, name ?? words.NOISE),
      has_shot && outcomeTag(outcome),
      html("span", { class: "clip" }, `${team} · ${match}`),
      html("span", { class: "clip" }, words.list(facts)),
    ),
    searchable && button("Find moves like this", () => findSimilar(clip, { sport, side, kit })),
  );
}

/** Open a sheet of clips. `next(shown)` fetches some, until there are `total`. */
export function gallery(title, look, next, total = 0) {
  const [grid, foot] = [html("div", { class: "gallery" }), html("p", { class: "foot" })];
  const loop = new Loop();
  sheet(title).body.append(grid, foot);

  async function more() {
    redraw(foot, "Looking…");
    try {
      const clips = await next(grid.children.length);
      grid.append(...clips.map((clip) => clipCard(clip, { ...look, loop })));
      const left = total - grid.children.length;
      redraw(foot, left > 0 && clips.length > 0 && button(`Show more (${left} left)`, more));
      if (!grid.children.length) redraw(foot, "There are no other moves yet.");
    } catch (error) {
      redraw(foot, words.sentence(error.message));
    }
  }
  more();
}

export function findSimilar({ match, t_ms }, look) {
  const search = () => get("api/similar", { match, t_ms, side: look.side });
  gallery("Moves like this one, closest first", look, search);
}
