"""Clips of EIGD-H, the public handball benchmark: HDF5 with arrays for the teams and the balls."""

from pathlib import Path

import numpy as np

from backcourt_models.arrays import Floats
from backcourt_models.errors import InputError
from backcourt_models.records import BALL, MAX_TRACKS, Frames, Track
from backcourt_stream.sources.tables.content import read_head

RATE_HZ = 30
"""The benchmark's positions were resampled to its video."""
GROUPS = {"team_a": ("team_a", "a"), "team_b": ("team_b", "b"), "balls": (BALL, "ball")}
"""Each array's team, and what its objects are called before their number."""
MAX_FRAMES = 3 * 3600 * RATE_HZ
"""Three hours. A clip is five minutes."""


def is_clip(path: Path) -> bool:
    """Whether the file is HDF5."""
    return read_head(path).startswith(b"\x89HDF\r\n")


def read_clip(path: Path, match: str) -> Frames:
    """Read a clip's objects that are ever seen. Raises InputError if it is none, or damaged."""
    try:
        import h5py
    except ImportError:
        raise InputError(f"{path}: HDF5 needs an extra: pip install 'backcourt[eigd]'") from None
    paths: dict[Track, Floats] = {}
    try:
        with h5py.File(path, "r") as file:
            for name, (team, prefix) in GROUPS.items():
                shape = list(getattr(array := file.get(name), "shape", None) or ())
                if len(shape) != 3 or shape[2] < 2 or array.dtype.kind not in "fiu":
                    raise InputError(
                        f"{path}: not an EIGD-H clip: no {name!r} of frames × objects × axes"
                    )
                if shape[0] > MAX_FRAMES or shape[1] > MAX_TRACKS // len(GROUPS):
                    limit = f"{MAX_FRAMES} frames of {MAX_TRACKS // len(GROUPS)} objects"
                    raise InputError(f"{path}: {name!r} is {shape}; the limit is {limit}")
                xy = np.asarray(array[:, :, :2], np.float32)
                seen = np.isfinite(xy[..., 0]) & np.isfinite(xy[..., 1])
                xy[~seen] = np.nan
                for index in np.flatnonzero(seen.any(axis=0)):
                    paths[Track(team, f"{prefix}{index + 1}")] = xy[:, index]
    except (OSError, RuntimeError, KeyError) as error:
        raise InputError(f"{path}: damaged or cut off ({error})") from None
    if not paths:
        raise InputError(f"{path}: nothing in it has a position")
    tracks = tuple(sorted(paths))
    places = np.full((max(map(len, paths.values())), len(tracks), 2), np.nan, np.float32)
    for column, track in enumerate(tracks):
        places[: len(paths[track]), column] = paths[track]
    t_ms = np.rint(np.arange(len(places)) * 1000 / RATE_HZ).astype(np.int64)
    return Frames(match, tracks, t_ms, places)
