"""The goal scoring index, over any patterns whose attempts may end in a goal."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import chdtrc

from backcourt_models.arrays import Doubles
from backcourt_models.records import Player
from backcourt_models.statistics import goal_rate

CHANCE = 0.05
"""The significance level of the intervals, and of the test that patterns differ."""
TAILS = (CHANCE / 2, 1 - CHANCE / 2)
DRAWS = 2000
FEWEST_OF_EACH = 5
"""The test of the patterns needs this many goals, and as many failures."""
JEFFREYS = 0.5
"""Added to every count behind a drawn rate, so that none or all of a few is not a certainty."""

Interval = tuple[float, float]
Verdict = Literal["above", "below", "unclear"]


@dataclass(frozen=True)
class PatternYield:
    """A pattern's goals and goal rate. Counts are sums of shares, and need not be whole."""

    name: str
    attempts: float
    decided: float
    """The attempts whose outcome is known."""
    goals: float
    goal_rate: float | None
    interval: Interval | None


@dataclass(frozen=True)
class PlayerIndex:
    """One player's choices, what they predict, and what he made of them."""

    player: Player
    attempts: int
    decided: int
    goals: int
    shares: tuple[float, ...]
    index: float | None
    """1 is the average attempt. None until someone has scored."""
    interval: Interval | None
    choice: Verdict
    """Whether the interval is clear of 1. Always unclear where the index has a caveat."""
    expected_rate: float | None
    goal_rate: float | None
    surplus: float | None
    """His goals, less those that the patterns of his decided attempts predict."""
    surplus_interval: Interval | None
    finishing: Verdict


@dataclass(frozen=True)
class ScoringIndex:
    """The patterns' goal rates, and the players in order of their index, the highest first."""

    goal_rate: float | None
    patterns: tuple[PatternYield, ...]
    players: tuple[PlayerIndex, ...]
    caveat: str | None
    """A sentence on why the index cannot tell players apart, or None if it can."""


def index_of(shares: Doubles, pattern_rates: Doubles, overall_rate: float | Doubles) -> Doubles:
    """The goal rate that shares of patterns (the last axis) predict, over the overall rate."""
    index: Doubles = (shares * pattern_rates).sum(axis=-1) / overall_rate
    return index


def scoring_index(
    players: Sequence[Player],
    shares: Doubles,
    goals: Sequence[bool | None],
    patterns: Sequence[str],
    *,
    shrink: float = 0,
) -> ScoringIndex:
    """Rate players from attempts: who made each, its shares of the patterns, and its outcome.

    `shares` has a row for each attempt that sums to one. An outcome of None counts towards a
    player's shares only. `shrink` adds that many attempts at the overall rate to each pattern.
    """
    scored = np.array(goals, dtype=np.float64)
    known = ~np.isnan(scored)
    decided, hits = shares[known].sum(axis=0), scored[known] @ shares[known]
    overall = float(scored[known].mean()) if known.any() else 0.0
    # A pattern without any outcome is taken to be average.
    weight = np.where(decided > 0, shrink, 1)
    rates = (hits + weight * overall) / (decided + weight)

    rng = np.random.default_rng(0)
    won = hits + shrink * overall + JEFFREYS
    lost = np.maximum(decided - hits, 0) + shrink * (1 - overall) + JEFFREYS
    drawn_rates = rng.beta(won, lost, (DRAWS, len(patterns)))
    drawn_overall = drawn_rates @ decided / max(decided.sum(), 1)
    usual = shares.sum(axis=0) / max(len(shares), 1)

    rows: dict[tuple[str, str], list[int]] = {}
    for row, player in enumerate(players):
        rows.setdefault((player.team, player.id), []).append(row)
    cause = _why_inconclusive(shares[known], scored[known], len(rows))

    def rate_player(own: list[int]) -> PlayerIndex:
        settled = [row for row in own if known[row]]
        count, scores, mix = len(settled), int(scored[settled].sum()), shares[own].mean(axis=0)
        index = interval = surplus = surplus_interval = None
        if overall:
            index = float(index_of(mix, rates, overall))
            # One imagined attempt with everyone's habits: three duels do not prove a habit.
            mixes = rng.dirichlet(shares[own].sum(axis=0) + usual, DRAWS)
            interval = _around(index, index_of(mixes, drawn_rates, drawn_overall))
        if own_rate := goal_rate(scores, count):
            expected = float(shares[settled].sum(axis=0) @ rates)
            surplus = scores - expected
            surplus_interval = (own_rate.low * count - expected, own_rate.high * count - expected)
        return PlayerIndex(
            player=players[own[0]],
            attempts=len(own),
            decided=count,
            goals=scores,
            shares=tuple(mix.tolist()),
            index=index,
            interval=interval,
            choice=_verdict(None if cause else interval, 1),
            expected_rate=float(mix @ rates) if known.any() else None,
            goal_rate=scores / count if count else None,
            surplus=surplus,
            surplus_interval=surplus_interval,
            finishing=_verdict(surplus_interval if 0 < overall < 1 else None, 0),
        )

    rated = [rate_player(own) for _, own in sorted(rows.items())]
    yields = (
        PatternYield(name, used, n, hit, rate if n else None, _rate_interval(hit, n))
        for name, (used, n, hit, rate) in zip(
            patterns, np.transpose([shares.sum(axis=0), decided, hits, rates]).tolist(), strict=True
        )
    )
    return ScoringIndex(
        overall if known.any() else None,
        tuple(yields),
        tuple(sorted(rated, key=lambda one: (-round(one.index or 0, 9), -one.attempts))),
        cause and f"The index cannot tell players apart: {cause}.",
    )


def _why_inconclusive(shares: Doubles, scored: Doubles, players: int) -> str | None:
    if not len(scored):
        return "no outcome is known"
    if scored.all():
        return "every attempt with a known outcome ended in a goal"
    if not scored.any():
        return "no attempt ended in a goal"
    if (rarer := int(min(scored.sum(), len(scored) - scored.sum()))) < FEWEST_OF_EACH:
        kind = "were" if rarer == scored.sum() else "were not"
        return f"only {rarer} of {len(scored):,} known outcomes {kind} goals"
    if players < 2:
        return "there is only one"
    # Pearson's chi-squared test, in the form that also takes soft shares: n × R².
    fit, _, rank, _ = np.linalg.lstsq(shares, scored)
    if rank < 2 or chdtrc(rank - 1, len(scored) * (shares @ fit).var() / scored.var()) > CHANCE:
        return "the patterns' goal rates differ no more than chance would make them"
    return None


def _rate_interval(goals: float, attempts: float) -> Interval | None:
    """Wilson's, as for every goal rate. Sums of memberships count as the nearest whole numbers."""
    rate = goal_rate(round(goals), round(attempts))
    return None if rate is None else (rate.low, rate.high)


def _around(value: float, draws: Doubles) -> Interval:
    low, high = np.quantile(draws, TAILS).tolist()
    return min(low, value), max(high, value)


def _verdict(interval: Interval | None, average: float) -> Verdict:
    if interval is None or interval[0] <= average <= interval[1]:
        return "unclear"
    return "above" if interval[0] > average else "below"
