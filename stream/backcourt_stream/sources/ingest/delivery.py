"""Carries the journal's records to the server or broker, however often it goes away."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from itertools import takewhile

from backcourt_models.errors import InputError, TransportError
from backcourt_models.records import Frames, MatchEnd, MatchStart, Record
from backcourt_stream.sources.ingest.journal import Journal
from backcourt_stream.sources.sender import CHECK_S, RETRY_S, MatchLostError, Sender

BATCH = 16
"""This many records of frames are confirmed at once. After a crash they may arrive twice."""
RIVAL_STOPS_S = 3 * CHECK_S
"""Within this time another sender notices that its match was ended, and sends no more."""
MAX_LOSSES, LOSSES_S = 4, 120.0
"""If the match is lost so often in so short a time, another sender is not going to give way."""

Connect = Callable[[str | None, str | None], AbstractAsyncContextManager[Sender]]
"""It takes the match and the run, as `sending` does."""

log = logging.getLogger(__name__)


class Delivery:
    """Sends each record at least once, in order, and all again if the other end loses the match."""

    def __init__(self, journal: Journal, connect: Connect) -> None:
        self._journal, self._connect = journal, connect
        self._news = asyncio.Event()
        self._away = self._has_rival = False
        # A match of which this process has sent nothing may be an old one, and is left alone.
        self._check_due_s = math.inf
        self._lost_s: list[float] = []

    def wake(self) -> None:
        """Say that the journal has grown."""
        self._news.set()

    async def run(self) -> None:
        """Send until cancelled. Raises InputError if another sender keeps taking the match's id."""
        while True:
            match = self._journal.match
            try:
                async with self._connect(match, self._journal.notes.run) as sender:
                    await self._send(sender, match)
            except TransportError as error:
                log.warning("%s; trying again, and keeping the records until then", error)
                self._away = True
                await asyncio.sleep(RETRY_S)
            except MatchLostError as error:
                self._journal.rewind()
                now_s, self._has_rival = time.monotonic(), True
                self._lost_s = [*(s for s in self._lost_s if now_s - s < LOSSES_S), now_s]
                if len(self._lost_s) >= MAX_LOSSES:
                    raise InputError(f"{error}. Stop that sender, or pass a new --match") from None
                log.warning("%s; sending it again from its start", error)

    async def delivered(self) -> None:
        """Wait until all of the journal has arrived."""
        self.wake()
        while self._journal.confirmed < len(self._journal):
            await asyncio.sleep(0.01)

    async def _send(self, sender: Sender, match: str | None) -> None:
        """Send for as long as the connection is for the journal's match."""
        journal, skipped = self._journal, 0
        journal.skip_to_latest_session()
        start = journal.start()
        if self._away:
            log.info("connected")
            self._away = False
        while match or journal.match is None:
            self._news.clear()
            if not (batch := _repeatable(journal.after(journal.confirmed, BATCH))):
                if time.monotonic() < self._check_due_s or journal.ended:
                    await self._news.wait()
                    continue
            elif isinstance(batch[0], MatchStart) and journal.start() is None:
                await self._make_way(sender, batch[0].match)
            elif start and not isinstance(batch[0], MatchEnd):
                # Repeat the start, or a server that has lost the match would guess its axes. Not
                # before an end, which may have arrived already: a start would then wipe the match.
                await sender.send(start)
            start = None if batch else start
            for record in batch:
                await sender.send(record)
            receipt = await sender.confirm()
            if receipt.skipped > skipped:
                skipped, journal.notes.skipped = receipt.skipped, receipt.reason
                log.warning("the server skips records, the first because %s", receipt.reason)
            journal.notes.run = sender.run
            journal.confirm(journal.confirmed + len(batch))
            self._check_due_s = time.monotonic() + CHECK_S

    async def _make_way(self, sender: Sender, match: str) -> None:
        """End whatever is open under the id, so that this match is not added to it."""
        sender.run = self._journal.notes.skipped = None
        if self._has_rival:
            await sender.send(MatchEnd(match=match))
            await sender.confirm()
            await asyncio.sleep(RIVAL_STOPS_S)
            self._has_rival = False
        await sender.send(MatchEnd(match=match))


def _repeatable(records: list[Record]) -> list[Record]:
    """Return what can be sent twice without harm: a run of frames, or any one other record."""
    return list(takewhile(lambda record: isinstance(record, Frames), records)) or records[:1]
