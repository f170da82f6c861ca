"""All that an analyzer knows of its match, and the checkpoint that holds it."""

import io
import zlib
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np

from backcourt_models.errors import RecordError
from backcourt_models.records import MatchStart
from backcourt_models.sport import Position, Sport, sport_named
from backcourt_stream.analyzer.calls import Calls
from backcourt_stream.analyzer.memory import NEVER
from backcourt_stream.analyzer.passing import Passing
from backcourt_stream.analyzer.scoreboard import Scoreboard
from backcourt_stream.analyzer.shotbook import ShotBook
from backcourt_stream.analyzer.tracker import Finding, Tracker

VERSION = b"backcourt-checkpoint 1\n"


@dataclass
class State:
    """It holds no model: which one is active is the caller's to remember."""

    start: MatchStart
    tracker: Tracker
    passing: Passing
    scoreboard: Scoreboard
    book: ShotBook = field(default_factory=ShotBook)
    calls: Calls = field(default_factory=Calls)
    lineup: dict[str, Position] = field(default_factory=dict)
    held_back: list[Finding] = field(default_factory=list)
    """Recent findings outside the periods, in case a late scout says that play had started."""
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


def _array_bytes(array: Any) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def _array(_: type, data: bytes) -> Any:
    return np.load(io.BytesIO(data), allow_pickle=False)


def encode_state(state: State) -> bytes:
    """The state as a checkpoint. zlib only checksums it: halving it would stall a match 12 ms."""
    return VERSION + zlib.compress(msgspec.msgpack.encode(state, enc_hook=_array_bytes), 0)


def decode_state(data: bytes) -> State:
    """Read a checkpoint. Raises RecordError for a damaged one, or one of another version."""
    if not data.startswith(VERSION):
        raise RecordError("the checkpoint is not of this version of Backcourt")
    try:
        packed = zlib.decompress(data[len(VERSION) :])
        return msgspec.msgpack.decode(packed, type=State, dec_hook=_array)
    except (zlib.error, msgspec.DecodeError) as error:
        raise RecordError(f"the checkpoint is damaged: {error}") from None
