"""What the feed remembers of one match: enough to spot a duplicate and to write a snapshot."""

from typing import Any

import msgspec

from backcourt_models.messages import Frame, MatchState, Network, Recognition, Retraction, Snapshot
from backcourt_stream.post import UNANNOUNCED, Post

MAX_MESSAGES = 20_000
"""Ids kept for one match, ten times what a match brings. Past it the oldest are forgotten."""


class History:
    """The latest revision of each message of a match's current run."""

    def __init__(self, match: str, run: str) -> None:
        self.match = match
        self._past_runs = {UNANNOUNCED}
        self._begin(run)

    def _begin(self, run: str) -> None:
        self.run = run
        self.ended = False
        self.picture: Post | None = None
        self._past_runs.add(run)
        self._posts: dict[str, Post] = {}
        self._retracted: set[str] = set()
        self._t_ms = 0
        self._snapshot: str | None = None

    def restart(self, run: str) -> bool:
        """Forget the match if `run` is a new playing of it, and say whether it was."""
        if run in self._past_runs:
            return False
        self._begin(run)
        return True

    def add(self, post: Post) -> bool:
        """Remember a message, and say whether it is news."""
        message = post.message
        if post.run != self.run:
            return False
        if isinstance(message, Frame):
            if self.picture and message.t_ms <= self.picture.message.t_ms:
                return False
            self.picture = post
            return True

        known = self._posts.get(message.id)
        if known and message.revision <= known.message.revision:
            return False
        self._posts[message.id] = post
        self._retracted.discard(message.id)
        self._t_ms = max(self._t_ms, message.t_ms)
        self._snapshot = None
        if isinstance(message, Retraction) and message.of in self._posts:
            self._retracted.add(message.of)
        elif isinstance(message, MatchState):
            self.ended = message.phase == "ended"
        if len(self._posts) > MAX_MESSAGES:
            self._forget_oldest()
        return True

    def snapshot(self) -> str:
        """Return the JSON of a snapshot message."""
        if self._snapshot is None:
            holding: Any = [msgspec.Raw(p.json) for p in self._posts.values() if self._holds(p)]
            snapshot = Snapshot(
                id=f"{self.match}:snapshot", match=self.match, t_ms=self._t_ms, messages=holding
            )
            self._snapshot = msgspec.json.encode(snapshot).decode()
        return self._snapshot

    def _holds(self, post: Post) -> bool:
        message = post.message
        if isinstance(message, Recognition) and message.shot in self._retracted:
            return False
        return not isinstance(message, Retraction) and message.id not in self._retracted

    def _forget_oldest(self) -> None:
        standing = (MatchState, Network)
        passing = (id for id, post in self._posts.items() if not isinstance(post.message, standing))
        oldest = next(passing, next(iter(self._posts)))
        del self._posts[oldest]
        self._retracted.discard(oldest)
