"""What the router keeps of its matches, in the form in which a checkpoint stores it."""

from msgspec import Struct, field

from backcourt_models.records import MatchStart, Record
from backcourt_stream.runtime.control_records import IdleTimer
from backcourt_stream.runtime.succession import is_next_match
from backcourt_stream.sources.clock import SourceClock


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

    def gives_way_to(self, record: Record) -> bool:
        """Return whether a record is the start of the next match under this one's id."""
        return isinstance(record, MatchStart) and is_next_match(
            self.start, record, latest_ms=self.clock.now_ms, full_time="end 2" in self.timeline
        )


class SavedRouter(Struct):
    """A router's state between two records, as a checkpoint stores it."""

    model: str | None
    open: list[tuple[AnalyzerRun, bytes]]
    closed: dict[str, MatchStart | None]
    idle_timer: IdleTimer = field(default_factory=IdleTimer)

    @property
    def models(self) -> set[str]:
        """The hashes of the models that it needs."""
        return set(filter(None, (self.model, *(run.model for run, _ in self.open))))
