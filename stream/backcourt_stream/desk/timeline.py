"""What the feed has said of one match and when, without the club's names."""

from collections.abc import Iterator
from typing import Generic, NamedTuple, TypeVar

import msgspec

from backcourt_models.messages import (
    MatchState,
    Message,
    Network,
    Recognition,
    Retraction,
    Shot,
    Snapshot,
)
from backcourt_stream.feed.history import History

MAX_DELAY_S = 600
"""Streams run a minute or two behind at worst. Older revisions are let go."""

_read_message = msgspec.json.Decoder(Message).decode

Kind = TypeVar("Kind", Shot, Recognition, Network, MatchState)


class Told(NamedTuple, Generic[Kind]):
    """A message that had come by some time, and has not been retracted since."""

    first_at: float
    then: Kind
    latest: Kind


class Timeline:
    """Follows one run of a match. Times are Unix times of writing, so every reader agrees."""

    def __init__(self, history: History) -> None:
        self.history = history
        self._number = -1
        self._first_at: dict[str, float] = {}
        self._revisions: dict[str, list[tuple[float, Message]]] = {}
        self._retracted: set[str] = set()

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
                if not known or known[-1][1].revision < message.revision:
                    self._note(message, 0)

    def told(self, kind: type[Kind], by: float) -> Iterator[Told[Kind]]:
        for id, revisions in self._revisions.items():
            latest = revisions[-1][1]
            if isinstance(latest, kind) and id not in self._retracted:
                then = next((message for at, message in reversed(revisions) if at <= by), None)
                if isinstance(then, kind):
                    yield Told(self._first_at[id], then, latest)

    def _note(self, message: Message, at: float) -> None:
        if isinstance(message, Retraction):
            self._retracted.add(message.of)
        elif isinstance(message, Shot | Recognition | Network | MatchState):
            self._retracted.discard(message.id)
            self._first_at.setdefault(message.id, at)
            revisions = self._revisions.setdefault(message.id, [])
            revisions.append((at, message))
            while len(revisions) > 1 and revisions[1][0] < at - MAX_DELAY_S:
                del revisions[0]
