"""Let groups compete for their runs, split those that hold two plays, and filter them."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Flags, Floats
from backcourt_models.cores import on_all_cores
from backcourt_models.tactics.corpus import Corpus, Hits, hits_at, joined
from backcourt_models.tactics.fitting import Extent, Fit, fit, halves
from backcourt_models.tactics.silhouette import MIN_CLUSTER_SILHOUETTE, MIN_MOVE_SILHOUETTE
from backcourt_offline.training.discovery import FEWEST_RUNS, FIRM_NEAR_MISS, runners, stands_apart
from backcourt_offline.training.growth import Group, core_of, judged_again, surveyed

SPLIT_ROUNDS = 3
"""The two halves of a group exchange runs this often before they are judged."""
LEAST_HALF = 3
"""Each half keeps at least this many of the group's runs. It may find others outside the group."""
HALF_EVIDENCE = 450.0
"""Its runs have this evidence together. A slighter half would be dropped later, and would leave the
other with a template that fits only a part of the runs."""
SILHOUETTE_SCALE = 0.7
"""A stretch is e times as far from a template for each such share of the runs' lead over ordinary
play by which its evidence falls short. On this scale distinct plays pass the paper's 0.3."""
CLEAR_MISS = 0.33
"""A habit may scrape through by luck, so at least one play must be this clear of its misses."""
LEAST_EVIDENCE = 300.0
"""All the runs of a discovered play have at least this evidence together."""
ENOUGH_EVIDENCE, SLIGHT = 600.0, 0.42
"""A group whose runs have less evidence in all is dropped if it has under this share of the runs,
or of the evidence a run, of a usual play. Real attacks hold patterns that are nobody's play."""
FAINT_EVIDENCE = 36.0
"""If its runs also have less evidence than this each, it is a habit, however many they are."""


class Separation(NamedTuple):
    """How far a group's runs are from the next best explanation of them."""

    rival: float
    """The runs' mean evidence for another tactic, or that of the near misses where it is more."""
    scale: float

    def silhouettes(self, evidence: Floats) -> Floats:
        """(b - a) / max(a, b), where the distance from a template is exp(-evidence / scale)."""
        ratio = np.exp((self.rival - evidence) / self.scale)
        return np.asarray((1 - ratio) / np.maximum(ratio, 1))


def select(corpus: Corpus, groups: list[Group], taken: Flags, *, are_plays: bool) -> list[Group]:
    """Settle the groups. `taken` marks the runs of tactics that were found in other attacks."""

    def refitted(extent: Extent, groups: list[Group]) -> list[Group]:
        return for_each(partial(_refitted, corpus, extent), groups, taken)

    filtered = partial(_filtered, corpus, taken=taken, are_plays=are_plays)

    if not are_plays:
        return filtered(refitted("keep", filtered(groups)))
    # No group is judged before it has had all of its runs, nor split while a weak one holds some.
    groups = refitted("fit", filtered(refitted("fit", _competing(groups, taken)), once=True))
    parts = for_each(partial(_split, corpus), _competing(groups, taken), taken)
    groups = refitted("fit", filtered(list(chain.from_iterable(parts))))
    return filtered(refitted("trim", filtered(groups)))


def is_beyond_doubt(group: Group, groups: Sequence[Group], corpus: Corpus) -> bool:
    """Whether a group shows by itself that a team rehearses plays."""
    misses = group.hits.outside(claimed_by(groups, np.zeros(len(corpus), bool)))
    return group.name is not None or (
        runners(group, corpus) > 1 and stands_apart(group, misses, CLEAR_MISS).passed
    )


def for_each[Result](
    work: Callable[[Group, Flags], Result], groups: Sequence[Group], taken: Flags
) -> list[Result]:
    """Call `work` with each group and the ticks that are taken by anything else."""

    def one(group: Group) -> Result:
        return work(group, claimed_by([other for other in groups if other is not group], taken))

    return list(on_all_cores(one, groups))


def separations(groups: Sequence[Group], taken: Flags) -> list[Separation]:
    """Set each group's runs against the other tactics and against its near misses."""
    claimed = claimed_by(groups, taken)
    claims = [group.passing for group in groups]
    everyone, owners = joined(claims), np.repeat(np.arange(len(groups)), [c.size for c in claims])
    found = []
    for group in groups:
        own = np.array(
            [
                other is group or (group.name is not None and other.name == group.name)
                for other in groups
            ]
        )
        found.append(_separation(group, everyone.select(~own[owners]), claimed))
    return found


def _separation(group: Group, claims: Hits, claimed: Flags) -> Separation:
    runs = group.runs
    if not runs.size:
        return Separation(group.ordinary.level, group.ordinary.spread)
    misses = group.hits.outside(claimed).evidence[: runs.size]
    near = float(misses.mean()) if len(misses) else group.ordinary.level
    claims = claims.select(claims.evidence > near)
    rivals = np.where(runs.overlaps(claims), claims.evidence, near).max(axis=1, initial=near)
    lead = max(float(np.median(runs.evidence)) - group.ordinary.level, group.ordinary.spread)
    return Separation(float(rivals.mean()), SILHOUETTE_SCALE * lead)


def claimed_by(groups: Sequence[Group], taken: Flags) -> Flags:
    """The ticks that are `taken`, and those of some groups' runs and examples."""
    claimed = taken.copy()
    joined([hits for group in groups for hits in (group.runs, group.examples)]).mark(claimed)
    return claimed


def _competing(groups: Sequence[Group], taken: Flags) -> list[Group]:
    """Give each stretch to the group for which it has the most evidence, or whose example it is."""
    claims = [group.passing.outside(taken) for group in groups]
    everyone, owners = joined(claims), np.repeat(np.arange(len(groups)), [c.size for c in claims])
    clashes, (won, barred) = everyone.overlaps(everyone), np.zeros((2, everyone.size), bool)
    for group in groups:
        others = np.array([other.name != group.name for other in groups])[owners]
        barred |= others & everyone.among(group.examples)
    for claim in np.argsort(-everyone.evidence, kind="stable"):
        won[claim] = not (barred[claim] or (clashes[claim] & won).any())
    return [g._replace(runs=everyone.select(won & (owners == i))) for i, g in enumerate(groups)]


def _refitted(
    corpus: Corpus, extent: Extent, group: Group, others: Flags, *, rough: bool = False
) -> Group:
    """The group with a template that is fitted to its present runs."""
    is_one_example = group.examples.size == 1 and not group.fit.runs.size
    if is_one_example and group.runs.apart_from(group.examples).size < FEWEST_RUNS:
        return group  # a few chance resemblances would pull its template away from the example
    known = joined([group.examples, core_of(group, group.runs).apart_from(group.examples)])
    fitted = fit(corpus, group.fit.template, known, extent) if known.size > 1 else None
    if not group.is_rough and (fitted is None or _is_settled(group, fitted)):
        return judged_again(corpus, group, known, others)
    again = surveyed(corpus, fitted or group.fit, known, others, rough=rough)
    again = again._replace(name=group.name, examples=group.examples)
    return group if again.has_strayed and not (group.has_strayed or group.is_rough) else again


def _is_settled(group: Group, fitted: Fit) -> bool:
    """Whether a new fit has the same runs and steps as a group's own, and so is no better."""
    old, new = group.fit.runs, fitted.runs
    same_runs = old.size == new.size and bool(new.among(old).all())
    return same_runs and fitted.template.steps == group.fit.template.steps


def _split(corpus: Corpus, group: Group, others: Flags) -> list[Group]:
    """Two groups in place of one, if its runs settle into two plays that pass the filter.

    A taught play is split only from a half that has none of its examples, and keeps its name.
    """
    if group.runs.size < 2 * FEWEST_RUNS:
        return [group]
    parts = [group._replace(runs=runs) for runs in halves(corpus, group.fit.template, group.runs)]
    if group.name is not None:
        shown = [bool(group.examples.among(part.runs).any()) for part in parts]
        if sum(shown) != 1:
            return [group]
        other = shown.index(False)
        parts[other] = parts[other]._replace(name=None, examples=hits_at([], []))
    for turn in range(SPLIT_ROUNDS):
        pairs = zip(parts, parts[::-1], strict=True)
        parts = [
            _refitted(
                corpus, "fit", own, claimed_by([other], others), rough=turn + 1 < SPLIT_ROUNDS
            )
            for own, other in pairs
        ]
        parts = _competing(parts, others)
        if min(part.runs.among(group.runs).sum() for part in parts) < LEAST_HALF:
            return [group]
    # Each half must stand apart from the other even where that does not pass its own threshold.
    eager = [each._replace(threshold=each.threshold._replace(least=-np.inf)) for each in parts]
    distinct = all(
        apart.silhouettes(part.runs.evidence).mean() >= MIN_CLUSTER_SILHOUETTE
        for part, apart in zip(parts, separations(eager, others), strict=True)
    )
    solid = all(part.name or part.runs.evidence.sum() >= HALF_EVIDENCE for part in parts)
    return (
        parts
        if distinct and solid and len(_filtered(corpus, parts, others, True)) == 2
        else [group]
    )


def _filtered(
    corpus: Corpus, groups: list[Group], taken: Flags, are_plays: bool, *, once: bool = False
) -> list[Group]:
    """The paper's filter: doubtful runs go, and then the most doubtful group, until all pass.

    A group with examples is a tactic whatever its silhouette, because a coach has said so. If the
    filter runs only `once`, what is left of two copies can be fitted anew before it is judged.
    """
    while True:
        groups = _competing(groups, taken)
        claimed, sizes = claimed_by(groups, taken), [group.runs.size for group in groups]
        runs = joined([group.runs for group in groups])
        usual = (
            (float(np.median(np.repeat(sizes, sizes))), float(np.median(runs.evidence)))
            if runs.size
            else (0.0, 0.0)
        )
        failing = {}
        for index, apart in enumerate(separations(groups, taken)):
            group = groups[index]
            scores = apart.silhouettes(group.runs.evidence)
            scores = scores[scores >= MIN_MOVE_SILHOUETTE]
            passes = (
                len(scores) >= FEWEST_RUNS
                and scores.mean() >= MIN_CLUSTER_SILHOUETTE
                and not _has_little_evidence(group.runs, *usual)
                and (not are_plays or runners(group, corpus) > 0)
                and stands_apart(group, group.hits.outside(claimed), FIRM_NEAR_MISS).passed
            )
            if not (passes or group.examples.size):
                failing[index] = float(scores.sum())
        if not failing:
            return groups
        # Two copies of one play fail because of each other, and one of them must be left.
        gone: list[Group] = []
        for index in sorted(failing, key=failing.__getitem__):
            best = groups[index].hits.select(slice(max(2 * sizes[index], FEWEST_RUNS)))
            if not any(best.among(other.runs).any() for other in gone):
                gone.append(groups[index])
        groups = [group for group in groups if not any(group is other for other in gone)]
        if once:
            return _competing(groups, taken)


def _has_little_evidence(runs: Hits, usual_size: float, usual_evidence: float) -> bool:
    if runs.evidence.mean() < min(FAINT_EVIDENCE, SLIGHT * usual_evidence):
        return True
    slight = runs.size < SLIGHT * usual_size or runs.evidence.mean() < SLIGHT * usual_evidence
    return bool(runs.evidence.sum() < (ENOUGH_EVIDENCE if slight else LEAST_EVIDENCE))
