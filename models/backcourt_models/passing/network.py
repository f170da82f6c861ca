"""The pass network, live and offline, with the group score of ICM 2020 team 2008495."""

import math
from bisect import bisect_left
from collections.abc import Container
from dataclasses import dataclass, field

import numpy as np

from backcourt_models.arrays import Ints
from backcourt_models.messages import Edge, Group, Node
from backcourt_models.passing.groups import strongest
from backcourt_models.passing.values import Place

UNITS = 10_000
"""Values are summed as whole ten-thousandths and places as whole centimetres. So the order of
the passes does not matter, and one that is taken out again leaves no trace."""


@dataclass
class PassNetwork:
    """One team's passes, summed. Its size depends on the squad, not on the number of passes."""

    players: list[str] = field(default_factory=list)
    """By id. This is the order of the rows and columns."""
    strength: Ints = field(default_factory=lambda: np.zeros((0, 0), np.int64))
    """The value between two players in both directions, in UNITS."""
    links: dict[str, dict[str, Edge]] = field(default_factory=dict)
    """By passer and receiver."""
    touches: dict[str, list[int]] = field(default_factory=dict)
    """By player: the count, how many had a place, and the sums of their x and y."""

    def add(
        self,
        passer: str,
        receiver: str,
        value: float,
        origin: Place,
        destination: Place,
        times: int = 1,
    ) -> None:
        """Count a pass, or with `times=-1` take it out again. A pass to oneself is none.

        Places are turned so that the team attacks towards high x, and NaN where unknown.
        """
        if passer == receiver:
            return
        for player, (x, y) in ((passer, origin), (receiver, destination)):
            sums = self.touches.get(player) or self._admit(player)
            sums[0] += times
            if not math.isnan(x + y):
                sums[1] += times
                sums[2] += times * round(x * 100)
                sums[3] += times * round(y * 100)
        units, links = times * round(value * UNITS), self.links[passer]
        row, column = bisect_left(self.players, passer), bisect_left(self.players, receiver)
        pair = self.strength.item(row, column) + units
        self.strength[row, column] = self.strength[column, row] = pair
        if old := links.get(receiver):
            times, units = old.passes + times, round(old.value * UNITS) + units
        if times:
            links[receiver] = Edge(passer, receiver, times, units / UNITS)
        else:
            del links[receiver]
        if old is None:
            self.links[passer] = dict(sorted(links.items()))

    def nodes(self) -> tuple[Node, ...]:
        """The players who touched the ball, by id."""
        return tuple(
            [
                Node(player, round(x / placed) / 100, round(y / placed) / 100, count)
                if placed
                else Node(player, math.nan, math.nan, count)
                for player, (count, placed, x, y) in self.touches.items()
                if count
            ]
        )

    def edges(self) -> tuple[Edge, ...]:
        """The directed links, by passer and receiver."""
        edges: list[Edge] = []
        for links in self.links.values():
            edges += links.values()
        return tuple(edges)

    def groups(
        self, sizes: tuple[int, ...], top: int, without: Container[str] = ()
    ) -> dict[str, tuple[Group, ...]]:
        """The `top` groups of each size, scored by the value of all passes among their members."""
        players, strength = self.players, self.strength
        rows = [
            row
            for row, (player, sums) in enumerate(self.touches.items())
            if sums[0] and player not in without
        ]
        if len(rows) < len(players):
            players = [players[row] for row in rows]
            strength = strength.take(rows, axis=0).take(rows, axis=1)
        return {
            str(size): tuple(
                [
                    Group(tuple([players[member] for member in members]), score / UNITS)
                    for members, score in strongest(strength, size, top)
                ]
            )
            for size in sizes
        }

    def _admit(self, player: str) -> list[int]:
        row = bisect_left(self.players, player)
        self.players.insert(row, player)
        self.strength = np.insert(np.insert(self.strength, row, 0, axis=0), row, 0, axis=1)
        self.touches = {each: self.touches.get(each, [0, 0, 0, 0]) for each in self.players}
        self.links = {each: self.links.get(each, {}) for each in self.players}
        return self.touches[player]
