"""Sorts rows of positions and a scout's entries by the clock that they were written on.

A source's clock may restart, as some do for the second half. Rows of two clocks must not be
gathered into the same frames, so they are kept apart here. `clock.SourceClock` then decides whether
the later frames are repeats or a new clock, and by how much their times are shifted.
"""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from itertools import islice, pairwise

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from backcourt_models.arrays import Doubles, Floats, Ints
from backcourt_models.records import MAX_TRACKS
from backcourt_stream.sources.clock import JUMP_MS, NEVER
from backcourt_stream.sources.events.scout_log import ScoutLog

LAST_ROWS = 5
"""The source's clock is the median of this many rows, so that one wild stamp cannot move it."""
STRAY_INSTANTS = 10
"""Rows that leap ahead for no more instants than this are strays."""
MAX_FALLS = 4 * MAX_TRACKS
"""A file that is sorted by player falls back once for each player and half. One that falls back
more often is in no order."""
SAME_INSTANT_MS, SAME_PLACE_M = 60, 1.0
"""Two readings of the same play agree within this, even if they interpolate to other instants."""
SAMPLE_ROWS, FEWEST_ROWS = 1000, 20
"""How many rows are compared to tell a new clock, at most and at least."""

Whistle = tuple[int, bool, int | None]


def clock_of(t_ms: Ints) -> Ints:
    """Return the source's clock at each row, from the first row at which it can be told."""
    return pl.Series(t_ms).rolling_median(LAST_ROWS).drop_nulls().cast(pl.Int64).to_numpy()


def falls(t_ms: Ints) -> Iterator[int]:
    """Yield the rows at which time falls back and stays there, unlike for stray or late rows."""
    if np.diff(t_ms).min(initial=0) >= -JUMP_MS:
        return
    clock = clock_of(t_ms)
    jumps = (np.flatnonzero(np.abs(np.diff(clock)) > JUMP_MS) + 1).tolist()
    reached_ms = clock[jumps[0] - 1] if jumps else 0
    for first, stop in pairwise([*jumps, len(clock)]):
        own, last = clock[first:stop], stop == len(clock)
        if own[0] < reached_ms - JUMP_MS:
            if last or own[-1] >= reached_ms or abs(clock[stop] - reached_ms) > JUMP_MS:
                reached_ms = own[-1]
                yield first + LAST_ROWS // 2
        elif own[0] <= reached_ms + JUMP_MS or len(np.unique(own)) > STRAY_INSTANTS:
            reached_ms = own[-1]


def is_other_play(distances: Floats | Doubles) -> bool:
    """Return whether objects are too far from where they were before for a repeat of that play.

    The bench sits where it sat, so a quarter who are elsewhere is enough.
    """
    return bool(4 * np.count_nonzero(distances > SAME_PLACE_M) >= len(distances))


def split_by_clock(rows: pl.DataFrame) -> list[pl.DataFrame]:
    """Split a finished file's rows of `t_ms`, `x`, `y` and `source` into those of each clock.

    A file need not be sorted, so rows that fall back begin a new clock only if they show other
    play at times that the same sensors have already had.
    """
    cuts = list(islice(falls(rows["t_ms"].to_numpy()), MAX_FALLS))
    if len(cuts) in (0, MAX_FALLS):
        return [rows]
    clocks: list[list[pl.DataFrame]] = [[]]
    latest: dict[int, int] = {}  # The latest clock of each source.
    for first, stop in pairwise([0, *cuts, len(rows)]):
        part = rows[first:stop]
        sources = part["source"].unique().to_list()
        number = max(latest.get(source, 0) for source in sources)
        if not latest.keys().isdisjoint(sources):
            number += _contradicts(part, pl.concat(clocks[number]))
        if number == len(clocks):
            clocks.append([])
        clocks[number].append(part)
        latest |= dict.fromkeys(sources, number)
    return [pl.concat(parts) for parts in clocks]


def _contradicts(rows: pl.DataFrame, earlier: pl.DataFrame) -> bool:
    def overlapping(own: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
        span = pl.col("t_ms").is_between(other["t_ms"].min(), other["t_ms"].max())
        return own.filter(span).drop_nulls()

    sample = overlapping(rows, earlier)
    sample = sample.sample(min(SAMPLE_ROWS, len(sample)), seed=0).sort("t_ms")
    if len(sample) < FEWEST_ROWS:
        return False
    pairs = sample.join_asof(
        overlapping(earlier, rows).sort("t_ms"),
        on="t_ms",
        by="source",
        strategy="nearest",
        tolerance=SAME_INSTANT_MS,
        check_sortedness=False,
    ).drop_nulls()
    distances = np.hypot(*((pairs[a] - pairs[f"{a}_right"]).to_numpy() for a in "xy"))
    return len(distances) >= FEWEST_ROWS and is_other_play(distances)


class Clock(Struct, frozen=True):
    """One of a source's clocks. The scout's entries that are on no earlier clock are on it."""

    shift_ms: int = 0
    """Added to the source's times, it gives the match's."""
    first_ms: int = NEVER
    """The match's time at which it took over."""
    earlier_events: frozenset[str] = frozenset()
    earlier_whistles: tuple[Whistle, ...] = ()


def next_clock(
    clock: Clock, before: Sequence[Clock], log: ScoutLog | None, sent: Set[str] = frozenset()
) -> Clock:
    """Tell a new clock which entries stay on earlier ones. Events that were `sent` always do."""
    if log is None:
        return replace(clock, earlier_events=frozenset(sent))
    head = before_restart(on_match_clock(log, before))
    return replace(
        clock,
        earlier_events=frozenset(sent | {event.id for event, _ in head.events}),
        earlier_whistles=tuple(log.whistles[: len(head.whistles)]),
    )


def across_restarts(log: ScoutLog, restarts: Sequence[Clock]) -> ScoutLog:
    """Put a finished log on the match's clock, given the clocks that followed the first."""
    clocks = [Clock()]
    for clock in restarts:
        clocks.append(next_clock(clock, clocks, log))
    return on_match_clock(log, clocks) if restarts and not log.clock_only else log


def on_match_clock(log: ScoutLog, clocks: Sequence[Clock]) -> ScoutLog:
    """Shift each of the scout's entries by as much as the positions of its clock."""
    events, whistles, seen = [], [], Counter[Whistle]()
    for event, who in log.events:
        own = next(c for c in reversed(clocks) if event.id not in c.earlier_events)
        events.append((replace(event, t_ms=event.t_ms + own.shift_ms), who))
    for whistle in log.whistles:
        seen[whistle] += 1  # Both halves may start at 0.
        own = next(c for c in reversed(clocks) if c.earlier_whistles.count(whistle) < seen[whistle])
        whistles.append((whistle[0] + own.shift_ms, *whistle[1:]))
    return dataclasses.replace(log, events=events, whistles=whistles)


def restarts_by_whistle(log: ScoutLog) -> bool:
    """Return whether each period ends after its start, and one starts before the last has ended."""
    orderly = all(a[0] < b[0] for a, b in pairwise(log.whistles) if a[1] and not b[1])
    return orderly and _whistles_so_far(log) < len(log.whistles) and log.whistles[0][1]


def before_restart(log: ScoutLog) -> ScoutLog:
    """Return the entries up to where the times, in the order of the file, begin again."""
    firsts: dict[str, int] = {}
    for event, _ in log.events:
        firsts.setdefault(event.id, event.t_ms)
    drops = [before - after for before, after in pairwise(firsts.values())]
    # The smaller drops are events that the scout added late.
    least = max(max(drops, default=0) // 2, JUMP_MS)
    count = next((index + 1 for index, drop in enumerate(drops) if drop > least), len(firsts))
    kept = set(list(firsts)[:count])
    events = [(event, who) for event, who in log.events if event.id in kept]
    return dataclasses.replace(log, events=events, whistles=log.whistles[: _whistles_so_far(log)])


def _whistles_so_far(log: ScoutLog) -> int:
    for index, (before, (t_ms, starts, _)) in enumerate(pairwise(log.whistles), 1):
        if starts and t_ms < before[0] - JUMP_MS:
            return index
    return len(log.whistles)
