"""Plays records into a running `serve`, or into Kafka."""

import math
from collections.abc import Iterable, Iterator

from backcourt_models.errors import InputError, RecordError
from backcourt_models.records import MatchEnd, MatchStart, Record
from backcourt_stream.kafka.topics import DEFAULT_SETTINGS, KafkaSettings
from backcourt_stream.sources.pacing import paced
from backcourt_stream.sources.sender import sending


async def replay(
    records: Iterable[Record],
    to: str,
    *,
    speed: float,
    token: str | None = None,
    kafka: KafkaSettings = DEFAULT_SETTINGS,
) -> None:
    """Send records at `speed` times real time, or unpaced for 0, returning once all were taken.

    Raises what `sending` does, and RecordError, after the last record, if a server skipped any.
    """
    if not (math.isfinite(speed) and speed >= 0):
        raise InputError(f"the speed must be 0 or more, not {speed}")
    async with sending(to, token=token, kafka=kafka) as sender:
        async for record in paced(_afresh(records), speed):
            await sender.send(record)
        receipt = await sender.confirm()
    if receipt.skipped:
        raise RecordError(
            f"{to} skipped {receipt.skipped:,} of {receipt.records:,} records, "
            f"the first because {receipt.reason}"
        )


def _afresh(records: Iterable[Record]) -> Iterator[Record]:
    """End what an interrupted replay may have left open, so that each match is seen again."""
    playing = set()
    for record in records:
        if isinstance(record, MatchStart) and record.match not in playing:
            yield MatchEnd(match=record.match)
        if isinstance(record, MatchEnd):
            playing.discard(record.match)
        else:
            playing.add(record.match)
        yield record
