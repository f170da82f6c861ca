"""Score models on matches that they were not trained on, by whatever labels the matches have."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from msgspec import Struct

from backcourt_models.attack import AttackTracks
from backcourt_models.errors import InputError, ModelError, TrainingError
from backcourt_models.recording import Recording
from backcourt_models.sport import sport_named
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.naming import is_named
from backcourt_models.tactics.spelling import name_key
from backcourt_offline.analysis import Cut, cuts_in
from backcourt_offline.distinct import distinct_matches, shot_key
from backcourt_offline.evaluation.detection import detection_scores
from backcourt_offline.evaluation.labelled import LabelledMatch, label, read_tables, tables_in
from backcourt_offline.evaluation.plays import Scores, mean, run_at
from backcourt_offline.evaluation.scorer import Scorer
from backcourt_offline.training import train
from backcourt_offline.training.sweep import Progress
from backcourt_offline.training.trainer import METHODS
from backcourt_offline.truth import TRUTH_FILE, read_truth
from backcourt_stream.sources.matches import ReadOptions
from backcourt_stream.sources.tables.table import spelling_key

Matches = dict[str, LabelledMatch]

ALL_SEEN = (
    "The model was trained on all of these matches. They are scored anyway, since training never "
    "saw their labels, except those of the taught runs, which are left out."
)


class Evaluation(Struct, frozen=True, kw_only=True):
    """Every score of `evaluate`. A part is None or empty if there are no labels for it."""

    matches: int
    left_out: tuple[str, ...]
    """Matches that the model was trained on."""
    held_out: bool
    """False if the model was trained on the matches that were scored."""
    simulated: bool
    splits: int
    """Over how many random halves the scores of tactics are averaged; 0 for a given model."""
    detection: dict[str, float]
    plays: Scores | None
    recognition: dict[str, Scores]
    """The scores by shot, for each method."""
    possessions: Scores | None
    forecasts: dict[str, Any] | None
    notes: tuple[str, ...]


def evaluate(
    paths: Sequence[Path],
    model: TacticModel | None,
    *,
    labels: Path | None,
    splits: int,
    progress: Progress,
    **reading: Unpack[ReadOptions],
) -> Evaluation:
    """Score each method, trained on what the model was, or else on random halves of the matches.

    Raises InputError for faulty labels, or if the model was trained on every match and no table
    names their plays. Raises ModelError for a model of another sport.
    """
    sport = sport_named(reading.get("sport", "handball"))
    if model is not None and model.sport != sport:
        raise ModelError(f"the model is for {model.sport.name}: add --sport {model.sport.name}")
    encoding = reading.get("encoding", "utf-8")
    given = read_tables([labels], encoding) if labels else None
    beside = cache(lambda *folders: tables_in(folders, encoding))

    def read(stage: str) -> Iterator[tuple[Path, Recording]]:
        def announced() -> Iterator[Path]:
            for done, path in enumerate(paths):
                progress(stage, done, len(paths))
                yield path

        for files, recording in distinct_matches(announced(), **reading):
            yield files.path if files.path.is_dir() else files.path.parent, recording

    every: Matches = {}
    for folder, recording in read("reading matches"):
        truth = read_truth(folder / TRUTH_FILE) if (folder / TRUTH_FILE).is_file() else None
        tables = given or beside(*{folder.parent}.intersection(paths), folder)
        every[recording.start.match] = label(recording, truth, tables)
    if given and {*given.clips, *given.runs}.isdisjoint(map(spelling_key, every)):
        raise InputError(f"{labels}: none of its rows is from these matches")

    learnt = cuts_in(model) if model else []
    matches, held_out = _to_score(every, model, learnt) if model else (every, True)
    notes = [] if held_out else [ALL_SEEN]
    if model is not None:
        rounds, splits = [(learnt, matches)], 0
        notes += _unknown_names(model, matches)
    elif len(matches) > 1:
        rounds = [_halves(matches, seed) for seed in range(splits)]
    else:
        rounds, splits = [], 0
        notes.append("Scoring tactics takes --model, or two or more matches.")
    if bare := sum(match.runs is None for match in matches.values()):
        notes.append(f"Plays are not scored in {bare} of the matches, which have no labelled runs.")

    scorers: dict[str, list[tuple[Scorer, Matches]]] = {}
    # The paper's method names only shots, and only a truth says which play a shot came from.
    for method in METHODS if any(match.truth for match in matches.values()) else METHODS[:1]:
        progress(f"training the {method} method", 0, 1)
        ready = model if model and model.method == method else None
        fit = partial(train, sport=sport, method=method, team=model.team if model else None)
        try:
            scorers[method] = [(Scorer(ready or fit(cuts)), scored) for cuts, scored in rounds]
        except TrainingError as error:
            notes.append(f"The {method} method is left out: {error}.")
    # Positions are too large to keep, so the matches are read once more for all of the models.
    for _, recording in read("scoring") if any(scorers.values()) else ():
        for scorer, scored in chain(*scorers.values()):
            if recording.start.match in scored:
                scorer.add(recording, scored[recording.start.match])
    scores = {m: _averaged([t.scores() for t, _ in own]) for m, own in scorers.items() if own}
    return Evaluation(
        matches=len(matches),
        left_out=tuple(sorted(every.keys() - matches.keys())),
        held_out=held_out,
        simulated=any(match.simulated for match in matches.values()),
        splits=splits,
        detection=detection_scores(sum((match.tally for match in matches.values()), Counter())),
        plays=scores.get("default", {}).get("plays"),
        recognition={method: own["shots"] for method, own in scores.items() if "shots" in own},
        possessions=scores.get("default", {}).get("possessions"),
        forecasts=scores.get("default", {}).get("forecasts"),
        notes=tuple(notes),
    )


def _key(cut: Cut) -> Hashable:
    """Identify a move or an attack in a way that does not depend on its match's name."""
    return (cut.t_ms, cut.tracks) if isinstance(cut, AttackTracks) else shot_key(cut)


def _to_score(matches: Matches, model: TacticModel, learnt: list[Cut]) -> tuple[Matches, bool]:
    """Return the matches that the model was not trained on, and True.

    If there are none, return those whose plays are labelled in a table, and False.
    """
    known, new, in_tables = {_key(cut): cut.match for cut in learnt}, {}, {}
    for name, match in matches.items():
        if not (trained_as := {*map(known.get, map(_key, match.cuts))} - {None}):
            new[name] = match
        elif match.runs is not None and match.truth is None:
            examples = (each for each in model.examples if each.match in trained_as)
            taught = {run_at(each.start_ms, each.end_ms, match.runs) for each in examples}
            runs = [run._replace(taught=run in taught) for run in match.runs]
            in_tables[name] = match._replace(runs=runs)
    if not (new or in_tables):
        raise InputError(
            "the model was trained on all of these matches: give others to score it on, "
            "or a table of their plays with --labels"
        )
    return new or in_tables, bool(new)


def _unknown_names(model: TacticModel, matches: Matches) -> list[str]:
    """A note on names that no label has, since another word for a play would look like a fault."""
    labelled = {name_key(run.name) for match in matches.values() for run in match.runs or ()}
    named = {t.name for t in model.offence.tactics if is_named(t) and not t.dismissed}
    unknown = ", ".join(repr(name) for name in sorted(named) if name_key(name) not in labelled)
    note = f"These tactics are never right, because no labelled run has their name: {unknown}."
    return [note] if labelled and unknown else []


def _halves(matches: Matches, seed: int) -> tuple[list[Cut], Matches]:
    """The cuts of a random half of the matches, and the other half."""
    names = sorted(matches)
    order = [names[index] for index in np.random.default_rng(seed).permutation(len(names))]
    half = (len(order) + 1) // 2
    cuts = [cut for name in order[:half] for cut in matches[name].cuts]
    return cuts, {name: matches[name] for name in order[half:]}


def _averaged(results: Sequence[Any]) -> Any:
    """The mean of each number in nested scores, over the splits that have it."""
    known = [each for each in results if each not in (None, [])] or results[:1]
    if len(known) < 2:
        return known[0] if known else None
    if isinstance(known[0], dict):
        names = dict.fromkeys(name for each in known for name in each)
        return {name: _averaged([each.get(name) for each in known]) for name in names}
    if isinstance(known[0], list):
        return list(map(_averaged, zip(*known, strict=True)))
    return mean(known)
