"""Opens the data folder for one server at a time."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from backcourt_models.errors import InputError
from backcourt_stream.library import version_1
from backcourt_stream.library.location import default_folder
from backcourt_stream.library.salvage import building, repair_if_damaged
from backcourt_stream.library.schema import DATABASE
from backcourt_stream.library.store import CONFIRMED_FILE, Store


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """Open a data folder, first creating, migrating or repairing its database as needed.

    Raises InputError if another server has the folder, or if it cannot be used.
    """
    with ExitStack() as stack:
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            stack.enter_context(closing(_lock(folder)))
            if not (folder / DATABASE).exists():
                _create(folder)
            if (folder / version_1.KEPT_IN).exists() or version_1.is_version_1(folder):
                version_1.move_aside(folder)
            was_damaged = repair_if_damaged(folder)
            store = stack.enter_context(closing(Store(folder / DATABASE)))
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"cannot use the data folder {folder}: {error}") from None
        store.was_damaged = was_damaged
        yield store


def _lock(folder: Path) -> sqlite3.Connection:
    """SQLite's file lock works on every system, and ends with the process that holds it."""
    lock = sqlite3.connect(folder / "lock", timeout=0, check_same_thread=False)
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        lock.close()
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        raise InputError(
            f"another `serve` or `feed` is using {folder}: give another --data"
        ) from None
    return lock


def _create(folder: Path) -> None:
    """Build the database from the folders of version 1 that it succeeds, if there are any.

    Version 1 had a default folder for each port. The default folder takes them all over, and goes
    on from the one that was used last.
    """
    is_default = folder.resolve() == default_folder().resolve()
    candidates = [folder, *(default_folder().parent.glob("[0-9]*") if is_default else ())]
    old_folders = sorted(filter(version_1.is_version_1, candidates), key=_last_used)
    (folder / CONFIRMED_FILE).unlink(missing_ok=True)
    with building(folder / DATABASE) as draft, closing(Store(draft)) as store:
        for old in old_folders:
            version_1.import_folder(old, store)


def _last_used(folder: Path) -> float:
    return max((file.stat().st_mtime for file in folder.glob("input/*.records")), default=0)
