"""One match with whatever labels it has: a truth, a table of plays, clips, or only a scout."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from backcourt_models.match_log import standing
from backcourt_models.recording import Recording
from backcourt_offline.analysis import Cut, analyze
from backcourt_offline.evaluation import detection
from backcourt_offline.evaluation.clips import CLIPS, Clip, against_clips, read_clips
from backcourt_offline.evaluation.plays import LabelledRun
from backcourt_offline.training.examples import PLAYS, read_plays
from backcourt_offline.truth import Truth
from backcourt_stream.sources.tables.table import find_header, require_header, spelling_key


class Tables(NamedTuple):
    """Labelled clips and runs, by the spelling key of their match."""

    clips: dict[str, list[Clip]]
    runs: dict[str, list[LabelledRun]]


def read_tables(files: Iterable[Path], encoding: str) -> Tables:
    """Read tables of either kind. Raises InputError, naming the row, for a faulty one."""
    clips: dict[str, list[Clip]] = {}
    runs: dict[str, list[LabelledRun]] = {}
    for file in files:
        header = require_header(file, CLIPS, PLAYS, encoding=encoding)
        if header.layout is CLIPS:
            clips |= read_clips(file, encoding)
            continue
        # A row without a name says that its match was labelled, even if it has no run at all.
        runs |= {spelling_key(row.get("match", "")): [] for _, row in header.read().texts()}
        for run in read_plays(file, encoding).places:
            runs[spelling_key(run.match)].append(LabelledRun(run.name, run.start_ms, run.end_ms))
    return Tables(clips, runs)


def tables_in(folders: Iterable[Path], encoding: str) -> Tables:
    """Read what is called `labels` or `plays` in some folders, if it is such a table."""
    files = (f for each in folders for name in ("labels.*", "plays.*") for f in each.glob(name))
    tables = (file for file in files if find_header(file, CLIPS, PLAYS, encoding=encoding))
    return read_tables(tables, encoding)


class LabelledMatch(NamedTuple):
    """All that scoring keeps of a match. Its positions would take too much memory."""

    cuts: list[Cut]
    tally: detection.Tally
    simulated: bool
    runs: list[LabelledRun] | None
    """None if nobody has labelled its plays."""
    truth: Truth | None
    """It is left out if a table names the plays, since the truth may call them otherwise."""


def label(recording: Recording, truth: Truth | None, tables: Tables) -> LabelledMatch:
    """Cut a match for training, and score its detection by its truth, its clips or its scout."""
    match, cuts = spelling_key(recording.start.match), list[Cut]()
    messages = list(analyze(recording, archive=cuts.append))
    if truth is not None:
        tally = detection.against_truth(recording, truth, messages)
    elif match in tables.clips:
        tally = against_clips(standing(messages), tables.clips[match])
    else:
        tally = detection.against_scout(recording, messages)
    runs, truth = (tables.runs[match], None) if match in tables.runs else (_runs_of(truth), truth)
    return LabelledMatch(cuts, tally, recording.start.simulated, runs, truth)


def _runs_of(truth: Truth | None) -> list[LabelledRun] | None:
    """Return the true runs. An older truth names only its shots' plays, and so gives None."""
    if truth is None or (not truth.plays and any(shot.play for shot in truth.shots)):
        return None
    runs = []
    for r in truth.plays:
        at_end = (s.player for s in truth.shots if abs(s.t_ms - r.end_ms) <= detection.EXACT_MS)
        runs.append(LabelledRun(r.name, r.start_ms, r.end_ms, r.completed, next(at_end, None)))
    return runs
