"""What the feed keeps of one match, to drop duplicates and to bring new clients up to date."""

import zlib
from bisect import bisect_right
from collections.abc import Iterable
from compression import zstd
from typing import Any, NamedTuple

import msgspec

from backcourt_models.messages import Amendment, AttackSpan, Message, Pass, Shot, Snapshot
from backcourt_models.revisions import Revisions
from backcourt_stream.feed.activity import Activity
from backcourt_stream.feed.amender import Amendable, Amender
from backcourt_stream.runtime.envelope import Envelope

MAX_MESSAGES = 20_000
"""Ids kept for one match, ten times what a match brings. Past it the oldest are forgotten."""
MAX_JOURNAL = 16_000_000
"""Characters kept for clients that resume: several times what a match brings."""

_SHOT_TYPES = ('{"type":"shot"', '{"type":"recognition"')
_FIXED_TYPES = ('{"type":"pass"', '{"type":"network"', '{"type":"attack"')
"""No amendment changes these, and they are most of a match."""
_read_message = msgspec.json.Decoder(Message).decode
_read_snapshot = msgspec.json.Decoder(Snapshot).decode


class JournalEntry(NamedTuple):
    """A message as clients get it."""

    number: int
    """Rises through the messages of a partition, and is the same in every replica."""
    json: str
    public: str | None = None
    """What broadcast gets, if that differs."""
    written_at: float = 0
    """Unix time, from which a delayed overlay counts."""
    is_last: bool = True
    """Whether no other has its number. All the revisions that one amendment causes share one."""

    def text(self, public: bool) -> str:
        return (public and self.public) or self.json


class History(Revisions[JournalEntry]):
    """One analyzer run's messages. It is a Struct so that `serve` can put it in a checkpoint."""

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
    frame: tuple[int, str] | None = msgspec.field(default=None, name="picture")
    """The time and JSON of the latest frame."""
    opening: int | None = None
    """A checksum of the first thing that happened, by which a replay of the match is known."""
    amender: Amender | None = None
    activity: Activity = msgspec.field(default_factory=Activity)
    _journal: list[JournalEntry] = msgspec.field(default_factory=list)
    _journal_size: int = 0
    _snapshot: JournalEntry | None = None
    _packed: tuple[bytes, bytes] | None = None
    """After the end: the journal and the snapshot, compressed. Only the revisions that amendments
    cause later are in `_journal`."""
    _amendable: bytes | None = None
    """After the end: the part of the snapshot that an amender needs, which is quicker to read."""
    _withdrawn_shots: tuple[JournalEntry, ...] = ()
    """After the end: those with their recognitions, since a correction may bring one back."""

    def add(self, envelope: Envelope, number: int, written_at: float) -> list[JournalEntry] | None:
        """Remember a message, and return what clients get of it. None means that it is no news."""
        message, envelopes = envelope.message, [envelope]
        is_amendment = isinstance(message, Amendment)
        if not is_amendment:
            if envelope.run != self.run or self._packed:
                return None
            self.t_ms = max(self.t_ms, message.t_ms)
        if is_amendment or (self.amender and isinstance(message, Amendable)):
            if (changes := self.amending().add(message, self.t_ms)) is None:
                return None
            envelopes = [Envelope.of(change, self.run) for change in changes]
        entries = []
        for each in envelopes:
            is_last = each is envelopes[-1]
            entry = JournalEntry(number, each.json, each.public_json, written_at, is_last)
            if not (self._packed or self.revise(each.message, entry)):
                return None
            entries.append(self.note(entry))
        if not is_amendment:
            self.activity.note(message, written_at)
        self.keep_at_most(MAX_MESSAGES)
        self._snapshot = None
        return entries

    def opens_with(self, envelope: Envelope) -> bool:
        """Say whether this message is the first of the play itself, and note it if it is."""
        if self.opening is not None or not isinstance(envelope.message, Pass | Shot | AttackSpan):
            return False
        self.opening = zlib.crc32(envelope.json.encode())
        return True

    def amending(self) -> Amender:
        """Return the amender. A match has none, and costs nothing more, until it needs one."""
        if self.amender is None:
            withdrawn = (_read_message(e.json) for e in (*self.withdrawn(), *self._withdrawn_shots))
            json = _unpack(self._amendable, str) if self._amendable else self.snapshot().json
            self.amender = Amender.after(_read_snapshot(json).messages, withdrawn)
        return self.amender

    def note(self, entry: JournalEntry) -> JournalEntry:
        """Add an entry to the journal, from which a client that was away resumes."""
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
        """Compress an ended match. All that still comes for it but amendments is a duplicate."""
        journal, snapshot = (_pack(each) for each in (self._journal, self.snapshot()))
        self.ended_at, self._packed = at, (journal, snapshot)
        self._journal, self._snapshot = [], None
        amendable = [each for each in self.values() if not each.json.startswith(_FIXED_TYPES)]
        self._amendable = _pack(self._snapshot_of(amendable, public=False))
        gone = self.withdrawn()
        self._withdrawn_shots = tuple(each for each in gone if each.json.startswith(_SHOT_TYPES))
        self.clear()

    def since(self, number: int) -> list[JournalEntry]:
        """Return what came after the message with this number."""
        if number >= self.last:
            return []
        journal = self._journal
        if self._packed:
            journal = _unpack(self._packed[0], list[JournalEntry]) + journal
        return journal[bisect_right(journal, number, key=lambda entry: entry.number) :]

    def snapshot(self) -> JournalEntry:
        """Return the latest revision of all that holds, as one message."""
        if self._packed is None:
            self._snapshot = self._snapshot or self._snapshot_entry(self.values())
            return self._snapshot
        at_end = _unpack(self._packed[1], JournalEntry)
        if self.amender is None or at_end.number == self.last:
            return at_end
        fixed = [m for m in _read_snapshot(at_end.json).messages if not isinstance(m, Amendable)]
        envelopes = (Envelope.of(m, self.run) for m in (*fixed, *self.amender.holding()))
        return self._snapshot_entry(JournalEntry(0, e.json, e.public_json) for e in envelopes)

    def _snapshot_entry(self, entries: Iterable[JournalEntry]) -> JournalEntry:
        holding = list(entries)
        own, public = (self._snapshot_of(holding, public) for public in (False, True))
        return JournalEntry(self.last, own, None if public == own else public)

    def _snapshot_of(self, entries: list[JournalEntry], public: bool) -> str:
        messages: Any = [msgspec.Raw(entry.text(public)) for entry in entries]
        id = f"{self.match}:snapshot"
        snapshot = Snapshot(id=id, match=self.match, t_ms=self.t_ms, messages=messages)
        return msgspec.json.encode(snapshot).decode()


def _pack(value: object) -> bytes:
    """Live messages wait for this, and zlib would take several times as long."""
    return zstd.compress(msgspec.msgpack.encode(value), 1)


def _unpack[Value](packed: bytes, kind: type[Value]) -> Value:
    is_zlib = packed.startswith(b"x")  # as in a checkpoint of version 1
    return msgspec.msgpack.decode((zlib if is_zlib else zstd).decompress(packed), type=kind)
