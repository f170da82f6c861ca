"""Imports a data folder of version 1, which had a log of its own and a file for each move."""

import logging
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from backcourt_models import move_archive
from backcourt_models.errors import InputError, RecordError
from backcourt_models.records import Correction, MatchEnd, MatchStart
from backcourt_stream.library import dead_letters
from backcourt_stream.library.checksums import corrected
from backcourt_stream.library.chunks import Entry
from backcourt_stream.library.store import Store
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.control_records import Abandon, read_control

PARTS = ("checkpoint", "input", "models", move_archive.FOLDER)
KEPT_IN = "version-1"
"""The folder into which the parts are moved once the database is complete."""
COMMIT_BYTES = 2**18

_LOG_MAGIC = b"Backcourt input 1\n"
_HEADER = struct.Struct("<BII")
"""Before each entry of the log: 1 for a control record, the length, and a CRC-32 begun at 1."""

log = logging.getLogger(__name__)


def is_version_1(folder: Path) -> bool:
    """Return whether a folder has the input or the archive of version 1."""
    return any(folder.glob("input/*.records")) or any(_archive_files(folder))


def import_folder(old: Path, store: Store) -> None:
    """Add a folder's content to the store, without changing the folder.

    The matches that were open in a folder that was imported before this one count as abandoned.
    """
    log.warning("importing the data folder %s, which is done once", old)
    for source_id in list(store.open_sessions):
        store.end_session(source_id, abandoned=True)
    for file in old.glob("models/*.model"):
        store.keep_model(file.stem, file.read_bytes())
    _import_input(old, store)
    _import_archive(old, store)
    for name in dead_letters.OLD_LOG_FILE, dead_letters.LOG_FILE:
        for line in (old / name).read_bytes().splitlines() if (old / name).exists() else ():
            with suppress(*wire.UNREADABLE):  # the log itself stays
                store.dead_letter(dead_letters.read_logged(line))
    store.commit()


def move_aside(folder: Path) -> None:
    """Move what has been imported out of the way. After an interruption this goes on."""
    for part in PARTS:
        if (folder / part).exists() and not (target := folder / KEPT_IN / part).exists():
            target.parent.mkdir(exist_ok=True)
            (folder / part).rename(target)


def _import_input(old: Path, store: Store) -> None:
    """Number the log's entries so that the checkpoint keeps its place among them."""
    head, histories = _read_checkpoint(old / "checkpoint")
    ended: set[str] = set()
    pieces: list[bytes] = []
    number, uncommitted = store.last_number, 0

    def pass_checkpoint(place: tuple[int, int] | None) -> None:
        nonlocal number
        if head and not pieces and (place is None or place >= head.bookmark):
            head.entries = number = max(number, head.entries)
            pieces.extend([msgspec.msgpack.encode(head), *histories])

    for file in sorted(old.glob("input/*.records")):
        for offset, is_control, data in _read_log(file, store):
            pass_checkpoint((int(file.stem), offset))
            number += 1
            _import_entry(Entry(number, data, is_control), store, ended)
            if (uncommitted := uncommitted + len(data)) >= COMMIT_BYTES:
                uncommitted = 0
                store.commit()
                store.compress()
    pass_checkpoint(None)
    store.last_number = number
    store.commit()
    store.compress()
    store.save_checkpoint(pieces)


def _import_entry(entry: Entry, store: Store, ended: set[str]) -> None:
    """Put an entry with its match. One that the server had refused outright is left out."""
    if entry.is_control:
        with suppress(*wire.UNREADABLE):
            control = read_control(entry.data)
            if isinstance(control, Abandon) and control.match in store.open_sessions:
                store.append(entry, store.open_sessions[control.match])
                store.end_session(control.match, abandoned=True)
                return
        store.append(entry, None)
        return
    try:
        record = wire.decode(entry.data)
    except RecordError:
        return
    id, is_start = record.match, isinstance(record, MatchStart)
    opens = is_start or not (id in ended or isinstance(record, MatchEnd | Correction))
    if opens or id in store.open_sessions:
        session = store.session_row(id, entry.number, is_start=is_start)
        store.append(Entry(entry.number, wire.compact(record, entry.data)), session)
        ended.discard(id)
        if isinstance(record, MatchEnd):
            ended.add(id)
            store.end_session(id)


class _CheckpointHead(msgspec.Struct):
    version: int
    bookmark: tuple[int, int]
    """The file of the log, and the byte in it, at which the input goes on."""
    entries: int
    posts: int
    router: msgspec.Raw
    feed: msgspec.Raw
    histories: int


def _read_checkpoint(path: Path) -> tuple[_CheckpointHead | None, list[bytes]]:
    try:
        data, pieces, start = path.read_bytes(), [], 0
        while start < len(data):
            end = start + 4 + int.from_bytes(data[start : start + 4], "little")
            pieces.append(data[start + 4 : end])
            start = end
        return msgspec.msgpack.decode(b"".join(pieces[:1]), type=_CheckpointHead), pieces[1:]
    except (FileNotFoundError, *wire.UNREADABLE):
        return None, []  # the server then analyzes the input again


def _read_log(file: Path, store: Store) -> Iterator[tuple[int, bool, bytes]]:
    """Yield each entry with its offset. Damage costs only the entries that it has touched."""
    content, offset = file.read_bytes(), len(_LOG_MAGIC)

    def entry_at(start: int) -> bytes | None:
        _, length, crc = _HEADER.unpack_from(content, start)
        if length > wire.MAX_RECORD_BYTES + 1:
            return None
        data = content[start + _HEADER.size : start + _HEADER.size + length]
        return data if len(data) == length and zlib.crc32(data, 1) == crc else None

    while offset + _HEADER.size <= len(content):
        flag, length, crc = _HEADER.unpack_from(content, offset)
        body = offset + _HEADER.size
        if (data := entry_at(offset)) is None:
            later = range(body, len(content) - _HEADER.size)
            end = next((at for at in later if content[at] < 2 and entry_at(at)), len(content))
            if (data := corrected(content[body:end], crc, 1)) is None:
                unfinished = body + length > len(content) or not any(content[offset:])
                if end < len(content) or not unfinished:
                    place = f"Bytes {offset} to {end} of input/{file.name} of version 1"
                    store.report(f"{place} are damaged, and were not imported.")
                offset = end
                continue
        yield offset, bool(flag) and not wire.is_binary(data), data
        offset = body + len(data)


def _import_archive(old: Path, store: Store) -> None:
    for file in sorted(_archive_files(old)):
        try:
            entry = move_archive.decode_entry(file.read_bytes(), str(file.relative_to(old)))
        except InputError as error:
            store.report(f"An entry of the archive of version 1 was not imported: {error}.")
            continue
        source_id = entry.content.match
        with store.transaction() as db:
            latest = "SELECT max(id) FROM sessions WHERE source_id = ?"
            session = db.execute(latest, (source_id,)).fetchone()[0]
            if session is None:  # its input had been deleted for its age
                insert = "INSERT INTO sessions VALUES (NULL, ?, ?, 'ended')"
                session = db.execute(insert, (source_id, store.last_number)).lastrowid
        store.rearchive([entry], session)


def _archive_files(folder: Path) -> Iterator[Path]:
    return (folder / move_archive.FOLDER).glob(move_archive.PATTERN)
