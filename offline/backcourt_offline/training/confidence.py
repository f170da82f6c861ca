"""Learning what share of the moves at each depth in a tactic's reach are coincidences."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit

from backcourt_models.arrays import Doubles
from backcourt_models.shape import gaps
from backcourt_offline.training.chance import Splices
from backcourt_offline.training.groups import Group

USUAL = np.array([np.log(0.5), 8.0])
"""The log of the share at the edge, and its falloff, where the moves say nothing of them."""
DOUBT = np.array([1.5, 4.0])
"""Standard deviations of those two guesses. A few dozen splices in reach outweigh them."""
MAX_EDGE_CHANCE = 0.9
"""A move that is given a tactic is never reported as certainly not being it."""


def fit_chance(
    groups: Sequence[Group], reaches: Sequence[float], splices: Splices
) -> tuple[float, float]:
    """`ReachRule.edge_chance` and `falloff`.

    The share is the density of splices over that of real moves, which is the odds in a logistic
    regression of one against the other, once their different numbers are allowed for.
    """
    if not groups:
        return float(np.exp(USUAL[0])), float(USUAL[1])
    real, spliced = [], []
    apart = gaps(splices.views, np.stack([group.centre for group in groups]))
    for group, reach, column in zip(groups, reaches, apart.T, strict=True):
        real.append(group.distances / reach)
        spliced.append(column[splices.foreign_to(group.members)] / reach)
    of_real, of_splices = (
        np.log(depths[(depths <= 1) & (depths > 0)])
        for depths in map(np.concatenate, (real, spliced))
    )
    offset = np.log(len(splices.views) / splices.moves)

    def cost(guess: Doubles) -> float:
        edge, falloff = guess
        fit = log_expit(offset + edge + falloff * of_splices).sum()
        fit += log_expit(-(offset + edge + falloff * of_real)).sum()
        return float((((guess - USUAL) / DOUBT) ** 2).sum() / 2 - fit)

    edge, falloff = minimize(cost, USUAL, bounds=[(None, np.log(MAX_EDGE_CHANCE)), (1, None)]).x
    return round(float(np.exp(edge)), 4), round(float(falloff), 2)
