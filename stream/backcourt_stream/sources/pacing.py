"""Lets a recording's records out at the pace at which they happened."""

import asyncio
from collections.abc import AsyncIterator, Iterable

import numpy as np

from backcourt_models.records import Frames, MatchEnd, Record
from backcourt_stream.sources.frames import MAX_BLOCK

MAX_SILENCE_MS = 5000
"""A longer gap between frames, such as half-time or a jump of the clock, is cut to this."""


async def paced(records: Iterable[Record], speed: float) -> AsyncIterator[Record]:
    """Yield the records at `speed` times real time, or without waiting for 0.

    Frames that are due together share a record, so a consumer that falls behind catches up.
    """
    now = asyncio.get_running_loop().time
    latest: dict[str, tuple[int, float]] = {}  # each match's last frame, and when it was due
    for record in records:
        if not isinstance(record, Frames):
            if isinstance(record, MatchEnd):
                latest.pop(record.match, None)
            yield record
        elif len(record):
            t_ms, due_s = latest.get(record.match, (record.t_ms[0], now()))
            gaps_ms = np.diff(record.t_ms, prepend=t_ms).clip(0, MAX_SILENCE_MS)
            due = due_s + gaps_ms.cumsum() * (0.001 / speed if speed else 0.0)
            latest[record.match] = int(record.t_ms[-1]), float(due[-1])
            first = 0
            while first < len(record):
                await asyncio.sleep(due[first] - now())
                stop = int(due.searchsorted(now(), "right"))
                stop = min(max(stop, first + 1), first + MAX_BLOCK)
                yield record[first:stop]
                first = stop
