"""Showing how far training is."""

from collections.abc import Iterator
from contextlib import contextmanager

import rich.progress
from rich.console import Console

from backcourt_offline.training.sweep import Progress


@contextmanager
def progress_on_stderr() -> Iterator[Progress]:
    """Show a bar for each stage on a terminal, and a line for each finished stage in a log."""
    console = Console(stderr=True, markup=False, highlight=False)
    bars = rich.progress.Progress(console=console, transient=True, disable=not console.is_terminal)
    tasks: dict[str, rich.progress.TaskID] = {}

    def show(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            tasks[stage] = bars.add_task(stage, total=total)
        bars.update(tasks[stage], completed=done)
        if done == total and not console.is_terminal:
            console.print(f"{stage}: {done:,} of {total:,}")

    with bars:
        yield show
