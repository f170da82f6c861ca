"""From sightings as they come to frames, each let out once no more rows are expected for it."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

import numpy as np
import polars as pl
from msgspec.structs import replace

from backcourt_models.arrays import Ints
from backcourt_models.errors import InputError
from backcourt_models.records import MAX_TRACKS, Frames, Player, Track
from backcourt_offline.readers.instants import gather
from backcourt_offline.readers.positions import LABELS, people_of

LAST_ROWS = 5
"""The source's clock is the median of this many rows, so that one wild stamp cannot move it."""
MAX_DISORDER_MS = 2000
"""The longest that frames wait for late rows. A clock that falls back further has begun again."""
STRAY_INSTANTS = 10
"""A jump of the clock is believed after this many: once sent, it shuts out all before it."""
CONTEXT_MS = 1000
"""Rows are kept this long, to tell the rate by and to interpolate from."""
JITTER_MS = 120
"""Without a shared clock, an instant is certain only when each sensor's next sample is there."""
SHUFFLED = 0.25
"""A share of rows that step far back which no faulty sensor explains. Shuffled, half of them do."""
UNSORTED = "the rows are not in the order of time: sort them, or use `replay`"
DAWN = -(2**60)

log = logging.getLogger(__name__)


class Framer:
    """Gives the frames that the readers give for a whole file, however its rows are split."""

    def __init__(self, match: str) -> None:
        self.people: dict[Track, Player] = {}
        """Everything tracked so far, referees and balls included."""
        self.complete_ms = DAWN
        """Every frame before this time has been let out."""
        self.match = match
        self.leftover: Frames | None = None
        """What was still waiting when the clock last began again."""
        self._rows = pl.DataFrame()
        self._recent: Ints = np.zeros(0, np.int64)
        self._disorder: dict[int, int] = {}
        self._track_of: dict[int, Track] = {}
        self._labels = pl.DataFrame()
        """Each source's first row, in the order of `_track_of`."""
        self._own_ids: dict[int, str] = {}
        """The sensors that share an id with an earlier one, and so go by their own."""

    def by_clock(self, rows: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """Split rows, in the order written, where their clock begins again. The frames do too.

        Raises InputError if they are in no order.
        """
        steps = np.diff(rows["t_ms"].to_numpy())
        if np.count_nonzero(steps < -MAX_DISORDER_MS) > max(SHUFFLED * len(steps), STRAY_INSTANTS):
            raise InputError(UNSORTED)
        lead, first = len(self._recent), 0
        clock = clock_of(np.concatenate([self._recent, rows["t_ms"].to_numpy()]))
        for fall in falls(clock):
            cut = max(fall + LAST_ROWS // 2 - lead, first)
            if cut > first:
                yield rows[first:cut]
            if clock[fall] < self.complete_ms - MAX_DISORDER_MS:
                self._begin_again()
            first = cut
        yield rows[first:]

    def add(self, rows: pl.DataFrame) -> Frames | None:
        """Take a part that `by_clock` gave, and return the frames that it completes.

        Raises InputError if rows contradict each other, and can go on without them.
        """
        t_ms = np.concatenate([self._recent, rows["t_ms"].to_numpy()])
        self._recent = t_ms[-LAST_ROWS:]
        rows = rows.with_columns(source=rows.select(LABELS).hash_rows())
        if len(t_ms) < LAST_ROWS:
            self._keep(rows)
            return None
        clock = clock_of(t_ms)
        before_ms = int(clock[-1]) - self._grace_ms(clock, t_ms[-len(clock) :])
        if (late := rows["t_ms"] < self.complete_ms).any():
            known = pl.struct("t_ms", "source").is_in(
                self._rows.select(pl.struct("t_ms", "source")).to_series().implode()
            )
            if len(rows.filter(late & ~known)):
                log.warning("rows came too late for their frames, and are left out")
        self._keep(rows)
        jumped = self.complete_ms > DAWN and before_ms - self.complete_ms > MAX_DISORDER_MS
        if jumped and self._instants_since(self.complete_ms) <= STRAY_INSTANTS:
            return None
        return self._release(before_ms)

    def finish(self) -> Frames | None:
        """Return the frames that were still waiting."""
        return self._release(-DAWN) if len(self._rows) else None

    def _begin_again(self) -> None:
        is_new = pl.col("t_ms") < self.complete_ms - MAX_DISORDER_MS
        new, self._rows = self._rows.filter(is_new), self._rows.filter(~is_new)
        self.leftover = None
        with suppress(InputError):
            self.leftover = self._release(self.complete_ms + 2 * MAX_DISORDER_MS)
        self._rows, self._recent, self.complete_ms = new, self._recent[:0], DAWN

    def _grace_ms(self, clock: Ints, t_ms: Ints) -> int:
        """How late rows have come in this minute and the last."""
        behind = np.maximum.accumulate(np.maximum(clock, self.complete_ms)) - t_ms
        minute = int(clock[-1]) // 60_000
        self._disorder = {each: self._disorder.get(each, 0) for each in (minute - 1, minute)}
        worst = behind[behind <= MAX_DISORDER_MS].max(initial=self._disorder[minute])
        self._disorder[minute] = int(worst)
        return max(self._disorder.values())

    def _instants_since(self, t_ms: int) -> int:
        rows = self._rows.filter(pl.col("t_ms") >= t_ms)
        return len(rows) // max(rows["source"].n_unique(), 1)

    def _keep(self, rows: pl.DataFrame) -> None:
        self._rows = pl.concat([self._rows, rows], how="diagonal", rechunk=True)

    def _release(self, before_ms: int) -> Frames | None:
        rows = self._rows.filter(pl.col("t_ms") < before_ms)
        if before_ms <= self.complete_ms or rows.is_empty():
            return None
        t_ms = rows["t_ms"].to_numpy()
        try:
            tracks, column = self._columns(rows)
            xy = np.column_stack([rows["x"].to_numpy(), rows["y"].to_numpy()])
            xy[np.isinf(xy)] = np.nan  # too large for float32, and refused by the servers
            instants, places = gather(t_ms, column, xy, tracks)
        except InputError:
            self._rows = self._rows.filter(pl.col("t_ms") >= before_ms)
            self.complete_ms = before_ms
            raise
        if len(instants) != rows["t_ms"].n_unique() or len(instants) > len(rows) / 2:
            before_ms = max(before_ms - JITTER_MS, self.complete_ms)
        first, stop = instants.searchsorted([self.complete_ms, before_ms])
        self.complete_ms = before_ms
        self._rows = self._rows.filter(pl.col("t_ms") >= before_ms - CONTEXT_MS)
        return Frames(self.match, tracks, instants, places)[first:stop] if first < stop else None

    def _columns(self, rows: pl.DataFrame) -> tuple[tuple[Track, ...], Ints]:
        sources, source = np.unique(rows["source"].to_numpy(), return_inverse=True)
        if new := [each for each in sources.tolist() if each not in self._track_of]:
            if len(self._track_of) + len(new) > 4 * MAX_TRACKS:
                raise InputError(f"more than {MAX_TRACKS} tracked objects in one match")
            groups = rows.filter(pl.col("source").is_in(pl.Series(new, dtype=pl.UInt64).implode()))
            firsts = [own.sort("t_ms").head(1) for own in groups.partition_by("source")]
            self._admit(sorted(firsts, key=_seniority), rows)
        tracks = tuple(sorted(self.people))
        columns = np.array([tracks.index(self._track_of[each]) for each in sources.tolist()])
        return tracks, columns[source]

    def _admit(self, firsts: list[pl.DataFrame], rows: pl.DataFrame) -> None:
        """Give each new sensor its id's track, unless another sensor is still on it."""
        self._labels = pl.concat([self._labels, *firsts], how="diagonal")
        last_ms = dict(rows.group_by("source").agg(pl.max("t_ms")).iter_rows())
        known, self._track_of, self.people = self._track_of, {}, {}
        holders: dict[Track, list[tuple[int, str]]] = defaultdict(list)
        sources = self._labels.select("source", pl.col("sensor").str.strip_chars(), "t_ms")
        for (source, sensor, first_ms), person in zip(
            sources.iter_rows(), people_of(self._labels), strict=True
        ):
            others = holders[Track(person.team, person.id)]
            if (
                sensor
                and source not in known
                and any(
                    own != sensor and last_ms.get(other, DAWN) >= first_ms for other, own in others
                )
            ):
                self._own_ids[source] = sensor
            track = self._track_of[source] = Track(
                person.team, self._own_ids.get(source, person.id)
            )
            holders[track].append((source, sensor))
            self.people.setdefault(track, replace(person, id=track.player))


def clock_of(t_ms: Ints) -> Ints:
    """The source's clock as each row is written, from the first at which it can be told."""
    return pl.Series(t_ms).rolling_median(LAST_ROWS).drop_nulls().cast(pl.Int64).to_numpy()


def falls(clock: Ints) -> Iterator[int]:
    """Where a clock goes back and stays, unlike one that strays ahead or has some late rows."""
    jumps = (np.flatnonzero(np.abs(np.diff(clock)) > MAX_DISORDER_MS) + 1).tolist()
    if not jumps:
        return
    reached_ms = clock[jumps[0] - 1]
    for first, stop in pairwise([*jumps, len(clock)]):
        own, last = clock[first:stop], stop == len(clock)
        if own[0] < reached_ms - MAX_DISORDER_MS:
            if last or own[-1] >= reached_ms or abs(clock[stop] - reached_ms) > MAX_DISORDER_MS:
                reached_ms = own[-1]
                yield first
        elif own[0] <= reached_ms + MAX_DISORDER_MS or len(np.unique(own)) > STRAY_INSTANTS:
            reached_ms = own[-1]


def _seniority(own: pl.DataFrame) -> tuple[int, list[str]]:
    """First come, first served: unlike the count of rows, that is the same after a restart."""
    first = own.row(0, named=True)
    return first["t_ms"], [first[label] or "" for label in LABELS]
