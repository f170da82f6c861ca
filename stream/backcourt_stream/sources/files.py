"""Finds the files of a match, and tells by their content which is which."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from backcourt_models.errors import InputError
from backcourt_stream.sources.events.datacore import DATACORE, read_datacore
from backcourt_stream.sources.events.kinexon_shots import KINEXON_SHOTS
from backcourt_stream.sources.events.lineups import LINEUP, TeamSheet, read_lineup_table
from backcourt_stream.sources.events.paging import is_paged, read_pages
from backcourt_stream.sources.events.scout_log import ScoutLog, joined
from backcourt_stream.sources.events.sportradar import TIMELINE, is_sportradar, read_sportradar
from backcourt_stream.sources.events.tables import EVENTS
from backcourt_stream.sources.file_kinds import (
    EVENT_READERS,
    json_kind,
    shares_columns,
    table_kind,
)
from backcourt_stream.sources.positions.eigd import is_clip
from backcourt_stream.sources.positions.tables import POSITIONS
from backcourt_stream.sources.tables.content import UTF8
from backcourt_stream.sources.tables.entries import json_head, json_layout, read_entries, read_json
from backcourt_stream.sources.tables.table import Header, Layout, Table, require_header

__all__ = ["EVENT_READERS", "MatchFiles", "find_matches", "read_events", "read_lineups"]

MAX_LOG_BYTES = 64 << 20
"""The limit for a table of events or line-ups. A season's events are about 30 MB."""
READABLE = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".gz", ".xlsx", ".xls", ".parquet")
DOCUMENTS = (".html", ".htm", ".md", ".js", ".py", ".r", ".ipynb", ".sql")
"""Reports and scripts, in which a line such as `f(t, x, y, z)` would pass for a header."""
SCORING = ("truth.json", "labels.csv", "plays.csv")
"""The files of labels, which only `evaluate` reads."""
EVENTS_NAME = re.compile(r"events?|timeline|scout|ereignisse|play.?by.?play|pbp")
LINEUP_NAME = re.compile(r"line.?ups?|aufstellung")
ORDINAL = re.compile(r"\d(st|nd)?|first|second|erste|zweite")
POSITIONS_NAME = re.compile(r"positions?|positionen|tracking")


@dataclass
class MatchFiles:
    """The files of one match, or of several if the positions have a `match` column."""

    path: Path
    name: str
    positions: list[Header] = field(default_factory=list)
    """Empty if `path` is an EIGD-H clip."""
    events: list[Path] = field(default_factory=list)
    lineups: list[Path] = field(default_factory=list)
    unread: list[Path] = field(default_factory=list)
    """Tables and JSON files in the folder that are of no known kind."""


def find_matches(path: Path, encoding: str = UTF8) -> list[MatchFiles]:
    """Look at a positions file, a match's folder, or a folder of such folders."""
    if not path.is_dir():
        name = Path(path.name.removesuffix(".gz")).stem
        if is_clip(path):
            return [MatchFiles(path, name)]
        if json_head(path):
            raise InputError(f"{path}: JSON holds no positions; events go after --events")
        return [MatchFiles(path, name, [require_header(path, POSITIONS, encoding=encoding)])]
    if (own := _sort_folder(path, encoding)).positions:
        return [own]
    if clips := [entry for entry in _entries(path) if entry.is_file() and is_clip(entry)]:
        return [MatchFiles(clip, clip.stem) for clip in clips]
    inner = [_sort_folder(entry, encoding) for entry in _entries(path) if entry.is_dir()]
    for files in inner:
        if not files.positions and (files.events or files.lineups):
            raise _no_positions(files.path)
    if matches := [files for files in inner if files.positions]:
        return matches
    raise _no_positions(path)


def match_paths(path: Path, encoding: str = UTF8) -> list[Path]:
    """Return the path of each match that `find_matches` finds, and of each that it stumbles on."""

    def may_be_match(folder: Path) -> bool:
        try:
            files = _sort_folder(folder, encoding)
        except InputError, OSError:
            return True
        return bool(files.positions or files.events or files.lineups)

    try:
        return [files.path for files in find_matches(path, encoding)]
    except InputError, OSError:
        folders = filter(Path.is_dir, _entries(path)) if path.is_dir() else ()
        return list(filter(may_be_match, folders)) or [path]


def read_events(path: Path, encoding: str = UTF8) -> dict[str | None, ScoutLog]:
    """Read a file of events, by match. One that names no match has the key None."""
    return read_event_files([path], encoding)


def read_event_files(paths: list[Path], encoding: str = UTF8) -> dict[str | None, ScoutLog]:
    """Do as `read_events` does, for files that hold the halves of a match or pages of an answer."""
    if all(json_layout(path, DATACORE) for path in paths) and any(map(is_paged, paths)):
        return read_datacore(read_pages(paths))
    parts = [_read_part(path, encoding) for path in paths]
    return {key: joined([p[key] for p in parts if key in p]) for part in parts for key in part}


def _read_part(path: Path, encoding: str) -> dict[str | None, ScoutLog]:
    if not is_sportradar(path):
        layout, table = _read_log(path, list(EVENT_READERS), encoding)
        return EVENT_READERS[layout](table)
    log, _ = read_sportradar(path)
    if log is None:
        raise InputError(f"{path}: no 'timeline' in it")
    return {None: log}


def read_lineups(path: Path, encoding: str = UTF8) -> dict[str | None, TeamSheet]:
    """Read a file of line-ups, by match. One that names no match has the key None."""
    if not is_sportradar(path):
        return read_lineup_table(_read_log(path, [LINEUP], encoding)[1])
    _, sheet = read_sportradar(path)
    if sheet is None:
        raise InputError(f"{path}: no 'lineups' in it")
    return {None: sheet}


def _read_log(path: Path, layouts: list[Layout], encoding: str) -> tuple[Layout, Table]:
    """Read a table, or JSON as one. A fault is described in terms of the last layout, ours."""
    if json_head(path) or (path.suffix.lower() == ".json" and path.stat().st_size):
        if layout := json_layout(path, *layouts):
            return layout, read_entries(path, layout)
        read_json(path)
        raise InputError(f"{path}: JSON, but not {layouts[-1].name} in a shape that is read")
    header = require_header(path, *layouts, encoding=encoding)
    return header.layout, header.read(MAX_LOG_BYTES)


def _sort_folder(folder: Path, encoding: str) -> MatchFiles:
    files = MatchFiles(folder, folder.resolve().name if folder.name in ("", "..") else folder.name)
    held: dict[Layout | None, list[Path]] = defaultdict(list)
    for path in filter(Path.is_file, _entries(folder)):
        if path.suffix.lower() in DOCUMENTS or path.name in SCORING:
            continue
        if is_sportradar(path):
            log, sheet = read_sportradar(path)
            held[TIMELINE] += [path] if log else []
            held[LINEUP] += [path] if sheet else []
            held[None] += [] if log or sheet else [path]
        elif json_head(path):
            held[json_kind(path)].append(path)
        elif header := table_kind(path, encoding):
            held[header.layout].append(path)
            files.positions += [header] if header.layout is POSITIONS else []
        else:
            held[None].append(path)
    # A scout sees how a shot was missed and who took it, so he outranks Kinexon's detector.
    files.events = held[TIMELINE] + held[DATACORE] + held[EVENTS] or held[KINEXON_SHOTS]
    files.lineups = held[LINEUP]
    files.unread = [path for path in held[None] if path.suffix.lower() in READABLE]
    # A file whose name says what it should be is read, so that its fault is reported.
    files.events = files.events or [p for p in files.unread if _is_named(p, EVENTS_NAME)][:1]
    files.lineups = files.lineups or [p for p in files.unread if _is_named(p, LINEUP_NAME)][:1]
    for path in files.unread:
        if _is_named(path, POSITIONS_NAME) or any(
            _alike(path, half.path) or shares_columns(path, half, encoding)
            for half in files.positions[:1]
        ):
            require_header(path, POSITIONS, encoding=encoding)
    files.unread = [path for path in files.unread if path not in files.events + files.lineups]
    return files


def _is_named(path: Path, pattern: re.Pattern[str]) -> bool:
    """Return whether the name is such a word, with nothing but a date or a number beside it."""
    return bool(pattern.fullmatch(path.name.partition(".")[0].lower().strip("0123456789 _-()")))


def _alike(one: Path, other: Path) -> bool:
    """Return whether two files are named as the halves of one export are."""
    return ORDINAL.sub("", one.name.lower()) == ORDINAL.sub("", other.name.lower())


def _entries(folder: Path) -> Iterator[Path]:
    """Yield a folder's entries, except hidden files and a spreadsheet's lock files."""
    return (entry for entry in sorted(folder.iterdir()) if not entry.name.startswith((".", "~$")))


def _no_positions(folder: Path) -> InputError:
    return InputError(
        f"{folder}: no positions in this folder: no table has the columns 't_ms', 'x' and 'y', "
        "or 'ts in ms', 'x in m' and 'y in m'"
    )
