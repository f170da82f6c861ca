"""A vendor's JSON as a table, so that it and its CSV export share one reader.

Envelopes differ between an API's answer, a saved stream and a script's dump, so entries are
taken wherever they stand: in a list, under any key, or one a line.
"""

import codecs
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import msgspec
import polars as pl

from backcourt_models.errors import InputError
from backcourt_stream.sources.tables.cells import Table, spelling_key
from backcourt_stream.sources.tables.content import read_bytes, read_chunks, read_head
from backcourt_stream.sources.tables.table import Layout

MAX_BYTES = 64 << 20
"""The largest JSON file. A match's events are under 1 MB."""
MAX_DEPTH = 6
"""Entries lie no deeper than this in an envelope."""
WRAPPERS = ("data", "options")
"""DataCore keeps an event's fields in the first, and some of those in the second."""


def json_head(path: Path) -> bytes:
    """Return the beginning of a JSON file. For any other, and the simulator's truth, nothing."""
    head = read_head(path).removeprefix(codecs.BOM_UTF8).lstrip()
    is_json = re.match(rb'\{\s*("|\}|$)|\[\s*([{\[\]]|$)', head)
    return head if is_json and b'"backcourt-truth"' not in head else b""


def json_layout(path: Path, *layouts: Layout) -> Layout | None:
    """Return the first layout whose required columns are keys in a JSON file's beginning."""
    start = next(read_chunks(path, sys.maxsize), b"") if json_head(path) else b""
    keys = {spelling_key(key.decode()) for key in set(re.findall(rb'"([\w ]+)"\s*:', start))}
    fitting = (
        each for each in layouts if all(keys & set(each.keys[column]) for column in each.required)
    )
    return next(fitting, None)


def read_json(path: Path) -> object:
    """Read one document, or a list of them from one a line. Raises InputError if it is damaged."""
    if not json_head(path):
        raise InputError(f"{path}: not JSON, which is UTF-8 and begins with {{ or [")
    content = read_bytes(path, MAX_BYTES).removeprefix(codecs.BOM_UTF8)
    one_a_line = re.match(rb"\s*\{[^\n]*\}\s*\n\s*\{", content)
    decoder = msgspec.json.Decoder()
    try:
        return decoder.decode_lines(content) if one_a_line else decoder.decode(content)
    except UnicodeDecodeError:
        raise InputError(f"{path}: the text is not UTF-8, as JSON must be") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: damaged or cut off ({error})") from None


def read_entries(path: Path, layout: Layout) -> Table:
    """Read every object that has one of the required columns. Raises InputError for damage."""
    required = {key for column in layout.required for key in layout.keys[column]}
    entries = list(_entries(read_json(path), required, MAX_DEPTH))
    rows = [
        [next((entry[key] for key in own if key in entry), None) for own in layout.keys.values()]
        for entry in entries
    ]
    cells = pl.DataFrame(rows, dict.fromkeys(layout.keys, pl.String), orient="row")
    used = {key for entry in entries for key in entry}
    titles = {
        column: title
        for column, names in layout.columns.items()
        for title in reversed(names)
        if spelling_key(title) in used
    }
    return Table(path, cells.with_row_index("line", 1), row_name="entry", titles=titles)


def _entries(node: object, required: set[str], depth: int) -> Iterator[dict[str, str]]:
    if isinstance(node, dict):
        if required & (fields := _fields(node, len(WRAPPERS))).keys():
            yield fields
            return
        node = list(node.values())
    if isinstance(node, list) and depth:
        for inner in node:
            yield from _entries(inner, required, depth - 1)


def _fields(node: dict[str, object], depth: int) -> dict[str, str]:
    fields = {
        spelling_key(key): str(value)
        for key, value in node.items()
        if isinstance(value, str | int | float)
    }
    for key, inner in node.items():
        if depth and isinstance(inner, dict):  # as a flattened table has it: scorer.id
            prefix = "" if key in WRAPPERS else spelling_key(key)
            fields |= {prefix + name: value for name, value in _fields(inner, depth - 1).items()}
    return fields
