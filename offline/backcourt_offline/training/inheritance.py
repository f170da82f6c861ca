"""Carrying ids and names through retraining, by asking the old model about the new clusters."""

import numpy as np
from msgspec.structs import replace
from scipy.optimize import linear_sum_assignment

from backcourt_models.arrays import Doubles
from backcourt_models.catalogue import Tactic, name_key
from backcourt_models.errors import ModelError
from backcourt_models.messages import Side
from backcourt_models.model import SIDES, TacticModel
from backcourt_models.move_codec import unpack_move
from backcourt_models.naming import automatic_names, is_named
from backcourt_models.silhouette import NOISE
from backcourt_models.sport import Sport
from backcourt_offline.training.description import headline

AGREEMENT = 0.4
"""The share of one model's cluster that the other must put in one tactic for them to be the same.
It is under a half so that a tactic which is split in two keeps its name in both parts."""
VOTERS = 60
"""Moves of a cluster that are asked about: enough to know that share to within an eighth."""


def check_previous(previous: TacticModel, sport: Sport) -> None:
    """Raise ModelError if a model has nothing to pass on to one of this sport."""
    if previous.sport != sport:
        raise ModelError(f"the previous model is for {previous.sport_name}, not {sport.name}")


def inherit(model: TacticModel, previous: TacticModel) -> TacticModel:
    """Give the tactics that `previous` knew their ids and names, and the others unused ids."""
    catalogues = {}
    for side in SIDES:
        old, new = previous.catalogue(side), model.catalogue(side)
        forward, backward = _votes(model, previous, side), _votes(previous, model, side).T
        same = np.where(np.maximum(forward, backward) >= AGREEMENT, forward + backward, 0)
        # Where two old tactics become one, the coach's work outranks an automatic name.
        worth = same + 2 * (same > 0) * np.array([is_named(tactic) for tactic in old.tactics])
        heirs = dict(np.transpose(linear_sum_assignment(worth, maximize=True)).tolist())
        issued, tactics = old.ids_issued, []
        for label, tactic in enumerate(new.tactics):
            if label in heirs and same[label, heirs[label]]:
                heir = _named_as(tactic, previous, side, heirs[label])
                tactics.append(replace(heir, id=old.tactics[heirs[label]].id))
                continue
            issued += 1
            tactic_id, name = automatic_names(side, issued)
            tactic = replace(tactic, id=tactic_id, name=name)
            if forward[label].max(initial=0) >= AGREEMENT:
                forebear = int(forward[label].argmax())
                if is_named(old.tactics[forebear]):
                    tactic = _named_as(tactic, previous, side, forebear)
            tactics.append(tactic)
        catalogues[side] = replace(new, tactics=tuple(tactics), ids_issued=issued)
    return replace(model, offence=catalogues["offence"], defence=catalogues["defence"])


def lost_names(model: TacticModel, previous: TacticModel) -> list[str]:
    """The names that people gave in `previous`, and that no tactic has any more."""
    lost: dict[str, None] = {}
    for side in SIDES:
        kept = {name_key(tactic.name) for tactic in model.catalogue(side).tactics}
        for tactic in filter(is_named, previous.catalogue(side).tactics):
            if name_key(tactic.name) not in kept:
                lost[tactic.name] = None
    return list(lost)


def _named_as(tactic: Tactic, previous: TacticModel, side: Side, label: int) -> Tactic:
    """Take over what people have said. An automatic public name spoke of the old moves only."""
    catalogue = previous.catalogue(side)
    old, members = (
        catalogue.tactics[label],
        np.compress(np.equal(catalogue.labels, label), catalogue.moves),
    )
    automatic = headline([unpack_move(previous.moves[i]) for i in members], previous.sport, side)
    public_name = tactic.public_name if old.public_name == automatic else old.public_name
    return replace(tactic, name=old.name, public_name=public_name, dismissed=old.dismissed)


def _votes(owner: TacticModel, judge: TacticModel, side: Side) -> Doubles:
    """For each of the owner's clusters, the share of its moves in each of the judge's."""
    catalogue = owner.catalogue(side)
    shares = np.zeros((len(catalogue.tactics), len(judge.catalogue(side).tactics)))
    moves, labels = np.array(catalogue.moves), np.array(catalogue.labels)
    for label, row in enumerate(shares):
        members = moves[labels == label]
        voters = members[:: -(-len(members) // VOTERS)]
        for voter in voters:
            seen = judge.recognisers[side].examine(unpack_move(owner.moves[voter]), 1)
            if seen.assignment.label != NOISE:
                row[seen.assignment.label] += 1 / len(voters)
    return shares
