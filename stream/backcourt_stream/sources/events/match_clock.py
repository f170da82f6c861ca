"""The match clock as scouts write it, and as the records count it: from the first throw-off."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterable
from statistics import median

import polars as pl

from backcourt_models.errors import InputError
from backcourt_models.sport import HANDBALL
from backcourt_stream.sources.tables.cells import Table

CLOCK = r"(\d{1,3}):(\d\d?)(?:[.,]\d+)?"
EXTRA_TIME_MS = 300_000
OVERLAP_MS = 60_000
"""A clock that runs on into the next period shows no time that lies further back than this."""


def clock_ms(text: str | None) -> int | None:
    """Read a match clock such as 41:07. Raises InputError for anything else."""
    if not text:
        return None
    parts = re.fullmatch(CLOCK, text)
    if parts is None:
        raise InputError(f"the match clock is {text[:40]!r}, not minutes and seconds as in 41:07")
    return (int(parts[1]) * 60 + int(parts[2])) * 1000


def played_before(period: int) -> int:
    """The clock at the start of a period of a full-length match."""
    regular = min(period - 1, HANDBALL.periods)
    return regular * HANDBALL.period_ms + (period - 1 - regular) * EXTRA_TIME_MS


def clock_shifts(readings: Iterable[tuple[int, int]]) -> dict[int, int]:
    """Return what to add to each period's clock, given pairs of a period and the time shown.

    Some halls start each period at 0:00. Others let the clock run on, and need nothing added,
    even where the halves are shorter than usual.
    """
    shown = defaultdict(list)
    for period, shown_ms in readings:
        shown[period].append(shown_ms)
    shifts, before_ms = {}, 0
    for period, times in sorted(shown.items()):
        follows = before_ms > 0 and before_ms - OVERLAP_MS <= min(times) <= 2 * before_ms
        runs_on = follows or median(times) >= played_before(period)
        shifts[period] = 0 if runs_on else played_before(period)
        before_ms = max(times) + shifts[period]
    return shifts


def with_plain_clocks(table: Table, column: str) -> Table:
    """Undo what a spreadsheet does to a column of match clocks.

    It takes 41:07 for hours and minutes and keeps it as 41:07:00, or as 17:07 on the day after
    its calendar begins. If any value has seconds, the column really is 00:41:07.
    """
    if column not in table.columns:
        return table
    cells = table.rows[column].cast(pl.String).str.strip_chars()
    pattern = r"^(?:1899-12-31 |1900-01-0(\d) )?(\d{1,3}):(\d\d):(\d\d)(?:\.\d+)?$"
    days, hours, minutes, seconds = cells.str.extract_groups(pattern).struct.unnest().cast(pl.Int64)
    hours += 24 * days.fill_null(0)
    if seconds.sum():
        hours, minutes = 60 * hours + minutes, seconds
    plain = (hours.cast(pl.String) + ":" + minutes.cast(pl.String)).fill_null(cells)
    return dataclasses.replace(table, rows=table.rows.with_columns(plain.alias(column)))
