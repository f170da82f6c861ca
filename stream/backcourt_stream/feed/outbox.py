"""What one client has yet to be sent."""

import asyncio
from collections import deque

from backcourt_stream.feed.history import JournalEntry
from backcourt_stream.feed.position import Position

MAX_BACKLOG = 16_000_000
"""Characters that a client may fall behind: several whole matches. Clients share the strings."""


class Outbox:
    """Messages wait in order. Of a match's frames only the latest waits.

    `position` is where the client stands once it has the `snapshots`, and before what it has
    `missed`. With None, it is told no positions.
    """

    def __init__(
        self,
        snapshots: list[JournalEntry],
        missed: list[tuple[int, JournalEntry]],
        position: Position | None,
        *,
        public: bool,
    ) -> None:
        self._snapshots = deque(entry.text(public) for entry in snapshots)
        self._messages = deque(missed)
        self._position = position
        self._public = public
        self._frames: dict[str, str] = {}
        self._backlog = sum(len(entry.json) for _, entry in missed)
        self._limit = self._backlog + MAX_BACKLOG
        self._filled = asyncio.Event()
        self.overflowed = asyncio.Event()
        """Set once a message could not be kept. From then on the outbox yields nothing."""

    def put(self, partition: int, entry: JournalEntry) -> None:
        if self._position and entry.number <= self._position.of(partition):
            return  # it has this from a replica that was ahead of ours
        self._backlog += len(entry.json)
        if self._backlog > self._limit:
            for waiting in (self._snapshots, self._messages, self._frames):
                waiting.clear()
            self.overflowed.set()
        else:
            self._messages.append((partition, entry))
            self._filled.set()

    def put_frame(self, match: str, frame: str) -> None:
        if not self.overflowed.is_set():
            self._frames[match] = frame
            self._filled.set()

    def drop_frame(self, match: str) -> None:
        self._frames.pop(match, None)

    async def get(self) -> str:
        """Wait for the next thing to send."""
        while not (self._snapshots or self._messages or self._frames):
            self._filled.clear()
            await self._filled.wait()
        position = self._position
        if self._snapshots:
            text = self._snapshots.popleft()
            return position.stamp(text) if position and not self._snapshots else text
        if not self._messages:
            return self._frames.pop(next(iter(self._frames)))
        partition, entry = self._messages.popleft()
        self._backlog -= len(entry.json)
        if position is None:
            return entry.text(self._public)
        if entry.is_last:
            position.numbers[partition] = entry.number
        return position.stamp(entry.text(self._public))
