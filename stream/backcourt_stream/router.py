"""From the bytes of a record to its match's analyzer, for `serve` and the worker alike."""

import logging
from collections import OrderedDict
from typing import NamedTuple

from backcourt_models.errors import BackcourtError, RecordError
from backcourt_models.model import TacticModel
from backcourt_models.records import Frames, MatchEnd, MatchStart, Record
from backcourt_stream import wire
from backcourt_stream.analyzer import MatchAnalyzer
from backcourt_stream.metrics import RecordMetrics
from backcourt_stream.post import UNANNOUNCED, Post

MAX_OPEN_MATCHES = 1000
"""Far more than one process can follow live. Also how many closed matches are remembered."""

log = logging.getLogger(__name__)


class Routed(NamedTuple):
    """What came of one record."""

    posts: list[Post]
    refusal: str | None = None


class _Run(NamedTuple):
    name: str
    analyzer: MatchAnalyzer


class Router:
    """The open matches of one ordered stream of records. It reads no clock."""

    def __init__(self, model: TacticModel | None, metrics: RecordMetrics) -> None:
        self._model = model
        self._metrics = metrics
        self._open: dict[str, _Run] = {}
        self._closed: OrderedDict[str, None] = OrderedDict()
        self._refusals = 0

    def __len__(self) -> int:
        return len(self._open)

    def route(self, data: bytes, place: str, *, key: bytes | None = None) -> Routed:
        """Analyze one record. Whatever goes wrong is counted and returned, never raised.

        `place` says where the record stands in the stream, and names the run if it starts one.
        `key`, if the transport has keys, must be the record's match.
        """
        self._metrics.records.inc()
        cause = "corrupt"
        try:
            record = wire.decode(data)
            cause = "unusable"
            if key is not None and key != record.match.encode():
                raise RecordError(f"the key is not the match id {record.match!r}")
            return Routed(self._analyze(record, place))
        except BackcourtError as error:
            return self._refuse(place, cause, str(error))
        except Exception as error:
            return self._refuse(place, "fault", f"internal error: {error!r}", trace=True)

    def _analyze(self, record: Record, place: str) -> list[Post]:
        match = record.match
        messages = []
        run = self._open.get(match)
        if run is None:
            if isinstance(record, MatchEnd):
                return []
            if isinstance(record, MatchStart):
                run = self._begin(record, place)
            elif match in self._closed:
                raise RecordError(f"match {match!r} is over, or its start was refused")
            else:
                start = MatchStart(match=match)
                run = self._begin(start, UNANNOUNCED)
                messages += run.analyzer.push(start)
        try:
            messages += run.analyzer.push(record)
        finally:
            if isinstance(record, MatchEnd):
                self._close(match)
        if isinstance(record, Frames) and (picture := run.analyzer.picture()):
            messages.append(picture)
        return [Post.of(message, run.name) for message in messages]

    def _begin(self, start: MatchStart, name: str) -> _Run:
        try:
            if len(self._open) >= MAX_OPEN_MATCHES:
                raise RecordError(f"{MAX_OPEN_MATCHES:,} matches are open already")
            run = self._open[start.match] = _Run(name, MatchAnalyzer(start, self._model))
        except Exception:
            # Otherwise its frames would open it after all, in the wrong sport or axes.
            self._close(start.match)
            raise
        return run

    def _close(self, match: str) -> None:
        self._open.pop(match, None)
        self._closed[match] = None
        self._closed.move_to_end(match)
        if len(self._closed) > MAX_OPEN_MATCHES:
            self._closed.popitem(last=False)

    def _refuse(self, place: str, cause: str, reason: str, *, trace: bool = False) -> Routed:
        self._metrics.skipped.labels(cause).inc()
        self._refusals += 1
        # A broken source sends twenty a second, so the log thins out.
        if self._refusals <= 16 or self._refusals.bit_count() == 1:
            log.warning(
                "skipped record %s (%d so far): %s", place, self._refusals, reason, exc_info=trace
            )
        return Routed([], reason)
