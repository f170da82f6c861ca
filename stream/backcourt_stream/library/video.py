"""A match's video: which file it is, and how its time relates to that of the positions.

The library keeps only the file's path. A mark says that one instant of the positions is one
instant of the video. Each period needs its own, because a recording is often cut at the break.
"""

import os
import subprocess
from collections.abc import Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from backcourt_models.errors import InputError
from backcourt_stream.library.library import Library
from backcourt_stream.library.search import Filters, ListedAttack

CONTAINERS = "mov,matroska,mpegts,mpeg,avi,mxf,asf,flv"
"""Formats that hold their own pictures. A playlist could lead ffmpeg to other files or hosts."""
BREAK_MS = 300_000
"""Where nobody keeps the periods, so long a time without an attack is taken for a break."""
MARGIN_MS = 30_000
"""A period is shown from this long before its first attack, to take in the throw-off."""


class Video(NamedTuple):
    """An attached file, as it was when it was attached."""

    path: Path
    bytes: int
    duration_ms: int
    marks: dict[int, int]
    """The video's time at each marked time of the positions."""

    def problem(self) -> str | None:
        """Return why the file cannot be used now. Pages show this, so it has no folder in it."""
        if not self.path.is_file():
            return f"the video {self.path.name} is missing"
        if not os.access(self.path, os.R_OK):
            return f"the video {self.path.name} may not be read"
        if self.path.stat().st_size != self.bytes:
            return f"the video {self.path.name} has changed since it was attached"
        return None


class Period(Struct, frozen=True):
    """The time around one period's attacks, on the positions' clock."""

    number: int
    start_ms: int
    end_ms: int

    def zero_ms(self, video: Video | None) -> int | None:
        """Return when the video would have begun by this period's mark, or None without a mark."""
        marks = video.marks.items() if video else ()
        return next((t - at for t, at in marks if self.start_ms <= t <= self.end_ms), None)


def periods_of(library: Library, match: str) -> list[Period]:
    return periods_in(library.attacks(Filters(match=match)))


def periods_in(attacks: Sequence[ListedAttack]) -> list[Period]:
    """Divide a match into periods that do not overlap. Each attack starts in exactly one."""
    numbers = [next((attack.period for attack in attacks if attack.period), 1)]
    is_kept = len({attack.period for attack in attacks} - {None}) > 1
    for before, attack in pairwise(attacks):
        is_break = attack.start_ms - before.end_ms > BREAK_MS
        numbers.append((attack.period or numbers[-1]) if is_kept else numbers[-1] + is_break)
    spans = []
    for number, group in groupby(zip(numbers, attacks, strict=False), lambda each: each[0]):
        its = [attack for _, attack in group]
        spans.append([number, its[0].start_ms - MARGIN_MS, its[-1].end_ms + MARGIN_MS])
    for earlier, later in pairwise(spans):
        if earlier[2] >= later[1]:
            later[1] = (earlier[2] + later[1]) // 2
            earlier[2] = later[1] - 1
    return [Period(*span) for span in spans]


def period_at(periods: Sequence[Period], t_ms: int) -> Period:
    """Return the period of an instant. Raises InputError if it is in none."""
    for period in periods:
        if period.start_ms <= t_ms <= period.end_ms:
            return period
    raise InputError(f"{t_ms} ms is in no period of the match")


def videos(library: Library) -> dict[str, Video]:
    """Return every attached video by its match."""
    with library.reading() as db:
        rows = db.execute("SELECT match, path, bytes, duration_ms FROM videos")
        found = {match: Video(Path(path), size, ms, {}) for match, path, size, ms in rows}
        marks = "SELECT match, t_ms, video_ms FROM video_marks JOIN videos USING (match)"
        for match, t_ms, video_ms in db.execute(marks):
            found[match].marks[t_ms] = video_ms
    return found


def video_of(library: Library, match: str) -> Video:
    """Return a match's video. Raises InputError if it has none, or if that cannot be used."""
    video = videos(library).get(match)
    if video is None:
        raise InputError("no video is attached")
    if problem := video.problem():
        raise InputError(problem)
    return video


def describe(library: Library, match: str) -> str:
    """Say which file a match's video is, and whether it is ready to be watched."""
    periods, video = periods_of(library, match), videos(library).get(match)
    if video is None:
        return "no video"
    unmarked = ", ".join(str(each.number) for each in periods if each.zero_ms(video) is None)
    state = f"not in step in period {unmarked}: mark it on the review page"
    return f"{video.path}, {video.problem() or (state if unmarked else 'in step')}"


def attach(library: Library, match: str, path: Path) -> None:
    """Make a file a match's video. Raises InputError if it is no video.

    The marks are kept if it has the size and length of the one before, as a moved file has.
    """
    library.match(match)
    row = match, probe(path).duration_ms, path.stat().st_size
    with library.writing() as db:
        same = "SELECT 1 FROM videos WHERE match = ? AND duration_ms = ? AND bytes = ?"
        if not db.execute(same, row).fetchone():
            db.execute("DELETE FROM video_marks WHERE match = ?", (match,))
        db.execute("INSERT OR REPLACE INTO videos VALUES (?, ?, ?, ?)", (*row, str(path.resolve())))


def detach(library: Library, match: str) -> None:
    """Forget a match's video and its marks. The file stays."""
    library.match(match)
    with library.writing() as db:
        db.execute("DELETE FROM video_marks WHERE match = ?", (match,))
        db.execute("DELETE FROM videos WHERE match = ?", (match,))


def mark(library: Library, match: str, t_ms: int, video_ms: int) -> None:
    """Set the mark of an instant's period, in place of any that it had. Raises InputError."""
    period = period_at(periods_of(library, match), t_ms)
    video = video_of(library, match)
    if not 0 <= video_ms <= video.duration_ms:
        raise InputError(f"the video runs from 0 to {video.duration_ms / 1000:.1f} s")
    with library.writing() as db:
        old = "DELETE FROM video_marks WHERE match = ? AND t_ms BETWEEN ? AND ?"
        db.execute(old, (match, period.start_ms, period.end_ms))
        db.execute("INSERT INTO video_marks VALUES (?, ?, ?)", (match, t_ms, video_ms))


class Probe(NamedTuple):
    """What ffprobe finds in a file."""

    duration_ms: int
    height: int
    frame_rate: str
    """A fraction, such as 30000/1001."""
    has_sound: bool


def probe(path: Path) -> Probe:
    """Look into a file. Raises InputError if it is missing or is no video."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    asked = ["-of", "json", "-show_format", "-show_streams", *input_arguments(path)]
    found = msgspec.json.decode(run("ffprobe", asked, f"{path} will not play as a video"))
    sound = any(stream["codec_type"] == "audio" for stream in found["streams"])
    for stream in found["streams"]:
        is_picture = stream.get("height") and not stream["disposition"]["attached_pic"]
        if is_picture and (seconds := found["format"].get("duration")):
            duration_ms = round(1000 * float(seconds))
            return Probe(duration_ms, stream["height"], stream["r_frame_rate"], sound)
    raise InputError(f"{path} will not play as a video: it has no picture, or no known length")


def input_arguments(path: Path) -> list[str]:
    """Return the arguments that have ffmpeg read this one file, whatever it is called."""
    return ["-format_whitelist", CONTAINERS, "-i", f"file:{path.absolute()}"]


def run(program: str, arguments: Sequence[str], failure: str, folder: Path | None = None) -> bytes:
    """Return the output of ffmpeg or ffprobe. Raises InputError with `failure` and a cause."""
    command = [program, "-v", "error", *arguments]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, cwd=folder, check=False
        )
    except FileNotFoundError:
        raise InputError(f"video needs the program {program}: install FFmpeg") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"{failure}: {cause.rpartition(': ')[2] or 'FFmpeg was stopped'}")
    return done.stdout
