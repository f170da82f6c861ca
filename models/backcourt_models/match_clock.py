"""The period and the match clock at any earlier time of a match."""

from bisect import bisect_right
from collections.abc import Sequence

from backcourt_models.messages import MatchState

CLOCK_SLACK_MS = 60_000
"""A late entry sets the match clock back by less than this."""


class MatchClock:
    """Reads every revision of a match's state, oldest first.

    A revision comes as late as the scout's entry that caused it. The answers allow for that.
    """

    def __init__(self, states: Sequence[MatchState]) -> None:
        self._states = _with_true_clocks(states)
        self._times = [state.t_ms for state in self._states]
        self.throw_offs_ms = {s.period: s.t_ms for s in reversed(states) if s.phase == "play"}
        """When each period was first known to be under way, which is as late as the scout is."""

    def period_and_clock(self, t_ms: int) -> tuple[int | None, int | None]:
        """Return the period and the match clock at an instant of play. Either may be unknown."""
        index = bisect_right(self._times, t_ms)
        before = self._states[index - 1] if index else None
        after = self._states[index] if index < len(self._states) else None
        if after and after.phase == "play" and _is_past(before, after, t_ms):
            # The scout had not yet logged the start of the period.
            early_ms = after.t_ms - t_ms
            return after.period, after.clock_ms and max(after.clock_ms - early_ms, 0)
        if before is None or before.clock_ms is None:
            return before.period if before else None, None
        clock_ms = before.clock_ms + (t_ms - before.t_ms) * before.running
        if after and after.clock_ms is not None:  # the clock may have stopped before it was logged
            clock_ms = min(clock_ms, after.clock_ms)
        return before.period, clock_ms


def _with_true_clocks(states: Sequence[MatchState]) -> list[MatchState]:
    """Leave out the revisions whose clock was only assumed, until the scout first read it."""
    kept: list[MatchState] = []
    for state in states:
        while kept and kept[-1].period == state.period and state.clock_ms is not None:
            if (kept[-1].clock_ms or 0) - state.clock_ms <= CLOCK_SLACK_MS:
                break
            kept.pop()
        kept.append(state)
    return kept


def _is_past(before: MatchState | None, after: MatchState, t_ms: int) -> bool:
    """Whether an instant belongs to the period that `after` is the first to show."""
    if before is None or before.phase == "warm-up":
        return True
    return before.phase == "break" and after.t_ms - t_ms < t_ms - before.t_ms
