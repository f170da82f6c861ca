"""All that an analyzer knows of its match, and the checkpoint that holds it."""

import io
import zlib
from dataclasses import dataclass, field
from functools import cache
from operator import itemgetter
from typing import Any

import msgspec
import numpy as np
from numpy.lib import format as npy
from numpy.lib.recfunctions import rename_fields, require_fields

from backcourt_models.errors import RecordError
from backcourt_models.records import MatchStart
from backcourt_models.sport import Position, Sport, sport_named
from backcourt_stream.analyzer.events.play_time import PlayTime
from backcourt_stream.analyzer.events.possessions import Possessions
from backcourt_stream.analyzer.events.scouted_endings import ScoutedEndings
from backcourt_stream.analyzer.scout.reconciler import ShotReconciler
from backcourt_stream.analyzer.scout.scoreboard import Scoreboard
from backcourt_stream.analyzer.tactics.calls import Calls
from backcourt_stream.analyzer.teams.reconciler import TeamReconciler
from backcourt_stream.analyzer.tracking.ring_buffers import (
    CURSOR,
    DETECTION,
    MAX_DETECTIONS,
    NEVER,
    NOBODY,
    TRACK,
    RingBuffers,
)
from backcourt_stream.analyzer.tracking.tracker import Detection, Tracker

VERSION = b"backcourt-checkpoint 2\n"
VERSION_1 = b"backcourt-checkpoint 1\n"
CHECKSUM_BYTES = 4


@dataclass
class State:
    """The state of one match. It holds no model, so the caller must remember which is active."""

    start: MatchStart
    tracker: Tracker
    possessions: Possessions
    scoreboard: Scoreboard
    shots: ShotReconciler = field(default_factory=ShotReconciler)
    calls: Calls = field(default_factory=Calls)
    play_time: PlayTime = field(default_factory=PlayTime)
    scouted_endings: ScoutedEndings = field(default_factory=ScoutedEndings)
    teams: TeamReconciler = field(default_factory=TeamReconciler)
    lineup: dict[str, Position] = field(default_factory=dict)
    held_back: list[Detection] = field(default_factory=list)
    """Recent detections outside play, in case it turns out that play had already started."""
    wake_ms: int = 0
    """The next time at which something is due, whatever the frames bring."""
    ended: bool = False

    @property
    def sport(self) -> Sport:
        """The sport that the match declared."""
        return sport_named(self.start.sport)

    @property
    def now_ms(self) -> int:
        """The time up to which the frames are decoded."""
        now_ms = self.tracker.read("now_ms")
        return self.start.t_ms if now_ms == NEVER else now_ms

    @property
    def newest_ms(self) -> int:
        """The time of the latest frame, which no forecast is ahead of."""
        return max(self.tracker.read("raw_ms"), self.now_ms)

    @property
    def may_be_warm_up(self) -> bool:
        """Whether neither periods nor the tracking have shown yet that this is a match."""
        return not (self.scoreboard.has_periods or self.play_time.spans)

    @property
    def archive_waits(self) -> bool:
        """Whether two teams may only be warming up, so that nothing is archived yet."""
        if self.ended or not self.may_be_warm_up:
            return False
        return len({team for team, _ in self.tracker.tracks}.intersection(self.tracker.teams)) == 2

    def in_play(self, t_ms: int) -> bool:
        """Whether an instant is part of the match: by the periods, or else by the tracking."""
        board = self.scoreboard
        return board.in_play(t_ms) if board.has_periods else self.play_time.covers(t_ms)


@cache
def _npy_header(dtype: np.dtype[Any], shape: tuple[int, ...]) -> bytes:
    buffer = io.BytesIO()
    header = {"descr": npy.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    npy.write_array_header_1_0(buffer, header)
    return buffer.getvalue()


def _array_parts(array: Any) -> tuple[bytes, memoryview]:
    """The two parts of an array's .npy file. The second is the array itself, and no copy."""
    return _npy_header(array.dtype, array.shape), array.reshape(-1).view(np.uint8).data


def _array(_: object, parts: list[bytes] | bytes) -> Any:
    data = parts if isinstance(parts, bytes) else b"".join(parts)  # version 1 has them joined
    return np.load(io.BytesIO(data), allow_pickle=False)


_encode = msgspec.msgpack.Encoder(enc_hook=_array_parts).encode


def encode_state(state: State) -> bytes:
    """Return the state as a checkpoint. It has a megabyte, so it is copied as seldom as can be."""
    packed = _encode(state)
    return b"".join([VERSION, _checksum(packed), packed])


def decode_state(data: bytes) -> State:
    """Read a checkpoint. Raises RecordError for a damaged one, or one of another version."""
    if not data.startswith((VERSION, VERSION_1)):
        raise RecordError("the checkpoint is not of this version of Backcourt")
    body = data[len(VERSION) :]
    try:
        if data.startswith(VERSION_1):
            packed = _migrated(zlib.decompress(body))
        elif not body.startswith(_checksum(packed := body[CHECKSUM_BYTES:])):
            raise msgspec.DecodeError("its checksum is wrong")
        return msgspec.msgpack.decode(packed, type=State, dec_hook=_array)
    except (zlib.error, msgspec.DecodeError) as error:
        raise RecordError(f"the checkpoint is damaged: {error}") from None


def _checksum(packed: bytes) -> bytes:
    return zlib.crc32(packed).to_bytes(CHECKSUM_BYTES)


def _migrated(packed: bytes) -> bytes:
    """Convert a state of version 1. Its forecasts are dropped, and it knew of no attack."""
    state = msgspec.msgpack.decode(packed)
    buffers = dict(zip(RingBuffers._fields, state["tracker"].pop("memory"), strict=False))
    cursor = rename_fields(_array(Any, buffers["cursor"]), {"lean": "direction"})
    cursor = require_fields(cursor, CURSOR)
    cursor["untracked_team"] = cursor["taken"] = NOBODY
    buffers["cursor"] = cursor
    # A track's fields were only renamed, and `astype` copies them by position.
    buffers["tracks"] = _array(Any, buffers["tracks"]).astype(TRACK)
    buffers["detections"] = np.zeros(MAX_DETECTIONS, DETECTION)
    state["tracker"]["buffers"] = list(buffers.values())
    state["possessions"] = possessions = state.pop("passing")
    possessions["recent"] = sorted(possessions["last_ended"].values(), key=itemgetter("t_ms"))
    state["shots"] = state.pop("book")
    state["play_time"] = {"spans": [(NEVER, None)]}  # what was sent is not taken for a warm-up
    return _encode(state)
