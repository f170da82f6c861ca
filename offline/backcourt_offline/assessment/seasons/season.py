"""Matches as tables of events, whatever their source and sport."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import polars as pl

from backcourt_models.errors import InputError
from backcourt_models.sport import sport_named
from backcourt_offline.names import choose

_WHO = {"match": pl.String, "team": pl.String, "player": pl.String}
_WHEN = {"period": pl.Int64, "minute": pl.Float64}
EVENTS = pl.Schema(
    _WHO
    | _WHEN
    | {"type": pl.String, "kind": pl.String, "receiver": pl.String, "value": pl.Float64}
    | dict.fromkeys(("x", "y", "to_x", "to_y"), pl.Float64)
)
"""One row for each event, in order of time within a match.

`minute` is the match clock, which runs on in added time. Places are metres from a corner, with y up
and the team attacking towards high x.
"""
PLACES = pl.Schema(
    _WHO | _WHEN | {"spell": pl.Int64} | dict.fromkeys(("second", "x", "y"), pl.Float64)
)
"""One row for each sighting of a player. Within one `spell`, `second` runs without a gap."""
FIXTURES = pl.Schema(
    dict.fromkeys(("match", "team", "side", "coach"), pl.String)
    | dict.fromkeys(("scored", "conceded"), pl.Int64)
)
COMPLETED = (pl.col("type") == "pass") & pl.col("receiver").is_not_null()


class SeasonSport(NamedTuple):
    """A sport's court in metres, its team size and its periods."""

    name: str
    length: float
    width: float
    players: int
    period_ends: tuple[float, ...]
    """The minute at which each period ends, including those of extra time."""

    @classmethod
    def tracked(cls, name: str) -> SeasonSport:
        """Describe a sport that the analyzer follows. Its clock stops, so it has no added time."""
        sport = sport_named(name)
        return cls(sport.name, sport.length, sport.width, sport.players, ())

    @property
    def is_tracked(self) -> bool:
        """Whether the events come from the analyzer, and not from a table or a feed."""
        return not self.period_ends

    @property
    def period_starts(self) -> dict[int, float]:
        """The minute at which each period starts, by its number."""
        return dict(enumerate((0, *self.period_ends[:-1]), start=1))


FOOTBALL = SeasonSport("football", 105.0, 68.0, 11, (45, 90, 105, 120))
HANDBALL_TABLE = SeasonSport.tracked("handball")._replace(period_ends=(30, 60, 65, 70))


@dataclass(frozen=True)
class Season:
    """The events, places and results of one match or many."""

    sport: SeasonSport
    events: pl.DataFrame
    places: pl.DataFrame = field(default_factory=PLACES.to_frame)
    fixtures: pl.DataFrame = field(default_factory=FIXTURES.to_frame)
    names: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """Each player's name, by team and id. `positions` has his position in the same way."""
    positions: Mapping[tuple[str, str], str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """Sentences on what was left out or filled in."""
    files: tuple[Path, ...] = ()
    simulated: bool = False
    result_notes: tuple[str, ...] = ()
    """Notes that matter only to a study of the results."""

    @property
    def teams(self) -> list[str]:
        """The teams, those with the most matches first."""
        played = self.events.group_by("team", maintain_order=True).agg(pl.col("match").n_unique())
        return played.sort("match", descending=True, maintain_order=True)["team"].to_list()

    def name(self, team: str, player: str) -> str:
        """Return a player's name, or else his id without the team's prefix."""
        return self.names.get((team, player)) or player.removeprefix(f"{team}_") or player

    def players(self, team: str) -> dict[str, str]:
        """Return the name of everyone who appears for the team, by his id."""
        events, places = self.events.filter(team=team), self.places.filter(team=team)
        ids = pl.concat([events["player"], events["receiver"], places["player"]]).drop_nulls()
        return {player: self.name(team, player) for player in ids.unique().sort()}

    def team(self, typed: str) -> str:
        """Return the team that a user means. Raises InputError if there is none."""
        return choose("team", typed, self.teams)

    def of_matches(self, typed: Sequence[str]) -> Season:
        """Keep these matches, or all if none is given. Raises InputError for an unknown one."""
        if not typed:
            return self
        known = self.events["match"].unique(maintain_order=True).to_list()
        return self._where(pl.col("match").is_in([choose("match", one, known) for one in typed]))

    def between(self, start: float | None, end: float | None) -> Season:
        """Keep these minutes of each match. Added time belongs to its period's last minute."""
        if start is None and end is None:
            return self
        if start is not None and end is not None and not start < end:
            raise InputError(f"the time span is empty: minute {start:g} is not before {end:g}")
        last = {number: at - 1e-6 for number, at in enumerate(self.sport.period_ends, start=1)}
        whistle = pl.col("period").replace_strict(last, default=None, return_dtype=pl.Float64)
        minute = pl.min_horizontal("minute", whistle)
        return self._where(minute.is_between(start or 0, 1e9 if end is None else end, "left"))

    def _where(self, keep: pl.Expr) -> Season:
        return replace(self, events=self.events.filter(keep), places=self.places.filter(keep))


def joined(parts: Sequence[Season]) -> Season:
    """Join the seasons of several files. Raises InputError for two sports or a repeated match."""
    if len(sports := {part.sport.name for part in parts}) > 1:
        raise InputError(f"the files are of different sports: {' and '.join(sorted(sports))}")
    if len({part.sport for part in parts}) > 1:
        raise InputError("give either tracked matches or tables of events, not both")
    seen: dict[tuple[str, str, int], Path] = {}
    for part in parts:
        for key in part.events.select("match", "team", "period").unique(maintain_order=True).rows():
            if key in seen:
                raise InputError(f"{seen[key]} and {part.files[0]} both hold match {key[0]!r}")
            seen[key] = part.files[0]
    return Season(
        parts[0].sport,
        pl.concat(part.events for part in parts),
        pl.concat(part.places for part in parts),
        pl.concat(part.fixtures for part in parts),
        {key: name for part in parts for key, name in part.names.items()},
        {key: position for part in parts for key, position in part.positions.items()},
        tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        tuple(file for part in parts for file in part.files),
        any(part.simulated for part in parts),
    )
