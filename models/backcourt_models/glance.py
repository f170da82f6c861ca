"""A glance: one instant of an attack as a few numbers, taken from the past alone.

It has the ball and the blurred runs of the default distance. That distance also knows who will
shoot, so a glance looks at the attacker nearest the ball instead.
"""

import math

import numpy as np

from backcourt_models.arrays import Floats, kernel, step
from backcourt_models.move import FRAME_MS, MOVE_FRAMES, Move
from backcourt_models.shape import COLUMNS, ROWS, RUNNING_MS, STRIDE_FRAMES, blur
from backcourt_models.sport import Sport

PARTS = {
    "ball": slice(0, 2),
    "flight": slice(2, 4),
    "carrier": slice(4, 7),
    "range": slice(7, 8),
    "runs": slice(8, 8 + ROWS * COLUMNS),
}
"""The ball's place from the target, its velocity, the nearest attacker's velocity and speed, the
ball's distance from the target, and the team's runs."""
NUMBERS = PARTS["runs"].stop
_RUNS = PARTS["runs"].start
_PER_SECOND = 1000 / (STRIDE_FRAMES * FRAME_MS)

_MIRROR = np.r_[:_RUNS, np.r_[PARTS["runs"]].reshape(ROWS, COLUMNS)[:, ::-1].ravel()]
_SIGNS = np.where(np.isin(_MIRROR, (1, 3, 5)), -1, 1).astype(np.float32)


def mirrored(glances: Floats, *, signed: bool = True) -> Floats:
    """The same instants on the other flank. Variances are not `signed`."""
    return glances[..., _MIRROR] * (_SIGNS if signed else np.float32(1))


@step
def take_glance(places: Floats, inset: float, width: float, glance: Floats) -> None:
    """Fill in a glance from `places`: the ball and then the attackers, NaN where not seen.

    Each is x and y now, then x and y STRIDE_FRAMES ago, in metres from the target, which lies
    `inset` before the end line and is attacked towards +x.
    """
    x, y = places[0, 0], places[0, 1]
    for number in range(NUMBERS):
        glance[number] = 0
    glance[0], glance[1], glance[7] = x, y, math.sqrt(x * x + y * y)
    glance[2], glance[3] = (x - places[0, 2]) * _PER_SECOND, (y - places[0, 3]) * _PER_SECOND
    nearest = math.inf
    cell = width / COLUMNS
    for row in range(1, len(places)):
        player = places[row]
        run_x, run_y = (player[0] - player[2]) * _PER_SECOND, (player[1] - player[3]) * _PER_SECOND
        speed = math.sqrt(run_x * run_x + run_y * run_y)
        if math.isnan(speed):
            continue
        gap = (player[0] - x) ** 2 + (player[1] - y) ** 2
        if gap < nearest:
            nearest = gap
            glance[4], glance[5], glance[6] = run_x, run_y, speed
        depth, across = (inset - player[0]) / cell, (player[1] + width / 2) / cell
        blur(depth, across, min(speed / RUNNING_MS, 1.0), glance[_RUNS:])


def glances_of(move: Move, sport: Sport, frames: np.ndarray) -> Floats:
    """Shape (frames, NUMBERS). Frames too early or late for a glance give the nearest one."""
    now = frames.clip(STRIDE_FRAMES, MOVE_FRAMES - 1)
    tracks = np.concatenate([move.ball[None], move.attack]) - sport.target
    places = np.concatenate([tracks[:, now], tracks[:, now - STRIDE_FRAMES]], axis=2)
    return glances_at(places.transpose(1, 0, 2), sport)


def glances_at(places: Floats, sport: Sport) -> Floats:
    """Shape (ticks, NUMBERS), from the places at each tick."""
    return _glances(np.ascontiguousarray(places, np.float32), sport.target_inset, sport.width)


@kernel()
def _glances(places: Floats, inset: float, width: float) -> Floats:
    glances = np.empty((len(places), NUMBERS), np.float32)
    for frame in range(len(places)):
        take_glance(places[frame], inset, width, glances[frame])
    return glances
