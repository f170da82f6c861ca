"""The clock of a followed export, which recognises repeats by the frames in the journal."""

from collections.abc import Callable
from itertools import pairwise
from typing import Self, override

import numpy as np

from backcourt_models.records import Frames, Record
from backcourt_stream.sources.clock import JUMP_MS, NEVER, Comparison, SourceClock
from backcourt_stream.sources.frames import after, seen_in, shifted
from backcourt_stream.sources.ingest.journal import Journal
from backcourt_stream.sources.positions.calibration import Adjustments
from backcourt_stream.sources.restarts import SAME_INSTANT_MS, is_other_play


class JournalClock(SourceClock, kw_only=True):
    """A `SourceClock` that compares places, where a server compares checksums.

    An export that is read again may be interpolated to slightly different instants, so its frames
    need not be exactly those that were sent.
    """

    journal: Journal
    adjustments: Adjustments
    on_restart: Callable[[Frames], None]
    """Called with a new clock's first frames. It may journal the old clock's last, or raise."""
    has_repeated: bool = False

    def resumed(self) -> Self:
        """Go on from the journal's last frame."""
        clocks, last_ms = self.journal.clocks(), self.journal.last_ms
        assert last_ms is not None
        self._shift_ms, self._began_match_ms = clocks[-1].shift_ms, clocks[-1].first_ms
        self._now_ms = last_ms - self._shift_ms
        ends = (later.first_ms - JUMP_MS - clock.shift_ms for clock, later in pairwise(clocks))
        self._earlier_ms = max(ends, default=NEVER)
        return self

    def caught_up(self) -> list[Record]:
        """With nothing more to read, take frames from before the journal's for a new clock.

        An export that was merely read again would have reached the journal's frames by now.
        """
        if self.is_waiting and self._lasted_ms > JUMP_MS and self._last_ms < self._clock_began_ms:
            return self._believe(restarted=True)
        return []

    @property
    def _clock_began_ms(self) -> int:
        return max(self._began_match_ms, self.journal.first_ms or 0) - self._shift_ms

    @override
    def _compare(self, frames: Frames, since_ms: int) -> Comparison:
        differs, stop_ms = False, self.journal.last_ms or 0
        next_ms = max(since_ms, self._clock_began_ms)
        for age, clock in enumerate(reversed(self.journal.clocks())):
            own = shifted(frames, clock.shift_ms)
            stop = int(own.t_ms.searchsorted(stop_ms, "right"))
            common = after(own[:stop], clock.first_ms - 1)
            same = self._is_journalled(common) if len(common) else None
            if same:
                self.has_repeated = True
                return Comparison(stop, of_earlier_clock=age > 0, differs=False, next_ms=next_ms)
            differs, stop_ms = differs or same is not None, clock.first_ms - 1
        return Comparison(0, of_earlier_clock=False, differs=differs, next_ms=next_ms)

    @override
    def _restart(self, frames: Frames) -> None:
        self.on_restart(frames)
        self.resumed()
        super()._restart(frames)

    @override
    def _probe(self, frames: Frames) -> None:
        """Keep no checksums, because the journal has the frames."""

    def _is_journalled(self, frames: Frames) -> bool | None:
        """Compare the last frame in which anyone is seen. None means that nothing can be told."""
        last = int(np.flatnonzero(np.isfinite(frames.xy).any(axis=(1, 2))).max(initial=0))
        frame = frames[last : last + 1]
        sent = self.journal.frame_near(frame.t_ms.item(), SAME_INSTANT_MS)
        if sent is None:
            return None
        if not seen_in(frame):
            return None if seen_in(sent) else True
        before = dict(zip(sent.tracks, sent.xy[0], strict=True))
        places = dict(zip(frame.tracks, frame.xy[0], strict=True))
        steps = np.array([places[t] - before[t] for t in seen_in(frame) & seen_in(sent)])
        return bool(len(steps)) and not all(
            is_other_play(np.hypot(*(steps - shift).T)) for shift in self.adjustments.shifts
        )
