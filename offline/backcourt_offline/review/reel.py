"""`export --out reel.mp4`: attacks from any matches, cut from their videos and captioned."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from backcourt_models.errors import InputError
from backcourt_offline.names import counted
from backcourt_offline.reports.cells import clock_text, score_text
from backcourt_offline.reports.overwriting import check_outputs
from backcourt_offline.review.timeline import TAIL_S
from backcourt_stream.library import video
from backcourt_stream.library.library import Library
from backcourt_stream.library.search import ListedAttack

MAX_HEIGHT = 1080
MAX_FRAME_RATE = 60
SCOUTED_LEAD_MS = 20_000
"""A scout logs only how an attack ended, and some seconds late, so its clip begins before that."""
CAPTION_COLUMNS = 80
"""So many letters fit across a picture of 16:9 at the captions' size."""


class Clip(NamedTuple):
    """An attack's place in its match's video."""

    attack: ListedAttack
    path: Path
    source: video.Probe
    start_s: float
    length_s: float


def write_reel(library: Library, attacks: Sequence[ListedAttack], out: Path) -> str:
    """Write the reel, and say what is in it and what had to be left out.

    Raises InputError, leaving any old file as it was, if no attack can be cut.
    """
    check_outputs([each.path for each in video.videos(library).values()], out)
    left_out = Counter[str]()
    clips = list(_clips(library, attacks, left_out))
    chapters: list[tuple[str, Fraction]] = []
    with TemporaryDirectory(prefix=".reel-", dir=out.parent) as name:
        folder = Path(name)
        height = min(max((clip.source.height for clip in clips), default=0), MAX_HEIGHT)
        rate = min(Fraction(clips[0].source.frame_rate) if clips else 0, MAX_FRAME_RATE)
        for clip in clips:
            frames = max(round(clip.length_s * rate), 1)
            try:
                _cut(clip, folder / f"{len(chapters)}.mov", height, Fraction(rate), frames)
                chapters.append((" · ".join(caption(clip.attack)), Fraction(frames) / rate))
            except InputError as error:
                left_out[f"{clip.attack.match}: {error}"] += 1
        notes = "".join(
            f"\nLeft out {counted(n, 'attack')} of {why}" for why, n in left_out.items()
        )
        if not chapters:
            raise InputError(f"there is no attack to cut for {out}{notes}")
        _join(folder, chapters).replace(out)
    return counted(len(chapters), "clip") + notes


def caption(attack: ListedAttack) -> tuple[str, str]:
    """Return what happened, and in which match and when. What is not known is left out."""
    what = attack.team, attack.play, attack.situation, attack.ended
    when = (
        attack.opponent and f"against {attack.opponent}",
        attack.date or attack.match,
        clock_text(attack.clock_ms),
        score_text(attack.goals_for, attack.goals_against),
    )
    return " · ".join(filter(None, what)), " · ".join(map(str, filter(None, when)))


def _clips(
    library: Library, attacks: Sequence[ListedAttack], left_out: Counter[str]
) -> Iterator[Clip]:
    """Yield the attacks that are on video, and count the others by the reason."""

    @cache
    def source_of(match: str) -> tuple[video.Video, video.Probe, list[video.Period]]:
        file = video.video_of(library, match)
        periods = video.periods_of(library, match)
        return file, video.probe(file.path), periods

    @cache
    def is_tracked(match: str) -> bool:
        return library.match(match).tracked

    def clip_of(attack: ListedAttack) -> Clip:
        file, source, periods = source_of(attack.match)
        period = video.period_at(periods, attack.start_ms)
        if (zero_ms := period.zero_ms(file)) is None:
            raise InputError(f"the video is not in step in period {period.number}")
        lead_ms = 0 if is_tracked(attack.match) else SCOUTED_LEAD_MS
        start_ms = max(attack.start_ms - lead_ms - zero_ms, 0)
        end_ms = min(attack.end_ms - zero_ms + 1000 * TAIL_S, file.duration_ms)
        if start_ms >= end_ms or attack.end_ms <= zero_ms:
            raise InputError("the video does not reach so far")
        return Clip(attack, file.path, source, start_ms / 1000, (end_ms - start_ms) / 1000)

    for attack in attacks:
        try:
            yield clip_of(attack)
        except InputError as error:
            left_out[f"{attack.match}: {error}"] += 1


def _cut(clip: Clip, part: Path, height: int, rate: Fraction, frames: int) -> None:
    """Encode a clip in the reel's size and rate, so that the clips can be joined as they are."""
    width, height = round(height * 8 / 9) * 2, height // 2 * 2
    lines = [row for line in caption(clip.attack) for row in textwrap.wrap(line, CAPTION_COLUMNS)]
    # In a file, and without expansion, no name can be taken for a part of the filter.
    part.with_name("caption.txt").write_text("\n".join(lines), encoding="utf-8")
    filters = (
        f"yadif=deint=interlaced,fps={rate}:start_time=0,tpad=stop=2:stop_mode=clone,"
        f"scale='trunc(min({width},{height}*dar)/2)*2':'trunc(min({height},{width}/dar)/2)*2',"
        f"setsar=1,pad={width}:{height}:-1:-1,format=yuv420p,"
        "drawtext=textfile=caption.txt:expansion=none:fontsize=h/30:fontcolor=white:x=h/30:"
        f"y=h-th-h/30:line_spacing={height // 90}:"
        f"box=1:boxcolor=black@0.7:boxborderw={height // 70}"
    )
    arguments = ["-ss", f"{clip.start_s:.3f}", *video.input_arguments(clip.path)]
    arguments += ["-f", "lavfi", "-i", "anullsrc", "-map", "0:V:0", "-vf", filters]
    arguments += ["-map", "0:a:0" if clip.source.has_sound else "1:a", "-af", "apad"]
    arguments += ["-t", f"{float(frames / rate):.6f}", "-abort_on", "empty_output_stream"]
    arguments += ["-c:v", "libx264", "-preset", "veryfast", "-crf", "21", "-map_chapters", "-1"]
    arguments += ["-c:a", "pcm_s16le", "-ar", "48000", "-ac", "2", "-y", part.name]
    video.run("ffmpeg", arguments, f"the video {clip.path.name} could not be cut", part.parent)


def _join(folder: Path, chapters: Sequence[tuple[str, Fraction]]) -> Path:
    """Join the numbered clips into one file, with a chapter for each."""
    parts, metadata, start_s = [], [";FFMETADATA1"], Fraction()
    for number, (title, length_s) in enumerate(chapters):
        parts += [f"file {number}.mov", f"duration {float(length_s):.6f}"]
        times = [f"START={round(1000 * start_s)}", f"END={round(1000 * (start_s + length_s))}"]
        escaped = re.sub(r"[=;#\\]", r"\\\g<0>", " ".join(title.split()))
        metadata += ["[CHAPTER]", "TIMEBASE=1/1000", *times, f"title={escaped} "]
        start_s += length_s
    (folder / "parts.txt").write_text("\n".join(parts))
    (folder / "chapters.txt").write_text("\n".join(metadata), encoding="utf-8")
    arguments = ["-f", "concat", "-i", "parts.txt", "-i", "chapters.txt", "-map", "0"]
    arguments += ["-map_chapters", "1", "-c:v", "copy", "-c:a", "aac", "-movflags", "+faststart"]
    video.run("ffmpeg", [*arguments, "reel.mp4"], "the clips could not be joined", folder)
    return folder / "reel.mp4"
