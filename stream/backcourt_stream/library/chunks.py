"""A chunk holds consecutive input of one session, and is one row of the table `input`.

New input is stored as it is, which is quick. It is later compressed without loss, so that analyzing
it again gives exactly the same messages.
"""

from collections import defaultdict
from collections.abc import Sequence
from compression import zstd
from itertools import repeat
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from backcourt_stream.library.checksums import DamageError, verified, with_checksums
from backcourt_stream.runtime import wire


class Entry(NamedTuple):
    """A record or a control record, with its number in the order in which the server took them."""

    number: int
    data: bytes
    is_control: bool = False
    taken_ms: int = 0
    """The Unix time at which the server took it, or 0 if that was never stored."""


class Chunk(Struct, array_like=True):
    """A chunk repeats the columns of its row, so that the checksums cover them too."""

    session: int | None
    last: int
    compressed: bool
    content: bytes

    @classmethod
    def of(cls, session: int | None, entries: Sequence[Entry], *, compress: bool = False) -> Chunk:
        content = _compress(entries) if compress else msgspec.msgpack.encode(entries)
        return cls(session, entries[-1].number, compress, content)

    @staticmethod
    def read(stored: bytes) -> Chunk:
        """Read the column `data`. Raises DamageError if it cannot be corrected."""
        try:
            return _decode_chunk(verified(stored))
        except msgspec.DecodeError:  # a damaged page number can lead into another table
            raise DamageError("it is not a chunk of input") from None

    def row(self) -> tuple[int | None, int, bool, bytes]:
        return (
            self.session,
            self.last,
            self.compressed,
            with_checksums(msgspec.msgpack.encode(self)),
        )

    def entries(self) -> list[Entry]:
        return _decompress(self.content) if self.compressed else _decode_entries(self.content)


class _FrameRecords(Struct, array_like=True):
    """The binary frame records that list the same tracks. Each array is a list of byte planes."""

    heading: bytes
    numbers: list[bytes]
    frame_counts: list[bytes]
    t_ms: list[bytes]
    millimetres: list[bytes]
    remainders: list[bytes]
    """How many float32 steps each coordinate is from its millimetre. In most exports, none."""
    taken_ms: list[bytes] = []
    """Empty for records that no server took, as in a finished match's tracks."""


_decode_chunk = msgspec.msgpack.Decoder(Chunk).decode
_decode_entries = msgspec.msgpack.Decoder(list[Entry]).decode
_decode_compressed = msgspec.msgpack.Decoder(tuple[list[Entry], list[_FrameRecords]]).decode


def _compress(entries: Sequence[Entry]) -> bytes:
    others, by_heading = [], defaultdict(list)
    for entry in entries:
        if wire.is_binary(entry.data):
            heading, t_ms, xy = wire.split_binary(entry.data)
            by_heading[heading].append((entry.number, entry.taken_ms, len(t_ms) // 8, t_ms, xy))
        else:
            others.append(entry)
    groups = []
    for heading, records in by_heading.items():
        numbers, taken_ms, counts, times, places = zip(*records, strict=True)
        coordinates = np.frombuffer(b"".join(places), "<f4").reshape(sum(counts), -1).T
        with np.errstate(invalid="ignore"):  # what is NaN or too large ends up in the remainder
            millimetres = np.rint(np.nan_to_num(coordinates) * np.float64(1000)).astype("<i4")
        remainders = coordinates.view("<i4") - _metres(millimetres).view("<i4")
        groups.append(
            _FrameRecords(
                heading,
                _planes(np.array(numbers, "<i8"), differences=1),
                _planes(np.array(counts, "<i8")),
                _planes(np.frombuffer(b"".join(times), "<i8"), differences=1),
                _planes(millimetres, differences=2),  # accelerations are the smallest
                _planes(remainders),
                _planes(np.array(taken_ms, "<i8"), differences=1) if any(taken_ms) else [],
            )
        )
    return zstd.compress(msgspec.msgpack.encode((others, groups)), 1)


def _decompress(content: bytes) -> list[Entry]:
    entries, groups = _decode_compressed(zstd.decompress(content))
    for group in groups:
        t_ms = _integers(group.t_ms, differences=1)
        bits = _metres(_integers(group.millimetres, differences=2)).view("<i4")
        xy = (bits + _integers(group.remainders)).reshape(-1, len(t_ms)).T.copy()
        numbers = _integers(group.numbers, differences=1).tolist()
        taken_ms = (
            _integers(group.taken_ms, differences=1).tolist() if group.taken_ms else repeat(0)
        )
        ends = _integers(group.frame_counts).cumsum().tolist()
        for number, taken, start, end in zip(numbers, taken_ms, [0, *ends], ends, strict=False):
            parts = t_ms[start:end].tobytes(), xy[start:end].tobytes()
            entries.append(Entry(number, wire.join_binary(group.heading, *parts), taken_ms=taken))
    return sorted(entries)


def _metres(millimetres: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(millimetres / 1000, "<f4")


def _planes(array: NDArray[Any], differences: int = 0) -> list[bytes]:
    """Compress each byte of the integers apart, since the high ones of small steps are all zero."""
    values = array.ravel()
    for _ in range(differences):
        values = np.diff(values, prepend=values.dtype.type(0))
    zigzag = (values << 1) ^ (values >> (8 * values.itemsize - 1))  # 0, -1, 1 become 0, 1, 2
    planes = zigzag.view(np.uint8).reshape(-1, values.itemsize).T
    return [zstd.compress(plane.tobytes(), 1) for plane in planes]


def _integers(planes: list[bytes], differences: int = 0) -> NDArray[Any]:
    columns = [np.frombuffer(zstd.decompress(plane), np.uint8) for plane in planes]
    zigzag = np.stack(columns, axis=1).view(f"<u{len(planes)}").ravel()
    values: NDArray[Any] = ((zigzag >> 1) ^ -(zigzag & 1)).view(f"<i{len(planes)}")
    for _ in range(differences):
        values = values.cumsum(dtype=values.dtype)
    return values
