"""How a table's cells read, on a page and in the terminal."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import NamedTuple


class Rows(NamedTuple):
    """A table, for a page, the terminal or a spreadsheet."""

    columns: Sequence[str]
    rows: Sequence[Sequence[object]]


class Rate(str):
    """A share in percent. A page draws its interval too, so that a small sample looks small."""

    rate: float
    low: float
    high: float

    def __new__(cls, rate: float, low: float, high: float) -> Rate:
        self = super().__new__(cls, f"{rate:.0%}")
        self.rate, self.low, self.high = rate, low, high
        return self


def cell_text(value: object, digits: int = 2) -> str:
    """A value for people. None and NaN are a dash."""
    if isinstance(value, Rate):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return str(value)
    if isinstance(value, Real):
        return "–" if math.isnan(value) else f"{float(value):z.{digits}f}"
    return "–" if value is None else str(value)


def clock_text(clock_ms: int | None) -> str | None:
    """The match clock as a scoreboard shows it."""
    return None if clock_ms is None else "{:02}:{:02}".format(*divmod(clock_ms // 1000, 60))


def score_text(goals_for: int | None, goals_against: int | None) -> str | None:
    return None if None in (goals_for, goals_against) else f"{goals_for}:{goals_against}"


def number_columns(count: int, rows: Sequence[Sequence[object]]) -> list[bool]:
    """Which columns are set to the right."""
    return [any(isinstance(row[column], Real | Rate) for row in rows) for column in range(count)]
