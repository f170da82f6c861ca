"""Clips labelled by an official scorer, and how detection compares with him."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from backcourt_models.messages import Message, Pass, Shot
from backcourt_offline.evaluation.detection import Tally
from backcourt_stream.sources.tables.table import Layout, require_header, spelling_key

_NEEDED = ("clip_start_ms", "clip_end_ms", "shooter", "match")
CLIPS = Layout("labelled clips", {name: (name,) for name in (*_NEEDED, "assist")}, required=_NEEDED)


class Clip(NamedTuple):
    """A stretch of play that ends in a score."""

    start_ms: int
    end_ms: int
    shooter: str
    assist: str | None


def read_clips(path: Path, encoding: str = "utf-8") -> dict[str, list[Clip]]:
    """Read labelled clips, by their match's spelling key. Raises InputError for a bad table."""
    table = require_header(path, CLIPS, encoding=encoding).read()
    clips = defaultdict(list)
    spans = zip(table.times("clip_start_ms"), table.times("clip_end_ms"), strict=True)
    for (line, row), (start_ms, end_ms) in zip(table.texts(), spans, strict=True):
        if not row.get("shooter") or not row.get("match"):
            raise table.error(line, "a clip needs its match and its shooter")
        clip = Clip(start_ms, end_ms, row["shooter"], row.get("assist"))
        clips[spelling_key(row["match"])].append(clip)
    return dict(clips)


def against_clips(messages: Sequence[Message], clips: Iterable[Clip]) -> Tally:
    """Count shooters and assists that were found. `messages` are in order of time."""
    tally: Tally = Counter()
    for clip in clips:
        inside = [m for m in messages if clip.start_ms <= m.t_ms <= clip.end_ms]
        shooters = [_keys(m.player) for m in inside if isinstance(m, Shot)]
        passes = [_keys(m.passer, m.receiver) for m in inside if isinstance(m, Pass)]
        tally.update(clips=1, clip_shots=len(shooters), clip_passes=len(passes))
        tally["right_shooters"] += shooters[-1:] == [_keys(clip.shooter)]
        tally["assists"] += clip.assist is not None
        tally["found_assists"] += _keys(clip.assist, clip.shooter) in passes
    return tally


def _keys(*players: str | None) -> list[str]:
    """Players' ids, whatever a spreadsheet has put between their thousands."""
    return [spelling_key(player or "") for player in players]
