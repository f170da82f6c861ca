"""The pass network, with the pass value and group score of ICM 2020 team 2008495."""

import math
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations

import numpy as np

from backcourt_models.arrays import Ints
from backcourt_models.messages import Edge, Group, Node

Place = tuple[float, float]


def pressure(distance: float) -> float:
    """The defence's pressure at a distance from its goal line, as a share of the court's length."""
    return 1 - 0.5 * math.tan(11 / 6 * (min(max(distance, 0.0), 1.0) - 0.6))


def pass_value(origin: float, destination: float, weight: float = 1.0) -> float:
    """A pass's value from the two distances that `pressure` takes. A simple pass weighs 1."""
    return weight * (0.3 * pressure(origin) + 0.7 * pressure(destination))


@cache
def _subsets(count: int, size: int) -> Ints:
    return np.array(list(combinations(range(count), size)), np.int64).reshape(-1, size)


@dataclass
class PassNetwork:
    """One team's passes, summed. Its size depends on the squad, not on the number of passes."""

    links: dict[str, dict[str, tuple[int, float]]] = field(default_factory=dict)
    """Passer, receiver: the count and the value."""
    touches: dict[str, tuple[int, float, float]] = field(default_factory=dict)
    """Player: the count, and the sums of x and of y."""

    def add(
        self, passer: str, receiver: str, value: float, origin: Place, destination: Place
    ) -> None:
        """Count a pass, whose places are turned so that the team attacks towards high x."""
        links = self.links.setdefault(passer, {})
        count, total = links.get(receiver, (0, 0.0))
        links[receiver] = (count + 1, total + value)
        for player, (x, y) in ((passer, origin), (receiver, destination)):
            count, sum_x, sum_y = self.touches.get(player, (0, 0.0, 0.0))
            self.touches[player] = (count + 1, sum_x + x, sum_y + y)

    def nodes(self) -> tuple[Node, ...]:
        """The players, by id."""
        return tuple(
            Node(player, round(x / count, 2), round(y / count, 2), count)
            for player, (count, x, y) in sorted(self.touches.items())
        )

    def edges(self) -> tuple[Edge, ...]:
        """The directed links, by passer and receiver."""
        return tuple(
            Edge(passer, receiver, count, round(value, 3))
            for passer, links in sorted(self.links.items())
            for receiver, (count, value) in sorted(links.items())
        )

    def groups(self, sizes: tuple[int, ...], top: int) -> dict[str, tuple[Group, ...]]:
        """The `top` groups of each size, scored by the value of all passes among their members."""
        players = sorted(self.touches)
        index = {player: number for number, player in enumerate(players)}
        value = np.zeros((len(players), len(players)))
        for passer, links in self.links.items():
            for receiver, (_, total) in links.items():
                value[index[passer], index[receiver]] = total
        value += value.T
        groups = {}
        for size in sizes:
            members, pairs = _subsets(len(players), size), _subsets(size, 2)
            scores = value[members[:, pairs[:, 0]], members[:, pairs[:, 1]]].sum(axis=1)
            best = np.argsort(-scores, kind="stable")[:top]
            groups[str(size)] = tuple(
                Group(tuple(players[member] for member in group), round(score, 3))
                for group, score in zip(members[best].tolist(), scores[best].tolist(), strict=True)
                if score > 0
            )
        return groups
