// The filters above the time-out view and the shot map, which share them.

import { choice, html } from "../dom.js";
import * as words from "../words.js";
import { grouped } from "./tally.js";

export function spanChoice({ filter, narrow }, recentLabel) {
  const spans = [
    [false, "Match"],
    [true, recentLabel],
  ];
  return choice("Span", spans, filter.recent, (recent) => narrow({ recent }));
}

export function filters(bench, ...more) {
  const { match, filter, narrow } = bench;
  const seen = grouped(match.all("shot"), (shot) => shot.situation).map(([situation]) => situation);
  const situations = [...new Set([null, ...seen.sort(), filter.situation])];
  const options = situations.map((each) => [each, each ? words.situation(each) : "All"]);
  return html(
    "div",
    { class: "toolbar" },
    spanChoice(bench, "Last 10 min"),
    choice("Situation", options, filter.situation, (situation) => narrow({ situation })),
    more,
  );
}
