"""Decide whether a retrained model may take the place of the one in use."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from msgspec import Struct

from backcourt_models.arrays import Floats
from backcourt_models.model import SIDES, TacticModel
from backcourt_models.move import MOVE_FRAMES, Move
from backcourt_offline.training.inheritance import lost_names

HELD_OUT_SHARE = 0.25
"""Of the moves that the current model has not seen, the share that neither is trained on."""
FEWEST_HELD_OUT = 10
MOST_HELD_OUT = 1000
"""Enough to know a share to within 2%."""
DECOYS = 3
"""Coincidences made for each held-out move."""
PIECES = 4
"""Unrelated moves in each."""


class Contest(Struct, frozen=True, kw_only=True):
    """The current model against a retrained one, on moves that neither has seen."""

    replaces: bool
    reason: str
    held_out: int = 0
    current: float | None = None
    """Offences and defences recognised, less as many as are recognised among coincidences."""
    retrained: float | None = None


def _decoy(donors: Sequence[Move]) -> Move:
    """A move that is each donor in turn, and finishes as the last one does."""
    last = donors[-1]
    piece = np.arange(MOVE_FRAMES) * len(donors) // MOVE_FRAMES

    def spliced(part: str) -> Floats:
        own = getattr(last, part)
        tracks = np.choose(piece[:, None], [getattr(donor, part) for donor in donors])
        return np.where(np.isnan(tracks) | np.isnan(own), own, tracks)

    holder = np.choose(piece, [donor.holder for donor in donors])
    holder[np.isnan(last.attack[holder, 0, 0])] = -1
    return replace(
        last,
        attack=spliced("attack"),
        defence=spliced("defence"),
        ball=spliced("ball"),
        holder=holder,
    )


def above_chance(model: TacticModel, moves: Sequence[Move]) -> float:
    """How many more sides of these moves get a tactic than of as many that never happened."""
    rng = np.random.default_rng(0)
    decoys = [
        _decoy([*(moves[i] for i in rng.integers(len(moves), size=PIECES - 1)), move])
        for move in moves
        for _ in range(DECOYS)
    ]

    def recognised(some: Sequence[Move]) -> int:
        sides = [
            (move, side)
            for move in some
            for side in SIDES
            if model.team in (None, move.team if side == "offence" else move.opponent)
        ]
        return sum(model.recognise(move, side).tactic is not None for move, side in sides)

    return recognised(moves) - recognised(decoys) / DECOYS


def retrain(
    moves: Sequence[Move], current: TacticModel, fit: Callable[[Sequence[Move]], TacticModel]
) -> tuple[TacticModel, Contest]:
    """Return the model to use from now on: the current one, unless a new one is no worse.

    `fit` trains on moves, inheriting the current model's names. A model that is fitted without the
    held-out moves competes. If it wins, the one that is returned is fitted to all.
    """
    seen = {(move.match, move.t_ms) for move in current.moves}
    keyed = {(move.match, move.t_ms): move for move in moves}
    new = sorted(keyed.keys() - seen)
    count = min(int(HELD_OUT_SHARE * len(new)), MOST_HELD_OUT)
    if count < FEWEST_HELD_OUT:
        needed = int(FEWEST_HELD_OUT / HELD_OUT_SHARE)
        reason = f"only {len(new)} moves are new to it, and a comparison takes {needed}"
        return current, Contest(replaces=False, reason=reason)

    drawn = {new[i] for i in np.random.default_rng(0).permutation(len(new))[:count]}
    held_out = [keyed[key] for key in sorted(drawn)]
    rival = fit([move for key, move in keyed.items() if key not in drawn])
    before, after = (round(above_chance(model, held_out), 1) for model in (current, rival))
    reason = (
        f"on {count} held-out moves the new model recognises {after:g} offences and defences "
        f"above chance, and the current one {before:g}"
    )
    chosen = fit(moves) if after >= before else current
    if lost := lost_names(chosen, current):
        chosen, reason = current, f"the new model has no {', '.join(map(repr, lost))}"
    replaces = chosen is not current
    return chosen, Contest(
        replaces=replaces, reason=reason, held_out=count, current=before, retrained=after
    )
