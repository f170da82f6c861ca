"""Finds the balls among the tracked objects: those that are called so, or else those that fly."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from backcourt_models.arrays import Floats, Ints
from backcourt_models.records import BALL, Frames, Track
from backcourt_stream.sources.positions.squads import is_no_team
from backcourt_stream.sources.tables.cells import spelling_key

BALL_NAME = re.compile(
    r"(match|game|spiel|home|away|spare)?(balls?|bälle|ballon|balón|bold|boll)\d*(ball)?"
)
NO_BALL = (
    "There is no ball, so there are attacks and plays, but no passes or shots. "
    "A ball's team must be 'ball'."
)
MOST_BALLS = 4
"""A match has up to three. A larger group is a squad."""
FLIGHT_MS = 100
FLIGHT_SPEEDS = 10.0, 40.0
"""A ball in flight keeps between these speeds, in m/s, for two steps in a row. Nobody runs so fast,
and a sensor's jump is not so steady."""
FLYING = 0.01
"""The least share of its time that a ball flies so fast. One in play does for 5 to 15%."""


def is_ball_name(name: str | None) -> bool:
    """Return whether a group or an object is called a ball, and nothing more."""
    return bool(BALL_NAME.fullmatch(spelling_key(name or "")))


def is_nameless(team: str) -> bool:
    """Return whether a group goes by a number, or by a word for no team."""
    key = spelling_key(team)
    return key.isdigit() or not key or is_no_team(team)


def ends_as_ball(names: Iterable[str | None]) -> bool:
    """Return whether every name has a word that ends in ball, as Kinexon's `Ball1 Ball` does."""
    return all(re.search(r"ball\d*\b", (name or "").lower()) for name in names)


def unnamed(tracks: Sequence[Track]) -> list[Track]:
    """Return the tracks outside the squads, which may be balls if nothing is called one."""
    sizes = Counter(track.team for track in tracks)
    if BALL in sizes:
        return []
    return [t for t in tracks if sizes[t.team] <= MOST_BALLS or is_no_team(t.team)]


def flying(frames: Frames) -> set[Track]:
    """Return the balls that are not called so, but fly as a ball does."""
    paths = dict(zip(frames.tracks, frames.xy.swapaxes(0, 1), strict=True))
    return {track for track in unnamed(frames.tracks) if _flies(frames.t_ms, paths[track])}


def with_spares(balls: set[Track], tracks: Sequence[Track]) -> set[Track]:
    """Return the tracks that are these balls or share their groups, unless any is called a ball."""
    if not balls or any(track.team == BALL for track in tracks):
        return set()
    groups = {team for team, _ in balls if not is_no_team(team)}
    return {track for track in tracks if track in balls or track.team in groups}


def _flies(t_ms: Ints, path: Floats) -> bool:
    seen = np.flatnonzero(~np.isnan(path[:, 0]))
    sample = seen[np.unique(t_ms[seen] // FLIGHT_MS, return_index=True)[1]]
    velocity = 1000 * np.diff(path[sample], axis=0) / np.diff(t_ms[sample])[:, None]
    speed = np.hypot(*velocity.T)
    fast = (speed > FLIGHT_SPEEDS[0]) & (speed < FLIGHT_SPEEDS[1])
    onward = (velocity[1:] * velocity[:-1]).sum(axis=1) > 0
    return bool(np.count_nonzero(fast[1:] & fast[:-1] & onward) > FLYING * len(sample))
