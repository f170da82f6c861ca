"""The embedded server's state between two records. It is a cache of what the input gives."""

from collections.abc import Iterator

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from backcourt_models.errors import RecordError
from backcourt_stream.feed.history import History
from backcourt_stream.feed.hub import FeedState
from backcourt_stream.runtime.router_state import SavedRouter
from backcourt_stream.runtime.wire import UNREADABLE

VERSION = 1


class Checkpoint(Struct, kw_only=True):
    """It is stored as one piece, followed by a piece for each match on the feed."""

    version: int = VERSION
    last_number: int = field(name="entries")
    """The number of the last entry of the input that it includes."""
    published: int = field(name="posts")
    """How many messages have been put on the feed."""
    router: SavedRouter
    feed: FeedState
    histories: int = 0

    def pieces(self) -> Iterator[bytes]:
        """Encode a match at a time. The allocator would keep a buffer as large as all of them."""
        histories = self.feed.histories
        head = replace(self, feed=replace(self.feed, histories={}), histories=len(histories))
        return map(msgspec.msgpack.encode, [head, *histories.values()])

    @classmethod
    def read(cls, pieces: list[bytes]) -> Checkpoint:
        """Undo `pieces`. Raises RecordError if this version of Backcourt cannot."""
        if not pieces:
            raise RecordError("there is none")
        try:
            saved = msgspec.msgpack.decode(pieces[0], type=cls)
            histories = [msgspec.msgpack.decode(piece, type=History) for piece in pieces[1:]]
        except UNREADABLE as error:
            raise RecordError(str(error)) from None
        if saved.version != VERSION:
            raise RecordError("it is of another version of Backcourt")
        if len(histories) != saved.histories:
            raise RecordError("it is cut short")
        saved.feed.histories = {history.match: history for history in histories}
        return saved
