"""Name the situation of a shot, and the formation that it met."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from backcourt_models.arrays import Doubles
from backcourt_models.messages import Situation
from backcourt_models.sport import Sport, Spots
from backcourt_stream.analyzer.scene import Scene

SEVEN_METRE, FAST_BREAK = "seven-metre", "fast break"

MARK = 7.3
"""Metres from the goal line at which a seven-metre thrower's sensor is."""
ON_MARK = 1.2
"""Metres from there within which he stays for the last second."""
ALONE = 2.2
"""Metres to the nearest other player. The rules ask for three."""
CLEARED = 7.8
"""Metres from the goal mouth that everyone else keeps. The rules ask for nine."""
BREAK_FRAMES = 110
"""A shot within 5.5 s of the ball's leaving its own half may be a fast break,"""
SET_RANGE = 11.5
"""unless all but one of the defenders were within this many metres of their target"""
SET_FRAMES = 60
"""3 s before it."""

FORMATIONS: dict[str, Spots] = {
    "6:0": ((-7.4, 2.5), (-4.5, 5.5), (-1.5, 6.8), (1.5, 6.8), (4.5, 5.5), (7.4, 2.5)),
    "5:1": ((-7.2, 2.7), (-4.3, 5.6), (0, 6.5), (0, 9.5), (4.3, 5.6), (7.2, 2.7)),
    "3:2:1": ((-6.8, 3.5), (-4, 7.8), (0, 6.5), (0, 9.7), (4, 7.8), (6.8, 3.5)),
    "4:2": ((-7.4, 2), (-4, 5.6), (-2.4, 9), (2.4, 9), (4, 5.6), (7.4, 2)),
}
_SPOTS = np.array(list(FORMATIONS.values()))
STANDING_FRAMES = 20
"""A formation needs a defence that has been set for a second."""


def _to_target(xy: Doubles, sport: Sport) -> Doubles:
    along = xy[..., 0] - (sport.length / 2 - sport.target_inset)
    distance: Doubles = np.hypot(along, np.maximum(np.abs(xy[..., 1]) - sport.target_radius, 0))
    return distance


def situation_of(scene: Scene, sport: Sport) -> Situation:
    """A seven-metre, a fast break, or the number of attackers against that of defenders."""
    attack, defence = scene.attack, scene.defence
    defenders = defence.xy[defence.outfield]
    thrower = attack.xy[scene.shooter, -20:]
    mates = attack.xy[[index for index in attack.outfield if index != scene.shooter]]
    others = np.concatenate([mates[:, -1], defenders[:, -1]])
    if (
        sport.keeper
        and len(defenders)
        and np.hypot(*(thrower - (sport.length / 2 - MARK, 0)).T).max() < ON_MARK
        and np.hypot(*(others - thrower[-1]).T).min() > ALONE
        and _to_target(others, sport).min() > CLEARED
    ):
        return SEVEN_METRE
    back = (_to_target(defenders[:, -SET_FRAMES:][:, 0], sport) < SET_RANGE).sum()
    if (scene.ball[-BREAK_FRAMES:, 0] < 0).any() and back < len(defenders) - 1:
        return FAST_BREAK
    return f"{len(attack.outfield)}v{len(defenders)}"


def formation_of(scene: Scene, sport: Sport) -> str | None:
    """The formation that six set defenders fit best, or None for any other defence.

    Each defender counts at his median place, which leaves out his steps towards the ball.
    """
    defenders = scene.defence.xy[scene.defence.outfield]
    if not sport.keeper or len(defenders) != sport.outfield:
        return None
    standing = (_to_target(defenders, sport) < SET_RANGE).all(axis=0) & (scene.ball[:, 0] > 0)
    if standing.sum() < STANDING_FRAMES:
        return None
    across, along = -defenders[:, standing, 1], sport.length / 2 - defenders[:, standing, 0]
    across -= across.mean(axis=0)  # the whole defence shifts towards the ball
    places = np.sort([across, along], axis=2)[..., across.shape[1] // 2].T

    costs = ((places[:, None] - _SPOTS[:, None]) ** 2).sum(axis=3)
    misfits = [cost[linear_sum_assignment(cost)].sum() for cost in costs]
    return list(FORMATIONS)[int(np.argmin(misfits))]
