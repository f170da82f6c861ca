"""Sends records to a running `serve`, or to Kafka."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, Protocol

import msgspec
from kafka import KafkaProducer
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidStatus, WebSocketException

from backcourt_models.errors import InputError, TransportError
from backcourt_models.records import Record
from backcourt_stream.kafka.topics import DEFAULT_SETTINGS, KafkaSettings, Topics
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.receipt import INGEST_PATH, SYNC, Receipt

WINDOW = 256
"""Records sent before waiting for the other end to have taken them."""

_SOCKET_SCHEMES = {"ws": "ws", "http": "ws", "wss": "wss", "https": "wss"}


class Sender(Protocol):
    """One connection. Records arrive in the order in which they were sent."""

    async def send(self, record: Record) -> None:
        """Send a record now. It is safe only after the next `confirm`."""

    async def confirm(self) -> Receipt:
        """Wait until all that was sent is stored. Only `serve` can tell what it skipped."""


def sending(
    to: str, *, token: str | None = None, kafka: KafkaSettings = DEFAULT_SETTINGS
) -> AbstractAsyncContextManager[Sender]:
    """Connect to `kafka://ADDRESS`, or to a `serve` at its ws://, wss:// or http:// address.

    The context confirms as it ends, and raises TransportError if the other end is not there or
    goes away.
    """
    scheme, _, address = to.partition("://")
    scheme = scheme.lower()
    if scheme == "kafka":
        return _to_kafka(Topics.at(address, kafka))
    if scheme in _SOCKET_SCHEMES:
        host = address.partition("/")[0]
        return _to_server(f"{_SOCKET_SCHEMES[scheme]}://{host}{INGEST_PATH}", token)
    raise InputError(f"cannot send to {to!r}: give ws://HOST:PORT or kafka://HOST:PORT")


class _SocketSender:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self._sent = 0

    async def send(self, record: Record) -> None:
        await self._socket.send(wire.encode(record))
        self._sent += 1
        if self._sent % WINDOW == 0:
            await self.confirm()

    async def confirm(self) -> Receipt:
        await self._socket.send(SYNC)
        return msgspec.json.decode(await self._socket.recv(), type=Receipt)


@asynccontextmanager
async def _to_server(url: str, token: str | None) -> AsyncIterator[Sender]:
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    try:
        socket = await connect(url, additional_headers=headers, compression=None, proxy=None)
    except InvalidStatus as error:
        hint = "give a `backcourt serve`'s address, and its write token as --token"
        raise TransportError(f"{url} answered {error.response.status_code}: {hint}") from None
    except (OSError, ValueError, WebSocketException) as error:
        raise TransportError(f"no `backcourt serve` takes records at {url}: {error}") from None
    try:
        async with socket:
            sender = _SocketSender(socket)
            yield sender
            await sender.confirm()
    except WebSocketException as error:
        raise TransportError(f"lost the server at {url}: {error}") from None


class _KafkaSender:
    def __init__(self, producer: Any, topic: str) -> None:
        self._producer = producer
        self._topic = topic
        self._unconfirmed: list[Any] = []
        self._sent = 0

    async def send(self, record: Record) -> None:
        key = record.match.encode()
        self._unconfirmed.append(self._producer.send(self._topic, wire.encode(record), key))
        self._sent += 1
        if len(self._unconfirmed) >= WINDOW:
            await self.confirm()

    async def confirm(self) -> Receipt:
        waiting, self._unconfirmed = self._unconfirmed, []
        await asyncio.to_thread(lambda: [each.get() for each in waiting])
        return Receipt(self._sent)


@asynccontextmanager
async def _to_kafka(topics: Topics) -> AsyncIterator[Sender]:
    await asyncio.to_thread(topics.create, topics.input)
    with topics.reporting():
        producer = await asyncio.to_thread(KafkaProducer, **topics.blocking_client())
        try:
            sender = _KafkaSender(producer, topics.input)
            yield sender
            await sender.confirm()
        finally:
            producer.close(timeout=1)
