"""What a server decides by its clock or its files.

A decision takes effect only by being written among the records and read back. Whoever reads the
records again after a crash therefore meets it at the same place, and says the same things.
"""

import time

import msgspec
from msgspec import Struct

ABANDON_S = 7200.0
"""A match this silent is over. Half-time is 15 minutes, and a power cut may be an hour."""


class UseModel(Struct, frozen=True, tag="use_model"):
    """From here on, this model recognises."""

    hash: str | None


class Abandon(Struct, frozen=True, tag="abandon"):
    """A match has been silent for too long since it had this many records."""

    match: str
    records: int


Decision = UseModel | Abandon

read_decision = msgspec.json.Decoder(Decision).decode


class Silences:
    """Times how long each match has had no record. Senders' own clocks play no part."""

    def __init__(self) -> None:
        self._since: dict[Abandon, float] = {}

    def overdue(self, progress: dict[str, int]) -> list[Abandon]:
        """Take each open match's count of records, and name those that have stood still."""
        now = time.monotonic()
        states = (Abandon(*each) for each in progress.items())
        self._since = {state: self._since.get(state, now) for state in states}
        overdue = [state for state, since in self._since.items() if now - since >= ABANDON_S]
        self._since |= dict.fromkeys(overdue, now)
        return overdue
