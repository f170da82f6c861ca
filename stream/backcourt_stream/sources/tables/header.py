"""A table's header, and reading the rows below it a piece at a time."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

import polars as pl

from backcourt_models.errors import InputError
from backcourt_stream.sources.tables.cells import Table, spelling_key
from backcourt_stream.sources.tables.content import (
    CHUNK_BYTES,
    MAX_ROWS,
    UTF8,
    as_utf8,
    naming_faults,
    read_chunks,
    scan_parquet,
)

MAX_BYTES = 4 << 30
"""The largest file, unpacked. A match's export with every column is about 0.2 GB."""
SHEET_ROWS = 1 << 20
"""The most rows that Excel opens, which are a little fewer than a match has."""
TYPED_ROWS = 1000
"""A longer table was written by a program, which leaves no row short."""
AFFIXES = re.compile(r"^(data\.|options\.)+|\.\d+$")
"""What pandas adds to a title: the keys around a flattened field, and a count if it repeats."""
PIECE_ROWS = 500_000
"""How many rows of a Parquet file or a workbook are read at once."""


@dataclass(frozen=True, eq=False)
class Layout:
    """One kind of table."""

    name: str
    columns: Mapping[str, tuple[str, ...]]
    """Our name for each column, and its spellings in order of preference."""
    required: tuple[str, ...]
    """A table is of this kind if it has all of these columns."""

    @cached_property
    def keys(self) -> dict[str, tuple[str, ...]]:
        """Each column's spellings, as they are compared."""
        return {column: tuple(map(spelling_key, names)) for column, names in self.columns.items()}

    @cached_property
    def every_key(self) -> set[str]:
        """The spellings of all columns."""
        return {key for keys in self.keys.values() for key in keys}


@dataclass(frozen=True)
class Header:
    """Where a file keeps a layout's columns."""

    path: Path
    layout: Layout
    cells: tuple[str, ...]
    separator: str | None = None
    """None unless the file is CSV."""
    line: int = 0
    offset: int = 0
    """Bytes before the first row."""
    newline: str = "\n"
    codec: str = UTF8
    sheet: pl.DataFrame | None = field(default=None, compare=False, repr=False)
    """The rows below the header, if the file is a workbook."""
    sheet_name: str = ""

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """The cells that hold each column: several if the table is wide."""
        if not self.layout.required:
            return {name: [place] for place, name in enumerate(self.cells) if name}
        keys = _keys(self.cells)
        places: dict[str, list[int]] = {}
        if present := self.layout.every_key.intersection(keys):
            for column, spellings in self.layout.keys.items():
                if wanted := next(filter(present.__contains__, spellings), None):
                    places[column] = [i for i, key in enumerate(keys) if key == wanted]
        return places

    @cached_property
    def titles(self) -> dict[str, str]:
        """What the file calls each column."""
        return {column: self.cells[found[0]] for column, found in self.places.items()}

    def read(self, limit: int | None = None) -> Table:
        """Read the whole file. Raises InputError if it is damaged or past `limit` bytes."""
        rows = pl.concat([piece.rows for piece in self.pieces(limit)])
        return Table(self.path, rows, self.separator, titles=self.titles)

    def pieces(self, limit: int | None = None) -> Iterator[Table]:
        """Do as `read` does, some rows at a time. There is always one piece, if an empty one."""
        if self.separator is None:
            source = scan_parquet(self.path) if self.sheet is None else self.sheet.lazy()
            with naming_faults(self.path):
                count = source.select(pl.len()).collect().item()
                self._check_whole(self.line + count)
                for first in range(0, max(count, 1), PIECE_ROWS):
                    yield self._table(source.slice(first, PIECE_ROWS), self.line + 1 + first)[0]
            return
        newline, rest, line, counted = self.newline.encode(), b"", self.line + 1, 0
        for chunk in self._body(limit or MAX_BYTES):
            cut = _end_of_rows(rest, chunk, newline)
            if cut:
                table, line = self._parse(line, rest, memoryview(chunk)[:cut])
                yield table
            rest = chunk[cut:] if cut else rest + chunk
            if len(rest) > CHUNK_BYTES:
                raise InputError(f"{self.path}, line {line}: no end to the row, or a stray quote")
            if line > MAX_ROWS // 10 and not counted:  # count the rest before memory goes on it
                counted = sum(each.count(newline) for each in self._body(limit or MAX_BYTES))
                if counted > MAX_ROWS:
                    raise InputError(f"{self.path}: more rows than the limit of {MAX_ROWS:,}")
        needed = max((self.places[column][-1] for column in self.layout.required), default=0)
        if line > TYPED_ROWS:
            needed = max(place for place, cell in enumerate(self.cells) if cell.strip())
        self._check_whole(line - (not rest.strip()))
        last = rest.rpartition(newline)[2]
        if last.strip() and last.count(self.separator.encode()) < needed:
            raise InputError(f"{self.path}: the file is cut off in its last row")
        yield self._parse(line, rest)[0]

    def parse(self, lines: bytes, first_line: int) -> Table:
        """Read some whole lines, as UTF-8, from below the header of a CSV file."""
        return self._parse(first_line, lines)[0]

    def _check_whole(self, last_line: int) -> None:
        if self.line and last_line == SHEET_ROWS:
            raise InputError(
                f"{self.path}: it ends at line {SHEET_ROWS:,}, where a spreadsheet cuts off a "
                "longer file: use the original export"
            )

    def _body(self, limit: int) -> Iterator[bytes]:
        """Yield what is below the header, as UTF-8."""
        if self.codec == UTF8:
            yield from read_chunks(self.path, limit, self.offset)
            return
        # From the very beginning, since a byte-order mark may stand there.
        chunks = as_utf8(self.path, read_chunks(self.path, limit), self.codec)
        yield from next(chunks).split(self.newline.encode(), self.line)[self.line :]
        yield from chunks

    def _parse(self, first_line: int, *lines: bytes | memoryview) -> tuple[Table, int]:
        # Unique names, and one more than the file has, to catch rows that spill over.
        names = str(self.separator).join(map(str, range(len(self.cells) + 1))) + self.newline
        with naming_faults(self.path):
            cells = pl.scan_csv(
                b"".join([names.encode(), *lines]),
                separator=str(self.separator),
                eol_char=self.newline,
                infer_schema=False,
                truncate_ragged_lines=True,
            )
            return self._table(cells, first_line)

    def _table(self, source: pl.LazyFrame, first_line: int) -> tuple[Table, int]:
        """Return the rows, and the number of the line after them."""
        places, names = self.places, source.collect_schema().names()
        used = {names[place] for found in places.values() for place in found}
        spill = names[len(self.cells) :]
        cells = source.select(*used, *spill).collect().with_row_index("line", first_line)
        if spill and cells[spill[0]].count():
            over = cells.filter(pl.col(spill[0]).str.strip_chars() != "")["line"]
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
        # This column shows an empty row, or the header again where two files were joined.
        first = (*self.layout.required, *places)[0]
        if rows[first].dtype != pl.String:
            rows = rows.filter(~pl.all_horizontal(pl.exclude("line").is_null()))
        elif rows[first].cast(pl.Int64, strict=False).has_nulls():  # whole times rule out both
            text = pl.exclude("line").cast(pl.String).str.strip_chars().fill_null("")
            suspects = rows.filter(pl.col(first).is_null() | (pl.col(first) < "!"))
            empty = suspects.filter(pl.all_horizontal(text == ""))["line"].implode()
            title = pl.col(first).eq_missing(self.cells[places[first][0]])
            rows = rows.filter(~(title | pl.col("line").is_in(empty)))
        return Table(self.path, rows, self.separator, titles=self.titles), first_line + len(cells)

    def _blocks(self) -> list[dict[str, int]]:
        """Split a wide table into one set of columns per sensor. Single columns are in all."""
        places = self.places
        count = len(places[self.layout.required[-1]]) if self.layout.required else 1
        for column, found in places.items():
            if len(found) not in (1, count):
                raise InputError(f"{self.path}: the header has {len(found)} columns for {column}")
        return [
            {column: found[block % len(found)] for column, found in places.items()}
            for block in range(count)
        ]


@lru_cache(maxsize=64)
def _keys(cells: tuple[str, ...]) -> list[str]:
    return [spelling_key(AFFIXES.sub("", cell)) for cell in cells]


def _end_of_rows(before: bytes, chunk: bytes, newline: bytes) -> int:
    """Return where a chunk's last whole row ends, or 0. A quoted cell may hold line breaks."""
    cut = chunk.rfind(newline) + 1
    quotes = before.count(b'"') + (chunk.count(b'"', 0, cut) if b'"' in chunk else 0)
    while cut and quotes % 2:
        earlier = chunk.rfind(newline, 0, cut - 1) + 1
        quotes, cut = quotes - chunk.count(b'"', earlier, cut), earlier
    return cut
