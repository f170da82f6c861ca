"""Simulated matches without their scout, their ball or one of their teams."""

from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from msgspec import structs

from backcourt_models.match_log import MatchLog
from backcourt_models.messages import AttackSpan, Network, Pass, Possession, Shot, TimeOut
from backcourt_models.records import BALL
from backcourt_offline.inspection import inspect_match
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_stream.analyzer import MatchAnalyzer
from tests.plays import club_match
from tests.stream.analyzer.drill import ATTACK, Drill, run, standing, without


@cache
def match(seed=5, minutes=20):
    return simulate_match(seed, Settings(minutes=minutes))


def unscouted(recording):
    return replace(
        recording, start=structs.replace(recording.start, has_periods=False), timeline=()
    )


def true_shots_among(shots, truth):
    return [
        shot
        for shot in shots
        if any(
            shot.team == true.team and abs(shot.t_ms - true.t_ms) <= 1000 for true in truth.shots
        )
    ]


def test_the_warm_up_and_half_time_are_left_out_without_a_scout():
    moves, attacks, truth = [], [], match().truth
    messages = run(unscouted(match().recording), None, moves, attacks)
    shots, passes = standing(messages, Shot), standing(messages, Pass)
    assert true_shots_among(shots, truth) == shots
    missed = [true for true in truth.shots if all(abs(s.t_ms - true.t_ms) > 500 for s in shots)]
    assert {true.outcome for true in missed} <= {"blocked"}
    middles = [(attack.t_ms + attack.end_ms) // 2 for attack in attacks]
    for t_ms in (*middles, *(each.t_ms for each in (*passes, *moves))):
        assert any(p.start_ms - 1000 <= t_ms <= p.end_ms + 1000 for p in truth.periods)
    for period in truth.periods:  # the throw-off comes before the teams meet
        assert any(0 <= made.t_ms - period.start_ms < 2000 for made in passes)
    networks = standing(messages, Network)
    in_networks = {each.team: sum(edge.passes for edge in each.edges) for each in networks}
    assert in_networks == Counter(made.team for made in passes)


def test_a_warm_up_by_itself_keeps_its_shots_and_its_moves():
    recording, moves = unscouted(match().recording), []
    throw_off = np.searchsorted(recording.frames.t_ms, match().truth.periods[0].start_ms)
    messages = run(replace(recording, frames=recording.frames[:throw_off]), None, moves)
    assert standing(messages, Shot) == [m for m in messages if isinstance(m, Shot)] != []
    assert moves


@pytest.mark.parametrize("lost", [None, BALL, "team"])
def test_neither_batches_nor_checkpoints_change_the_result(lost):
    recording = match(5, 6).recording
    if lost != BALL:
        recording = unscouted(recording)
    if lost:
        recording = without(recording, recording.start.teams[0].id if lost == "team" else lost)
    analyzer, messages = MatchAnalyzer(recording.start), []
    for index, record in enumerate(recording.records(block=7)):
        messages += analyzer.push(record)
        if index % 60 == 0:
            analyzer = MatchAnalyzer.restore(analyzer.checkpoint())
    assert messages == run(recording)


def test_a_block_is_not_credited_to_the_holder_of_another_ball():
    short = match(4, 2)
    for shot in (m for m in run(unscouted(short.recording)) if isinstance(m, Shot)):
        frames = short.recording.frames
        places = frames.xy[np.searchsorted(frames.t_ms, shot.t_ms)]
        shooter = places[frames.tracks.index((shot.team, shot.player))]
        balls = places[[track.team == BALL for track in frames.tracks]]
        assert np.nanmin(np.linalg.norm(balls - shooter, axis=1)) < 2.5
        assert shot.speed is not None


@pytest.mark.parametrize("scout", [True, False])
@pytest.mark.parametrize("kept", [0, 1])
def test_a_team_alone_has_only_its_own_shots_and_no_numbers(scout, kept):
    recording, truth = match().recording, match().truth
    team, other = recording.start.teams[kept].id, recording.start.teams[1 - kept].id
    shots = standing(run(without(recording if scout else unscouted(recording), other)), Shot)
    assert true_shots_among(shots, truth) == shots
    assert len(shots) >= 0.75 * sum(shot.team == team for shot in truth.shots)
    assert {shot.situation for shot in shots} <= {None, "seven-metre"}


@pytest.mark.parametrize("scout", [True, False])
def test_a_team_alone_does_not_lose_the_ball_by_walking_to_its_time_out(scout):
    recording = club_match(20, 16, time_outs=1).recording
    called = next(each for each in recording.timeline if getattr(each, "kind", "") == "timeout")
    (other,) = {team.id for team in recording.start.teams} - {called.team}
    messages = run(without(recording if scout else unscouted(recording), other))
    own = next(each for each in standing(messages, TimeOut) if each.team == called.team)
    spells = standing(messages, Possession)
    assert [p.ended for p in spells if abs(p.t_ms - own.t_ms) < 10_000] == ["interrupted"]


def test_a_team_alone_keeps_its_direction_while_its_keeper_is_off():
    drill = Drill(ATTACK | {"P2": (33.4, 13)}, {}).hold("CB", 100)
    recording = without(drill.recording(), "D")
    recording.frames.xy[:400, 7] = recording.frames.xy[400:, 6] = np.nan  # a seventh attacker
    back = recording.frames.xy[1600:]  # after a minute they lose the ball and defend
    back[..., 0] = 40 - back[..., 0]
    assert [(a.t_ms, a.end_ms // 1000) for a in standing(run(recording), AttackSpan)] == [(0, 80)]


def test_without_the_ball_the_scouts_endings_count_and_the_numbers_are_right():
    recording, truth = without(match().recording, BALL), match().truth
    messages = run(recording)
    true = [(p.team, p.ended) for p in truth.possessions if p.ended not in ("shot", "interrupted")]
    assert [(p.team, p.ended) for p in standing(messages, Possession)] == true != []
    coverage = MatchLog(messages).coverage(recording.start.teams[0].id)
    assert coverage.turnovers and not coverage.shots
    attacks = standing(messages, AttackSpan)
    for shot in (shot for shot in truth.shots if shot.formation):
        own = (a for a in attacks if a.team == shot.team and a.t_ms <= shot.t_ms <= a.end_ms)
        assert next(own).situation == shot.situation


@pytest.mark.parametrize(
    ("lost", "cause"), [(BALL, "ball is missing"), (0, "team that is missing")]
)
def test_inspect_names_what_is_missing_and_does_not_blame_the_clock(lost, cause):
    recording = match().recording
    found = inspect_match(without(recording, lost or recording.start.teams[0].id))
    assert cause in " ".join(found.warnings)
    assert "clock" not in " ".join(found.warnings)


def test_inspect_compares_the_turnovers_with_the_scouts():
    true = sum(possession.ended == "turnover" for possession in match().truth.possessions)
    found = inspect_match(match().recording)
    assert structs.astuple(found.quality.scout.turnovers) == (true, true, true, 1)
    assert found.turnovers == true
