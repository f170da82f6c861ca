"""The verbs of the Python API, which `backcourt` hands out. See docs/reference/python.md."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import polars as pl

from backcourt_models.errors import InputError, TrainingError
from backcourt_models.recording import Recording
from backcourt_models.records import Player, ScoutEvent
from backcourt_models.sport import sport_named
from backcourt_models.tactics.model import SIDES, TacticModel
from backcourt_models.tactics.model_file import load_model
from backcourt_models.tactics.playbook import playbook
from backcourt_offline import dataframes
from backcourt_offline.analysis import Cut, analyze_to_log, cut_match
from backcourt_offline.dataframes import Analysis
from backcourt_offline.distinct import distinct
from backcourt_offline.inspection import Inspection, inspect_match
from backcourt_stream.sources.files import MatchFiles
from backcourt_stream.sources.matches import ReadOptions, iter_sourced

if TYPE_CHECKING:
    from backcourt_offline.assessment.profiles.athletes import Athletes

Place = str | os.PathLike[str]
Match = Recording | Place | pl.DataFrame
"""A recording, a MATCH as the commands take it, or a table of positions."""
Matches = Match | Iterable[Match]


def read_match(match: Match, **options: Unpack[ReadOptions]) -> Recording:
    """Read one match. Raises InputError if it is unreadable, or if there are several."""
    return _only(read_matches(match, **options))


def read_matches(matches: Matches, **options: Unpack[ReadOptions]) -> Iterator[Recording]:
    """Yield each match once, with one in memory at a time. Raises InputError if unreadable."""
    return (recording for _, recording in distinct(_sourced(matches, options)))


def _sourced(
    matches: Matches, options: ReadOptions
) -> Iterator[tuple[MatchFiles | None, Recording]]:
    # Another library's data frame is iterable too, but yields its columns' names.
    alone = isinstance(matches, str) or hasattr(type(matches), "columns")
    for each in [matches] if alone or not isinstance(matches, Iterable) else matches:
        if isinstance(each, str | os.PathLike):
            yield from iter_sourced(Path(each), **options)
        elif isinstance(each, pl.DataFrame):
            yield from iter_sourced(each, **options)
        elif not isinstance(each, Recording):
            kind = type(each).__name__
            raise InputError(f"a match is a Recording, a path or a polars data frame, not {kind}")
        elif options:
            raise InputError(f"{min(options)} is for reading files, and this match is already read")
        else:
            yield None, each


def _only[Item](matches: Iterator[Item]) -> Item:
    found = list(islice(matches, 2))
    if len(found) != 1:
        raise InputError(f"{'several' if found else 'no'} matches are given: use read_matches")
    return found[0]


def positions(match: Match, **options: Unpack[ReadOptions]) -> pl.DataFrame:
    """A row for each sighting, in metres from a corner with y up: a plain table of positions."""
    return dataframes.positions(read_match(match, **options))


def players(match: Match, **options: Unpack[ReadOptions]) -> pl.DataFrame:
    """A row for each tracked player of the two teams."""
    return dataframes.frame_of(Player, read_match(match, **options).start.roster)


def events(match: Match, **options: Unpack[ReadOptions]) -> pl.DataFrame:
    """The scout's events as they arrived, corrections and deletions included."""
    timeline = read_match(match, **options).timeline
    return dataframes.frame_of(ScoutEvent, (e for e in timeline if isinstance(e, ScoutEvent)))


def inspect(match: Match, **options: Unpack[ReadOptions]) -> Inspection:
    """Say what was understood of one match, and how good its data is."""
    files, recording = _only(_sourced(match, options))
    return inspect_match(recording, files)


def read_athletes(*paths: Place, **options: Unpack[ReadOptions]) -> Athletes:
    """Read one table of athletes, or derive their figures from tracked matches."""
    from backcourt_offline.assessment import profiles

    return profiles.read_athletes(*(Path(path).expanduser() for path in paths), **options)


def analyze(
    matches: Matches, model: TacticModel | Place | None = None, **options: Unpack[ReadOptions]
) -> Analysis:
    """Run the live analyzer over matches. Raises ModelError for a model of another sport."""
    tactics = None if model is None else _loaded(model)
    recordings = read_matches(matches, **options)
    logs = [analyze_to_log(recording, tactics)[0] for recording in recordings]
    messages = [message for log in logs for message in log.messages()]
    return Analysis(messages, [attack for log in logs for attack in log.attacks()])


def recognise(
    matches: Matches, model: TacticModel | Place, **options: Unpack[ReadOptions]
) -> pl.DataFrame:
    """Name the tactics behind each shot: two rows a shot, with its shooter and outcome."""
    found = analyze(matches, _loaded(model), **options)
    shots = found.shots.select("situation", "outcome", shot="id", shooter="player")
    return found.recognitions.join(shots, "shot", maintain_order="left")


def _loaded(model: TacticModel | Place) -> TacticModel:
    return model if isinstance(model, TacticModel) else load_model(model)


def train(
    matches: Matches,
    *,
    method: str = "default",
    team: str | None = None,
    aliases: Place | None = None,
    examples: Place | pl.DataFrame | None = None,
    previous: TacticModel | Place | None = None,
    **options: Unpack[ReadOptions],
) -> TacticModel:
    """Find the tactics, as `backcourt train` does.

    `examples` is a table of plays to teach. Raises TrainingError if there is too little to train
    on, and InputError for a faulty example.
    """
    from backcourt_offline import training  # scikit-learn takes a second to import
    from backcourt_offline.training.examples import read_examples
    from backcourt_offline.training.teams import read_aliases

    training.check_method(method, with_examples=examples is not None)
    encoding, taught = options.get("encoding", "utf-8"), None
    if examples is not None:
        taught = read_examples(
            examples if isinstance(examples, pl.DataFrame) else Path(examples).expanduser(),
            encoding,
        )
    old = None if previous is None else _loaded(previous)
    other_ids = read_aliases(Path(aliases), encoding) if aliases else None
    cuts: list[Cut] = []
    sports = set()
    for recording in read_matches(matches, **options):
        sports.add(recording.start.sport)
        cuts += cut_match(recording)
    if len(sports) != 1:
        raise TrainingError("the matches are of several sports" if sports else "no matches given")
    sport = sport_named(sports.pop())
    return training.train(
        cuts,
        sport=sport,
        method=method,
        team=team,
        aliases=other_ids,
        examples=taught,
        previous=old,
    )


def tactics(model: TacticModel | Place) -> pl.DataFrame:
    """A row for each tactic of either side, with the number of its training moves."""
    model = _loaded(model)
    rows = [
        (side, entry.id, entry.name, entry.public_name, entry.description, len(entry.members))
        for side in SIDES
        for entry in playbook(model, side)
        if not entry.dismissed
    ]
    words = dict.fromkeys(("side", "tactic", "name", "public_name", "description"), pl.String)
    return pl.DataFrame(rows, {**words, "moves": pl.Int64}, orient="row")


def simulate(seed: int = 0, *, minutes: float = 60) -> Recording:
    """Play a simulated match, with its scout and line-up, to try things on."""
    from backcourt_offline.simulator import Settings, simulate_match

    return simulate_match(seed, Settings(minutes=minutes)).recording
