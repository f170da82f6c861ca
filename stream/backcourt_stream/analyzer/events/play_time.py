"""When the match was being played, as the tracking shows it, for want of any periods.

Until a match is first seen, the recording may be practice, so everything in it counts. When play
does start, what came before was the warm-up, and is retracted.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from backcourt_models.attack import AttackTracks
from backcourt_models.messages import AttackSpan, Message, Pass, Play, Possession
from backcourt_stream.analyzer.tracking.ring_buffers import NEVER

MAX_SPANS = 20
MAX_EARLY_MESSAGES = 5000
"""More than a warm-up of an hour gives. Beyond it, the oldest can no longer be retracted."""
MAX_EARLY_ATTACKS = 50
"""Pieces of 75 s that fill an hour. Beyond it, the oldest are archived as practice."""


@dataclass
class PlayTime:
    """The latest spans of play, and what was found before the first."""

    spans: list[tuple[int, int | None]] = field(default_factory=list)
    """The start and the end of each. The one that is running has no end."""
    early_messages: dict[str, int] = field(default_factory=dict)
    """The id and time of each message that was sent before any play. Shots are not listed."""
    early_attacks: list[AttackTracks] = field(default_factory=list)
    """What is kept from the archive for as long as it may be a warm-up."""

    def covers(self, t_ms: int) -> bool:
        """Whether an instant is in play. Before any play was seen, every instant is."""
        for start_ms, end_ms in reversed(self.spans):
            if start_ms <= t_ms:
                return end_ms is None or t_ms <= end_ms
        return not self.spans

    def total_ms(self, now_ms: int) -> int:
        """How long the spans have lasted. One that began before anything was seen is left out."""
        spans = (span for span in self.spans if span[0] != NEVER)
        return sum((now_ms if end_ms is None else end_ms) - start_ms for start_ms, end_ms in spans)

    def start(self, t_ms: int) -> None:
        """Begin a span."""
        self.spans = [*self.spans[-MAX_SPANS:], (t_ms, None)]

    def stop(self, t_ms: int) -> None:
        """End the running span."""
        self.spans[-1] = (self.spans[-1][0], t_ms)

    def note_early(self, messages: Iterable[Message]) -> None:
        """Remember messages that will be retracted if they prove to be of a warm-up."""
        early = self.early_messages
        early |= {
            m.id: m.t_ms for m in messages if isinstance(m, Pass | Possession | AttackSpan | Play)
        }
        while len(early) > MAX_EARLY_MESSAGES:
            del early[next(iter(early))]
