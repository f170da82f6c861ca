// The feed's codes and numbers, in a coach's words.

const REASONS = {
  added: "Added by the analyst",
  corrected: "Set by the analyst",
  dismissed: "Dismissed in the playbook",
  fast_break: "A fast break",
  low_silhouette: "Not a clear match",
  missing_players: "Players were missing from the tracking",
  no_ball: "The ball was not tracked",
  no_model: "No model is loaded",
  no_tactics: "The model has too few tactics",
  own_half: "A shot from their own half",
  seven_metre: "A seven-metre throw",
  too_few_players: "Too few players were tracked",
  too_short: "Too little play before the shot",
  unfamiliar: "Unlike the known tactics",
};

export const OUTCOMES = { goal: "Goal", saved: "Saved", blocked: "Blocked", wide: "Wide" };

export const ENDINGS = {
  turnover: "Ball lost",
  "seven-metre won": "7 m won",
  interrupted: "Stopped",
  "no shot": "No shot",
};

export const NOISE = "No known tactic";

export const SIDES = [
  ["offence", "Offence"],
  ["defence", "Defence"],
];

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const list = (parts) => parts.filter(Boolean).join(" · ");

export const percent = (share) => `${Math.round(100 * share)}%`;

/** Only an analyst's correction is certain, so nothing else is rounded up to 1. */
export const confidence = (value) => (value === 1 ? value : Math.min(value, 0.99)).toFixed(2);

export function ordinal(n) {
  const endings = { one: "st", two: "nd", few: "rd", other: "th" };
  return n + endings[new Intl.PluralRules("en", { type: "ordinal" }).select(n)];
}

export const count = (n, one, many) => `${n} ${n === 1 ? one : many}`;

/** How many members a playbook entry has. A play's are runs, which need not end in a shot. */
export const members = ({ members, diagram }) =>
  diagram ? count(members, "run", "runs") : count(members, "move", "moves");

/** A shot's outcome, "missed" if no more is known than that it was no goal, or else null. */
export const result = ({ outcome, missed }) => outcome ?? (missed ? "missed" : null);

export const outcome = (code) => OUTCOMES[code] ?? (code === "missed" ? "No goal" : "Shot");

export const reason = (code) =>
  Object.hasOwn(REASONS, code) ? REASONS[code] : sentence(code.replaceAll("_", " "));

export const situation = (code) => code && sentence(code.replace(/^(\d+)v(\d+)$/, "$1 v $2"));

/** A tactic that nobody has named goes by its id. */
export const tactic = ({ name, tactic }) => name ?? `Tactic ${tactic}`;

export function clock(ms) {
  const seconds = Math.floor(Math.max(ms, 0) / 1000);
  const parts = [Math.floor(seconds / 60), seconds % 60];
  return parts.map((part) => String(part).padStart(2, "0")).join(":");
}

export function phase({ sport, phase, period }) {
  if (phase === "warm-up") return "Warm-up";
  if (phase === "ended") return "Full time";
  const halves = sport === "handball";
  if (phase === "break") return period === (halves ? 1 : 2) ? "Half-time" : "Break";
  if (period === null) return "In play";
  if (period > (halves ? 2 : 4)) return "Extra time";
  return `${ordinal(period)} ${halves ? "half" : "quarter"}`;
}
