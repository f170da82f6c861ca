// What the feed has said so far, with revisions and retractions applied. No DOM, no clock.

const REPORT_MS = 1000; // a play is sent within this of its end, so a call may be later than that end

export class Match {
  #messages = new Map();
  #retracted = new Set();
  #teamsSeen = new Set();
  #players = new Map();
  #call = null;

  /** The latest `match_state` and `frame`. */
  state = null;
  frame = null;
  /** The latest time that any message has told of, on the positions' clock. */
  nowMs = -Infinity;
  /** Whether a ball has been seen. Without one there are plays, but no shots or possessions. */
  hasBall = false;

  constructor(id) {
    this.id = id;
  }

  apply(message) {
    this.nowMs = Math.max(this.nowMs, message.t_ms);
    if (message.type === "snapshot") message.messages.forEach((part) => this.apply(part));
    else if (message.type === "retraction") this.#retracted.add(message.of);
    else if (message.type === "frame") this.#move(message);
    else this.#revise(message);
  }

  #move(frame) {
    this.frame = frame;
    this.hasBall ||= Boolean(frame.ball);
    for (const [team] of frame.players) this.#teamsSeen.add(team);
  }

  #revise(message) {
    if (this.#messages.get(message.id)?.revision >= message.revision) return;
    if (!this.#messages.has(message.id)) {
      if (message.type === "forecast") this.#call = message;
      if (message.type === "possession" && message.team === this.#call?.team) this.#call = null;
    }
    this.#messages.set(message.id, message);
    this.#retracted.delete(message.id);
    this.hasBall ||= message.type === "pass";
    if (message.team !== undefined) this.#teamsSeen.add(message.team);
    if (message.type === "match_state") {
      this.state = message;
      this.#players = new Map(message.players.map((one) => [playerKey(one.team, one.id), one]));
    }
  }

  /** The messages of one type that still hold, oldest first. */
  all(type) {
    const holds = ({ id, shot }) => !this.#retracted.has(id) && !this.#retracted.has(shot);
    return [...this.#messages.values()]
      .filter((message) => message.type === type && holds(message))
      .sort((a, b) => a.t_ms - b.t_ms);
  }

  /** Each shot as `{shot, offence, defence}`, oldest first. A side may be still to come. */
  shots() {
    const shots = new Map(this.all("shot").map((shot) => [shot.id, { shot }]));
    for (const recognition of this.all("recognition")) {
      const parts = shots.get(recognition.shot);
      if (parts) parts[recognition.side] = recognition;
    }
    return [...shots.values()];
  }

  /**
   * The plays and shots, oldest first, each as `{id, team, t_ms}` with a `play`, the parts of a
   * shot, or both where the shot names the play. A play without a shot has an `ending`, which is
   * that of the possession that names it, "no shot", or null while that is not known.
   */
  actions() {
    const begin = ({ id, team, t_ms }) => ({ id, team, t_ms });
    const possessions = this.all("possession");
    const plays = this.all("play");
    // Nothing more can come from a play once its possession is over or the next play has begun.
    const overMs = Math.max(...[plays, possessions].map((all) => all.at(-1)?.t_ms ?? -Infinity));
    const actions = new Map();
    for (const play of plays) {
      const ending = this.hasBall && play.t_ms < overMs ? "no shot" : null;
      actions.set(play.id, { ...begin(play), play, ending });
    }
    for (const { play, tactic, ended } of possessions) {
      if (tactic && actions.has(play)) actions.get(play).ending = ended;
    }
    for (const parts of this.shots()) {
      const action = actions.get(parts.offence?.play);
      if (action && !action.shot) Object.assign(action, parts);
      else actions.set(parts.shot.id, { ...begin(parts.shot), ...parts });
    }
    return [...actions.values()].sort((a, b) => a.t_ms - b.t_ms);
  }

  /** The forecast of a play that is under way: not retracted, run to its end, or cut short. */
  get call() {
    const call = this.#messages.get(this.#call?.id);
    if (!call || this.#retracted.has(call.id)) return null;
    const fulfils = ({ team, tactic, end_ms }) =>
      team === call.team && tactic === call.tactic && end_ms > call.t_ms - REPORT_MS;
    return this.all("play").some(fulfils) ? null : call;
  }

  network(team) {
    return this.all("network").find((network) => network.team === team);
  }

  get sport() {
    return this.state?.sport ?? "handball";
  }

  /** Home team first; where none is declared, in the order seen. */
  get teams() {
    const declared = this.state?.teams ?? [];
    const others = [...this.#teamsSeen].filter((id) => !declared.some((team) => team.id === id));
    return [...declared, ...others.map((id) => ({ id, name: id }))];
  }

  /** How many teams the tracking has. A club may have only its own players' tags. */
  get trackedTeams() {
    return this.#teamsSeen.size;
  }

  /** A team's name, and the class that gives it its colour and shape. */
  team(id) {
    const teams = this.teams;
    const index = teams.findIndex((team) => team.id === id);
    return { id, name: teams[index]?.name ?? id, kit: index === 0 ? "home" : "away" };
  }

  /** A player's name, and the few characters that fit on a shirt. */
  player(team, id) {
    const known = this.#players.get(playerKey(team, id));
    return {
      name: known?.name ?? `Player ${known?.number ?? id}`,
      shirt: (known?.number ?? id).slice(-3),
    };
  }

  /** The match clock now, or null if nobody keeps it. */
  get clockMs() {
    if (this.state?.clock_ms == null) return null;
    return this.state.clock_ms + (this.state.running ? this.nowMs - this.state.t_ms : 0);
  }
}

export class Store {
  matches = new Map();

  /** Take one message of the feed, and return its match. A snapshot starts that match afresh. */
  apply(message) {
    if (message.type === "snapshot" || !this.matches.has(message.match)) {
      this.matches.set(message.match, new Match(message.match));
    }
    const match = this.matches.get(message.match);
    match.apply(message);
    return match;
  }
}

/** Two teams may use the same player id. */
export function playerKey(team, player) {
  return JSON.stringify([team, player]);
}
