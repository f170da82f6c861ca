"""An export's clock may begin again, say for the second half. The match's own keeps rising."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from backcourt_offline.readers.events import ScoutLog
from backcourt_stream.source_clock import JUMP_MS

Whistle = tuple[int, bool, int | None]


class Clock(Struct, frozen=True):
    """One of the export's clocks. The scout's entries that are on no earlier one are on it."""

    shift_ms: int = 0
    """Added to the export's times, it gives the match's."""
    first_ms: int = -(2**60)
    """When it took over, on the match's clock."""
    earlier_events: frozenset[str] = frozenset()
    earlier_whistles: tuple[Whistle, ...] = ()


def on_match_clock(log: ScoutLog, clocks: Sequence[Clock]) -> ScoutLog:
    """Shift each of the scout's entries as its clock's positions are."""
    events, whistles, seen = [], [], Counter[Whistle]()
    for event, who in log.events:
        own = next(c for c in reversed(clocks) if event.id not in c.earlier_events)
        events.append((replace(event, t_ms=event.t_ms + own.shift_ms), who))
    for whistle in log.whistles:
        seen[whistle] += 1  # both halves may start at 0
        own = next(c for c in reversed(clocks) if c.earlier_whistles.count(whistle) < seen[whistle])
        whistles.append((whistle[0] + own.shift_ms, *whistle[1:]))
    return dataclasses.replace(log, events=events, whistles=whistles)


def restarts_by_whistle(log: ScoutLog) -> bool:
    """Whether each period ends after its start, and one starts before the last has ended."""
    orderly = all(a[0] < b[0] for a, b in pairwise(log.whistles) if a[1] and not b[1])
    return orderly and _whistles_so_far(log) < len(log.whistles) and log.whistles[0][1]


def before_restart(log: ScoutLog) -> ScoutLog:
    """Leave out the entries from where the times, in the file's order, begin again."""
    firsts: dict[str, int] = {}
    for event, _ in log.events:
        firsts.setdefault(event.id, event.t_ms)
    falls = [before - after for before, after in pairwise(firsts.values())]
    # The smaller ones are events that the scout added late.
    least = max(max(falls, default=0) // 2, JUMP_MS)
    count = next((index + 1 for index, fall in enumerate(falls) if fall > least), len(firsts))
    kept = set(list(firsts)[:count])
    events = [(event, who) for event, who in log.events if event.id in kept]
    return dataclasses.replace(log, events=events, whistles=log.whistles[: _whistles_so_far(log)])


def _whistles_so_far(log: ScoutLog) -> int:
    for index, (before, (t_ms, starts, _)) in enumerate(pairwise(log.whistles), 1):
        if starts and t_ms < before[0] - JUMP_MS:
            return index
    return len(log.whistles)
