"""From the bytes of a record to its match's analyzer, for `serve` and the worker alike."""

import logging
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from msgspec import Struct, field

from backcourt_models.errors import BackcourtError, RecordError
from backcourt_models.messages import Message
from backcourt_models.model import TacticModel
from backcourt_models.move import Move
from backcourt_models.move_archive import ArchivedMove
from backcourt_models.move_codec import pack_move
from backcourt_models.records import (
    Correction,
    Frames,
    MatchEnd,
    MatchStart,
    Period,
    Record,
    ScoutEvent,
)
from backcourt_stream import wire
from backcourt_stream.analyzer import MatchAnalyzer, Quality
from backcourt_stream.metrics import RecordMetrics
from backcourt_stream.post import UNANNOUNCED, Post
from backcourt_stream.source_clock import MAX_TIMELINE, SourceClock, timeline_key

MAX_OPEN_MATCHES = 1000
"""Far more than one process can follow live. Also how many closed matches are remembered."""
MAX_EARLY_BYTES = 1_000_000
"""Records kept in case a start is yet to come: a minute or two of frames."""

log = logging.getLogger(__name__)


class Routed(NamedTuple):
    """What came of one record."""

    posts: list[Post]
    refusal: str | None = None
    stray: str | None = None
    """The record's match, if another router has it. Then nothing was done."""


class Run(Struct):
    """One playing of a match, but for its analyzer."""

    name: str
    start: MatchStart
    model: str | None
    """The hash of its model, which is not the router's once that is for another sport."""
    records: int = 0
    clock: SourceClock = field(default_factory=SourceClock)
    timeline: dict[str, int] = field(default_factory=dict)
    """The CRC of each event and period mark as last sent, by which a repeat is known."""
    early: list[bytes] = field(default_factory=list)
    """Until a start comes: every record so far, or none if they are too many."""
    early_bytes: int = 0


class SavedRouter(Struct):
    """A router between two records."""

    model: str | None
    open: list[tuple[Run, bytes]]
    closed: dict[str, MatchStart | None]

    @property
    def models(self) -> set[str]:
        """The hashes of the models that it needs."""
        return set(filter(None, (self.model, *(run.model for run, _ in self.open))))


@dataclass(slots=True)
class _Open:
    run: Run
    analyzer: MatchAnalyzer


class Router:
    """The open matches of one ordered stream of records. It does no I/O and reads no clock."""

    def __init__(self, model: TacticModel | None, metrics: RecordMetrics) -> None:
        self.model = model
        self._metrics = metrics
        self._open: dict[str, _Open] = {}
        self._closed: dict[str, MatchStart | None] = {}  # with its start, one that may come back
        self._moved: dict[str, _Open] = {}
        self._moves: list[ArchivedMove] = []
        self._refusals = 0

    def __len__(self) -> int:
        return len(self._open)

    def route(self, data: bytes, place: str, owns: Callable[[str], bool] | None = None) -> Routed:
        """Analyze one record. Whatever goes wrong is counted and returned, never raised.

        `place` says where the record stands in the stream, and names the run if it starts one.
        """
        self._metrics.records.inc()
        cause = "corrupt"
        try:
            record = wire.decode(data)
            if owns and not owns(record.match):
                return Routed([], stray=record.match)
            cause = "unusable"
            return Routed(self._analyze(record, data, place))
        except BackcourtError as error:
            return self.refuse(place, cause, str(error))
        except Exception as error:
            return self._fault(place, error)

    def use_model(self, model: TacticModel | None, place: str) -> list[Post]:
        """Recognise with another model from here on."""
        self.model = model
        posts = []
        for match in self._open.values():
            if model is None or model.sport_name == match.run.start.sport:
                match.run.model = model.hash if model else None
                try:
                    posts += _posts(match.analyzer.use_model(model), match.run)
                except Exception as error:
                    self._fault(place, error)
        return posts

    def abandon(self, match: str, records: int, place: str) -> list[Post]:
        """End a match that fell silent after so many records, unless it has had one since."""
        silent = self._open.get(match)
        if silent is None or silent.run.records != records:
            return []
        self._metrics.abandoned.inc()
        posts = self.route(wire.encode(MatchEnd(match=match)), place).posts
        self._close(match, silent.run.start)
        return posts

    def take_pictures(self) -> list[Post]:
        """Return the latest frame of each match that has moved since the last call."""
        moved, self._moved = self._moved, {}
        posts = []
        for id, match in moved.items():
            try:
                if picture := match.analyzer.picture():
                    posts.append(Post.of(picture, match.run.name))
            except Exception as error:
                self._fault(f"of {id!r}", error)
        return posts

    def take_moves(self) -> list[ArchivedMove]:
        """Return the moves whose outcomes have become final since the last call."""
        moves, self._moves = self._moves, []
        return moves

    def progress(self) -> dict[str, int]:
        """Return how many records each open match has had."""
        return {id: match.run.records for id, match in self._open.items()}

    def qualities(self) -> Iterator[tuple[str, Quality]]:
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
        return SavedRouter(self.model.hash if self.model else None, runs, self._closed)

    def restore(self, saved: SavedRouter, models: Mapping[str, TacticModel]) -> None:
        """Go on from `saved`. A match that cannot be restored begins again with its next record."""
        self.model, self._closed = models.get(saved.model or ""), saved.closed
        for run, state in saved.open:
            model, archive = models.get(run.model or ""), partial(self._archive, run.start.sport)
            try:
                analyzer = MatchAnalyzer.restore(state, model, archive=archive)
                self._open[run.start.match] = _Open(run, analyzer)
            except Exception as error:
                self._fault(f"of {run.start.match!r}", error)
                self._close(run.start.match, run.start)

    def refuse(self, place: str, cause: str, reason: str, *, trace: bool = False) -> Routed:
        """Count and log a record that is skipped."""
        self._metrics.skipped.labels(cause).inc()
        self._refusals += 1
        # A broken source sends twenty a second, so the log thins out.
        if self._refusals <= 16 or self._refusals.bit_count() == 1:
            log.warning(
                "skipped record %s (%d so far): %s", place, self._refusals, reason, exc_info=trace
            )
        return Routed([], reason)

    def _fault(self, place: str, error: Exception) -> Routed:
        return self.refuse(place, "fault", f"internal error: {error!r}", trace=True)

    def _analyze(self, record: Record, data: bytes, place: str) -> list[Post]:
        match = self._open.get(record.match)
        if match is None:
            return self._open_with(record, data, place)
        if isinstance(record, MatchStart) and match.run.name == UNANNOUNCED:
            return self._start_late(match, record, data, place)
        return self._push(match, record, data)

    def _open_with(self, record: Record, data: bytes, place: str) -> list[Post]:
        id = record.match
        if isinstance(record, MatchEnd):
            return []
        if isinstance(record, MatchStart):
            # If it is refused, its frames must not open it after all, in the wrong sport or axes.
            self._close(id)
            return self._begin(record, place)
        if isinstance(record, Correction):
            raise RecordError(f"match {id!r} is not open")
        start = self._closed.get(id, MatchStart(match=id))
        if start is None:
            raise RecordError(f"match {id!r} is over, or its start was refused")
        posts = self._begin(start, place if id in self._closed else UNANNOUNCED)
        try:
            return posts + self._push(self._open[id], record, data)
        except Exception:
            del self._open[id]
            raise

    def _start_late(self, match: _Open, start: MatchStart, data: bytes, place: str) -> list[Post]:
        """Analyze the match again, as if its start had come first."""
        run = match.run
        if not run.early and _axes(start) == _axes(run.start):
            return self._push(match, start, data)  # too much has happened, and it all holds
        posts = self._begin(start, place)
        for early in run.early:
            posts += self.route(early, place).posts
        return posts

    def _begin(self, start: MatchStart, name: str) -> list[Post]:
        if len(self._open) >= MAX_OPEN_MATCHES and start.match not in self._open:
            raise RecordError(f"{MAX_OPEN_MATCHES:,} matches are open already")
        analyzer = MatchAnalyzer(start, self.model, archive=partial(self._archive, start.sport))
        run = Run(name, start, self.model.hash if self.model else None)
        posts = _posts(analyzer.push(start), run)
        self._open[start.match] = _Open(run, analyzer)
        return posts

    def _push(self, match: _Open, record: Record, data: bytes) -> list[Post]:
        run = match.run
        if isinstance(record, MatchEnd):
            self._close(record.match)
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
            self._moved[record.match] = match
        elif isinstance(record, MatchStart):
            run.start = record
        if run.name == UNANNOUNCED:
            run.early.append(data)
            run.early_bytes += len(data)
            if run.early_bytes > MAX_EARLY_BYTES:
                run.early.clear()
        return _posts(messages, run)

    def _close(self, match: str, start: MatchStart | None = None) -> None:
        self._open.pop(match, None)
        self._closed.pop(match, None)
        self._closed[match] = start
        if len(self._closed) > MAX_OPEN_MATCHES:
            del self._closed[next(iter(self._closed))]

    def _archive(self, sport: str, move: Move) -> None:
        self._moves.append(ArchivedMove(sport, pack_move(move)))


def _posts(messages: list[Message], run: Run) -> list[Post]:
    return [Post.of(message, run.name) for message in messages]


def _axes(start: MatchStart) -> tuple[str, str, str]:
    return start.sport, start.origin, start.y_axis
