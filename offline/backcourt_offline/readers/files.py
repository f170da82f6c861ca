"""What a MATCH names: files told apart by their content."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from backcourt_models.errors import InputError
from backcourt_offline.readers.content import UTF8
from backcourt_offline.readers.datacore import DATACORE, read_datacore
from backcourt_offline.readers.eigd import is_clip
from backcourt_offline.readers.entries import json_head, json_layout, read_entries
from backcourt_offline.readers.events import EVENTS, ScoutLog, read_event_table
from backcourt_offline.readers.kinexon_shots import KINEXON_SHOTS, read_kinexon_shots
from backcourt_offline.readers.lineups import LINEUP, TeamSheet, read_lineup_table
from backcourt_offline.readers.positions import POSITIONS
from backcourt_offline.readers.sportradar import is_sportradar, read_sportradar
from backcourt_offline.readers.table import (
    Header,
    Layout,
    find_header,
    require_header,
    spelling_key,
)

EVENT_READERS = {
    EVENTS: read_event_table,
    DATACORE: read_datacore,
    KINEXON_SHOTS: read_kinexon_shots,
}
MAX_LOG_BYTES = 64 << 20
"""Of a table of events or line-ups. A season's events are about 30 MB."""
READABLE = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".gz", ".xlsx", ".xls", ".parquet")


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


def read_events(path: Path, encoding: str = UTF8) -> dict[str | None, ScoutLog]:
    """Read a file of events, by match. One that names no match has the key None."""
    if not is_sportradar(path):
        if not json_head(path):
            if path.suffix.lower() == ".json" and path.stat().st_size:
                raise InputError(f"{path}: not JSON, which is UTF-8 and begins with {{ or [")
            header = require_header(path, *EVENT_READERS, encoding=encoding)
            return EVENT_READERS[header.layout](header.read(MAX_LOG_BYTES))
        if layout := json_layout(path, *EVENT_READERS):
            return EVENT_READERS[layout](read_entries(path, layout))
        raise InputError(f"{path}: not Sportradar's timeline, DataCore's events or Kinexon's shots")
    log, _ = read_sportradar(path)
    if log is None:
        raise InputError(f"{path}: no 'timeline' in it")
    return {None: log}


def read_lineups(path: Path, encoding: str = UTF8) -> dict[str | None, TeamSheet]:
    """Read a file of line-ups, by match. One that names no match has the key None."""
    if not is_sportradar(path):
        return read_lineup_table(
            require_header(path, LINEUP, encoding=encoding).read(MAX_LOG_BYTES)
        )
    _, sheet = read_sportradar(path)
    if sheet is None:
        raise InputError(f"{path}: no 'lineups' in it")
    return {None: sheet}


def _sort_folder(folder: Path, encoding: str) -> MatchFiles:
    files = MatchFiles(folder, folder.resolve().name if folder.name in ("", "..") else folder.name)
    held: dict[Layout | None, list[Path]] = defaultdict(list)
    for path in filter(Path.is_file, _entries(folder)):
        if is_sportradar(path):
            log, sheet = read_sportradar(path)
            held[EVENTS] += [path] if log else []
            held[LINEUP] += [path] if sheet else []
        elif json_head(path):
            held[json_layout(path, *EVENT_READERS)].append(path)
        elif header := find_header(path, *EVENT_READERS, POSITIONS, LINEUP, encoding=encoding):
            held[header.layout].append(path)
            files.positions += [header] if header.layout is POSITIONS else []
        else:
            held[None].append(path)
    # A scout sees how a shot was missed and who took it, so he outranks Kinexon's detector.
    files.events = held[EVENTS] + held[DATACORE] or held[KINEXON_SHOTS]
    files.lineups = held[LINEUP]
    files.unread = [
        path for path in held[None] if path.suffix.lower() in READABLE and path.name != "truth.json"
    ]
    # Reading a file that was plainly meant says what is wrong with it; passing over it would not.
    files.events = files.events or _named(files.unread, "events?|timeline")
    files.lineups = files.lineups or _named(files.unread, "lineups?|aufstellung")
    for path in files.unread:
        if _named([path], r"positions?\d*") or any(_alike(path, h.path) for h in files.positions):
            require_header(path, POSITIONS, encoding=encoding)
    return files


def _named(paths: list[Path], pattern: str) -> list[Path]:
    return [p for p in paths if re.fullmatch(pattern, spelling_key(p.name.partition(".")[0]))][:1]


def _alike(one: Path, other: Path) -> bool:
    """Whether two files are named as the halves of one export are."""
    return re.sub(r"\d", "", one.name) == re.sub(r"\d", "", other.name)


def _entries(folder: Path) -> Iterator[Path]:
    """All but hidden files and a spreadsheet's lock files."""
    return (entry for entry in sorted(folder.iterdir()) if not entry.name.startswith((".", "~$")))


def _no_positions(folder: Path) -> InputError:
    return InputError(
        f"{folder}: no positions in this folder: no table has the columns 't_ms', 'x' and 'y', "
        "or 'ts in ms', 'x in m' and 'y in m'"
    )
