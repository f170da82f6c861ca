"""Finds the keepers by where they stand, which shows where the goals are and whom they play for.

Facing a set attack, a keeper stands alone in the goal area. The other players are in front of him
and on both sides, and the defenders line the edge of the area.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from backcourt_models.arrays import Doubles, Floats, Ints
from backcourt_models.records import BALL, Frames, Track
from backcourt_models.sport import Sport
from backcourt_stream.sources.positions.court import SAMPLE_MS
from backcourt_stream.sources.positions.squads import are_officials

MAX_SAMPLES = 1000
SEARCH_M = 6.5
"""A keeper is looked for this far from where his goal should be, along each axis."""
ALONE_M, BEHIND_M = 3.5, 2.0
"""No other player is this close to a keeper who waits for a shot, or this far behind him."""
NEAR_M, NEAR_PLAYERS = 11.0, 3
"""In a set attack, at least this many players are this close to the keeper on each side of him."""
KEEPER_DEPTH_M = 0.8
"""How far in front of the goal line a keeper usually stands."""
DEFENCE_M, DEFENDERS = 6.4, 4
"""The players who are closest to the goal line the goal area, this far from the goal mouth."""
OFFSETS_M = np.arange(-1.5, 1.51, 0.25, dtype=np.float32)
"""How far the goal is looked for from where the keeper suggests it, along each axis."""
FIT_SAMPLES, MISFIT_M = 60, 0.75
"""The goal area is fitted to this many samples. If the defenders are further from its edge on
average, they are no defence."""
FEWEST_SAMPLES = 10
"""Five seconds of set attacks. Fewer are no evidence."""
AGREEMENT_M = 2.0
"""The two goals must agree this closely on where the court is."""
SHIFT_M, SURE_SHIFT_M = 1.75, 0.75
"""The smallest shift that is corrected, and the same once both goals have FIT_SAMPLES. Habits such
as a keeper who stands far out, or an attack that keeps to one side, then cancel."""
STEADY_M = 0.6
"""A keeper mostly stays this close to his usual depth, unlike someone who walks by."""
GOAL_MOUTH_M = 2.5
"""A keeper is usually this close to the middle of his goal. A goal-line referee is not."""
RESTLESS_M = 0.3
"""A keeper's place varies at least this much, unlike that of a sensor which lies in the goal."""
OWN_DEFENCE = 0.75
"""A keeper belongs to the team that defends in front of him in this share of the set attacks."""


@dataclass(frozen=True)
class _SetAttacks:
    """Samples of set attacks on one goal."""

    keeper: Ints
    """The keeper's column in each sample."""
    place: Floats
    """The keeper's depth into the court and his y, both from where the goal should be."""
    others: Floats
    """Every track's place relative to the keeper's, or NaN if it is not near him."""


def court_shift(
    frames: Frames, teams: Sequence[str], sport: Sport, corner: Doubles
) -> Doubles | None:
    """Return how far the court lies from where `corner` puts it, or None if no goal is found.

    Along an axis on which the court is about right, the shift is zero.
    """
    ends = _set_attacks(frames, teams, sport, corner)
    goals = {inwards: _goal(attacks, sport) for inwards, attacks in ends.items()}
    shifts = [goal * (inwards, 1) for inwards, goal in goals.items() if goal is not None]
    if not shifts or np.ptp(shifts, axis=0).max() > AGREEMENT_M:
        return None
    shift = np.mean(shifts, axis=0, dtype=np.float64)
    is_long = len(shifts) == 2 and min(len(end.keeper) for end in ends.values()) >= FIT_SAMPLES
    is_shared = np.ptp(shifts, axis=0) < abs(shift)  # Each goal shows over half of the shift.
    smallest = np.where(is_long & is_shared, SURE_SHIFT_M, SHIFT_M)
    return np.where(abs(shift) > smallest, shift.round(1), 0.0)


def keepers_apart(
    frames: Frames, teams: Sequence[str], sport: Sport, corner: Doubles, balls: set[Track]
) -> dict[Track, str]:
    """Return the team of each keeper who is tracked in another group than his team's."""
    columns = [i for i, track in enumerate(frames.tracks) if _may_be_keeper(track, teams)]
    columns = [column for column in columns if frames.tracks[column] not in balls]
    if not columns or len(teams) < 2:
        return {}
    ends = _set_attacks(frames, teams, sport, corner).values()
    squads = [[track.team == team for track in frames.tracks] for team in teams]
    found = {}
    for column in columns if ends else ():
        place = np.concatenate([end.place[end.keeper == column] for end in ends])
        others = np.concatenate([end.others[end.keeper == column] for end in ends])
        if (
            len(place) >= FEWEST_SAMPLES
            and np.median(np.hypot(*place.T)) < GOAL_MOUTH_M
            and np.ptp(place[:, 1]) > RESTLESS_M
        ):
            distance = np.nan_to_num(np.hypot(others[..., 0], others[..., 1]), nan=NEAR_M)
            closest = [np.sort(distance[:, squad])[:, : sport.outfield] for squad in squads]
            defending = np.argmax([(NEAR_M - each).sum(axis=1) for each in closest], axis=0)
            shares = np.bincount(defending) / len(defending)
            if shares.max() >= OWN_DEFENCE:
                found[frames.tracks[column]] = teams[int(shares.argmax())]
    return found


def _may_be_keeper(track: Track, teams: Sequence[str]) -> bool:
    """Return whether a track is outside the teams, and not known to be a ball or an official."""
    return track.team not in (BALL, *teams) and not are_officials(track.team)


def _goal(attacks: _SetAttacks, sport: Sport) -> Floats | None:
    """Return the middle of the goal: near the keeper, where the defenders line its area best."""
    if len(attacks.place) < FEWEST_SAMPLES:
        return None
    usual = np.median(attacks.place, axis=0)
    if np.median(abs(attacks.place[:, 0] - usual[0])) > STEADY_M:
        return None
    guess = usual - np.array([KEEPER_DEPTH_M, 0], np.float32)
    players = (attacks.others + (attacks.place - guess)[:, None])[
        :: len(attacks.place) // FIT_SAMPLES + 1
    ]
    # The axes are the offset in depth, the offset in y, the sample and the player.
    depth = players[..., 0] - OFFSETS_M[:, None, None, None]
    wide = (abs(players[..., 1] - OFFSETS_M[:, None, None]) - sport.target_radius).clip(0)
    closest = np.sqrt(np.sort(depth**2 + wide**2)[..., :DEFENDERS])
    misfit = abs(closest - DEFENCE_M).mean(axis=3).clip(max=MISFIT_M)
    total = misfit.sum(axis=2)
    best = np.unravel_index(total.argmin(), total.shape)
    if np.count_nonzero(misfit[best] < MISFIT_M) < FEWEST_SAMPLES:
        return None
    # The keeper and the goal area count equally.
    goal: Floats = (guess + OFFSETS_M[list(best)] / 2).astype(np.float32)
    return goal


def _set_attacks(
    frames: Frames, teams: Sequence[str], sport: Sport, corner: Doubles
) -> dict[int, _SetAttacks]:
    """Return the set attacks on each goal, by the direction in x that leads into the court."""
    if not sport.keeper:
        return {}
    rows = np.flatnonzero(np.diff(frames.t_ms // SAMPLE_MS, prepend=-np.inf))
    xy = frames.xy[rows[:: len(rows) // MAX_SAMPLES + 1]]
    plays = np.array([track.team in teams for track in frames.tracks])
    eligible = plays | [_may_be_keeper(track, teams) for track in frames.tracks]
    ends = {}
    for inwards, goal_x in (1, 0), (-1, sport.length):
        goal = corner + np.array([goal_x, sport.width / 2])
        places = (xy - goal.astype(np.float32)) * np.array([inwards, 1], np.float32)
        close = np.maximum(abs(places[..., 0]), abs(places[..., 1])) < SEARCH_M
        sample, keeper = np.nonzero(close & eligible)
        others = places[sample] - places[sample, keeper][:, None]
        distance = np.hypot(others[..., 0], others[..., 1])
        near = plays & (distance > 0) & (distance < NEAR_M)
        ahead = near & (others[..., 0] > 0)
        left, right = ((ahead & (side * others[..., 1] > 0)).sum(axis=1) for side in (1, -1))
        alone = ~(near & ((distance < ALONE_M) | (others[..., 0] < -BEHIND_M))).any(axis=1)
        # Of several who fit, the keeper is the one with the players most evenly on both sides.
        lopsided = abs(np.where(ahead, others[..., 1], 0).sum(axis=1)) / (left + right).clip(1)
        fitting = np.flatnonzero(alone & (np.minimum(left, right) >= NEAR_PLAYERS))
        fitting = fitting[np.argsort(lopsided[fitting], kind="stable")]
        chosen = fitting[np.unique(sample[fitting], return_index=True)[1]]
        ends[inwards] = _SetAttacks(
            keeper[chosen],
            places[sample[chosen], keeper[chosen]],
            np.where(near[chosen, :, None], others[chosen], np.float32(np.nan)),
        )
    return ends
