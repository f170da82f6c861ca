"""Files that commit a50fb46 wrote in version 1 of its formats, and what it said with them.

| File | Holds |
|---|---|
| `default.model.xz`, `paper.model.xz` | Models of simulated play. O1 is named "Kiel" |
| `match.npy.xz` | Another match at 10 Hz, as each frame's change in steps of 5 cm |
| `data.tar.xz` | The folder of a `serve` that was killed in that match, without its model |
| `moves.tar.xz` | The archive of that `serve`, once it had been restarted and sent the rest |
| `said.json.xz` | The match's start and tracks, and the messages of that commit's analyzer |
"""

import io
import json
import lzma
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from backcourt_models.recording import Recording
from backcourt_models.records import Frames, MatchStart, Track

FOLDER = Path(__file__).parent
UNSEEN = -1000


def content(name):
    return lzma.decompress((FOLDER / f"{name}.xz").read_bytes())


@cache
def said():
    return json.loads(content("said.json"))


@cache
def match():
    steps = np.load(io.BytesIO(content("match.npy"))).T.cumsum(axis=0)
    xy = np.where(steps == UNSEEN, np.nan, steps / 20).astype(np.float32, order="C")
    start, tracks = msgspec.convert(said()["start"], MatchStart), said()["tracks"]
    t_ms = start.t_ms + 100 * np.arange(len(xy))
    return Recording(start, Frames(start.match, tuple(Track(*t) for t in tracks), t_ms, xy), ())
