"""Time a function, or a whole process."""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple


class Cost(NamedTuple):
    """What a process took, and what it printed."""

    wall_s: float
    cpu_s: float
    peak_gb: float
    output: str


def cpu_timed[Result](work: Callable[[], Result], runs: int = 1) -> tuple[Result, float]:
    """Return the work's result, and the CPU seconds of its quickest run, over all threads."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return result, min(times)


def process_timed(*command: object, runs: int = 1) -> Cost:
    """Run a command, and return its quickest run.

    A small process starts it, since a child's peak memory is never below its parent's size.
    """
    launcher = [sys.executable, __file__, *map(str, command)]
    return min(Cost(*json.loads(subprocess.check_output(launcher))) for _ in range(runs))


if __name__ == "__main__":
    began = time.perf_counter()
    done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
    wall_s, used = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        sys.exit(done.stderr[-2000:])
    peak_gb = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    print(json.dumps(Cost(wall_s, used.ru_utime + used.ru_stime, peak_gb, done.stdout)))
