"""Hands each new message to the clients of its match, without ever waiting for one."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct, field

from backcourt_models.messages import MatchState, Recognition
from backcourt_stream.feed.history import Entry, History
from backcourt_stream.feed.outbox import Outbox
from backcourt_stream.feed.position import Position
from backcourt_stream.feed.takes import Graphic, Take, Taken
from backcourt_stream.metrics import FeedMetrics
from backcourt_stream.post import UNANNOUNCED, Post

MAX_ENDED_MATCHES = 18
"""Two league rounds stay on the feed after their end."""
MAX_MATCHES = 2000
"""Past this, the match that has been silent longest is forgotten, ended or not."""


class Memory(Struct):
    """All that the feed knows."""

    epoch: str = "0"
    numbers: dict[int, int] = field(default_factory=dict)
    histories: dict[str, History] = field(default_factory=dict)
    """Longest silent first."""
    forgotten: dict[str, set[str]] = field(default_factory=dict)
    """The runs of matches that were let go, which a worker that recovers may repeat."""
    takes: dict[str, dict[Graphic, Taken]] = field(default_factory=dict)
    """Each match's latest. They are apart from its history, which they may overtake."""


class Hub:
    """The matches on the feed, and their audiences."""

    def __init__(self, metrics: FeedMetrics) -> None:
        self.metrics = metrics
        self.memory = Memory()
        self.clients = 0
        self._audiences: dict[str | None, set[Outbox]] = {}
        metrics.clients.set_function(lambda: self.clients)

    def publish(self, post: Post, partition: int, offset: int, written_at: float) -> bool:
        """Pass on the message at this place in the output, and say whether it was news."""
        message, histories = post.message, self.memory.histories
        # The even number is for the empty snapshot that a new run may need first.
        history = self._history(post, partition, 2 * offset)
        entry = history.add(post, 2 * offset + 1, written_at) if history else None
        if history is None or entry is None:
            self.metrics.duplicates.inc()
            return False
        self._hand_out(history, entry)
        self.metrics.messages.labels(message.__struct_config__.tag).inc()
        histories[message.match] = histories.pop(message.match)
        if len(histories) > MAX_MATCHES:
            self._forget(next(iter(histories)))
        if isinstance(message, Recognition) and not message.revision:
            result = "tactic" if message.tactic else "noise"
            self.metrics.recognitions.labels(message.side, result).inc()
        elif isinstance(message, MatchState) and message.phase == "ended":
            history.end(written_at)
            ended = sorted((h.ended_at, h.match) for h in histories.values() if h.ended_at)
            for _, match in ended[:-MAX_ENDED_MATCHES]:
                self._forget(match)
        return True

    def show(self, post: Post) -> None:
        """Pass a picture on. Pictures may overtake messages, so they open no match and no run."""
        match, t_ms = post.message.match, post.message.t_ms
        history = self.memory.histories.get(match)
        if history is None or history.run != post.run:
            return
        if history.picture is None or t_ms > history.picture[0]:
            history.picture = t_ms, post.json
            for outbox in self._audience(match):
                outbox.put_picture(match, post.json)

    def take(self, taken: Taken) -> None:
        """Remember an operator's latest word on a graphic."""
        takes, match = self.memory.takes, taken.take.match
        takes[match] = takes.pop(match, {}) | {taken.take.graphic: taken}
        if len(takes) > MAX_MATCHES:
            del takes[next(iter(takes))]

    def takes(self, history: History) -> dict[Graphic, Take]:
        """Return what is taken of a match."""
        latest = self.memory.takes.get(history.match, {}).values()
        return {t.take.graphic: t.take for t in latest if t.take.on and t.run == history.run}

    @contextmanager
    def subscription(
        self, match: str | None, *, after: str | None = None, public: bool = False
    ) -> Iterator[Outbox]:
        """Follow one match, or all. What came before comes first, and nothing falls between.

        That is what came `after` a position, if the feed still has it all, and otherwise snapshots:
        an empty one if there is nothing to tell yet.
        """
        memory = self.memory
        histories = [each for each in memory.histories.values() if match in (None, each.match)]
        position = Position.read(after or "")
        if (
            position
            and position.epoch == memory.epoch
            and all(each.trimmed <= position.of(each.partition) for each in histories)
        ):
            missed = [
                (h.partition, e) for h in histories for e in h.since(position.of(h.partition))
            ]
            outbox = Outbox([], sorted(missed), position, public=public)
        else:
            position = None if after is None else Position(memory.epoch, dict(memory.numbers))
            told = histories or [History(match or "", UNANNOUNCED, set(), 0)]
            outbox = Outbox([each.snapshot() for each in told], [], position, public=public)
        for history in histories:
            if history.picture:
                outbox.put_picture(history.match, history.picture[1])
        audience = self._audiences.setdefault(match, set())
        audience.add(outbox)
        self.clients += 1
        try:
            yield outbox
        finally:
            self.clients -= 1
            audience.remove(outbox)
            if not audience:
                del self._audiences[match]

    def _audience(self, match: str) -> tuple[Outbox, ...]:
        return (*self._audiences.get(None, ()), *self._audiences.get(match, ()))

    def _hand_out(self, history: History, entry: Entry) -> None:
        self.memory.numbers[history.partition] = entry.number
        for outbox in self._audience(history.match):
            outbox.put(history.partition, entry)

    def _history(self, post: Post, partition: int, number: int) -> History | None:
        """Return the history of a message's match, begun afresh if its run is a new one."""
        match, memory = post.message.match, self.memory
        before = memory.histories.get(match)
        past_runs = before.past_runs if before else memory.forgotten.get(match, set())
        if post.run in past_runs:
            return before
        memory.forgotten.pop(match, None)
        history = History(match, post.run, past_runs | {post.run, UNANNOUNCED}, partition)
        memory.histories[match] = history
        if past_runs:
            for outbox in self._audience(match):
                outbox.drop_picture(match)
            self._hand_out(history, history.note(history.snapshot()._replace(number=number)))
        return history

    def _forget(self, match: str) -> None:
        forgotten = self.memory.forgotten
        forgotten[match] = self.memory.histories.pop(match).past_runs
        if len(forgotten) > MAX_MATCHES:
            del forgotten[next(iter(forgotten))]
