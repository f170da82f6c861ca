"""Control records: what a server does because of its clock or its files, not because of a record.

They are stored in order among the input. A server that reads the input again after a crash meets
each at the same place, and so produces the same messages.
"""

import time

import msgspec
from msgspec import Struct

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


class IdleTimer:
    """Times how long each match has had no record. Senders' own clocks play no part."""

    def __init__(self) -> None:
        self._since: dict[Abandon, float] = {}

    def overdue(self, progress: dict[str, int]) -> list[Abandon]:
        """Given each open match's count of records, return the matches that are to be ended."""
        now = time.monotonic()
        states = (Abandon(*each) for each in progress.items())
        self._since = {state: self._since.get(state, now) for state in states}
        overdue = [state for state, since in self._since.items() if now - since >= ABANDON_S]
        self._since |= dict.fromkeys(overdue, now)
        return overdue
