"""The tactics as a coach reads them: one entry for each name, with how often it ran and scored."""

from collections import Counter, defaultdict

from msgspec import Struct

from backcourt_models.messages import Side
from backcourt_models.statistics import GoalRate, shot_rate
from backcourt_models.tactics.diagram import Diagram, diagram_of
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.silhouette import NOISE
from backcourt_models.tactics.spelling import name_key


class PlaybookEntry(Struct, frozen=True, kw_only=True):
    """All clusters of one name. Its id, names and description are those of the first."""

    id: str
    ids: tuple[str, ...]
    name: str
    public_name: str
    description: str
    dismissed: bool
    representative: int
    members: tuple[int, ...]
    """Like `representative`, indices into `TacticModel.clustered`. Their number is the count."""
    silhouette: float
    goal_rate: GoalRate | None
    """Goals per shot, since a model keeps no turnovers. For a defence, they are conceded."""
    finishers: tuple[tuple[str, int], ...]
    """Who took the shots and how many, most first."""
    diagram: Diagram | None
    """How a play is run. None for a defence, and for the paper's method."""


def playbook(model: TacticModel, side: Side) -> list[PlaybookEntry]:
    """One side's tactics, commonest first, and then the dismissed ones."""
    catalogue = model.catalogue(side)
    keys = [(tactic.dismissed, name_key(tactic.name)) for tactic in catalogue.tactics]
    places = defaultdict(list)
    for place, label in enumerate(catalogue.labels):
        if label != NOISE:
            places[keys[label]].append(place)
    entries = []
    for key in dict.fromkeys(keys):
        tactics = [t for t, own in zip(catalogue.tactics, keys, strict=True) if own == key]
        members = tuple(catalogue.moves[place] for place in places[key])
        moves = [model.clustered(side)[member] for member in members]
        shooters = Counter(filter(None, (move.finisher for move in moves)))
        entries.append(
            PlaybookEntry(
                id=tactics[0].id,
                ids=tuple(tactic.id for tactic in tactics),
                name=tactics[0].name,
                public_name=tactics[0].public_name,
                description=tactics[0].description,
                dismissed=tactics[0].dismissed,
                representative=tactics[0].representative,
                members=members,
                silhouette=sum(catalogue.silhouettes[place] for place in places[key]) / len(moves),
                goal_rate=shot_rate(move.outcome for move in moves),
                finishers=tuple(shooters.most_common()),
                diagram=diagram_of(model, catalogue.tactics.index(tactics[0]))
                if model.has_plays(side)
                else None,
            )
        )
    return sorted(entries, key=lambda entry: (entry.dismissed, -len(entry.members)))
