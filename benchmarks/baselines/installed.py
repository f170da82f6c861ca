"""The baselines that run in .venv-bench. Arguments: FUNCTION [ARGUMENT ...]. Prints JSON."""

import json
import sys
import tempfile
import time

import numpy as np


def floodlight(export: str) -> dict:
    from floodlight.io.kinexon import read_position_data_csv

    began = time.perf_counter()
    groups = read_position_data_csv(export, delimiter=";")
    seconds = time.perf_counter() - began
    return {"seconds": seconds, "paths": path_lengths(np.hstack([group.xy for group in groups]))}


def pandas(export: str) -> dict:
    import pandas as pd

    columns = ["ts in ms", "sensor id", "x in m", "y in m"]
    rows = pd.read_csv(export, sep=";", usecols=columns)
    return {"frames": len(rows.pivot(index=columns[0], columns=columns[1]))}


def minisom(points_file: str) -> dict:
    """The CPU time of one batch epoch for each move, which is the same in every epoch."""
    from minisom import MiniSom

    points = np.load(points_file)
    som = MiniSom(10, 15, points.shape[1], sigma=3, neighborhood_function="bubble", random_seed=0)
    began = time.process_time()
    som.train_batch_offline(points, 1)
    return {"seconds": (time.process_time() - began) / len(points)}


def dtaidistance(vectors_file: str) -> dict:
    """The CPU time to align each of the other arrays with the first, at the best of three."""
    from dtaidistance.subsequence.dtw import subsequence_alignment

    series, *queries = np.load(vectors_file).values()
    times = []
    for _ in range(3):
        began = time.process_time()
        matching = [subsequence_alignment(each, series, use_c=True).matching for each in queries]
        times.append(time.process_time() - began)
    assert np.isfinite(matching).all() and np.shape(matching) == (len(queries), len(series))
    return {"seconds": min(times)}


def quix(broker: str, topic: str, records: str, form: str) -> dict:
    """The CPU time to take a record and decode it: as JSON, or as a view of its places."""
    from quixstreams import Application

    times = []

    def take(value: dict | bytes) -> None:
        nonlocal count
        if form == "bytes" and value[:1] != b"{":
            np.frombuffer(value, "<f4", offset=20 + int.from_bytes(value[4:8], "little"))
        count += 1
        if count in (1, last):
            times.append(time.process_time())
        if count == last:
            app.stop()

    count, last = 0, int(records)
    with tempfile.TemporaryDirectory() as scratch:
        app = Application(
            broker,
            consumer_group=f"{topic}.quix",
            auto_offset_reset="earliest",
            state_dir=scratch,
            loglevel="ERROR",
        )
        app.dataframe(app.topic(topic, value_deserializer=form)).update(take)
        app.run()
    return {"seconds": (times[1] - times[0]) / last}


def path_lengths(places: np.ndarray) -> list[float]:
    """The length of every track's path along each axis, which no order or origin changes."""
    return sorted(np.nansum(np.abs(np.diff(places, axis=0)), axis=0).tolist())


if __name__ == "__main__":
    baselines = {each.__name__: each for each in (floodlight, pandas, minisom, dtaidistance, quix)}
    print(json.dumps(baselines[sys.argv[1]](*sys.argv[2:])))
