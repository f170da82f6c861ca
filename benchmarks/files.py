"""A full match as a Kinexon export: reading it, and `analyze` on it. Times are by the clock."""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from backcourt_offline.simulator import write_match
from benchmarks.figures import Figure, compared, fits
from benchmarks.rig import BASELINE, Rig, baseline
from benchmarks.stopwatch import process_timed
from tests.stream.processes import BACKCOURT

ROWS = 1_070_000
OBJECTS = 16
"""Rows an instant, about: a real export lists whoever is on or near the court."""
READ_ONCE = """
import json, pathlib, sys, time
from backcourt_stream.sources.matches import read_matches
from benchmarks.baselines.installed import path_lengths
began = time.perf_counter()
(match,) = read_matches(pathlib.Path(sys.argv[1]))
seconds, xy = time.perf_counter() - began, match.frames.xy
print(json.dumps({"seconds": seconds, "paths": path_lengths(xy.reshape(len(xy), -1))}))
"""


def reading(rig: Rig) -> Iterator[Figure]:
    """Each side's first read in a fresh process, without its imports."""
    file = export(rig)
    runs = [json.loads(process_timed(sys.executable, "-c", READ_ONCE, file).output) for _ in "123"]
    ours, theirs = min(runs, key=lambda run: run["seconds"]), baseline("floodlight", file)
    np.testing.assert_allclose(ours["paths"], theirs["paths"], rtol=1e-3)
    work = f"Reading a Kinexon export of {rig.sized(ROWS):,} rows"
    yield compared(work, ours["seconds"], "floodlight", theirs["seconds"], 10)


def analyze(rig: Rig) -> Iterator[Figure]:
    file = export(rig)
    theirs = process_timed(*BASELINE, "pandas", file, runs=3)
    for name, options in ("without a model", ()), ("with plays", ("--model", rig.model)):
        ours = process_timed(BACKCOURT, "analyze", file, *options, runs=3)
        work, share = f"`analyze` on that export, {name}", ours.wall_s / theirs.wall_s
        figure = compared(f"{work}, whole process", ours.wall_s, "pandas, reading", theirs.wall_s)
        yield figure._replace(
            ratio=f"{share:.1f}× its time", target="1.2× at most", met=share <= 1.2
        )
    yield fits(f"{work}, memory", ours.peak_gb, 1)


@cache
def export(rig: Rig) -> Path:
    """An hour of play, without the rows of those who sit on the bench or are not seen."""
    recording, rows = rig.match.recording, rig.sized(ROWS)
    play = replace(recording, frames=rig.play[: rows // (OBJECTS - 2)])
    write_match(replace(rig.match, recording=play), folder := rig.folder / "export")
    positions = pl.read_csv(folder / "positions.csv", separator=";", infer_schema=False)
    on_court = positions.filter(pl.col("y in m").cast(float).abs() < 10.5).head(rows)
    assert len(on_court) == rows, len(on_court)
    # floodlight takes the line's end for a part of the last cell, so that one stays empty.
    ended = on_court.with_columns(pl.lit(None).alias("heart rate in bpm"))
    ended.write_csv(file := rig.folder / "match.csv", separator=";")
    return file
