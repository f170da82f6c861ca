// One match as a client of the feed holds it. The server sends each revision once and in order, so
// the latest message under an id is the one that holds. No DOM, no clock.

export class Match {
  #messages = new Map();
  #teamsSeen = new Set();
  #players = new Map();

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

  /** Take a message. A snapshot belongs in a new `Match`. */
  apply(message) {
    const { type } = message;
    this.nowMs = Math.max(this.nowMs, message.t_ms);
    if (type === "snapshot") return message.messages.forEach((part) => this.apply(part));
    if (type === "frame") {
      this.frame = message;
      this.hasBall ||= Boolean(message.ball);
      return message.players.forEach(([team]) => this.#teamsSeen.add(team));
    }
    // A retraction takes its message's place, which the message has again if it comes back.
    this.#messages.set(type === "retraction" ? message.of : message.id, message);
    this.hasBall ||= type === "pass";
    if (message.team !== undefined) this.#teamsSeen.add(message.team);
    if (type === "match_state") {
      this.state = message;
      this.#players = new Map(message.players.map((one) => [playerKey(one.team, one.id), one]));
    }
  }

  /** The messages of these types, in the order in which they first came. */
  arrived(...types) {
    return [...this.#messages.values()].filter(({ type }) => types.includes(type));
  }

  /** The messages of one type, oldest first. */
  all(type) {
    return this.arrived(type).sort((a, b) => a.t_ms - b.t_ms);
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

/** Two teams may use the same player id. */
export function playerKey(team, player) {
  return JSON.stringify([team, player]);
}
