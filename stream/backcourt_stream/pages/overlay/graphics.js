// The graphics.

import { callWords, Ghosts } from "../call.js";
import { Court } from "../court.js";
import { html, marks, outcomeTag, teamTitle } from "../dom.js";
import { Loop } from "../loop.js";
import { networkPanel } from "../network.js";
import { Replay } from "../replay.js";
import * as words from "../words.js";

const LONG_NAME = 26; // characters that fit on one line at full size

export function lowerThird(match, { shot, team, name, formation, nth, age_s }) {
  const { kit, name: teamName } = match.team(team);
  const side = team === shot.team ? "offence" : "defence";
  const player = (id) => match.player(shot.team, id);
  const shooter = player(shot.player);
  // The loop counts from the cue, so a reload or a late outcome does not start it again.
  const replay =
    shot.move &&
    new Loop(age_s * 1000, true).add(new Replay(match.sport, shot.move, { kit, side, player }));
  const facts = [
    formation && `${side === "offence" ? "against" : "in"} ${formation}`,
    nth > 1 && `${words.ordinal(nth)} time today`,
  ];
  return html(
    "section",
    { class: `third ${kit}` },
    replay && html("div", { class: "picture" }, replay),
    html(
      "div",
      { class: "words" },
      html("h2", { class: "clip" }, teamName),
      html("h1", { class: name.length > LONG_NAME ? "long" : "" }, name),
      html(
        "p",
        { class: match.team(shot.team).kit },
        html("span", { class: "shirt" }, shooter.shirt),
        html("b", { class: "clip" }, shooter.name),
        html("span", { class: "facts" }, words.list(facts)),
        shot.outcome && outcomeTag(shot.outcome),
      ),
    ),
  );
}

export function callThird(match, forecast) {
  const court = new Court(match.sport, "move");
  const upright = court.place;
  if (forecast.x < court.length / 2)
    court.place = (x, y) => upright(court.length - x, court.width - y);
  court.element.classList.add("replay");
  court.layer.append(new Ghosts(court, match, forecast).element);
  const [team, name, finisher] = callWords(match, forecast);
  name.classList.toggle("long", forecast.name.length > LONG_NAME);
  return html(
    "section",
    { class: `third call ${match.team(forecast.team).kit}` },
    html("div", { class: "picture" }, court.element),
    html("div", { class: "words" }, team, name, finisher),
  );
}

export function passesPanel(match, { team, network }) {
  const panel = networkPanel(match, match.team(team.id), network);
  panel.classList.add("board");
  return panel;
}

export function countsPanel(match, { team, counts }) {
  const rows = counts.map(({ name, times, goals, chances, results }) => {
    const value = chances ? [html("b", {}, goals), `/${chances}`] : ["×", html("b", {}, times)];
    return html(
      "li",
      {},
      html("strong", { class: "clip" }, name),
      marks(results),
      html("span", { class: "value" }, value),
    );
  });
  const unit = counts.some(({ chances }) => chances) ? "Goals / chances" : "Times run";
  return html(
    "section",
    { class: `panel board counts ${match.team(team.id).kit}` },
    html("header", {}, teamTitle(team), html("span", { class: "tally" }, unit)),
    html("ol", {}, rows),
  );
}
