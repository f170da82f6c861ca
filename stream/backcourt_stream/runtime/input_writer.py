"""Decides where in the store each entry of the input of `serve` goes, once it is routed."""

from backcourt_models.records import Correction, MatchStart, Record
from backcourt_stream.feed.takes import Taken
from backcourt_stream.library.chunks import Entry
from backcourt_stream.library.dead_letters import DeadLetter, log_dead_letter
from backcourt_stream.library.store import Store
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.control_records import Abandon, ControlRecord
from backcourt_stream.runtime.metrics import RecordMetrics
from backcourt_stream.runtime.router import Routed, Router


class InputWriter:
    """Keeps each match's input in its own session, so that it can be analyzed alone."""

    def __init__(self, store: Store, router: Router, metrics: RecordMetrics) -> None:
        self._store, self._router, self._metrics = store, router, metrics

    def write(self, entry: Entry, routed: Routed) -> None:
        """Keep a record, and commit it if it has caused any message."""
        store = self._store
        if routed.refusal:
            store.dead_letter(letter := DeadLetter.of(entry.number, routed.refusal, entry.data))
            log_dead_letter(store.folder, letter)
            self._metrics.dead_letters.inc()
        if isinstance(routed.record, Correction):
            for correction in routed.corrections:
                # It belongs to no session's input, since it also holds for the match's replays.
                store.append(entry, None)
                store.keep_correction(correction)
        elif (record := routed.record) is not None:
            self._write_to_match(entry._replace(data=wire.compact(record, entry.data)), record)
        if routed.envelopes:
            store.commit()

    def write_control(self, entry: Entry, control: ControlRecord | Taken) -> None:
        """Keep a control record that has been applied, and commit it."""
        store = self._store
        if not isinstance(control, Abandon):
            store.append(entry, None)
        elif control.match in store.open_sessions and control.match not in self._router:
            # It is still in the router if a record has come just in time.
            store.append(entry, session := store.open_sessions[control.match])
            self.archive(session)
            store.end_session(control.match, abandoned=True)
        store.commit()

    def archive(self, session: int) -> None:
        """Keep the moves and attacks that the latest entry has made final."""
        for archived in self._router.take_moves():
            self._store.archive(archived, session)
            self._metrics.archived.inc()

    def _write_to_match(self, entry: Entry, record: Record) -> None:
        """A record for a closed match has changed nothing, and is left out."""
        store, id, is_start = self._store, record.match, isinstance(record, MatchStart)
        if (is_open := id in self._router) or id in store.open_sessions:
            session = store.session_row(id, entry.number, is_start=is_start)
            store.append(entry, session)
            self.archive(session)
            if not is_open:
                store.end_session(id)
        elif is_start:  # it was refused, which closes the match to its later records
            store.append(entry, None)
