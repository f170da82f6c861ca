"""Matches a retrained model's tactics with the old one's, so that they keep their ids and names.

Each model classifies the members of the other's clusters. Tactics that take many of each other's
members are paired one to one.
"""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from backcourt_models.arrays import Doubles
from backcourt_models.attack import AttackTracks
from backcourt_models.errors import ModelError
from backcourt_models.linear_assignment import linear_sum_assignment
from backcourt_models.messages import Side
from backcourt_models.sport import Sport
from backcourt_models.tactics.catalogue import Tactic
from backcourt_models.tactics.continuation import Example
from backcourt_models.tactics.model import SIDES, TacticModel
from backcourt_models.tactics.naming import automatic_names, is_named
from backcourt_models.tactics.silhouette import NOISE
from backcourt_models.tactics.spelling import name_key
from backcourt_offline.training.description import headline
from backcourt_offline.training.play_description import headline_of_play
from backcourt_stream.sources.tables.table import spelling_key

AGREEMENT = 0.4
"""The share of one model's cluster that the other must put in one tactic for them to be the same.
It is under a half so that a tactic which is split in two keeps its name in both parts."""
MARGIN_MS = 2000
"""Another model's template of a play may begin or end this far outside a run."""
VOTERS = 60
"""At most this many members of a cluster are classified, which gives a share to within 1/8."""


def check_previous(previous: TacticModel, sport: Sport) -> None:
    """Raise ModelError if a model has nothing to pass on to one of this sport."""
    if previous.sport != sport:
        raise ModelError(f"the previous model is for {previous.sport_name}, not {sport.name}")


def match_labels(model: TacticModel, previous: TacticModel) -> TacticModel:
    """Give the tactics that `previous` knew their ids and names, and the others unused ids."""
    catalogues = {}
    for side in SIDES:
        old, new = previous.catalogue(side), model.catalogue(side)
        forward, backward = _votes(model, previous, side), _votes(previous, model, side).T
        same = np.where(np.maximum(forward, backward) >= AGREEMENT, forward + backward, 0)
        # A taught play is the old tactic of its name, however the runs have moved between plays.
        for label, tactic in enumerate(new.tactics):
            namesakes = [name_key(each.name) == name_key(tactic.name) for each in old.tactics]
            if is_named(tactic) and any(namesakes):
                same[label] = forward[label] = (1 + same[label]) * namesakes
        # Where two old tactics become one, the coach's work outranks an automatic name.
        worth = same + 2 * (same > 0) * np.array([is_named(tactic) for tactic in old.tactics])
        paired = dict(np.transpose(linear_sum_assignment(worth, maximize=True)).tolist())
        issued, tactics = old.ids_issued, []
        for label, tactic in enumerate(new.tactics):
            if label in paired and same[label, paired[label]]:
                renamed = _named_as(tactic, previous, side, paired[label])
                key = previous.keys[side][paired[label]]
                was = old.tactics[paired[label]]
                renamed = replace(renamed, own_names=was.own_names, edits=was.edits)
                tactics.append(replace(renamed, id=was.id, inherited_key=key))
                continue
            issued += 1
            tactic_id, name = automatic_names(side, issued)
            tactic = replace(tactic, id=tactic_id, name=name, inherited_key=None)
            if forward[label].max(initial=0) >= AGREEMENT:
                nearest = int(forward[label].argmax())
                if is_named(old.tactics[nearest]):
                    tactic = _named_as(tactic, previous, side, nearest)
            tactics.append(tactic)
        catalogues[side] = replace(new, tactics=tuple(tactics), ids_issued=issued)
    return replace(model, offence=catalogues["offence"], defence=catalogues["defence"])


def earlier_examples(
    previous: TacticModel, new: Sequence[Example], team: str | None
) -> tuple[list[Example], list[AttackTracks]]:
    """Return the old model's examples that no `new` one overlaps, and the attacks they are in."""
    examples, attacks = [], []
    for old in previous.examples:

        def overlaps(match: str, start_ms: int, end_ms: int, old: Example = old) -> bool:
            return match == old.match and start_ms < old.end_ms and old.start_ms < end_ms

        own = [
            attack
            for attack in previous.attacks
            if overlaps(attack.match, attack.t_ms, attack.end_ms)
            and (team is None or spelling_key(team) == spelling_key(attack.team))
        ]
        if own and not any(overlaps(each.match, each.start_ms, each.end_ms) for each in new):
            examples.append(old)
            attacks += own
    return examples, attacks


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
    """Copy an old tactic's names. An automatic public name described the old moves, so it goes."""
    catalogue = previous.catalogue(side)
    old, members = (
        catalogue.tactics[label],
        np.compress(np.equal(catalogue.labels, label), catalogue.moves),
    )
    if previous.has_plays(side):
        automatic = headline_of_play(catalogue.templates[label], previous.sport)
    else:
        automatic = headline([previous.move_of(side, i) for i in members], previous.sport, side)
    public_name = tactic.public_name if old.public_name == automatic else old.public_name
    return replace(tactic, name=old.name, public_name=public_name, dismissed=old.dismissed)


def _votes(owner: TacticModel, judge: TacticModel, side: Side) -> Doubles:
    """Return the share of each of `owner`'s clusters that `judge` puts in each of its own."""
    catalogue = owner.catalogue(side)
    shares = np.zeros((len(catalogue.tactics), len(judge.catalogue(side).tactics)))
    moves, labels = np.array(catalogue.moves), np.array(catalogue.labels)
    for label, row in enumerate(shares):
        members = moves[labels == label]
        voters = members[:: -(-len(members) // VOTERS)]
        for voter in voters:
            if (vote := _vote(owner, judge, side, voter)) != NOISE:
                row[vote] += 1 / len(voters)
    return shares


def _vote(owner: TacticModel, judge: TacticModel, side: Side, index: int) -> int:
    """Return the label that `judge` gives one of the moves or runs that `owner` clustered."""
    places = None
    if owner.has_plays(side):
        run = owner.runs[index]
        attack = owner.attacks[run.attack]
        places = attack.places[
            attack.tick_at(run.start_ms - MARGIN_MS) : attack.tick_at(run.t_ms + MARGIN_MS) + 1
        ]
    move = owner.move_of(side, index)
    if judge.method == "paper" and np.isnan(move.ball).any():
        return NOISE
    return judge.assign(move, side, places).label
