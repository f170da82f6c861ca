"""Reads duels from drills and matches, and the moments that coaches marked in them."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Unpack

from backcourt_models.errors import InputError
from backcourt_models.recording import Recording
from backcourt_offline.assessment.duels.drills import (
    DuelSet,
    find_sheet,
    looks_like_drills,
    read_drills,
)
from backcourt_offline.assessment.duels.duel import Duel
from backcourt_offline.assessment.duels.fitting import Mark
from backcourt_offline.assessment.duels.matches import find_duels
from backcourt_offline.distinct import distinct
from backcourt_stream.sources.files import MatchFiles
from backcourt_stream.sources.matches import ReadOptions, iter_sourced
from backcourt_stream.sources.tables.table import Layout, require_header, spelling_key

MARKS = Layout(
    "marked moments",
    {
        "drill": ("drill", "duel", "id"),
        "t2_ms": ("t2_ms",),
        "t3_ms": ("t3_ms",),
        "marker": ("marker", "coach"),
    },
    required=("drill", "t2_ms", "t3_ms"),
)
MOST_MARKERS = 8
"""The limit for the number of markers, since every pair of them is compared."""


def read_duels(
    paths: Sequence[Path], drills: Path | None = None, **reading: Unpack[ReadOptions]
) -> DuelSet:
    """Read sessions of drills, which have a drill sheet, and matches, which have none.

    Raises InputError, naming the file and the cause, for whatever is unreadable or ambiguous.
    """
    if drills and len(paths) > 1:
        raise InputError("--drills belongs to one session: put each sheet in its session's folder")
    found, encoding = DuelSet(), reading.get("encoding", "utf-8")
    sources = [(paths[0], drills)] if drills else [s for p in paths for s in _sessions(p, encoding)]
    for path, sheet in {path.resolve(): (path, sheet) for path, sheet in sources}.values():
        if sheet:
            session = read_drills(path, sheet, reading.get("units", "m"), encoding)
            found.duels += session.duels
            found.left_out += session.left_out
    matches = (_match(path, encoding, reading) for path, sheet in sources if not sheet)
    for _, match in distinct(chain.from_iterable(matches)):
        found.duels += find_duels(match)
    return found


def _match(
    path: Path, encoding: str, reading: ReadOptions
) -> Iterator[tuple[MatchFiles, Recording]]:
    """Read positions that have no drill sheet. If they are drills after all, the error says so."""
    try:
        yield from iter_sourced(path, **reading)
    except InputError:
        if not looks_like_drills(path, encoding):
            raise
        raise InputError(
            f"{path}: these look like drills, and their drill sheet is missing: add a table with "
            "the columns start_ms, end_ms, attacker and defender"
        ) from None


def _sessions(path: Path, encoding: str) -> Iterator[tuple[Path, Path | None]]:
    """Yield a path with its drill sheet or, if it is a folder of sessions, each of those."""
    sheet = find_sheet(path, encoding)
    inner = {} if sheet else {p: find_sheet(p, encoding) for p in sorted(path.glob("[!.]*/"))}
    yield from inner.items() if any(inner.values()) else [(path, sheet)]


def read_marks(path: Path, duels: Sequence[Duel], encoding: str = "utf-8") -> list[Mark]:
    """Read marked moments. Those of duels that are not among `duels` are passed over.

    Raises InputError for a moment outside its duel, in the wrong order, or marked twice.
    """
    table = require_header(path, MARKS, encoding=encoding).read()
    named: dict[str, list[int]] = {}
    for index, duel in enumerate(duels):
        named.setdefault(duel.id.casefold(), []).append(index)
    markers: dict[str, str] = {}
    marks: dict[tuple[int, str], Mark] = {}
    rows = zip(table.texts(), table.amounts("t2_ms"), table.amounts("t3_ms"), strict=True)
    for (line, cells), t2_ms, t3_ms in rows:
        times = [t for t in (t2_ms, t3_ms) if t is not None]
        name = cells.get("drill", "").casefold()
        candidates = named.get(name) or named.get(name.removeprefix("'"))  # as `--csv` guards it
        if not candidates or not times:
            continue
        if times != sorted(times):
            raise table.error(line, "t3_ms is before t2_ms")
        fitting = [i for i in candidates if all(_covers(duels[i], t) for t in times)]
        if len(fitting) > 1:
            raise table.error(
                line, f"several sessions have a drill {cells['drill']!r} at that time"
            )
        duel = duels[(fitting or candidates)[0]]
        if not fitting:
            span = f"{duel.start_ms} to {duel.time_ms(len(duel.attacker_path))} ms"
            raise table.error(line, f"a moment lies outside {duel.id!r}, which runs from {span}")
        marker = cells.get("marker", "Marker")
        marker = markers.setdefault(spelling_key(marker), marker)
        if len(markers) > MOST_MARKERS:
            raise table.error(line, f"more than {MOST_MARKERS} markers")
        if (fitting[0], marker) in marks:
            raise table.error(line, f"{marker!r} has marked {duel.id!r} before")
        t2_s, t3_s = (math.nan if t is None else (t - duel.start_ms) / 1000 for t in (t2_ms, t3_ms))
        marks[fitting[0], marker] = Mark(fitting[0], marker, t2_s, t3_s)
    if not marks:
        raise InputError(f"{path}: no row marks one of these duels")
    return list(marks.values())


def _covers(duel: Duel, t_ms: float) -> bool:
    return duel.start_ms <= t_ms <= duel.time_ms(len(duel.attacker_path))
