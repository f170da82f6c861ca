"""Puts a source's records on one rising clock, and leaves out the frames that it sends again.

Frames that jump back are repeats, a late backlog, or a clock that restarted, as some do for the
second half. They wait until a comparison with earlier frames has shown which of these they are.
Servers, `ingest` and the readers of finished files all use this one clock.
"""

import struct
from bisect import bisect_left, bisect_right
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from backcourt_models.arrays import Ints
from backcourt_models.records import Frames, MatchEnd, Period, Record, ScoutEvent
from backcourt_stream.runtime import wire
from backcourt_stream.sources.frames import cuts, joined, shifted

JUMP_MS = 2000
"""A longer step is a jump. Shorter ones, forwards or back, are the analyzer's to deal with."""
STRAY_MS = 500
"""A jump is believed once frames have gone on from it for longer than this."""
BACKLOG_MS = 60_000
"""Frames for a time that had none are a late backlog, unless they go on for longer than this."""
LONGEST_BACKLOG_MS = 1_800_000
"""Or unless the next time that had frames is further ahead than this, as after a change of zone."""
MAX_PROBES = 4096
"""Probes are checksums of earlier frames, one a second. Past this many, half of them go."""
MAX_WAITING_BYTES = 8_000_000
"""More than BACKLOG_MS of frames at 100 Hz."""
MAX_TIMELINE = 4096
"""Events that are remembered: ten times what a scout logs in a match."""
NEVER = -(2**60)


class Comparison(NamedTuple):
    """How some waiting frames relate to those that were believed before."""

    repeats: int
    """How many of them there are up to the last one that is known to be a repeat."""
    of_earlier_clock: bool
    """Whether that one repeats a frame from before the latest restart."""
    differs: bool
    """Whether those after it show other play, at times that have had frames."""
    next_ms: int
    """The next time that has had frames."""


class SourceClock(Struct):
    """The clock of one match. Times are the source's, except those whose names say `match_ms`."""

    left_out: int = 0
    """Frames that were repeats, or too late."""
    _shift_ms: int = 0
    _now_ms: int = NEVER
    """The latest time that is believed."""
    _began_match_ms: int = NEVER
    _earlier_ms: int = NEVER
    """The latest time that any earlier clock reached."""
    _latest: bytes = b""
    """The latest frame that is believed, for as long as an earlier clock has had its time too."""
    _shifts: dict[str, int] = field(default_factory=dict)
    """The shift of each event and period mark, so that its correction stays on its clock."""
    _probes: bytearray = field(default_factory=bytearray)
    _probe_every_ms: int = 1000
    _probed: int = NEVER
    # The frames since the last jump:
    _first_ms: int = NEVER
    _last_ms: int = NEVER
    _doubted_ms: int | None = None
    """Where the frames begin that may be repeats, or None if there is no doubt."""
    _repeats_earlier_clock: bool = False
    _is_cut: bool = False
    """Whether they go on from the believed clock's time, but not from its play."""
    _waiting: list[bytes] = field(default_factory=list)
    _waiting_bytes: int = 0
    _differs: bool = False
    _carried_ms: int = 0
    """How long the frames lasted that still wait from before the last jump."""
    _jumped_to: list[int] = field(default_factory=list)
    """The checksums of the first frame, and of each that has followed a jump."""

    @property
    def shift_ms(self) -> int:
        """What is added to the times of the source's latest clock."""
        return self._shift_ms

    @property
    def now_ms(self) -> int:
        """The time of the latest frame that is believed."""
        return self._now_ms

    @property
    def is_waiting(self) -> bool:
        """Whether the latest frames are in doubt."""
        return self._doubted_ms is not None

    @property
    def last_ms(self) -> int:
        """The time of the latest frame, whether or not it is believed."""
        return self._last_ms

    def has_restarted_since(self, key: str) -> bool:
        """Return whether the frames may be on another clock than an entry of the timeline was."""
        return self.is_waiting or self._shifts.get(key, self._shift_ms) != self._shift_ms

    def falls_back(self, frames: Frames) -> bool:
        """Return whether frames go far back, other than to send a clock's first frame again."""
        is_far_back = frames.t_ms.item(0) < self._now_ms - BACKLOG_MS
        return is_far_back and _checksums(frames, [0]).item() not in self._jumped_to

    def take(self, record: Record) -> list[Record]:
        """Return the records that can now be analyzed, on the match's clock."""
        if isinstance(record, Frames):
            t_ms, before_ms = record.t_ms, self._last_ms
            last_ms = t_ms.item(-1)
            if (
                before_ms <= t_ms.item(0)
                and last_ms <= before_ms + JUMP_MS
                and self._doubted_ms is None
                and not (self._waiting or self._latest)
            ):  # Nearly every record simply goes on from the last.
                self._last_ms = last_ms
                return [self._believed(record, last_ms)]
            parts = (part for run in unbroken(record) for part in self._uncut(run))
            return [ready for part in parts for ready in self._frames(part)]
        if isinstance(record, MatchEnd):
            return [*self.finish(), record]
        if not isinstance(record, ScoutEvent | Period):
            return [record]
        # The whistle that starts a new clock may come before that clock's first frame.
        opens = isinstance(record, Period) and record.phase == "start" and record.number > 1
        if self._waiting or (opens and record.t_ms < self._now_ms - BACKLOG_MS):
            return self._hold(record)
        return [self._shifted(record)]

    def finish(self) -> list[Record]:
        """Decide on the waiting records, because no more frames will follow on from them."""
        # Frames that stop just where an earlier clock did are its last ones, sent again.
        if self._may_be_new and self._lasted_ms > STRAY_MS and self._last_ms != self._earlier_ms:
            is_ahead = (self._last_ms if self._is_cut else self._first_ms) > self._now_ms
            if is_ahead or self._differs:
                return self._believe(restarted=not is_ahead)
        return self._release(frames=False)

    @property
    def _may_be_new(self) -> bool:
        """Whether frames are in doubt, and none since the last jump has proved to be a repeat."""
        return self._doubted_ms == self._first_ms

    @property
    def _lasted_ms(self) -> int:
        """How long the frames that are in doubt have gone on."""
        assert self._doubted_ms is not None
        return self._carried_ms + self._last_ms - self._doubted_ms

    def _uncut(self, frames: Frames) -> list[Frames]:
        """Split frames where a resend of an earlier clock's may begin without a jump in time."""
        rows = cuts(frames) if frames.t_ms.item(0) <= self._earlier_ms else []
        return [frames[first:stop] for first, stop in pairwise([0, *rows, len(frames)])]

    def _frames(self, frames: Frames) -> list[Record]:
        first_ms, last_ms = frames.t_ms.item(0), frames.t_ms.item(-1)
        ready = []
        if abs(first_ms - self._last_ms) > JUMP_MS:
            ready, self._is_cut = self._jump(first_ms), _is_cut(self._latest, frames)
            if len(self._jumped_to) < MAX_PROBES:
                self._jumped_to.append(_checksums(frames, [0]).item())
        elif self._doubted_ms is None and _is_cut(self._latest, frames):
            ready, self._is_cut = self._jump(first_ms), True
        elif self._latest and self._may_be_new and _is_cut(b"".join(self._waiting[-1:]), frames):
            self._carried_ms = self._lasted_ms  # The frames so far prove nothing about these.
            self._first_ms = self._doubted_ms = first_ms
        self._last_ms = last_ms
        if self._doubted_ms is not None:
            return ready + self._weigh(frames, self._doubted_ms)
        if self._waiting:
            ready += self._release(frames=False)
        ready.append(self._believed(frames, last_ms))
        return ready

    def _jump(self, to_ms: int) -> list[Record]:
        """Deal with frames that still wait from an earlier jump, and begin to judge this one."""
        ready: list[Record] = []
        goes_on = False
        if self._doubted_ms is not None:
            lasted_ms, gap_ms = self._lasted_ms, to_ms - self._last_ms
            is_own_time = self._now_ms + JUMP_MS < self._first_ms <= to_ms <= self._last_ms
            if goes_on := self._may_be_new and is_own_time:
                self._carried_ms = lasted_ms  # Some of the waiting frames are being sent again.
            elif -JUMP_MS <= to_ms - self._now_ms <= lasted_ms + JUMP_MS:
                ready = self._release(frames=False)  # The believed clock is back.
            elif goes_on := (
                self._may_be_new
                and (self._last_ms < to_ms < self._now_ms or self._now_ms < self._last_ms < to_ms)
                and (lasted_ms > STRAY_MS or gap_ms <= BACKLOG_MS)
            ):
                self._carried_ms = lasted_ms  # The waiting frames have only paused.
            else:
                ready = self.finish()
        doubtful = goes_on or to_ms < self._now_ms - JUMP_MS or to_ms <= self._earlier_ms
        self._first_ms, self._repeats_earlier_clock = to_ms, False
        self._doubted_ms = to_ms if doubtful else None
        return ready

    def _weigh(self, frames: Frames, since_ms: int) -> list[Record]:
        """Leave out the repeats, and let the rest wait until it is clear what they are."""
        found, ready = self._compare(frames, since_ms), []
        if found.repeats:
            self._repeats_earlier_clock, self._is_cut = found.of_earlier_clock, False
            self._doubted_ms = since_ms = frames.t_ms.item(found.repeats - 1) + 1
            self.left_out += found.repeats
            ready, frames = self._release(frames=False), frames[found.repeats :]
        if len(frames):
            ready += self._hold(frames)
        self._differs |= found.differs

        steady = self._lasted_ms > 2 * self._probe_every_ms  # A repeat would have met a probe.
        if since_ms > self._now_ms + JUMP_MS or self._repeats_earlier_clock or self._is_cut:
            # A resend may have begun at the last jump, so the frames before it prove nothing.
            is_new = self._last_ms - since_ms > 2 * self._probe_every_ms
            believed = is_new or self._carried_ms > BACKLOG_MS
            restarted = since_ms < self._now_ms - JUMP_MS
        elif self._differs or self._last_ms < self._now_ms:
            is_backlog = (
                not self._differs
                and self._lasted_ms <= BACKLOG_MS
                and found.next_ms - since_ms <= LONGEST_BACKLOG_MS
            )
            believed, restarted = steady and not is_backlog, True
        else:  # They have caught up with the believed clock.
            believed, restarted = True, False
        return ready + self._believe(restarted=restarted) if believed else ready

    def _compare(self, frames: Frames, since_ms: int) -> Comparison:
        match_ms, checksums = np.frombuffer(bytes(self._probes), "<i8").reshape(-1, 2).T
        own, repeats, of_earlier_clock = _checksums(frames), 0, False
        if len(known := np.flatnonzero(np.isin(own, checksums))):
            last = int(known[-1])
            repeats, since_ms = last + 1, frames.t_ms.item(last) + 1
            of_earlier_clock = bool(match_ms[checksums == own[last]][-1] < self._began_match_ms)
        probed_ms = match_ms[match_ms >= self._began_match_ms] - self._shift_ms
        differs = bool(np.any((since_ms <= probed_ms) & (probed_ms <= self._last_ms)))
        next_ms = int(probed_ms[probed_ms > since_ms].min(initial=self._now_ms))
        return Comparison(repeats, of_earlier_clock, differs, next_ms)

    def _believe(self, *, restarted: bool) -> list[Record]:
        """Let the waiting frames through, on a new clock if the source's has restarted."""
        waiting = map(wire.decode, self._waiting) if restarted else ()
        if frames := [record for record in waiting if isinstance(record, Frames)]:
            self._restart(joined(frames))
        self._doubted_ms = None
        return self._release(frames=True)

    def _restart(self, frames: Frames) -> None:
        """Begin a clock whose first frames are these, just after the old clock's last."""
        self._began_match_ms = self._now_ms + self._shift_ms + JUMP_MS
        self._earlier_ms = max(self._earlier_ms, self._now_ms)
        self._shift_ms = self._began_match_ms - frames.t_ms.item(0)
        self._first_ms = frames.t_ms.item(0)
        self._now_ms = self._probed = NEVER

    def _hold(self, record: Record) -> list[Record]:
        self._waiting.append(data := wire.encode(record))
        self._waiting_bytes += len(data)
        if self._waiting_bytes <= MAX_WAITING_BYTES:
            return []
        if self._doubted_ms is not None:
            self._doubted_ms = self._last_ms + 1
        return self._release(frames=False)

    def _release(self, *, frames: bool) -> list[Record]:
        waiting, self._waiting, self._waiting_bytes = self._waiting, [], 0
        self._differs, self._carried_ms = False, 0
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
                self._latest = wire.encode(frames[-1:]) if last_ms < self._earlier_ms else b""
        return shifted(frames, self._shift_ms)

    def _probe(self, frames: Frames) -> None:
        """Keep the checksum of the first new frame in each span of `_probe_every_ms`."""
        t_ms, every_ms, rows = frames.t_ms.tolist(), self._probe_every_ms, []
        row = bisect_right(t_ms, self._now_ms)
        while row < len(t_ms):
            if (span := t_ms[row] // every_ms) != self._probed:
                rows.append(row)
            row = bisect_left(t_ms, (span + 1) * every_ms, row)
        for row, checksum in zip(rows, _checksums(frames, rows).tolist(), strict=True):
            self._probes += struct.pack("<qq", t_ms[row] + self._shift_ms, checksum)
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
    """Return what a record shares with its repeats and its corrections."""
    if isinstance(record, ScoutEvent):
        return f"event {record.id}"
    return f"{record.phase} {record.number}"


def unbroken(frames: Frames) -> list[Frames]:
    """Split frames at their jumps."""
    t_ms = frames.t_ms
    if len(t_ms) == 1 or not (jumps := (t_ms[1:] - t_ms[:-1] > JUMP_MS).nonzero()[0].tolist()):
        return [frames]
    return [frames[last + 1 : stop + 1] for last, stop in pairwise([-1, *jumps, len(frames)])]


def _is_cut(before: bytes, frames: Frames) -> bool:
    """Return whether frames go on from the time of an encoded record, but not from its play."""
    last = wire.decode(before) if before else None
    if not isinstance(last, Frames) or abs(frames.t_ms[0] - last.t_ms[-1]) > JUMP_MS:
        return False
    return bool(cuts(joined([last[-1:], frames[:1]])))


def _checksums(frames: Frames, rows: list[int] | slice = slice(None)) -> Ints:
    """Return a checksum of each frame's time and places, whatever the order of its tracks."""
    xy = frames.xy[rows]
    bits = np.where(np.isnan(xy), np.float32(0), xy).view(np.int32)
    checksums: Ints = np.add.reduce(bits, (1, 2), np.int64) * 1_000_003 + frames.t_ms[rows]
    return checksums
