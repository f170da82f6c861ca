"""Attacks, the plays in them, and what the model makes of a shot."""

from msgspec import Struct

from backcourt_models.messages.base import BaseMessage, Flank, Side, Situation


class AttackSpan(BaseMessage, frozen=True, kw_only=True, tag="attack"):
    """The time that a team spent in front of the other's goal, as the players' movement shows it.

    It needs no ball, and may hold several shots. `t_ms` is its start, and it is sent at its end.
    """

    team: str
    end_ms: int
    situation: Situation | None
    """Attackers against defenders without keepers. None if the defence is not tracked."""
    formation: str | None


class Play(BaseMessage, frozen=True, kw_only=True, tag="play"):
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


class Recognition(BaseMessage, frozen=True, kw_only=True, tag="recognition"):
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


class Forecast(BaseMessage, frozen=True, kw_only=True, tag="forecast"):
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
