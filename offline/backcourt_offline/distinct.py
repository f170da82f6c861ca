"""Many matches read together. A match is known by its positions: names repeat, and files move."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np
from msgspec import structs

from backcourt_models.move import Move
from backcourt_models.move_codec import decimetres
from backcourt_models.recording import Recording
from backcourt_stream.sources.files import MatchFiles
from backcourt_stream.sources.matches import ReadOptions, iter_sourced


def distinct_matches(
    paths: Iterable[Path], **reading: Unpack[ReadOptions]
) -> Iterator[tuple[MatchFiles, Recording]]:
    """Yield each match once, with one in memory at a time.

    Raises InputError, naming the file and the cause, for whatever is unreadable or ambiguous.
    """
    return distinct(found for path in paths for found in iter_sourced(path, **reading))


def distinct[Source](
    matches: Iterable[tuple[Source, Recording]],
) -> Iterator[tuple[Source, Recording]]:
    """Leave out the matches that have come before. A second "derby" is "derby (2)"."""
    seen: set[tuple[int, ...]] = set()
    names: Counter[str] = Counter()
    for source, recording in matches:
        frames, name = recording.frames, recording.start.match
        key = tuple(zlib.crc32(np.ascontiguousarray(a).data) for a in (frames.t_ms, frames.xy))
        if not frames.tracks:  # only a scout saw it
            key = tuple(entry.t_ms for entry in recording.timeline)
        if key not in seen:
            seen.add(key)
            names[name] += 1
            yield source, _renamed(recording, name + f" ({names[name]})" * (names[name] > 1))


def shot_key(move: Move) -> tuple[int, bytes]:
    """When and where the ball was released, which is the same under any name of the match."""
    return move.t_ms, decimetres(move.ball[-1]).tobytes()


def _renamed(recording: Recording, match: str) -> Recording:
    return Recording(
        structs.replace(recording.start, match=match),
        replace(recording.frames, match=match),
        tuple(structs.replace(entry, match=match) for entry in recording.timeline),
    )
