"""CSV that a spreadsheet opens without running any of it."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from backcourt_offline.reports.overwriting import write_output

FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table. Numbers stay numbers, None and NaN are empty, and text stays text.

    Raises InputError if the file cannot be written, or holds a match's data.
    """
    text = io.StringIO()
    # Text is quoted so that a spreadsheet which expects semicolons keeps it in one cell.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_cell, row) for row in (columns, *rows))
    write_output(path, text.getvalue().encode("utf-8-sig", "replace"))  # Excel needs the mark


def _cell(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith(FORMULA_STARTS):
        return "'" + value
    return None if isinstance(value, float) and math.isnan(value) else value
