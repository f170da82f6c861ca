"""A move in about a kilobyte: close enough to watch, and to search with."""

import numpy as np

from backcourt_models.arrays import Floats
from backcourt_models.messages import Shot, Sketch
from backcourt_models.move import MOVE_FRAMES, Move

STEPS_PER_METRE = 6
MARGIN_M = 1
"""With these two, a byte spans the longest court and a metre beyond either end."""
ABSENT = 255

_PLAYER_FRAMES = np.linspace(0, MOVE_FRAMES - 1, 23).round().astype(int)
"""Four a second: a curve through them stays within a stride of a run."""
_BALL_FRAMES = np.linspace(0, MOVE_FRAMES - 1, 55).round().astype(int)
"""Ten a second, so that no pass falls between two."""


def sketch_of(move: Move) -> Sketch:
    """Thin a move out."""
    return Sketch(
        attackers=move.attackers,
        shooter=int(move.shooter),
        players=_stepped(np.concatenate([move.attack, move.defence]).take(_PLAYER_FRAMES, 1)),
        ball=_stepped(move.ball.take(_BALL_FRAMES, 0)),
        holder=move.holder[_BALL_FRAMES].astype(np.int8).tobytes(),
    )


def move_of(shot: Shot, sketch: Sketch) -> Move:
    """Fill a shot's sketch in again, with straight lines."""
    attack, defence = np.split(_filled(sketch.players, _PLAYER_FRAMES), 2)
    held = np.frombuffer(sketch.holder, np.int8)
    return Move(
        match=shot.match,
        t_ms=shot.t_ms,
        team=shot.team,
        opponent=None,
        attack=attack,
        defence=defence,
        ball=_filled(sketch.ball, _BALL_FRAMES)[0],
        holder=held[np.searchsorted(_BALL_FRAMES, np.arange(MOVE_FRAMES))],
        shooter=sketch.shooter,
        attackers=sketch.attackers,
        situation=shot.situation or "unknown",
        outcome=shot.outcome,
    )


def players_in(sketch: Sketch) -> Floats:
    """The attackers' places and then the defenders', with the shape (slots, 23, 2)."""
    return _metres(sketch.players, len(_PLAYER_FRAMES))


def ball_in(sketch: Sketch) -> Floats:
    """The ball's places, with the shape (55, 2)."""
    return _metres(sketch.ball, len(_BALL_FRAMES)).squeeze(0)


def _metres(stored: bytes, places: int) -> Floats:
    steps = np.frombuffer(stored, np.uint8).reshape(-1, places, 2)
    return np.where(steps == ABSENT, np.nan, steps / STEPS_PER_METRE - MARGIN_M)


def _stepped(metres: Floats) -> bytes:
    steps = np.minimum(np.maximum(np.rint((metres + MARGIN_M) * STEPS_PER_METRE), 0), ABSENT - 1)
    return bytes(np.fmin(steps, ABSENT).astype(np.uint8))  # of the three, fmin replaces NaN


def _filled(stored: bytes, frames: np.ndarray) -> Floats:
    metres = _metres(stored, len(frames))
    weights = [np.interp(np.arange(MOVE_FRAMES), frames, unit) for unit in np.eye(len(frames))]
    return np.asarray(np.transpose(weights) @ metres, np.float32)
