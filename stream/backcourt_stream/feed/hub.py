"""Hands each new message to the clients of its match, without ever waiting for one."""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from backcourt_models.messages import Frame, MatchState
from backcourt_stream.feed.history import History
from backcourt_stream.feed.outbox import Outbox
from backcourt_stream.metrics import FeedMetrics
from backcourt_stream.post import Post

MAX_ENDED_MATCHES = 32
"""Three league rounds stay on the feed after their end."""
MAX_MATCHES = 2000
"""Past this, the match that has been silent longest is forgotten, ended or not."""


class Hub:
    """The matches on the feed, and their audiences."""

    def __init__(self, metrics: FeedMetrics) -> None:
        self.metrics = metrics
        self.clients = 0
        self._histories: OrderedDict[str, History] = OrderedDict()  # longest silent first
        self._audiences: dict[str | None, set[Outbox]] = {}
        metrics.clients.set_function(lambda: self.clients)

    def publish(self, post: Post) -> None:
        """Pass a message on, unless it is a duplicate."""
        message = post.message
        match = message.match
        audience = (*self._audiences.get(None, ()), *self._audiences.get(match, ()))
        if isinstance(message, Frame):
            # Pictures may overtake messages, so they open neither a match nor a run.
            if match in self._histories and self._histories[match].add(post):
                for outbox in audience:
                    outbox.put_picture(match, post.json)
            return

        history = self._histories.get(match)
        if history is None:
            history = self._histories[match] = History(match, post.run)
        elif history.restart(post.run):
            for outbox in audience:
                outbox.drop_picture(match)
                outbox.put(history.snapshot())
        if not history.add(post):
            self.metrics.duplicates.inc()
            return
        self.metrics.messages.labels(message.__struct_config__.tag).inc()
        for outbox in audience:
            outbox.put(post.json)
        self._histories.move_to_end(match)
        if len(self._histories) > MAX_MATCHES:
            self._histories.popitem(last=False)
        if history.ended and isinstance(message, MatchState):
            self._forget_ended()

    @contextmanager
    def subscription(self, match: str | None) -> Iterator[Outbox]:
        """Follow one match, or all. Snapshots come first, and nothing falls between."""
        histories = [each for each in self._histories.values() if match in (None, each.match)]
        outbox = Outbox(history.snapshot() for history in histories)
        for history in histories:
            if history.picture:
                outbox.put_picture(history.match, history.picture.json)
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

    def _forget_ended(self) -> None:
        ended = [match for match, history in self._histories.items() if history.ended]
        for match in ended[:-MAX_ENDED_MATCHES]:
            del self._histories[match]
