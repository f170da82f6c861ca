"""A recorded match, and the record sequence that it would have been live."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from backcourt_models.records import (
    Frames,
    Lineup,
    MatchEnd,
    MatchStart,
    Period,
    Record,
    ScoutEvent,
)
from backcourt_models.sport import sport_named

Entry = Lineup | Period | ScoutEvent


@dataclass(frozen=True, repr=False)
class Recording:
    """All that is known of one match."""

    start: MatchStart
    frames: Frames
    timeline: tuple[Entry, ...] = ()

    def __repr__(self) -> str:
        teams = " – ".join(team.name for team in self.start.teams)
        return f"<Recording {self.start.match}: {teams}, {len(self.frames):,} frames>"

    @cached_property
    def on_court(self) -> Frames:
        """The frames in metres from a corner with y up, whatever axes the source declared."""
        sport, xy = sport_named(self.start.sport), self.frames.xy
        if self.start.origin == "centre":
            xy = xy + np.array([sport.length / 2, sport.width / 2], np.float32)
        if self.start.y_axis == "down":
            xy = np.stack([xy[..., 0], sport.width - xy[..., 1]], axis=2)
        return replace(self.frames, xy=xy)

    def records(self, block: int = 4096) -> Iterator[Record]:
        """Yield the match with at most `block` frames a record, each entry where it would arrive.

        An entry follows the frames before its time. Entries of one time keep their order.
        """
        yield self.start
        sent = 0
        for entry in sorted(self.timeline, key=lambda entry: entry.t_ms):
            due = int(np.searchsorted(self.frames.t_ms, entry.t_ms))
            yield from self._blocks(sent, due, block)
            yield entry
            sent = due
        yield from self._blocks(sent, len(self.frames), block)
        yield MatchEnd(match=self.start.match, t_ms=int(self.frames.t_ms[-1]))

    def _blocks(self, first: int, stop: int, block: int) -> Iterator[Frames]:
        for index in range(first, stop, block):
            yield self.frames[index : min(index + block, stop)]
