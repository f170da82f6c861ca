"""Trying an algorithm's settings through the silhouette filter, and keeping the best."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from backcourt_models.arrays import Floats, Ints
from backcourt_models.cores import on_all_cores
from backcourt_models.tactics.catalogue import ChanceTest, Sweep, Trial
from backcourt_models.tactics.silhouette import Clustering, silhouette_filter
from backcourt_models.tactics.template import Template

Progress = Callable[[str, int, int], None]
"""Told of a stage's name, its steps done and its steps in all."""


class Candidate(NamedTuple):
    """One setting of an algorithm, and the call that clusters with it."""

    setting: dict[str, float]
    labels: Callable[[], Ints]


class Clusters(NamedTuple):
    """What a method of training makes of one side."""

    clustering: Clustering
    """Labelled from the largest cluster."""
    representatives: list[int]
    """Each cluster's most central move."""
    sweeps: tuple[Sweep, ...] = ()
    chosen: str | None = None
    templates: tuple[Template, ...] = ()
    chance_tests: tuple[ChanceTest, ...] = ()


def sweep(
    algorithm: str, candidates: Sequence[Candidate], distances: Floats, progress: Progress
) -> tuple[Sweep, Clustering]:
    """Filter each candidate's clusters. Return all figures, and the clusters of the best."""

    def attempt(candidate: Candidate) -> Clustering:
        return silhouette_filter(distances, candidate.labels())

    trials: list[Trial] = []
    best = None
    for candidate, result in zip(candidates, on_all_cores(attempt, candidates), strict=True):
        figures = result.clusters, result.kept, result.silhouette, result.weighted_silhouette
        trials.append(Trial(candidate.setting, *figures))
        if best is None or trials[-1].weighted_silhouette > best.weighted_silhouette:
            best = result
        progress(algorithm, len(trials), len(candidates))
    assert best is not None, "there is always a candidate"
    return Sweep(algorithm, tuple(trials)), best
