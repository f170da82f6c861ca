"""Control records: what a server does because of its clock or its files, not because of a record.

They are stored in order among the input. A server that reads the input again after a crash meets
each at the same place, and so produces the same messages.
"""

import msgspec
from msgspec import Struct, field

ABANDON_S = 7200.0
"""A match ends after this long without a record. A power cut in the hall may last an hour."""


class UseModel(Struct, frozen=True, tag="use_model"):
    """Changes to the model with this hash, or to none."""

    hash: str | None


class Abandon(Struct, frozen=True, tag="abandon"):
    """Ends a silent match, unless it has had more than this many records by now."""

    match: str
    records: int


ControlRecord = UseModel | Abandon

read_control = msgspec.json.Decoder(ControlRecord).decode


class IdleTimer(Struct):
    """Times how long each match has had no record. Senders' own clocks play no part.

    It counts in the server's Unix time and is kept in checkpoints, so a restart does not reset it.
    """

    _since: dict[str, tuple[int, float]] = field(default_factory=dict)
    """Each match's count of records, and when it was first seen to have so many."""

    def note(self, progress: dict[str, int], now: float) -> None:
        """Take each open match's count of records."""
        unchanged = {id: seen for id, seen in self._since.items() if seen[0] == progress.get(id)}
        self._since = {id: (records, now) for id, records in progress.items()} | unchanged

    def overdue(self, progress: dict[str, int], now: float) -> list[Abandon]:
        """Do as `note` does, and return the matches that are to be ended."""
        self.note(progress, now)
        silent = [id for id, (_, since) in self._since.items() if now - since >= ABANDON_S]
        return [Abandon(id, self._since.pop(id)[0]) for id in silent]
