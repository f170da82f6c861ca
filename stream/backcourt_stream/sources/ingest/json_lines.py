"""Reads positions that come as JSON, one message a line, as the table that a CSV file would be."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from backcourt_models.errors import InputError
from backcourt_stream.sources.positions.tables import POSITIONS
from backcourt_stream.sources.tables.table import Header, Table

MAX_DEPTH = 4
"""Rows lie no deeper than this in a message."""
KEY = re.compile(r'\{\s*"[^"\n]+"\s*:')
MESSAGE = re.compile(r"(\[\s*)?\{.*")
"""A client may print something before each message, such as its topic."""

type Row = dict[str, str | None]

# Numbers stay as they were written, so that they mean what they would in a CSV file.
_decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None).decode


@dataclass
class JsonLines:
    """It takes the place of a file's `Header`. Each line has its own keys."""

    path: Path
    codec: str
    newline: str
    line = offset = 0
    _has_places: bool = False
    """Whether any row has had x and y. From then on, one without them is of an unseen object."""

    def parse(self, lines: bytes, first_line: int) -> Table:
        """Read some whole lines, as UTF-8. Raises InputError if any is unreadable."""
        by_keys: dict[tuple[str, ...], list[tuple[object, ...]]] = defaultdict(list)
        number = first_line
        try:
            for number, line in enumerate(lines.decode().split(self.newline), first_line):
                if message := MESSAGE.search(line):
                    for row in _rows(_decode(message[0].rstrip(", \r")), "", MAX_DEPTH):
                        by_keys[tuple(row)].append((number, *row.values()))
                elif line.strip("\ufeff[], \t\r"):
                    raise ValueError
            tables = [self._table(keys, rows) for keys, rows in by_keys.items()]
        except ValueError, RecursionError:
            cause = "not JSON in UTF-8 with one whole message a line"
            raise InputError(f"{self.path}, line {number}: {cause}") from None
        units = {(c, t.titles[c]) for t in tables for c in POSITIONS.required if c in t.titles}
        if len(units) > len(titles := dict(units)):  # The caller then reads fewer lines at once.
            raise InputError(f"{self.path}, line {number}: a time or a place has two names")
        columns = dict.fromkeys((*POSITIONS.required, "team", "player"), pl.String)
        empty = pl.DataFrame(schema={"line": pl.Int64, **columns})
        rows = pl.concat([empty, *(table.rows for table in tables)], how="diagonal")
        return Table(self.path, rows.sort("line", maintain_order=True), titles=titles)

    def _table(self, keys: tuple[str, ...], rows: list[tuple[object, ...]]) -> Table:
        """Put rows that have the same keys under the readers' names."""
        header = Header(self.path, POSITIONS, keys)
        lines, *cells = zip(*rows, strict=True)
        columns = {name: cells[places[0]] for name, places in header.places.items()}
        if columns.keys().isdisjoint(("player", "sensor", "name", "number")) and "id" in columns:
            columns["player"] = columns.pop("id")
        self._has_places |= columns.keys() >= {"x", "y"}
        for names in ("t_ms",), ("x",), ("y",), ("team",), ("player", "sensor", "name", "number"):
            is_unseen = self._has_places and names[0] in ("x", "y")
            if columns.keys().isdisjoint(names) and not is_unseen:
                known = " or ".join(map(repr, POSITIONS.columns[names[0]][:2]))
                raise InputError(f"{self.path}, line {lines[0]}: no key {known}")
        frame = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
        return Table(self.path, frame.with_columns(line=pl.Series(lines)), titles=header.titles)


def _rows(node: object, prefix: str, depth: int) -> Iterator[Row]:
    """Yield the rows of a message. Those in a list share the keys of the objects around it."""
    if isinstance(node, list) and depth:
        for inner in node:
            yield from _rows(inner, "", depth - 1)
    elif isinstance(node, dict) and depth:
        shared: Row = {}
        listed: list[Row] = []
        for key, value in node.items():
            if value is None or isinstance(value, str):
                shared[prefix + key] = value
            elif len(rows := list(_rows(value, f"{prefix}{key}.", depth - 1))) == 1 and isinstance(
                value, dict
            ):
                shared |= rows[0]
            else:
                listed += rows
        yield from (shared | row for row in listed or [{}])
