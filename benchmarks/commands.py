"""Every other command that ends by itself, on a small input and one ten times as large."""

import shlex
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.default_method import season, write_archive
from benchmarks.figures import Figure, duration
from benchmarks.rig import Rig
from benchmarks.stopwatch import process_timed
from tests.stream.processes import BACKCOURT

COMMANDS = (
    "simulate {out}/match --minutes {minutes} --seed 900",
    "simulate {out}/season --minutes 6 --matches {matches}",
    "simulate {out}/drills --drills {drills}",
    "inspect {match} --picture {out}/inspect.html",
    "analyze {match} --model {model}",
    "train {archive} --out {out}/default.model",
    "train {archive} --out {out}/paper.model --method paper",
    "name {out}/default.model",
    "evaluate {match} --model {model}",
    "report {match} --model {model} --out {out}/report.html",
    "export {match} --model {model} --out {out}/timeline.xml",
    "passes {match} --html {out}/passes.html",
    "teamwork {out}/season --team 'Northport HC' --html {out}/teamwork.html",
    "duels {out}/drills --html {out}/duels.html",
    "profiles {out}/athletes.csv --html {out}/athletes.html",
    "profiles {out}/season --html {out}/players.html",
)
SMALL = {"minutes": 6, "matches": 2, "drills": 60, "athletes": 100}


def commands(rig: Rig) -> Iterator[Figure]:
    small, large = (_inputs(rig, factor) for factor in (1, 10))
    for command in COMMANDS:
        words = shlex.split(command)
        less, more = (
            process_timed(BACKCOURT, *(word.format(**inputs) for word in words), runs=runs).cpu_s
            for inputs, runs in ((small, 2), (large, 1))
        )
        name = " ".join(word.removeprefix("{out}/").strip("{}") for word in words[:2])
        name += " --method paper" * ("paper" in words)
        yield Figure(
            f"`{name}`, ten times the input, CPU",
            duration(more),
            f"The small input: {duration(less)}",
            f"{more / less:.1f}× its time",
            "10× at most",
            more <= 10 * less,
        )


def _inputs(rig: Rig, factor: int) -> dict[str, int | Path]:
    sizes = {name: factor * rig.sized(size) for name, size in SMALL.items()}
    (out := rig.folder / f"times-{factor}").mkdir()
    rng = np.random.default_rng(factor)
    types = rng.normal(50, 4, (4, 8))[rng.integers(4, size=sizes["athletes"])]
    measures = pl.DataFrame(rng.normal(types, 2).round(2), [f"test {n}" for n in "abcdefgh"])
    names = pl.Series("name", [f"Player {n}" for n in range(len(measures))])
    measures.insert_column(0, names).write_csv(out / "athletes.csv")
    paths = {"out": out, "match": out / "match/match-900", "model": rig.model}
    return sizes | paths | {"archive": write_archive(out / "archive", season(sizes["matches"]))}
