"""The scene of a shot: the seconds before it, turned to run at one target, with gaps filled."""

import math
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Doubles, Floats, Ints, kernel
from backcourt_models.move import MOVE_FRAMES
from backcourt_models.sport import Sport
from backcourt_stream.analyzer.tracking.ring_buffers import HELD, MASK, NOBODY, Table
from backcourt_stream.analyzer.tracking.tracker import Detection, Tracker

SCENE_FRAMES = 240
"""12 s. A defence's formation and a fast break show over more time than the move itself."""
KEEPER_RANGE = 5.5
"""Metres. A defender who stays this close to the middle of his goal is its keeper."""
HOME_RANGE = 14.0
"""Metres from his own goal line within which the last attacker is his team's keeper."""
ENOUGH_SEEN = 0.5
"""The share of a move in which a track must have been seen for its filled gaps to be trusted."""
LAST_SECOND = 20


class Squad(NamedTuple):
    """The players of one team who are on court at the release, sorted by id."""

    team: str | None
    slots: list[int]
    """The tracker's slots."""
    xy: Doubles
    """Shape (players, frames, 2), whole."""
    trusted: list[bool]
    """Who was seen in enough of the move."""
    keeper: int | None
    """An index into the above."""

    @property
    def outfield(self) -> list[int]:
        """The indices of all but the keeper."""
        return [index for index in range(len(self.slots)) if index != self.keeper]


class Scene(NamedTuple):
    """Metres from the centre; the attack runs towards +x. The last frame is the release."""

    attack: Squad
    defence: Squad
    shooter: int
    """An index into the attack."""
    ball: Doubles
    ball_trusted: bool
    holder: Ints
    """The tracker's slot per frame, or a negative number."""


def scene_of(shot: Detection, tracker: Tracker, sport: Sport) -> Scene:
    """Cut the scene from the tracker's past: less of it after a break, or if too long ago."""
    buffers, last = tracker.buffers, shot.frame
    first = max(last + 1 - SCENE_FRAMES, tracker.first_of(last), tracker.oldest)
    playing = buffers.playing[last & MASK].tolist()
    slots = [slot for slot in buffers.order.tolist() if playing[slot] or slot == shot.slot]
    columns = np.array([*slots, NOBODY])
    xy, shares, holder = _cut(buffers.xy, buffers.frames, first, last, columns, shot.side)
    trusted = (shares >= ENOUGH_SEEN).tolist()
    shooter, present = slots.index(shot.slot), np.isfinite(xy[:, 0, 0]).tolist()
    if not present[shooter]:
        xy[shooter], present[shooter] = (shot.x * shot.side, shot.y * shot.side), True

    def squad(team: str | None, attacking: bool) -> Squad:
        rows = [
            i for i, slot in enumerate(slots) if present[i] and tracker.tracks[slot].team == team
        ]
        if len(rows) > sport.players:  # mid-substitution: drop whoever is by the line
            by_line = np.abs(xy[rows, -LAST_SECOND:, 1]).mean(axis=1) - xy[rows, -1, 0] / 2
            by_line[np.equal(rows, shooter)] = -np.inf
            rows = [rows[i] for i in np.sort(np.argsort(by_line, kind="stable")[: sport.players])]
        tracks = xy.take(rows, axis=0)
        keeper = _keeper(tracks, attacking, sport) if sport.keeper and rows else None
        return Squad(team, [slots[i] for i in rows], tracks, [trusted[i] for i in rows], keeper)

    team = tracker.tracks[shot.slot].team
    attack = squad(team, attacking=True)
    defence = squad(next((other for other in tracker.teams if other != team), None), False)
    return Scene(attack, defence, attack.slots.index(shot.slot), xy[-1], trusted[-1], holder)


def _keeper(tracks: Doubles, attacking: bool, sport: Sport) -> int | None:
    if attacking:
        away, limit = tracks[:, -1, 0] + sport.length / 2, HOME_RANGE
    else:
        lately = tracks[:, -LAST_SECOND:]
        away = np.hypot(lately[..., 0] - sport.length / 2, lately[..., 1]).sum(axis=1)
        limit = KEEPER_RANGE * lately.shape[1]
    nearest = int(away.argmin())
    return nearest if away[nearest] < limit else None


@kernel()
def _cut(
    ring: Floats, frames: Table, first: int, last: int, slots: Ints, side: int
) -> tuple[Doubles, Doubles, Ints]:
    """Tracks with their gaps bridged and their ends held. NOBODY stands for the ball in play.

    Also returns the share of the move in which each was seen, and the holder in each frame.
    """
    count = last + 1 - first
    xy, shares = np.empty((len(slots), count, 2)), np.empty(len(slots))
    holder = np.empty(count, np.int64)
    for now in range(count):
        holder[now] = frames[(first + now) & MASK].state - HELD
    for row in range(len(slots)):
        track, known, seen = xy[row], -1, 0
        for now in range(count):
            at = (first + now) & MASK
            slot = frames[at].ball if slots[row] == NOBODY else slots[row]
            if slot == NOBODY or math.isnan(ring[at, slot, 0]):
                continue
            x, y = side * ring[at, slot, 0], side * ring[at, slot, 1]
            track[now, 0], track[now, 1] = x, y
            before = now if known < 0 else known
            for gap in range(known + 1, now):
                share = (now - gap) / (now - known)
                track[gap, 0] = x + share * (track[before, 0] - x)
                track[gap, 1] = y + share * (track[before, 1] - y)
            known, seen = now, seen + (now >= count - MOVE_FRAMES)
        for gap in range(known + 1, count):
            for axis in range(2):
                track[gap, axis] = math.nan if known < 0 else track[known, axis]
        shares[row] = seen / min(count, MOVE_FRAMES)
    return xy, shares, holder
