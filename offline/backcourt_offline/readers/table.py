"""The one table reader: CSV as people save it, gzipped or not, and Parquet.

Finding the header is apart from parsing rows, so a growing file can be parsed piece by piece.
"""

import csv
import gzip
import io
import re
import unicodedata
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from backcourt_models.errors import InputError

MAX_BYTES = 4 << 30
"""Of one file, unpacked. A match's export with every column is about 0.2 GB."""
HEAD_BYTES = 1 << 16
"""A file is told by this much of its beginning."""
TITLE_LINES = 50
"""The most lines above a header."""
SEPARATORS = ";,\t|"
NO_NUMBER = ["", "-", "na", "n/a", "#n/a", "#nv", "nan", "none", "null"]


@dataclass(frozen=True, eq=False)
class Layout:
    """One kind of table."""

    name: str
    columns: Mapping[str, tuple[str, ...]]
    """Our name for each column, and its spellings in order of preference."""
    marks: tuple[str, ...]
    """The columns that make a table one of this kind."""


@dataclass(frozen=True)
class Table:
    """Rows under a layout's names, with their `line`. A CSV's cells are text, as written."""

    path: Path
    rows: pl.DataFrame

    def error(self, line: int, cause: str) -> InputError:
        """Describe a fault in one row."""
        return InputError(f"{self.path}, line {line}: {cause}")

    def numbers(self, column: str) -> pl.Series:
        """Return a column as floats, null where empty. Raises InputError for any other text."""
        cells = self.rows[column]
        if cells.dtype != pl.String and not cells.dtype.is_numeric() and cells.count():
            raise InputError(f"{self.path}: {column} holds {cells.dtype} values, not numbers")
        values = cells.cast(pl.Float64, strict=False)
        if values.null_count() > cells.null_count():
            text = cells.str.strip_chars().str.replace_many([",", "−"], [".", "-"])
            values = text.cast(pl.Float64, strict=False)
            unread = values.is_null() & ~text.str.to_lowercase().is_in(NO_NUMBER)
            if unread.any():
                row = unread.arg_true()[0]
                cause = f"{column} is {cells[row][:40]!r}, which is not a number"
                raise self.error(self.rows["line"][row], cause)
        return values.set(~values.is_finite().fill_null(True), None)

    def times(self, column: str) -> pl.Series:
        """Return a column of whole milliseconds. Raises InputError where a row has none."""
        values = self.numbers(column)
        unusable = (values.abs() > 2**53).fill_null(True)
        if unusable.any():
            line = self.rows["line"][unusable.arg_true()[0]]
            raise self.error(line, f"{column} is not a time in milliseconds")
        if (values.abs() < 1000).all() and (
            doubtful := self.rows[column].cast(pl.String).str.contains(r"[.,](\d{3}|\d*[1-9])")
        ).any():
            row = doubtful.arg_true()[0]
            cause = f"{column} is {self.rows[column][row]!r}, which may be seconds or thousands"
            raise self.error(self.rows["line"][row], f"{cause}: write whole milliseconds")
        return values.round().cast(pl.Int64)

    def texts(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Yield each row's line and its cells that are not empty. For small tables."""
        for row in self.rows.select("line", tidy(pl.exclude("line"))).iter_rows(named=True):
            yield row.pop("line"), {column: cell for column, cell in row.items() if cell}


@dataclass(frozen=True)
class Header:
    """Where a file keeps a layout's columns."""

    path: Path
    layout: Layout
    cells: tuple[str, ...]
    separator: str | None = None
    """None for Parquet."""
    line: int = 0
    offset: int = 0
    """Bytes before the first row."""
    newline: str = "\n"

    @property
    def places(self) -> dict[str, list[int]]:
        """The cells that hold each column: several if the table is wide."""
        keys = [spelling_key(re.sub(r"\.\d+$", "", cell)) for cell in self.cells]
        places: dict[str, list[int]] = {}
        for column, spellings in self.layout.columns.items():
            for wanted in map(spelling_key, spellings):
                if wanted in keys:
                    places.setdefault(column, [i for i, key in enumerate(keys) if key == wanted])
        return places

    def read(self) -> Table:
        """Read the whole file. Raises InputError if it is damaged or too large."""
        if self.separator is None:
            with _naming_faults(self.path):
                return self._table(pl.scan_parquet(self.path, glob=False), first_line=1)
        body = read_bytes(self.path, MAX_BYTES, offset=self.offset, prefix=self._own_header())
        last = body[body.rfind(self.newline.encode()) + 1 :]
        needed = max(self.places[mark][-1] for mark in self.layout.marks)
        if last.strip() and last.count(self.separator.encode()) < needed:
            raise InputError(f"{self.path}: the file is cut off in its last row")
        return self._parse(body, self.line + 1)

    def parse(self, lines: bytes, first_line: int) -> Table:
        """Read some whole lines from below the header of a CSV file."""
        return self._parse(self._own_header() + lines, first_line)

    def _own_header(self) -> bytes:
        # Unique names, and one more than the file has, to catch rows that spill over.
        names = map(str, range(len(self.cells) + 1))
        return (str(self.separator).join(names) + self.newline).encode()

    def _parse(self, body: bytes, first_line: int) -> Table:
        with _naming_faults(self.path):
            cells = pl.scan_csv(
                body,
                separator=str(self.separator),
                eol_char=self.newline,
                infer_schema=False,
                truncate_ragged_lines=True,
            )
            return self._table(cells, first_line)

    def _table(self, source: pl.LazyFrame, first_line: int) -> Table:
        places, names = self.places, source.collect_schema().names()
        used = {names[place] for found in places.values() for place in found}
        spill = names[len(self.cells) :]
        cells = source.select(*used, *spill).collect().with_row_index("line", first_line)
        for name in spill:
            over = cells.filter(pl.col(name).str.strip_chars() != "")["line"]
            if len(over):
                raise InputError(
                    f"{self.path}, line {over[0]}: more cells than the header has; a cell that "
                    f"holds {self.separator!r}, such as a decimal comma, needs quotes"
                )
        rows = pl.concat(
            [
                cells.select("line", **{column: names[at] for column, at in block.items()})
                for block in self._blocks()
            ],
            how="vertical_relaxed",
        )
        # Empty rows, and the header again where two files were joined, have no real first mark.
        mark = self.layout.marks[0]
        if rows[mark].dtype == pl.String:
            title = self.cells[places[mark][0]]
            blank = pl.all_horizontal(tidy(pl.exclude("line")).is_null())
            suspects = rows.filter(pl.col(mark).is_null() | (pl.col(mark) < "!"))
            empty = suspects.filter(blank)["line"].implode()
            unwanted = pl.col(mark).eq_missing(title) | pl.col("line").is_in(empty)
        else:
            unwanted = pl.all_horizontal(pl.exclude("line").is_null())
        return Table(self.path, rows.filter(~unwanted))

    def _blocks(self) -> list[dict[str, int]]:
        """Split a wide table into one set of columns per sensor. Single columns are in all."""
        places = self.places
        count = len(places[self.layout.marks[-1]])
        for column, found in places.items():
            if len(found) not in (1, count):
                raise InputError(f"{self.path}: the header has {len(found)} columns for {column}")
        return [
            {column: found[block % len(found)] for column, found in places.items()}
            for block in range(count)
        ]


def spelling_key(text: str) -> str:
    """Reduce a name to what stays the same however it is typed."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def tidy(cells: pl.Expr) -> pl.Expr:
    """Cells as text without stray spaces, null if empty. An id saved as 7.0 is 7 again."""
    text = cells.cast(pl.String).str.normalize("NFC").str.replace_all(r"\s+", " ").str.strip_chars()
    return text.str.replace(r"^(\d+)[.,]0+$", "${1}").replace("", None)


def find_header(path: Path, *layouts: Layout) -> Header | None:
    """Return the header of the first layout that the file has, if any."""
    for header in _candidates(path, layouts):
        if header.places.keys() >= set(header.layout.marks):
            return header
    return None


def require_header(path: Path, layout: Layout) -> Header:
    """Return the file's header, or raise InputError saying what it lacks."""
    if header := find_header(path, layout):
        return header
    candidates = [header.places for header in _candidates(path, [layout])]
    if not candidates:
        raise InputError(f"{path}: the file is empty")
    found = max(candidates, key=len)
    lacking = (
        " or ".join(map(repr, layout.columns[m][:2])) for m in layout.marks if m not in found
    )
    raise InputError(f"{path}: not a table of {layout.name}: no column {', no '.join(lacking)}")


def read_head(path: Path) -> bytes:
    """Return the beginning of a file, unpacked."""
    with _opened(path) as file:
        return file.read(HEAD_BYTES)


def read_bytes(path: Path, limit: int, *, offset: int = 0, prefix: bytes = b"") -> bytes:
    """Return `prefix` and a file from `offset` on, unpacked. Raises InputError past `limit`."""
    content = io.BytesIO()
    content.write(prefix)
    size = path.stat().st_size
    with _opened(path) as file:
        file.seek(offset)
        while size <= limit and (chunk := file.read(1 << 20)):
            content.write(chunk)
            size = content.tell()
    if size > limit:
        raise InputError(f"{path}: larger than the limit of {limit >> 20} MB")
    return content.getvalue()


def _candidates(path: Path, layouts: Sequence[Layout]) -> Iterator[Header]:
    head = read_head(path)
    if head.startswith(b"PAR1"):
        with _naming_faults(path):
            names = tuple(pl.scan_parquet(path, glob=False).collect_schema())
        yield from (Header(path, layout, names) for layout in layouts)
        return
    offset = 0
    for number, line in enumerate(head.splitlines(keepends=True)[:TITLE_LINES], start=1):
        offset += len(line)
        # One of Kinexon's names has commas in brackets, and no quotes.
        text = re.sub(r"\([a-z ]+(,[a-z ]+)+\)", "", line.decode("utf-8-sig", "replace"))
        for separator in SEPARATORS:
            cells = tuple(next(csv.reader([text], delimiter=separator)))
            for layout in layouts:
                header = Header(path, layout, cells, separator, number, offset)
                if "\0" in text and len(header.places) >= len(layout.marks):
                    raise _not_utf8(path)
                yield replace(header, newline="\r") if line.endswith(b"\r") else header


def _not_utf8(path: Path) -> InputError:
    return InputError(f"{path}: the text is not UTF-8; save it as 'CSV UTF-8'")


@contextmanager
def _opened(path: Path) -> Iterator[io.BufferedIOBase]:
    with _naming_faults(path), path.open("rb") as file:
        yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file


@contextmanager
def _naming_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        cause = str(error).partition("\n")[0][:200]
        if "utf-8" in cause.lower():
            raise _not_utf8(path) from None
        raise InputError(f"{path}: damaged, cut off or with a stray quote ({cause})") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
