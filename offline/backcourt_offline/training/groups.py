"""The search for groups of moves that are tighter than coincidence.

Every branch of an average-linkage tree is a candidate. Each is set against the splices, and of
those that pass, the best that are distinct from one another are kept.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from backcourt_models.arrays import Flags, Floats, Ints, kernel
from backcourt_models.neighbours import squared_gap
from backcourt_offline.training.chance import LEAST_DISTANCE, Splices
from backcourt_offline.training.many_gaps import many_gaps
from backcourt_offline.training.recipes import Recipe

DISTINCT = 1.44
"""Spreads between the centres of two round groups when their silhouette is the filter's 0.3."""
LEAST_EVIDENCE = 0.08
"""For each member. Otherwise size alone would pass a loose habit, such as all wing shots."""
OVERALL_PROOF = 1.0
"""The evidence that all groups need together, for each e-fold of the moves. Among hundreds of
candidates one or two scrape through by luck, and a model with nothing better has no tactics."""
GROWTH = 1.08
"""A branch is a new candidate once it is this much larger than the last one within it."""


@dataclass(frozen=True, eq=False)
class Group:
    """Some moves, their centre, and how near to it coincidences come."""

    members: Ints
    centre: Floats
    distances: Floats
    """Each member's distance from the centre of the others."""
    chance: float
    bar: float
    """The chance radius that it has to beat, which is limited."""
    usual: float = 0.0
    """The median spread of the groups that were proven without its help."""

    @cached_property
    def spread(self) -> float:
        return float(np.median(self.distances))

    def evidence(self, recipe: Recipe) -> float:
        """How much nearer than chance the members are, as a sum of logarithms."""
        limit = max(recipe.tightness * self.bar, min(self.chance, recipe.kinship * self.usual))
        return float(np.log(limit / self.distances).sum())

    def beats_chance(self, recipe: Recipe, moves: int) -> bool:
        """Whether there is evidence enough for a group that was picked from this many moves."""
        needed = max(recipe.proof * np.log(moves), LEAST_EVIDENCE * len(self.members))
        return bool(self.evidence(recipe) >= needed)


def groups_of(
    memberships: list[Ints], seeds: list[Floats], views: Floats, splices: Splices
) -> list[Group]:
    """Centre each set of moves, starting from a seed that settles its flank."""
    if not memberships:
        return []
    fits = [_centre(views, *each) for each in zip(memberships, seeds, strict=True)]
    chances = splices.radii(np.stack([centre for centre, _ in fits]), memberships)
    return [
        Group(
            members, centre, distances.clip(min=LEAST_DISTANCE), chance, min(chance, splices.widest)
        )
        for members, (centre, distances), chance in zip(memberships, fits, chances, strict=True)
    ]


def search(
    views: Floats, distances: Floats, splices: Splices, recipe: Recipe
) -> tuple[list[Group], list[Group]]:
    """The groups that beat chance, strongest first, and the best of the rest that did not."""
    memberships = _branches(distances, fewest_moves(len(views), recipe))
    seeds = [views[_medoid(distances, members), 0] for members in memberships]
    candidates = groups_of(memberships, seeds, views, splices)
    kept, failed = _select(candidates, views, recipe)
    if not (kept and recipe.kinship):
        return kept, failed
    usual = float(np.median([group.spread for group in kept]))
    return _select([replace(group, usual=usual) for group in candidates], views, recipe)


def _select(
    candidates: list[Group], views: Floats, recipe: Recipe
) -> tuple[list[Group], list[Group]]:
    candidates = sorted(candidates, key=lambda group: -group.evidence(recipe))
    proven = [group for group in candidates if group.beats_chance(recipe, len(views))]

    kept: list[Group] = []
    taken = np.zeros(len(views), bool)
    if proven:
        distinct = _distinct(proven, views)
        chosen: list[int] = []
        for index in _simple(proven, distinct):
            if distinct[index, chosen].all() and not taken[proven[index].members].any():
                chosen.append(index)
                taken[proven[index].members] = True
        kept = [proven[index] for index in chosen]
    failed = []
    if sum(group.evidence(recipe) for group in kept) < OVERALL_PROOF * np.log(len(views)):
        kept, failed = [], kept
    for group in candidates:
        if not (taken[group.members].any() or group.beats_chance(recipe, len(views))):
            failed.append(group)
            taken[group.members] = True
    return kept, failed


def fewest_moves(moves: int, recipe: Recipe) -> int:
    """The smallest tactic among this many moves."""
    return max(recipe.fewest, round(recipe.least_share * moves))


def _branches(distances: Floats, fewest: int) -> list[Ints]:
    """The tree's branches, without those that add only a straggler or two to a large one."""
    tree = hierarchy.linkage(squareform(distances, checks=False), "average")
    members = {move: np.array([move]) for move in range(len(distances))}
    listed_size = dict.fromkeys(members, 0)
    branches = []
    for link, children in enumerate(tree[:, :2].astype(int).tolist(), len(distances)):
        members[link] = np.concatenate([members.pop(child) for child in children])
        listed_size[link] = max(listed_size[child] for child in children)
        if max(fewest, GROWTH * listed_size[link]) <= len(members[link]) < len(distances):
            listed_size[link] = len(members[link])
            branches.append(members[link])
    return branches


def _medoid(distances: Floats, members: Ints) -> int:
    some = members[:: -(-len(members) // 100)]
    return int(some[distances[np.ix_(some, some)].sum(axis=1).argmin()])


def _distinct(groups: list[Group], views: Floats) -> Flags:
    """For each two groups, whether the silhouette filter could tell them apart."""
    squares = many_gaps(views, np.stack([group.centre for group in groups])) ** 2
    across = np.stack([np.median(squares[group.members], axis=0) for group in groups])
    variances = np.array([group.spread**2 for group in groups])
    # What is left, once the members' own scatter and the other centre's error are taken off.
    apart = across - variances[:, None] - variances / [len(group.members) for group in groups]
    needed = DISTINCT**2 * (variances + variances[:, None]) / 2
    return np.asarray(np.minimum(apart, apart.T) > needed)


def _simple(groups: list[Group], distinct: Flags) -> list[int]:
    """The groups that do not hold two distinct ones."""
    firsts = np.array([group.members[0] for group in groups])
    sizes = np.array([len(group.members) for group in groups])
    simple = []
    for index, group in enumerate(groups):
        inside = np.flatnonzero(np.isin(firsts, group.members) & (sizes < sizes[index]))
        if not distinct[np.ix_(inside, inside)].any():
            simple.append(index)
    return simple


@kernel()
def _centre(views: Floats, members: Ints, seed: Floats) -> tuple[Floats, Floats]:
    """The mean of the members' best-fitting views, and each one's distance from the others'."""
    centre, best = seed.copy(), np.zeros(len(members), np.int64)
    # The first round only settles flanks, so that the centre starts at the members' mean tempo.
    for step in (views.shape[1] // 2, 1, 1):
        total = np.zeros_like(centre)
        for index, member in enumerate(members):
            squares = np.array([squared_gap(view, centre) for view in views[member, ::step]])
            best[index] = squares.argmin() * step
            total += views[member, best[index]]
        centre = total / np.float32(len(members))
    distances = np.empty(len(members), np.float32)
    for index, member in enumerate(members):
        gap = np.sqrt(squared_gap(views[member, best[index]], centre))
        distances[index] = gap * len(members) / (len(members) - 1)
    return centre, distances
