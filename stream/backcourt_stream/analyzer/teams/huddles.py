"""Tell a time-out from the players' places: they leave the play, and gather at the benches."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from backcourt_models.messages import TimeOut

BENCH_DEPTH, BENCH_REACH = 4.5, 13.0
"""A player is at a bench within so many metres of a side line, and of the centre line."""
SPREAD, GATHERED, DISPERSED = 0.3, 0.8, 0.5
"""The share of the players who are at a bench or off the court: at most in play, at least when a
time-out begins, and at most when it is over."""
SHOWN_MS = 15_000
"""How long the teams must have gathered before it is told."""
SHORTEST_MS, LONGEST_MS = 30_000, 150_000
"""A time-out has a minute. A shorter gathering is a drink, and a longer one a break."""
MAX_KEPT = 100


@dataclass
class Huddles:
    """The time-outs that the tracking shows. Only the team that has the ball may call one."""

    match: str
    over: list[TimeOut] = field(default_factory=list)
    line_up: list[int] = field(default_factory=list)
    """The slots that were on court at the last look that showed play."""
    called: tuple[int, int | None, str] | None = None
    """The time, the match clock and the attackers at that look."""
    gathered_ms: int | None = None
    running: TimeOut | None = None

    def note_play(self, slots: list[int], t_ms: int, clock_ms: int | None, team: str) -> None:
        self.line_up, self.called = slots, (t_ms, clock_ms, team)

    def cancel(self) -> None:
        """Forget the present gathering, and any other before play is seen again."""
        self.called = self.gathered_ms = self.running = None

    def look(self, t_ms: int, at_bench: float) -> None:
        """Take the share of the line-up that is at a bench or off the court."""
        if self.called is None or (self.gathered_ms is None and at_bench < GATHERED):
            return
        if self.gathered_ms is None:
            self.gathered_ms = t_ms
        lasted_ms, (called_ms, clock_ms, team) = t_ms - self.gathered_ms, self.called
        if at_bench <= DISPERSED or lasted_ms > LONGEST_MS:
            if self.running and SHORTEST_MS <= lasted_ms <= LONGEST_MS:
                self.over = [*self.over[-MAX_KEPT:], replace(self.running, end_ms=t_ms)]
            self.cancel()
        elif lasted_ms >= SHOWN_MS and self.running is None:
            self.running = TimeOut(
                id="",
                match=self.match,
                t_ms=called_ms,
                team=team,
                clock_ms=clock_ms,
                source="tracking",
            )
