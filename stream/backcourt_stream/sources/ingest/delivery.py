"""Carries the journal's records to the server or broker, however often it goes away."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from itertools import takewhile

from backcourt_models.errors import TransportError
from backcourt_models.records import Frames, MatchEnd, Record
from backcourt_stream.sources.ingest.journal import Journal
from backcourt_stream.sources.sender import Sender

RETRY_S = 0.5
BATCH = 16
"""This many records of frames are confirmed at once. After a crash they may arrive twice."""

Connect = Callable[[], AbstractAsyncContextManager[Sender]]

log = logging.getLogger(__name__)


class Delivery:
    """Sends each record at least once, in order."""

    def __init__(self, journal: Journal, connect: Connect) -> None:
        self._journal, self._connect = journal, connect
        self._news = asyncio.Event()
        self._away = False

    def wake(self) -> None:
        """Say that the journal has grown."""
        self._news.set()

    async def run(self) -> None:
        """Send until cancelled."""
        while True:
            try:
                async with self._connect() as sender:
                    await self._send(sender)
            except TransportError as error:
                log.warning("%s; trying again, and keeping the records until then", error)
                self._away = True
                await asyncio.sleep(RETRY_S)

    async def delivered(self) -> None:
        """Wait until all of the journal has arrived."""
        self.wake()
        while self._journal.confirmed < len(self._journal):
            await asyncio.sleep(0.01)

    async def _send(self, sender: Sender) -> None:
        journal, skipped, start = self._journal, 0, self._journal.start()
        if self._away:
            log.info("connected")
            self._away = False
        while True:
            self._news.clear()
            batch = _repeatable(journal.after(journal.confirmed, BATCH))
            if not batch:
                await self._news.wait()
                continue
            # A server that has lost the match would else assume axes. But the end may have
            # arrived unconfirmed, and a start after it would wipe the match.
            if start and not isinstance(batch[0], MatchEnd):
                await sender.send(start)
            start = None
            for record in batch:
                await sender.send(record)
            receipt = await sender.confirm()
            journal.confirm(journal.confirmed + len(batch))
            if receipt.skipped > skipped:
                skipped = receipt.skipped
                log.warning("the server skips records, the first because %s", receipt.reason)


def _repeatable(records: list[Record]) -> list[Record]:
    """Return what can be sent twice without harm: a run of frames, or any one other record."""
    return list(takewhile(lambda record: isinstance(record, Frames), records)) or records[:1]
