"""How good a match's data is, as plain figures that any report can show."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from backcourt_models.arrays import Floats, Ints
from backcourt_models.messages import Message, Shot
from backcourt_models.records import BALL, ScoutEvent, Track
from backcourt_offline.inspection.pairing import closest_pairs
from backcourt_offline.readers.instants import MAX_SPEED
from backcourt_offline.readers.running import JITTER_M, PLAYER_SPEED
from backcourt_offline.recording import Recording
from backcourt_stream.analyzer import Quality
from backcourt_stream.analyzer.scout import FARTHEST_MS

GAP_MS = 500
"""Anything unseen for longer than this has a gap."""


class Gap(Struct, frozen=True):
    """A stretch without any position."""

    t_ms: int
    length_ms: int


class TrackQuality(Struct, frozen=True):
    """One player or ball."""

    team: str
    player: str
    seen: float
    """The share of all frames."""
    gaps: int
    """Stretches unseen, at either end too, apart from those that the whole recording has."""
    longest_gap_ms: int
    impossible_steps: int
    """Steps from one frame to the next that are faster than a player runs, or a ball flies."""


class ScoutQuality(Struct, frozen=True):
    """How the scout's shots fit the positions' shots."""

    offset_ms: int | None
    """How late the scout was at the end, as the analyzer had learnt it."""
    lags_ms: tuple[tuple[int, int], ...]
    """The time of each shot that has an event, and how late that event was."""
    events: int
    """Shot events that were not deleted, and lie within reach of the positions."""
    unmatched_events: tuple[ScoutEvent, ...]
    shots_without_event: int
    unknown_shooters: int
    """Events that name no tracked player."""


class DataQuality(Struct, frozen=True):
    """The state of one match's data."""

    ball_seen: float
    """The share of the analyzer's frames in which it had a ball."""
    gaps: tuple[Gap, ...]
    discarded_samples: int
    """Jumps and placeholders that the analyzer took as not seen."""
    tracks: tuple[TrackQuality, ...]
    scout: ScoutQuality | None
    """None without shot events."""


def measure_quality(
    recording: Recording, counts: Quality, standing: Sequence[Message]
) -> DataQuality:
    """Measure a match, given the analyzer's counts at its end and the messages that still hold."""
    frames = recording.frames
    waits = np.diff(frames.t_ms)
    broken = waits > max(GAP_MS, 2 * np.median(waits) if len(waits) else 0)
    unbroken_ms = np.cumsum(np.r_[0, np.where(broken, 0, waits)])
    followed = {BALL, *(team.id for team in recording.start.teams)}
    return DataQuality(
        ball_seen=counts.frames_with_ball / max(counts.frames, 1),
        gaps=tuple(Gap(int(frames.t_ms[i]), int(waits[i])) for i in np.flatnonzero(broken)),
        discarded_samples=counts.impossible_samples,
        tracks=tuple(
            _track(track, frames.xy[:, column], waits, unbroken_ms)
            for column, track in enumerate(frames.tracks)
            if track.team in followed
        ),
        scout=_scout(recording, [m for m in standing if isinstance(m, Shot)], counts.scout_lag_ms),
    )


def _track(track: Track, path: Floats, waits: Ints, unbroken_ms: Ints) -> TrackQuality:
    seen = np.flatnonzero(~np.isnan(path[:, 0]))
    bounds = np.r_[-1, seen, len(path)]
    unseen_ms = np.diff(unbroken_ms[bounds.clip(0, len(path) - 1)])[np.diff(bounds) > 1]
    gaps = unseen_ms[unseen_ms > GAP_MS]
    reach = (MAX_SPEED if track.team == BALL else PLAYER_SPEED) * waits / 1000 + JITTER_M
    return TrackQuality(
        *track,
        seen=len(seen) / len(path),
        gaps=len(gaps),
        longest_gap_ms=int(gaps.max(initial=0)),
        impossible_steps=int(np.count_nonzero(np.hypot(*np.diff(path, axis=0).T) > reach)),
    )


def _scout(recording: Recording, shots: list[Shot], offset_ms: int | None) -> ScoutQuality | None:
    final: dict[str, ScoutEvent] = {}
    for entry in recording.timeline:
        if isinstance(entry, ScoutEvent):  # a correction says nothing of when the shot was
            final[entry.id] = replace(entry, t_ms=final.get(entry.id, entry).t_ms)
    logged = [event for event in final.values() if event.kind == "shot" and not event.deleted]
    if not logged:
        return None
    first_ms, last_ms = recording.frames.t_ms[[0, -1]] + (-FARTHEST_MS, FARTHEST_MS)
    events = [event for event in logged if first_ms <= event.t_ms <= last_ms]
    # Messages do not name a shot's event, but they carry its outcome.
    late = np.subtract.outer([e.t_ms for e in events], [s.t_ms for s in shots]).astype(float)
    fits = [_fits(event, shot) for event in events for shot in shots]
    allowed = np.array(fits, bool).reshape(late.shape) & (np.abs(late) <= FARTHEST_MS)
    pairs = dict(closest_pairs((late - (offset_ms or 0)) ** 2, allowed))
    return ScoutQuality(
        offset_ms=offset_ms,
        lags_ms=tuple(sorted((shots[s].t_ms, int(late[e, s])) for e, s in pairs.items())),
        events=len(events),
        unmatched_events=tuple(event for row, event in enumerate(events) if row not in pairs),
        shots_without_event=len(shots) - len(pairs),
        unknown_shooters=sum(event.player is None for event in events),
    )


def _fits(event: ScoutEvent, shot: Shot) -> bool:
    """Where the scout says only that a shot missed, the analyzer has read how from its flight."""
    from_flight = event.missed and event.outcome is None and shot.outcome != "goal"
    return event.team in (None, shot.team) and (from_flight or event.outcome == shot.outcome)
