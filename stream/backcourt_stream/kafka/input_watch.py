"""Tells a sender whether someone else has ended its match, by reading the input topic back.

A broker cannot say what became of a match, but the records in the match's partition decide that.
"""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

import msgspec
from kafka import KafkaConsumer, TopicPartition
from msgspec import Struct

from backcourt_models.errors import RecordError
from backcourt_models.records import MatchStart
from backcourt_stream.kafka.topics import Topics
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.succession import is_next_match

POLL_MS = 100


class _Heading(Struct):
    """What a record and a control record have in common."""

    type: str
    match: str


class InputWatch:
    """Reads one partition of the input from an offset on. Every call blocks."""

    def __init__(self, topics: Topics, partition: int, offset: int) -> None:
        self.partition, self.offset = partition, offset
        self._consumer = KafkaConsumer(auto_offset_reset="earliest", **topics.blocking_client())
        self._consumer.assign([source := TopicPartition(topics.input, partition)])
        self._consumer.seek(source, offset)

    def close(self) -> None:
        self._consumer.close()

    def finds_end(self, match: str, start: MatchStart | None, own: Collection[int]) -> bool:
        """Read on, and return whether a record ends the match, except at the `own` offsets."""
        fetched: dict[Any, list[Any]] = self._consumer.poll(timeout_ms=POLL_MS)
        for records in fetched.values():
            for record in records:
                self.offset = record.offset + 1
                if record.offset not in own and _ends(record.value or b"", match, start):
                    return True
        return False


def _ends(data: bytes, match: str, start: MatchStart | None) -> bool:
    with suppress(RecordError):
        other = wire.decode(data) if start and b'"start"' in data else None
        if start and isinstance(other, MatchStart) and other.match == match:
            return other.t_ms != start.t_ms and is_next_match(start, other)
    with suppress(*wire.UNREADABLE):
        heading = msgspec.json.decode(data, type=_Heading)
        return heading.match == match and heading.type in ("end", "abandon")
    return False
