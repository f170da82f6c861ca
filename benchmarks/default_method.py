"""The default method on a league season: training, and recognising against the result."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from backcourt_models.model_file import load_model
from backcourt_models.move_archive import FOLDER, ArchivedMove, encode_move
from backcourt_models.move_codec import pack_move, unpack_move
from backcourt_models.shape import traces_of
from backcourt_models.sport import HANDBALL
from backcourt_offline.analysis import cut_moves
from benchmarks.figures import Figure, compared, fits, within
from benchmarks.rig import Rig
from benchmarks.stopwatch import Cost, cpu_timed, process_timed
from tests.stream.processes import BACKCOURT

SEASON = 27_000
BEND = 0.8
"""Metres. A season takes minutes to simulate, so its moves are a few matches', bent at random."""


def training(rig: Rig) -> Iterator[Figure]:
    _, cost = _trained(rig)
    work = f"`train` on {rig.sized(SEASON):,} moves"
    yield within(work, cost.wall_s, 120)
    yield fits(f"{work}, memory", cost.peak_gb, 4)


def recognition(rig: Rig) -> Iterator[Figure]:
    model, new = load_model(_trained(rig)[0]), cut_moves(rig.match.recording)
    model.warm_up()
    distance = model.offence.distance
    stored = [unpack_move(model.moves[index]) for index in model.offence.moves]
    brute = NearestNeighbors(n_neighbors=3, algorithm="brute")
    brute.fit(distance.plain_views(traces_of(stored, HANDBALL, "offence")))
    queries = distance.views(traces_of(new, HANDBALL, "offence"))
    with threadpool_limits(1):
        verdicts, ours = cpu_timed(lambda: [model.recognise(move, "offence") for move in new], 3)
        nearest, theirs = cpu_timed(lambda: [brute.kneighbors(views)[0].min() for views in queries])
    np.testing.assert_allclose([v.nearest[0].distance for v in verdicts], nearest, atol=0.002)
    ours, theirs = ours / len(new), theirs / len(new)
    figure = compared("Recognising a move against that model", ours, "scikit-learn", theirs, 2)
    yield figure._replace(target="2×, 2 ms", met=figure.met and ours < 0.002)


def write_archive(rig: Rig, count: int) -> Path:
    """Write so many moves, as `serve` archives them."""
    rng, folder = np.random.default_rng(0), rig.folder / f"archive-{count}"

    def bent(tracks: np.ndarray) -> np.ndarray:
        ends = rng.normal(0, BEND, (2, *tracks.shape[:-2], 2))
        return (tracks + np.linspace(*ends, tracks.shape[-2], axis=-2)).round(1).astype(np.float32)

    for index in range(count):
        copy, original = divmod(index, len(rig.moves))
        move = rig.moves[original]
        tracks = {name: bent(getattr(move, name)) for name in ("attack", "defence", "ball")}
        move = replace(move, match=f"{move.match}-{copy}", **tracks)
        archived = ArchivedMove(HANDBALL.name, pack_move(move))
        (file := folder / FOLDER / archived.path).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(encode_move(archived))
    return folder


@cache
def _trained(rig: Rig) -> tuple[Path, Cost]:
    archive, model = write_archive(rig, rig.sized(SEASON)), rig.folder / "season.model"
    process_timed(BACKCOURT, "train", rig.model, "--out", rig.folder / "warm-up.model")
    return model, process_timed(BACKCOURT, "train", archive, "--out", model)
