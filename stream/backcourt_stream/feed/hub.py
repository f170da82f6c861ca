"""Hands each new message to the clients of its match, without ever waiting for one."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct, field

from backcourt_models.amendments import in_force
from backcourt_models.messages import Amendment, MatchState, Recognition, ShotCorrection
from backcourt_stream.feed.activity import ranked
from backcourt_stream.feed.history import History, JournalEntry
from backcourt_stream.feed.outbox import Outbox
from backcourt_stream.feed.position import Position
from backcourt_stream.feed.takes import Graphic, Taken
from backcourt_stream.runtime.envelope import UNANNOUNCED, Envelope
from backcourt_stream.runtime.metrics import FeedMetrics

MAX_ENDED_MATCHES = 18
"""Two league rounds stay on the feed after their end."""
MAX_MATCHES = 2000
"""Past this, the match that has been silent longest is forgotten, ended or not."""


class FeedState(Struct):
    """All that the feed has to keep across a restart."""

    epoch: str = "0"
    numbers: dict[int, int] = field(default_factory=dict)
    histories: dict[str, History] = field(default_factory=dict)
    """By match. The one whose latest message is oldest comes first."""
    forgotten: dict[str, set[str]] = field(default_factory=dict)
    """The runs of matches that were dropped, whose messages a recovering worker may send again."""
    takes: dict[str, dict[Graphic, Taken]] = field(default_factory=dict)
    """Each match's latest takes. A take may arrive before its match's history exists."""
    corrections: dict[str, list[ShotCorrection]] = field(default_factory=dict)
    """Each match's, by its id and its opening, for when it is played again."""


class Hub:
    """The matches on the feed, and the clients that follow each."""

    def __init__(self, metrics: FeedMetrics) -> None:
        self.metrics = metrics
        self.state = FeedState()
        self.clients = 0
        self._subscribers: dict[str | None, set[Outbox]] = {}
        metrics.clients.set_function(lambda: self.clients)

    def publish(self, envelope: Envelope, partition: int, offset: int, written_at: float) -> bool:
        """Pass on the message at this place in the output, and say whether it was news."""
        message, histories = envelope.message, self.state.histories
        if not isinstance(message, Amendment):
            # The even number is for the empty snapshot that a new run may need first.
            history = self._history(envelope, partition, 2 * offset)
        elif (history := histories.get(message.match)) is None:
            return False
        if history and envelope.run == history.run and history.opens_with(envelope):
            self._inherit_corrections(history)
        entries = history.add(envelope, 2 * offset + 1, written_at) if history else None
        if history is None or entries is None:
            self.metrics.duplicates.inc()
            return False
        for entry in entries:
            self._deliver(history, entry)
        if isinstance(message, ShotCorrection):
            self._keep_corrections(history)
        if isinstance(message, Amendment):
            return True
        self.metrics.messages.labels(message.__struct_config__.tag).inc()
        histories[message.match] = histories.pop(message.match)
        if len(histories) > MAX_MATCHES:
            self.forget(next(iter(histories)))
        if isinstance(message, Recognition) and not message.revision:
            result = "tactic" if message.tactic else "noise"
            self.metrics.recognitions.labels(message.side, result).inc()
        elif isinstance(message, MatchState) and message.phase == "ended":
            history.end(written_at)
            ended = {h.match: h.ended_at for h in histories.values() if h.ended_at is not None}
            for match in sorted(ended, key=ended.__getitem__)[:-MAX_ENDED_MATCHES]:
                self.forget(match)
        return True

    def forget(self, match: str) -> None:
        """Take a match off the feed, if it is there. Only a new run of it will come back."""
        forgotten = self.state.forgotten
        if history := self.state.histories.pop(match, None):
            forgotten[match] = history.past_runs
        if len(forgotten) > MAX_MATCHES:
            del forgotten[next(iter(forgotten))]

    def show(self, envelope: Envelope) -> None:
        """Pass a frame on. Frames may overtake messages, so they open no match and no run."""
        match, t_ms = envelope.message.match, envelope.message.t_ms
        history = self.state.histories.get(match)
        if history is None or history.run != envelope.run:
            return
        if history.frame is None or t_ms > history.frame[0]:
            history.frame, history.activity.played_at = (t_ms, envelope.json), time.time()
            for outbox in self._subscribers_of(match):
                outbox.put_frame(match, envelope.json)

    def live(self, now: float) -> dict[str, bool]:
        """Say of each match whether it is live at a Unix time, beginning with the one to show."""
        histories = self.state.histories
        ended = {match for match, each in histories.items() if each.ended_at is not None}
        return ranked({match: each.activity for match, each in histories.items()}, ended, now)

    def take(self, taken: Taken) -> None:
        """Remember that an operator has put a graphic on air, or taken it off."""
        takes, match = self.state.takes, taken.take.match
        kept = {key: each for key, each in takes.pop(match, {}).items() if not taken.replaces(key)}
        takes[match] = kept | {taken.take.graphic: taken}
        if len(takes) > MAX_MATCHES:
            del takes[next(iter(takes))]

    def takes(self, history: History) -> list[Taken]:
        """Return the graphics of a match that an operator has put on air."""
        latest = self.state.takes.get(history.match, {}).values()
        return [taken for taken in latest if taken.take.on and taken.run == history.run]

    @contextmanager
    def subscription(
        self, match: str | None, *, after: str | None = None, public: bool = False
    ) -> Iterator[Outbox]:
        """Follow one match, or all. The outbox begins with the past, and misses nothing after it.

        The past is every message `after` a position, if the feed still has them all. Otherwise it
        is a snapshot of each match, or one empty snapshot if there is no match yet.
        """
        state = self.state
        histories = [each for each in state.histories.values() if match in (None, each.match)]
        position = Position.read(after or "")
        if (
            position
            and position.epoch == state.epoch
            and all(each.trimmed <= position.of(each.partition) for each in histories)
        ):
            missed = [
                (h.partition, e) for h in histories for e in h.since(position.of(h.partition))
            ]
            outbox = Outbox(
                [],
                sorted(missed, key=lambda each: (each[0], each[1].number)),
                position,
                public=public,
            )
        else:
            position = None if after is None else Position(state.epoch, dict(state.numbers))
            known = histories or [History(match or "", UNANNOUNCED, set(), 0)]
            outbox = Outbox([each.snapshot() for each in known], [], position, public=public)
        for history in histories:
            if history.frame:
                outbox.put_frame(history.match, history.frame[1])
        subscribers = self._subscribers.setdefault(match, set())
        subscribers.add(outbox)
        self.clients += 1
        try:
            yield outbox
        finally:
            self.clients -= 1
            subscribers.remove(outbox)
            if not subscribers:
                del self._subscribers[match]

    def _inherit_corrections(self, history: History) -> None:
        if earlier := self.state.corrections.get(_content_key(history)):
            history.amending().waiting += in_force(earlier)

    def _keep_corrections(self, history: History) -> None:
        kept = self.state.corrections
        kept[_content_key(history)] = history.amending().corrections
        if len(kept) > MAX_MATCHES:
            del kept[next(iter(kept))]

    def _subscribers_of(self, match: str) -> tuple[Outbox, ...]:
        return (*self._subscribers.get(None, ()), *self._subscribers.get(match, ()))

    def _deliver(self, history: History, entry: JournalEntry) -> None:
        self.state.numbers[history.partition] = entry.number
        for outbox in self._subscribers_of(history.match):
            outbox.put(history.partition, entry)

    def _history(self, envelope: Envelope, partition: int, number: int) -> History | None:
        """Return the history of a message's match, begun afresh if its run is a new one."""
        match, state = envelope.message.match, self.state
        before = state.histories.get(match)
        past_runs = before.past_runs if before else state.forgotten.get(match, set())
        if envelope.run in past_runs:
            return before
        state.forgotten.pop(match, None)
        history = History(match, envelope.run, past_runs | {envelope.run, UNANNOUNCED}, partition)
        state.histories[match] = history
        if past_runs:
            for outbox in self._subscribers_of(match):
                outbox.drop_frame(match)
            self._deliver(history, history.note(history.snapshot()._replace(number=number)))
        return history


def _content_key(history: History) -> str:
    """The id alone will not do, since a source may give every match the same one."""
    return f"{history.opening}:{history.match}"
