"""What a newcomer waits for: compiling, the first `analyze`, the demo, and the tests."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from unittest.mock import patch

from benchmarks.figures import Figure, duration, within
from benchmarks.files import export
from benchmarks.rig import ROOT, Rig
from benchmarks.stopwatch import process_timed
from tests.needs import TIMEOUT
from tests.stream.processes import BACKCOURT, running

MAKE = "make", "--directory", ROOT, "--old-file", ".venv/.installed"
"""It must not replace the environment in which the benchmark runs."""
FIRST_ANALYZE_S, DEMO_S, TESTS_S = 5, 15, 180


def first_run(rig: Rig) -> Iterator[Figure]:
    """Each kind of installation starts with an empty folder for its kernels."""
    file, work = export(rig), "The first `analyze` after"
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(rig.folder / "kernels-of-pip")):
        seconds = process_timed(BACKCOURT, "analyze", file).wall_s
        yield within(f"{work} `pip install`, which compiles", seconds, FIRST_ANALYZE_S)
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(rig.folder / "kernels-of-make")):
        stamp = f"COMPILED={rig.folder / 'compiled'}"
        seconds = process_timed(*MAKE, "install", stamp).wall_s
        yield Figure("`make install`, without pip's part", duration(seconds))
        seconds = process_timed(BACKCOURT, "analyze", file).wall_s
        yield within(f"{work} `make install`", seconds, FIRST_ANALYZE_S)
        yield within("`make demo`, from installed to the first play", _until_first_play(), DEMO_S)


def tests(rig: Rig) -> Iterator[Figure]:
    began = time.perf_counter()
    subprocess.run([*MAKE, "test"], check=True, stdout=subprocess.DEVNULL)
    yield within(f"`make test` on {os.cpu_count()} cores", time.perf_counter() - began, TESTS_S)


def _until_first_play() -> float:
    began = time.perf_counter()
    with running("demo") as demo, demo.socket("/feed") as client:
        while json.loads(client.recv(TIMEOUT))["type"] != "play":
            pass
        return time.perf_counter() - began
