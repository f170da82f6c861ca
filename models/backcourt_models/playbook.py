"""The tactics as a coach reads them: one entry for each name, with how often it ran and scored."""

from collections import Counter, defaultdict

from msgspec import Struct

from backcourt_models.catalogue import name_key
from backcourt_models.messages import Side
from backcourt_models.model import TacticModel
from backcourt_models.silhouette import NOISE

NORMAL_95 = 1.959964
"""Standard deviations either side of the mean that hold 95% of a normal distribution."""


class GoalRate(Struct, frozen=True):
    """Goals per shot, with Wilson's 95% interval, which stays honest for a handful of shots."""

    goals: int
    shots: int
    rate: float
    low: float
    high: float


def goal_rate(goals: int, shots: int) -> GoalRate | None:
    """None without shots."""
    if not shots:
        return None
    prior = NORMAL_95**2
    middle = (goals + prior / 2) / (shots + prior)
    half = NORMAL_95 * (goals * (shots - goals) / shots + prior / 4) ** 0.5 / (shots + prior)
    return GoalRate(goals, shots, goals / shots, max(middle - half, 0), min(middle + half, 1))


class Entry(Struct, frozen=True, kw_only=True):
    """All clusters of one name. Its id, names and description are those of the first."""

    id: str
    ids: tuple[str, ...]
    name: str
    public_name: str
    description: str
    dismissed: bool
    representative: int
    members: tuple[int, ...]
    """Like `representative`, indices into the model's moves. Their number is the count."""
    silhouette: float
    goal_rate: GoalRate | None
    """Over the members whose outcome is known. For a defence, the goals are conceded."""
    finishers: tuple[tuple[str, int], ...]
    """Who took the shots and how many, most first."""


def playbook(model: TacticModel, side: Side) -> list[Entry]:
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
        moves = [model.moves[member] for member in members]
        outcomes = [move.outcome for move in moves if move.outcome]
        shooters = Counter(filter(None, (move.attackers[move.shooter] for move in moves)))
        entries.append(
            Entry(
                id=tactics[0].id,
                ids=tuple(tactic.id for tactic in tactics),
                name=tactics[0].name,
                public_name=tactics[0].public_name,
                description=tactics[0].description,
                dismissed=tactics[0].dismissed,
                representative=tactics[0].representative,
                members=members,
                silhouette=sum(catalogue.silhouettes[place] for place in places[key]) / len(moves),
                goal_rate=goal_rate(outcomes.count("goal"), len(outcomes)),
                finishers=tuple(shooters.most_common()),
            )
        )
    return sorted(entries, key=lambda entry: (entry.dismissed, -len(entry.members)))
