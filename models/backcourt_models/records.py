"""What goes into the analyzer: the records of one match, in one order.

Times are milliseconds on the positions' clock, whatever its zero. Lengths are metres.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from msgspec import Struct

from backcourt_models.arrays import Floats, Ints
from backcourt_models.sport import Position

BALL = "ball"
"""The team of every ball, spare ones included."""

MAX_TRACKS = 256
"""Players, balls and other objects in one match. A Bundesliga export has about 35."""

Outcome = Literal["goal", "saved", "blocked", "wide"]
EventKind = Literal["shot", "turnover", "seven_metre_won", "timeout", "timeout_over", "other"]


class Team(Struct, frozen=True):
    """A team under the id that the positions use."""

    id: str
    name: str


class Player(Struct, frozen=True):
    """A player under the id that the positions use."""

    id: str
    team: str
    name: str | None = None
    number: str | None = None


class _Record(Struct, frozen=True, kw_only=True, tag_field="type"):
    match: str


class MatchStart(_Record, frozen=True, kw_only=True, tag="start"):
    """Declares whatever cannot be told from the past alone."""

    t_ms: int = 0
    sport: str = "handball"
    teams: tuple[Team, ...] = ()
    """Home team first. Objects of other teams are ignored. If empty, the first two seen play."""
    roster: tuple[Player, ...] = ()
    origin: Literal["corner", "centre"] = "corner"
    y_axis: Literal["up", "down"] = "up"
    has_periods: bool = False
    """Whether Period records will follow, so that nothing before the first of them is play."""
    simulated: bool = False


class Period(_Record, frozen=True, kw_only=True, tag="period"):
    """A period starts or ends."""

    t_ms: int
    number: int
    phase: Literal["start", "end"]
    by_scout: bool = False
    """Whether `t_ms` is a scout's, and so as late as the scout's other events."""


class Lineup(_Record, frozen=True, kw_only=True, tag="lineup"):
    """Players' nominal positions, by player id. It adds to earlier line-ups."""

    t_ms: int
    positions: dict[str, Position]


class ScoutEvent(_Record, frozen=True, kw_only=True, tag="event"):
    """What a scout logged. A later event with the same id corrects or deletes it."""

    id: str
    t_ms: int
    """When the scout logged it, which may be half a minute off."""
    kind: EventKind
    team: str | None = None
    player: str | None = None
    outcome: Outcome | None = None
    missed: bool = False
    """Whether it is known to be no goal, though not how. The ball's flight then decides."""
    seven_metre: bool = False
    clock_ms: int | None = None
    """The match clock, counted from the first throw-off."""
    deleted: bool = False


class Correction(_Record, frozen=True, kw_only=True, tag="correction"):
    """An analyst's word on a shot, which outranks the scout and the model."""

    shot: str
    """The id of the shot's message."""
    t_ms: int = 0
    outcome: Outcome | None = None
    side: Literal["offence", "defence"] | None = None
    """The recognition to set to `tactic`, if any."""
    tactic: str | None = None
    """A tactic's id, or None for noise."""


class MatchEnd(_Record, frozen=True, kw_only=True, tag="end"):
    """Nothing more will come, so whatever is undecided is decided now."""

    t_ms: int = 0


class Track(NamedTuple):
    """One tracked object. A ball's team is BALL, and `player` tells the balls apart."""

    team: str
    player: str


@dataclass(frozen=True, slots=True, eq=False)
class Frames:
    """One or more instants of tracking, at any rate."""

    match: str
    tracks: tuple[Track, ...]
    t_ms: Ints
    """Shape (frames,), ascending."""
    xy: Floats
    """Shape (frames, tracks, 2), in the axes that the match declared. NaN is "not seen"."""

    def __len__(self) -> int:
        return len(self.t_ms)

    def __getitem__(self, span: slice) -> "Frames":
        return Frames(self.match, self.tracks, self.t_ms[span], self.xy[span])


Record = MatchStart | Period | Lineup | ScoutEvent | Correction | Frames | MatchEnd
