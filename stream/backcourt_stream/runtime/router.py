"""Decodes each record and hands it to its match's analyzer, in `serve` and in the worker alike."""

import logging
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from backcourt_models.amendments import shot_correction
from backcourt_models.attack import AttackTracks
from backcourt_models.errors import BackcourtError, RecordError
from backcourt_models.messages import Message, ShotCorrection, TacticNames
from backcourt_models.move import Move
from backcourt_models.move_archive import ArchiveEntry
from backcourt_models.records import (
    Correction,
    Frames,
    MatchEnd,
    MatchStart,
    Period,
    Record,
    ScoutEvent,
)
from backcourt_models.tactics.model import TacticModel
from backcourt_stream.analyzer import MatchAnalyzer, Quality
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.control_records import IdleTimer
from backcourt_stream.runtime.envelope import UNANNOUNCED, Envelope
from backcourt_stream.runtime.metrics import RecordMetrics
from backcourt_stream.runtime.router_state import AnalyzerRun, ClosedMatches, SavedRouter
from backcourt_stream.sources.clock import MAX_TIMELINE, timeline_key

MAX_OPEN_MATCHES = 1000
"""Far more than one process can follow live."""
RENAMED_MATCHES = 50
"""How many closed matches are told of a new model's names. It is more than the feed keeps."""
MAX_EARLY_BYTES = 1_000_000
"""Records kept in case a start is yet to come: a minute or two of frames."""

log = logging.getLogger(__name__)


class Routed(NamedTuple):
    """The result of routing one record. `refusal` is the reason if it was skipped."""

    envelopes: list[Envelope]
    record: Record | None = None
    """None if its bytes were not a record."""
    refusal: str | None = None
    is_foreign: bool = False
    """Whether another router has the record's match. Then nothing was done."""
    implied: Sequence[bytes] = ()
    """If the record proves that the next match under its id has begun, the records that must come
    before it: the end of the open match, and whatever the next one has had so far."""

    @property
    def corrections(self) -> list[ShotCorrection]:
        return [each.message for each in self.envelopes if isinstance(each.message, ShotCorrection)]


@dataclass(slots=True)
class _Open:
    run: AnalyzerRun
    analyzer: MatchAnalyzer


class Router:
    """The open matches of one ordered stream of records. It does no I/O and reads no clock."""

    def __init__(self, model: TacticModel | None, metrics: RecordMetrics) -> None:
        self.model = model
        self.idle_timer = IdleTimer()
        self._metrics = metrics
        self._open: dict[str, _Open] = {}
        self._closed = ClosedMatches()
        self._with_new_frames: dict[str, _Open] = {}
        self._moves: list[ArchiveEntry] = []
        self._refusals = 0

    def __len__(self) -> int:
        return len(self._open)

    def __contains__(self, match: str) -> bool:
        return match in self._open

    def route(
        self,
        data: bytes,
        place: str,
        owns: Callable[[str], bool] | None = None,
        *,
        routes_implied: bool = True,
    ) -> Routed:
        """Analyze one record. Whatever goes wrong is counted and returned, never raised.

        `place` says where the record stands in the stream, and names the run if it starts one.
        Without `routes_implied`, nothing is done with a record that implies others.
        """
        self._metrics.records.inc()
        record = None
        try:
            record = wire.decode(data)
            if owns and not owns(record.match):
                return Routed([], record, is_foreign=True)
            if not (implied := self._implied_by(record)):
                return Routed(self._analyze(record, data, place), record)
            routed = [self.route(each, place) for each in (*implied, data) if routes_implied]
            envelopes = [envelope for each in routed for envelope in each.envelopes]
            return Routed(envelopes, record, routed[-1].refusal if routed else None, False, implied)
        except BackcourtError as error:
            self.refuse(place, "corrupt" if record is None else "unusable", str(error))
            return Routed([], record, str(error))
        except Exception as error:
            return Routed([], record, self._fault(place, error))

    def use_model(self, model: TacticModel | None, place: str) -> list[Envelope]:
        """Recognise with another model from here on. Earlier tactics take its names for them."""
        old, self.model = self.model, model
        envelopes = []
        if model:
            names = old.names if old else {}, model.names
            live = [i for i, m in self._open.items() if m.run.start.sport == model.sport_name]
            for id in dict.fromkeys([*live, *list(self._closed.starts)[-RENAMED_MATCHES:]]):
                told = TacticNames(
                    id=f"{id}:names:{place}", match=id, t_ms=0, before=names[0], after=names[1]
                )
                envelopes.append(Envelope.of(told, UNANNOUNCED))
        for match in self._open.values():
            if model is None or model.sport_name == match.run.start.sport:
                match.run.model = model.hash if model else None
                try:
                    envelopes += _envelopes(match.analyzer.use_model(model), match.run)
                except Exception as error:
                    self._fault(place, error)
        return envelopes

    def abandon(self, match: str, records: int, place: str) -> list[Envelope]:
        """End a match that fell silent after so many records, unless it has had one since."""
        silent = self._open.get(match)
        if silent is None or silent.run.records != records:
            return []
        self._metrics.abandoned.inc()
        envelopes = self.route(wire.encode(MatchEnd(match=match)), place).envelopes
        self._closed.add(match, silent.run.start, silent.run.clock.now_ms)
        return envelopes

    def take_frames(self) -> list[Envelope]:
        """Return the latest frame of each match that has moved since the last call."""
        moved, self._with_new_frames = self._with_new_frames, {}
        envelopes = []
        for id, match in moved.items():
            try:
                if frame := match.analyzer.latest_frame():
                    envelopes.append(Envelope.of(frame, match.run.name))
            except Exception as error:
                self._fault(f"of {id!r}", error)
        return envelopes

    def take_moves(self) -> list[ArchiveEntry]:
        """Return the attacks that have ended, and the moves that are final, since the last call."""
        moves, self._moves = self._moves, []
        return moves

    def progress(self) -> dict[str, int]:
        """Return how many records each open match has had."""
        return {id: match.run.records for id, match in self._open.items()}

    def qualities(self) -> Iterator[tuple[str, Quality]]:
        """Yield how good each open match's tracking has been."""
        for id, match in self._open.items():
            quality = match.analyzer.quality
            yield id, quality._replace(late_frames=quality.late_frames + match.run.clock.left_out)

    def save(self) -> SavedRouter:
        """Return what `restore` needs. It shares parts with the router: encode it at once."""
        runs = []
        for id, match in self._open.items():
            try:
                runs.append((match.run, match.analyzer.checkpoint()))
            except Exception as error:
                self._fault(f"of {id!r}", error)
        model = self.model.hash if self.model else None
        closed = self._closed
        return SavedRouter(model, runs, closed.starts, self.idle_timer, closed.silent_at_ms)

    def restore(
        self, saved: SavedRouter, models: Mapping[str, TacticModel], *, whole: bool = False
    ) -> None:
        """Go on from `saved`. A match that cannot be restored begins again with its next record.

        With `whole`, such a match raises RecordError instead, and a new router stays as it was.
        """
        failed = []
        for run, state in saved.open:
            model, archive = models.get(run.model or ""), partial(self._archive, run.start.sport)
            try:
                analyzer = MatchAnalyzer.restore(state, model, archive=archive)
                self._open[run.start.match] = _Open(run, analyzer)
            except Exception as error:
                if whole:
                    self._open.clear()
                    raise RecordError(f"match {run.start.match!r}: {error}") from None
                self._fault(f"of {run.start.match!r}", error)
                failed.append(run.start)
        self.model, self.idle_timer = models.get(saved.model or ""), saved.idle_timer
        self._closed = ClosedMatches(saved.closed, saved.silent_at_ms)
        for start in failed:
            self._closed.add(start.match, start)

    def refuse(self, place: str, cause: str, reason: str, *, trace: bool = False) -> None:
        """Count and log a record that is skipped."""
        self._metrics.skipped.labels(cause).inc()
        self._refusals += 1
        # A broken source sends twenty a second, so the log thins out.
        if self._refusals <= 16 or self._refusals.bit_count() == 1:
            log.warning(
                "skipped record %s (%d so far): %s", place, self._refusals, reason, exc_info=trace
            )

    def _fault(self, place: str, error: Exception) -> str:
        self.refuse(place, "fault", reason := f"internal error: {error!r}", trace=True)
        return reason

    def _implied_by(self, record: Record) -> list[bytes]:
        if match := self._open.get(record.match):
            implied = match.run.implied_by(record, match.analyzer.is_played_out)
        else:
            implied = self._closed.implied_by(record)
        return [wire.encode(each) for each in implied]

    def _analyze(self, record: Record, data: bytes, place: str) -> list[Envelope]:
        match = self._open.get(record.match)
        if isinstance(record, Correction):
            return [self._correct(match, record, place)]
        if match is None:
            return self._open_with(record, data, place)
        if isinstance(record, MatchStart) and match.run.name == UNANNOUNCED:
            return self._start_late(match, record, data, place)
        return self._push(match, record, data)

    def _correct(self, match: _Open | None, correction: Correction, place: str) -> Envelope:
        """Pass a correction on to the feed, which also has the matches that have ended."""
        if match:
            correction = match.analyzer.completed(correction)
        elif correction.team is None:
            raise RecordError(f"match {correction.match!r} is not open: post it to /corrections")
        names = self.model.names if self.model else {}
        return Envelope.of(shot_correction(correction, names, place), UNANNOUNCED)

    def _open_with(self, record: Record, data: bytes, place: str) -> list[Envelope]:
        id = record.match
        if isinstance(record, MatchEnd):
            return []
        if isinstance(record, MatchStart):
            # If it is refused, its frames must not open it after all, in the wrong sport or axes.
            self._closed.add(id)
            return self._begin(record, place)
        start = self._closed.starts.get(id, MatchStart(match=id))
        if start is None:
            raise RecordError(f"match {id!r} is over, or its start was refused")
        envelopes = self._begin(start, place if id in self._closed.starts else UNANNOUNCED)
        try:
            return envelopes + self._push(self._open[id], record, data)
        except Exception:
            del self._open[id]
            raise

    def _start_late(
        self, match: _Open, start: MatchStart, data: bytes, place: str
    ) -> list[Envelope]:
        """Analyze the match again, as if its start had come first."""
        run = match.run
        if not run.early and start.court == run.start.court:
            return self._push(match, start, data)  # too late to start over, and no need to
        envelopes = self._begin(start, place)
        for early in run.early:
            envelopes += self.route(early, place).envelopes
        return envelopes

    def _begin(self, start: MatchStart, name: str) -> list[Envelope]:
        if len(self._open) >= MAX_OPEN_MATCHES and start.match not in self._open:
            raise RecordError(f"{MAX_OPEN_MATCHES:,} matches are open already")
        analyzer = MatchAnalyzer(start, self.model, archive=partial(self._archive, start.sport))
        run = AnalyzerRun(name, start, self.model.hash if self.model else None)
        envelopes = _envelopes(analyzer.push(start), run)
        self._open[start.match] = _Open(run, analyzer)
        return envelopes

    def _push(self, match: _Open, record: Record, data: bytes) -> list[Envelope]:
        run = match.run
        if isinstance(record, MatchEnd):
            del self._open[record.match]
            self._closed.add(record.match)
        run.opening.note(record)
        key = timeline_key(record) if isinstance(record, ScoutEvent | Period) else None
        if key and run.timeline.get(key) == zlib.crc32(data):
            return []
        messages, ready = [], run.clock.take(record)
        for each in ready:
            try:
                messages += match.analyzer.push(each)
            except RecordError as error:
                if len(ready) == 1:
                    raise
                self.refuse(f"of {record.match!r}", "unusable", str(error))  # one that had waited
        run.records += 1
        if key:
            run.timeline[key] = zlib.crc32(data)
            if len(run.timeline) > MAX_TIMELINE:
                del run.timeline[next(iter(run.timeline))]
        elif isinstance(record, Frames):
            self._with_new_frames[record.match] = match
        elif isinstance(record, MatchStart):
            run.start = record
        if run.name == UNANNOUNCED:
            run.early.append(wire.compact(record, data))  # the form in which the input is stored
            run.early_bytes += len(run.early[-1])
            if run.early_bytes > MAX_EARLY_BYTES:
                run.early.clear()
        return _envelopes(messages, run)

    def _archive(self, sport: str, cut: Move | AttackTracks) -> None:
        self._moves.append(ArchiveEntry.of(sport, cut))


def _envelopes(messages: list[Message], run: AnalyzerRun) -> list[Envelope]:
    return [Envelope.of(message, run.name) for message in messages]
