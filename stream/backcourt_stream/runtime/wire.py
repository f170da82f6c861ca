"""Records as bytes: JSON for every record, and a binary form of `Frames` for speed.

Decoding trusts nothing: whatever it returns is fit for the analyzer. docs/reference/records.md
has the layout of both forms.
"""

import struct
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from backcourt_models.arrays import Floats, Ints
from backcourt_models.errors import RecordError
from backcourt_models.records import (
    MAX_TRACKS,
    Correction,
    Frames,
    Lineup,
    MatchEnd,
    MatchStart,
    Period,
    Record,
    ScoutEvent,
    Track,
)

VERSION = 1
MAX_RECORD_BYTES = 1_000_000
"""Just under what a Kafka broker takes by default."""
MAX_TEXT = 256
"""Characters in an id or a name."""
MAX_INTEGER = 2**53
"""Beyond this a browser cannot tell one millisecond from the next."""

UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
"""All that msgspec raises for bytes that are not what was asked for."""

_MAGIC = b"\xbcF"  # no UTF-8 text starts with this
_PREFIX = struct.Struct("<2sHII")  # magic, version, bytes of the heading, frames
_UNSEEN = (None, None)
_CACHED_HEADINGS = 1024  # one for each match that a process may have open


class _Instant(Struct):
    t_ms: int
    xy: list[tuple[float | None, float | None] | None]


class JsonFrames(Struct, tag="frames", tag_field="type"):
    match: str
    tracks: tuple[tuple[str, str], ...]
    frames: list[_Instant]


class _Versioned(Struct):
    v: int = VERSION


_read_version = msgspec.json.Decoder(_Versioned).decode
_read_heading = msgspec.json.Decoder(tuple[str, tuple[tuple[str, str], ...]]).decode
_read_json = msgspec.json.Decoder(
    MatchStart | Period | Lineup | ScoutEvent | Correction | JsonFrames | MatchEnd
).decode


def encode(record: Record) -> bytes:
    """Return the most compact form of a record."""
    if not isinstance(record, Frames):
        return encode_json(record)
    # Arithmetic leaves NaNs of either sign, which JSON could not tell apart.
    return _encode_binary(record, np.where(np.isnan(record.xy), np.nan, record.xy))


def _encode_binary(frames: Frames, xy: Floats) -> bytes:
    arrays = frames.t_ms.astype("<i8").tobytes(), xy.astype("<f4").tobytes()
    return join_binary(_write_heading(frames.match, frames.tracks), *arrays)


def compact(record: Record, data: bytes) -> bytes:
    """Return a record that was decoded from `data` in the binary form, where it has one."""
    if is_binary(data) or not isinstance(record, Frames):
        return data
    binary = _encode_binary(record, record.xy)
    return binary if len(binary) <= MAX_RECORD_BYTES else data


def is_binary(data: bytes) -> bool:
    return data.startswith(_MAGIC)


def split_binary(data: bytes) -> tuple[bytes, bytes, bytes]:
    """Return the heading, the times and the coordinates of binary frames that are valid."""
    _, _, heading_bytes, count = _PREFIX.unpack_from(data)
    times = _PREFIX.size + heading_bytes
    coordinates = times + 8 * count
    return data[_PREFIX.size : times], data[times:coordinates], data[coordinates:]


def join_binary(heading: bytes, t_ms: bytes, xy: bytes) -> bytes:
    return _PREFIX.pack(_MAGIC, VERSION, len(heading), len(t_ms) // 8) + heading + t_ms + xy


def encode_json(record: Record) -> bytes:
    """Return a record as a vendor would send it."""
    body: Struct
    if isinstance(record, Frames):
        instants = map(_Instant, record.t_ms.tolist(), record.xy.tolist(), strict=False)
        body = JsonFrames(record.match, record.tracks, list(instants))
    else:
        body = record
    return b'{"v":%d,%b' % (VERSION, msgspec.json.encode(body)[1:])


def decode(data: bytes) -> Record:
    """Read either form, raising RecordError for anything malformed or past a limit."""
    if len(data) > MAX_RECORD_BYTES:
        raise RecordError(f"a record of {len(data):,} bytes is over {MAX_RECORD_BYTES:,}")
    try:
        return _decode_binary(data) if data.startswith(_MAGIC) else _decode_json(data)
    except UNREADABLE as error:
        raise RecordError(f"not a record: {error!s:.{MAX_TEXT}}") from None


def _decode_binary(data: bytes) -> Frames:
    if len(data) < _PREFIX.size:
        raise RecordError("binary frames are cut short")
    _, version, heading_bytes, count = _PREFIX.unpack_from(data)
    _check_version(version)
    start = _PREFIX.size + heading_bytes
    match, tracks = _heading(data[_PREFIX.size : start])
    expected = start + 8 * count * (1 + len(tracks))
    if len(data) != expected:
        raise RecordError(f"binary frames have {len(data):,} bytes, not {expected:,}")
    # The copy is aligned and writable. numba would compile anew for arrays that are not.
    body = bytearray(data[start:])
    t_ms: Ints = np.ndarray((count,), "<i8", body)
    xy: Floats = np.ndarray((count, len(tracks), 2), "<f4", body, 8 * count)
    return _checked_frames(match, tracks, t_ms, xy)


def _decode_json(data: bytes) -> Record:
    _check_version(_read_version(data).v)
    record: Record | JsonFrames = _read_json(data)
    if isinstance(record, JsonFrames):
        return _frames_from_json(record)
    _check_match(record.match)
    _check_sizes(msgspec.to_builtins(record))
    return record


def _frames_from_json(record: JsonFrames) -> Frames:
    match, tracks = _heading(msgspec.json.encode((record.match, record.tracks)))
    for frame in record.frames:
        _check_sizes(frame.t_ms)
        if len(frame.xy) != len(tracks):
            raise RecordError(
                f"the frame at {frame.t_ms} has {len(frame.xy)} places for {len(tracks)} tracks"
            )
    t_ms = np.array([frame.t_ms for frame in record.frames], np.int64)
    values = [value for frame in record.frames for xy in frame.xy for value in xy or _UNSEEN]
    with np.errstate(over="ignore"):
        xy = np.array(values, np.float32).reshape(len(t_ms), len(tracks), 2)
    return _checked_frames(match, tracks, t_ms, xy)


@lru_cache(_CACHED_HEADINGS)
def _write_heading(match: str, tracks: tuple[Track, ...]) -> bytes:
    return msgspec.json.encode((match, tracks))


@lru_cache(_CACHED_HEADINGS)
def _heading(data: bytes) -> tuple[str, tuple[Track, ...]]:
    """Cached, which also hands the analyzer the very tuple that it has seen before."""
    match, pairs = _read_heading(data)
    _check_match(match)
    _check_sizes((match, pairs))
    if len(set(pairs)) < len(pairs):
        raise RecordError("a track is listed twice")
    return match, tuple(Track(*pair) for pair in pairs)


def _checked_frames(match: str, tracks: tuple[Track, ...], t_ms: Ints, xy: Floats) -> Frames:
    if not len(t_ms):
        raise RecordError("a frames record has no frames")
    if len(t_ms) > 1 and np.count_nonzero(t_ms[1:] < t_ms[:-1]):
        raise RecordError("the frames' times do not ascend")
    _check_sizes(max(-t_ms.item(0), t_ms.item(-1)))
    if np.count_nonzero(np.isinf(xy)):
        raise RecordError("a coordinate is infinite")
    return Frames(match, tracks, t_ms, xy)


def _check_version(version: int) -> None:
    if version != VERSION:
        raise RecordError(f"the record is not of format version {VERSION}")


def _check_match(match: str) -> None:
    if not match:
        raise RecordError("the match id is empty")


def _check_sizes(value: Any) -> None:
    if isinstance(value, int):
        if abs(value) > MAX_INTEGER:
            raise RecordError("a time or number is beyond 2^53")
    elif isinstance(value, str):
        if len(value) > MAX_TEXT:
            raise RecordError(f"the text {value[:20]!r}... is over {MAX_TEXT} characters")
    elif isinstance(value, dict | list | tuple):
        if len(value) > MAX_TRACKS:
            raise RecordError(f"a list of {len(value):,} entries is over {MAX_TRACKS}")
        for item in value.items() if isinstance(value, dict) else value:
            _check_sizes(item)
