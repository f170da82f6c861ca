"""A figure beside its target, and the table of them."""

from collections.abc import Iterable
from typing import NamedTuple


class Figure(NamedTuple):
    """One line of the table. One without a target is there for comparison."""

    work: str
    measured: str
    baseline: str = "–"
    ratio: str = "–"
    target: str = "–"
    met: bool | None = None

    def __str__(self) -> str:
        verdict = "–" if self.met is None else "met" if self.met else "**missed**"
        return f"| {' | '.join((*self[:-1], verdict))} |"


def _rounded(number: float) -> str:
    return f"{float(f'{number:.3g}'):,g}"


def duration(seconds: float) -> str:
    """Write a time to three figures."""
    units = (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6))
    unit, size = next((each for each in units if seconds >= 0.9995 * each[1]), ("ns", 1e-9))
    return f"{_rounded(seconds / size)} {unit}"


def compared(
    work: str, ours: float, baseline: str, theirs: float, target: float | None = None
) -> Figure:
    """Set two times side by side. `target` is how many times as fast ours should be."""
    figure = Figure(
        work, duration(ours), f"{baseline}: {duration(theirs)}", f"{_rounded(theirs / ours)}×"
    )
    if target is None:
        return figure
    return figure._replace(target=f"{target:g}×", met=theirs >= target * ours)


def within(work: str, seconds: float, limit: float) -> Figure:
    """Set a time beside its limit."""
    return Figure(work, duration(seconds), target=duration(limit), met=seconds <= limit)


def fits(work: str, gigabytes: float, limit: float) -> Figure:
    """Set a peak of memory beside its limit."""
    return Figure(work, f"{gigabytes:.2f} GB", target=f"{limit:g} GB", met=gigabytes <= limit)


def table(figures: Iterable[Figure]) -> str:
    """Write the figures as Markdown."""
    heading = "| Work | Backcourt | Baseline | Ratio | Target | Result |\n|---|---|---|---|---|---|"
    return "\n".join((heading, *map(str, figures)))
