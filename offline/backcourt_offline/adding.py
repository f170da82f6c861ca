"""`add`: reads and analyzes matches side by side, and puts them into the library one by one."""

import logging
import os
import sqlite3
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Unpack

from backcourt_models.errors import BackcourtError, InputError
from backcourt_models.move_archive import ArchiveEntry
from backcourt_models.recording import Recording
from backcourt_models.records import MatchStart
from backcourt_models.tactics.model import TacticModel
from backcourt_offline.review.analyzed_match import analyze_match
from backcourt_stream.library import models
from backcourt_stream.library.aliases import aliases_for, keep_aliases, with_aliases
from backcourt_stream.library.backlog import Outline, backlog_of, outline, own_model
from backcourt_stream.library.fingerprint import Fingerprint
from backcourt_stream.library.folder import open_store
from backcourt_stream.library.keeping import Analysis, Finished, find
from backcourt_stream.library.library import HOW_TO_RESTORE, Library
from backcourt_stream.library.names import loose_key
from backcourt_stream.library.search import Match
from backcourt_stream.library.store import Store
from backcourt_stream.runtime.reanalysis import analyze_again
from backcourt_stream.sources.files import match_paths
from backcourt_stream.sources.matches import ReadOptions
from backcourt_stream.sources.options import checked
from backcourt_stream.sources.scouted_matches import tracked_or_scouted

if TYPE_CHECKING:  # training takes a second to import
    from backcourt_offline.training.teams import Aliases

MAX_THREADS = 4
"""Each holds a match in memory. The readers and the kernels run without the interpreter's lock."""

log = logging.getLogger(__name__)


class Added(NamedTuple):
    """What became of one match."""

    source: str
    outcome: Literal["added", "updated", "unchanged", "incomplete", "failed"]
    """`incomplete` means that the library has a fuller recording of it, which stays."""
    match: Match | None = None
    error: str | None = None


Source = tuple[str, Callable[[], Iterable[Recording]]]
"""A name for messages, and a function that reads the matches."""


def _file_sources(paths: Iterable[Path], **reading: Unpack[ReadOptions]) -> list[Source]:
    """Return a source for each match's folder, so that one that is bad holds up no other."""

    def read(path: Path, alone: bool) -> Iterator[Recording]:
        if path.suffix == ".db":
            raise InputError(f"it is a database, and no match. {HOW_TO_RESTORE}")
        return tracked_or_scouted(path, alone=alone, **reading)

    groups = [match_paths(path.expanduser(), reading.get("encoding", "utf-8")) for path in paths]
    return [(str(path), partial(read, path, len(its) == 1)) for its in groups for path in its]


def add(
    library: Library,
    paths: Sequence[Path] | None,
    model: TacticModel | None = None,
    aliases: Path | None = None,
    **reading: Unpack[ReadOptions],
) -> Iterator[tuple[int, int, Added]]:
    """Yield what became of each match once it is stored, after its path's number and their count.

    Without paths, the library's own matches are analyzed again from their tracks. Without a
    model, the library's own is used, except on a match that has an unrelated one.
    Raises InputError if the library fails.
    """
    names: Aliases = {}
    if aliases:
        from backcourt_offline.training.teams import read_aliases

        names = read_aliases(aliases, reading.get("encoding", "utf-8"))
    if paths:
        sources = _file_sources(paths, **checked(reading))
        if not library.path.exists():
            with open_store(library.folder):
                pass
    else:
        sources = [(m.id, partial(_kept_recording, library, m.id)) for m in library.matches()]
    with _store_of(library) as store:
        with store.transaction() as db:
            keep_aliases(db, "", _of_match(names, None))
        if model is not None:
            store.use_model(model := store.with_later_names(model))
        job = _Job(library, model, cache(store.model), names, again=not paths)
        for done, (name, prepared) in enumerate(_in_parallel(job.prepare, sources), 1):
            for each in prepared:
                added = each if isinstance(each, Added) else job.keep(name, each)
                yield done, len(sources), added


def pass_on_names(
    library: Library, model: TacticModel, progress: Callable[[str, int, int], None]
) -> None:
    """Have a library show an edited model's names, if it is the model that the library has."""
    own = own_model(library) if library.path.is_file() else None
    if own and Outline.of(own).recognition == Outline.of(model).recognition:
        catch_up(library, model, progress)


def catch_up(
    library: Library, model: TacticModel, progress: Callable[[str, int, int], None]
) -> bool:
    """Find a newly trained model's plays in the library's matches. Raises InputError.

    Return whether all have them. An unrelated model does not replace the library's own unasked.
    """
    with library.reading() as db:
        if not Outline.of(model).succeeds(outline(db, models.latest(db))):
            return False
    with _store_of(library) as store:
        store.use_model(store.with_later_names(model))
    hash, behind, apart = backlog_of(library)

    def analyze(id: str) -> None:
        try:
            analyze_again(library, id, hash)
        except BackcourtError as error:  # one that is damaged holds up no other
            log.warning("match %r could not be analyzed again: %s", id, error)
            apart.append(id)

    for done, _ in enumerate(_in_parallel(analyze, behind), 1):
        progress("finding the plays in the library's matches", done, len(behind))
    return not apart


@contextmanager
def _store_of(library: Library) -> Iterator[Store]:
    try:
        with closing(Store(library.path)) as store:
            yield store
    except sqlite3.Error as error:
        raise InputError(f"cannot use {library.path}: {error}") from None


def _kept_recording(library: Library, match: str) -> list[Recording]:
    return [library.recording(match)]


@dataclass(frozen=True)
class _Job:
    library: Library
    model: TacticModel | None
    stored_model: Callable[[str], TacticModel | None]
    aliases: Aliases
    again: bool

    def prepare(self, source: Source) -> tuple[str, list[Added | Finished]]:
        (name, read), prepared = source, list[Added | Finished]()
        try:
            for recording in read():
                try:
                    prepared.append(self._analyzed(name, recording))
                except Exception as error:  # a file may hold further matches
                    prepared.append(_failure(name, error))
        except Exception as error:
            prepared.append(_failure(name, error))
        return name, prepared

    def keep(self, name: str, finished: Finished) -> Added:
        # A copy of it may have been stored while this one was analyzed.
        settled, known = self._compare(name, finished.recording, finished.fingerprint)
        added = settled or Added(name, "updated" if known else "added", finished.keep(self.library))
        if added.match and (own := _of_match(self.aliases, finished.recording.start.match)):
            with self.library.writing() as db:
                keep_aliases(db, added.match.id, own)
        return added

    def _analyzed(self, name: str, recording: Recording) -> Added | Finished:
        fingerprint = Fingerprint.of(recording)
        if (start := self._with_aliases(recording, fingerprint)) != recording.start:
            recording = Recording(start, recording.frames, recording.timeline)
            fingerprint = Fingerprint.of(recording)
        settled, known = self._compare(name, recording, fingerprint)
        if settled:
            return settled
        model = self.model or self._model_for(recording.start, known)
        archive: list[ArchiveEntry] = []
        sport = recording.start.sport
        match = analyze_match(
            recording, model, lambda cut: archive.append(ArchiveEntry.of(sport, cut))
        )
        return Finished(recording, fingerprint, Analysis(match.log, archive))

    def _with_aliases(self, recording: Recording, fingerprint: Fingerprint) -> MatchStart:
        """A table names a match by its folder, and the library by an id that no other has."""
        with self.library.reading() as db:
            known = find(db, recording, fingerprint)
            kept = aliases_for(db, known and known.match.id)
        return with_aliases(recording.start, kept | _of_match(self.aliases, recording.start.match))

    def _model_for(self, start: MatchStart, known: Match | None) -> TacticModel | None:
        hash = known.model if known else None
        with self.library.reading() as db:
            own, new = outline(db, hash), outline(db, latest := models.latest(db))
        if new and new.suits(start.sport, simulated=start.simulated) and new.succeeds(own):
            hash = latest
        return self.stored_model(hash) if hash else None

    def _compare(
        self, name: str, recording: Recording, fingerprint: Fingerprint
    ) -> tuple[Added | None, Match | None]:
        """Return the outcome if there is nothing to store, and the match if it is known."""
        with self.library.reading() as db:
            if (known := find(db, recording, fingerprint)) is None:
                return None, None
            if fingerprint.lacks(known.fingerprint):
                return Added(name, "incomplete", known.match), known.match
            is_same = (
                fingerprint.content == known.fingerprint.content
                and (self.model is None or self.model.hash == known.match.model)
                and not self.again
                and known.is_intact(db)
            )
        return Added(name, "unchanged", known.match) if is_same else None, known.match


def _failure(source: str, error: Exception) -> Added:
    is_explained = isinstance(error, BackcourtError | OSError)
    return Added(
        source, "failed", error=str(error) if is_explained else f"internal error: {error!r}"
    )


def _of_match(aliases: Aliases, match: str | None) -> dict[str, str]:
    return {loose_key(alias): name for (of, alias), name in aliases.items() if of == match}


def _in_parallel[Job, Result](
    work: Callable[[Job], Result], jobs: Iterable[Job]
) -> Iterator[Result]:
    """Yield the results in order. Only a few are made ahead, since each holds a whole match."""
    threads = min(os.process_cpu_count() or 1, MAX_THREADS)
    waiting = deque[Future[Result]]()
    pool = ThreadPoolExecutor(threads)
    try:
        for job in jobs:
            waiting.append(pool.submit(work, job))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
