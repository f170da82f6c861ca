"""Writes the library for `serve`: input, archive, dead letters, checkpoint and models."""

import logging
import os
import sqlite3
import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from backcourt_models.errors import InputError, ModelError
from backcourt_models.messages import ShotCorrection
from backcourt_models.move_archive import ArchiveEntry, encode_entry
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.model_file import decode_model, encode_model
from backcourt_models.tactics.naming import later_names, with_names
from backcourt_stream.library import amendments, examples, models, queries
from backcourt_stream.library.checksums import DamageError, verified, with_checksums
from backcourt_stream.library.chunks import Chunk, Entry
from backcourt_stream.library.dead_letters import MAX_DEAD_LETTERS, DeadLetter
from backcourt_stream.library.library import Library
from backcourt_stream.library.schema import connect, reading

CHUNK_BYTES = 2**19
"""A match's input is compressed whenever this much has gathered: about a minute of live frames."""
WAL_PAGES = 16_384
"""SQLite empties its write-ahead log at this size, if no checkpoint of ours has done so first."""
CONFIRMED_FILE = "confirmed"
"""Holds the number of the last record that was synced. SQLite takes a damaged write-ahead log for
one that a power cut left unfinished, so only a note outside the database can show that loss."""
DAMAGE_FILE = "damage.txt"
"""Lists the damage that could not be repaired. `/healthz` fails for as long as it exists."""
SALVAGE_FILE = "salvage-needed"
"""A running server leaves this file when it meets damaged pages, for its next start to act on."""

_INSERT_CHUNK = "INSERT INTO input VALUES (?, ?, ?, ?)"
INSERT_ARCHIVED = "INSERT OR REPLACE INTO archive VALUES (?, ?, ?, ?)"

log = logging.getLogger(__name__)


class Store:
    """The one writer of live input. Any method may raise sqlite3.Error or OSError.

    `append`, `archive`, `dead_letter` and `end_session` only gather writes, which `commit` stores
    in one transaction. These five belong to one thread. The others may run beside them in another.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.folder = path, path.parent
        self._db = connect(path)
        self._db.execute(f"PRAGMA wal_autocheckpoint = {WAL_PAGES}")
        self._lock = threading.Lock()
        self.open_sessions: dict[str, int] = dict(
            self._db.execute("SELECT source_id, id FROM sessions WHERE state = 'open'")
        )
        """The row of each open session, by the match id that its records carry."""
        self.last_number = self._committed = queries.last_number(self._db)
        self.was_damaged = self.closed = False
        self.ended = 0
        """How many sessions have ended since it was opened."""
        self._synced = -1
        self._entries: defaultdict[int | None, list[Entry]] = defaultdict(list)
        self._writes: list[tuple[str, tuple[object, ...]]] = []
        self._uncompressed: Counter[int | None] = Counter()
        query = "SELECT DISTINCT session FROM input WHERE NOT compressed"
        self._to_compress: set[int | None] = {session for (session,) in self._db.execute(query)}

    def close(self) -> None:
        with self._lock:
            self.closed = True
            self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Lend the connection. Live messages wait meanwhile, so do slow work outside."""
        with self._lock, self._db:
            yield self._db

    # Input

    def session_row(self, source_id: str, number: int, *, is_start: bool) -> int:
        """Return the row of a match's open session, adding one if it has none.

        A match that was abandoned and then goes on without a start stays in the row that has its
        start, so that each row can be analyzed alone.
        """
        if source_id not in self.open_sessions:
            with self.transaction() as db:
                latest = """
                    SELECT id, state FROM sessions WHERE source_id = ? AND state != 'added'
                    ORDER BY id DESC
                """
                row, state = db.execute(latest, (source_id,)).fetchone() or (0, None)
                if state == "abandoned" and not is_start:
                    db.execute("UPDATE sessions SET state = 'open' WHERE id = ?", (row,))
                else:
                    insert = "INSERT INTO sessions VALUES (NULL, ?, ?, 'open') RETURNING id"
                    [(row,)] = db.execute(insert, (source_id, number))
            self.open_sessions[source_id] = row
        return self.open_sessions[source_id]

    def append(self, entry: Entry, session: int | None) -> None:
        """Add an entry to a session's input, or with None to the server's own."""
        self._entries[session].append(entry)
        self.last_number = entry.number

    def archive(self, entry: ArchiveEntry, session: int) -> None:
        self._writes.append((INSERT_ARCHIVED, archive_row(entry, session)))

    def dead_letter(self, letter: DeadLetter) -> None:
        """Keep a skipped record, and let the oldest go when there are too many."""
        prune = "DELETE FROM dead_letters WHERE rowid <= last_insert_rowid() - ?"
        self._writes.append(("INSERT INTO dead_letters VALUES (?, ?, ?, ?)", letter))
        self._writes.append((prune, (MAX_DEAD_LETTERS,)))
        self.last_number = max(self.last_number, letter.record)

    def end_session(self, source_id: str, *, abandoned: bool = False) -> None:
        """Close a match's session, and commit."""
        session, state = self.open_sessions.pop(source_id), "abandoned" if abandoned else "ended"
        self._writes.append(("UPDATE sessions SET state = ? WHERE id = ?", (state, session)))
        # A match that was abandoned, and then went on, has to be kept anew.
        self._writes.append(("DELETE FROM kept_sessions WHERE session = ?", (session,)))
        self.commit()
        self.ended += 1
        self._to_compress.add(session)

    def commit(self) -> None:
        """Hand what has gathered to the operating system, where it outlives this process."""
        if self.closed or not (self._entries or self._writes):
            return
        with self.transaction() as db:
            for session, entries in self._entries.items():
                db.execute(_INSERT_CHUNK, row := Chunk.of(session, entries).row())
                self._uncompressed[session] += len(row[-1])
                if self._uncompressed[session] >= CHUNK_BYTES:
                    del self._uncompressed[session]
                    self._to_compress.add(session)
            for statement, values in self._writes:
                db.execute(statement, values)
        self._entries.clear()
        self._writes.clear()
        self._committed = self.last_number

    def sync(self) -> None:
        """Make all that is committed outlive a power cut."""
        if (number := self._committed) == self._synced:
            return
        with self.transaction() as db:
            db.execute("UPDATE progress SET confirmed = ?", (number,))
        # SQLite could sync the log itself, but no message could be committed while it waited.
        with Path(f"{self.path}-wal").open("r+b") as wal:
            os.fsync(wal.fileno())
        note = self.folder / CONFIRMED_FILE
        with note.open("r+b" if note.exists() else "wb") as file:
            file.write(with_checksums(number.to_bytes(8)))
        self._synced = number

    def compress(self) -> None:
        """Replace the many small chunks of new input by compressed ones, where that is due."""
        while self._to_compress:
            session = self._to_compress.pop()
            with self.transaction() as db:
                query = (
                    "SELECT last FROM input WHERE session IS ? AND compressed ORDER BY last DESC"
                )
                (after,) = db.execute(query, (session,)).fetchone() or (0,)
            while (last := self._compress_after(session, after)) > after:
                after = last

    def _compress_after(self, session: int | None, after: int) -> int:
        """Compress one chunk's worth of entries, and return the last number that was dealt with."""
        rows, size = [], 0
        query = "SELECT rowid, last, data FROM input WHERE session IS ? AND last > ? ORDER BY last"
        with self.transaction() as db, closing(db.execute(query, (session, after))) as found:
            for row in found:
                rows.append(row)
                if (size := size + len(row[-1])) >= CHUNK_BYTES:
                    break
        if not rows or (size < CHUNK_BYTES and session in self.open_sessions.values()):
            return after
        entries, replaced = [], []
        for rowid, _, data in rows:
            with suppress(DamageError):  # a damaged chunk stays as it is, to be reported
                entries += Chunk.read(data).entries()
                replaced.append((rowid,))
        if entries:
            compressed = Chunk.of(session, entries, compress=True).row()
            with self.transaction() as db:
                db.executemany("DELETE FROM input WHERE rowid = ?", replaced)
                db.execute(_INSERT_CHUNK, compressed)
        return int(rows[-1][1])

    def rearchive(self, entries: Iterable[ArchiveEntry], session: int) -> None:
        """Store entries that have been derived again from a session's input."""
        rows = [archive_row(entry, session) for entry in entries]
        with self.transaction() as db:
            db.executemany(INSERT_ARCHIVED, rows)

    # What people have said

    def keep_correction(self, correction: ShotCorrection, session: int | None = None) -> None:
        """Keep a correction with a session, which by default is the latest under its match's id."""
        with self.transaction() as db:
            session = session or amendments.latest_session(db, correction.match)[0]
            amendments.add_correction(db, correction, session, None)

    def refresh_attacks(self, source_id: str) -> None:
        """List a corrected match's attacks again, if it has ended and is in the library."""
        with self.transaction() as db:
            match = amendments.latest_session(db, source_id)[1]
        if match:
            # Verification reports damage, and the next write reports a full disk.
            with suppress(InputError):
                Library(self.folder).correct(match)

    def with_later_names(self, model: TacticModel) -> TacticModel:
        """Return a model with the edits that were made since its file was copied or written."""
        with self.transaction() as db:
            later = later_names(model, amendments.tactic_names(db))
        if later:
            ids = ", ".join(naming.own_id for naming in later.values())
            log.warning("the library has later edits of %s than this model, and they stay", ids)
        return with_names(model, later)

    # The checkpoint

    def checkpoint(self) -> list[bytes]:
        """Return the checkpoint's pieces, if there is one. Raises DamageError."""
        with self.transaction() as db:
            query = "SELECT data FROM checkpoint ORDER BY piece"
            return [verified(data) for (data,) in db.execute(query)]

    def save_checkpoint(self, pieces: Iterable[bytes]) -> None:
        with self.transaction() as db:
            db.execute("DELETE FROM checkpoint")
            rows = enumerate(map(with_checksums, pieces))
            db.executemany("INSERT INTO checkpoint VALUES (?, ?)", rows)

    def empty_wal(self) -> None:
        """Move the write-ahead log into the database, as far as readers allow without waiting."""
        with closing(sqlite3.connect(self.path, timeout=0)) as db:
            db.execute("PRAGMA wal_checkpoint(PASSIVE)")  # the bulk, while commits go on
            with self._lock:
                db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    # Models

    def keep_model(self, hash: str, file: bytes) -> None:
        """Store a model's file. Pieces that are there already are kept, unless they are damaged."""
        digests = []
        for piece in models.pieces_of(file):
            with self.transaction() as db:
                digests.append(models.add_piece(db, piece))
        with self.transaction() as db:
            models.add_model(db, hash, digests)

    def use_model(self, model: TacticModel) -> None:
        """Make a model the library's own, and have every match shown with its names."""
        self.keep_model(model.hash, encode_model(model))
        with self.transaction() as db:
            db.execute("DELETE FROM latest_model")
            db.execute("INSERT INTO latest_model VALUES (?)", (model.hash,))
            amendments.use_names(db, model.names)
            examples.tie_to_clusters(db, model.names)

    def model(self, hash: str, *, warm: bool = True) -> TacticModel | None:
        """Return a model, or None if it has been pruned or is damaged."""
        try:
            with reading(self.path) as db:
                file = models.model_file(db, hash)
            return decode_model(file, f"the stored model {hash}", warm=warm) if file else None
        except (DamageError, ModelError) as error:
            self.report(f"The stored model {hash} is damaged, and cannot be used: {error}.")
            return None

    def prune_models(self, in_use: Collection[str], ended_matches: int) -> None:
        """Delete the models that no open or kept match has used, nor so many that ended last."""
        with self.transaction() as db:
            firsts = queries.recent_sessions(db, ended_matches).values()
            models.prune(db, in_use, self._committed, min(firsts, default=self._committed))

    # Damage

    def report(self, damage: str) -> None:
        """Note damage that cannot be repaired, unless it has been noted before."""
        with self.transaction() as db:
            if db.execute("INSERT OR IGNORE INTO reported_damage VALUES (?)", (damage,)).rowcount:
                note_damage(self.folder, damage)

    def request_salvage(self) -> None:
        (self.folder / SALVAGE_FILE).touch()

    def health(self) -> str | None:
        """Return what is wrong with the data folder, in words that anyone may read."""
        if (self.folder / SALVAGE_FILE).exists():
            return "damaged: restart to repair the database"
        if (self.folder / DAMAGE_FILE).exists():
            return f"damaged: see {DAMAGE_FILE} in the data folder"
        return None


def note_damage(folder: Path, damage: str) -> None:
    log.error("%s: %s", folder, damage)
    with (folder / DAMAGE_FILE).open("a", encoding="utf-8") as file:
        print(damage, file=file)


def archive_row(entry: ArchiveEntry, session: int) -> tuple[object, ...]:
    return session, entry.kind, entry.content.t_ms, with_checksums(encode_entry(entry))
