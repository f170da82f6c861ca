"""How good a match's data is, as plain figures that any report can show."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from backcourt_models.arrays import Floats, Ints
from backcourt_models.messages import Message, Possession, Shot
from backcourt_models.recording import Recording
from backcourt_models.records import BALL, SCOUT_LAG_MS, ScoutEvent, Track
from backcourt_offline.inspection.pairing import closest_pairs
from backcourt_stream.analyzer import Quality
from backcourt_stream.analyzer.events.possessions import SCOUT_ERROR_MS
from backcourt_stream.sources.positions.court import JITTER_M, PLAYER_SPEED
from backcourt_stream.sources.positions.instants import MAX_SPEED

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


class TurnoverAgreement(Struct, frozen=True):
    """How the turnovers in the tracking agree with those that the scout logged."""

    logged: int
    tracked: int
    matched: int
    f1: float


class ScoutQuality(Struct, frozen=True):
    """How the scout's shots fit the positions' shots."""

    offset_ms: int | None
    """How late the scout was at the end, as the analyzer had learnt it."""
    lags_ms: tuple[tuple[int, int], ...]
    """The time of each shot that has an event, and how late that event was."""
    events: int
    """Shot events of the tracked teams that were not deleted, and lie near the positions."""
    unmatched_events: tuple[ScoutEvent, ...]
    shots_without_event: int
    unknown_shooters: int
    """Events that name no tracked player."""
    untracked_team_events: int = 0
    """Shot events of a team that has no positions. They are in none of the other counts."""
    turnovers: TurnoverAgreement | None = None
    """None if the scout logged none, or if the ball is not tracked."""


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
        scout=_scout(recording, standing, counts),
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


def _scout(
    recording: Recording, standing: Sequence[Message], counts: Quality
) -> ScoutQuality | None:
    logged = _final_events(recording)
    if not any(event.kind == "shot" for event in logged):
        return None
    teams, shots = _tracked_teams(recording), [m for m in standing if isinstance(m, Shot)]
    all_events = [event for event in logged if event.kind == "shot"]
    events = [event for event in all_events if event.team in (None, *teams)]
    shot_ms = {shot.event: shot.t_ms for shot in shots}
    lags_ms = sorted((shot_ms[e.id], e.t_ms - shot_ms[e.id]) for e in events if e.id in shot_ms)
    return ScoutQuality(
        offset_ms=counts.scout_lag_ms,
        lags_ms=tuple(lags_ms),
        events=len(events),
        unmatched_events=tuple(event for event in events if event.id not in shot_ms),
        shots_without_event=sum(shot.event is None for shot in shots),
        unknown_shooters=sum(event.player is None for event in events),
        untracked_team_events=len(all_events) - len(events),
        turnovers=turnover_agreement(recording, standing) if counts.frames_with_ball else None,
    )


def turnover_agreement(
    recording: Recording, standing: Sequence[Message]
) -> TurnoverAgreement | None:
    """Pair the scout's turnovers with the tracked ones, one to one. None if none were logged."""
    events, teams = _final_events(recording), _tracked_teams(recording)
    logged = [event for event in events if event.kind == "turnover" and event.team in teams]
    if not logged:
        return None
    possessions = (m for m in standing if isinstance(m, Possession) and m.passes is not None)
    tracked = [possession for possession in possessions if possession.ended == "turnover"]
    # A turnover is taken to be logged as late as the shots before and after it.
    shot_ms = {m.event: m.t_ms for m in standing if isinstance(m, Shot)}
    lags = sorted((e.t_ms, e.t_ms - shot_ms[e.id]) for e in events if e.id in shot_ms)
    logged_ms = np.array([event.t_ms for event in logged])
    true_ms = logged_ms - np.interp(logged_ms, *np.transpose(lags or [(0, 0)]))
    apart = np.abs(np.subtract.outer(true_ms, [each.end_ms for each in tracked]))
    same_team = np.array([[event.team == each.team for each in tracked] for event in logged], bool)
    matched = len(closest_pairs(apart, same_team & (apart <= SCOUT_ERROR_MS)))
    f1 = 2 * matched / (len(logged) + len(tracked))
    return TurnoverAgreement(len(logged), len(tracked), matched, f1)


def _tracked_teams(recording: Recording) -> set[str]:
    return {team for team, _ in recording.frames.tracks}


def _final_events(recording: Recording) -> list[ScoutEvent]:
    """The last version of each event that was not deleted, and lies near the positions."""
    final: dict[str, ScoutEvent] = {}
    for entry in recording.timeline:
        if isinstance(entry, ScoutEvent):  # a correction says nothing of when the shot was
            final[entry.id] = replace(entry, t_ms=final.get(entry.id, entry).t_ms)
    first_ms, last_ms = recording.frames.t_ms[[0, -1]] + (-SCOUT_LAG_MS, SCOUT_LAG_MS)
    return [e for e in final.values() if not e.deleted and first_ms <= e.t_ms <= last_ms]
