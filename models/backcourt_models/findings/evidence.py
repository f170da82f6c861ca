"""How likely a tendency is to be luck, given that many were looked for.

Each candidate is a two-by-two table. Were there no tendency, its count of hits would follow the
hypergeometric distribution, as in Fisher's exact test. Every count that it could have had gets a
score: the odds that a real tendency, and not chance, gave it. Adding up, over all candidates, the
probability of a score at least as high gives the number of findings this strong that luck alone
would be expected to produce. That number bounds the chance of any false finding.

Unlike Bonferroni's correction, this spends nothing on candidates that are too rare to be decided.
"""

from collections.abc import Sequence
from functools import cache, reduce
from math import lgamma, log
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Doubles

ODDS_RATIOS = np.array([2.0, 4.0, 8.0])
"""The strengths of a tendency that are thought equally likely. At 4, 15% becomes 41%."""
PRIOR_CASES = 10
"""A rate is shrunk as if this many more cases had gone as the others do."""
HABIT_SHARE, HABIT_CASES = 0.05, 1
"""This share of tendencies are fixed habits, of which the other cases say next to nothing."""
MIN_GAP = 0.1
"""No coach changes anything for a smaller difference between the shrunk rate and the others'."""
MIN_HITS = 4
"""Fewer cases make an anecdote, however unusual they are."""


class Table(NamedTuple):
    """How often something happened under a condition, and how often without it."""

    hits: int
    cases: int
    other_hits: int
    other_cases: int

    @property
    def expected(self) -> float:
        """The rate to expect under the condition: the mean after a mixture of two beta priors.

        It is the shrunk rate, unless the counts are far better explained by a fixed habit.
        """
        usual, misses = (self.other_hits + 0.5) / (self.other_cases + 1), self.cases - self.hits
        log_weights, rates = [], []
        for share, cases in (1 - HABIT_SHARE, PRIOR_CASES), (HABIT_SHARE, HABIT_CASES):
            a, b = cases * usual, cases * (1 - usual)
            log_weights.append(log(share) + _log_beta(a + self.hits, b + misses) - _log_beta(a, b))
            rates.append((a + self.hits) / (cases + self.cases))
        return float(np.average(rates, weights=np.exp(np.array(log_weights) - max(log_weights))))


class Candidate(NamedTuple):
    """A tendency that is looked for."""

    strata: Sequence[Table]
    """Cases are compared only within a stratum, such as a match."""
    prior: float
    """The odds that it is real, before the data. Only their ratios between candidates matter."""

    @property
    def table(self) -> Table:
        return Table(*map(sum, zip(*self.strata, strict=True)))


def luck_of(candidates: Sequence[Candidate]) -> Doubles:
    """Return, for each candidate, how many as strong the whole search would find by chance.

    It is infinite for a candidate whose hits are too few or too close to the others' to matter.
    """
    observed = np.full(len(candidates), -np.inf)
    scores, probabilities = [np.empty(0)], [np.empty(0)]
    for index, candidate in enumerate(candidates):
        table = candidate.table
        if min(table.cases, table.other_cases, table.hits + table.other_hits) < MIN_HITS:
            continue
        probability = reduce(np.convolve, map(_distribution, candidate.strata))
        hits = np.arange(len(probability))
        shrunk, other_rate = _shrunk(table, hits)
        matters = (hits >= MIN_HITS) & (shrunk - other_rate >= MIN_GAP)
        log_odds = np.log(candidate.prior) + _log_likelihood_ratio(probability)
        score = np.where(matters, log_odds, -np.inf)
        observed[index] = score[table.hits]
        scores.append(score[matters])
        probabilities.append(probability[matters])

    every_score = np.concatenate(scores)
    order = np.argsort(every_score)
    at_least = np.append(np.cumsum(np.concatenate(probabilities)[order][::-1])[::-1], 0)
    # The tolerance keeps ties together, which rounding would otherwise order at random.
    luck = at_least[np.searchsorted(every_score[order], observed - 1e-9)]
    return np.where(observed > -np.inf, luck, np.inf)


def _shrunk(table: Table, hits: np.ndarray) -> tuple[Doubles, Doubles]:
    """The shrunk rate and the others' rate, had the table's hits been divided differently."""
    other_rate = (table.hits + table.other_hits - hits) / table.other_cases
    return (hits + PRIOR_CASES * other_rate) / (table.cases + PRIOR_CASES), other_rate


def _log_beta(a: float, b: float) -> float:
    return lgamma(a) + lgamma(b) - lgamma(a + b)


def _distribution(table: Table) -> Doubles:
    """The hypergeometric probability of 0, 1, 2... hits, given the table's totals."""
    all_hits, others = table.hits + table.other_hits, table.other_cases
    hits = np.arange(max(all_hits - others, 0), min(all_hits, table.cases) + 1)
    log_factorial = _log_factorials((table.cases + others).bit_length())
    cells = [hits, table.cases - hits, all_hits - hits, others - all_hits + hits]
    log_weight = -log_factorial[np.array(cells)].sum(axis=0)
    probability = np.zeros(hits[-1] + 1)
    probability[hits] = np.exp(log_weight - log_weight.max())
    return probability / float(probability.sum())


@cache
def _log_factorials(bits: int) -> Doubles:
    return np.append(0, np.cumsum(np.log(np.arange(1, 2**bits))))


def _log_likelihood_ratio(probability: Doubles) -> Doubles:
    """How much better a tendency explains each count than chance does.

    An odds ratio multiplies the probability of a count by itself to the power of that count.
    """
    tilts = np.log(ODDS_RATIOS)[:, None] * np.arange(len(probability))
    with np.errstate(divide="ignore"):
        totals = np.logaddexp.reduce(tilts + np.log(probability), axis=1, keepdims=True)
    ratio: Doubles = np.logaddexp.reduce(tilts - totals, axis=0) - np.log(len(ODDS_RATIOS))
    return ratio
