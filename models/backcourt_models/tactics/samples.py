"""The sample: where the ball and a team's players are at one tick, and how they are moving.

Places are counted from the target and scaled, so that a distance of 1 between two players makes
them half alike. The same function makes the samples of a live match and those for training.
"""

import math

import numpy as np

from backcourt_models.arrays import Flags, Floats, kernel, step
from backcourt_models.attack import TICK_MS
from backcourt_models.messages import Side
from backcourt_models.sport import Sport

PLAYERS = 7
"""A sample's first row is the ball, and this many rows of players follow."""
NUMBERS = 5
"""Each row has x, y, the two components of the velocity, and the sum of those four squares."""
PLAYER_SCALE_M = 3.0
"""Two players who move alike are half alike at this distance. Real runs of a play differ by 2 m."""
PLAYER_HORIZON_S = 1.25
"""A player's velocity counts as much as the way that it would take him in this time."""
BALL_SCALE_M = 3.3
BALL_HORIZON_S = 0.25
"""The ball is five times as fast as a player, so its velocity counts a fifth as much."""
ABSENT = 100.0
"""Stands for every number of someone who is not seen. It is too far away to resemble anyone."""
VELOCITY_TICKS = 3
"""Velocity is taken from two ticks before a sample to one after, so a sample is a tick late."""

MIRROR = np.array([1, -1, 1, -1, 1], np.float32)
"""Multiplying a sample by this puts it on the other flank."""


@step
def take_sample(places: Floats, tick: int, sample: Floats) -> None:
    """Fill in the sample at a tick of `places`, which are in metres from the target."""
    after, before = places[min(tick + 1, len(places) - 1)], places[max(tick - 2, 0)]
    now, last = places[tick], places[max(tick - 1, 0)]
    for row in range(1 + PLAYERS):
        scale = 1 / (PLAYER_SCALE_M if row else BALL_SCALE_M)
        horizon = (PLAYER_HORIZON_S if row else BALL_HORIZON_S) * 1000 / (VELOCITY_TICKS * TICK_MS)
        x = y = run_x = run_y = math.nan
        if row < len(now):
            x, y = (
                (now[row, 0] + last[row, 0]) * scale / 2,
                (now[row, 1] + last[row, 1]) * scale / 2,
            )
            run_x = (after[row, 0] - before[row, 0]) * scale * horizon
            run_y = (after[row, 1] - before[row, 1]) * scale * horizon
        if math.isnan(x + run_x):
            x = y = run_x = run_y = ABSENT
        sample[row, 0], sample[row, 1], sample[row, 2], sample[row, 3] = x, y, run_x, run_y
        sample[row, 4] = x * x + y * y + run_x * run_x + run_y * run_y


@kernel()
def _take_samples(places: Floats) -> Floats:
    samples = np.empty((len(places), 1 + PLAYERS, NUMBERS), np.float32)
    for tick in range(len(places)):
        take_sample(places, tick, samples[tick])
    return samples


def samples_of(places: Floats, sport: Sport, side: Side) -> Floats:
    """Shape (ticks, 1 + PLAYERS, NUMBERS): the ball and one side of `AttackTracks.places`."""
    first = 1 if side == "offence" else 1 + sport.players
    count = sport.players if side == "offence" else sport.outfield
    own = places[:, [0, *range(first, first + count)]] - np.array(sport.target, np.float32)
    return _take_samples(np.ascontiguousarray(own, np.float32))


def is_seen(samples: Floats) -> Flags:
    """For each row of some samples, whether there is anyone in it."""
    return np.asarray(samples[..., 0] < ABSENT / 2)


def in_metres(samples: Floats, sport: Sport) -> Floats:
    """The places of some samples in canonical metres, with NaN for whoever is not seen."""
    scales = np.array([BALL_SCALE_M] + [PLAYER_SCALE_M] * (samples.shape[-2] - 1))[:, None]
    places = samples[..., :2] * scales + sport.target
    return np.where(is_seen(samples)[..., None], places, np.nan).astype(np.float32)


def velocities(samples: Floats) -> Floats:
    """The players' velocities in some samples, in m/s, with NaN for whoever is not seen."""
    players = samples[..., 1:, :]
    per_unit = np.float32(PLAYER_SCALE_M / PLAYER_HORIZON_S)
    return np.where(is_seen(players)[..., None], players[..., 2:4] * per_unit, np.float32(np.nan))
