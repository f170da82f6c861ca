"""The periods, the clock and the score."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from backcourt_models.messages import MatchState
from backcourt_models.records import Period, ScoutEvent
from backcourt_models.sport import Sport

EXTRA_TIME_MS = 300_000
"""The length of each period after the regular ones, in both sports."""
CLOCK_RUNS = {"timeout": False, "clock_stop": False, "timeout_over": True, "clock_start": True}
"""Whether the clock runs after an event of these kinds."""
AT_ANY_TIME = ("other", "suspension", "disqualification", "keeper_on", "keeper_off")
"""Events that say nothing of whether the clock runs."""


@dataclass
class Scoreboard:
    """What the hall's scoreboard would show, as far as the records tell."""

    has_periods: bool
    spans: dict[int, tuple[int, int | None]] = field(default_factory=dict)
    """Each period's start and end on the positions' clock."""
    clock_ms: int | None = None
    clock_at_ms: int = 0
    """When the clock showed `clock_ms`."""
    running: bool = False
    shown: MatchState | None = None

    @property
    def period(self) -> int | None:
        """The latest period that has started."""
        return max(self.spans, default=None)

    def in_play(self, t_ms: int) -> bool:
        """Whether an instant is in a period. Where periods are not known, every instant is."""
        for start, end in reversed(self.spans.values()):
            if start <= t_ms and (end is None or t_ms <= end):
                return True
        return not self.has_periods

    def clock(self, t_ms: int) -> int | None:
        """The match clock at an instant."""
        if self.clock_ms is None or not self.running:
            return self.clock_ms
        return max(self.clock_ms + t_ms - self.clock_at_ms, 0)

    def mark(self, period: Period, t_ms: int, sport: Sport) -> None:
        """Start or end a period at `t_ms`."""
        self.has_periods = True
        start, end = self.spans.get(period.number, (None, None))
        if period.phase == "start":
            self.spans[period.number] = (t_ms if start is None else start, end)
            if start is None and period.number == self.period:
                regular = min(period.number - 1, sport.periods)
                played = regular * sport.period_ms + (period.number - 1 - regular) * EXTRA_TIME_MS
                self._set(played, t_ms, running=True)
        elif end is None:
            self.spans[period.number] = (t_ms if start is None else start, t_ms)
            if period.number == self.period:
                self._set(self.clock(t_ms), t_ms, running=False)

    def read(self, event: ScoutEvent, t_ms: int) -> None:
        """Take the clock from an event that happened at `t_ms`, unless a later one has set it."""
        if event.deleted or t_ms < self.clock_at_ms or not self.in_play(t_ms):
            return
        if event.clock_ms is not None or event.kind in CLOCK_RUNS:
            clock_ms = self.clock(t_ms) if event.clock_ms is None else event.clock_ms
            running = self.running if event.kind in AT_ANY_TIME else True
            self._set(clock_ms, t_ms, running=CLOCK_RUNS.get(event.kind, running))

    def _set(self, clock_ms: int | None, t_ms: int, *, running: bool) -> None:
        self.clock_ms, self.clock_at_ms, self.running = clock_ms, t_ms, running

    def show(self, state: MatchState) -> list[MatchState]:
        """Return the state as the next revision, or nothing if clients already have it."""
        if self.shown is not None:
            elapsed = (state.t_ms - self.shown.t_ms) * self.shown.running
            expected = None if self.shown.clock_ms is None else self.shown.clock_ms + elapsed
            if state == replace(self.shown, t_ms=state.t_ms, clock_ms=expected, revision=0):
                return []
            state = replace(state, revision=self.shown.revision + 1)
        self.shown = state
        return [state]
