"""The paper's method beside NumPy, SciPy and scikit-learn: python -m benchmarks.paper_method

Times are CPU time, and so per core. Results are checked equal before a ratio is printed. The
baseline's sweeps take many minutes, so every STRIDE-th setting is run, on both sides.
"""

import sys
import time
import timeit
from functools import partial

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.cluster import DBSCAN
from threadpoolctl import threadpool_limits

from backcourt_models.distance import PaperIndex, paper_tracks
from backcourt_models.silhouette import silhouette_filter
from backcourt_models.sport import HANDBALL
from backcourt_offline.training import som, train, trees
from tests import paper_reference as reference
from tests.moves import synthetic_moves

STRIDE = 14


def timed(work, runs=1):
    """The work's result, and the time of its quickest run."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return result, min(times)


def report(name, ours, theirs):
    print(f"  {name:<22}{ours:9.4f} s against {theirs:8.3f} s {theirs / ours:6.1f}×", flush=True)
    return ours, theirs


def compare_distances(moves):
    index, layout = timed(lambda: PaperIndex(moves, HANDBALL, "offence"), 3)
    matrix, ours = timed(index.pairwise, 3)
    tracks = reference.stacked(moves, "offence")
    expected, theirs = timed(lambda: reference.distances(tracks, "offence"), 3)
    np.testing.assert_allclose(matrix, expected, rtol=1e-4)
    report("distance kernel", ours, theirs)
    return matrix, report("distances with layout", ours + layout, theirs)


def compare_sweep(name, matrix, list_candidates, baseline):
    """Our set-up counts in full, and the baseline's not at all."""
    candidates, set_up = timed(list_candidates)
    sample = candidates[STRIDE // 2 :: STRIDE]
    results, ours = timed(lambda: [silhouette_filter(matrix, c.labels()) for c in sample])
    expected, theirs = timed(
        lambda: [reference.filtered(matrix, baseline(**c.setting)) for c in sample]
    )
    for result, (labels, weighted) in zip(results, expected, strict=True):
        assert reference.groups(result.labels) == reference.groups(labels), name
        np.testing.assert_allclose(result.weighted_silhouette, weighted, rtol=1e-4)
    scale = len(candidates) / len(sample)
    return report(name, set_up + ours * scale, theirs * scale)


def compare(count):
    print(f"{count:,} synthetic moves, offence")
    moves = synthetic_moves(count, plays=12, free=0.4, seed=count)
    matrix, distance_times = compare_distances(moves)
    tree = hierarchy.linkage(squareform(matrix), "complete")
    tables = {depth: hierarchy.inconsistent(tree, depth) for depth in trees.DEPTHS}
    tracks = np.stack([paper_tracks(move, HANDBALL, "offence") for move in moves])
    points = som.coordinates(tracks)
    neurons = som.initial_neurons(points)

    def dbscan(radius):
        return DBSCAN(radius, min_samples=2, metric="precomputed").fit_predict(matrix)

    def linkage(depth, cutoff):
        return hierarchy.fcluster(tree, cutoff, R=tables[depth])

    def batch_map(neighbourhood):
        return reference.batch_map(points, neurons, int(neighbourhood))

    times = [
        distance_times,
        compare_sweep("DBSCAN", matrix, partial(trees.dbscan_candidates, matrix), dbscan),
        compare_sweep("linkage", matrix, partial(trees.linkage_candidates, matrix), linkage),
        compare_sweep("map", matrix, partial(som.som_candidates, tracks), batch_map),
    ]
    report("whole sweep", *np.sum(times, axis=0))

    model, seconds = timed(lambda: train(moves, sport=HANDBALL, method="paper"))
    model.warm_up()
    recognise = partial(model.recognise, synthetic_moves(1)[0], "offence")
    each = timeit.timeit(recognise, timer=time.process_time, number=500) / 500
    print(f"  training both sides {seconds:.1f} s; recognising one move {each * 1e3:.2f} ms")


if __name__ == "__main__":
    train(synthetic_moves(40), sport=HANDBALL, method="paper")  # compiles the kernels
    with threadpool_limits(1):  # BLAS threads spin while they wait, which would count as work
        for size in map(int, sys.argv[1:] or (272, 2000)):
            compare(size)
