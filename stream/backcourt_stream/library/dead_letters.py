"""Records that `serve` has skipped. They are kept in the library, and logged as lines of JSON."""

from pathlib import Path
from typing import NamedTuple

import msgspec

MAX_DEAD_LETTERS = 20_000
"""The library keeps this many of the latest, which is at most 80 MB."""
EXCERPT_BYTES = 4096
LOG_FILE = "dead-letters.jsonl"
OLD_LOG_FILE = "dead-letters.old.jsonl"
LOG_BYTES = 2**24
"""At this size the log replaces the old one, and a new one begins."""


class DeadLetter(NamedTuple):
    """A row of the table `dead_letters`."""

    record: int
    reason: str
    size: int
    excerpt: bytes

    @classmethod
    def of(cls, record: int, reason: str, data: bytes) -> DeadLetter:
        return cls(record, reason, len(data), data[:EXCERPT_BYTES])


class _Line(msgspec.Struct, rename={"size": "bytes", "excerpt": "base64"}):
    v: int
    record: int
    reason: str
    size: int
    excerpt: bytes


def log_dead_letter(folder: Path, letter: DeadLetter) -> None:
    with (folder / LOG_FILE).open("ab") as file:
        file.write(msgspec.json.encode(_Line(1, *letter)) + b"\n")
        size = file.tell()
    if size > LOG_BYTES:
        (folder / LOG_FILE).replace(folder / OLD_LOG_FILE)


def read_logged(line: bytes) -> DeadLetter:
    """Read a line of the log. Raises msgspec.DecodeError if it is not one."""
    logged = msgspec.json.decode(line, type=_Line)
    return DeadLetter(logged.record, logged.reason, logged.size, logged.excerpt)
