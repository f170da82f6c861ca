"""Turns all the sightings of a finished match into frames on one rising clock."""

from itertools import pairwise

import numpy as np
import polars as pl

from backcourt_models.errors import InputError
from backcourt_models.records import Frames, Player
from backcourt_stream.sources.clock import SourceClock
from backcourt_stream.sources.frames import after, blocks, joined
from backcourt_stream.sources.positions.identities import LABELS, Identities, with_sources
from backcourt_stream.sources.positions.instants import RATE_FRAMES
from backcourt_stream.sources.restarts import Clock, split_by_clock

APART_MS = 6 * 3_600_000
"""A longer pause is no half-time break: what follows is another match."""


class Sightings:
    """One match's sightings. Each sensor's labels are kept once, so a row takes 24 bytes."""

    def __init__(self) -> None:
        self.identities = Identities()
        self.restarts: list[Clock] = []
        """The clocks that followed the first. Like `identities`, they are set by `frames`."""
        self._rows: list[pl.DataFrame] = []
        self._labels: list[pl.DataFrame] = []

    def add(self, rows: pl.DataFrame) -> None:
        """Take more rows from `tables.sightings`, in the order of their file."""
        rows = with_sources(rows)
        self._rows.append(rows.select("t_ms", "x", "y", "source"))
        self._labels.append(rows.select("source", *LABELS).gather(rows["source"].arg_unique()))

    def sessions(self) -> list[Sightings]:
        """Split the sightings where hours lie between them.

        A few stray stamps begin no session. Before the first session, where they would move its
        start, they are left out: a sensor that does not know the time yet sends 0.
        """
        t_ms = pl.concat([rows["t_ms"] for rows in self._rows])
        if t_ms.to_frame().select(pl.max("t_ms") - pl.min("t_ms")).item() <= APART_MS:
            return [self]
        stamps = t_ms.unique().sort().to_numpy()
        spans = np.split(stamps, np.flatnonzero(np.diff(stamps) > APART_MS) + 1)
        starts = [int(span[0]) for span in spans if len(span) >= RATE_FRAMES]
        if starts in ([], [stamps[0]]):
            return [self]
        sessions = []
        for first, stop in pairwise([*starts, int(stamps[-1]) + 1]):
            own, within = Sightings(), pl.col("t_ms").is_between(first, stop, "left")
            own._rows, own._labels = [rows.filter(within) for rows in self._rows], self._labels
            sessions.append(own)
        return sessions

    def frames(self, match: str) -> Frames:
        """Return the frames. Raises InputError if the sightings contradict each other."""
        clocks = split_by_clock(pl.concat(self._rows))
        self.identities.learn(pl.concat(self._labels), dict(enumerate(clocks)))
        parts = [self.identities.frames(match, rows) for rows in clocks]
        return parts[0] if len(parts) == 1 else self._on_one_clock(parts)

    def _on_one_clock(self, parts: list[Frames]) -> Frames:
        clock, kept, shift_ms = SourceClock(), list[Frames](), 0
        for block in (*(block for part in parts for block in blocks(part)), None):
            for ready in clock.take(block) if block else clock.finish():
                assert isinstance(ready, Frames)
                if clock.shift_ms != shift_ms:
                    shift_ms = clock.shift_ms
                    self.restarts.append(Clock(shift_ms, ready.t_ms.item(0)))
                if new := after(ready, kept[-1].t_ms.item(-1)) if kept else ready:
                    kept.append(new)
        return joined(kept)


def tracked(match: str, rows: pl.DataFrame) -> tuple[Frames, tuple[Player, ...]]:
    """Return the frames of rows whose times must stay as they are, and who each track is."""
    gathered = Sightings()
    gathered.add(rows)
    frames = gathered.frames(match)
    if gathered.restarts:
        raise InputError(f"{match}: the positions' clock restarts, so a time names several moments")
    return frames, tuple(gathered.identities.people.values())
