"""Plays records into a running `serve`, or into Kafka."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter

from backcourt_models.errors import InputError, RecordError, TransportError
from backcourt_models.records import MatchEnd, MatchStart, Record
from backcourt_stream.kafka.topics import DEFAULT_SETTINGS, KafkaSettings
from backcourt_stream.runtime.receipt import Receipt
from backcourt_stream.sources.pacing import paced
from backcourt_stream.sources.sender import CHECK_S, RETRY_S, MatchLostError, Sender, sending

OUTAGE_S = 120.0
"""How long a server that has gone away is waited for. Kafka's producer waits as long."""

log = logging.getLogger(__name__)


async def replay(
    records: Iterable[Record],
    to: str,
    *,
    speed: float,
    token: str | None = None,
    kafka: KafkaSettings = DEFAULT_SETTINGS,
) -> None:
    """Send records at `speed` times real time, or unpaced for 0, returning once all were taken.

    Raises what `sending` does, MatchLostError if another sender takes a match's id meanwhile, and
    RecordError, after the last record, if a server skipped any.
    """
    if not (math.isfinite(speed) and speed >= 0):
        raise InputError(f"the speed must be 0 or more, not {speed}")
    total, confirmed_s = Receipt(), -math.inf
    for match, own in groupby(_afresh(records), attrgetter("match")):
        session = _Session(paced(own, speed), total, confirmed_s)
        while True:
            try:
                async with sending(to, match, session.run, token=token, kafka=kafka) as sender:
                    await session.send(sender)
                break
            except TransportError as error:
                if time.monotonic() - session.confirmed_s > OUTAGE_S:
                    raise
                log.warning("%s; trying again", error)
                await asyncio.sleep(RETRY_S)
        confirmed_s = session.confirmed_s
    if total.skipped:
        raise RecordError(
            f"{to} skipped {total.skipped:,} of {total.records:,} records, "
            f"the first because {total.reason}"
        )


@dataclass
class _Session:
    """One match on its way, over as many connections as it takes."""

    due: AsyncIterator[Record]
    total: Receipt
    confirmed_s: float
    """When a record was last confirmed. Before the first, a failure is no mere outage."""
    run: str | None = None
    sent: list[Record] = field(default_factory=list)
    confirmed: int = 0

    async def send(self, sender: Sender) -> None:
        """Send again what an earlier connection left unconfirmed, and then the rest."""
        try:
            before = await self._send_again(sender, Receipt())
        except MatchLostError:
            log.warning("the server has lost the match, which is played again from its start")
            sender.run, self.confirmed = None, 0
            before = await self._send_again(sender, await sender.confirm())
        async for record in self.due:
            self.sent.append(record)
            # Nothing may be sent twice across an end, so all before it is confirmed first.
            if isinstance(record, MatchEnd) or time.monotonic() - self.confirmed_s > CHECK_S:
                before = await self._confirm(sender, before, unsent=1)
            await sender.send(record)
            if isinstance(record, MatchStart):
                before = await self._confirm(sender, before)
        await self._confirm(sender, before)

    async def _send_again(self, sender: Sender, before: Receipt) -> Receipt:
        for record in self.sent[self.confirmed :]:
            await sender.send(record)
            if isinstance(record, MatchStart):
                await sender.confirm()  # This tells the sender its run.
        return await self._confirm(sender, before)

    async def _confirm(self, sender: Sender, before: Receipt, unsent: int = 0) -> Receipt:
        """Confirm, and add what the connection's receipt has gained since `before` to the total."""
        receipt = await sender.confirm()
        if receipt.records > before.records:
            self.confirmed_s = time.monotonic()
        self.run, self.confirmed = sender.run, len(self.sent) - unsent
        self.total.records += receipt.records - before.records
        self.total.skipped += receipt.skipped - before.skipped
        self.total.reason = self.total.reason or receipt.reason
        return receipt


def _afresh(records: Iterable[Record]) -> Iterator[Record]:
    """End what an interrupted replay may have left open, so that each match is seen again."""
    begun = set()
    for record in records:
        if isinstance(record, MatchStart) and record.match not in begun:
            yield MatchEnd(match=record.match)
        if isinstance(record, MatchEnd):
            begun.discard(record.match)
        else:
            begun.add(record.match)
        yield record
