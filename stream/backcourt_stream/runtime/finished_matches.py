"""Puts each match that a server has followed into the library once it is over."""

import asyncio
import logging
import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import suppress

import msgspec
import numpy as np

from backcourt_models.errors import RecordError
from backcourt_models.match_log import MatchLog
from backcourt_models.messages import Message, Snapshot
from backcourt_models.move_archive import ArchiveEntry, decode_entry
from backcourt_models.recording import Entry, Recording
from backcourt_models.records import Frames, Lineup, MatchStart, Period, Record, ScoutEvent, Track
from backcourt_models.tactics.model import TacticModel
from backcourt_stream.analyzer import MatchAnalyzer
from backcourt_stream.feed.history import History
from backcourt_stream.feed.hub import Hub
from backcourt_stream.library import queries, results
from backcourt_stream.library.aliases import aliases_for, with_aliases
from backcourt_stream.library.checksums import DamageError, verified
from backcourt_stream.library.fingerprint import Fingerprint
from backcourt_stream.library.keeping import Analysis, Finished
from backcourt_stream.library.library import Library
from backcourt_stream.library.store import Store
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.envelope import UNANNOUNCED
from backcourt_stream.sources.clock import SourceClock

LOOK_S = 0.1
"""How often it is checked whether a match has ended."""
RECORDS_A_TURN, FRAMES_A_TURN = 32, 100
"""After so many the thread lets go of the interpreter, so that live matches do not wait for it."""

_read_message = msgspec.json.Decoder(Message | Snapshot).decode

log = logging.getLogger(__name__)


class FinishedMatches:
    """What is still to be kept is found in the database, so a crash only delays it."""

    def __init__(
        self, store: Store, hub: Hub, model: Callable[[], Awaitable[TacticModel | None]]
    ) -> None:
        self._store, self._hub, self._model = store, hub, model
        self._library = Library(store.folder)
        self._one_at_a_time = threading.Lock()

    async def follow(self) -> None:
        """Keep matches as they end, until cancelled."""
        dealt_with = -1
        while True:
            if dealt_with != (dealt_with := self._store.ended):
                await self.keep()
            await asyncio.sleep(LOOK_S)

    async def keep(self, *, only_from_feed: bool = False) -> None:
        """Keep the ended matches. One that the feed does not have whole is analyzed again."""
        query = """
            SELECT id, source_id, first FROM sessions WHERE state IN ('ended', 'abandoned')
            AND id NOT IN (SELECT session FROM kept_sessions)
        """
        ended = []
        with suppress(sqlite3.Error), self._store.transaction() as db:  # verification reports it
            ended = db.execute(query).fetchall()
        for session, source_id, first in ended:
            history = self._hub.state.histories.get(source_id)
            if history and (history.run not in (str(first), UNANNOUNCED) or history.trimmed >= 0):
                history = None
            if history or not only_from_feed:
                try:
                    await asyncio.to_thread(self._keep, session, history, await self._model())
                except Exception as error:
                    log.error("match %r is not in the library yet: %s", source_id, error)

    def _keep(self, session: int, history: History | None, model: TacticModel | None) -> None:
        with self._one_at_a_time:
            with self._library.reading() as db:
                is_kept = "SELECT 1 FROM kept_sessions WHERE session = ?"
                if db.execute(is_kept, (session,)).fetchone():
                    return
                entries = queries.read_input(db, [session], self._store.report)
                recording = recording_of(e.data for e, _ in entries if not e.is_control)
                archive = []
                for (data,) in db.execute("SELECT data FROM archive WHERE session = ?", (session,)):
                    with suppress(DamageError):
                        archive.append(decode_entry(verified(data), "the archive"))
            keep_session(self._library, session, recording, history, model, archive)


def keep_session(
    library: Library,
    session: int,
    recording: Recording | None,
    history: History | None,
    model: TacticModel | None,
    archive: Sequence[ArchiveEntry] | None = None,
) -> None:
    """Keep a session that has ended. The analyzer makes up for a missing history or archive."""
    if recording is None:
        with library.writing() as db:
            results.link(db, session, None, None)
        return
    with library.reading() as db:
        proper = with_aliases(recording.start, aliases_for(db, None))
    if proper != recording.start:  # the feed's messages have the source's names
        recording, history = Recording(proper, recording.frames, recording.timeline), None
    messages, cut = list[Message](), list[ArchiveEntry]()
    if history is None or archive is None:
        messages, cut = analyzed(recording, None if history else model)
    match_log = MatchLog(_sent(history) if history else messages)
    if match_log.state and not recording.start.teams:
        start = msgspec.structs.replace(recording.start, teams=match_log.state.teams)
        recording = Recording(start, recording.frames, recording.timeline)
    analysis = Analysis(match_log, cut if archive is None else archive)
    Finished(recording, Fingerprint.of(recording), analysis).keep(library, session)


def _sent(history: History) -> list[Message]:
    """Return what the analyzer sent. People's corrections and names are kept apart from that."""
    journal = (_read_message(entry.json) for entry in history.since(-1))
    messages = [message for message in journal if not isinstance(message, Snapshot)]
    return history.amender.as_analyzed(messages) if history.amender else messages


def analyzed(
    recording: Recording, model: TacticModel | None
) -> tuple[list[Message], list[ArchiveEntry]]:
    """Return a recording's messages, and its archive, which does not depend on the model."""
    start, messages, archive = recording.start, list[Message](), list[ArchiveEntry]()
    analyzer = MatchAnalyzer(
        start, model, archive=lambda cut: archive.append(ArchiveEntry.of(start.sport, cut))
    )
    for record in recording.records(FRAMES_A_TURN):
        with suppress(RecordError):  # it was skipped live too
            messages += analyzer.push(record)
        time.sleep(0)
    return messages, archive


def recording_of(records: Iterable[bytes]) -> Recording | None:
    """Return a match's records as a recording on the messages' clock, or None without a frame."""
    start, timeline = None, list[Entry]()
    parts: defaultdict[tuple[Track, ...], list[Frames]] = defaultdict(list)
    for record in _on_one_clock(records):
        if isinstance(record, Frames):
            parts[record.tracks].append(record)
        elif isinstance(record, MatchStart):
            if start is None or record.court == start.court:  # or the analyzer has refused it
                start = record
        elif isinstance(record, Lineup | Period | ScoutEvent):
            timeline.append(record)
    if not parts:
        return None
    start = start or MatchStart(match=next(iter(parts.values()))[0].match)
    # Frames may have come late, and those of one instant in several records.
    tracks = sorted({track for listed in parts for track in listed})
    times = {listed: np.concatenate([f.t_ms for f in its]) for listed, its in parts.items()}
    t_ms = np.unique(np.concatenate(list(times.values())))
    xy = np.full((len(t_ms), len(tracks), 2), np.nan, np.float32)
    for listed, its in parts.items():
        rows, places = t_ms.searchsorted(times[listed]), np.concatenate([f.xy for f in its])
        for column, track in enumerate(listed):
            seen = ~np.isnan(places[:, column, 0])
            xy[rows[seen], tracks.index(track)] = places[seen, column]
    return Recording(start, Frames(start.match, tuple(tracks), t_ms, xy), tuple(timeline))


def _on_one_clock(records: Iterable[bytes]) -> Iterator[Record]:
    clock = SourceClock()
    for count, data in enumerate(records):
        yield from clock.take(wire.decode(data))
        if count % RECORDS_A_TURN == 0:
            time.sleep(0)
    yield from clock.finish()
