"""Checks the whole library while the server runs, and repairs what can be derived again."""

import logging
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from backcourt_models.move_archive import ArchiveEntry
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.model_file import encode_model
from backcourt_stream.library import queries
from backcourt_stream.library.checksums import DamageError, is_intact, verified, with_checksums
from backcourt_stream.library.salvage import check_pages, is_damage
from backcourt_stream.library.schema import reading
from backcourt_stream.library.store import Store
from backcourt_stream.runtime.control_records import Abandon, read_control
from backcourt_stream.runtime.metrics import RecordMetrics, new_registry
from backcourt_stream.runtime.router import Router

VERIFY_EVERY_S = 24 * 3600

log = logging.getLogger(__name__)


def verify_library(store: Store, model: TacticModel | None) -> None:
    """Read every page and checksum, and report to the store what cannot be repaired.

    `model` is the one in use. Damaged pages are left for the next start, since a match may be
    under way and most likely does not touch them.
    """
    try:
        _verify(store, model)
    except (OSError, sqlite3.Error, UnicodeDecodeError) as error:
        if not store.closed:
            log.error("cannot verify %s: %s", store.path, error)
        if is_damage(error):
            store.request_salvage()


def _verify(store: Store, model: TacticModel | None) -> None:
    with reading(store.path) as db:
        db.set_progress_handler(lambda: store.closed, 1000)
        check_pages(db)
        for session, last in _damaged(store, db, "input", "session, last"):
            store.report(queries.describe_damaged_input(db, session, last))

        for table in "results", "tracks":
            for (match,) in _damaged(store, db, table, "match"):
                store.report(f"The {table} of match {match!r} are damaged: `add` it again.")

        for table, key in ("corrections", "id"), ("tactic_names", "cluster"):
            for (id,) in _damaged(store, db, table, key):
                store.report(f"Row {id!r} of the {table} is damaged, and is passed over.")

        lost_entries = defaultdict(set)
        for session, kind, t_ms in _damaged(store, db, "archive", "session, kind, t_ms"):
            lost_entries[session].add((kind, t_ms))
        for session, lost in lost_entries.items():
            _repair_archive(store, db, session, lost)

        if model and _has_damaged_model(store, db):
            store.keep_model(model.hash, encode_model(model))
    with reading(store.path) as db:
        if _has_damaged_model(store, db):
            store.report("A stored model is damaged. A match analyzed again may lack its tactics.")


def _damaged(store: Store, db: sqlite3.Connection, table: str, key: str) -> list[Any]:
    """Write back each row that its checksums correct, and return the keys of the others."""
    lost = []
    for rowid, data, *values in db.execute(f"SELECT rowid, data, {key} FROM {table}"):
        if is_intact(data):
            continue
        try:
            repaired = with_checksums(verified(data))
        except DamageError:
            lost.append(tuple(values))
            continue
        with store.transaction() as writer:
            update = f"UPDATE {table} SET data = ? WHERE rowid = ? AND data = ?"
            writer.execute(update, (repaired, rowid, data))
    return lost


def _has_damaged_model(store: Store, db: sqlite3.Connection) -> bool:
    return bool(_damaged(store, db, "models", "hash") + _damaged(store, db, "model_pieces", "1"))


def _repair_archive(
    store: Store, db: sqlite3.Connection, session: int, lost: set[tuple[str, int]]
) -> None:
    derived = {(entry.kind, entry.content.t_ms): entry for entry in _archive_of(store, db, session)}
    store.rearchive([derived[key] for key in lost & derived.keys()], session)
    name = queries.match_name(db, session)
    for kind, t_ms in sorted(lost):
        if (kind, t_ms) in derived:
            log.warning("the archived %s at %d ms of %s was damaged: repaired", kind, t_ms, name)
        else:
            store.report(f"The archived {kind} at {t_ms} ms of {name} is damaged.")


def _archive_of(store: Store, db: sqlite3.Connection, session: int) -> Iterator[ArchiveEntry]:
    """Analyze a session again. What is archived does not depend on the model."""
    router = Router(None, RecordMetrics(new_registry()))
    for entry, _ in queries.read_input(db, [session], store.report):
        if not entry.is_control:
            router.route(entry.data, str(entry.number))
        elif isinstance(control := read_control(entry.data), Abandon):
            router.abandon(control.match, control.records, str(entry.number))
        yield from router.take_moves()
