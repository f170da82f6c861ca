// The filters above the time-out view and the shot map, which share them.

import { choice, html } from "../dom.js";
import * as words from "../words.js";

export function spanChoice({ filter, narrow }, recentLabel) {
  const spans = [
    [false, "Match"],
    [true, recentLabel],
  ];
  return choice("Span", spans, filter.recent, (recent) => narrow({ recent }));
}

export function filters(bench, ...more) {
  const { statistics, filter, narrow } = bench;
  const situations = [...new Set([null, ...statistics.situations, filter.situation])];
  const options = situations.map((each) => [each, each ? words.situation(each) : "All"]);
  return html(
    "div",
    { class: "toolbar" },
    spanChoice(bench, "Last 10 min"),
    choice("Situation", options, filter.situation, (situation) => narrow({ situation })),
    more,
  );
}
