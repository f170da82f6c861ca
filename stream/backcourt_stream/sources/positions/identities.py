"""Decides whose track each sensor's rows belong to, for finished files and live sources alike."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from backcourt_models.errors import InputError
from backcourt_models.records import BALL, MAX_TRACKS, Frames, Player, Track
from backcourt_stream.sources.positions.balls import ends_as_ball, is_ball_name, is_nameless
from backcourt_stream.sources.positions.court import Origin
from backcourt_stream.sources.positions.instants import gather
from backcourt_stream.sources.tables.spellings import folded
from backcourt_stream.sources.tables.table import tidy

LABELS = ("team", "player", "sensor", "name", "number")
NO_TEAM = "unknown"
NAMING_MS = 1000
"""A team's spelling is settled this soon after it appears, so that it cannot change in a match."""
CLOCK_SPAN_MS = 2**44
"""No clock runs this long, so adding it at each restart keeps the times of a match in order."""


@dataclass(frozen=True)
class _Source:
    """One sensor under one set of labels, and when it was first and last seen."""

    source: int
    team: str
    player: str
    sensor: str | None
    name: str | None
    number: str | None
    first_ms: int
    last_ms: int


class Identities:
    """The tracks of one match. Rows have a `source`, which is the hash of their labels.

    A player who gets a new sensor keeps his track. Sensors that share an id at the same time, as
    balls may, are different objects: the first to be seen keeps the id, and the others go by their
    sensor ids. That rule needs no knowledge of the future, so it also holds live.
    """

    def __init__(self) -> None:
        self.people: dict[Track, Player] = {}
        """Everything that is tracked, including referees and balls, in the order of the tracks."""
        self.columns: dict[int, int] = {}
        """Each source's place in that order."""
        self._labels = pl.DataFrame(schema={"source": pl.UInt64} | dict.fromkeys(LABELS, pl.String))
        self._spans = pl.DataFrame(
            schema={"source": pl.UInt64, "first_ms": pl.Int64, "last_ms": pl.Int64}
        )

    @property
    def usual_origin(self) -> Origin | None:
        """Plain tables count from a corner. Kinexon's, which name sensors, have no usual origin."""
        return None if self._labels["sensor"].count() else "corner"

    def frames(self, match: str, rows: pl.DataFrame) -> Frames:
        """Gather one clock's rows into frames. Raises InputError if they contradict each other."""
        sources, columns = pl.Series(self.columns.keys(), dtype=pl.UInt64), [*self.columns.values()]
        column = rows["source"].replace_strict(sources, columns, return_dtype=pl.Int64).to_numpy()
        xy = np.column_stack([rows["x"].to_numpy(), rows["y"].to_numpy()])
        tracks = tuple(self.people)
        return Frames(match, tracks, *gather(rows["t_ms"].to_numpy(), column, xy, tracks))

    def learn(self, labels: pl.DataFrame, clocks: dict[int, pl.DataFrame]) -> None:
        """Add sources' labels and their rows, which come by the number of their clock.

        Raises InputError if there are too many objects.
        """
        known = labels.select("source", *LABELS).vstack(self._labels).unique("source")
        if len(known) > 4 * MAX_TRACKS:  # A track may go by a few labels.
            raise _too_many(len(known))
        spans = [
            rows.lazy()
            .group_by("source")
            .agg(
                first_ms=pl.min("t_ms") + number * CLOCK_SPAN_MS,
                last_ms=pl.max("t_ms") + number * CLOCK_SPAN_MS,
            )
            for number, rows in clocks.items()
        ]
        seen = pl.concat([*spans, self._spans.lazy()]).group_by("source")
        tidied = known.lazy().with_columns(tidy(pl.col(LABELS)))
        sources = tidied.join(seen.agg(pl.min("first_ms"), pl.max("last_ms")), "source").collect()
        rows = sources.to_dicts()
        self._identify(sorted((_completed(row, rows) for row in rows), key=_first_seen))
        self._labels, self._spans = known, sources.select(self._spans.columns)

    def _identify(self, sources: list[_Source]) -> None:
        holders: dict[Track, list[_Source]] = defaultdict(list)
        for source, team in zip(sources, _teams(sources), strict=True):
            track = Track(team, source.player)
            if source.sensor and any(
                other.sensor != source.sensor and source.first_ms <= other.last_ms
                for other in holders[track]
            ):
                track = Track(team, source.sensor)
            holders[track].append(source)
        if len(holders) > MAX_TRACKS:
            raise _too_many(len(holders))
        self.people = {}
        for column, (track, own) in enumerate(sorted(holders.items())):
            name = next((source.name for source in own if source.name), None)
            number = next((source.number for source in own if source.number), None)
            self.people[track] = Player(track.player, track.team, name, number)
            self.columns |= {source.source: column for source in own}


def with_sources(rows: pl.DataFrame) -> pl.DataFrame:
    """Add the column `source` to rows that have labels."""
    return rows.with_columns(source=rows.select(LABELS).hash_rows())


def _completed(row: dict[str, Any], rows: list[dict[str, Any]]) -> _Source:
    """Fill in the labels that a source lacks, as some files give them only on a first row.

    They come from the sources that have all of its labels, as far as those agree. One that begins
    at the same instant is another object.
    """
    own = {label: row[label] for label in LABELS if row[label]}
    if "sensor" in own and own.get("team", "").isdecimal():  # it may stand in for the group's name
        del own["team"]
    if own.keys() - {"team"} and len(own) < len(LABELS):
        fuller = [o for o in rows if o["first_ms"] != row["first_ms"] and own.items() <= o.items()]
        for label in {*LABELS} - own.keys():
            values = {other[label] for other in fuller} - {None, row[label]}
            if len(values) == 1 and not (row[label] and min(values).isdecimal()):
                row = row | {label: min(values)}
    ids = (row[label] for label in ("player", "sensor", "number", "name", "team"))
    row = row | {"team": row["team"] or NO_TEAM, "player": next(filter(None, ids), NO_TEAM)}
    return _Source(**row)


def _first_seen(source: _Source) -> tuple[int, list[str]]:
    return source.first_ms, [getattr(source, label) or "" for label in LABELS]


def _teams(sources: Sequence[_Source]) -> list[str]:
    """Return each source's team, or BALL. The sources are in the order of their first sighting."""
    groups = defaultdict(list)
    for source in sources:
        groups[folded(source.team)].append(source)
    teams = {key: BALL if _are_balls(group) else _spelling(group) for key, group in groups.items()}
    # Beside a group of balls, a player may be called Ball.
    has_balls = BALL in teams.values()
    return [
        BALL
        if not has_balls and (is_ball_name(source.player) or is_ball_name(source.name))
        else teams[folded(source.team)]
        for source in sources
    ]


def _spelling(group: list[_Source]) -> str:
    """Return the name that most of a group's sensors give it at first, so no slip renames it."""
    early = (each.team for each in group if each.first_ms <= group[0].first_ms + NAMING_MS)
    return Counter(early).most_common(1)[0][0]


def _are_balls(group: list[_Source]) -> bool:
    team = group[0].team
    return is_ball_name(team) or (is_nameless(team) and ends_as_ball(each.name for each in group))


def _too_many(count: int) -> InputError:
    return InputError(f"{count} tracked objects in one match; the limit is {MAX_TRACKS}")
