"""A partition's state between two records, kept in a topic. It is a cache of what the input gives.

The offset is committed with a note that says where the checkpoint is, and from where in the input
it can be rebuilt.
"""

import asyncio
import zlib

import msgspec
from msgspec import Struct, field

from backcourt_models.errors import RecordError
from backcourt_stream.kafka.connection import Address, Cluster, patiently
from backcourt_stream.kafka.sessions import Origin, Sessions
from backcourt_stream.runtime.router_state import SavedRouter
from backcourt_stream.runtime.wire import UNREADABLE

VERSION = 1
PIECE_BYTES = 900_000
"""A checkpoint is stored in pieces of this size, each of which fits into a Kafka record."""


class PartitionState(Struct):
    version: int
    router: SavedRouter
    forwarded: dict[int, int]
    sessions: Sessions = field(default_factory=Sessions)


class Note(Struct):
    """What is committed with an offset. That of version 1 was only the list of pieces."""

    pieces: list[Address]
    crc: int | None = None
    origin: Origin | None = None

    @classmethod
    def read(cls, text: str) -> Note:
        """Read a commit's metadata. What cannot be read is taken for a note without pieces."""
        try:
            note = _decode_note(text)
        except UNREADABLE:
            return cls([])
        return note if isinstance(note, Note) else cls(note)


_decode_note = msgspec.json.Decoder(Note | list[Address]).decode


async def write_checkpoint(cluster: Cluster, partition: int, data: bytes, origin: Origin) -> str:
    """Store an encoded state, and return the note to commit."""
    topic, key = cluster.topics.checkpoints, b"%d" % partition
    # In a shared partition, a busy processor's checkpoints would push an idle one's out.
    own = partition % cluster.layout.partitions[topic]
    pieces = (data[start : start + PIECE_BYTES] for start in range(0, len(data), PIECE_BYTES))
    addresses = [await cluster.store(topic, key, piece, own) for piece in pieces]
    crc = await asyncio.to_thread(zlib.crc32, data)
    return msgspec.json.encode(Note(addresses, crc, origin)).decode()


async def read_checkpoint(cluster: Cluster, note: Note) -> PartitionState:
    """Fetch a state. Raises RecordError if it is gone, damaged, or of another version."""
    if not note.pieces:
        raise RecordError("its address cannot be read")
    data = await patiently(cluster.read_pieces, cluster.topics.checkpoints, note.pieces)
    if note.crc not in (None, zlib.crc32(data)):
        raise RecordError("its checksum is wrong")
    try:
        state = msgspec.msgpack.decode(data, type=PartitionState)
    except UNREADABLE as error:
        raise RecordError(str(error)) from None
    if state.version != VERSION:
        raise RecordError("it is of another version of Backcourt")
    for run, _ in state.router.open:
        state.sessions.adopt(run)
    return state
