"""Turns the choreography into what a tracking system would report of it."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from backcourt_models.arrays import Doubles, Floats
from backcourt_models.move import FRAME_MS
from backcourt_offline.simulator.stage import NOBODY, Knot, Stage

Path = NDArray[np.complex128]

FRAME_S = FRAME_MS / 1000
PLAYER_ERROR_M = 0.09
BALL_ERROR_M = 0.15
SWAY_M = 0.14
"""Nobody stands still or runs straight."""
STRIDE_FRAMES = 9
"""A change of direction is spread over about twice this many frames."""
ARM_M = 0.5
"""How far a held ball typically is from the sensor between the shoulders."""
WIND_UP_FRAMES = 10
TIMING_ERROR_S = 0.014
"""The ball's filter runs ahead and falls behind, which gives a flight two peaks of speed."""
DRAG = 0.12
"""A flight starts this much faster than its mean speed, and ends as much slower."""
PLAYER_GAPS_PER_MINUTE = 0.15
BALL_GAPS_PER_MINUTE = 1.2


def track(stage: Stage, rng: Generator, noise: float) -> Floats:
    """Return metres from a corner, shaped (frames, players then balls, 2), with NaN for gaps."""
    t: Doubles = np.arange(int(stage.now / FRAME_S) + 1, dtype=np.float64) * FRAME_S
    players = np.stack(
        [
            _smooth(np.interp(t, times, places), STRIDE_FRAMES) + wander(rng, len(t), SWAY_M, 20)
            for times, places in zip(stage.times, stage.places, strict=True)
        ]
    )
    seen = np.empty((len(players) + len(stage.knots), len(t)), np.complex64)
    for index, path in enumerate(players):
        seen[index] = path + wander(rng, len(t), noise * PLAYER_ERROR_M, 8)
        drop_out(rng, seen[index], noise * PLAYER_GAPS_PER_MINUTE, 10)
    for index, knots in enumerate(stage.knots, len(players)):
        path = _ball(knots, players, t, rng)
        seen[index] = 0.35 * path + 0.65 * _smooth(path, 3)
        seen[index] += wander(rng, len(t), noise * BALL_ERROR_M * 0.95, 5)
        seen[index] += wander(rng, len(t), noise * BALL_ERROR_M * 0.3, 1)
        drop_out(rng, seen[index], noise * BALL_GAPS_PER_MINUTE, 4)
    return np.ascontiguousarray(seen.T).view(np.float32).reshape(len(t), -1, 2)


def _ball(knots: list[Knot], players: Path, t: Doubles, rng: Generator) -> Path:
    knots = [*knots, knots[-1]._replace(t=max(t[-1], knots[-1].t) + 1)]
    when, who, fixed, dribbled = (np.array(column) for column in zip(*knots, strict=True))
    frame = np.minimum(np.rint(when / FRAME_S).astype(np.int64), len(t) - 1)
    anchors = np.where(who == NOBODY, fixed, players[who, frame])

    felt = np.maximum(t + wander(rng, len(t), TIMING_ERROR_S * np.sqrt(2), 3).real, 0)
    leg = np.searchsorted(when, felt, side="right") - 1
    frames = np.arange(len(t))
    body = players[who[leg], frames]
    stride = players[who[leg], np.minimum(frames + 1, len(t) - 1)] - body
    ahead = stride / (np.abs(stride) + FRAME_S)
    bounce = _smooth(dribbled[leg + 1] * np.abs(np.sin(np.pi * t / 0.6)) + 0j, 3)
    hand = wander(rng, len(t), ARM_M * 0.85, 8) + _smooth(ahead, 5) * (0.35 + 0.7 * bounce)

    # The arm goes back against the direction of the throw, and comes through at the release.
    swing = -0.55 * np.sin(np.linspace(0, 1.15 * np.pi, WIND_UP_FRAMES))
    throws = np.flatnonzero((who[:-1] != NOBODY) & (who[:-1] != who[1:]))
    aim = anchors[throws + 1] - anchors[throws]
    before = np.maximum(frame[throws, None] + np.arange(1 - WIND_UP_FRAMES, 1), 0)
    hand[before] += (aim / np.maximum(np.abs(aim), 5))[:, None] * swing
    hand *= np.minimum(1, 3 * ARM_M / np.abs(hand))

    anchors = anchors + (who != NOBODY) * hand[frame]
    share = (felt - when[leg]) / (when[leg + 1] - when[leg])
    flight = anchors[leg + 1] - anchors[leg]
    # A sensor off the ball's centre, and spin, make flights look bent.
    bend = 1j * rng.normal(0, 0.05, len(knots))[leg]
    flying = anchors[leg] + flight * (share + (DRAG + bend) * share * (1 - share))
    held = (who[leg] == who[leg + 1]) & (who[leg] != NOBODY)
    path: Path = np.where(held, body + hand, flying)
    return path


def _smooth(path: Path, frames: int) -> Path:
    """Average over a triangular window that reaches `frames` each way."""
    pairs = path.view(np.float64).reshape(-1, 2)
    for _ in range(2):
        pairs = uniform_filter1d(pairs, frames, axis=0, mode="nearest")
    smoothed: Path = pairs.view(np.complex128)[:, 0]
    return smoothed


def wander(rng: Generator, length: int, metres: float, frames: int) -> Path:
    """Smooth noise that is `metres` off, root mean square, and forgets itself in `frames`."""
    path = _smooth((rng.random(2 * length) - 0.5).view(np.complex128), frames)
    scaled: Path = path * (metres / np.std(path))
    return scaled


def drop_out(
    rng: Generator, path: NDArray[np.complex64], per_minute: float, mean_frames: int
) -> None:
    for start in rng.integers(1, len(path), rng.poisson(per_minute * len(path) * FRAME_S / 60)):
        path[start : start + rng.geometric(1 / mean_frames)] = complex(np.nan, np.nan)
