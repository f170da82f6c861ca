// The feed's codes and numbers, in a coach's words.

const REASONS = {
  low_silhouette: "Not a clear match",
  missing_players: "Players were missing from the tracking",
  no_ball: "The ball was not tracked",
  no_model: "No model is loaded",
  no_tactics: "The model has too few tactics",
  own_half: "A shot from their own half",
  seven_metre: "A seven-metre throw",
  too_few_players: "Too few players were tracked",
  too_short: "Too little play before the shot",
};

const OUTCOMES = { goal: "Goal", saved: "Saved", blocked: "Blocked", wide: "Wide" };

const sentence = (code) => code.charAt(0).toUpperCase() + code.slice(1).replaceAll("_", " ");

export const count = (n, one, many) => `${n} ${n === 1 ? one : many}`;

export const outcome = (code) => OUTCOMES[code] ?? "Shot";

export const reason = (code) => (Object.hasOwn(REASONS, code) ? REASONS[code] : sentence(code));

export const situation = (code) => sentence(code.replace(/^(\d+)v(\d+)$/, "$1 v $2"));

/** A tactic that nobody has named goes by its id. */
export const tactic = ({ name, tactic }) => name ?? `Tactic ${tactic}`;

export function clock(ms) {
  const seconds = Math.floor(Math.max(ms, 0) / 1000);
  const parts = [Math.floor(seconds / 60), seconds % 60];
  return parts.map((part) => String(part).padStart(2, "0")).join(":");
}

export function ago(ms) {
  return ms < 60_000 ? "just now" : `${Math.floor(ms / 60_000)} min ago`;
}

export function phase({ sport, phase, period }) {
  if (phase === "warm-up") return "Warm-up";
  if (phase === "ended") return "Full time";
  const halves = sport === "handball";
  if (phase === "break") return period === (halves ? 1 : 2) ? "Half-time" : "Break";
  if (period === null) return "In play";
  if (period > (halves ? 2 : 4)) return "Extra time";
  return `${["1st", "2nd", "3rd", "4th"][period - 1]} ${halves ? "half" : "quarter"}`;
}
