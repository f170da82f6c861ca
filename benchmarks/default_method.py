"""Time the default method on a league season: `python -m benchmarks.default_method [MOVES]`."""

import resource
import sys
import time
from dataclasses import replace

import numpy as np
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from backcourt_models.move import Move
from backcourt_models.move_codec import unpack_move
from backcourt_models.shape import ShapeDistance, traces_of
from backcourt_models.sport import HANDBALL
from backcourt_offline.analysis import cut_moves
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_offline.training import train

SEASON = 27_000
SIMULATED_MATCHES = 12
"""A season takes minutes to simulate, so the rest are these matches' moves, bent at random."""


def moves_of(seeds: range) -> list[Move]:
    settings = Settings(random_plays=30)
    return [move for seed in seeds for move in cut_moves(simulate_match(seed, settings).recording)]


def season(count: int) -> list[Move]:
    rng, originals = np.random.default_rng(0), moves_of(range(SIMULATED_MATCHES))

    def bent(tracks: np.ndarray) -> np.ndarray:
        ends = rng.normal(0, 0.8, (2, *tracks.shape[:-2], 2))
        return (tracks + np.linspace(*ends, tracks.shape[-2], axis=-2)).round(1).astype(np.float32)

    moves = (originals[index % len(originals)] for index in range(count))
    return [
        replace(
            move, t_ms=t_ms, **{f: bent(getattr(move, f)) for f in ("attack", "defence", "ball")}
        )
        for t_ms, move in enumerate(moves)
    ]


def main(count: int) -> None:
    moves, new = season(count), moves_of(range(100, 101))
    train(moves[:100], sport=HANDBALL).warm_up()  # compiles the kernels
    wall, cpu = time.perf_counter(), time.process_time()
    model = train(moves, sport=HANDBALL)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"Training on {count:,} moves: {wall:.0f} s, {cpu:.0f} s of CPU, {peak:.1f} GB")

    model.warm_up()
    distance = model.offence.distance
    assert isinstance(distance, ShapeDistance)
    stored = [unpack_move(model.moves[index]) for index in model.offence.moves]
    brute = NearestNeighbors(n_neighbors=3, algorithm="brute")
    brute.fit(distance.plain_views(traces_of(stored, HANDBALL, "offence")))
    queries = distance.views(traces_of(new, HANDBALL, "offence"))
    with threadpool_limits(1):
        start = time.thread_time()
        ours = [model.recognise(move, "offence").nearest[0].distance for move in new]
        middle = time.thread_time()
        theirs = [brute.kneighbors(views)[0].min() for views in queries]
        end = time.thread_time()
    np.testing.assert_allclose(ours, theirs, atol=0.002)
    each, ratio = 1000 * (middle - start) / len(new), (end - middle) / (middle - start)
    print(f"Recognising: {each:.2f} ms, {ratio:.0f}× scikit-learn's brute-force neighbours")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else SEASON)
