"""What goes into the analyzer: the records of one match, in one order.

Times are milliseconds on the positions' clock, whatever its zero. Lengths are metres.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import Struct

from backcourt_models.sport import Position

if TYPE_CHECKING:  # a search of the library starts sooner without NumPy
    from backcourt_models.arrays import Floats, Ints

BALL = "ball"
"""The team of every ball, spare ones included."""

MAX_TRACKS = 256
"""Players, balls and other objects in one match. A Bundesliga export has about 35."""

UNIX_MS = range(10**12, 4 * 10**12)
"""Times that are taken for Unix time: 2001 to 2096."""

SCOUT_LAG_MS = 45_000
"""The most by which a scout's time differs from that of the positions, either way. Real DataCore
events have been seen 41 s ahead of their shots."""

Outcome = Literal["goal", "saved", "blocked", "wide"]
EventKind = Literal[
    "shot",
    "turnover",
    "seven_metre_won",
    "suspension",
    "disqualification",
    "timeout",
    "timeout_over",
    "clock_stop",
    "clock_start",
    "keeper_on",
    "keeper_off",
    "other",
]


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

    @property
    def court(self) -> tuple[str, str, str]:
        """The sport and the axes, which cannot change while a match runs."""
        return self.sport, self.origin, self.y_axis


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
    """Where both teams use an id, the key is `TEAM/ID`."""


def lineup_key(team: str, player: str) -> str:
    """Return the key in a line-up for a player whose id is unique only within his team."""
    return f"{team}/{player}"


def position_of(positions: Mapping[str, Position], team: str, player: str) -> Position | None:
    """Look a player up in a line-up's positions."""
    return positions.get(lineup_key(team, player)) or positions.get(player)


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
    """Whether it is known to be no goal, though not how. The ball's flight may then tell."""
    seven_metre: bool = False
    clock_ms: int | None = None
    """The match clock, counted from the first throw-off."""
    deleted: bool = False
    period: int | None = None
    keeper: str | None = None
    """The goalkeeper who faced a shot, where the scout names one."""
    zone: str | None = None
    """Where a shot was thrown, such as `line`, `left wing` or `centre back`."""
    fast_break: bool = False
    empty_goal: bool = False
    """Whether a shot was thrown at a goal without a keeper."""


class Correction(_Record, frozen=True, kw_only=True, tag="correction"):
    """An analyst's word on a shot, which outranks the scout and the model."""

    shot: str = ""
    """The id of the shot's message. A shot that is added needs none."""
    t_ms: int = 0
    outcome: Literal[Outcome, "unknown"] | None = None
    """`unknown` clears it, whatever the scout has said."""
    side: Literal["offence", "defence"] | None = None
    """The recognition to set to `tactic`, if any."""
    tactic: str | None = None
    """A tactic's id, or None for noise."""
    action: Literal["add", "remove", "undo"] | None = None
    """Adds a missed shot, removes a false one, or takes back all corrections of the shot."""
    team: str | None = None
    """With `player`, `x`, `y` and `t_ms`, a shot to add. The server fills them in for others."""
    player: str | None = None
    x: float | None = None
    y: float | None = None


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

    def __getitem__(self, span: slice) -> Frames:
        return Frames(self.match, self.tracks, self.t_ms[span], self.xy[span])


Record = MatchStart | Period | Lineup | ScoutEvent | Correction | Frames | MatchEnd
