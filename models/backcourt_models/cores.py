"""Running kernels on every core.

Kernels release the GIL, so plain threads do. numba's own pool would abort the process if two
threads entered it at once, as a server that retrains while it recognises would make them.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor


def on_all_cores[Job, Result](
    work: Callable[[Job], Result], jobs: Iterable[Job]
) -> Iterator[Result]:
    """Yield the jobs' results in order. If the caller is interrupted, waiting jobs are dropped."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        yield from pool.map(work, jobs)
