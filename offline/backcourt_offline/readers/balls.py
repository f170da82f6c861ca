"""Which tracked objects are balls: those that are called so, or else those that fly."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from backcourt_models.arrays import Floats, Ints
from backcourt_models.records import BALL, Frames, Track
from backcourt_offline.readers.cells import spelling_key
from backcourt_offline.readers.squads import NOT_A_TEAM

BALL_NAME = re.compile(
    r"(match|game|spiel|home|away|spare)?(balls?|bälle|ballon|balón|bold|boll)\d*(ball)?"
)
NO_BALL = "There is no ball, so no pass or shot can be found. A ball's team must be 'ball'."
MOST_BALLS = 4
"""A match has up to three. A larger group is a squad."""
FLIGHT_MS = 100
FLIGHT_SPEEDS = 10.0, 40.0
"""m/s, twice in a row: faster than anyone runs, and steadier than a sensor's jump."""
FLYING = 0.01
"""The least share of its time that a ball flies so fast. One in play does for 5 to 15%."""


def is_ball_name(name: str | None) -> bool:
    """Whether a group or an object is called a ball, and nothing more."""
    return bool(BALL_NAME.fullmatch(spelling_key(name or "")))


def is_nameless(team: str) -> bool:
    """Whether a group goes by a number, or by a word for no team."""
    key = spelling_key(team)
    return key.isdigit() or not key or _takes_strays(team)


def ends_as_ball(names: Iterable[str | None]) -> bool:
    """Whether every name is like Kinexon's `Ball1 Ball`. So is a player's whose surname it is."""
    return all(re.search(r"ball\d*\b", (name or "").lower()) for name in names)


def unnamed(tracks: Sequence[Track]) -> list[Track]:
    """Where nothing is called a ball, those that may be one: what is in no squad."""
    sizes = Counter(track.team for track in tracks)
    if BALL in sizes:
        return []
    return [t for t in tracks if sizes[t.team] <= MOST_BALLS or _takes_strays(t.team)]


def flying(frames: Frames) -> set[Track]:
    """The balls that are not called so, and show themselves by their flight."""
    paths = dict(zip(frames.tracks, frames.xy.swapaxes(0, 1), strict=True))
    return {track for track in unnamed(frames.tracks) if _flies(frames.t_ms, paths[track])}


def as_balls(frames: Frames, balls: set[Track]) -> Frames:
    """Call these tracks balls, and the spares in their groups."""
    groups = {team for team, _ in balls if not _takes_strays(team)}
    tracks = [
        Track(BALL, track.player) if track in balls or track.team in groups else track
        for track in frames.tracks
    ]
    if not balls or len(set(tracks)) < len(tracks):
        return frames
    order = sorted(range(len(tracks)), key=tracks.__getitem__)
    return Frames(frames.match, tuple(sorted(tracks)), frames.t_ms, frames.xy.take(order, axis=1))


def _takes_strays(team: str) -> bool:
    return bool(NOT_A_TEAM.fullmatch(spelling_key(team)))


def _flies(t_ms: Ints, path: Floats) -> bool:
    seen = np.flatnonzero(~np.isnan(path[:, 0]))
    sample = seen[np.unique(t_ms[seen] // FLIGHT_MS, return_index=True)[1]]
    velocity = 1000 * np.diff(path[sample], axis=0) / np.diff(t_ms[sample])[:, None]
    speed = np.hypot(*velocity.T)
    fast = (speed > FLIGHT_SPEEDS[0]) & (speed < FLIGHT_SPEEDS[1])
    onward = (velocity[1:] * velocity[:-1]).sum(axis=1) > 0
    return bool(np.count_nonzero(fast[1:] & fast[:-1] & onward) > FLYING * len(sample))
