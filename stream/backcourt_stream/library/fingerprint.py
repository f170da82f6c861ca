"""Tells whether two recordings are of one match, whatever their folders or formats."""

import math
import zlib
from collections import Counter

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from backcourt_models.recording import Recording
from backcourt_models.records import Lineup, ScoutEvent
from backcourt_stream.library.names import loose_key

PROBE_MS = 10_000
PROBE_SLACK_M = 0.25
"""Two exports may round every coordinate of a frame differently."""
FULL_SHARE = 0.98
"""A recording with this share of another's frames is taken to be as complete."""
SCOUTED_MINUTES = 5
"""Two matches never have their shots at the same seconds in so many minutes."""


class Fingerprint(Struct, frozen=True):
    """Enough of a recording to know it again, even if it then starts later or ends sooner."""

    probes: dict[int, float]
    """The sum of all coordinates in one frame every PROBE_MS, by that frame's time."""
    frames: int
    events: int
    content: int
    """A checksum of all that the analyzer is given, apart from ids and the order of tracks."""
    shots: dict[int, int] = {}
    """For each minute of the scout's log, the sum of its shots' seconds."""

    @classmethod
    def of(cls, recording: Recording) -> Fingerprint:
        start, t_ms, xy = recording.start, recording.frames.t_ms, recording.frames.xy
        t_ms = t_ms if recording.frames.tracks else t_ms[:0]  # only a scout saw the match
        probed = np.unique(t_ms // PROBE_MS, return_index=True)[1]
        sums = np.nansum(xy[probed], axis=(1, 2), dtype=np.float64)
        timeline = [
            (entry.t_ms, sorted(entry.positions.values()))
            if isinstance(entry, Lineup)
            else replace(entry, match="", team=entry.team and loose_key(entry.team))
            if isinstance(entry, ScoutEvent)
            else replace(entry, match="")
            for entry in recording.timeline
        ]
        names = [team.name for team in start.teams] + [player.name or "" for player in start.roster]
        bits = np.where(np.isnan(xy), np.float32(0), xy).view(np.int32)
        content = (
            (start.sport, start.origin, start.y_axis, sorted(map(loose_key, names)), timeline),
            [int(each.sum(dtype=np.int64)) for each in (t_ms, bits[..., 0], bits[..., 1])],
        )
        shots = Counter[int]()
        for entry in recording.timeline:
            if isinstance(entry, ScoutEvent) and entry.kind == "shot":
                at_ms = entry.t_ms if entry.clock_ms is None else entry.clock_ms
                shots[at_ms // 60_000] += at_ms // 1000 % 60
        return cls(
            probes=dict(zip(t_ms[probed].tolist(), sums.tolist(), strict=True)),
            frames=len(t_ms),
            events=sum(isinstance(entry, ScoutEvent) for entry in recording.timeline),
            content=zlib.crc32(msgspec.msgpack.encode(content)),
            shots=dict(shots),
        )

    def shows_same_play(self, other: Fingerprint) -> bool:
        """Whether most of the instants that both have probed look the same."""
        same = [
            math.isclose(self.probes[t_ms], other.probes[t_ms], abs_tol=PROBE_SLACK_M)
            for t_ms in self.probes.keys() & other.probes.keys()
        ]
        return 2 * sum(same) > len(same)

    def has_same_shots(self, other: Fingerprint) -> bool:
        """Whether the scout's logs agree, which is all that a match without frames is known by."""
        same = [self.shots[key] == other.shots[key] for key in self.shots.keys() & other.shots]
        return self.content == other.content or SCOUTED_MINUTES <= sum(same) > len(same) / 2

    def lacks(self, other: Fingerprint) -> bool:
        """Whether something would be lost if this took the other's place."""
        return self.frames < FULL_SHARE * other.frames or 2 * self.events < other.events
