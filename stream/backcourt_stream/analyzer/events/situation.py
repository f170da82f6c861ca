"""Name the situation of a shot, and the formation that it met."""

import math

import numpy as np

from backcourt_models.arrays import Doubles, Flags
from backcourt_models.linear_assignment import linear_sum_assignment
from backcourt_models.messages import Situation
from backcourt_models.sport import Sport, Spots
from backcourt_stream.analyzer.tactics.scene import LAST_SECOND, Scene

SEVEN_METRE, FAST_BREAK = "seven-metre", "fast break"

MARK = 7.3
"""Metres from the goal line at which a seven-metre thrower's sensor is."""
ON_MARK = 1.2
"""Metres from there within which he stays for the last second."""
WAITING_FRAMES = 50
"""Where the defence is not tracked, he must have stayed there for 2.5 s, which no pivot does."""
ALONE = 2.2
"""Metres to the nearest other player. The rules ask for three."""
CLEARED = 7.8
"""Metres from the goal mouth that everyone else keeps. The rules ask for nine."""
BREAK_FRAMES = 110
"""A shot within 5.5 s of the ball's leaving its own half may be a fast break."""
SET_RANGE = 11.5
"""A defender is back once he is within this many metres of his goal."""
SET_FRAMES = 60
"""It is no fast break if all but one of the defenders were back 3 s before the shot."""

FORMATIONS: dict[str, Spots] = {
    "6:0": ((-7.4, 2.5), (-4.5, 5.5), (-1.5, 6.8), (1.5, 6.8), (4.5, 5.5), (7.4, 2.5)),
    "5:1": ((-7.2, 2.7), (-4.3, 5.6), (0, 6.5), (0, 9.5), (4.3, 5.6), (7.2, 2.7)),
    "3:2:1": ((-6.8, 3.5), (-4, 7.8), (0, 6.5), (0, 9.7), (4, 7.8), (6.8, 3.5)),
    "4:2": ((-7.4, 2), (-4, 5.6), (-2.4, 9), (2.4, 9), (4, 5.6), (7.4, 2)),
}
_ACROSS, _ALONG = np.array(list(FORMATIONS.values())).transpose(2, 0, 1)[:, :, None]
STANDING_FRAMES = 20
"""A formation needs a defence that has been set for a second."""


def _within(xy: Doubles, metres: float, sport: Sport) -> Flags:
    """Which places are nearer the target than this."""
    along = xy[..., 0] - (sport.length / 2 - sport.target_inset)
    across = np.maximum(np.abs(xy[..., 1]) - sport.target_radius, 0)
    within: Flags = along * along + across * across < metres * metres
    return within


def _is_seven_metre(scene: Scene, sport: Sport) -> bool:
    attack, defence = scene.attack, scene.defence
    frames = LAST_SECOND if defence.outfield else WAITING_FRAMES
    thrower = attack.xy[scene.shooter, -frames:].tolist()
    mark = (sport.length / 2 - MARK, 0)
    if any(math.dist(place, mark) >= ON_MARK for place in thrower):
        return False
    mates = [index for index in attack.outfield if index != scene.shooter]
    others = np.concatenate([attack.xy[mates, -1], defence.xy[defence.outfield, -1]])
    alone = len(others) > 0 and np.hypot(*(others - thrower[-1]).T).min() > ALONE
    return bool(alone and not _within(others, CLEARED, sport).any())


def situation_of(scene: Scene, sport: Sport) -> Situation | None:
    """A seven-metre, a fast break, or else the numbers on court as `numbers_of` gives them."""
    if sport.keeper and _is_seven_metre(scene, sport):
        return SEVEN_METRE
    defenders = scene.defence.outfield
    if scene.ball[-BREAK_FRAMES:, 0].min() < 0:
        before = scene.defence.xy[:, -SET_FRAMES:][defenders, 0]
        if _within(before, SET_RANGE, sport).sum() < len(defenders) - 1:
            return FAST_BREAK
    return numbers_of(scene)


def numbers_of(scene: Scene) -> Situation | None:
    """Attackers against defenders, without keepers. None if the defence is not tracked."""
    attackers, defenders = len(scene.attack.outfield), len(scene.defence.outfield)
    return f"{attackers}v{defenders}" if defenders else None


def formation_of(scene: Scene, sport: Sport) -> str | None:
    """The formation that six set defenders fit best, or None for any other defence.

    Each defender counts at his median place, which leaves out his steps towards the ball.
    """
    if not sport.keeper or len(outfield := scene.defence.outfield) != sport.outfield:
        return None
    defenders = scene.defence.xy.take(outfield, axis=0)
    standing = _within(defenders, SET_RANGE, sport).all(axis=0) & ~(scene.ball[:, 0] <= 0)
    if (count := np.count_nonzero(standing)) < STANDING_FRAMES:
        return None
    x, y = defenders[..., 0].compress(standing, 1), defenders[..., 1].compress(standing, 1)
    shift = y.sum(axis=0) / len(y)  # the whole defence shifts towards the ball
    across, along = (np.sort(each)[:, count // 2] for each in (shift - y, sport.length / 2 - x))
    costs = (across[:, None] - _ACROSS) ** 2 + (along[:, None] - _ALONG) ** 2
    misfits = [sum(cost[linear_sum_assignment(cost)].tolist()) for cost in costs]
    return list(FORMATIONS)[misfits.index(min(misfits))]
