"""Cuts and joins blocks of frames."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from backcourt_models.records import Frames, Track

MAX_BLOCK = 256
"""Frames in one record. With the most tracks that a match may have, it is still of legal size."""
CUT_M = 3.0
"""Hardly anyone gets this far from one frame to the next, even across a short dropout."""


def blocks(frames: Frames) -> Iterator[Frames]:
    """Cut frames into blocks that are small enough to be sent."""
    return (frames[first : first + MAX_BLOCK] for first in range(0, len(frames), MAX_BLOCK))


def joined(parts: Sequence[Frames]) -> Frames:
    """Join consecutive frames, whose tracks may differ."""
    tracks = sorted({track for part in parts for track in part.tracks})
    column = {track: index for index, track in enumerate(tracks)}
    t_ms = np.concatenate([part.t_ms for part in parts])
    xy = np.full((len(t_ms), len(tracks), 2), np.nan, np.float32)
    row = 0
    for part in parts:
        xy[row : row + len(part), [column[track] for track in part.tracks]] = part.xy
        row += len(part)
    return Frames(parts[0].match, tuple(tracks), t_ms, xy)


def shifted(frames: Frames, by_ms: int) -> Frames:
    """Return the frames at later times."""
    return Frames(frames.match, frames.tracks, frames.t_ms + by_ms, frames.xy) if by_ms else frames


def after(frames: Frames, t_ms: int) -> Frames:
    """Return the frames that are later than a time."""
    return frames[int(frames.t_ms.searchsorted(t_ms, "right")) :]


def cuts(frames: Frames) -> list[int]:
    """Return the frames that show other play than the one before, as after a cut in a film.

    The bench sits where it sat, so a quarter who are elsewhere is enough.
    """
    steps = np.linalg.norm(np.diff(frames.xy, axis=0), axis=2)
    elsewhere, seen = (steps > CUT_M).sum(axis=1), np.isfinite(steps).sum(axis=1)
    return [int(row) + 1 for row in np.flatnonzero(4 * elsewhere >= seen.clip(1))]


def seen_in(frames: Frames) -> set[Track]:
    """Return the tracks that have a place in any of the frames."""
    return set(compress(frames.tracks, np.isfinite(frames.xy).sum(axis=(0, 2))))
