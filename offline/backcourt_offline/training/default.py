"""The default method: groups that beat chance, through the silhouette filter, each with a reach."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Flags, Floats, Ints
from backcourt_models.catalogue import ChanceTest, Sweep, Trial
from backcourt_models.messages import Side
from backcourt_models.move import Move
from backcourt_models.rules import ReachRule, Region
from backcourt_models.shape import ShapeDistance, gaps, traces_of
from backcourt_models.silhouette import (
    MIN_CLUSTER_SILHOUETTE,
    MIN_MOVE_SILHOUETTE,
    NOISE,
    Clustering,
    silhouette_filter,
    silhouettes,
)
from backcourt_models.sport import Sport
from backcourt_offline.training.chance import Splices, splice
from backcourt_offline.training.confidence import fit_chance
from backcourt_offline.training.groups import Group, fewest_moves, groups_of, search
from backcourt_offline.training.many_gaps import many_gaps
from backcourt_offline.training.recipes import RECIPES, Recipe
from backcourt_offline.training.sweep import Findings, Progress

ALGORITHM = "average linkage against chance"

MAX_SEARCHED = 6000
"""Moves among which groups are sought, as time and memory grow with their square. In a league
season a play that is run 40 times still appears nine times. The other moves join afterwards."""
MAX_COMPARED = 2000
"""Moves on which the distances are compared, at a fraction of the cost of the whole search."""
SECOND_CHOICE = 4.0
"""The evidence by which another distance must beat a recipe's first. A shorter memory confuses more
plays that finish alike, so a lead that luck could give is not enough."""
MAX_STRETCH = 1.45
"""Further out a tactic's moves are no more alike than others, whatever coverage is wanted."""
CORES = (0.8, 0.6)
"""The shares of its members, nearest the centre first, with which a group is filtered again."""
BATCH = 1000
"""Of those other moves, how many have their views in memory at once."""


class _Result(NamedTuple):
    """The tactics by one distance."""

    distance: ShapeDistance
    trial: Trial
    groups: list[Group]
    clustering: Clustering
    rule: ReachRule
    chance_tests: tuple[ChanceTest, ...]


def default_method(moves: Sequence[Move], sport: Sport, side: Side, progress: Progress) -> Findings:
    """Cluster one side."""
    recipe = RECIPES[sport.name, side]
    traces = traces_of(moves, sport, side)
    shuffled = np.random.default_rng(0).permutation(len(moves))
    searched = np.sort(shuffled[:MAX_SEARCHED])
    compared = np.sort(shuffled[:MAX_COMPARED]) if len(recipe.distances) > 1 else searched
    results = []
    progress(ALGORITHM, 0, len(recipe.distances))
    for distance in recipe.distances:
        results.append(_attempt(traces[compared], distance, recipe))
        progress(ALGORITHM, len(results), len(recipe.distances))
    best = max(results, key=lambda result: result.trial.score)
    if len(compared) < len(searched):
        place = [result.distance for result in results].index(best.distance)
        best = results[place] = _attempt(traces[searched], best.distance, recipe)

    found = _with_the_rest(best, traces, searched)
    clustering = found.largest_first()
    order = [int(found.labels[members[0]]) for members in clustering.members]
    regions = tuple(best.rule.regions[label] for label in order)
    central = [int(searched[group.members[group.distances.argmin()]]) for group in best.groups]
    return Findings(
        best.distance,
        ReachRule(regions, best.rule.edge_chance, best.rule.falloff),
        clustering,
        [central[label] for label in order],
        (Sweep(ALGORITHM, tuple(result.trial for result in results)),),
        ALGORITHM if regions else None,
        best.chance_tests,
    )


def _attempt(traces: Floats, distance: ShapeDistance, recipe: Recipe) -> _Result:
    views = distance.views(traces)
    distances = many_gaps(views, views[:, 0])
    distances = (distances + distances.T) / 2
    np.fill_diagonal(distances, 0)
    splices = splice(traces, distance, recipe.loosest)
    passed, failed = search(views, distances, splices, recipe)

    groups = _gathered(passed, views, splices, recipe)
    clustering = _filtered(groups, distances, fewest_moves(len(views), recipe))
    seeds = [views[members[0], 0] for members in clustering.members]
    groups = groups_of(clustering.members, seeds, views, splices)
    stretch = _stretch(groups, views, recipe.coverage)
    regions = tuple(
        Region(
            distance.finishing_left(group.centre).astype("<f4").tobytes(),
            stretch * _reach(group),
            group.spread,
            group.chance,
        )
        for group in groups
    )
    rule = ReachRule(regions, *fit_chance(groups, [each.reach for each in regions], splices))
    last = distance.emphases[-1]
    evidence = sum((max(group.evidence(recipe), 0) for group in groups), 0.0)
    evidence -= SECOND_CHOICE * (distance != recipe.distances[0])
    trial = Trial(
        {last.feature: last.weight, "memory_s": last.memory_s},
        clustering.clusters,
        clustering.kept,
        clustering.silhouette,
        clustering.weighted_silhouette,
        evidence=max(evidence, 0.0),
    )
    tests = tuple(
        ChanceTest(len(group.members), group.spread, group.bar, passed=index < len(passed))
        for index, group in enumerate(passed + failed)
    )
    return _Result(distance, trial, groups, clustering, rule, tests)


def _reach(group: Group) -> float:
    """Half-way, as a ratio, from the group's outer members to where coincidences begin."""
    outer = float(np.quantile(group.distances, 0.9))
    return float(np.sqrt(outer * group.chance))


def _stretch(groups: list[Group], views: Floats, coverage: float) -> float:
    """The factor on every reach at which the groups would take this share of the moves."""
    if not groups:
        return 1.0
    apart = gaps(views, np.stack([group.centre for group in groups]))
    for label, group in enumerate(groups):  # a member drew the centre its way; a new move has not
        apart[group.members, label] = group.distances
    depths = (apart / [_reach(group) for group in groups]).min(axis=1)
    return float(np.clip(np.quantile(depths, coverage), 1, MAX_STRETCH))


def _claims(apart: Floats, reaches: Sequence[float]) -> Ints:
    """Each move's label as `ReachRule` gives it, from its distances to the centres."""
    depths = apart / np.array(reaches)
    return np.where(depths.min(axis=1) <= 1, depths.argmin(axis=1), NOISE)


def _gathered(groups: list[Group], views: Floats, splices: Splices, recipe: Recipe) -> list[Group]:
    """Let the groups take every move in their reach: a branch of the tree misses some."""
    for _ in range(2):
        if not groups:
            break
        apart = gaps(views, np.stack([group.centre for group in groups]))
        labels = _claims(apart, [_reach(group) for group in groups])
        large = [label for label in range(len(groups)) if (labels == label).sum() >= recipe.fewest]
        memberships = [np.flatnonzero(labels == label) for label in large]
        groups = groups_of(memberships, [groups[label].centre for label in large], views, splices)
    return groups


def _filtered(groups: list[Group], distances: Floats, fewest: int) -> Clustering:
    """The paper's filter, over groups that come strongest first.

    Loosely run plays overlap at their edges, so a group that fails tries again with its core. Two
    that lie too close would still both fail, so the weakest that fails goes, and it is run again.
    """
    labels = np.full(len(distances), NOISE)
    for label, group in enumerate(groups):
        labels[group.members] = label
    cores = {label: list(CORES) for label in range(len(groups))}
    while len(cores) > 1:
        clustering = silhouette_filter(distances, labels)
        sizes = np.bincount(labels[clustering.labels != NOISE], minlength=len(groups))
        failing = [label for label in cores if sizes[label] < fewest]
        if not failing:
            return clustering
        shrinking = [label for label in failing if cores[label]]
        for label in shrinking:
            own = groups[label].distances
            labels[groups[label].members[own > np.quantile(own, cores[label].pop(0))]] = NOISE
        if not shrinking:
            del cores[failing[-1]]
            labels[labels == failing[-1]] = NOISE
    return _filtered_alone(labels != NOISE, distances, fewest)


def _filtered_alone(own: Flags, distances: Floats, fewest: int) -> Clustering:
    """The same thresholds for a group with no other beside it: it is told from the other moves."""
    scores = np.zeros(len(own))
    if 1 < own.sum() < len(own) - 1:
        scores = silhouettes(distances, own.astype(np.int64))
    own = own & (scores >= MIN_MOVE_SILHOUETTE)
    own &= own.sum() >= fewest and scores[own].mean() >= MIN_CLUSTER_SILHOUETTE
    return Clustering(np.where(own, 0, NOISE), np.where(own, scores, 0))


def _with_the_rest(result: _Result, traces: Floats, searched: Ints) -> Clustering:
    """Add the moves that were not searched, with silhouettes estimated from centres and spreads."""
    labels, scores = np.full(len(traces), NOISE), np.zeros(len(traces))
    labels[searched], scores[searched] = result.clustering
    rest = np.setdiff1d(np.arange(len(traces)), searched)
    spreads = np.array([region.spread for region in result.rule.regions])
    for first in range(0, len(rest) if result.groups else 0, BATCH):
        batch = rest[first : first + BATCH]
        apart = gaps(result.distance.views(traces[batch]), result.rule.centres)
        claims = _claims(apart, result.rule.reaches.tolist())
        to_members = np.hypot(apart, spreads)
        own = to_members[np.arange(len(batch)), claims]
        to_members[np.arange(len(batch)), claims] = np.inf
        score = 1 - own / to_members.min(axis=1)
        joins = (claims != NOISE) & (score >= MIN_MOVE_SILHOUETTE)
        labels[batch[joins]], scores[batch[joins]] = claims[joins], score[joins]
    return Clustering(labels, scores)
