"""The parts of a template: which of them carry its play, and what they are called."""

from functools import lru_cache
from itertools import groupby

import numpy as np

from backcourt_models.arrays import Floats
from backcourt_models.roles import outfield_slots
from backcourt_models.sport import Sport
from backcourt_models.tactics.samples import PLAYER_SCALE_M, in_metres, is_seen, velocities
from backcourt_models.tactics.template import Template

LEAST_WAY_M = 2.0
LEAST_SPEED = 1.5
"""In m/s. A player carries a play if the average of his runs is this long and gets this fast.
Wandering averages out."""
RUNNING_SPEED = 1.9
"""In m/s. Unless one player gets this fast, all are walking, as they do to a seven-metre."""
LEAST_WEIGHT = 0.04
"""He also has at least this share of the players' weight."""
HOLDING_M = 2.0
"""The average ball is with the part that it stays this close to."""


@lru_cache(maxsize=1024)
def carriers(template: Template) -> tuple[int, ...]:
    """The parts of those who run in the play, weightiest first. Part 0 is the ball."""
    speeds = np.nan_to_num(np.linalg.norm(velocities(template.means), axis=2)).max(axis=0)
    weights, found = template.weights.sum(axis=0), []
    for part in 1 + np.argsort(-weights[1:], kind="stable"):
        path = template.means[is_seen(template.means[:, part]), part, :2]
        way = PLAYER_SCALE_M * np.linalg.norm(path[:, None] - path, axis=2).max(initial=0)
        counts = weights[part] >= LEAST_WEIGHT * weights[1:].sum()
        if counts and way >= LEAST_WAY_M and speeds[part - 1] >= LEAST_SPEED:
            found.append(int(part))
    return tuple(found) if any(speeds[part - 1] >= RUNNING_SPEED for part in found) else ()


@lru_cache(maxsize=1024)
def paths_of(template: Template, sport: Sport) -> dict[int, Floats]:
    """Each part's places in canonical metres, with the shape (steps, 2), if it was ever seen."""
    steps, paths = np.arange(template.steps), {}
    for part, own in enumerate(in_metres(template.means, sport).transpose(1, 2, 0)):
        if (seen := np.isfinite(own[0])).any():
            paths[part] = np.stack([np.interp(steps, steps[seen], x[seen]) for x in own], axis=1)
    return paths


def slots_of(paths: dict[int, Floats], sport: Sport) -> dict[int, int]:
    """For each player's part, the slot of a move in whose usual spot it starts."""
    parts = [part for part in paths if part]
    starts = np.array([paths[part][:2] for part in parts]).reshape(-1, 2, 2)
    return dict(
        zip(parts, outfield_slots(starts, [None] * len(parts), "offence", sport), strict=True)
    )


def holders(paths: dict[int, Floats]) -> list[tuple[int, list[int]]]:
    """The parts that have the ball in turn, each for at least half a second, and at which steps."""
    parts = [part for part in paths if part]
    apart = np.array([np.linalg.norm(paths[part] - paths[0], axis=1) for part in parts])
    held = np.where(apart.min(axis=0) < HOLDING_M, np.take(parts, apart.argmin(axis=0)), 0).tolist()
    spells = ((part, list(steps)) for part, steps in groupby(range(len(held)), held.__getitem__))
    long = (spell for spell in spells if spell[0] and len(spell[1]) > 1)
    return [
        (part, [step for _, steps in own for step in steps])
        for part, own in groupby(long, lambda spell: spell[0])
    ]


def finisher(template: Template, paths: dict[int, Floats]) -> int:
    """The part that ends with the ball or, without one, the carrier who ends nearest the goal."""
    players = [part for part in paths if part]
    if 0 in paths:
        return min(players, key=lambda part: np.linalg.norm(paths[part][-1] - paths[0][-1]))
    return min(
        carriers(template) or players, key=lambda p: np.linalg.norm(template.means[-1, p, :2])
    )


def finishes_left(template: Template, sport: Sport) -> bool:
    """Whether the ball, or else the finisher, ends on the attackers' left."""
    paths = paths_of(template, sport)
    return bool(paths[0 if 0 in paths else finisher(template, paths)][-1, 1] >= sport.width / 2)
