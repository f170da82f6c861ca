"""What comes out of the analyzer and goes to clients.

Places are metres from a corner with y pointing up, whatever the source used. A message replaces
an earlier one with the same id and a lower revision. Ids are unique across matches.
"""

from typing import Literal

from msgspec import Struct, field

from backcourt_models.records import Correction, Outcome, Player, ScoutEvent, Team

Side = Literal["offence", "defence"]
Flank = Literal["left", "right"]
Situation = str
"""`fast break`, `seven-metre`, or attackers against defenders without keepers: `6v6`, `7v6`..."""
OutcomeSource = Literal["scout", "flight", "analyst"]
Ending = Literal["shot", "turnover", "seven-metre won", "interrupted"]


class _Message(Struct, frozen=True, kw_only=True, tag_field="type"):
    id: str
    match: str
    t_ms: int
    revision: int = 0


class Pass(_Message, frozen=True, kw_only=True, tag="pass"):
    """The ball went from one team-mate to another. `t_ms` is the release."""

    team: str
    passer: str = field(name="from")
    receiver: str = field(name="to")
    value: float
    origin: tuple[float, float]
    destination: tuple[float, float]
    caught_ms: int
    kind: str
    """One of the sport's kinds in `pass_values.WEIGHTS`."""
    canonical: tuple[tuple[float, float], tuple[float, float]]
    """The origin and destination, turned so that the team attacks to the right."""


class Sketch(Struct, frozen=True):
    """The 5.5 s before a shot, attacking to the right, at evenly spaced instants.

    A place is two bytes, x and y, each 6 * (metres + 1). An empty slot has 255 throughout.
    """

    attackers: tuple[str | None, ...]
    """The player in each slot: left wing to right wing, then the keeper."""
    shooter: int
    """A slot."""
    players: bytes
    """23 places for each attacking slot, then for each defending one."""
    ball: bytes
    """55 places."""
    holder: bytes
    """For each of the ball's places, the attacking slot that has it, or 255."""


class Shot(_Message, frozen=True, kw_only=True, tag="shot"):
    """An attempt to score. `t_ms` is the release, and `x` and `y` are the shooter's place."""

    team: str
    player: str
    x: float
    y: float
    speed: float | None
    """The ball's highest speed up to the moment of the decision, in m/s."""
    outcome: Outcome | None
    situation: Situation | None
    """None if the defence is not tracked."""
    clock_ms: int | None = None
    """The match clock at the release, where it is known."""
    move: Sketch | None = None
    """For replays. None for a seven-metre, a throw from the own half, or with poor tracking."""
    outcome_source: OutcomeSource | None = None
    """Who says so. `flight` is the ball's track, where a scout said only that the shot missed."""
    missed: bool = False
    """Whether it is known to be no goal. `outcome` is still None if nothing tells how it missed."""
    event: str | None = None
    """The id of the scout's event for this shot."""
    corrected: bool = False
    """Whether an analyst has added it, or has corrected its outcome or a tactic."""
    aim: tuple[float, float] | None = None
    """Where the ball's course meets the goal line, once a scout has logged the shot."""


class Possession(_Message, frozen=True, kw_only=True, tag="possession"):
    """One team's spell with the ball. `t_ms` is its end."""

    team: str
    start_ms: int
    end_ms: int
    ended: Ending
    passes: int | None
    """None if only a scout tells of this possession. Its start is then set to its end."""
    tactic: str | None = None
    """The play that it came from, if it ended without a shot. A turnover counts against it."""
    name: str | None = None
    public_name: str | None = None
    play: str | None = None
    """The id of that play's message. None too if the play was broken off, and so has none."""
    cluster: str | None = None
    """The key of the cluster that matched. Unlike `tactic`, no edit or other model changes it."""


class AttackSpan(_Message, frozen=True, kw_only=True, tag="attack"):
    """The time that a team spent in front of the other's goal, as the players' movement shows it.

    It needs no ball, and may hold several shots. `t_ms` is its start, and it is sent at its end.
    """

    team: str
    end_ms: int
    situation: Situation | None
    """Attackers against defenders without keepers. None if the defence is not tracked."""
    formation: str | None


class Play(_Message, frozen=True, kw_only=True, tag="play"):
    """One run of a tactic, anywhere in an attack. It is sent at its end; `t_ms` is its start."""

    team: str
    end_ms: int
    tactic: str
    name: str
    public_name: str
    """What a broadcast may call the tactic. `name` is the club's own."""
    flank: Flank
    confidence: float
    """The chance that this is a run of the tactic, and not a coincidence."""
    model: str
    players: tuple[str, ...]
    """The players who took its parts, those who carry it first."""
    carriers: tuple[str, ...]
    """Those of them who run in it. The others stand or wander."""
    situation: Situation | None
    formation: str | None
    clock_ms: int | None
    """The match clock at its start, where it is known."""
    cluster: str | None = None
    """The key of the cluster that matched. Unlike `tactic`, no edit or other model changes it."""


class Neighbour(Struct, frozen=True):
    """A training move, and how far it is from the recognised one."""

    match: str
    t_ms: int
    distance: float


class Recognition(_Message, frozen=True, kw_only=True, tag="recognition"):
    """The tactic behind one side of a shot, or noise with a reason. `t_ms` is the shot's."""

    shot: str
    team: str
    """The team that this side describes: for `defence`, the one that was shot at."""
    side: Side
    tactic: str | None
    name: str | None
    flank: Flank | None
    formation: str | None
    confidence: float
    model: str | None
    reason: str | None
    nearest: tuple[Neighbour, ...]
    public_name: str | None = None
    """What a broadcast may call the tactic. `name` is the club's own."""
    play: str | None = None
    """For the offence, the id of the `play` message that the shot came from, if any."""
    cluster: str | None = None
    """The key of the cluster that matched. Unlike `tactic`, no edit or other model changes it."""


class Run(Struct, frozen=True):
    """Where a player is expected to go."""

    player: str
    path: tuple[tuple[float, float], ...]
    """A place every 250 ms, the last at the forecast's `due_ms`."""


class Forecast(_Message, frozen=True, kw_only=True, tag="forecast"):
    """A play that is being run. It stands until it is retracted or its possession ends.

    `t_ms` is when the call was made, and no later frame went into it.
    """

    team: str
    tactic: str
    name: str
    public_name: str
    """What a broadcast may call the tactic. `name` is the club's own."""
    flank: Flank
    confidence: float
    """The chance that the play is run to its end."""
    model: str
    finisher: str | None
    """The player who is likely to finish the play, at `x` and `y`."""
    x: float
    y: float
    due_ms: int
    """When the play is expected to end."""
    runs: tuple[Run, ...]
    """The finisher's, and those of the others who are expected to move."""
    ball: tuple[tuple[float, float], ...]
    """Its expected path, timed as the runs are. Empty if the model knows no ball."""
    cluster: str | None = None
    """The key of the cluster that matched. Unlike `tactic`, no edit or other model changes it."""


class Node(Struct, frozen=True, gc=False):
    """A player in a pass network, at the mean place of his touches, attacking to the right."""

    player: str
    x: float
    y: float
    touches: int


class Edge(Struct, frozen=True, gc=False):
    """All passes from one player to another."""

    passer: str = field(name="from")
    receiver: str = field(name="to")
    passes: int
    value: float


class Group(Struct, frozen=True, gc=False):
    """Players, and the value of all passes among them."""

    players: tuple[str, ...]
    score: float


class Recent(Struct, frozen=True):
    """The network of the passes that were caught after `start_ms`."""

    start_ms: int
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    groups: dict[str, tuple[Group, ...]]
    """Only of players who are still on court."""


class Network(_Message, frozen=True, kw_only=True, tag="network"):
    """A team's passes so far. Each team has one id, revised as the network grows."""

    team: str
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    groups: dict[str, tuple[Group, ...]]
    """The strongest groups by their size, best first."""
    recent: Recent
    """The last five minutes."""
    substituted: tuple[str, ...]
    """The players among the nodes who were off the court at the team's latest pass."""


class ModelInfo(Struct, frozen=True):
    """The model that is in use."""

    hash: str
    simulated: bool
    """Whether it was trained on simulated play."""


class MatchState(_Message, frozen=True, kw_only=True, tag="match_state"):
    """The scoreboard. Each match has one id, revised on every change."""

    sport: str
    phase: Literal["warm-up", "play", "break", "ended"]
    period: int | None
    clock_ms: int | None
    """The match clock at `t_ms`. While `running`, it advances with the positions' clock."""
    running: bool
    score: dict[str, int]
    teams: tuple[Team, ...]
    players: tuple[Player, ...]
    model: ModelInfo | None
    unmatched_events: tuple[ScoutEvent, ...] = ()
    """The scout's shots that the tracking does not show. No `shot` is sent for them."""


class Retraction(_Message, frozen=True, kw_only=True, tag="retraction"):
    """The message `of` no longer holds. A shot takes its recognitions with it."""

    of: str

    @classmethod
    def after(cls, message: Message, t_ms: int) -> Retraction:
        return cls(id=f"{message.id}:retraction", match=message.match, t_ms=t_ms, of=message.id)


class Frame(_Message, frozen=True, kw_only=True, tag="frame"):
    """The court at one instant, for drawing."""

    players: tuple[tuple[str, str, float, float], ...]
    """Team, player, x and y of everyone on court."""
    ball: tuple[float, float] | None
    holder: str | None


class Naming(Struct, frozen=True):
    """What a cluster counts as. After a merge, `tactic` is not the cluster's `own_id`."""

    tactic: str
    name: str
    public_name: str
    dismissed: bool
    own_id: str


class ShotCorrection(_Message, frozen=True, kw_only=True, tag="shot_correction"):
    """An analyst's correction. The feed does not pass it on, but revises what it changes."""

    record: Correction
    cluster: str | None
    """The cluster that the record's `tactic` stood for when it was made."""
    naming: Naming | None


class TacticNames(_Message, frozen=True, kw_only=True, tag="tactic_names"):
    """A change of model. The feed does not pass it on, but revises what has another name now."""

    before: dict[str, Naming]
    """The names in the model that was in use, by cluster."""
    after: dict[str, Naming]


Amendment = ShotCorrection | TacticNames
"""What people have said about a match. It may come at any time, also after the match's end."""

Message = (
    Pass
    | Shot
    | Possession
    | AttackSpan
    | Play
    | Recognition
    | Forecast
    | Network
    | MatchState
    | Retraction
    | Frame
    | ShotCorrection
    | TacticNames
)


class Snapshot(_Message, frozen=True, kw_only=True, tag="snapshot"):
    """A match so far, sent on connect: the latest revision of all that still holds, in order."""

    messages: tuple[Message, ...]
