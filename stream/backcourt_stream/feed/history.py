"""What the feed remembers of one match: enough to spot a duplicate and to bring a client up."""

import zlib
from bisect import bisect_right
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from backcourt_models.messages import MatchState, Network, Recognition, Retraction, Snapshot
from backcourt_stream.post import Post

MAX_MESSAGES = 20_000
"""Ids kept for one match, ten times what a match brings. Past it the oldest are forgotten."""
MAX_JOURNAL = 16_000_000
"""Characters kept for clients that resume: several times what a match brings."""


class Entry(NamedTuple):
    """A message as clients get it."""

    number: int
    """Rises through the messages of a partition, and is the same in every replica."""
    json: str
    public: str | None = None
    """What broadcast gets, if that differs."""
    written_at: float = 0
    """Unix time, from which a delayed overlay counts."""

    def text(self, public: bool) -> str:
        return (public and self.public) or self.json


class _Latest(NamedTuple):
    revision: int
    entry: Entry
    needs: tuple[str, ...] | None
    """The ids whose retraction takes it away. None for a retraction, which no snapshot has."""
    standing: bool


class History(Struct):
    """One run of a match. It is a Struct so that `serve` can put it in a checkpoint."""

    match: str
    run: str
    past_runs: set[str]
    partition: int
    t_ms: int = 0
    last: int = -1
    """The number of the latest message."""
    trimmed: int = -1
    """The number of the latest message that has left the journal."""
    ended_at: float | None = None
    picture: tuple[int, str] | None = None
    _latest: dict[str, _Latest] = msgspec.field(default_factory=dict)
    _retracted: set[str] = msgspec.field(default_factory=set)
    _journal: list[Entry] = msgspec.field(default_factory=list)
    _journal_size: int = 0
    _snapshot: Entry | None = None
    _packed: tuple[bytes, bytes] | None = None
    """After the end: the journal and the snapshot, in a fifteenth of the space."""

    def add(self, post: Post, number: int, written_at: float) -> Entry | None:
        """Remember a message, and return it if it is news."""
        message = post.message
        known = self._latest.get(message.id)
        if post.run != self.run or self._packed or (known and message.revision <= known.revision):
            return None
        entry = self.note(Entry(number, post.json, post.public_json, written_at))
        needs = (message.id, message.shot) if isinstance(message, Recognition) else (message.id,)
        self._latest[message.id] = _Latest(
            message.revision,
            entry,
            None if isinstance(message, Retraction) else needs,
            standing=isinstance(message, MatchState | Network),
        )
        self._retracted.discard(message.id)
        self.t_ms = max(self.t_ms, message.t_ms)
        self._snapshot = None
        if isinstance(message, Retraction) and message.of in self._latest:
            self._retracted.add(message.of)
        if len(self._latest) > MAX_MESSAGES:
            self._forget_oldest()
        return entry

    def note(self, entry: Entry) -> Entry:
        """Keep something for the clients that are away."""
        self.last = entry.number
        self._journal.append(entry)
        self._journal_size += len(entry.json)
        if self._journal_size > MAX_JOURNAL:
            half = len(self._journal) // 2
            self.trimmed = self._journal[half].number
            del self._journal[: half + 1]
            self._journal_size = sum(len(each.json) for each in self._journal)
        return entry

    def end(self, at: float) -> None:
        """Pack the match away. Whatever comes for it from now on has come before."""
        journal, snapshot = (_pack(each) for each in (self._journal, self.snapshot()))
        self.ended_at, self._packed = at, (journal, snapshot)
        self._latest, self._retracted, self._journal, self._snapshot = {}, set(), [], None

    def since(self, number: int) -> list[Entry]:
        """Return what came after the message with this number."""
        if number >= self.last:
            return []
        journal = self._journal
        if self._packed:
            journal = msgspec.msgpack.decode(zlib.decompress(self._packed[0]), type=list[Entry])
        return journal[bisect_right(journal, number, key=lambda entry: entry.number) :]

    def snapshot(self) -> Entry:
        """Return the latest revision of all that holds, as one message."""
        if self._packed:
            return msgspec.msgpack.decode(zlib.decompress(self._packed[1]), type=Entry)
        if self._snapshot is None:
            holding = [
                each.entry
                for each in self._latest.values()
                if each.needs and self._retracted.isdisjoint(each.needs)
            ]
            own, public = (self._snapshot_of(holding, public) for public in (False, True))
            self._snapshot = Entry(self.last, own, None if public == own else public)
        return self._snapshot

    def _snapshot_of(self, entries: list[Entry], public: bool) -> str:
        messages: Any = [msgspec.Raw(entry.text(public)) for entry in entries]
        id = f"{self.match}:snapshot"
        snapshot = Snapshot(id=id, match=self.match, t_ms=self.t_ms, messages=messages)
        return msgspec.json.encode(snapshot).decode()

    def _forget_oldest(self) -> None:
        passing = (id for id, latest in self._latest.items() if not latest.standing)
        oldest = next(passing, next(iter(self._latest)))
        del self._latest[oldest]
        self._retracted.discard(oldest)


def _pack(value: object) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(value), 3)
