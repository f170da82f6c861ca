"""Plays records into a running `serve`, or into Kafka."""

import math
from collections.abc import AsyncIterator, Iterable, Iterator

import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from backcourt_models.errors import InputError, RecordError, TransportError
from backcourt_models.records import MatchEnd, MatchStart, Record
from backcourt_stream import wire
from backcourt_stream.pacing import paced
from backcourt_stream.receipt import INGEST_PATH, SYNC, Receipt
from backcourt_stream.topics import DEFAULT_PREFIX, Topics, produce

WINDOW = 64
"""Records sent before waiting for the server to have analyzed them."""

_SOCKET_SCHEMES = {"ws": "ws", "http": "ws", "wss": "wss", "https": "wss"}


async def replay(
    records: Iterable[Record], to: str, *, speed: float, prefix: str = DEFAULT_PREFIX
) -> None:
    """Send records to `kafka://ADDRESS` or `ws://HOST:PORT`, returning once all were taken.

    `speed` is a multiple of real time, or 0 for no waiting. A server's http:// address will do
    for its ws:// one. Raises TransportError if the other end is not there or goes away, and
    RecordError, after the last record, if a server skipped any.
    """
    if not (math.isfinite(speed) and speed >= 0):
        raise InputError(f"the speed must be 0 or more, not {speed}")
    scheme, _, address = to.partition("://")
    scheme = scheme.lower()
    due = paced(_afresh(records), speed)
    if scheme == "kafka":
        await produce(due, Topics.at(address, prefix))
    elif scheme in _SOCKET_SCHEMES:
        host = address.partition("/")[0]
        await _send(due, f"{_SOCKET_SCHEMES[scheme]}://{host}{INGEST_PATH}")
    else:
        raise InputError(f"cannot replay to {to!r}: give ws://HOST:PORT or kafka://HOST:PORT")


def _afresh(records: Iterable[Record]) -> Iterator[Record]:
    """End what an interrupted replay may have left open, so that each match is seen again."""
    playing = set()
    for record in records:
        if isinstance(record, MatchStart) and record.match not in playing:
            yield MatchEnd(match=record.match)
        if isinstance(record, MatchEnd):
            playing.discard(record.match)
        else:
            playing.add(record.match)
        yield record


async def _send(records: AsyncIterator[Record], url: str) -> None:
    try:
        socket = await connect(url, compression=None, proxy=None)
    except (OSError, ValueError, WebSocketException) as error:
        raise TransportError(f"no `backcourt serve` takes records at {url}: {error}") from None
    try:
        async with socket:
            sent = 0
            async for record in records:
                await socket.send(wire.encode(record))
                sent += 1
                if sent % WINDOW == 0:
                    await _receipt(socket)
            receipt = await _receipt(socket)
    except WebSocketException as error:
        raise TransportError(f"lost the server at {url}: {error}") from None
    if receipt.skipped:
        raise RecordError(
            f"{url} skipped {receipt.skipped:,} of {receipt.records:,} records, "
            f"the first because {receipt.reason}"
        )


async def _receipt(socket: ClientConnection) -> Receipt:
    await socket.send(SYNC)
    return msgspec.json.decode(await socket.recv(), type=Receipt)
