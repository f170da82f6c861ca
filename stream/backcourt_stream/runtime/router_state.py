"""What the router keeps of its matches, in the form in which a checkpoint stores it."""

from collections.abc import Callable

from msgspec import Struct, field
from msgspec.structs import replace

from backcourt_models.records import Correction, MatchEnd, MatchStart, Record
from backcourt_stream.runtime.control_records import IdleTimer
from backcourt_stream.runtime.succession import Opening, goes_on, is_next_match, time_of
from backcourt_stream.sources.clock import NEVER, SourceClock

MAX_CLOSED_MATCHES = 1000
"""How many closed matches are remembered. It is as many as may be open."""


class AnalyzerRun(Struct):
    """One analyzer's pass over a match. Clients start afresh with each run.

    A session usually has one. It has another if its start comes late, or if it goes on after it
    was abandoned.
    """

    name: str
    """The place in the input at which it began, or UNANNOUNCED."""
    start: MatchStart
    model: str | None
    """Its model's hash. It keeps that model if the router changes to one for another sport."""
    records: int = 0
    clock: SourceClock = field(default_factory=SourceClock)
    timeline: dict[str, int] = field(default_factory=dict)
    """The CRC of each event and period mark as last sent, by which a repeat is known."""
    early: list[bytes] = field(default_factory=list)
    """The records so far of a match that has had no start. It is emptied if they are too many."""
    early_bytes: int = 0
    opening: Opening = field(default_factory=Opening)

    def implied_by(self, record: Record, is_played_out: Callable[[], bool]) -> list[Record]:
        """Return what must come before a record, if that is of the next match under this id."""
        if isinstance(record, MatchStart):
            latest_ms, full_time = self.clock.now_ms, "end 2" in self.timeline
            if is_next_match(self.start, record, latest_ms=latest_ms, full_time=full_time):
                return [MatchEnd(match=record.match)]
        elif self.opening.begins_next_match(record, self.clock, is_played_out):
            start = self.opening.start or self.start
            return [MatchEnd(match=record.match), start, *self.opening.records]
        return []


class ClosedMatches(Struct):
    """The latest matches that have ended, were abandoned, or whose start was refused."""

    starts: dict[str, MatchStart | None] = field(default_factory=dict)
    """By id, oldest first. Only one that a later record may open again keeps its start."""
    silent_at_ms: dict[str, int] = field(default_factory=dict)
    """The time of the last frame of each abandoned match that had any."""

    def add(self, match: str, start: MatchStart | None = None, silent_at_ms: int = NEVER) -> None:
        self._forget(match)
        self.starts[match] = start
        if silent_at_ms != NEVER:
            self.silent_at_ms[match] = silent_at_ms
        if len(self.starts) > MAX_CLOSED_MATCHES:
            self._forget(next(iter(self.starts)))

    def implied_by(self, record: Record) -> list[Record]:
        """Return a start for a record that is of the next match under an abandoned one's id.

        The source's axes and sport still hold, but its teams may be others.
        """
        start, silent_at_ms = self.starts.get(record.match), self.silent_at_ms.get(record.match)
        if start is None or silent_at_ms is None:
            return []
        if isinstance(record, MatchStart | MatchEnd | Correction) or goes_on(record, silent_at_ms):
            return []
        return [replace(start, t_ms=time_of(record), teams=(), roster=())]

    def _forget(self, match: str) -> None:
        self.starts.pop(match, None)
        self.silent_at_ms.pop(match, None)


class SavedRouter(Struct):
    """A router's state between two records, as a checkpoint stores it."""

    model: str | None
    open: list[tuple[AnalyzerRun, bytes]]
    closed: dict[str, MatchStart | None]
    idle_timer: IdleTimer = field(default_factory=IdleTimer)
    silent_at_ms: dict[str, int] = field(default_factory=dict)

    @property
    def models(self) -> set[str]:
        """The hashes of the models that it needs."""
        return set(filter(None, (self.model, *(run.model for run, _ in self.open))))
