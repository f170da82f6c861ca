"""A library of two short matches, and generated videos that show their own time."""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from backcourt_offline import adding
from backcourt_offline.simulator.export import write_match
from backcourt_stream.library.library import Library
from tests.needs import TIMEOUT, unavailable
from tests.plays import club_match

FIRST, SECOND = "match-001", "match-002"
BITS = 16
"""The top half of a frame has a stripe for each bit of its time in tenths of a second."""
STEP_S = 0.1


def simulated(match):
    return club_match(int(match[-1]), 6)


def library_at(folder):
    library = Library(folder)
    with TemporaryDirectory() as files:
        paths = [Path(files, id) for id in (FIRST, SECOND)]
        for path in paths:
            write_match(simulated(path.name), path)
        assert [added.match.id for *_, added in adding.add(library, paths)] == [FIRST, SECOND]
    return library


def ffmpeg(*arguments, program="ffmpeg", data=b""):
    if not shutil.which(program):
        unavailable(f"no {program} on PATH")
    command = [program, "-v", "error", *map(str, arguments)]
    return subprocess.run(
        command, input=data, stdout=subprocess.PIPE, check=True, timeout=TIMEOUT
    ).stdout


def film(path, seconds, *, height=72, rate=10, sound=False, codec="libx264"):
    tenths = np.arange(seconds * rate) * 10 // rate
    frames = np.full((len(tenths), 2, BITS), 128, np.uint8)
    frames[:, 0] = 255 * (tenths[:, None] >> np.arange(BITS) & 1)
    source = ["-f", "rawvideo", "-pix_fmt", "gray", "-s", f"{BITS}x2", "-r", rate, "-i", "-"]
    tone = [
        "-f",
        "lavfi",
        "-i",
        f"sine=duration={seconds}:sample_rate=8000",
        "-aac_coder",
        "fast",
    ] * sound
    look = ["-vf", f"scale={height * 16 // 9}:{height}:flags=neighbor", "-pix_fmt", "yuv420p"]
    # Of x264's presets, this is the quickest that still reorders frames, as a camera's does.
    encoding = ["-c:v", codec, "-preset", "superfast", "-threads", 1, "-g", 50]
    ffmpeg(*source, *tone, *look, *encoding, "-y", path, data=frames.tobytes())
    return path


def time_shown(row):
    """Read the seconds from a row of pixels across the top half of a frame."""
    middles = np.asarray(row)[(2 * np.arange(BITS) + 1) * len(row) // (2 * BITS)]
    return int((middles > 128) @ (1 << np.arange(BITS))) * STEP_S
