"""The one table reader: CSV as people save it, gzipped or not, Excel workbooks and Parquet.

Finding the header is apart from parsing rows, so a growing file can be parsed piece by piece.
"""

import codecs
import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path

import polars as pl

from backcourt_models.errors import InputError
from backcourt_stream.sources.tables.cells import Table, spelling_key, tidy
from backcourt_stream.sources.tables.content import (
    HEAD_BYTES,
    UTF8,
    codec_of,
    naming_faults,
    read_bytes,
    read_head,
    read_sheets,
    wrong_encoding,
)
from backcourt_stream.sources.tables.header import Header, Layout

__all__ = [
    "HEAD_BYTES",
    "Header",
    "Layout",
    "Table",
    "find_header",
    "frame_header",
    "read_any_table",
    "read_bytes",
    "read_head",
    "require_header",
    "spelling_key",
    "tidy",
]

MAX_OPEN_BYTES = 64 << 20
"""The largest table of which every column is read. A league's athletes are under 1 MB."""
TITLE_LINES = 50
"""The most lines above a header."""
SEPARATORS = "\t;|,"
"""The comma is last, because it is also found in numbers and names."""
LINE = re.compile(r"[^\r\n]*(\r*\n|\r)|[^\r\n]+")
PARQUET, ZIP = b"PAR1", b"PK\x03\x04"
"""How these files begin. A workbook is a zip file."""
UTF16_START = re.compile(rb"\xff\xfe|\xfe\xff|([\t-~]\0){4}")


def find_header(path: Path, *layouts: Layout, encoding: str = UTF8) -> Header | None:
    """Return the header of the first layout that the file has, if any.

    `encoding` is the value of `--encoding`. Raises InputError if several sheets fit.
    """
    return _first_complete(_candidates(path, layouts, encoding))


def require_header(path: Path, *layouts: Layout, encoding: str = UTF8) -> Header:
    """Return the file's header, or raise InputError saying what it lacks of the nearest layout."""
    if header := find_header(path, *layouts, encoding=encoding):
        return header
    _check_readable(path, encoding, f"a table of {layouts[-1].name}")
    candidates = _candidates(path, layouts, encoding)
    nearest = max(candidates, key=lambda h: (len(h.places), layouts.index(h.layout)), default=None)
    raise _incomplete(nearest) if nearest else _no_rows(path)


def frame_header(frame: pl.DataFrame, layout: Layout) -> Header:
    """Take a data frame for a table. Raises InputError saying what it lacks."""
    header = Header(Path("the data frame"), layout, tuple(frame.columns), sheet=frame)
    if not _is_complete(header):
        raise _incomplete(header)
    return header


def read_any_table(path: Path, *, encoding: str = UTF8) -> Table:
    """Read a table whose columns are not known beforehand, under the names that the file gives.

    `Table.is_numeric` tells measures from labels, and `Table.amounts` reads them. Columns without
    a name are left out. Raises InputError if there is no table, or a name is used twice.
    """
    _check_readable(path, encoding, "a table")
    rows = [row for row in _candidates(path, [Layout("anything", {}, ())], encoding) if row.places]
    if not rows:
        raise _no_rows(path)
    rows.sort(key=lambda row: SEPARATORS.find(row.separator or "\t"))
    readings = groupby(rows, lambda row: (row.separator, row.sheet_name))
    header = next(filter(None, (_first_full_row(list(own)) for _, own in readings)), None)
    if header is None:
        raise InputError(f"{path}: not a table: no row of column names with rows of values below")
    if any("\udc80" <= letter <= "\udcff" for letter in "".join(header.cells)):
        raise wrong_encoding(path, header.codec)
    # Every table has a `line` of ours, and polars takes a name between ^ and $ for a pattern.
    names = [" ".join(cell.split()).lstrip("^*") for cell in header.cells]
    names = ["Line" if name == "line" else name for name in names]
    for name in filter(None, names):
        if names.count(name) > 1:
            hint = "" if _is_wordy(header) else ", so it seems to be a row of values: add headings"
            cause = f"the header has {names.count(name)} columns named {name!r}"
            raise InputError(f"{path}: {cause}{hint}")
    return replace(header, cells=tuple(names)).read(MAX_OPEN_BYTES)


def _first_full_row(rows: Sequence[Header]) -> Header | None:
    """Return the header among a file's first rows. A title above it fills few cells."""
    filled = [sum(bool(cell.strip()) for cell in row.cells) for row in rows]
    first = next(index for index, count in enumerate(filled) if 2 * count > max(filled))
    # A title and a date may fill most of a narrow table's width, but the header fills more.
    while (
        first + 1 < len(rows) and filled[first] < filled[first + 1] and _is_wordy(rows[first + 1])
    ):
        first += 1
    split = sum(len(row.cells) > 1 for row in rows[first:])
    return rows[first] if filled[first] > 1 and 2 * split > len(rows) - first else None


def _is_wordy(row: Header) -> bool:
    return all(re.search(r"[^\W\d]", cell) for cell in row.cells if cell.strip())


def _first_complete(candidates: Iterator[Header]) -> Header | None:
    complete = filter(_is_complete, candidates)
    first = next(complete, None)
    if first is None or first.sheet is None:
        return first
    for other in complete:
        if other.layout is first.layout and other.sheet_name != first.sheet_name:
            raise InputError(
                f"{first.path}: sheets {first.sheet_name!r} and {other.sheet_name!r} both hold "
                f"{first.layout.name}: join them, or hide one"
            )
    return first


def _is_complete(header: Header) -> bool:
    return header.places.keys() >= set(header.layout.required)


def _incomplete(header: Header) -> InputError:
    layout = header.layout
    lacking = ", no ".join(
        " or ".join(map(repr, layout.columns[column][:2]))
        for column in layout.required
        if column not in header.places
    )
    return InputError(f"{header.path}: not a table of {layout.name}: no column {lacking}")


def _check_readable(path: Path, encoding: str, wanted: str) -> None:
    """Raise InputError for a file that shows no columns because it is not text in this encoding."""
    codec, head = codec_of(path, encoding), read_head(path)
    if codec.startswith(("utf-16", "utf-32")) or head.startswith((PARQUET, ZIP)):
        return
    if UTF16_START.match(head):
        raise wrong_encoding(path, codec, "utf-16")
    if b"\0" in head:
        raise InputError(f"{path}: not {wanted}; save it as .xlsx or CSV, or unpack it")


def _no_rows(path: Path) -> InputError:
    if read_head(path).startswith(ZIP):
        return InputError(f"{path}: no table found in it; save it as .xlsx or CSV, or unpack it")
    return InputError(f"{path}: the file is empty")


def _candidates(path: Path, layouts: Sequence[Layout], encoding: str) -> Iterator[Header]:
    """Yield every row that could be the header, once for each layout."""
    head = read_head(path)
    if head.startswith(PARQUET):
        with naming_faults(path):
            names = tuple(pl.scan_parquet(path, glob=False).collect_schema())
        yield from (Header(path, layout, names) for layout in layouts)
    elif head.startswith(ZIP):
        for name, sheet in read_sheets(path).items():
            for line, row in enumerate(sheet.head(TITLE_LINES).rows(), start=1):
                cells, below = tuple(cell or "" for cell in row), sheet.slice(line)
                for layout in layouts:
                    yield Header(path, layout, cells, line=line, sheet=below, sheet_name=name)
    else:
        yield from _text_candidates(path, head, layouts, codec_of(path, encoding))


def _text_candidates(
    path: Path, head: bytes, layouts: Sequence[Layout], codec: str
) -> Iterator[Header]:
    try:  # the head may end within a letter, and what is no text at all is just no table
        text = codecs.getincrementaldecoder(codec)("surrogateescape").decode(head)
    except UnicodeError:
        raise wrong_encoding(path, codec, UTF8) from None
    for number, line in enumerate(islice(LINE.finditer(text), TITLE_LINES), start=1):
        offset = len(text[: line.end()].encode(codec, "surrogateescape"))
        newline = "\r" if line[0].endswith("\r") else "\n"
        # One of Kinexon's names has commas in brackets, and no quotes.
        names = re.sub(r"\(forward(,[a-z ]+)+\)", "", line[0], flags=re.I)
        names = re.sub("[\0\ufeff\udcfe\udcff]", "", names)  # These may show that it is UTF-16.
        for separator in SEPARATORS:
            cells = tuple(next(csv.reader([names], delimiter=separator, skipinitialspace=True)))
            for layout in layouts:
                header = Header(path, layout, cells, separator, number, offset, newline, codec)
                if "\0" in line[0] and layout.required and _is_complete(header):
                    raise wrong_encoding(path, codec, "utf-16")
                yield header
