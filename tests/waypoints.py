"""Attacks from a few waypoints, which share neither code nor habits with the simulator."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from backcourt_models.attack import TICK_MS, AttackTracks
from backcourt_models.move_codec import decimetres

HOME = np.array([[38, 18.7], [29, 16], [27.5, 10], [29, 4], [38, 1.3], [33.3, 10]])
SECONDS, JOGGING, ERROR_M = 6.5, 2.1, 0.6


def waypoint_attacks(*, seed, plays, attacks):
    """One attack a minute, without ball or defence, and for each its play or None."""
    rng = np.random.default_rng(seed)
    playbook = [_play(rng) for _ in range(plays)]
    chosen = [int(rng.integers(plays)) if rng.random() < 0.7 else None for _ in range(attacks)]
    return [
        _attack(rng, minute, {} if play is None else playbook[play])
        for minute, play in enumerate(chosen)
    ], chosen


def _play(rng):
    """Three players jog two legs each. Returns their waypoints by their slots."""
    waypoints = {}
    for slot in rng.choice(len(HOME), 3, replace=False):
        waypoints[slot] = [HOME[slot]]
        for _ in range(2):
            way = rng.normal((30, 10), (3, 6)) - waypoints[slot][-1]
            leg = way / np.linalg.norm(way) * JOGGING * SECONDS / 2
            waypoints[slot].append((waypoints[slot][-1] + leg).clip((25, 0), (40, 20)))
    return waypoints


def _attack(rng, minute, play):
    start, length = rng.uniform(3, 8), SECONDS * np.exp(rng.normal(0, 0.15))
    seconds = np.arange(0, start + length + 1, TICK_MS / 1000)
    places = np.full((len(seconds), 15, 2), np.nan, np.float32)
    for slot, home in enumerate(HOME):
        spots = play.get(slot, [home]) + rng.normal(0, ERROR_M, (3, 2))
        times = start + length * np.array([0, 0.5, 1])
        sway = gaussian_filter1d(rng.normal(0, 2, (len(seconds), 2)), 5, axis=0)
        places[:, 1 + slot] = sway + np.transpose([np.interp(seconds, times, x) for x in spots.T])
    if rng.random() < 0.5:
        places[..., 1] = 20 - places[..., 1]
    return AttackTracks(
        match="waypoints",
        t_ms=minute * 60_000,
        team="A",
        opponent=None,
        attackers=(*"abcdef", None),
        tracks=decimetres(places).tobytes(),
        holder=b"\xff" * len(seconds),
        shots_ms=(),
        situation=None,
        formation=None,
        simulated=True,
    )
