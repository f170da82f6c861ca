// The time-out view's figures. No DOM.

const RECENT_MS = 600_000;
const USUAL_MOVES = 20; // with fewer of a team's own in the model, all teams' moves stand in
const PLAIN = { "fast break": "Fast break", "seven-metre": "Seven-metre" };

/** When the last ten minutes began: of play where there is a match clock, so not of a break. */
function recentSince(match) {
  const clocked = match.all("shot").filter((shot) => shot.clock_ms != null);
  const fromMs = match.clockMs - RECENT_MS;
  const first = match.clockMs !== null && clocked.find((shot) => shot.clock_ms >= fromMs);
  if (!first) return match.nowMs - RECENT_MS;
  const before = clocked[clocked.indexOf(first) - 1];
  return Math.max(first.t_ms - (first.clock_ms - fromMs), before ? before.t_ms + 1 : -Infinity);
}

/** The attacks that a filter lets through, and the turnovers of the same span. */
export function selection(match, { recent, situation }) {
  const sinceMs = recent ? recentSince(match) : -Infinity;
  const wanted = ({ shot }) => shot.t_ms >= sinceMs && [null, shot.situation].includes(situation);
  const lost = ({ t_ms, ended }) => t_ms >= sinceMs && ended === "turnover";
  return {
    attacks: match.attacks().filter(wanted),
    turnovers: match.all("possession").filter(lost),
  };
}

/** Count some things by a key, commonest first. */
export function grouped(things, key) {
  const groups = new Map();
  for (const thing of things) groups.set(key(thing), [...(groups.get(key(thing)) ?? []), thing]);
  return [...groups].sort((a, b) => b[1].length - a[1].length);
}

/** A ball that was `lost` during a play counts against it, unless none of its shots has an outcome. */
export function returns(attacks, lost = []) {
  const outcomes = attacks.map(({ shot }) => shot.outcome);
  const goals = outcomes.filter((outcome) => outcome === "goal").length;
  const [shots, known] = [outcomes.length, outcomes.filter(Boolean).length];
  return { shots, known: known || !shots ? known + lost.length : 0, goals };
}

const total = (habits) => habits.reduce((sum, { moves }) => sum + moves, 0);

/** How often a team runs each tactic in the model's matches, and with what return. */
function usual(chapter, team, situation) {
  const own = total(chapter.habits.filter((habit) => habit.team === team)) >= USUAL_MOVES;
  const counts = (habit) =>
    (!own || habit.team === team) && [null, habit.situation].includes(situation);
  const all = chapter.habits.filter(counts);
  const of = (habits) => ({
    share: total(habits) / total(all) || 0,
    known: total(habits.filter(({ outcome }) => outcome)),
    goals: total(habits.filter(({ outcome }) => outcome === "goal")),
  });
  const tactics = chapter.tactics.filter(({ dismissed }) => !dismissed);
  const rows = tactics.map(({ id, name, habits }) => [id, { name, ...of(habits.filter(counts)) }]);
  const breaks = all.filter((habit) => habit.situation === "fast break");
  rows.push(["fast break", { name: PLAIN["fast break"], ...of(breaks) }]);
  return { own, rows: new Map(all.length ? rows : []) };
}

/** One team's rows: what it has run, then what it usually runs and has not. */
export function rowsOf(attacks, turnovers, team, { side, situation }, playbook) {
  const habits = playbook && usual(playbook[side], team, situation);
  // An ended match keeps the names that it had, and the playbook has today's.
  const entry = (id) => playbook?.[side].tactics.find(({ ids }) => ids.includes(id));
  const key = ({ shot, [side]: seen }) => {
    if (seen?.tactic) return entry(seen.tactic)?.id ?? seen.tactic;
    return Object.hasOwn(PLAIN, shot.situation) ? shot.situation : null;
  };
  // A possession does not say in which situation it was played.
  const blamed = turnovers.filter(({ tactic }) => tactic && side === "offence" && !situation);
  const lost = new Map(grouped(blamed, ({ tactic }) => entry(tactic)?.id ?? tactic));
  const shots = new Map(grouped(attacks, key));
  const rows = [...new Set([...shots.keys(), ...lost.keys()])].map((id) => ({
    id,
    name: PLAIN[id] ?? entry(id)?.name ?? (shots.get(id)?.[0][side] ?? lost.get(id)?.[0])?.name,
    attacks: shots.get(id) ?? [],
    lost: lost.get(id) ?? [],
    usual: habits?.rows.get(id),
  }));
  const unseen = [...(habits?.rows ?? [])]
    .filter(([id, { share }]) => share > 0 && !rows.some((row) => row.id === id))
    .map(([id, usual]) => ({ id, name: usual.name, attacks: [], lost: [], usual }))
    .sort((a, b) => b.usual.share - a.usual.share);
  rows.sort((a, b) => (a.id === null) - (b.id === null));
  return { rows, unseen, own: habits?.own };
}
