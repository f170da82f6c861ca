"""Plays are found in an attack with whatever is tracked of it, and credited with what follows."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from msgspec import structs

from backcourt_models.messages import AttackSpan, Play, Possession, Recognition, Shot
from backcourt_models.records import BALL, Frames
from backcourt_stream.analyzer import MatchAnalyzer
from tests.plays import club_match, found_as, only, taught_model
from tests.stream.analyzer.drill import run, standing


@cache
def told(seed=11):
    return run(club_match(seed).recording, taught_model())


def whole_runs():
    return [run for run in club_match(11).truth.plays if run.completed]


def assert_found(messages, *, recall=0.8, precision=0.85):
    plays, runs = standing(messages, Play), whole_runs()
    assert np.mean([bool(found_as(each, plays)) for each in runs]) >= recall
    assert (
        np.mean([bool(found_as(each, club_match(11).truth.plays)) for each in plays]) >= precision
    )


def test_plays_are_found_with_those_who_carry_them():
    assert_found(told(), recall=0.9)
    pairs = [(run, play) for run in whole_runs() if (play := found_as(run, standing(told(), Play)))]
    assert np.mean([each in run.players for run, play in pairs for each in play.carriers]) > 0.8
    assert all(set(play.carriers) <= set(play.players) for _, play in pairs)


def test_a_play_is_sent_within_a_second_of_its_end():
    recording, sent_ms = club_match(12, minutes=20).recording, {}
    analyzer, delays_ms = MatchAnalyzer(recording.start, taught_model()), []
    for record in recording.records(block=1):
        for message in analyzer.push(record):
            if isinstance(message, Play) and isinstance(record, Frames):
                delays_ms.append(record.t_ms[-1] - message.end_ms)
                sent_ms[message] = record.t_ms[-1]
    assert np.quantile(delays_ms, 0.9) <= 1000
    runs = [run for run in club_match(12, minutes=20).truth.plays if run.completed]
    late_ms = [sent_ms[play] - run.end_ms for run in runs if (play := found_as(run, sent_ms))]
    assert np.median(late_ms) <= 1000


def test_a_shot_is_credited_to_its_play():
    named = [each for each in standing(told(), Recognition) if each.side == "offence"]
    pairs = [
        (shot.play, each.name)
        for shot in club_match(11).truth.shots
        for each in named
        if abs(each.t_ms - shot.t_ms) < 500
    ]
    assert np.mean([true == name for true, name in pairs if true]) > 0.8
    assert np.mean([true == name for true, name in pairs if name]) > 0.8


@pytest.mark.parametrize("ended", ["turnover", "seven-metre won"])
def test_other_endings_are_credited_to_their_play(ended):
    pairs = [
        (true.play, each.name)
        for seed in (11, 14, 15)
        for each in standing(told(seed), Possession)
        for true in club_match(seed).truth.possessions
        if (true.team, true.ended) == (each.team, each.ended) == (each.team, ended)
        and min(true.end_ms, each.end_ms) - max(true.start_ms, each.start_ms) > 2000
    ]
    assert np.mean([true == name for true, name in pairs if true]) >= 0.6, pairs
    assert np.mean([true == name for true, name in pairs if name]) >= 0.6, pairs


def test_without_a_ball_there_are_attacks_formations_numbers_and_plays():
    messages = run(only(club_match(11).recording, lambda track: track.team != BALL), taught_model())
    assert_found(messages)
    assert not standing(messages, Shot)
    attacks, pairs = standing(messages, AttackSpan), []
    for shot in club_match(11).truth.shots:
        if shot.formation and "v" in shot.situation:
            [attack] = [each for each in attacks if each.t_ms <= shot.t_ms <= each.end_ms]
            assert attack.team == shot.team
            pairs.append((attack.situation == shot.situation, attack.formation == shot.formation))
    assert len(pairs) > 40
    assert np.mean(pairs, axis=0).min() > 0.8


def is_keeper(recording, track):
    [lineup] = [each for each in recording.timeline if hasattr(each, "positions")]
    return lineup.positions.get(track.player) == "GK"


def told_alone(team, keeper):
    recording = club_match(11).recording
    alone = only(recording, lambda t: t.team == team.id and (keeper or not is_keeper(recording, t)))
    alone = replace(alone, start=structs.replace(alone.start, teams=(team,)))
    return run(alone, taught_model())


@pytest.mark.parametrize("keeper", [True, False], ids=["with its keeper", "without"])
def test_a_team_that_is_tracked_alone(keeper):
    teams = club_match(11).recording.start.teams
    messages = [message for team in teams for message in told_alone(team, keeper)]
    assert_found(messages)
    assert {play.situation for play in standing(messages, Play)} == {None}
    for team in teams if keeper else ():  # a keeper shows in which half the team defends
        counts = [
            sum(a.team == team.id and a.end_ms - a.t_ms > 8000 for a in standing(each, AttackSpan))
            for each in (messages, told())
        ]
        assert counts[0] == pytest.approx(counts[1], rel=0.15)


def changed_in_each_run(change):
    """The match, with `change` made to the places around every run, given the team's columns."""
    recording = club_match(11).recording
    frames, xy = recording.frames, recording.frames.xy.copy()
    half = 0 if recording.start.origin == "centre" else np.array([20, 10])
    for each in whole_runs():
        first, stop = np.searchsorted(frames.t_ms, [each.start_ms - 2000, each.end_ms + 2000])
        own = np.array([track.team == each.team for track in frames.tracks])
        carries = np.array([track.player in each.players for track in frames.tracks])
        places = np.nan_to_num(np.nanmedian(xy[first:stop], axis=0) - half)
        side = np.sign(places[carries, 0].mean())
        attacks = own & (side * places[:, 0] > 3) & (abs(places[:, 1]) < 10.4)
        columns = map(np.flatnonzero, (carries, attacks & ~carries, own & ~attacks))
        change(xy[first:stop], *columns, half + side * np.array([13, 4]))
    return replace(recording, frames=replace(frames, xy=xy))


def missing(xy, carriers, others, benched, at_the_line):
    xy[:, others[:1]] = np.nan


def seventh(xy, carriers, others, benched, at_the_line):
    xy[:, benched[-1]] = at_the_line


def swapped(xy, carriers, others, benched, at_the_line):
    """A tracker mixes two players up where they come closest."""
    one, other = carriers[:2]
    frame = np.nanargmin(np.linalg.norm(xy[:, one] - xy[:, other], axis=1)[40:-40]) + 40
    xy[frame:, [one, other]] = xy[frame:, [other, one]]


@pytest.mark.filterwarnings("ignore:All-NaN slice")
@pytest.mark.parametrize("change", [missing, seventh, swapped])
def test_faults_of_the_line_up(change):
    assert_found(run(changed_in_each_run(change), taught_model()))
