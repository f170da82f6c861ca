"""What one client has yet to be sent."""

import asyncio
from collections import deque
from collections.abc import Iterable

MAX_BACKLOG = 16_000_000
"""Characters that a client may fall behind: several whole matches. Clients share the strings."""


class Outbox:
    """Messages wait in order. Of a match's pictures only the latest waits."""

    def __init__(self, snapshots: Iterable[str]) -> None:
        self._messages = deque(snapshots)
        self._pictures: dict[str, str] = {}
        self._backlog = sum(map(len, self._messages))
        self._limit = self._backlog + MAX_BACKLOG
        self._filled = asyncio.Event()
        self.overflowed = asyncio.Event()
        """Set once a message could not be kept. From then on the outbox yields nothing."""

    def put(self, message: str) -> None:
        self._backlog += len(message)
        if self._backlog > self._limit:
            self._messages.clear()
            self._pictures.clear()
            self.overflowed.set()
        else:
            self._messages.append(message)
            self._filled.set()

    def put_picture(self, match: str, picture: str) -> None:
        if not self.overflowed.is_set():
            self._pictures[match] = picture
            self._filled.set()

    def drop_picture(self, match: str) -> None:
        self._pictures.pop(match, None)

    async def get(self) -> str:
        """Wait for the next thing to send."""
        while not (self._messages or self._pictures):
            self._filled.clear()
            await self._filled.wait()
        if not self._messages:
            return self._pictures.pop(next(iter(self._pictures)))
        self._backlog -= len(self._messages[0])
        return self._messages.popleft()
