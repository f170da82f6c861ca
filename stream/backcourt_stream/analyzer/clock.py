"""Tell a source whose clock was set back from one that sends old frames again.

Both bring frames that seem late. A checksum of one frame in every few seconds settles it: a
repeat has the same places at the same time, and a new clock has not.
"""

import math

from backcourt_models.arrays import Floats
from backcourt_stream.analyzer.memory import NEVER, Memory, inlined, step
from backcourt_stream.analyzer.resample import BRIDGE_MS

PROBE_EVERY_MS = 5000
STEADY_MS = 2000
"""Late frames must have followed each other for this long to be a clock."""
LEAP_MS = 60_000
"""A clock that leaps ahead by this much and then returns was wrong meanwhile."""
LONG_BEFORE_MS = 1_800_000
"""Frames from this long before the match's first are no backlog of its warm-up."""


@step
def _checksum(samples: Floats) -> int:
    total = 0
    for column in range(len(samples)):
        for axis in range(2):
            if abs(samples[column, axis]) < 1e6:
                total += math.floor(samples[column, axis] * 1000.0)
    return total


@inlined
def match_time(memory: Memory, t_ms: int, samples: Floats) -> int:
    """A frame's time on a clock that carries on where the source's was set back."""
    cursor, period = memory.cursor[0], t_ms // PROBE_EVERY_MS
    probe = memory.probes[period % len(memory.probes)]
    probed = probe.taken and probe.t_ms // PROBE_EVERY_MS == period
    if t_ms + cursor.shift_ms >= cursor.raw_ms - BRIDGE_MS:
        if cursor.raw_ms != NEVER and t_ms + cursor.shift_ms > cursor.raw_ms + LEAP_MS:
            cursor.leap_from_ms, cursor.leap_to_ms = cursor.raw_ms - cursor.shift_ms, t_ms
        cursor.behind_ms = NEVER
        cursor.earliest_ms = min(cursor.earliest_ms, t_ms)
        if not probed:
            probe.taken, probe.t_ms, probe.checksum = True, t_ms, _checksum(samples)
        return int(t_ms + cursor.shift_ms)

    previous_ms, cursor.behind_ms = cursor.behind_ms, t_ms
    if not 0 <= t_ms - previous_ms <= BRIDGE_MS:
        cursor.behind_since_ms = t_ms
    differs = probed and previous_ms < probe.t_ms <= t_ms and probe.checksum != _checksum(samples)
    steady = t_ms - cursor.behind_since_ms >= STEADY_MS
    leapt_back = cursor.leap_from_ms < t_ms < cursor.leap_to_ms
    if steady and (differs or leapt_back or t_ms < cursor.earliest_ms - LONG_BEFORE_MS):
        cursor.shift_ms = cursor.raw_ms - cursor.behind_since_ms
        cursor.earliest_ms = cursor.leap_from_ms = cursor.leap_to_ms = t_ms
        for probe in memory.probes:
            probe.taken = False
    return int(t_ms + cursor.shift_ms)
