"""How plays are run in a match and what follows them, measured in the truth."""

from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pytest

from backcourt_offline.simulator import Settings, simulate_match
from backcourt_offline.simulator.plays import NAMED_PLAYS
from backcourt_offline.truth import TruePlay, TruePossession, TrueShot


class Followed(NamedTuple):
    """A run, the possession that it is part of, and what came after it there."""

    run: TruePlay
    possession: TruePossession
    shot: TrueShot | None
    passes_after: int
    last: bool


def follow(settings, seeds):
    followed = []
    for seed in seeds:
        truth = simulate_match(seed, settings).truth
        shots = {shot.t_ms: shot for shot in truth.shots}
        for possession in truth.possessions:
            start, end = possession.start_ms, possession.end_ms
            runs = [run for run in truth.plays if start <= run.start_ms < end]
            for run in runs:
                passes = sum(run.end_ms <= throw.t_ms < end for throw in truth.passes)
                followed.append(Followed(run, possession, shots.get(end), passes, run is runs[-1]))
    return followed


def tempo_spread(followed):
    lengths = defaultdict(list)
    for run, *_ in followed:
        if run.completed:
            lengths[run.name, run.option].append(run.end_ms - run.start_ms)
    return np.concatenate([ms / np.mean(ms) for ms in lengths.values() if len(ms) >= 10]).std()


@pytest.fixture(scope="module")
def loose():
    return follow(Settings(clubs=2, random_plays=2, free_play=0), range(1, 7))


def test_runs_last_six_and_a_half_seconds_and_spread_by_18_percent(loose):
    seconds = [(run.end_ms - run.start_ms) / 1000 for run, *_ in loose if run.completed]
    assert np.median(seconds) == pytest.approx(6.5, abs=0.6)
    assert tempo_spread(loose) == pytest.approx(0.18, abs=0.02)


def test_runs_go_to_both_flanks_and_take_their_options(loose):
    assert np.mean([f.run.flank == "left" for f in loose]) == pytest.approx(0.5, abs=0.06)
    branching = {play.name for play in NAMED_PLAYS if play.option}
    options = [run.option for run, *_ in loose if run.completed and run.name in branching]
    assert np.mean(options) == pytest.approx(0.4, abs=0.08)


def test_one_run_in_ten_is_broken_off_and_gives_no_shot(loose):
    broken = [f for f in loose if not f.run.completed]
    assert len(broken) / len(loose) == pytest.approx(0.1, abs=0.035)
    lost = [f for f in broken if f.possession.end_ms == f.run.end_ms]
    assert 0 < len(lost) < len(broken)
    assert all((f.possession.ended, f.possession.play) == ("turnover", f.run.name) for f in lost)
    assert all(f.shot.play is None for f in broken if f.last and f.shot)


def test_three_in_ten_end_in_the_shot_and_the_rest_go_on(loose):
    completed = [f for f in loose if f.run.completed]
    passes = Counter(f.passes_after for f in completed if f.last and f.shot and f.shot.play)
    assert set(passes) == {0, 1, 2, 3}
    assert passes[0] / len(completed) == pytest.approx(0.3, abs=0.06)
    assert passes.total() / len(completed) == pytest.approx(0.75, abs=0.06)


def test_an_ending_names_the_play_that_it_came_from(loose):
    endings = Counter()
    for run, possession, shot, passes, last in loose:
        if last and shot and shot.play:
            assert (shot.play, shot.flank, shot.team) == (run.name, run.flank, run.team)
        if last and possession.play:
            assert (possession.play, passes <= 3) == (run.name, True)
            endings[possession.ended] += 1
    assert set(endings) == {"turnover", "seven-metre won"}


def test_an_attack_may_hold_the_same_play_again_or_another(loose):
    pairs = [(a.run, b.run) for a, b in pairwise(loose) if not a.last]
    assert len(pairs) / len(loose) == pytest.approx(0.18, abs=0.06)
    assert all(a.end_ms < b.start_ms for a, b in pairs)
    assert 0.3 < np.mean([a.name == b.name for a, b in pairs]) < 0.65


def test_the_listed_players_have_the_ball_and_backs_change_parts():
    # The centre back has the first touch of these plays, whichever the flank.
    opened_by_centre, openers = {"Crossing", "Seven against six"}, []
    for seed in 1, 2, 3, 4:
        match = simulate_match(seed, Settings(free_play=0))
        positions = match.recording.timeline[0].positions
        for run in match.truth.plays:
            passes = [p for p in match.truth.passes if run.start_ms < p.t_ms < run.end_ms]
            assert 2 <= len(run.players) <= 5
            assert passes[0].passer == run.players[0]
            assert {throw.receiver for throw in passes} <= set(run.players)
            if run.name in opened_by_centre:
                openers.append(positions[run.players[0]])
    assert 0.02 < np.mean([position in ("LB", "RB") for position in openers]) < 0.25


def test_tight_runs_vary_little_and_always_end_in_their_shot():
    tight = follow(Settings(clubs=2, free_play=0, tight=True), (1, 2))
    assert tempo_spread(tight) == pytest.approx(0.065, abs=0.02)
    for run, _, shot, _, _ in tight:
        assert (run.completed, run.option) == (True, False)
        assert (shot.t_ms, shot.play, shot.flank) == (run.end_ms, run.name, run.flank)
