"""The shape of an attack or a move, by which those like it are found without loading the analyzer.

A shape is where the ball and the attackers were in the seconds that matter most: those up to the
end of the attack's last play, or else up to its first shot, or else up to its end.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from backcourt_models.arrays import Floats
from backcourt_models.match_attacks import Attack
from backcourt_models.messages import Side
from backcourt_models.move import FRAME_MS, MOVE_FRAMES
from backcourt_models.move_codec import PackedMove, metres
from backcourt_models.sport import Sport

if TYPE_CHECKING:
    from backcourt_models.attack import AttackTracks

STEPS, STEP_MS = 10, 750
PER_METRE, UNSEEN = 6, 255
"""A coordinate is one byte. Whoever was not seen is far off the court."""
SHIFTS = (-1, 0, 1)
"""Steps by which one attack may be ahead of the other."""
BATCH = 1024
"""Shapes that are compared at once: few enough to stay in the processor's cache."""
ALIKE_M = 1.5
"""Two runs that are this far apart count as half alike."""
STANDING_M = 2.0
"""A player counts for the length of his run, and for this much more."""


def telling_stretch(attack: Attack) -> tuple[int, int]:
    """Return the start and the end of the seconds of an attack that matter most."""
    if attack.plays:
        return attack.plays[-1].t_ms, attack.plays[-1].end_ms
    end_ms = attack.shots[0].t_ms if attack.shots else attack.end_ms
    return end_ms - (STEPS - 2) * STEP_MS, end_ms


def shapes_of(attacks: Iterable[Attack], pieces: Sequence[AttackTracks]) -> dict[str, bytes]:
    """Return the shape of each attack that has tracks, by its id."""
    shapes = {}
    for attack in attacks:
        _, end_ms = telling_stretch(attack)
        own = [
            piece
            for piece in pieces
            if piece.team == attack.team
            and piece.t_ms < attack.end_ms
            and piece.end_ms > attack.start_ms
        ]
        if own:
            piece = min(own, key=lambda p: max(p.t_ms - end_ms, end_ms - p.end_ms))
            times = min(end_ms, piece.end_ms) - STEP_MS * np.arange(STEPS)[::-1]
            places = piece.places[list(map(piece.tick_at, times)), : 1 + len(piece.attackers)]
            shapes[attack.id] = _shape(places.transpose(1, 0, 2))
    return shapes


def move_shape(move: PackedMove, side: Side) -> bytes:
    """Return the shape of one side of a move. Its last step but one is the release."""
    tracks = metres(move.ball + (move.attack if side == "offence" else move.defence))
    frames = MOVE_FRAMES - 1 + STEP_MS // FRAME_MS * np.arange(2 - STEPS, 2)
    return _shape(tracks.take(frames, axis=1, mode="clip"))


def move_shapes(moves: Sequence[PackedMove]) -> dict[Side, dict[int, bytes]]:
    """Return the shapes of a match's moves, by side and time."""
    sides: list[Side] = ["offence", "defence"]
    return {side: {move.t_ms: move_shape(move, side) for move in moves} for side in sides}


def _shape(tracks: Floats) -> bytes:
    grid = np.rint(PER_METRE * tracks).clip(0, UNSEEN - 1)
    return bytes(np.nan_to_num(grid, nan=UNSEEN).astype(np.uint8).tobytes())


def likeness(shape: bytes, others: Sequence[bytes], sport: Sport) -> Floats:
    """Return how like a shape each of the others is, from 0 to 1, on the better flank.

    Each run of the shape is compared with the other's most similar one, and the ball with the ball.
    """
    batches = (others[first : first + BATCH] for first in range(0, len(others) or 1, BATCH))
    return np.concatenate([_likeness(shape, batch, sport) for batch in batches])


def _likeness(shape: bytes, others: Sequence[bytes], sport: Sport) -> Floats:
    own = np.frombuffer(shape, np.uint8).reshape(-1, STEPS, 2)[:, 1:-1].astype(np.float32)
    tracks, seen = len(own), (own != UNSEEN).all(axis=(1, 2))
    weights = seen * (STANDING_M + np.hypot(*np.diff(own, axis=1).T).sum(axis=0) / PER_METRE)
    weights[0] = min(weights[0], weights[1:].max())  # the ball flies much further than anyone runs
    mirrored = np.stack([own[..., 0], PER_METRE * sport.width - own[..., 1]], axis=-1)
    runs = np.concatenate([own, mirrored]).reshape(2 * tracks, -1)
    stored = np.frombuffer(b"".join(others), np.uint8).reshape(len(others), tracks, 2 * STEPS)
    candidates = np.ascontiguousarray(stored.transpose(1, 2, 0))
    best = np.zeros(len(others), np.float32)
    for shift in SHIFTS:
        nearest = np.full((2, tracks, len(others)), np.inf, np.float32)
        for track, theirs in enumerate(candidates):
            places = theirs[2 * (1 + shift) :][: runs.shape[1]].astype(np.float32)
            squares = ((places**2).sum(axis=0) - 2 * runs @ places).reshape(nearest.shape)
            rows = slice(1, None) if track else slice(1)
            np.minimum(nearest[:, rows], squares[:, rows], out=nearest[:, rows])
        nearest += (runs**2).sum(axis=1).reshape(2, tracks, 1)
        alike = 1 / (1 + nearest / ((STEPS - 2) * (PER_METRE * ALIKE_M) ** 2))
        best = np.maximum(best, (weights @ alike).max(axis=0) / max(weights.sum(), 1))
    return best
