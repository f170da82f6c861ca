"""The paper's method beside NumPy, SciPy, scikit-learn and MiniSom, in CPU time.

The baselines' sweeps take many minutes, so an even sample of the settings is run on both sides, and
scaled up.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.cluster import DBSCAN
from threadpoolctl import threadpool_limits

from backcourt_models.move import Move
from backcourt_models.sport import HANDBALL
from backcourt_models.tactics.paper_distance import PaperIndex, paper_tracks
from backcourt_models.tactics.silhouette import silhouette_filter
from backcourt_offline.training import som, train, trees
from backcourt_offline.training.sweep import Candidate
from benchmarks.figures import Figure, compared
from benchmarks.rig import Rig, baseline
from benchmarks.stopwatch import cpu_timed
from tests import paper_reference as reference
from tests.moves import synthetic_moves

STRIDES = {272: 9, 2000: 28}
"""For each number of moves, one in how many settings is run."""
MINISOM_MOVES = 272


def distance(rig: Rig) -> Iterator[Figure]:
    count = rig.sized(2000)
    _, ours, theirs = _distances(_moves(count), runs=2)
    pairs = count * (count - 1) / 2
    work = f"Paper distance among {count:,} moves, a pair"
    yield compared(work, ours / pairs, "NumPy", theirs / pairs, 25)


def sweep(rig: Rig) -> Iterator[Figure]:
    train(synthetic_moves(40), sport=HANDBALL, method="paper")  # loads the kernels
    np.save(file := rig.folder / "points.npy", som.coordinates(_tracks(_moves(MINISOM_MOVES))))
    minisom = baseline("minisom", file)["seconds"] * som.EPOCHS * len(som.NEIGHBOURHOODS)
    for full, stride in STRIDES.items():
        with threadpool_limits(1):  # BLAS threads spin while they wait, which would count as work
            parts = _sweep(_moves(count := rig.sized(full)), stride)
        (ours, theirs), work = parts.sum(axis=0), f"The paper's sweep, {count:,} moves"
        yield compared(work, ours, "SciPy, scikit-learn, NumPy map", theirs, 10)
        yield compared(
            work, ours, "The same with MiniSom", parts[:-1, 1].sum() + minisom * count, 10
        )


def _moves(count: int) -> list[Move]:
    return synthetic_moves(count, plays=12, free=0.4, seed=count)


def _tracks(moves: list[Move]) -> np.ndarray:
    return np.stack([paper_tracks(move, HANDBALL, "offence") for move in moves])


def _distances(moves: list[Move], runs: int = 1) -> tuple[np.ndarray, float, float]:
    """Each side's time includes laying the moves out."""
    matrix, ours = cpu_timed(lambda: PaperIndex(moves, HANDBALL, "offence").pairwise(), 5)
    expected, theirs = cpu_timed(
        lambda: reference.distances(reference.stacked(moves, "offence"), "offence"), runs
    )
    np.testing.assert_allclose(matrix, expected, rtol=1e-4)
    return matrix, ours, theirs


def _sweep(moves: list[Move], stride: int) -> np.ndarray:
    """Our time and theirs for the distances, DBSCAN, linkage and the map."""
    matrix, *distance_times = _distances(moves)
    tree = hierarchy.linkage(squareform(matrix), "complete")
    tables = {depth: hierarchy.inconsistent(tree, depth) for depth in trees.DEPTHS}
    points = som.coordinates(tracks := _tracks(moves))
    neurons = som.initial_neurons(points)

    def dbscan(radius: float) -> np.ndarray:
        return DBSCAN(radius, min_samples=2, metric="precomputed").fit_predict(matrix)

    def linkage(depth: int, cutoff: float) -> np.ndarray:
        return hierarchy.fcluster(tree, cutoff, R=tables[depth])

    def batch_map(neighbourhood: float) -> np.ndarray:
        return reference.batch_map(points, neurons, int(neighbourhood))

    compare = partial(_compare, matrix, stride)
    return np.array(
        [
            distance_times,
            compare(partial(trees.dbscan_candidates, matrix), dbscan),
            compare(partial(trees.linkage_candidates, matrix), linkage),
            compare(partial(som.som_candidates, tracks), batch_map),
        ]
    )


def _compare(
    matrix: np.ndarray,
    stride: int,
    list_candidates: Callable[[], list[Candidate]],
    cluster: Callable[..., np.ndarray],
) -> tuple[float, float]:
    """Our set-up counts in full, and the baseline's not at all."""
    candidates, set_up = cpu_timed(list_candidates)
    sample = candidates[stride // 2 :: stride]
    results, ours = cpu_timed(lambda: [silhouette_filter(matrix, c.labels()) for c in sample])
    expected, theirs = cpu_timed(
        lambda: [reference.filtered(matrix, cluster(**c.setting)) for c in sample]
    )
    for result, (labels, weighted) in zip(results, expected, strict=True):
        assert reference.groups(result.labels) == reference.groups(labels), cluster.__name__
        np.testing.assert_allclose(result.weighted_silhouette, weighted, rtol=1e-4)
    scale = len(candidates) / len(sample)
    return set_up + ours * scale, theirs * scale
