"""Simulated matches of two clubs, and a model that was taught their plays from the truth."""

from collections import Counter
from dataclasses import replace
from functools import cache

import polars as pl

from backcourt_models.records import ScoutEvent
from backcourt_models.sport import HANDBALL
from backcourt_offline.analysis import cut_match
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_offline.training import train
from backcourt_offline.training.examples import read_examples
from backcourt_stream.library.examples import LONGEST_MS, SHORTEST_MS
from tests.sharing import once_a_run

TRAINING_SEEDS = (1, 2)


@cache
def club_match(seed, minutes=60, **settings):
    """A match with its truth. The same two clubs meet whatever the seed."""
    return simulate_match(seed, Settings(minutes=minutes, clubs=2, **settings))


@once_a_run
def training_cuts(**settings):
    matches = (club_match(seed, **settings) for seed in TRAINING_SEEDS)
    return tuple(cut for match in matches for cut in cut_match(match.recording))


def examples_of(*truths, each=3):
    """The table of the first whole runs of every play."""
    rows, counts = [], Counter()
    for truth in truths:
        for run in truth.plays:
            fits = SHORTEST_MS <= run.end_ms - run.start_ms <= LONGEST_MS
            if run.completed and fits and not run.option and counts[run.name] < each:
                counts[run.name] += 1
                rows.append((truth.match, run.start_ms, run.end_ms, run.name))
    return pl.DataFrame(rows, ["match", "start_ms", "end_ms", "name"], orient="row")


@once_a_run
def taught_model(**settings):
    """It knows both clubs' plays by their true names, however well discovery does."""
    examples = examples_of(*(club_match(seed, **settings).truth for seed in TRAINING_SEEDS))
    return train(training_cuts(**settings), sport=HANDBALL, examples=read_examples(examples))


def only(recording, is_tracked):
    """A recording of some of the tracks, with the periods but no other events."""
    frames = recording.frames
    kept = [column for column, track in enumerate(frames.tracks) if is_tracked(track)]
    frames = replace(frames, tracks=tuple(frames.tracks[i] for i in kept), xy=frames.xy[:, kept])
    timeline = tuple(each for each in recording.timeline if not isinstance(each, ScoutEvent))
    return replace(recording, frames=frames, timeline=timeline)


def found_as(run, others):
    """Of some true runs or `play` messages, the last with this one's team, name and time."""

    def start_ms(each):
        return each.t_ms if hasattr(each, "t_ms") else each.start_ms

    same = (
        each
        for each in reversed(others)
        if (each.team, each.name) == (run.team, run.name)
        and max(start_ms(each), start_ms(run)) < min(each.end_ms, run.end_ms)
    )
    return next(same, None)
