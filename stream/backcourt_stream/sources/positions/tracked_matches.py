"""Reads a match's files of positions into recordings that have no events yet."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from backcourt_models.errors import InputError
from backcourt_models.recording import Recording
from backcourt_models.records import Frames, Player
from backcourt_stream.sources.files import MatchFiles
from backcourt_stream.sources.options import ReadOptions, in_metres
from backcourt_stream.sources.positions.calibration import Calibration
from backcourt_stream.sources.positions.court import Origin
from backcourt_stream.sources.positions.eigd import read_clip
from backcourt_stream.sources.positions.sightings import Sightings
from backcourt_stream.sources.positions.tables import sightings, time_unit
from backcourt_stream.sources.restarts import Clock


class TrackedMatch(NamedTuple):
    """A match's positions, and the source's clocks that followed its first."""

    recording: Recording
    restarts: list[Clock]


def tracked_matches(
    files: MatchFiles, options: ReadOptions
) -> dict[str, Callable[[], TrackedMatch]]:
    """Read the positions, and return a function for each match that makes its frames."""
    if not files.positions:
        return {files.name: partial(_from_clip, read_clip(files.path, files.name), options)}
    matches: dict[str, Sightings] = defaultdict(Sightings)
    for header in files.positions:
        count, unit_ms = 0, None
        for piece in header.pieces():
            unit_ms = unit_ms or time_unit(piece)
            if (rows := sightings(piece, unit_ms, **options)).is_empty():
                continue
            count += len(rows)
            if "match" in rows.columns:
                for (match,), own in rows.partition_by("match", as_dict=True).items():
                    matches[str(match)].add(own)
            else:
                matches[files.name].add(rows)
        if not count:
            raise InputError(f"{header.path}: no rows below the header")
    makers: dict[str, Callable[[], TrackedMatch]] = {}
    for name, whole in matches.items():
        for number, session in enumerate(sessions := whole.sessions(), start=1):
            match = f"{name}-{number}" if len(sessions) > 1 else name
            makers[match] = partial(_from_rows, match, session, options)
    return makers


def _from_clip(frames: Frames, options: ReadOptions) -> TrackedMatch:
    x, y = in_metres(frames.xy[..., 0], frames.xy[..., 1], options)
    frames = replace(frames, xy=np.stack([x, y], axis=2))
    people = (Player(player, team) for team, player in frames.tracks)
    return TrackedMatch(_calibrated(frames, people, options, "corner"), [])


def _from_rows(match: str, rows: Sightings, options: ReadOptions) -> TrackedMatch:
    frames, known = rows.frames(match), rows.identities
    recording = _calibrated(frames, known.people.values(), options, known.usual_origin)
    return TrackedMatch(recording, rows.restarts)


def _calibrated(
    frames: Frames, people: Iterable[Player], options: ReadOptions, usual: Origin | None
) -> Recording:
    calibration = Calibration(options)
    calibration.complete(frames, usual)
    start = calibration.start(frames.match, frames.t_ms.item(0), people)
    return Recording(start, calibration.adjustments.apply(frames))
