// An attack of the library in words, and the addresses that lead to it.

import { html, outcomeTag } from "../dom.js";
import { address } from "../server.js";
import * as words from "../words.js";

export const UNKNOWN = "–";

export const day = (date) =>
  date
    ? new Date(date).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" })
    : UNKNOWN;

export const clock = ({ clock_ms }) => (clock_ms === null ? UNKNOWN : words.clock(clock_ms));

/** The score before it, the attackers' goals first unless it is `turned`. */
export function score({ goals_for, goals_against }, turned = false) {
  if (goals_against === null) return UNKNOWN;
  return turned ? `${goals_against}:${goals_for}` : `${goals_for}:${goals_against}`;
}

export const met = ({ situation, formation }) =>
  words.list([words.situation(situation), formation]);

export function ending({ ended }) {
  if (ended in words.OUTCOMES) return outcomeTag(ended);
  return ended ? html("span", { class: "ending" }, words.ENDINGS[ended]) : html("span");
}

export const reviewAddress = (parameters) => address("matches/review.html", parameters);

export const likeAddress = ({ id }) => address("matches/#attacks", { like: id });
