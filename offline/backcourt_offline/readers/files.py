"""What a MATCH names: files told apart by their content."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from backcourt_models.errors import InputError
from backcourt_offline.readers.content import UTF8
from backcourt_offline.readers.events import EVENTS, ScoutLog, read_event_table
from backcourt_offline.readers.lineups import LINEUP, TeamSheet, read_lineup_table
from backcourt_offline.readers.positions import POSITIONS
from backcourt_offline.readers.sportradar import is_sportradar, read_sportradar
from backcourt_offline.readers.table import Header, find_header, require_header, spelling_key


@dataclass
class MatchFiles:
    """The files of one match, or of several if the positions have a `match` column."""

    path: Path
    name: str
    positions: list[Header] = field(default_factory=list)
    events: list[Path] = field(default_factory=list)
    lineups: list[Path] = field(default_factory=list)


def find_matches(path: Path, encoding: str = UTF8) -> list[MatchFiles]:
    """Look at a positions file, a match's folder, or a folder of such folders."""
    if not path.is_dir():
        name = Path(path.name.removesuffix(".gz")).stem
        return [MatchFiles(path, name, [require_header(path, POSITIONS, encoding=encoding)])]
    if (own := _sort_folder(path, encoding)).positions:
        return [own]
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
        return read_event_table(require_header(path, EVENTS, encoding=encoding).read())
    log, _ = read_sportradar(path)
    if log is None:
        raise InputError(f"{path}: no 'timeline' in it")
    return {None: log}


def read_lineups(path: Path, encoding: str = UTF8) -> dict[str | None, TeamSheet]:
    """Read a file of line-ups, by match. One that names no match has the key None."""
    if not is_sportradar(path):
        return read_lineup_table(require_header(path, LINEUP, encoding=encoding).read())
    _, sheet = read_sportradar(path)
    if sheet is None:
        raise InputError(f"{path}: no 'lineups' in it")
    return {None: sheet}


def _sort_folder(folder: Path, encoding: str) -> MatchFiles:
    files = MatchFiles(folder, folder.resolve().name if folder.name in ("", "..") else folder.name)
    unknown: dict[str, list[Path]] = {}
    for path in filter(Path.is_file, _entries(folder)):
        if is_sportradar(path):
            log, sheet = read_sportradar(path)
            files.events += [path] if log else []
            files.lineups += [path] if sheet else []
        elif header := find_header(path, EVENTS, POSITIONS, LINEUP, encoding=encoding):
            if header.layout is POSITIONS:
                files.positions.append(header)
            else:
                (files.events if header.layout is EVENTS else files.lineups).append(path)
        elif path.suffix.lower() in (".csv", ".json"):
            unknown[spelling_key(path.stem)] = [path]
    # Reading a file that was plainly meant says what is wrong with it; passing over it would not.
    files.events = files.events or unknown.get("events", [])
    files.lineups = files.lineups or unknown.get("lineup", [])
    return files


def _entries(folder: Path) -> Iterator[Path]:
    """All but hidden files and a spreadsheet's lock files."""
    return (entry for entry in sorted(folder.iterdir()) if not entry.name.startswith((".", "~$")))


def _no_positions(folder: Path) -> InputError:
    return InputError(
        f"{folder}: no positions in this folder: no table has the columns 't_ms', 'x' and 'y', "
        "or 'ts in ms', 'x in m' and 'y in m'"
    )
