"""Synthetic moves: a few plays repeated with jitter, among free play."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline

from backcourt_models.move import MOVE_FRAMES, Move
from backcourt_models.sport import HANDBALL


def synthetic_moves(count, *, plays=4, free=0.3, seed=0, sport=HANDBALL):
    """Each move's `team` tells its play, or is "free". Every seed has the same plays."""
    rng = np.random.default_rng(seed)
    tracks = 2 * sport.players + 1

    def runs(rng, spread):
        """Everyone runs at a player's speed through four spots, and the team stays in position."""
        spots = rng.normal(0, spread, (4, tracks, 2))
        spots -= spots[:, : sport.players].mean(axis=1, keepdims=True)
        return CubicSpline(range(4), spots)(np.linspace(0, 3, MOVE_FRAMES)).transpose(1, 0, 2)

    moves = []
    for index in range(count):
        play = None if rng.random() < free else index % plays
        shape = runs(rng if play is None else np.random.default_rng([play, 1]), 2.0)
        places = shape + runs(rng, 0.4) + (0.75 * sport.length, sport.width / 2)
        places = places.round(1).astype(np.float32)
        moves.append(
            Move(
                match=f"match {seed}",
                t_ms=30_000 * index,
                team="free" if play is None else f"play {play}",
                opponent=None,
                attack=places[: sport.players],
                defence=places[sport.players : -1],
                ball=places[-1],
                holder=rng.integers(-1, sport.outfield, MOVE_FRAMES).astype(np.int8),
                shooter=2,
                attackers=tuple(f"Player {slot + 1}" for slot in range(sport.players)),
                situation="6v6",
            )
        )
    return moves


def mirror_image(move, sport=HANDBALL):
    """The same move on the other flank, with every player left in his slot."""

    def flipped(places):
        return (places * (1, -1) + (0, sport.width)).round(1).astype(np.float32)

    return replace(
        move, attack=flipped(move.attack), defence=flipped(move.defence), ball=flipped(move.ball)
    )
