"""What a table's cells mean: names, numbers and times as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

import polars as pl

from backcourt_models.errors import InputError
from backcourt_models.records import UNIX_MS
from backcourt_stream.sources.tables.content import blaming
from backcourt_stream.sources.tables.spellings import milliseconds_in

NO_NUMBER = ["", "-", "--", "–", "—", "na", "n/a", "#n/a", "#nv", "k.a.", "nan", "none", "null"]
NO_VALUE = ["-", "–", "—", "NA", "N/A", "n/a", "#N/A", "#NV", "nan", "NaN", "None", "null", "NULL"]
"""What people, R, pandas and databases write for an empty cell."""
LATEST_MS = 2**53
"""Beyond this, floats skip whole numbers."""
DATE = re.compile(r"\s*\d{4}-\d\d-\d\d")
OTHER_MARK = {".": ",", ",": "."}
ROUNDED = r"^\s*\d([.,]\d{1,5})?[eE]\+?1\d\s*$"
"""A spreadsheet saves a long number as it shows it, to six digits: 1.72547E+12."""
EITHER_WAY = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
"""1.234 and 1,234 are a little over one, or a little over a thousand."""
GROUPED_ID = r"^[1-9]\d{0,2}(([ '’]\d{3})+([.,]00?)?|(,\d{3}){2,}|(\.\d{3}){2,})$"
"""A whole number with marks that can only be between its thousands."""


@dataclass(frozen=True)
class Table:
    """Rows under a layout's names, with their `line`. A CSV's cells are text, as written."""

    path: Path
    rows: pl.DataFrame
    separator: str | None = None
    """None unless the file is CSV."""
    row_name: str = "line"
    """What `line` counts: JSON has entries."""
    titles: Mapping[str, str] = field(default_factory=dict)
    """What the file calls each column, which may tell its unit."""

    @property
    def columns(self) -> list[str]:
        """The columns that the file has."""
        return self.rows.columns[1:]

    def error(self, line: int, cause: str) -> InputError:
        """Describe a fault in one row."""
        return InputError(f"{self.path}, {self.row_name} {line}: {cause}")

    def blaming(self, line: int) -> AbstractContextManager[None]:
        """Add the file and the row to an InputError."""
        return blaming(f"{self.path}, {self.row_name} {line}")

    def numbers(self, column: str) -> pl.Series:
        """Return a column as floats, null where empty. Raises InputError for any other text.

        1,234 and 1.234 are decimals, unless other cells of the column plainly group thousands.
        """
        cells = self.rows[column]
        if cells.dtype != pl.String and not cells.dtype.is_numeric() and cells.count():
            raise InputError(f"{self.path}: {column} holds {cells.dtype} values, not numbers")
        values = cells.cast(pl.Float64, strict=False)
        if values.null_count() > cells.null_count():
            values = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        if values.null_count() > cells.null_count():
            text = _bare(cells)
            values = self._parsed(column, text, _grouping(text))
        return _finite(values)

    def amounts(self, column: str) -> pl.Series:
        """Do as `numbers` does, for values that may run into thousands or end in %.

        What 1,234 or 1.234 means is settled by the column's other cells, else by the table's.
        Raises InputError if nothing settles it.
        """
        if self.rows[column].dtype != pl.String:
            return self.numbers(column)
        text = _bare(self.rows[column]).str.strip_chars_end("%")
        marks = _decimal_marks(text) or self._table_marks
        if len(marks) == 1:
            return _finite(self._parsed(column, text, OTHER_MARK[next(iter(marks))]))
        doubtful = text.str.contains(EITHER_WAY)
        if self.separator in (",", None):  # whoever separates by commas has a decimal point
            doubtful &= text.str.contains(",", literal=True)
        self._refuse(column, doubtful, "may be decimals or thousands: write 1234, or 1.2340")
        return _finite(self._parsed(column, text, None))

    def is_numeric(self, column: str) -> bool:
        """Whether most cells that are not empty are numbers, so that any others are slips."""
        cells = self.rows[column]
        if cells.dtype != pl.String:
            return cells.dtype.is_numeric()
        text = _bare(cells.drop_nulls())
        filled = text.filter(~text.str.to_lowercase().is_in(NO_NUMBER))
        numeric = filled.str.contains(r"^[-+]?[\d.,]*\d([eE][-+]?\d+)?%?$")
        dates = filled.str.contains(r"^\d\d?\.\d\d?\.\d+$")
        return 2 * (numeric & ~dates).sum() > len(filled)

    def times(self, column: str, unit_ms: float | None = None) -> pl.Series:
        """Return a column as whole milliseconds. Raises InputError where a row has no time.

        Dates become Unix time. Numbers are in the title's unit, else in `unit_ms`, else
        milliseconds, unless they are plainly Unix seconds.
        """
        cells = self.rows[column]
        if self.is_dated(column):
            return self._dates(column)
        unit_ms = milliseconds_in(self.titles.get(column, column)) or unit_ms
        if cells.dtype == pl.String and unit_ms == 1:
            whole = cells.cast(pl.Int64, strict=False)
            if not whole.has_nulls() and whole.is_between(-LATEST_MS, LATEST_MS).all():
                return whole
        values = self.numbers(column)
        if unit_ms is None:
            unit_ms = 1000 if (1000 * values).is_between(UNIX_MS.start, UNIX_MS.stop).all() else 1
        values *= unit_ms
        unusable = (values.abs() > LATEST_MS).fill_null(True)
        if unusable.any():
            line = self.rows["line"][unusable.arg_true()[0]]
            raise self.error(line, f"{column} is not a time in milliseconds")
        if len(cells) and cells.dtype == pl.String and cells.str.contains(ROUNDED).all():
            cause = "as a spreadsheet rounds it: format the original's column as a number"
            raise self.error(self.rows["line"][0], f"{column} is {cells[0]!r}, {cause}")
        if unit_ms == 1 and len(values) and (values.abs() < 1000).all():
            doubtful = self.rows[column].cast(pl.String).str.contains(r"[.,](\d{3}|\d*[1-9])")
            advice = "write whole milliseconds, or call the column t_s"
            self._refuse(column, doubtful, f"may be seconds or thousands: {advice}")
        return values.round().cast(pl.Int64)

    def is_dated(self, column: str) -> bool:
        """Whether a column holds dates or durations, and not numbers."""
        cells = self.rows[column]
        first = cells[0] if cells.dtype == pl.String and len(cells) else None
        return isinstance(cells.dtype, pl.Datetime | pl.Duration) or bool(DATE.match(first or ""))

    def texts(self, *, of_one: str = "") -> Iterator[tuple[int, dict[str, str]]]:
        """Yield each row's line and its cells that are not empty. For small tables.

        If the column `of_one` has one value, it holds for the rows that leave it empty too.
        """
        rows = self.rows.select("line", tidy(pl.exclude("line")).replace(NO_VALUE, None))
        if of_one in rows.columns and rows[of_one].drop_nulls().n_unique() == 1:
            rows = rows.with_columns(pl.col(of_one).fill_null(strategy="max"))
        for row in rows.iter_rows(named=True):
            yield row.pop("line"), {column: cell for column, cell in row.items() if cell}

    @cached_property
    def _table_marks(self) -> set[str]:
        written = (cells for cells in self.rows if cells.dtype == pl.String)
        return {mark for cells in written for mark in _decimal_marks(_bare(cells))}

    def _dates(self, column: str) -> pl.Series:
        """A time without a zone is UTC."""
        cells = self.rows[column]
        if cells.dtype == pl.String:
            text = cells.str.strip_chars().str.replace("T", " ").str.replace(",", ".")
            zoned = text.str.replace(r"(:\d\d:[\d.]+)$", "${1}Z")
            cells = zoned.str.to_datetime("%F %T%.f%#z", time_unit="us", strict=False)
        self._refuse(column, cells.is_null(), "is not a time such as 2025-08-30T14:02:52.714Z")
        unit = pl.Duration("us") if cells.dtype == pl.Duration else pl.Datetime("us", "UTC")
        return (cells.cast(unit).cast(pl.Int64) + 500) // 1000

    def _parsed(self, column: str, text: pl.Series, grouping: str | None) -> pl.Series:
        if grouping:
            grouped = text.str.contains(_grouped(grouping) + rf"([{OTHER_MARK[grouping]}]\d*)?$")
            plain = text.str.replace_all(grouping, "", literal=True)
            text = plain.zip_with(grouped.fill_null(False), text)
        values = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        unread = values.is_null() & ~text.str.to_lowercase().is_in(NO_NUMBER)
        self._refuse(column, unread, "is not a number")
        return values

    def _refuse(self, column: str, faulty: pl.Series, fault: str) -> None:
        if faulty.any():
            row = faulty.arg_true()[0]
            cell = str(self.rows[column][row])[:40]
            raise self.error(self.rows["line"][row], f"{column} is {cell!r}, which {fault}")


@lru_cache(maxsize=4096)
def spelling_key(text: str) -> str:
    """Reduce a name to what stays the same however it is typed."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def tidy(cells: pl.Expr) -> pl.Expr:
    """Cells as text without stray spaces, null if empty.

    An id that was saved as 7.0 is 7 again, and one that was saved as 203 086 is 203086.
    """
    text = cells.cast(pl.String).str.normalize("NFC").str.replace_all(r"\s+", " ").str.strip_chars()
    plain = text.str.replace_all(r"[ '’.,](\d{3})", "${1}")
    text = pl.when(text.str.contains(GROUPED_ID)).then(plain).otherwise(text)
    return text.str.replace(r"^(\d+)[.,]0+$", "${1}").replace("", None)


def _bare(cells: pl.Series) -> pl.Series:
    """Numbers without the spaces and apostrophes that some group their thousands by."""
    text = cells.str.replace_all(r"[\s'’](\d{3}|%)", "${1}").str.strip_chars()
    return text.str.replace("−", "-", literal=True)


def _grouped(mark: str) -> str:
    return rf"^[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+"


def _grouping(text: pl.Series) -> str | None:
    """The mark that can only be between thousands, as in 1,234,567 or 1,234.5."""
    for mark, other in OTHER_MARK.items():
        if text.str.contains(_grouped(mark) + rf"([{mark}]\d{{3}}|[{other}]\d+)$").any():
            return mark
    return None


def _decimal_marks(text: pl.Series) -> set[str]:
    if grouping := _grouping(text):
        return {OTHER_MARK[grouping]}
    plain = text.filter(~text.str.contains(EITHER_WAY))
    return {mark for mark in OTHER_MARK if plain.str.contains(rf"^[-+]?\d*[{mark}]\d+%?$").any()}


def _finite(values: pl.Series) -> pl.Series:
    finite = values.is_finite()
    return values if finite.all() else values.set(~finite.fill_null(True), None)
