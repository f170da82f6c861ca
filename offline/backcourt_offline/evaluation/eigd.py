"""Detection scored against the annotations of EIGD-H (Biermann et al. 2021)."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from backcourt_models.errors import InputError
from backcourt_models.messages import Pass, Shot
from backcourt_models.recording import Recording
from backcourt_offline.analysis import analyze_to_end
from backcourt_offline.evaluation.plays import share
from backcourt_offline.inspection.pairing import closest_pairs
from backcourt_offline.reports.document import Document
from backcourt_stream.sources.positions.eigd import RATE_HZ
from backcourt_stream.sources.tables.entries import read_entries
from backcourt_stream.sources.tables.table import Layout

FIELDS = ("t_start", "label_flat", "match_id", "subset_id", "annotator")
ANNOTATIONS = Layout("annotations", {name: (name,) for name in FIELDS}, required=FIELDS[:2])
EVENTS: dict[str, type[Shot | Pass]] = {"shot": Shot, "pass": Pass}
TOLERANCES = (5, 15, 30)
"""In frames. The benchmark's own is 5, and the others allow for positions synced by eye."""

Labels = dict[str, dict[str, list[float]]]
"""The frames of each kind of event in each clip."""


class Score(Struct, frozen=True):
    """One kind of event at one tolerance. A share of nothing is None."""

    event: str
    tolerance_frames: int
    annotated: int
    detected: int
    matched: int
    precision: float | None
    recall: float | None
    f1: float | None


class Benchmark(Struct, frozen=True):
    """The scores over the clips that were given."""

    clips: tuple[str, ...]
    scores: tuple[Score, ...]


def read_labels(path: Path, annotator: str) -> Labels:
    """Read one annotator's shots and passes. Raises InputError if there are none."""
    table = read_entries(path, ANNOTATIONS)
    labels: Labels = {}
    for frame, (line, row) in zip(table.numbers("t_start"), table.texts(), strict=True):
        if lacking := [name for name in FIELDS if name not in row]:
            raise table.error(line, f"no {lacking[0]!r}")
        if frame is not None and row["annotator"].casefold() == annotator.casefold():
            clip = labels.setdefault(f"{row['match_id']}_{row['subset_id']}", defaultdict(list))
            for event in EVENTS.keys() & row["label_flat"].split("."):
                clip[event].append(frame)
    if not labels:
        raise InputError(f"{path}: no EIGD-H annotations by annotator {annotator!r}")
    return labels


def score_clips(clips: Iterable[Recording], labels: Labels) -> Benchmark:
    """Pair detections with annotations one to one. Clips without annotations are left out."""
    names: list[str] = []
    annotated, detected = Counter[str](), Counter[str]()
    matched = Counter[tuple[str, int]]()
    for clip in clips:
        if (truth := labels.get(clip.start.match)) is None:
            continue
        names.append(clip.start.match)
        standing, _ = analyze_to_end(clip)
        for event, kind in EVENTS.items():
            found = [round(m.t_ms * RATE_HZ / 1000) for m in standing if isinstance(m, kind)]
            apart = np.abs(np.subtract.outer(truth[event], found), dtype=float)
            annotated[event] += len(truth[event])
            detected[event] += len(found)
            for tolerance in TOLERANCES:
                matched[event, tolerance] += len(closest_pairs(apart, apart <= tolerance))
    if not names:
        raise InputError(f"no clip has the name of an annotated one, such as {min(labels)}.h5")
    scores = []
    for (event, tolerance), hits in matched.items():
        true, sent = annotated[event], detected[event]
        shares = share(hits, sent), share(hits, true), share(2 * hits, true + sent)
        scores.append(Score(event, tolerance, true, sent, hits, *shares))
    return Benchmark(tuple(names), tuple(scores))


def benchmark_report(benchmark: Benchmark) -> Document:
    """The scores as a table."""
    report = Document(f"EIGD-H, clips scored: {len(benchmark.clips)}")
    report.table(
        ("Event", "Within frames", "Annotated", "Detected", "Matched", "Precision", "Recall", "F1"),
        map(astuple, benchmark.scores),
        digits=3,
    )
    return report
