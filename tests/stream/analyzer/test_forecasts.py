"""Calls on simulated plays that go through, break down, or lose the ball."""

import subprocess
import sys
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from msgspec import structs

from backcourt_models import naming
from backcourt_models.messages import Forecast, Possession, Retraction
from backcourt_models.model_file import save_model
from backcourt_models.move import MOVE_FRAMES
from backcourt_models.move_codec import pack_move
from backcourt_models.openings import TICK_MS
from backcourt_models.records import BALL, Frames, MatchEnd
from backcourt_models.sport import HANDBALL
from backcourt_offline.analysis import cut_moves
from backcourt_offline.evaluation.forecasts import called, score_forecasts
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_offline.training import openings, train
from backcourt_offline.training.summary import NO_FORECASTS, training_report
from backcourt_stream.analyzer import MatchAnalyzer
from backcourt_stream.post import Post
from tests.stream.analyzer.drill import run, standing
from tests.stream.desk.club import club_model, training_moves
from tests.stream.desk.plays import first_call, lost_ball, records_until, stalled


def after(messages, call):
    return messages[[message.id for message in messages].index(call.id) + 1 :]


def retraction(messages, call):
    return next((m for m in messages if isinstance(m, Retraction) and m.of == call.id), None)


@cache
def held_out():
    return [simulate_match(seed) for seed in (11, 12)]


def test_plays_are_called_two_seconds_ahead():
    matches = [called(run(m.recording, club_model()), m.truth.shots) for m in held_out()]
    scores = score_forecasts(club_model(), matches)
    [at] = [each for each in scores.leads if each.lead_s == 2]
    assert scores.known_plays > 50
    assert min(at.recall, at.precision, at.finisher) > 0.9
    assert scores.calls_per_attack < 0.5
    assert scores.came_true > 0.7
    assert scores.confidence == pytest.approx(scores.came_true, abs=0.12)


def test_a_call_says_who_will_shoot_from_where_and_when():
    match = held_out()[0]
    calls = standing(run(match.recording, club_model()), Forecast)
    pairs = [(c, next(s for s in match.truth.shots if s.t_ms >= c.t_ms - 200)) for c in calls]
    frames, misses = match.recording.frames, []
    for call, shot in pairs:
        column = frames.tracks.index((shot.team, shot.player))
        place = frames.xy[np.searchsorted(frames.t_ms, shot.t_ms), column]
        misses.append(np.hypot(*(place - (call.x, call.y))))
        assert call.finisher in [each.player for each in call.runs]
    assert np.median(misses) < 1
    assert np.median([abs(call.due_ms - shot.t_ms) for call, shot in pairs]) < 500
    assert np.mean([call.flank == shot.flank for call, shot in pairs]) > 0.9


def test_free_play_is_seldom_called():
    match = simulate_match(13, Settings(free_play=1))
    scores = score_forecasts(club_model(), [called(run(match.recording, club_model()))])
    assert scores.calls_per_attack < 0.15


def test_a_move_carries_the_attack_that_led_up_to_it():
    match = held_out()[0]
    frames, moves = match.recording.frames, cut_moves(match.recording)
    balls = frames.xy[:, [team == BALL for team, _ in frames.tracks]]
    for before, move in pairwise(moves):
        if move.team == before.team and move.t_ms > before.t_ms:  # a recovered move comes late
            assert len(move.build_up) <= max((move.t_ms - before.t_ms - 5250) / TICK_MS, 0)
    for move in moves:
        assert (move.build_up[:, 0, 0] >= -HANDBALL.length / 2).all()
    long = [move for move in moves if len(move.build_up) > 40 and move.situation != "fast break"]
    assert len(long) > len(moves) / 2
    misses = []
    for move in long:  # its last tick is the frame before the move, on either end of the court
        raw = balls[np.searchsorted(frames.t_ms, move.t_ms) - MOVE_FRAMES] - (20, 10)
        own = move.build_up[-1, 0, :2] + (20, 0)
        misses.append(np.nanmin(np.hypot(*(np.r_[raw, -raw] - own).T)))
    assert np.median(misses) < 0.08


def test_a_model_keeps_a_sample_of_its_own_teams_build_ups(monkeypatch):
    monkeypatch.setattr(openings, "MAX_BUILD_UP_BYTES", 100_000)
    packed = [pack_move(move) for move in training_moves()]
    kept = [move for move in openings.with_few_build_ups(packed, packed[0].team) if move.build_up]
    assert {move.team for move in kept} == {packed[0].team}
    assert 70_000 < sum(len(move.build_up) for move in kept) <= 100_000
    assert set(kept) < set(packed)


def clipped(move, ticks=0):
    return replace(move, build_up=move.build_up[len(move.build_up) - ticks :])


@pytest.mark.parametrize(("whole", "ticks"), [(0, 0), (3, 0), (0, 4)])
def test_clips_give_tactics_but_no_forecasts(whole, ticks):
    moves = training_moves()[:120]
    model = train([*moves[:whole], *(clipped(m, ticks) for m in moves[whole:])], sport=HANDBALL)
    assert model.offence.tactics
    assert model.openings is None
    assert NO_FORECASTS in training_report(model)


def test_clips_beside_half_a_match_give_quiet_and_honest_calls():
    moves = training_moves()
    model = train([*moves[:40], *map(clipped, moves[40:])], sport=HANDBALL)
    matches = [called(run(m.recording, model), m.truth.shots) for m in held_out()]
    scores = score_forecasts(model, matches)
    [at] = [each for each in scores.leads if each.lead_s == 2]
    assert min(at.recall, at.precision) > 0.9
    assert scores.calls_per_attack < 0.6
    assert scores.confidence < scores.came_true + 0.12
    assert NO_FORECASTS not in training_report(model)


def test_a_copy_of_a_move_does_not_take_its_build_up_away():
    moves = training_moves()[:80]
    twice = train([*map(clipped, moves), *moves], sport=HANDBALL)
    assert twice.hash == train(moves, sport=HANDBALL).hash


def test_a_lost_ball_retracts_the_call_and_counts_against_the_tactic():
    call, messages = first_call(), run(lost_ball(), club_model())
    possession = next(m for m in after(messages, call) if isinstance(m, Possession))
    assert 0 < retraction(messages, call).t_ms - call.t_ms < 3000
    assert (possession.ended, possession.team) == ("turnover", call.team)
    assert (possession.tactic, possession.name) == (call.tactic, f"Secret {call.tactic}")
    for message in (call, possession):
        assert "Secret" not in Post.of(message, "run").public_json


def test_a_long_shot_of_a_call_is_not_blamed_for_a_lost_ball():
    unsure = structs.replace(club_model().openings, lead_odds=0.0)
    unsure = structs.replace(unsure, odds=(-1.0,) * len(unsure.odds))
    messages = run(lost_ball(), structs.replace(club_model(), openings=unsure))
    assert {m.confidence for m in messages if isinstance(m, Forecast)} == {0.269}
    assert not any(m.tactic for m in messages if isinstance(m, Possession))


def test_a_play_that_stalls_is_retracted_and_not_blamed_for_a_later_ending():
    call, messages = first_call(), run(stalled(), club_model())
    assert 0 < retraction(messages, call).t_ms - call.t_ms < 3000
    assert [m.tactic for m in after(messages, call) if isinstance(m, Possession)] == [None]


def in_mid_call():
    analyzer = MatchAnalyzer(lost_ball().start, club_model())
    for record in records_until(lost_ball(), first_call().t_ms):
        messages = analyzer.push(record)
    assert messages[-1] == first_call()
    return analyzer


def test_a_new_name_reaches_the_call_and_the_lost_ball():
    call, analyzer = first_call(), in_mid_call()
    renamed = naming.rename(club_model(), call.tactic, "Kiel")
    told = [m for m in analyzer.use_model(renamed) if isinstance(m, Forecast | Retraction)]
    assert told == [structs.replace(call, name="Kiel", revision=1)]

    frames = lost_ball().frames
    messages = analyzer.push(frames[int(np.searchsorted(frames.t_ms, call.t_ms, "right")) :])
    [lost] = [m for m in messages if isinstance(m, Possession) and m.tactic]
    assert lost.name == "Kiel"
    told = analyzer.use_model(naming.dismiss(renamed, call.tactic))
    assert structs.replace(lost, tactic=None, name=None, public_name=None, revision=1) in told


@pytest.mark.parametrize("change", ["none", "dismissed", "retrained", "end"])
def test_a_call_does_not_outlive_its_model_or_its_match(change):
    call, analyzer = first_call(), in_mid_call()
    messages = {
        "none": lambda: analyzer.use_model(None),
        "dismissed": lambda: analyzer.use_model(naming.dismiss(club_model(), call.tactic)),
        "retrained": lambda: analyzer.use_model(train(training_moves()[:150], sport=HANDBALL)),
        "end": lambda: analyzer.push(MatchEnd(match=call.match)),
    }[change]()
    assert retraction(messages, call).t_ms == call.t_ms


def test_a_checkpoint_restored_without_its_model_retracts_the_call():
    call, frames = first_call(), lost_ball().frames
    analyzer = MatchAnalyzer.restore(in_mid_call().checkpoint())
    next_frame = int(np.searchsorted(frames.t_ms, call.t_ms, "right"))
    assert retraction(analyzer.push(frames[next_frame : next_frame + 1]), call)


def test_a_dismissed_tactic_is_not_called():
    tactic = first_call().tactic
    messages = run(lost_ball(), naming.dismiss(club_model(), tactic))
    assert tactic not in [m.tactic for m in messages if isinstance(m, Forecast | Possession)]


def test_the_papers_method_calls_nothing():
    model = train(training_moves()[:60], sport=HANDBALL, method="paper")
    assert not any(isinstance(message, Forecast) for message in run(lost_ball(), model))


def test_a_ball_that_is_gone_ends_the_call():
    call, frames = first_call(), lost_ball().frames
    xy, balls = frames.xy.copy(), [team == BALL for team, _ in frames.tracks]
    xy[np.ix_(frames.t_ms > call.t_ms, balls)] = np.nan
    recording = replace(lost_ball(), frames=Frames(frames.match, frames.tracks, frames.t_ms, xy))
    assert retraction(run(recording, club_model()), call).t_ms - call.t_ms < 7000


_AFTER_WARM_UP = """
import sys
from numba.core.dispatcher import Dispatcher
from backcourt_models.model_file import load_model
from backcourt_offline.analysis import analyze
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_stream.analyzer import warm_up

warm_up()
model = load_model(sys.argv[1])
Dispatcher.compile = None
messages = analyze(simulate_match(1, Settings(minutes=5)).recording, model)
assert "Forecast" in [type(message).__name__ for message in messages]
"""


def test_a_model_that_arrives_after_the_warm_up_compiles_nothing(tmp_path):
    save_model(club_model(), tmp_path / "model")
    subprocess.run([sys.executable, "-c", _AFTER_WARM_UP, tmp_path / "model"], check=True)
