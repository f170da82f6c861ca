"""DataCore answers a page at a time. One page must not be taken for the whole match."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from backcourt_models.errors import InputError
from backcourt_stream.sources.events.datacore import DATACORE
from backcourt_stream.sources.tables.cells import Table
from backcourt_stream.sources.tables.entries import MAX_DEPTH, read_entries, read_json

type Links = dict[str, object]


def is_paged(path: Path) -> bool:
    """Whether a JSON file holds an answer that has another page before or after it."""
    return any(links.get("next") or links.get("previous") for links in _pages(path))


def _pages(path: Path) -> list[Links]:
    """The `links` of each answer in a file. An answer without any is a page without neighbours."""
    return list(_links(read_json(path), MAX_DEPTH)) or [{}]


def _links(node: object, depth: int) -> Iterator[Links]:
    if isinstance(node, dict) and ("links" in node or isinstance(node.get("data"), list)):
        yield links if isinstance(links := node.get("links"), dict) else {}
    elif isinstance(node, dict | list) and depth:
        for inner in node.values() if isinstance(node, dict) else node:
            yield from _links(inner, depth - 1)


def read_pages(paths: Sequence[Path]) -> Table:
    """Read the files of one answer as one table. Raises InputError if a page is missing."""
    tables = [read_entries(path, DATACORE) for path in paths]
    rows = pl.concat([table.rows for table in tables])
    pages = [links for path in paths for links in _pages(path)]
    following, preceding = (
        [str(links[way]) for links in pages if links.get(way)] for way in ("next", "previous")
    )
    ahead, behind = _offsets(following), _offsets(preceding)
    # Pages are of one size, so the links to later ones count up evenly and reach past all others.
    skips = ahead and (max(ahead) != len(ahead) * min(ahead) or max(ahead) <= max(behind | {0}))
    if len(following) == len(pages) or len(preceding) == len(pages) or skips:
        raise InputError(
            f"{paths[-1]}: only part of the match: DataCore answers a page at a time, and its "
            "links.next or links.previous names a page that is missing. "
            "Save every page in the match's folder, or all in one "
            "file, or ask again with a higher limit"
        )
    return dataclasses.replace(tables[0], rows=rows)


def _offsets(links: list[str]) -> set[int]:
    return {int(offset) for link in links for offset in re.findall(r"offset=(\d{1,9})", link)}
