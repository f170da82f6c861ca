"""Gathers sightings into frames as they come, and lets each out once its rows are complete."""

import logging
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import polars as pl

from backcourt_models.arrays import Ints
from backcourt_models.errors import InputError
from backcourt_models.records import Frames
from backcourt_stream.sources.clock import JUMP_MS, NEVER
from backcourt_stream.sources.positions.identities import Identities, with_sources
from backcourt_stream.sources.restarts import LAST_ROWS, STRAY_INSTANTS, clock_of, falls

CONTEXT_MS = 1000
"""Rows are kept this long, to tell the rate by and to interpolate from."""
JITTER_MS = 120
"""Without a shared clock, an instant is certain only when each sensor's next sample is there."""
SHUFFLED = 0.25
"""If a larger share of the rows steps far back, they are in no order. When shuffled, half do."""
UNSORTED = "the rows are not in the order of time: sort them, or use `replay`"

log = logging.getLogger(__name__)


class Framer:
    """Gives the frames that the readers give for a whole file, however its rows are split."""

    def __init__(self, match: str) -> None:
        self.identities = Identities()
        self.complete_ms = NEVER
        """Every frame before this time has been let out."""
        self.match = match
        self.leftover: Frames | None = None
        """What was still waiting when the clock last restarted."""
        self._rows = pl.DataFrame()
        self._recent: Ints = np.zeros(0, np.int64)
        self._disorder: dict[int, int] = {}
        self._restarts = 0

    def by_clock(self, rows: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """Split rows, in the order written, where their clock restarts, and start afresh there.

        Raises InputError if they are in no order.
        """
        steps = np.diff(rows["t_ms"].to_numpy())
        if np.count_nonzero(steps < -JUMP_MS) > max(SHUFFLED * len(steps), STRAY_INSTANTS):
            raise InputError(UNSORTED)
        lead, first = len(self._recent), 0
        t_ms = np.concatenate([self._recent, rows["t_ms"].to_numpy()])
        for fall in falls(t_ms):
            cut = max(fall - lead, first)
            if cut > first:
                yield rows[first:cut]
            if t_ms[fall] < self.complete_ms - JUMP_MS:
                self._restart()
            first = cut
        yield rows[first:]

    def add(self, rows: pl.DataFrame) -> Frames | None:
        """Take a part that `by_clock` gave, and return the frames that it completes.

        Raises InputError if rows contradict each other, and can go on without them.
        """
        t_ms = np.concatenate([self._recent, rows["t_ms"].to_numpy()])
        self._recent = t_ms[-LAST_ROWS:]
        rows = with_sources(rows)
        if len(t_ms) < LAST_ROWS:
            self._keep(rows)
            return None
        clock = clock_of(t_ms)
        before_ms = int(clock[-1]) - self._grace_ms(clock, t_ms[-len(clock) :])
        if (late := rows["t_ms"] < self.complete_ms).any():
            known = pl.struct("t_ms", "source").is_in(
                self._rows.select(pl.struct("t_ms", "source")).to_series().implode()
            )
            if len(rows.filter(late & ~known)):
                log.warning("rows came too late for their frames, and are left out")
        self._keep(rows)
        jumped = self.complete_ms > NEVER and before_ms - self.complete_ms > JUMP_MS
        if jumped and self._instants_since(self.complete_ms) <= STRAY_INSTANTS:
            return None
        return self._release(before_ms)

    def finish(self) -> Frames | None:
        """Return the frames that were still waiting."""
        return self._release(-NEVER) if len(self._rows) else None

    def _restart(self) -> None:
        is_new = pl.col("t_ms") < self.complete_ms - JUMP_MS
        new, self._rows = self._rows.filter(is_new), self._rows.filter(~is_new)
        self.leftover = None
        with suppress(InputError):
            self.leftover = self._release(self.complete_ms + 2 * JUMP_MS)
        self._rows, self._recent, self.complete_ms = new, self._recent[:0], NEVER
        self._restarts += 1

    def _grace_ms(self, clock: Ints, t_ms: Ints) -> int:
        """Return how long to wait for late rows: as long as any was late in these two minutes."""
        behind = np.maximum.accumulate(np.maximum(clock, self.complete_ms)) - t_ms
        minute = int(clock[-1]) // 60_000
        self._disorder = {each: self._disorder.get(each, 0) for each in (minute - 1, minute)}
        worst = behind[behind <= JUMP_MS].max(initial=self._disorder[minute])
        self._disorder[minute] = int(worst)
        return max(self._disorder.values())

    def _instants_since(self, t_ms: int) -> int:
        rows = self._rows.filter(pl.col("t_ms") >= t_ms)
        return len(rows) // max(rows["source"].n_unique(), 1)

    def _keep(self, rows: pl.DataFrame) -> None:
        self._rows = pl.concat([self._rows, rows], how="diagonal", rechunk=True)

    def _release(self, before_ms: int) -> Frames | None:
        rows = self._rows.filter(pl.col("t_ms") < before_ms)
        if before_ms <= self.complete_ms or rows.is_empty():
            return None
        try:
            if not self.identities.columns.keys() >= set(rows["source"].unique()):
                self.identities.learn(rows, {self._restarts: rows})
            frames = self.identities.frames(self.match, rows)
        except InputError:
            self._rows = self._rows.filter(pl.col("t_ms") >= before_ms)
            self.complete_ms = before_ms
            raise
        if len(frames) != rows["t_ms"].n_unique() or len(frames) > len(rows) / 2:
            before_ms = max(before_ms - JITTER_MS, self.complete_ms)
        first, stop = frames.t_ms.searchsorted([self.complete_ms, before_ms])
        self.complete_ms = before_ms
        self._rows = self._rows.filter(pl.col("t_ms") >= before_ms - CONTEXT_MS)
        return frames[first:stop] if first < stop else None
