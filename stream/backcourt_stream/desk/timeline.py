"""What the feed has said of one match and when, without the club's names."""

import math
from collections.abc import Iterator
from typing import Generic, NamedTuple, TypeVar

import msgspec

from backcourt_models.messages import (
    Forecast,
    MatchState,
    Message,
    Network,
    Possession,
    Recognition,
    Retraction,
    Shot,
    Snapshot,
)
from backcourt_stream.feed.history import History

MAX_DELAY_S = 600
"""Streams run a minute or two behind at worst. Older revisions are let go."""
MAX_CALLS = 1000
"""More forecasts than are made within the longest delay."""

_read_message = msgspec.json.Decoder(Message).decode

Kind = TypeVar("Kind", Shot, Recognition, Network, MatchState)


class Told(NamedTuple, Generic[Kind]):
    """A message that had come by some time, and has not been retracted since."""

    first_at: float
    then: Kind
    latest: Kind


class _Call(NamedTuple):
    forecast: Forecast
    made_at: float
    over_at: float = math.inf


class Timeline:
    """Follows one run of a match. Times are Unix times of writing, so every reader agrees."""

    def __init__(self, history: History) -> None:
        self.history = history
        self._number = -1
        self._first_at: dict[str, float] = {}
        self._revisions: dict[str, list[tuple[float, Message]]] = {}
        self._retracted: set[str] = set()
        self._calls: dict[str, _Call] = {}

    def catch_up(self) -> None:
        history = self.history
        has_gap = history.trimmed > self._number
        for entry in history.since(self._number):
            if not entry.json.startswith('{"type":"snapshot"'):
                self._note(_read_message(entry.text(public=True)), entry.written_at)
        self._number = history.last
        if has_gap:  # what left the journal is long past
            text = history.snapshot().text(public=True)
            holding = msgspec.json.decode(text, type=Snapshot).messages
            self._retracted |= self._revisions.keys() - {message.id for message in holding}
            for message in holding:
                known = self._revisions.get(message.id)
                news = not known or known[-1][1].revision < message.revision
                if news and not isinstance(message, Forecast | Possession):
                    self._note(message, 0)

    def told(self, kind: type[Kind], by: float) -> Iterator[Told[Kind]]:
        for id, revisions in self._revisions.items():
            latest = revisions[-1][1]
            if isinstance(latest, kind) and id not in self._retracted:
                then = next((message for at, message in reversed(revisions) if at <= by), None)
                if isinstance(then, kind):
                    yield Told(self._first_at[id], then, latest)

    def call(self, by: float) -> Forecast | None:
        """The forecast that stood at a time, unless it has been retracted since."""
        for forecast, made_at, over_at in reversed(self._calls.values()):
            if made_at <= by:
                return forecast if by < over_at and forecast.id not in self._retracted else None
        return None

    def _note_call(self, message: Forecast | Possession, at: float) -> None:
        calls = self._calls
        if isinstance(message, Forecast):
            if known := calls.get(message.id):
                calls[message.id] = known._replace(forecast=message)
            elif not message.revision:
                calls[message.id] = _Call(message, at)
            if len(calls) > MAX_CALLS:
                del calls[next(iter(calls))]
        elif calls and not message.revision:
            last = next(reversed(calls.values()))
            if last.forecast.team == message.team:
                calls[last.forecast.id] = last._replace(over_at=min(at, last.over_at))

    def _note(self, message: Message, at: float) -> None:
        if isinstance(message, Retraction):
            self._retracted.add(message.of)
        elif isinstance(message, Forecast | Possession):
            self._note_call(message, at)
        elif isinstance(message, Shot | Recognition | Network | MatchState):
            self._retracted.discard(message.id)
            self._first_at.setdefault(message.id, at)
            revisions = self._revisions.setdefault(message.id, [])
            revisions.append((at, message))
            while len(revisions) > 1 and revisions[1][0] < at - MAX_DELAY_S:
                del revisions[0]
