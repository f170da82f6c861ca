"""Tells by their places whether frames repeat the journal's, go on from them, or begin a clock."""

import logging
from typing import Literal

import numpy as np
from msgspec.structs import replace

from backcourt_models.records import Frames
from backcourt_offline.ingest.clocks import Clock
from backcourt_offline.ingest.framer import DAWN
from backcourt_offline.ingest.journal import Journal
from backcourt_offline.ingest.survey import joined, seen_in
from backcourt_stream.source_clock import JUMP_MS, shifted

SAME_INSTANT_MS, SAME_PLACE_M = 60, 1.0
"""Two readings of one export agree within this, even if they interpolate to other instants."""

Likeness = Literal["same", "elsewhere", "strangers", "untold"]
Verdict = Literal["latest clock", "earlier clock", "new clock", "other match", "undecided"]

log = logging.getLogger(__name__)


class Splicer:
    """Takes frames without a jump in them, on the export's clock, in the order read."""

    def __init__(self, journal: Journal) -> None:
        self.clocks = journal.clocks()
        self.doubted: list[Frames] = []
        """Frames that are behind the journal's, and have not repeated any so far."""
        self._journal = journal
        self._likenesses: set[Likeness] = set()

    @property
    def shift_ms(self) -> int:
        """From the export's latest clock to the match's."""
        return self.clocks[-1].shift_ms

    def weigh(self, frames: Frames, last_ms: int) -> Verdict:
        """Compare frames with the journal's, whose last is at `last_ms`."""
        first_ms, stop_ms = int(frames.t_ms[0]), last_ms + 1
        step_ms = first_ms - self.doubted[-1].t_ms[-1] if self.doubted else 0
        if step_ms <= 0 or (step_ms > JUMP_MS and not self._steady()):
            self.give_up()
        likenesses = []
        for clock in reversed(self.clocks):
            common = between(shifted(frames, clock.shift_ms), clock.first_ms, stop_ms)
            likenesses.append(self._likeness(common) if len(common) else "untold")
            stop_ms = clock.first_ms
        if "same" in likenesses or first_ms + self.shift_ms > last_ms:
            self.give_up()
            earlier = "same" in likenesses and likenesses[0] != "same"
            return "earlier clock" if earlier else "latest clock"
        self.doubted.append(frames)
        self._likenesses.update(likenesses)
        if self._steady() and "elsewhere" in self._likenesses:
            return "new clock"
        return "other match" if self._steady() and "strangers" in likenesses else "undecided"

    def precedes(self, start_ms: int) -> bool:
        """Whether the doubted frames lie before the latest clock's first, as a new clock's may."""
        first_ms = max(self.clocks[-1].first_ms, start_ms)
        return self._steady() and self.doubted[-1].t_ms[-1] + self.shift_ms < first_ms

    def begin(self, clock: Clock, last_ms: int) -> Frames:
        """Add the clock of the doubted frames, to follow `last_ms`, and return them."""
        frames, began_ms = joined(self.doubted), last_ms + JUMP_MS
        self.doubted, self._likenesses = [], set()
        self.clocks.append(
            replace(clock, shift_ms=began_ms - int(frames.t_ms[0]), first_ms=began_ms)
        )
        self._journal.add_clock(self.clocks[-1])
        return frames

    def give_up(self) -> None:
        """Leave the doubted frames out."""
        if self.doubted:
            log.warning("positions from before those sent are left out")
        self.doubted, self._likenesses = [], set()

    def _steady(self) -> bool:
        """Whether the doubted frames are more than a few stray stamps."""
        doubted = self.doubted
        return bool(doubted and doubted[-1].t_ms[-1] - doubted[0].t_ms[0] > JUMP_MS)

    def _likeness(self, frames: Frames) -> Likeness:
        """How the last of these frames that has a place compares with the journal's."""
        last = int(np.flatnonzero(np.isfinite(frames.xy).any(axis=(1, 2))).max(initial=0))
        frames = frames[last : last + 1]
        own = self._journal.frame_near(int(frames.t_ms[-1]), SAME_INSTANT_MS)
        if own is None:
            return "untold"
        if not seen_in(frames):
            return "untold" if seen_in(own) else "same"
        if not seen_in(own):
            return "elsewhere"
        before = dict(zip(own.tracks, own.xy[0], strict=True))
        places = zip(frames.tracks, frames.xy[-1], strict=True)
        off = np.array([np.hypot(*xy - before[track]) for track, xy in places if track in before])
        if not len(off := off[~np.isnan(off)]):
            return "strangers"
        # A bench sits where it sat, so a few who are elsewhere are enough.
        return "same" if 4 * np.sum(off > SAME_PLACE_M) < len(off) else "elsewhere"


def between(frames: Frames, first_ms: int, stop_ms: int = -DAWN) -> Frames:
    first, stop = frames.t_ms.searchsorted([first_ms, stop_ms])
    return frames[first:stop]
