"""Puts frames, events and the line-up in one order, leaving out what the journal already has."""

from collections import deque
from collections.abc import Hashable, Iterator

from msgspec.structs import replace

from backcourt_models.recording import Entry, Recording
from backcourt_models.records import (
    BALL,
    Frames,
    Lineup,
    MatchStart,
    Period,
    Record,
    ScoutEvent,
)
from backcourt_stream.runtime import wire
from backcourt_stream.sources.frames import blocks


class RecordMerger:
    """Gives the records of `Recording.records`, for a recording that is still growing."""

    def __init__(self, earlier: list[Record]) -> None:
        """Go on after the records, other than frames, that were made before."""
        self.start: MatchStart | None = None
        self._due: deque[Entry] = deque()
        self._sent: set[bytes] = set()
        self._latest: dict[Hashable, Entry] = {}
        for record in earlier:
            if isinstance(record, MatchStart):
                self.start = record
            elif isinstance(record, Entry):
                self._remember(record)

    @property
    def event_ids(self) -> set[str]:
        """The ids of the events that have been sent."""
        return {entry.id for entry in self._latest.values() if isinstance(entry, ScoutEvent)}

    def opens_period_before(self, t_ms: int) -> bool:
        """Return whether a period that began before a time is about to be started."""
        return any(
            isinstance(entry, Period) and entry.phase == "start" and _key(entry) not in self._latest
            for entry in self._due
            if entry.t_ms < t_ms
        )

    def revise(self, recording: Recording, event_ids: set[str] | None) -> list[Record]:
        """Take what is known now, and return the start if it has changed.

        An event that was sent, and is not among `event_ids`, has been deleted.
        """
        final = {_key(entry): entry for entry in recording.timeline}
        gone: list[Entry] = [
            replace(entry, deleted=True)
            for entry in self._latest.values()
            if isinstance(entry, ScoutEvent)
            and not (event_ids is None or entry.deleted or entry.id in event_ids)
        ]
        self._due = deque(gone) + deque(
            entry
            for entry in recording.timeline
            if wire.encode(entry) not in self._sent
            or (entry is final[_key(entry)] and entry != self._latest[_key(entry)])
        )
        changed, self.start = recording.start != self.start, recording.start
        return [self.start] if changed else []

    def records(self, frames: Frames | None, until_ms: int) -> Iterator[Record]:
        """Yield the frames, and the entries up to a time, each after the frames before it."""
        sent = 0
        while self._due and self._due[0].t_ms <= until_ms:
            entry = self._due.popleft()
            if frames and (before := int(frames.t_ms.searchsorted(entry.t_ms))) > sent:
                yield from self._blocks(frames[sent:before])
                sent = before
            yield self._remember(entry)
        if frames:
            yield from self._blocks(frames[sent:])

    def _remember(self, entry: Entry) -> Entry:
        self._sent.add(wire.encode(entry))
        self._latest[_key(entry)] = entry
        return entry

    def _blocks(self, frames: Frames) -> Iterator[Frames]:
        # Where only one team is known, the analyzer would take any other group for the second.
        assert self.start
        wanted = {BALL, *(team.id for team in self.start.teams)}
        columns = [index for index, track in enumerate(frames.tracks) if track.team in wanted]
        tracks = tuple(frames.tracks[index] for index in columns)
        for block in blocks(frames):
            yield Frames(frames.match, tracks, block.t_ms, block.xy[:, columns])


def _key(entry: Entry) -> Hashable:
    match entry:
        case ScoutEvent():
            return entry.id
        case Period():
            return entry.number, entry.phase
        case Lineup():
            return None
