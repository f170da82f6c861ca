"""Athletes from files: any table of them, or tracked matches."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np
import polars as pl
import polars.selectors as cs

from backcourt_models.errors import InputError
from backcourt_offline.distinct import distinct_matches
from backcourt_offline.names import listed
from backcourt_offline.profiles.athletes import Athletes
from backcourt_offline.readers import ReadOptions
from backcourt_offline.readers.positions import POSITIONS
from backcourt_offline.readers.table import Table, find_header, read_any_table, spelling_key, tidy

WHO = "(player|athlete|user|subject|participant|spieler|spielerin|sportler)"
NAME = re.compile(rf"{WHO}|({WHO}|full|first|last|sur|vor|nach)?name")
LABEL = re.compile(
    rf"{WHO}|({WHO}|shirt|jersey|trikot|rücken)?(id|no|nr|number|nummer)|"
    r"jersey|shirt|bib|index|rk|rank|unnamed0|cluster|"
)
"""Numbers that name someone and measure nothing. A heading such as # has an empty key."""
ID_SUFFIX = re.compile(r"[ _.-](?i:id)$|[a-z]I[dD]$")
UNITS = "mm|cm|m|km|ft|in|g|kg|lbs?|ms|s|sec|min|h|m/s|km/h|bpm|w|n|kcal|°c?|years|jahre"
WITH_UNIT = rf"(?i)^\s*([-+]?[\d.,]*\d)\s*({UNITS})\s*$"
DISTINCT_NAMES = 0.9
"""The share of rows that a column tells apart if it holds names, and not clubs or positions."""
SUM_ROWS = ("total", "totals", "sum", "mean", "average", "summe", "gesamt", "mittelwert")


def read_athletes(*paths: Path, **reading: Unpack[ReadOptions]) -> Athletes:
    """Read one table of athletes, or derive their figures from any number of tracked matches.

    Raises InputError, naming the file and the cause, for whatever is unreadable or ambiguous.
    """
    encoding = reading.get("encoding", "utf-8")
    tables = [p for p in paths if not (p.is_dir() or find_header(p, POSITIONS, encoding=encoding))]
    if not tables:
        from backcourt_offline.profiles.figures import player_figures  # a table needs no analyzer

        recordings = (match for _, match in distinct_matches(paths, **reading))
        return player_figures(recordings, listed(path.resolve().name for path in paths))
    if len(paths) > 1:
        raise InputError(f"{tables[0]}: holds no positions, and a table of athletes is read alone")
    return _from_table(read_any_table(tables[0], encoding=encoding))


def _from_table(table: Table) -> Athletes:
    table = replace(table, rows=pl.DataFrame(list(map(_without_unit, table.rows))))
    numeric = [column for column in table.columns if table.is_numeric(column)]
    cells = table.rows.drop("line").select(tidy(~(cs.nested() | cs.binary() | cs.duration())))
    words = [c for c in cells.columns if c not in numeric and cells[c].count()]
    labels = [c for c in numeric if LABEL.fullmatch(spelling_key(c)) or ID_SUFFIX.search(c)]
    naming = _naming(cells, words, labels)
    names = [
        " ".join(filter(None, own)) or f"Line {line}"
        for line, *own in zip(table.rows["line"], *(cells[c] for c in naming), strict=True)
    ]
    real = np.array([spelling_key(name) not in SUM_ROWS for name in names], bool)
    table = replace(table, rows=table.rows.filter(real))
    features = [column for column in numeric if column not in naming]
    columns = [table.amounts(column).to_numpy() for column in features]

    unused = {
        "Left out as not numbers": [c for c in words if c not in naming],
        "Left out as empty": [c for c in cells.columns if c not in (*numeric, *words)],
        "Left out as a summary": [name for name, kept in zip(names, real, strict=True) if not kept],
    }
    return Athletes(
        table.path.name,
        tuple(name for name, kept in zip(names, real, strict=True) if kept),
        tuple(features),
        np.array(columns, np.float64).reshape(len(features), real.sum()).T,
        tuple(label for label in labels if label in features),
        tuple(f"{why}: {listed(which)}." for why, which in unused.items() if which),
    )


def _without_unit(cells: pl.Series) -> pl.Series:
    """The bare numbers of a column whose cells name one and the same unit."""
    if cells.dtype != pl.String or cells.str.extract(WITH_UNIT, 2).drop_nulls().n_unique() != 1:
        return cells
    return cells.str.replace(WITH_UNIT, "${1}")


def _naming(cells: pl.DataFrame, words: Sequence[str], labels: Sequence[str]) -> Sequence[str]:
    """The columns that say who is meant: by their heading, else the first that tells most apart."""
    if headed := [column for column in words if NAME.fullmatch(spelling_key(column))]:
        return headed
    return [c for c in (*words, *labels) if cells[c].n_unique() > DISTINCT_NAMES * len(cells)][:1]
