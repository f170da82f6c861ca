"""The best line-up for a formation, by simulated annealing."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from math import comb

import numpy as np
from msgspec import Struct

from backcourt_models.arrays import Doubles, Ints
from backcourt_models.errors import InputError
from backcourt_models.linear_assignment import linear_sum_assignment
from backcourt_models.passing.network import PassNetwork
from backcourt_offline.assessment.teamwork.position_scores import KEEPER, PositionScores

COORDINATION = 0.3
"""The paper's weight for coordination. The mean position score has the rest."""
CHAINS, STEPS = 128, 1000
"""The chains run side by side in one array, so many short ones cost less than a few long ones."""
FIRST_TEMPERATURE, LAST_TEMPERATURE = 2.0, 0.005
"""The first and last temperature, in points of the objective.

At first a far worse player may be swapped in, and at the end none is.
"""
PENALTY = 1e4
"""The penalty for breaking a constraint, which is more than any line-up is worth."""


class Pick(Struct, frozen=True):
    """One place in a line-up."""

    position: str
    player: str
    score: float


class RatedLineup(Struct, frozen=True):
    """A line-up, and how it scores from 0 to 100."""

    picks: list[Pick]
    position_score: float
    coordination: float
    """The value of all passes among its players, as a percentage of that of the squad's
    strongest pairs, taking as many pairs as a line-up has."""
    objective: float


class LineupSearch:
    """Scores line-ups for `slots` and finds the best, with `weight` on coordination."""

    def __init__(
        self,
        squad: PositionScores,
        network: PassNetwork,
        slots: Sequence[str],
        weight: float = COORDINATION,
    ) -> None:
        self.players, self.slots, self.weight = squad.players, slots, weight
        self.scores = squad.scores[:, [squad.positions.index(slot) for slot in slots]]
        # Whoever neither gave nor caught a pass takes an added row of zeros.
        rows = [network.players.index(p) if p in network.players else -1 for p in squad.players]
        strength = np.pad(network.strength, (0, 1))[np.ix_(rows, rows)]
        strongest = np.sort(np.triu(strength), axis=None)[-comb(len(slots), 2) :].sum()
        self.pair_values: Doubles = 100 * strength / max(float(strongest), 1)

    def rate(self, players: Sequence[str]) -> RatedLineup:
        """Score these players, given in the order of the slots."""
        rows = [self.players.index(player) for player in players]
        scores = self.scores[rows, range(len(rows))]
        mean, together = float(scores.mean()), float(self.pair_values[np.ix_(rows, rows)].sum() / 2)
        picks = list(map(Pick, self.slots, players, scores.round(2).tolist(), strict=False))
        picks.sort(key=lambda pick: (self.slots.index(pick.position), -pick.score, pick.player))
        objective = (1 - self.weight) * mean + self.weight * together
        return RatedLineup(picks, round(mean, 3), round(together, 3), round(objective, 3))

    def best(
        self, pins: Mapping[str, str | None], without: Collection[str] = (), seed: int = 0
    ) -> RatedLineup:
        """Find the best line-up. Raises InputError if none meets the constraints.

        `pins` must play, each in his position if that is not None, and `without` must not.
        """
        count = len(self.slots)
        available = ~np.isin(self.players, list(without))
        allowed = ~np.isnan(self.scores) & available[:, None]
        pinned = np.isin(self.players, list(pins))
        for row in np.flatnonzero(pinned):
            if position := pins[self.players[row]]:
                allowed[row] &= np.array(self.slots) == position
        rules = np.where(allowed, pinned[:, None] * PENALTY, -PENALTY * count)

        def keeps_the_rules(rows: Ints, slots: Ints) -> bool:
            filled = len(rows) == count and allowed[rows, slots].all()
            return bool(filled and pinned[rows].sum() == len(pins))

        if not keeps_the_rules(*linear_sum_assignment(rules, maximize=True)):
            in_goal = self.slots.index(KEEPER)
            if np.isnan(self.scores[:, in_goal]).all():
                raise InputError("no line-up, since the matches do not show who the keeper is")
            if not (available & ~np.isnan(self.scores[:, in_goal])).any():
                raise InputError("no line-up, since no keeper is left: let one of them play")
            needed = ", ".join(f"{n} {slot}" for slot, n in Counter(self.slots).items())
            raise InputError(
                f"no line-up of {needed} can be made of the {allowed.any(axis=1).sum()} players "
                "who are available" + (", with these pins" if pins else "")
            )
        gains = np.nan_to_num(self.scores) * (1 - self.weight) / count + rules
        rows = anneal(gains, self.weight * self.pair_values, np.random.default_rng(seed))
        return self.rate([self.players[row] for row in rows])


def anneal(gains: Doubles, pair_values: Doubles, rng: np.random.Generator) -> Ints:
    """Choose a player for each column of `gains`, to maximise their gains plus their pair values.

    Each chain is an order of the squad, whose first places play. A step swaps one of those with any
    other place. The chains run side by side from random starts, and the best result wins.
    """
    squad, count = gains.shape
    gains = np.pad(gains, ((0, 0), (0, squad - count)))  # the bench gains nothing
    chains = np.arange(CHAINS)
    order = rng.permuted(np.tile(np.arange(squad), (CHAINS, 1)), axis=1)
    support = pair_values[order[:, :count]].sum(axis=1)  # pair values with those who play
    steps = STEPS * max(1, squad // 30)
    for temperature in np.geomspace(FIRST_TEMPERATURE, LAST_TEMPERATURE, steps):
        here, there = (rng.random((2, CHAINS)) * [[count], [squad]]).astype(np.int64)
        out, into = order[chains, here], order[chains, there]
        change = gains[into, here] + gains[out, there] - gains[out, here] - gains[into, there]
        benched = there >= count
        change += benched * (support[chains, into] - support[chains, out] - pair_values[out, into])
        taken = change > -temperature * rng.standard_exponential(CHAINS)
        order[chains, here] = np.where(taken, into, out)
        order[chains, there] = np.where(taken, out, into)
        support += (taken & benched)[:, None] * (pair_values[into] - pair_values[out])
    playing = order[:, :count]
    totals = gains[playing, np.arange(count)].sum(axis=1)
    totals += np.take_along_axis(support, playing, axis=1).sum(axis=1) / 2
    return np.asarray(playing[totals.argmax()])
