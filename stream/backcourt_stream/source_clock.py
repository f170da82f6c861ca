"""Puts a source's records on one rising clock, and leaves out the frames that it sends again.

Frames that jump back are repeats, a late backlog, or a clock that was set back, as some are for the
second half. They wait until probes, which are checksums of earlier frames, have settled which.
"""

import struct
from itertools import pairwise

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from backcourt_models.arrays import Ints
from backcourt_models.records import Frames, MatchEnd, Period, Record, ScoutEvent
from backcourt_stream import wire

JUMP_MS = 2000
"""A longer step is a jump. Shorter ones, forwards or back, are the analyzer's to deal with."""
STRAY_MS = 500
"""A jump is believed once frames have gone on from it for longer than this."""
BACKLOG_MS = 60_000
"""Frames for a time that had none are a late backlog, unless they go on for longer than this."""
LONGEST_BACKLOG_MS = 1_800_000
"""Or unless the next time that had frames is further ahead than this, as after a change of zone."""
MAX_PROBES = 4096
"""At first one a second. Past this, every other one goes."""
MAX_WAITING_BYTES = 8_000_000
"""More than BACKLOG_MS of frames at 100 Hz."""
MAX_TIMELINE = 4096
"""Events that are remembered: ten times what a scout logs in a match."""
NEVER = -(2**60)


class SourceClock(Struct):
    """Times are the source's, but for those called `match_ms`, which are after the shift."""

    left_out: int = 0
    """Frames that were repeats, or too late."""
    _shift_ms: int = 0
    _now_ms: int = NEVER
    """The latest time that is believed."""
    _began_match_ms: int = NEVER
    _earlier_ms: int = NEVER
    """How far earlier clocks got."""
    _shifts: dict[str, int] = field(default_factory=dict)
    """Of each event and period mark, so that its correction stays on its clock."""
    _probes: bytearray = field(default_factory=bytearray)
    _probe_every_ms: int = 1000
    _probed: int = NEVER
    # The frames since the last jump:
    _first_ms: int = NEVER
    _last_ms: int = NEVER
    _doubted_ms: int | None = None
    """Where those begin that may be repeats."""
    _repeats_earlier_clock: bool = False
    _waiting: list[bytes] = field(default_factory=list)
    _waiting_bytes: int = 0

    def take(self, record: Record) -> list[Record]:
        """Return the records that can now be analyzed, on the match's clock."""
        if isinstance(record, Frames):
            t_ms, before_ms = record.t_ms, self._last_ms
            last_ms = t_ms.item(-1)
            if (
                before_ms <= t_ms.item(0)
                and last_ms <= before_ms + JUMP_MS
                and self._doubted_ms is None
                and not self._waiting
            ):  # nearly every record: it just goes on
                self._last_ms = last_ms
                return [self._believed(record, last_ms)]
            return [ready for part in unbroken(record) for ready in self._frames(part)]
        if isinstance(record, MatchEnd):
            return [*self._release(frames=False), record]
        if not isinstance(record, ScoutEvent | Period):
            return [record]
        # The whistle that starts a new clock may come before that clock's first frame.
        opens = isinstance(record, Period) and record.phase == "start" and record.number > 1
        if self._waiting or (opens and record.t_ms < self._now_ms - BACKLOG_MS):
            return self._hold(record)
        return [self._shifted(record)]

    def _frames(self, frames: Frames) -> list[Record]:
        first_ms, last_ms = frames.t_ms.item(0), frames.t_ms.item(-1)
        ready: list[Record] = []
        if abs(first_ms - self._last_ms) > JUMP_MS:
            if self._doubted_ms is not None:
                ready = self._release(frames=False)
            doubtful = first_ms < self._now_ms - JUMP_MS or first_ms <= self._earlier_ms
            self._first_ms, self._repeats_earlier_clock = first_ms, False
            self._doubted_ms = first_ms if doubtful else None
        self._last_ms = last_ms
        if self._doubted_ms is not None:
            return ready + self._weigh(frames, self._doubted_ms)
        if self._waiting:
            ready += self._release(frames=False)
        ready.append(self._believed(frames, last_ms))
        return ready

    def _weigh(self, frames: Frames, since_ms: int) -> list[Record]:
        match_ms, checksums = np.frombuffer(bytes(self._probes), "<i8").reshape(-1, 2).T
        own, ready = _checksums(frames), []
        if len(repeats := np.flatnonzero(np.isin(own, checksums))):
            last = int(repeats[-1])
            taken_ms = match_ms[checksums == own[last]][-1]
            self._repeats_earlier_clock = bool(taken_ms < self._began_match_ms)
            self._doubted_ms = since_ms = frames.t_ms.item(last) + 1
            self.left_out += last + 1
            ready, frames = self._release(frames=False), frames[last + 1 :]
        if len(frames):
            ready += self._hold(frames)

        probed_ms = match_ms[match_ms >= self._began_match_ms] - self._shift_ms
        differs = bool(np.any((since_ms <= probed_ms) & (probed_ms <= self._last_ms)))
        lasted_ms = self._last_ms - since_ms
        steady = lasted_ms > 2 * self._probe_every_ms  # a repeat would have met a probe
        if since_ms > self._now_ms + JUMP_MS or self._repeats_earlier_clock:
            believed, set_back = steady, since_ms < self._now_ms - JUMP_MS
        elif differs or self._last_ms < self._now_ms:
            gap_ms = probed_ms[probed_ms > since_ms].min(initial=self._now_ms) - since_ms
            no_backlog = differs or lasted_ms > BACKLOG_MS or bool(gap_ms > LONGEST_BACKLOG_MS)
            believed, set_back = steady and no_backlog, True
        else:  # they have caught up
            believed, set_back = True, False
        if not believed:
            return ready
        if set_back:
            self._began_match_ms = self._now_ms + self._shift_ms + JUMP_MS
            self._earlier_ms = max(self._earlier_ms, self._now_ms)
            self._shift_ms = self._began_match_ms - since_ms
            self._now_ms = self._probed = NEVER
        self._doubted_ms = None
        return ready + self._release(frames=True)

    def _hold(self, record: Record) -> list[Record]:
        self._waiting.append(data := wire.encode(record))
        self._waiting_bytes += len(data)
        return self._release(frames=False) if self._waiting_bytes > MAX_WAITING_BYTES else []

    def _release(self, *, frames: bool) -> list[Record]:
        waiting, self._waiting, self._waiting_bytes = self._waiting, [], 0
        ready: list[Record] = []
        for record in map(wire.decode, waiting):
            if isinstance(record, ScoutEvent | Period):
                ready.append(self._shifted(record))
            elif isinstance(record, Frames) and frames:
                ready.append(self._believed(record, record.t_ms.item(-1)))
            elif isinstance(record, Frames):
                self.left_out += len(record)
        return ready

    def _believed(self, frames: Frames, last_ms: int) -> Frames:
        now_ms = self._now_ms
        if last_ms > now_ms:
            if last_ms // self._probe_every_ms != self._probed:
                self._probe(frames)
            if last_ms - self._first_ms > STRAY_MS or self._first_ms <= now_ms + JUMP_MS:
                self._now_ms = last_ms
        return shifted(frames, self._shift_ms)

    def _probe(self, frames: Frames) -> None:
        """Keep the checksum of the first new frame in each span of `_probe_every_ms`."""
        if len(frames) > 1:
            frames = frames[int(frames.t_ms.searchsorted(self._now_ms, "right")) :]
            spans = frames.t_ms // self._probe_every_ms
            first = np.flatnonzero(spans != np.concatenate([[self._probed], spans[:-1]]))
            frames = Frames(frames.match, frames.tracks, frames.t_ms[first], frames.xy[first])
        for t_ms, checksum in zip(frames.t_ms.tolist(), _checksums(frames).tolist(), strict=True):
            self._probes += struct.pack("<qq", t_ms + self._shift_ms, checksum)
        while len(self._probes) > 16 * MAX_PROBES:
            self._probes = bytearray(np.frombuffer(self._probes, "V16")[::2].tobytes())
            self._probe_every_ms = min(2 * self._probe_every_ms, BACKLOG_MS // 2)
        self._probed = frames.t_ms.item(-1) // self._probe_every_ms

    def _shifted(self, record: ScoutEvent | Period) -> ScoutEvent | Period:
        shift_ms = self._shifts.setdefault(timeline_key(record), self._shift_ms)
        if len(self._shifts) > MAX_TIMELINE:
            del self._shifts[next(iter(self._shifts))]
        return replace(record, t_ms=record.t_ms + shift_ms)


def timeline_key(record: ScoutEvent | Period) -> str:
    """What a record shares with its repeats and its corrections."""
    if isinstance(record, ScoutEvent):
        return f"event {record.id}"
    return f"{record.phase} {record.number}"


def unbroken(frames: Frames) -> list[Frames]:
    """Split frames at their jumps."""
    if frames.t_ms.item(-1) - frames.t_ms.item(0) <= JUMP_MS:
        return [frames]
    jumps = (np.flatnonzero(np.diff(frames.t_ms) > JUMP_MS) + 1).tolist()
    return [frames[first:stop] for first, stop in pairwise([0, *jumps, len(frames)])]


def shifted(frames: Frames, by_ms: int) -> Frames:
    return Frames(frames.match, frames.tracks, frames.t_ms + by_ms, frames.xy) if by_ms else frames


def _checksums(frames: Frames) -> Ints:
    """Of each frame's time and places, whatever the order of its tracks."""
    bits = np.where(np.isnan(frames.xy), np.float32(0), frames.xy).view(np.int32)
    checksums: Ints = bits.sum(axis=(1, 2), dtype=np.int64) * 1_000_003 + frames.t_ms
    return checksums
