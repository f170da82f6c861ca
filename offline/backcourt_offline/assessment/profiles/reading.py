"""Athletes from files: any table of them, or tracked matches."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np
import polars as pl
import polars.selectors as cs

from backcourt_models.arrays import Doubles
from backcourt_models.errors import InputError
from backcourt_offline.assessment.profiles.athletes import Athletes
from backcourt_offline.assessment.profiles.summary_rows import summary_rows
from backcourt_offline.distinct import distinct_matches
from backcourt_offline.names import listed
from backcourt_stream.sources.matches import ReadOptions
from backcourt_stream.sources.positions.tables import POSITIONS
from backcourt_stream.sources.tables.table import (
    Table,
    find_header,
    read_any_table,
    spelling_key,
    tidy,
)

WHO = "(player|athlete|user|subject|participant|spieler|spielerin|sportler)"
NAME = re.compile(rf"{WHO}|({WHO}|full|first|last|sur|vor|nach)?name")
LABEL = re.compile(
    rf"{WHO}|({WHO}|shirt|jersey|trikot|rücken)?(id|no|nr|number|nummer)|"
    r"jersey|shirt|bib|index|rk|rank|unnamed0|cluster|"
)
"""Headings of numbers that identify someone and measure nothing. A heading such as # is empty
here."""
ID_SUFFIX = re.compile(r"[ _.-](?i:id)$|[a-z]I[dD]$")
UNITS = "mm|cm|m|km|ft|in|g|kg|lbs?|ms|s|sec|min|h|m/s|km/h|bpm|w|n|kcal|°c?|years|jahre"
WITH_UNIT = rf"(?i)^\s*([-+]?[\d.,]*\d)\s*({UNITS})\s*$"
DISTINCT_NAMES = 0.9
"""The share of rows that a column tells apart if it holds names, and not clubs or positions."""


def read_athletes(*paths: Path, **reading: Unpack[ReadOptions]) -> Athletes:
    """Read one table of athletes, or derive their figures from any number of tracked matches.

    Raises InputError, naming the file and the cause, for whatever is unreadable or ambiguous.
    """
    encoding = reading.get("encoding", "utf-8")
    tables = [p for p in paths if not (p.is_dir() or find_header(p, POSITIONS, encoding=encoding))]
    if not tables:
        # The analyzer is slow to import, and a table does not need it.
        from backcourt_offline.assessment.profiles.tracked import player_figures

        recordings = (match for _, match in distinct_matches(paths, **reading))
        return player_figures(recordings, listed(path.resolve().name for path in paths))
    if len(paths) > 1:
        raise InputError(f"{tables[0]}: holds no positions, and a table of athletes is read alone")
    return _from_table(read_any_table(tables[0], encoding=encoding))


def _from_table(table: Table) -> Athletes:
    if table.rows.is_empty():
        raise InputError(f"{table.path}: no rows below the header")
    table = replace(table, rows=pl.DataFrame(list(map(_without_unit, table.rows))))
    numeric = [column for column in table.columns if table.is_numeric(column)]
    cells = table.rows.drop("line").select(tidy(~(cs.nested() | cs.binary() | cs.duration())))
    words = [c for c in cells.columns if c not in numeric and cells[c].count()]
    labels = [c for c in numeric if LABEL.fullmatch(spelling_key(c)) or ID_SUFFIX.search(c)]
    naming = _naming(cells, words, labels)
    parts = cells.select(naming).rows() if naming else [()] * len(cells)
    typed = [" ".join(filter(None, row)) for row in parts]
    names = [name or f"Line {line}" for name, line in zip(typed, table.rows["line"], strict=True)]
    features = [column for column in numeric if column not in naming]
    # A summary row may have its name, or a dash, under a heading such as # or Rank.
    measures = [column for column in features if column not in labels]
    measured = _values(table, measures)
    _require_headings(table, measures, measured)
    real = ~summary_rows(measured, typed)
    table = replace(table, rows=table.rows.filter(real))

    unused = {
        "Left out as not numbers": [c for c in words if c not in naming],
        "Left out as empty": [c for c in cells.columns if c not in (*numeric, *words)],
        "Left out as a summary": [name for name, kept in zip(names, real, strict=True) if not kept],
    }
    return Athletes(
        table.path.name,
        tuple(name for name, kept in zip(names, real, strict=True) if kept),
        tuple(features),
        _values(table, features),
        tuple(label for label in labels if label in features),
        tuple(f"{why}: {listed(which)}." for why, which in unused.items() if which),
    )


def _values(table: Table, features: Sequence[str]) -> Doubles:
    columns = [table.amounts(column).to_numpy() for column in features]
    return np.array(columns, np.float64).reshape(len(features), len(table.rows)).T


def _require_headings(table: Table, measures: Sequence[str], values: Doubles) -> None:
    """Refuse a table whose first row is an athlete's: its cells look like the values below them.

    Headings may be numbers too, such as years, but those lie far from their column's values.
    """
    alike = 0
    for heading, column in zip(measures, values.T, strict=True):
        if number := re.fullmatch(rf"([-+]?\d+(?:[.,]\d+)?)\s*(?:%|{UNITS})?", heading):
            low, high = np.nanmin(column), np.nanmax(column)
            margin = max(2 * (high - low), abs(high) / 4)
            alike += low - margin <= float(number[1].replace(",", ".")) <= high + margin
    if 2 * alike > len(measures):
        raise InputError(
            f"{table.path}: the table has no headings, since its first row holds values "
            f"({listed(table.columns, 4)}): add a row above it that names each column"
        )


def _without_unit(cells: pl.Series) -> pl.Series:
    """Strip the unit from a column whose cells all name the same one."""
    if cells.dtype != pl.String or cells.str.extract(WITH_UNIT, 2).drop_nulls().n_unique() != 1:
        return cells
    return cells.str.replace(WITH_UNIT, "${1}")


def _naming(cells: pl.DataFrame, words: Sequence[str], labels: Sequence[str]) -> Sequence[str]:
    """Find the columns with the athletes' names: by heading, or else the first that is unique."""
    if headed := [column for column in words if NAME.fullmatch(spelling_key(column))]:
        return headed
    return [c for c in (*words, *labels) if cells[c].n_unique() > DISTINCT_NAMES * len(cells)][:1]
