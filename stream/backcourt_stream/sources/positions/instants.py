"""Gathers sightings, each of which has its own time, into frames."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from backcourt_models.arrays import Flags, Floats, Ints
from backcourt_models.errors import InputError
from backcourt_models.records import Track
from backcourt_stream.sources.positions.squads import bystanders

MAX_PLACES = 100_000_000
"""Frames times tracks in one match. Two hours of 35 sensors at 20 Hz are 5 million."""
JITTER_GAP, JITTER_SPAN = 0.4, 0.6
"""Stamps that are closer than the first share of a period belong to one instant, as long as no
instant becomes wider than the second share."""
NEXT_SAMPLE = 1.6
"""A sensor that is silent for more periods than this has dropped out."""
MAX_SPEED = 60.0
"""Twice the hardest shot, in m/s. A faster step is a sensor's jump, with no path in between."""
BLOCK_ROWS = 1 << 14
PERIODS_MS = range(2, 2001)
"""The possible times between frames, from 500 Hz to one frame every two seconds."""
RATE_FRAMES = 20
"""Fewer frames show no rate."""
MAX_CONTRADICTIONS = 0.01
"""The share of rows that may put a track in a second place at once. They become gaps."""


def gather(t_ms: Ints, column: Ints, xy: Floats, tracks: Sequence[Track]) -> tuple[Ints, Floats]:
    """Return the instants, and each track's place at each, from rows in any order.

    Rows on a shared clock keep their times and places. Jittered stamps are gathered at their
    mean. Only sensors that share no instants at all are interpolated, to their own rate.
    """
    xy = np.array(xy, np.float32, order="C")
    lenient = np.array(bystanders(tracks), bool)
    xy[np.flatnonzero(~np.isfinite(xy.view(np.complex64)))] = np.nan
    stamps = _distinct(t_ms)
    stamp = np.searchsorted(stamps, t_ms)
    typical = _distinct(stamp[column == _typical_track(column)])
    waits = np.diff(stamps[typical])
    if not len(waits):
        return stamps, _place(stamps, stamp, column, xy, tracks, lenient)
    period = float(np.median(waits))
    for gap in (0, JITTER_GAP * period):
        opens = np.diff(stamps, prepend=stamps[0] - gap - 1) > gap
        instant = np.cumsum(opens) - 1
        first = stamps[opens]
        late = stamps - first[instant]
        skips = np.diff(instant[typical])[waits <= NEXT_SAMPLE * period] != 1
        if late.max() <= JITTER_SPAN * period and skips.mean() < 0.02:
            instants = first + np.rint(np.bincount(instant, late) / np.bincount(instant)).astype(
                int
            )
            frame = instant[stamp] if late.any() else stamp
            return instants, _place(instants, frame, column, xy, tracks, lenient)
    ticks = _distinct(np.rint((stamps - stamps[0]) / period).astype(np.int64))
    instants = stamps[0] + np.rint(ticks * period).astype(np.int64)
    places = _unseen(len(instants), len(tracks))
    for index, track in enumerate(tracks):
        if not (own := column == index).any():
            continue
        times, sample = np.unique(t_ms[own], return_inverse=True)
        path = _place(times, sample, np.zeros_like(sample), xy[own], [track], lenient[[index]])
        places[:, index] = _interpolate(times, path[:, 0], instants, period)
    return instants, places


def check_rate(t_ms: Ints) -> None:
    """Raise InputError if a match's instants cannot be milliseconds."""
    if len(t_ms) >= RATE_FRAMES and (wait := int(np.median(np.diff(t_ms)))) not in PERIODS_MS:
        raise InputError(
            f"the frames are {wait} ms apart: the times must be milliseconds, not frame "
            "numbers, seconds or microseconds"
        )


def _distinct(values: Ints) -> Ints:
    return pl.Series(values).unique().sort().to_numpy(writable=True)


def _typical_track(column: Ints) -> int:
    """Return the track of the median row, which is neither a stray nor a ball's faster sensor."""
    counts = np.bincount(column)
    order = np.argsort(counts, kind="stable")
    return int(order[np.searchsorted(np.cumsum(counts[order]), len(column) / 2)])


def _unseen(frames: int, tracks: int) -> Floats:
    if frames * tracks > MAX_PLACES:
        raise InputError(f"{frames} frames of {tracks} objects; the limit is {MAX_PLACES} places")
    return np.full((frames, tracks, 2), np.nan, np.float32)


def _place(
    instants: Ints, frame: Ints, column: Ints, xy: Floats, tracks: Sequence[Track], lenient: Flags
) -> Floats:
    """Put each row's place into its frame and column. Rows that contradict each other leave a gap.

    Raises InputError for many contradictions. Those of `lenient` tracks do not count, because
    referees and other bystanders often have no ids of their own.
    """
    places = _unseen(len(instants), len(tracks))
    # As complex numbers, x and y move in one step, which is several times as fast.
    slots, points = places.view(np.complex64).ravel(), xy.view(np.complex64).ravel()
    seen = ~np.isnan(xy[:, 0])
    slot = frame * len(tracks)
    slot += column
    # In blocks, the copies that a mask makes stay in the cache.
    blocks = [slice(first, first + BLOCK_ROWS) for first in range(0, len(slot), BLOCK_ROWS)]
    for rows in blocks:
        slots[slot[rows][seen[rows]]] = points[rows][seen[rows]]
    contested = np.concatenate(
        [slot[:0], *(slot[at][(slots[slot[at]] != points[at]) & seen[at]] for at in blocks)]
    )
    slots[contested] = complex(np.nan, np.nan)
    contested = contested[~lenient[contested % len(tracks)]]
    if len(contested) > max(1, MAX_CONTRADICTIONS * np.count_nonzero(seen)):
        at, index = divmod(int(contested.min()), len(tracks))
        raise InputError(
            f"{tracks[index].player!r} of {tracks[index].team!r} is in several places at "
            f"{instants[at]} ms, as in {len(contested)} other rows: the times are not whole "
            "milliseconds (a spreadsheet rounds them), or objects or matches share an id, or the "
            "clock restarts in rows that are not in the order of time"
        )
    return places


def _interpolate(times: Ints, path: Floats, instants: Ints, period: float) -> Floats:
    """Read one track off at the instants, leaving its dropouts and jumps as gaps."""
    after = np.searchsorted(times, instants).clip(max=len(times) - 1)
    before = (np.searchsorted(times, instants, side="right") - 1).clip(min=0)
    wait = np.maximum(times[after] - times[before], 1)
    step = path[after] - path[before]
    places: Floats = path[before] + step * ((instants - times[before]) / wait)[:, None]
    own_period = np.median(np.diff(times)) if len(times) > 1 else period
    places[
        (instants < times[0])
        | (instants > times[-1])
        | (wait > NEXT_SAMPLE * min(max(period, own_period), 4 * period))
        | (np.hypot(*step.T) > MAX_SPEED * wait / 1000)
    ] = np.nan
    return places
