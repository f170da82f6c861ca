"""Score models on matches that they were not trained on, by whatever labels the matches have."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Unpack

import numpy as np
from msgspec import Struct, convert, structs, to_builtins

from backcourt_models.errors import InputError, ModelError, TrainingError
from backcourt_models.model import TacticModel
from backcourt_models.move import Move
from backcourt_models.move_codec import unpack_move
from backcourt_models.sport import Sport, sport_named
from backcourt_offline.analysis import analyze
from backcourt_offline.distinct import distinct_matches, shot_key
from backcourt_offline.evaluation import detection
from backcourt_offline.evaluation.clips import CLIPS, Clip, last_shots, read_clips
from backcourt_offline.evaluation.forecasts import Called, ForecastScores, called, score_forecasts
from backcourt_offline.evaluation.labelled import Labelled, finishes_of, label
from backcourt_offline.evaluation.recognition import MoveKey, score_finishes, score_plays
from backcourt_offline.readers.matches import ReadOptions
from backcourt_offline.readers.table import find_header
from backcourt_offline.recording import Recording
from backcourt_offline.training import train
from backcourt_offline.training.sweep import Progress
from backcourt_offline.training.trainer import METHODS
from backcourt_offline.truth import TRUTH_FILE, Truth, read_truth

Scores = dict[str, float | None]
Reader = Callable[[str], Iterator[tuple[Recording, Truth | None]]]
"""Reads the matches one at a time, reporting its progress as the given stage."""


class Evaluation(Struct, frozen=True, kw_only=True):
    """Shares are from 0 to 1. A score is None where there was nothing to count."""

    matches: int
    """Scored for detection."""
    left_out: tuple[str, ...]
    """Matches that the model was trained on."""
    simulated: bool
    splits: int
    """Over how many random halves recognition and forecasts are averaged; 0 for a given model."""
    detection: dict[str, float]
    recognition: dict[str, Scores]
    """By method."""
    forecasts: ForecastScores | None
    """None if no model makes any."""
    notes: tuple[str, ...]


def score(
    model: TacticModel, matches: Sequence[Labelled], finishes: Mapping[MoveKey, Hashable]
) -> Scores:
    """Score one model's recognition of the offence."""
    moves = [move for match in matches for move in match.judged]
    if any(match.true_shots is None for match in matches):
        return structs.asdict(score_finishes(model, moves, finishes))
    true = [(match.true_shots or {}).get(move.t_ms) for match in matches for move in match.judged]
    plays, flanks = [s.play if s else None for s in true], [s.flank if s else None for s in true]
    return structs.asdict(score_plays(model, moves, plays, flanks))


def _halves(matches: list[Labelled], splits: int) -> Iterator[tuple[list[Move], list[Labelled]]]:
    for seed in range(splits):
        order = np.random.default_rng(seed).permutation(len(matches)).tolist()
        cut = (len(order) + 1) // 2
        yield [m for i in order[:cut] for m in matches[i].moves], [matches[i] for i in order[cut:]]


def _mean(runs: list[Scores]) -> Scores:
    known = {name: [v for run in runs if (v := run[name]) is not None] for name in runs[0]}
    return {name: fmean(values) if values else None for name, values in known.items()}


def _forecasts(trials: list[tuple[TacticModel, set[str]]], read: Reader) -> ForecastScores:
    """Each model on its matches. Calls need the positions, so the matches are read once more."""
    calls: list[list[Called]] = [[] for _ in trials]
    for recording, truth in read("scoring forecasts"):
        for (model, scored), own in zip(trials, calls, strict=True):
            if recording.start.match in scored:
                own.append(called(analyze(recording, model), truth.shots if truth else None))
    runs = [score_forecasts(model, own) for (model, _), own in zip(trials, calls, strict=True)]
    return _mean_forecasts(runs)


def _mean_forecasts(runs: list[ForecastScores]) -> ForecastScores:
    fields = [to_builtins(run) for run in runs]
    leads = zip(*(run.pop("leads") for run in fields), strict=True)
    known_plays = round(fmean(run.known_plays for run in runs))
    rest = {"leads": [_mean(list(at)) for at in leads], "known_plays": known_plays}
    return convert({**_mean(fields), **rest}, ForecastScores)


def compare(
    matches: dict[str, Labelled],
    model: TacticModel | None,
    *,
    sport: Sport,
    splits: int,
    clips: Mapping[str, list[Clip]],
    read: Reader,
    progress: Progress,
) -> Evaluation:
    """Score every method, trained on the model's own moves or else on random halves of the matches.

    Raises InputError if the model was trained on all of them.
    """
    learnt = [unpack_move(move) for move in model.moves] if model else []
    known, times = set(map(shot_key, learnt)), defaultdict(list)
    finishes: dict[MoveKey, Hashable] = {}
    for move in learnt:
        times[move.match].append(move.t_ms)
    for match, own in times.items():
        finishes |= finishes_of(match, last_shots(own, clips.get(match, ())))
    trained_on = {m.match for m in matches.values() if known.intersection(map(shot_key, m.moves))}
    held_out = [matches[match] for match in sorted(matches) if match not in trained_on]
    if not held_out:
        raise InputError(
            "the model was trained on all of these matches: give others to score it on"
        )
    for labelled in held_out:
        finishes |= labelled.finishes

    notes = []
    if model is not None:
        trials, splits = [(learnt, held_out)], 0
    elif len(held_out) > 1:
        trials = list(_halves(held_out, splits))
    else:
        trials, splits = [], 0
        notes.append("Scoring recognition takes --model, or two or more matches.")
    recognition, callers = {}, []
    for method in METHODS if trials else ():
        runs = []
        try:
            for done, (moves, scored) in enumerate(trials):
                progress(f"scoring the {method} method", done, len(trials))
                given = model if model and model.method == method else None
                team = model.team if model else None
                trained = given or train(moves, sport=sport, method=method, team=team)
                runs.append(score(trained, scored, finishes))
                if trained.openings:
                    callers.append((trained, {each.match for each in scored}))
            recognition[method] = _mean(runs)
        except TrainingError as error:
            notes.append(f"The {method} method is left out: {error}.")
    return Evaluation(
        matches=len(held_out),
        left_out=tuple(sorted(trained_on)),
        simulated=any(match.simulated for match in held_out),
        splits=splits,
        detection=detection.detection_scores(sum((match.tally for match in held_out), Counter())),
        recognition=recognition,
        forecasts=_forecasts(callers, read) if callers else None,
        notes=tuple(notes),
    )


def _truth_of(match: Path) -> Truth | None:
    file = (match if match.is_dir() else match.parent) / TRUTH_FILE
    return read_truth(file) if file.is_file() else None


def _labels_beside(paths: Sequence[Path]) -> Iterator[Path]:
    for folder in dict.fromkeys(path if path.is_dir() else path.parent for path in paths):
        yield from (file for file in sorted(folder.glob("labels.*")) if find_header(file, CLIPS))


def evaluate(
    paths: Sequence[Path],
    model: TacticModel | None,
    *,
    labels: Path | None,
    splits: int,
    progress: Progress,
    **reading: Unpack[ReadOptions],
) -> Evaluation:
    """Read matches one at a time, and score detection, recognition and forecasts on them."""
    sport = sport_named(reading.get("sport", "handball"))
    if model is not None and model.sport != sport:
        raise ModelError(f"the model is for {model.sport.name}: add --sport {model.sport.name}")
    clips: dict[str, list[Clip]] = {}
    for file in [labels] if labels else _labels_beside(paths):
        clips |= read_clips(file, reading.get("encoding", "utf-8"))

    def read(stage: str) -> Iterator[tuple[Recording, Truth | None]]:
        def announced() -> Iterator[Path]:
            for done, path in enumerate(paths):
                progress(stage, done, len(paths))
                yield path

        for files, recording in distinct_matches(announced(), **reading):
            yield recording, _truth_of(files.path)

    matches = {
        recording.start.match: label(recording, truth, clips.get(recording.start.match))
        for recording, truth in read("reading matches")
    }
    if labels and not clips.keys() & matches.keys():
        raise InputError(f"{labels}: none of its clips is from these matches")
    return compare(
        matches, model, sport=sport, splits=splits, clips=clips, read=read, progress=progress
    )
