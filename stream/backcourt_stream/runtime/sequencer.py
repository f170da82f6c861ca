"""Numbers the input of `serve`, and turns each entry into messages, live and after a crash."""

import logging
import secrets
import time
from collections.abc import Callable

import msgspec

from backcourt_models.errors import BackcourtError
from backcourt_models.tactics.model import TacticModel
from backcourt_stream.feed.hub import MAX_ENDED_MATCHES, Hub
from backcourt_stream.feed.takes import Taken
from backcourt_stream.library import queries
from backcourt_stream.library.chunks import Entry
from backcourt_stream.library.schema import reading
from backcourt_stream.library.store import Store
from backcourt_stream.runtime.checkpoint import Checkpoint
from backcourt_stream.runtime.control_records import Abandon, ControlRecord, UseModel
from backcourt_stream.runtime.envelope import Envelope
from backcourt_stream.runtime.input_writer import InputWriter
from backcourt_stream.runtime.metrics import RecordMetrics
from backcourt_stream.runtime.router import Router

_read_control = msgspec.json.Decoder(ControlRecord | Taken).decode

log = logging.getLogger(__name__)


class Sequencer:
    """An entry's number names the run that it starts, so the stored input gives the same again."""

    def __init__(self, hub: Hub, metrics: RecordMetrics) -> None:
        self.router = Router(None, metrics)
        self.number = 0
        """That of the latest entry."""
        self._hub, self._metrics = hub, metrics
        self._published = 0
        self._taken_ms = 0  # its messages get this time, now and when the input is read again
        hub.state.epoch = secrets.token_hex(4)

    def next_entry(self, data: bytes, *, is_control: bool = False) -> Entry:
        """Give a record its number and its time."""
        self.number += 1
        self._taken_ms = int(1000 * time.time())
        return Entry(self.number, data, is_control, self._taken_ms)

    def checkpoint(self) -> Checkpoint:
        """Return the state after the latest entry."""
        self.router.idle_timer.note(self.router.progress(), time.time())
        return Checkpoint(
            last_number=self.number,
            published=self._published,
            router=self.router.save(),
            feed=self._hub.state,
        )

    def overdue(self) -> list[Abandon]:
        """Return the matches that have been silent for too long."""
        return self.router.idle_timer.overdue(self.router.progress(), time.time())

    def apply_control(
        self, control: ControlRecord | Taken, model: TacticModel | None
    ) -> list[Envelope]:
        """Act on the control record that is the latest entry."""
        match control:
            case Taken():
                self._hub.take(control)
                return []
            case Abandon():
                return self.router.abandon(control.match, control.records, str(self.number))
            case UseModel():
                return self.router.use_model(model, str(self.number))

    def publish(self, envelopes: list[Envelope], arrived: float | None = None) -> None:
        """Put the latest entry's messages on the feed."""
        for envelope in envelopes:
            if envelope.is_frame:
                self._hub.show(envelope)
            else:
                self._published += 1
                is_news = self._hub.publish(envelope, 0, self._published, self._taken_ms / 1000)
                if is_news and arrived:
                    self._hub.metrics.latency.observe(time.time() - arrived)

    def recover(self, store: Store, given: TacticModel | None) -> None:
        """Analyze the input after the checkpoint, or without one that of the feed's matches."""

        def model_of(hash: str | None) -> TacticModel | None:
            if given and hash == given.hash:
                return given
            return store.model(hash) if hash else None

        def pass_over(damage: str) -> None:
            store.was_damaged = True
            store.report(damage)

        restored = self._restore(store, model_of)
        writer = InputWriter(store, self.router, self._metrics)
        with reading(store.path) as db:
            if restored:
                sessions = queries.sessions_with_input(db, self.number)
            else:
                sessions = [None, *queries.recent_sessions(db, MAX_ENDED_MATCHES)]
            for entry, session in queries.read_input(db, sessions, pass_over, after=self.number):
                self.number, self._taken_ms = entry.number, entry.taken_ms
                if entry.is_control:
                    control = _read_control(entry.data)
                    model = model_of(control.hash) if isinstance(control, UseModel) else None
                    self.publish(self.apply_control(control, model))
                else:
                    routed = self.router.route(entry.data, str(entry.number))
                    self.publish(routed.envelopes)
                    for correction in routed.corrections if session else ():
                        store.keep_correction(correction, session)  # as version 1 stored it
                if restored and session is not None:
                    writer.archive(session)
                else:  # they are archived, and another version's would not replace them
                    self.router.take_moves()
        self.publish(self.router.take_frames())
        self.router.idle_timer.note(self.router.progress(), self._taken_ms / 1000 or time.time())
        for id in [id for id in store.open_sessions if id not in self.router]:
            store.end_session(id, abandoned=True)
        self.number = store.last_number = max(self.number, store.last_number)
        if store.was_damaged:  # clients may have seen other messages, so they must start afresh
            self._hub.state.epoch = secrets.token_hex(4)

    def _restore(self, store: Store, model_of: Callable[[str], TacticModel | None]) -> bool:
        try:
            saved = Checkpoint.read(store.checkpoint())
            models = {hash: model for hash in saved.router.models if (model := model_of(hash))}
            self.router.restore(saved.router, models, whole=True)
        except BackcourtError as error:
            if store.last_number:
                log.warning("analyzing the input again, for want of a checkpoint: %s", error)
            return False
        self.number, self._published = saved.last_number, saved.published
        self._hub.state = saved.feed
        return True
