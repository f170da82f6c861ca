"""Give times on the positions' clock to a log that has only the match clock."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import batched, pairwise

import numpy as np
from msgspec.structs import replace

from backcourt_models.arrays import Doubles
from backcourt_models.errors import InputError
from backcourt_models.messages import Shot
from backcourt_models.records import Frames, MatchEnd, MatchStart, Period, Record, ScoutEvent
from backcourt_models.sport import HANDBALL
from backcourt_stream.analyzer import MatchAnalyzer
from backcourt_stream.analyzer.scout.reconciler import MAX_SHOTS
from backcourt_stream.sources.clock import NEVER
from backcourt_stream.sources.events.alignment import ENOUGH, align
from backcourt_stream.sources.events.match_clock import EXTRA_TIME_MS, played_before

STANDS_MS = {"timeout": 60_000, "clock_stop": 15_000}
"""How long the clock usually stands at an entry of these kinds."""
BREAK_MS = 600_000
"""The usual break between two periods."""
UNLOGGED = 0.05
"""For how long the clock may stand without an entry, as a share of the time that it runs."""
MARGIN_MS = 2000
"""A period is widened by this much at both ends, since a scout reads the clock a little late."""
COMPLETE = 0.15
"""A log is complete if the shots that it lacks are at most this share of its entries."""
CLEAR_MS = 8000
"""How far a period is kept from a throw that is taken for a warm-up's."""
HALF_SHOTS = 3
"""So many shots at the other ends show that a new half has begun. Fewer may be wrongly paired."""


class ShotDetector:
    """Finds every throw at a goal. One endless period keeps those of the warm-up and the break."""

    def __init__(self, start: MatchStart) -> None:
        self.last_ms = NEVER
        """The time of the latest frame that it has had."""
        self._analyzer = MatchAnalyzer(replace(start, has_periods=True))
        self._shots: dict[int, Shot] = {}
        self._end = MatchEnd(match=start.match)

    @property
    def shots(self) -> list[Shot]:
        return [self._shots[t_ms] for t_ms in sorted(self._shots)]

    def take(self, parts: Sequence[Frames], *, final: bool) -> None:
        """Look at the next frames. Unless they are `final`, a shot at their end is yet to show."""
        records: list[Record] = [*parts, self._end] if final else [*parts]
        if parts and self.last_ms == NEVER:
            opening_ms = parts[0].t_ms.item(0)
            records.insert(
                0, Period(match=self._end.match, t_ms=opening_ms, number=1, phase="start")
            )
        self.last_ms = parts[-1].t_ms.item(-1) if parts else self.last_ms
        messages = (message for record in records for message in self._analyzer.push(record))
        self._shots |= {message.t_ms: message for message in messages if isinstance(message, Shot)}


def place(
    match: str,
    shots: Sequence[Shot],
    events: Sequence[ScoutEvent],
    whistles: dict[tuple[int, bool], int],
) -> tuple[list[ScoutEvent], list[Period]]:
    """Return the events and the periods on the positions' clock.

    Every event has a period and a clock, and `whistles` has the clock at each period's start
    (True) and end that was logged. A shot event takes the time of the shot that it is aligned with.
    The other entries are put between those. Raises InputError if the two sources do not fit.
    """
    entries: list[tuple[int, int, int, ScoutEvent | None]] = []
    for number, (start_ms, end_ms) in _bounds(events, whistles).items():
        entries += [(number, start_ms, -1, None), (number, end_ms, len(events), None)]
    entries += [(e.period or 1, e.clock_ms or 0, order, e) for order, e in enumerate(events)]
    entries.sort(key=lambda entry: entry[:3])

    stands = [STANDS_MS.get(e.kind, 0) if e else BREAK_MS * (n > 0) for _, _, n, e in entries]
    stood_ms = np.cumsum([0.0, *stands[:-1]])
    thrown = {row: e for row, (*_, e) in enumerate(entries) if e and e.kind == "shot"}
    rows = list(thrown)
    if max(len(rows), len(shots)) > MAX_SHOTS:
        raise InputError(f"events on the match clock are aligned with at most {MAX_SHOTS} shots")
    scouted = list(thrown.values())
    pairs, fit = align(scouted, stood_ms[rows], shots)
    if fit < ENOUGH:
        raise InputError(
            f"the events have only the match clock, and their {len(rows)} shots do not fit the "
            f"{len(shots)} that the positions show: they are of another match, or the ball is "
            "not tracked. Give them times in a column t_ms, or leave them out"
        )
    half_ms = _unmarked_half_time([(scouted[event], shots[shot]) for event, shot in pairs])
    if half_ms and any(e.period == 1 and (e.clock_ms or 0) > half_ms for e in events):
        events = [
            replace(e, period=2) if e.period == 1 and (e.clock_ms or 0) > half_ms else e
            for e in events
        ]
        return place(match, shots, events, {(1, False): half_ms, (2, True): half_ms})
    anchors = {rows[event]: shots[shot].t_ms for event, shot in pairs}
    times = _interpolated(np.array([entry[1] for entry in entries], float), stood_ms, anchors)

    placed = [replace(e, t_ms=t) for t, (*_, e) in zip(times, entries, strict=True) if e]
    edges = [row for row, (*_, event) in enumerate(entries) if event is None]
    unlogged = [shot.t_ms for shot in shots if shot.t_ms not in anchors.values()]
    periods: list[Period] = []
    for first, last in batched(edges, 2, strict=True):
        start_ms, end_ms = _narrowed(times[first : last + 1], unlogged)
        start_ms = max([start_ms, *(period.t_ms for period in periods)])
        start = Period(match=match, t_ms=start_ms, number=entries[first][0], phase="start")
        periods += [start, replace(start, t_ms=max(start_ms, end_ms), phase="end")]
    return placed, periods


def _unmarked_half_time(pairs: Sequence[tuple[ScoutEvent, Shot]]) -> int | None:
    """The clock at which the teams change ends, if they do so within the log's first period.

    Nothing else shows the break between short halves, if the clock runs on and no period is named.
    """
    pairs = [(event, shot) for event, shot in pairs if event.period in (1, 2)]
    if len(pairs) < 2 * HALF_SHOTS:
        return None
    ends = [(shot.x > HANDBALL.length / 2) == (shot.team == pairs[0][1].team) for _, shot in pairs]
    # By how many shots a change of ends after each one fits better than no change.
    balance = np.cumsum(np.where(ends, 1, -1))
    gains = (abs(2 * balance - balance[-1]) - abs(balance[-1])) // 2
    # A throw from a team's own half seems to be at the other end. The longer stop breaks that tie.
    stood_ms = np.diff([shot.t_ms - (event.clock_ms or 0) for event, shot in pairs], append=0)
    likeliest = np.flatnonzero(gains == gains.max())
    last = int(likeliest[stood_ms[likeliest].argmax()])
    misplaced = sum(event.period == 1 for event, _ in pairs[last + 1 :])
    if gains[last] < HALF_SHOTS or not misplaced:
        return None
    before_ms, after_ms = (event.clock_ms or 0 for event, _ in pairs[last : last + 2])
    # Halves last a round time, but the scout may read the clock after the whistle.
    for unit_ms in (EXTRA_TIME_MS, 60_000, 1) if misplaced >= HALF_SHOTS else (EXTRA_TIME_MS,):
        if (round_ms := (after_ms - 1) // unit_ms * unit_ms) >= before_ms - CLEAR_MS:
            return max(round_ms, before_ms)
    return None


def _narrowed(times: list[int], unlogged: list[int]) -> tuple[int, int]:
    """Return a period's start and end, given the estimated times of these and of its entries.

    If the scout has nearly all shots of the period, those that he lacks before his first entry or
    after his last are a warm-up's, and the estimates must stop short of them.
    """
    start_ms, first_ms, last_ms, end_ms = times[0], times[1], times[-2], times[-1]
    if sum(first_ms < t_ms < last_ms for t_ms in unlogged) <= COMPLETE * (len(times) - 2):
        start_ms = max([start_ms, *(t + CLEAR_MS for t in unlogged if t < first_ms - 2 * CLEAR_MS)])
        end_ms = min([end_ms, *(t - CLEAR_MS for t in unlogged if t > last_ms + 2 * CLEAR_MS)])
    return start_ms - MARGIN_MS, end_ms + MARGIN_MS


def _bounds(
    events: Sequence[ScoutEvent], whistles: dict[tuple[int, bool], int]
) -> dict[int, tuple[int, int]]:
    """The clock at each period's start and end. Short halves last a multiple of five minutes."""
    clocks = defaultdict(list)
    for event in events:
        clocks[event.period or 1].append(event.clock_ms or 0)
    starts = {number: played_before(number) for number in clocks}
    lengths = {number: played_before(number + 1) - starts[number] for number in clocks}
    if clocks.keys() >= {1, 2}:
        if min(clocks[2]) < starts[2]:
            starts[2] = max(min(clocks[2]) // EXTRA_TIME_MS * EXTRA_TIME_MS, max(clocks[1]))
            lengths[1] = lengths[2] = starts[2]
        else:
            longest_ms = max(max(clocks[half]) - starts[half] for half in (1, 2))
            lengths[1] = lengths[2] = min(longest_ms + -longest_ms % EXTRA_TIME_MS, lengths[1])
    return {
        number: (
            min(whistles.get((number, True), starts[number]), *times),
            max(whistles.get((number, False), starts[number] + lengths[number]), *times),
        )
        for number, times in clocks.items()
    }


def _interpolated(clock_ms: Doubles, stood_ms: Doubles, anchors: dict[int, int]) -> list[int]:
    """Return a time for every entry, given those of some.

    Between two of those, the time for which the clock stood is shared among the logged stops. A
    little goes to the running time too, since it may have stood unlogged.
    """
    run_ms = np.cumsum(np.diff(clock_ms, prepend=clock_ms[0]).clip(0))
    # Halves of 10 minutes that both start at 0:00 leave a jump in the clock, which is no play.
    run_ms -= np.cumsum(np.diff(run_ms, prepend=0) * (np.diff(stood_ms, prepend=0) == BREAK_MS))
    rows, usual_ms = sorted(anchors), run_ms + stood_ms
    times = usual_ms + (anchors[rows[0]] - usual_ms[rows[0]])
    times[rows[-1] :] = usual_ms[rows[-1] :] + (anchors[rows[-1]] - usual_ms[rows[-1]])
    for first, last in pairwise(rows):
        span = slice(first, last + 1)
        ran, stood = run_ms[span] - run_ms[first], stood_ms[span] - stood_ms[first]
        weights = stood + UNLOGGED * ran + np.arange(len(ran))
        extra_ms = anchors[last] - anchors[first] - ran[-1]
        estimates = anchors[first] + ran + extra_ms * weights / weights[-1]
        times[span] = estimates.clip(anchors[first], anchors[last])
    return list(map(round, np.maximum.accumulate(times).tolist()))
