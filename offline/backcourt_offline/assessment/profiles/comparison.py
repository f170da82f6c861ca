"""Every preparation with every algorithm, and which of them to use."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from backcourt_models.arrays import Doubles, Ints
from backcourt_models.errors import InputError
from backcourt_models.tactics.silhouette import NOISE
from backcourt_offline.assessment.profiles.algorithms import (
    ALGORITHMS,
    COMPARED_ALGORITHMS,
    REAL_CENTRES,
    Assigner,
    automatic_k,
)
from backcourt_offline.assessment.profiles.athletes import Athletes
from backcourt_offline.assessment.profiles.kmeans import MAX_K
from backcourt_offline.assessment.profiles.point_set import Indices, PointSet, sampled_rows
from backcourt_offline.assessment.profiles.preparation import (
    COMPARED_PREPARATIONS,
    PREPARATIONS,
    Space,
    standardised,
)

MAX_ASKED_K = 50
MAX_UNPLACED = 0.1
MAX_LARGEST = 0.9
"""The largest share of athletes in no cluster, and in one cluster.

Setting a few outliers aside scores well, but gives nobody a type.
"""
WELL_SEPARATED = 0.5
"""The silhouette from which Kaufman and Rousseeuw see a reasonable structure."""
METHODS = {
    "compare": (COMPARED_PREPARATIONS, COMPARED_ALGORITHMS),
    "guards": (("mean-scaled",), (REAL_CENTRES,)),
}
"""The preparations and algorithms of Meyer, Wiese and Al-Ghezi (2024), and of Zhang et al."""


@dataclass(frozen=True, eq=False)
class Prepared:
    """One preparation of the table."""

    space: Space
    points: Doubles
    errors: tuple[float, ...]
    """k-means' mean squared error for k = 1, 2..."""
    elbow: int
    tree: Doubles
    """Ward's linkage of the comparison's `rows`."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """One preparation with one algorithm."""

    preparation: str
    algorithm: str
    rule: Assigner
    labels: Ints
    """Each athlete's cluster, counted from 0 and largest first, or NOISE."""
    indices: Indices | None
    """They are measured in the preparation's own space, so they compare only within it."""
    common_silhouette: float
    """The silhouette in the standardised features, which all candidates share."""
    objection: str | None = None
    """Why it is not recommended, whatever it scores."""

    @property
    def sizes(self) -> list[int]:
        return [int(size) for size in np.bincount(self.labels[self.labels != NOISE])]

    @property
    def unplaced(self) -> int:
        return int((self.labels == NOISE).sum())


@dataclass(frozen=True, eq=False)
class Comparison:
    """Every candidate clustering of one table."""

    athletes: Athletes
    rows: Ints
    """The athletes behind silhouettes, error curves and trees: all, unless they are very many."""
    prepared: dict[str, Prepared]
    candidates: tuple[Candidate, ...]

    @property
    def recommended(self) -> Candidate:
        """The best common silhouette without an objection; failing that, the first candidate."""
        usable = [c for c in self.candidates if c.objection is None] or self.candidates[:1]
        return max(usable, key=lambda candidate: round(candidate.common_silhouette, 9))

    @property
    def notes(self) -> list[str]:
        """What was left out or sampled, in sentences."""
        notes, count = list(self.athletes.notes), len(self.athletes.names)
        seen: dict[int, list[str]] = {}
        for algorithm, size in {c.algorithm: c.rule.fitted_on for c in self.candidates}.items():
            if size < count:
                seen.setdefault(size, []).append(algorithm)
        notes += [
            f"Fitted on a sample of {size:,} of the {count:,} athletes, and then applied to all: "
            f"{', '.join(algorithms)}."
            for size, algorithms in seen.items()
        ]
        if len(self.rows) < count:
            notes.append(
                f"Silhouettes, the elbow and the charts use a sample of {len(self.rows):,}."
            )
        return notes


def compare(
    athletes: Athletes,
    *,
    method: str = "compare",
    preparations: Sequence[str] = (),
    algorithms: Sequence[str] = (),
    k: int | None = None,
) -> Comparison:
    """Cluster the athletes with the method's preparations and algorithms, or those named.

    Raises InputError for an unknown name, or if the table cannot give `k` clusters.
    """
    athletes = athletes if athletes.selected else athletes.select()
    usual = METHODS[_known("method", [method], METHODS)[0]]
    preparations = _known("preparation", preparations, PREPARATIONS) or usual[0]
    algorithms = _known("algorithm", algorithms, ALGORITHMS) or usual[1]
    values = athletes.values
    scaled = standardised(values).place(values)
    rows = sampled_rows(scaled)
    common = PointSet(scaled, rows)
    if k is not None and not 1 <= k <= (most := min(common.distinct, MAX_ASKED_K)):
        raise InputError(f"{athletes.source}: k must be from 1 to {most} for this table, not {k}")
    snap = set(algorithms) == {REAL_CENTRES}
    gaps = bool(np.isnan(values).any())
    prepared, candidates = {}, []
    for preparation in preparations:
        space = PREPARATIONS[preparation].fit(values)
        point_set = PointSet(space.place(values), rows)
        elbow = automatic_k(point_set, snap=snap)
        for algorithm in algorithms:
            rule, labels = _largest_first(ALGORITHMS[algorithm](point_set, k), point_set)
            score = float(common.silhouettes(labels[rows]).mean())
            found = Candidate(
                preparation, algorithm, rule, labels, point_set.indices(labels), score
            )
            invented_zeros = gaps and preparation == "zero-fill" and len(preparations) > 1
            objection = "takes gaps for 0" if invented_zeros else _objection(found, k, elbow)
            candidates.append(replace(found, objection=objection))
        errors = tuple(run.error for run in point_set.curve(snap=snap))
        prepared[preparation] = Prepared(space, point_set.points, errors, elbow, point_set.tree)
    return Comparison(athletes, rows, prepared, tuple(candidates))


def _known(kind: str, asked: Sequence[str], names: Collection[str]) -> tuple[str, ...]:
    spelled = {name.replace("-", ""): name for name in names}
    try:
        return tuple(dict.fromkeys(spelled[name.lower().replace("-", "")] for name in asked))
    except KeyError as unknown:
        raise InputError(f"unknown {kind} {unknown}: choose from {', '.join(names)}") from None


def _largest_first(rule: Assigner, point_set: PointSet) -> tuple[Assigner, Ints]:
    """Renumber the clusters, so that equal clusterings have equal numbers. Drop empty ones."""
    labels = rule.assign(point_set.points)
    in_order = np.concatenate([labels[point_set.rows], np.delete(labels, point_set.rows)])
    clusters, first, sizes = np.unique(
        in_order[in_order != NOISE], return_index=True, return_counts=True
    )
    numbers = np.full(rule.labels.max(initial=0) + 2, NOISE)  # the last is NOISE's own place
    numbers[clusters[np.lexsort((first, -sizes))]] = np.arange(len(clusters))
    used = numbers[rule.labels] != NOISE
    renumbered = replace(rule, anchors=rule.anchors[used], labels=numbers[rule.labels[used]])
    return renumbered, numbers[labels]


def _objection(candidate: Candidate, k: int | None, elbow: int) -> str | None:
    sizes, count = candidate.sizes, len(candidate.labels)
    if candidate.unplaced > MAX_UNPLACED * count:
        return "leaves too many out"
    if k is not None and len(sizes) != k:
        return f"is not k = {k}"
    if k is None and len(sizes) == 1:
        return "finds one cluster"
    if k is None and len(sizes) > MAX_K:
        return "finds too many clusters"
    if len(sizes) > 1 and sizes[0] > MAX_LARGEST * count:
        return "only splits off outliers"
    if sizes.count(1) * 2 >= len(sizes):
        return "has many clusters of one"
    # The silhouette favours two clusters in any continuum, but strong and weak are not types.
    if k is None and len(sizes) < elbow and candidate.common_silhouette < WELL_SEPARATED:
        return "is coarser than the elbow"
    return None
