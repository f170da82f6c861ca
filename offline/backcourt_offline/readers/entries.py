"""A vendor's JSON as a table, so that it and its CSV export share one reader.

Envelopes differ between an API's answer, a saved stream and a script's dump, so entries are
taken wherever they stand: in a list, under any key, or one a line.
"""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
import polars as pl

from backcourt_models.errors import InputError
from backcourt_offline.readers.cells import Table, spelling_key
from backcourt_offline.readers.content import read_bytes, read_head
from backcourt_offline.readers.table import Layout

MAX_BYTES = 64 << 20
"""Of a JSON file. A match's events are under 1 MB."""
MAX_DEPTH = 6
"""Entries lie no deeper than this in an envelope."""
WRAPPERS = ("data", "options")
"""DataCore keeps an event's fields in the first, and some of those in the second."""


def json_head(path: Path) -> bytes:
    """Return the beginning of a JSON file. For any other, and the simulator's truth, nothing."""
    head = read_head(path).removeprefix(codecs.BOM_UTF8).lstrip()
    is_json = re.match(rb'\{\s*("|\}|$)|\[\s*([{\[\]]|$)', head)
    return head if is_json and b'"backcourt-truth"' not in head else b""


def json_bytes(path: Path) -> bytes:
    """Return a JSON file's text. Raises InputError past the limit."""
    return read_bytes(path, MAX_BYTES).removeprefix(codecs.BOM_UTF8)


def json_layout(path: Path, *layouts: Layout) -> Layout | None:
    """Return the first layout whose marks are keys near the beginning of a JSON file."""
    keys = {spelling_key(key.decode()) for key in re.findall(rb'"([\w ]+)"\s*:', json_head(path))}
    for layout in layouts:
        if all(keys & set(map(spelling_key, layout.columns[mark])) for mark in layout.marks):
            return layout
    return None


def read_entries(path: Path, layout: Layout) -> Table:
    """Read every object that has one of the layout's marks. Raises InputError if it is damaged."""
    content = json_bytes(path)
    one_a_line = re.match(rb"\s*\{[^\n]*\}\s*\n\s*\{", content)
    decoder = msgspec.json.Decoder()
    try:
        document = decoder.decode_lines(content) if one_a_line else decoder.decode(content)
    except UnicodeDecodeError:
        raise InputError(f"{path}: the text is not UTF-8, as JSON must be") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: damaged or cut off ({error})") from None
    keys = {column: list(map(spelling_key, names)) for column, names in layout.columns.items()}
    marks = {key for mark in layout.marks for key in keys[mark]}
    rows = [
        [next((entry[key] for key in own if key in entry), None) for own in keys.values()]
        for entry in _entries(document, marks, MAX_DEPTH)
    ]
    cells = pl.DataFrame(rows, dict.fromkeys(keys, pl.String), orient="row")
    return Table(path, cells.with_row_index("line", 1), row_name="entry")


def _entries(node: object, marks: set[str], depth: int) -> Iterator[dict[str, str]]:
    if isinstance(node, dict):
        if marks & (fields := _fields(node, len(WRAPPERS))).keys():
            yield fields
            return
        node = list(node.values())
    if isinstance(node, list) and depth:
        for inner in node:
            yield from _entries(inner, marks, depth - 1)


def _fields(node: dict[str, object], depth: int) -> dict[str, str]:
    fields = {
        spelling_key(key): str(value)
        for key, value in node.items()
        if isinstance(value, str | int | float)
    }
    for wrapper in WRAPPERS:
        if depth and isinstance(inner := node.get(wrapper), dict):
            fields |= _fields(inner, depth - 1)
    return fields
