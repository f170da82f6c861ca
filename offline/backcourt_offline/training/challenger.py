"""Champion and challenger: may a retrained model take the place of the one in use?

Both models are scored on attacks that neither was trained on. There are no labels, so a model's
score is the number of tactics that it recognises there, less the number that it recognises in
decoys, which look like play and hold no tactic.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from msgspec import Struct, structs

from backcourt_models.arrays import Floats
from backcourt_models.attack import AttackTracks
from backcourt_models.move import MOVE_FRAMES, Move
from backcourt_models.move_codec import decimetres
from backcourt_models.tactics.corpus import Corpus
from backcourt_models.tactics.model import SIDES, TacticModel
from backcourt_models.tactics.recogniser import replay
from backcourt_models.tactics.silhouette import NOISE
from backcourt_offline.analysis import Cut
from backcourt_offline.training.label_matching import lost_names

HELD_OUT_SHARE = 0.25
"""This share of the attacks that are new to the current model is kept for scoring both."""
FEWEST_HELD_OUT = 10
MOST_HELD_OUT = 1000
"""This many attacks give a share to within 2%, so more would only take longer."""
DECOYS = 3
"""The number of decoys that are made for each held-out move."""
PIECES = 4
"""A decoy is spliced from this many unrelated moves."""


class Challenge(Struct, frozen=True, kw_only=True):
    """The current model against a retrained one, on attacks that neither has seen."""

    replaces: bool
    reason: str
    held_out: int = 0
    current: float | None = None
    """The current model's score, from `above_chance`. `retrained` is the challenger's."""
    retrained: float | None = None


def _decoy(donors: Sequence[Move]) -> Move:
    """Splice a move from a piece of each donor, so that it finishes as the last one does."""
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


def _backwards(attack: AttackTracks) -> AttackTracks:
    """Reverse an attack in time. The players cover the same places, but run no play."""
    return structs.replace(attack, tracks=decimetres(attack.places[::-1]).tobytes(), shots_ms=())


def above_chance(model: TacticModel, cuts: Sequence[Cut]) -> float:
    """How many more tactics a model finds in some moves and attacks than in made-up ones."""
    moves = [cut for cut in cuts if isinstance(cut, Move)]
    attacks = [
        cut for cut in cuts if isinstance(cut, AttackTracks) and model.team in (None, cut.team)
    ]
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
            if not model.has_plays(side)
            and model.team in (None, move.team if side == "offence" else move.opponent)
        ]
        return sum(model.recognise(move, side).tactic is not None for move, side in sides)

    def played(some: Sequence[AttackTracks]) -> int:
        if not (some and model.has_plays("offence")):
            return 0
        labels = replay(model.offence.table, Corpus.of_attacks(some, model.sport)).templates
        return sum(model.offence.leads[label] != NOISE for label in labels)

    plays = played(attacks) - played(list(map(_backwards, attacks)))
    return plays + recognised(moves) - recognised(decoys) / DECOYS


def retrain(
    cuts: Sequence[Cut], current: TacticModel, fit: Callable[[Sequence[Cut]], TacticModel]
) -> tuple[TacticModel, Challenge]:
    """Return the model to use from now on: the current one, unless a new one is no worse.

    `fit` trains a model that keeps the current one's names. The challenger is fitted without the
    held-out attacks and their shots. If it wins, the model that is returned is fitted to all.
    """
    seen = {(each.match, each.t_ms) for each in current.attacks + current.moves}
    attacks = {(cut.match, cut.t_ms): cut for cut in cuts if isinstance(cut, AttackTracks)}
    new = sorted(
        key
        for key, attack in attacks.items()
        if seen.isdisjoint((attack.match, t_ms) for t_ms in (attack.t_ms, *attack.shots_ms))
    )
    count = min(int(HELD_OUT_SHARE * len(new)), MOST_HELD_OUT)
    if count < FEWEST_HELD_OUT:
        needed = int(FEWEST_HELD_OUT / HELD_OUT_SHARE)
        reason = f"only {len(new)} attacks are new to it, and a comparison takes {needed}"
        return current, Challenge(replaces=False, reason=reason)

    drawn = {new[i] for i in np.random.default_rng(0).permutation(len(new))[:count]}
    drawn |= {
        (match, shot_ms) for match, t_ms in drawn for shot_ms in attacks[match, t_ms].shots_ms
    }
    held_out = {(cut.match, cut.t_ms): cut for cut in cuts if (cut.match, cut.t_ms) in drawn}
    challenger = fit([cut for cut in cuts if (cut.match, cut.t_ms) not in drawn])
    unseen = [held_out[key] for key in sorted(held_out)]
    before, after = (round(above_chance(model, unseen), 1) for model in (current, challenger))
    reason = (
        f"in {count} held-out attacks the new model recognises {after:g} offences and defences "
        f"above chance, and the current one {before:g}"
    )
    # Attacks in which neither model recognises anything cannot show that nothing would be lost.
    is_shown = after > 0 or not current.offence.tactics
    chosen = fit(cuts) if after >= before and is_shown else current
    if lost := lost_names(chosen, current):
        chosen, reason = current, f"the new model has no {', '.join(map(repr, lost))}"
    replaces = chosen is not current
    return chosen, Challenge(
        replaces=replaces, reason=reason, held_out=count, current=before, retrained=after
    )
