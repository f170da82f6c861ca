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
"""In order of time within a match. `minute` is the match clock, which runs on in added time.
Places are metres from a corner, with y up and the team attacking towards high x."""
PLACES = pl.Schema(
    _WHO | _WHEN | {"spell": pl.Int64} | dict.fromkeys(("second", "x", "y"), pl.Float64)
)
"""Where players were seen. Within one `spell` of a match, `second` runs without a gap."""
FIXTURES = pl.Schema(
    dict.fromkeys(("match", "team", "side", "coach"), pl.String)
    | dict.fromkeys(("scored", "conceded"), pl.Int64)
)
COMPLETED = (pl.col("type") == "pass") & pl.col("receiver").is_not_null()


class Game(NamedTuple):
    """What the tables need to know of a sport. Lengths are metres."""

    name: str
    length: float
    width: float
    players: int
    period_ends: tuple[float, ...]
    """On the match clock, in minutes, with extra time."""

    @classmethod
    def tracked(cls, name: str) -> "Game":
        """A sport that the analyzer follows. Its clock stops, so it has no added time."""
        sport = sport_named(name)
        return cls(sport.name, sport.length, sport.width, sport.players, ())


FOOTBALL = Game("football", 105.0, 68.0, 11, (45, 90, 105, 120))


@dataclass(frozen=True)
class Season:
    """One match or many."""

    game: Game
    events: pl.DataFrame
    places: pl.DataFrame
    fixtures: pl.DataFrame = field(default_factory=FIXTURES.to_frame)
    names: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """By team and player, as is `positions`: what a line-up or the vendor says that he plays."""
    positions: Mapping[tuple[str, str], str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """What was left out or filled in."""
    files: tuple[Path, ...] = ()
    simulated: bool = False

    @property
    def teams(self) -> list[str]:
        """Those with the most matches first."""
        played = self.events.group_by("team", maintain_order=True).agg(pl.col("match").n_unique())
        return played.sort("match", descending=True, maintain_order=True)["team"].to_list()

    def name(self, team: str, player: str) -> str:
        """What to call a player: his name, or else his id without the team's."""
        return self.names.get((team, player)) or player.removeprefix(f"{team}_") or player

    def team(self, typed: str) -> str:
        """The team that a user means. Raises InputError if there is none."""
        return choose("team", typed, self.teams)

    def of_matches(self, typed: Sequence[str]) -> "Season":
        """Only these matches, or all if none is given. Raises InputError for an unknown one."""
        if not typed:
            return self
        known = self.events["match"].unique(maintain_order=True).to_list()
        return self._where(pl.col("match").is_in([choose("match", one, known) for one in typed]))

    def between(self, start: float | None, end: float | None) -> "Season":
        """Only these minutes of each match. Added time belongs to its period's last minute."""
        if start is None and end is None:
            return self
        if start is not None and end is not None and not start < end:
            raise InputError(f"the time span is empty: minute {start:g} is not before {end:g}")
        last = {number: at - 1e-6 for number, at in enumerate(self.game.period_ends, start=1)}
        whistle = pl.col("period").replace_strict(last, default=None, return_dtype=pl.Float64)
        minute = pl.min_horizontal("minute", whistle)
        return self._where(minute.is_between(start or 0, 1e9 if end is None else end, "left"))

    def _where(self, keep: pl.Expr) -> "Season":
        return replace(self, events=self.events.filter(keep), places=self.places.filter(keep))


def frame(rows: Sequence[Mapping[str, object]], schema: pl.Schema) -> pl.DataFrame:
    """A table from rows that may lack some of its columns."""
    return pl.DataFrame({name: [row.get(name) for row in rows] for name in schema}, schema)


def joined(parts: Sequence[Season]) -> Season:
    """Put files together. Raises InputError for two sports, or for a match that is there twice."""
    if len(games := {part.game.name for part in parts}) > 1:
        raise InputError(f"the files are of different sports: {' and '.join(sorted(games))}")
    seen: dict[tuple[str, str, int], Path] = {}
    for part in parts:
        for key in part.events.select("match", "team", "period").unique(maintain_order=True).rows():
            if key in seen:
                raise InputError(f"{seen[key]} and {part.files[0]} both hold match {key[0]!r}")
            seen[key] = part.files[0]
    return Season(
        parts[0].game,
        pl.concat(part.events for part in parts),
        pl.concat(part.places for part in parts),
        pl.concat(part.fixtures for part in parts),
        {key: name for part in parts for key, name in part.names.items()},
        {key: position for part in parts for key, position in part.positions.items()},
        tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        tuple(file for part in parts for file in part.files),
        any(part.simulated for part in parts),
    )


def places_of(events: pl.DataFrame) -> pl.DataFrame:
    """Where football's events show their players: at the start of each, and the end of a pass."""
    # Vendors put goal kicks and saves, which they do not locate, on a corner flag.
    flag = pl.col("x").is_in([0.0, FOOTBALL.length]) & pl.col("y").is_in([0.0, FOOTBALL.width])
    caught = events.filter(COMPLETED).with_columns(player="receiver", x="to_x", y="to_y")
    return (
        pl.concat([events, caught])
        .filter(~flag | (pl.col("kind") == "corner"))
        .with_columns(spell="period", second=pl.col("minute") * 60)
        .select(PLACES.names())
        .drop_nulls()
    )
