// The filters of the time-out view and the shot map, which share them.

import { choice, html } from "../dom.js";
import * as words from "../words.js";

const RECENT = "recent";

export function periodName({ sport }, period) {
  const name = words.phase({ sport, phase: "play", period });
  return name === "Extra time" ? `Period ${period}` : name;
}

/** The whole match, one of some periods, or the last minutes. */
export function spanChoice({ match, filter, narrow }, recentLabel, periods = []) {
  const spans = [
    [null, "Match"],
    ...periods.map((period) => [period, periodName(match, period)]),
    [RECENT, recentLabel],
  ];
  const period = periods.includes(filter.period) ? filter.period : null;
  return choice("Span", spans, filter.recent ? RECENT : period, (span) =>
    narrow({ recent: span === RECENT, period: span === RECENT ? null : span }),
  );
}

export function periodChoice(bench) {
  const periods = new Set([...bench.statistics.periods, bench.filter.period].filter(Boolean));
  return spanChoice(bench, "Last 10 min", [...periods]);
}

export function situationChoice({ statistics, filter, narrow }) {
  const situations = [...new Set([null, ...statistics.situations, filter.situation])];
  const options = situations.map((each) => [each, each ? words.situation(each) : "All"]);
  return choice("Situation", options, filter.situation, (situation) => narrow({ situation }));
}

export const toolbar = (...controls) => html("div", { class: "toolbar" }, controls);
