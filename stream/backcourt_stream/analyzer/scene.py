"""The scene of a shot: the seconds before it, turned to run at one target, with gaps filled."""

from dataclasses import dataclass

import numpy as np

from backcourt_models.arrays import Doubles, Flags, Ints
from backcourt_models.move import MOVE_FRAMES
from backcourt_models.sport import Sport
from backcourt_stream.analyzer.tracker import Finding, Tracker

SCENE_FRAMES = 240
"""12 s. A defence's formation and a fast break show over more time than the move itself."""
KEEPER_RANGE = 5.5
"""Metres. A defender who stays this close to the middle of his goal is its keeper."""
HOME_RANGE = 14.0
"""Metres from his own goal line within which the last attacker is his team's keeper."""


@dataclass(frozen=True)
class Squad:
    """The players of one team who are on court at the release, sorted by id."""

    team: str | None
    slots: list[int]
    """The tracker's slots."""
    xy: Doubles
    """Shape (players, frames, 2), whole."""
    seen: Flags
    """Shape (players, frames): what was measured rather than filled in."""
    keeper: int | None
    """An index into the above."""

    @property
    def outfield(self) -> list[int]:
        """The indices of all but the keeper."""
        return [index for index in range(len(self.slots)) if index != self.keeper]


@dataclass(frozen=True)
class Scene:
    """Metres from the centre; the attack runs towards +x. The last frame is the release."""

    attack: Squad
    defence: Squad
    shooter: int
    """An index into the attack."""
    ball: Doubles
    ball_seen: Flags
    holder: Ints
    """The tracker's slot per frame, or a negative number."""


def _filled(xy: Doubles) -> tuple[Doubles, Flags]:
    """Bridge the gaps of tracks (count, frames, 2) in place, and hold their ends."""
    seen = ~np.isnan(xy[:, :, 0])
    frames = np.arange(xy.shape[1])
    for track in np.flatnonzero(~seen.all(axis=1) & seen.any(axis=1)):
        known = seen[track]
        for axis in range(2):
            xy[track, :, axis] = np.interp(frames, frames[known], xy[track, known, axis])
    return xy, seen


def scene_of(shot: Finding, tracker: Tracker, sport: Sport) -> Scene:
    """Cut the scene from the tracker's past."""
    window = tracker.window(shot.frame, SCENE_FRAMES)
    order = tracker.memory.order
    slots = order[window.playing[order] | (order == shot.slot)]
    xy, seen = _filled(window.xy.transpose(1, 0, 2)[slots].astype(float) * shot.side)
    ball, ball_seen = _filled(window.ball[None].astype(float) * shot.side)
    present, shooter = seen.sum(axis=1) > 0, slots.tolist().index(shot.slot)
    if not present[shooter]:
        xy[shooter], present[shooter] = (shot.x * shot.side, shot.y * shot.side), True
    recent = xy[:, -MOVE_FRAMES:]

    def squad(team: str | None, attacking: bool) -> Squad:
        rows = [
            i
            for i, slot in enumerate(slots.tolist())
            if present[i] and tracker.tracks[slot].team == team
        ]
        if len(rows) > sport.players:  # mid-substitution: drop whoever is by the line
            by_line = np.abs(recent[rows, -20:, 1]).mean(axis=1) - recent[rows, -1, 0] / 2
            by_line[np.equal(rows, shooter)] = -np.inf
            rows = [rows[i] for i in np.sort(np.argsort(by_line, kind="stable")[: sport.players])]
        keeper = None
        if sport.keeper and rows:
            if attacking:
                away, limit = recent[rows, -1, 0] + sport.length / 2, HOME_RANGE
            else:
                gap = recent[rows, -20:] - (sport.length / 2, 0)
                away, limit = np.hypot(gap[..., 0], gap[..., 1]).mean(axis=1), KEEPER_RANGE
            keeper = int(away.argmin()) if away.min() < limit else None
        return Squad(team, slots[rows].tolist(), xy[rows], seen[rows], keeper)

    team = tracker.tracks[shot.slot].team
    attack = squad(team, attacking=True)
    defence = squad(next((other for other in tracker.teams if other != team), None), False)
    return Scene(
        attack, defence, attack.slots.index(shot.slot), ball[0], ball_seen[0], window.holder
    )
