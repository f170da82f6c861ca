"""Sends records to a running `serve`, or to Kafka, and notices when their match is lost there."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing, suppress
from typing import Any, override
from urllib.parse import urlencode

import msgspec
from kafka import KafkaProducer
from kafka.errors import KafkaTimeoutError, TopicAuthorizationFailedError
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidStatus, WebSocketException

from backcourt_models.errors import BackcourtError, InputError, TransportError
from backcourt_models.records import MatchEnd, MatchStart, Record
from backcourt_stream.kafka.input_watch import InputWatch
from backcourt_stream.kafka.topics import DEFAULT_SETTINGS, KafkaSettings, Topics
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.receipt import INGEST_PATH, SYNC, MatchReceipt, Receipt

WINDOW = 256
"""Records sent before waiting for the other end to have taken them."""
CHECK_S = 1.0
"""How often a sender makes sure that its match is still there."""
RETRY_S = 0.5
"""The wait before a lost connection is tried again."""
STORE_S = 130.0
"""Kafka's producer gives a record up after 120 s, but never if it has yet to be given its id."""

_SOCKET_SCHEMES = {"ws": "ws", "http": "ws", "wss": "wss", "https": "wss"}

log = logging.getLogger(__name__)


class MatchLostError(BackcourtError):
    """The other end no longer has what was sent of a match."""

    def __init__(self, match: str) -> None:
        super().__init__(
            f"match {match!r} is no longer the one that was sent: another sender has used its id, "
            "or the server has lost it or given it up"
        )


class Sender:
    """One connection. Records arrive in the order in which they were sent."""

    def __init__(self, match: str | None, run: str | None) -> None:
        self.run = run
        """What the other end knows this session of `match` by, once it has said. Keep it for the
        next connection."""
        self._match, self._sent = match, 0
        self._start: MatchStart | None = None
        self._ended = False

    async def send(self, record: Record) -> None:
        """Send a record now. It is safe only after the next `confirm`."""
        if record.match == self._match:
            if isinstance(record, MatchStart):
                self._start, self.run = record, None if self._ended else self.run
            self._ended = isinstance(record, MatchEnd)
        await self._send(record)
        self._sent += 1
        if self._sent % WINDOW == 0:
            await self.confirm()

    async def confirm(self) -> Receipt:
        """Wait until all that was sent is stored. Only `serve` can tell what it skipped.

        Raises MatchLostError if the match has been ended or replaced, but not by this sender.
        """
        raise NotImplementedError

    async def _send(self, record: Record) -> None:
        raise NotImplementedError


def sending(
    to: str,
    match: str | None = None,
    run: str | None = None,
    *,
    token: str | None = None,
    kafka: KafkaSettings = DEFAULT_SETTINGS,
) -> AbstractAsyncContextManager[Sender]:
    """Connect to `kafka://ADDRESS`, or to a `serve` at its ws://, wss:// or http:// address.

    `match` is the one to watch, and `run` what an earlier connection knew it by. The context
    confirms as it ends, and raises TransportError if the other end is not there or goes away.
    """
    scheme, _, address = to.partition("://")
    scheme = scheme.lower()
    if scheme == "kafka":
        return _to_kafka(Topics.at(address, kafka), match, run)
    if scheme in _SOCKET_SCHEMES:
        host = address.partition("/")[0]
        return _to_server(f"{_SOCKET_SCHEMES[scheme]}://{host}{INGEST_PATH}", token, match, run)
    raise InputError(f"cannot send to {to!r}: give ws://HOST:PORT or kafka://HOST:PORT")


class _SocketSender(Sender):
    """Its `run` is the name that the server's receipts give."""

    def __init__(self, socket: ClientConnection, match: str | None, run: str | None) -> None:
        super().__init__(match, run)
        self._socket = socket

    @override
    async def _send(self, record: Record) -> None:
        await self._socket.send(wire.encode(record))

    @override
    async def confirm(self) -> Receipt:
        await self._socket.send(SYNC)
        receipt = msgspec.json.decode(await self._socket.recv(), type=MatchReceipt)
        if self.run is None:
            self.run = receipt.run if self._start and not receipt.ended else None
        elif self._match and (receipt.run != self.run or (receipt.ended and not self._ended)):
            raise MatchLostError(self._match)
        return receipt


@asynccontextmanager
async def _to_server(
    url: str, token: str | None, match: str | None, run: str | None
) -> AsyncIterator[Sender]:
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    address = f"{url}?{urlencode({'match': match})}" if match else url
    try:
        socket = await connect(address, additional_headers=headers, compression=None, proxy=None)
    except InvalidStatus as error:
        hint = "give a `backcourt serve`'s address, and its write token as --token"
        raise TransportError(f"{url} answered {error.response.status_code}: {hint}") from None
    except (OSError, ValueError, WebSocketException) as error:
        raise TransportError(f"no `backcourt serve` takes records at {url}: {error}") from None
    try:
        async with socket:
            sender = _SocketSender(socket, match, run)
            yield sender
            await sender.confirm()
    except WebSocketException as error:
        raise TransportError(f"lost the server at {url}: {error}") from None


class _KafkaSender(Sender):
    """Its `run` is the topic's id, and the place up to which the match is known to be whole."""

    def __init__(
        self, producer: Any, topics: Topics, topic_id: str, match: str | None, run: str | None
    ) -> None:
        super().__init__(match, run)
        self._producer, self._topics, self._topic_id = producer, topics, topic_id
        self._unconfirmed: list[tuple[Record, Any]] = []
        self._watch: InputWatch | None = None
        self._own_ends: set[int] = set()
        self._last_offset, self._checked_s = -1, 0.0

    def close(self) -> None:
        if self._watch:
            self._watch.close()
        self._watch = None

    @override
    async def _send(self, record: Record) -> None:
        stored = self._producer.send(self._topics.input, wire.encode(record), record.match.encode())
        self._unconfirmed.append((record, stored))

    @override
    async def confirm(self) -> Receipt:
        waiting, self._unconfirmed = self._unconfirmed, []
        places = await asyncio.to_thread(lambda: [stored.get(STORE_S) for _, stored in waiting])
        for (record, _), place in zip(waiting, places, strict=True):
            if record.match == self._match:
                self._last_offset = place.offset
                self._own_ends |= {place.offset} if isinstance(record, MatchEnd) else set()
                if self.run is None and isinstance(record, MatchStart):
                    self.close()
                    self.run = f"{self._topic_id}:{place.partition}:{place.offset}"
        if (
            self._match
            and self.run
            and (self._ended or time.monotonic() - self._checked_s > CHECK_S)
        ):
            try:
                await self._check(self._match, self.run)
            except TopicAuthorizationFailedError:
                log.warning(
                    "without Read on %s, it cannot be seen whether another sender replaces "
                    "match %r",
                    *(self._topics.input, self._match),
                )
                self._match = self.run = None
        return Receipt(self._sent)

    async def _check(self, match: str, run: str) -> None:
        """Read the match's partition as far as this sender's latest record."""
        topic_id, partition, offset = run.split(":")
        if topic_id != self._topic_id:
            raise MatchLostError(match)
        watch = self._watch = self._watch or await asyncio.to_thread(
            InputWatch, self._topics, int(partition), int(offset)
        )
        while not await asyncio.to_thread(watch.finds_end, match, self._start, self._own_ends):
            if watch.offset > self._last_offset:
                self.run = f"{topic_id}:{partition}:{watch.offset}"
                self._checked_s = time.monotonic()
                return
        raise MatchLostError(match)


@asynccontextmanager
async def _to_kafka(topics: Topics, match: str | None, run: str | None) -> AsyncIterator[Sender]:
    topic_id = (await asyncio.to_thread(topics.create, topics.input)).ids[topics.input]
    with topics.reporting():
        producer = await asyncio.to_thread(KafkaProducer, **topics.blocking_client())
        try:
            with closing(_KafkaSender(producer, topics, topic_id, match, run)) as sender:
                yield sender
                await sender.confirm()
        finally:
            # `close` raises if records still wait, and would hide the error that left them there.
            with suppress(KafkaTimeoutError):
                producer.close(timeout=1)
