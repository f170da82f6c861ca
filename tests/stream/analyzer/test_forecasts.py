"""Calls on simulated plays that go through, break down, or lose the ball."""

import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from msgspec import structs

from backcourt_models.messages import AttackSpan, Forecast, Possession, Retraction
from backcourt_models.records import BALL, Frames, MatchEnd
from backcourt_models.sport import HANDBALL
from backcourt_models.tactics import naming
from backcourt_models.tactics.model_file import save_model
from backcourt_offline.training import train
from backcourt_stream.analyzer import MatchAnalyzer
from backcourt_stream.runtime.envelope import Envelope
from tests.moves import synthetic_moves
from tests.plays import club_match, taught_model
from tests.stream.analyzer.drill import run, standing
from tests.stream.api.club import club_model
from tests.stream.api.plays import first_call, lost_ball, records_until, stalled


def after(messages, call):
    return messages[[message.id for message in messages].index(call.id) + 1 :]


def retraction(messages, call):
    return next((m for m in messages if isinstance(m, Retraction) and m.of == call.id), None)


@cache
def held_out():
    """A match that was not trained on, its messages, and its plays that were run to their end."""
    match = club_match(11)
    whole = [play for play in match.truth.plays if play.completed]
    return match, run(match.recording, taught_model()), whole


def call_at(messages, t_ms):
    """The call that stands at a time."""
    told = [m for m in messages if isinstance(m, Forecast | Retraction) and m.t_ms <= t_ms]
    return next((m for m in standing(told, Forecast)[-1:] if m.t_ms > t_ms - 15_000), None)


def test_plays_are_called_two_seconds_before_their_end():
    _, messages, plays = held_out()
    calls = [call_at(messages, play.end_ms - 2000) for play in plays]
    right = [call and call.name == play.name for call, play in zip(calls, plays, strict=True)]
    assert len(plays) > 30
    assert right.count(True) > 0.8 * len(plays)


def test_a_call_says_who_will_finish_where_and_when():
    match, messages, plays = held_out()
    pairs = [(call_at(messages, play.end_ms - 1000), play) for play in plays]
    pairs = [(call, play) for call, play in pairs if call and call.name == play.name]
    frames, misses = match.recording.frames, []
    corner = (20, 10) if match.recording.start.origin == "centre" else (0, 0)
    for call, _ in pairs:
        column = frames.tracks.index((call.team, call.finisher))
        place = frames.xy[np.searchsorted(frames.t_ms, call.due_ms), column] + corner
        misses.append(np.hypot(*(place - (call.x, call.y))))
        assert call.finisher in [each.player for each in call.runs]
    assert np.nanmedian(misses) < 2.5
    assert np.median([abs(call.due_ms - play.end_ms) for call, play in pairs]) < 1500
    assert np.mean([call.finisher in play.players for call, play in pairs]) > 0.8


def test_free_play_is_seldom_called():
    messages = run(club_match(13, minutes=30, free_play=1).recording, taught_model())
    calls = [message for message in messages if isinstance(message, Forecast)]
    assert len(calls) < 0.5 * len(standing(messages, AttackSpan))


def test_a_lost_ball_retracts_the_call_and_counts_against_the_tactic():
    call, messages = first_call(), run(lost_ball(), club_model())
    possession = next(m for m in after(messages, call) if isinstance(m, Possession))
    assert 0 < retraction(messages, call).t_ms - call.t_ms < 3000
    assert (possession.ended, possession.team) == ("turnover", call.team)
    assert (possession.tactic, possession.name) == (call.tactic, f"Secret {call.tactic}")
    for message in (call, possession):
        assert "Secret" not in Envelope.of(message, "run").public_json


def test_a_long_shot_of_a_call_is_not_blamed_for_a_lost_ball():
    offence = club_model().offence
    unsure = tuple(structs.replace(each, call_confidence=0.25) for each in offence.templates)
    model = structs.replace(club_model(), offence=structs.replace(offence, templates=unsure))
    messages = after(run(lost_ball(), model), first_call())
    assert not any(m.tactic for m in messages if isinstance(m, Possession))


def test_a_play_that_stalls_is_retracted_and_not_blamed_for_a_later_ending():
    call, messages = first_call(), run(stalled(), club_model())
    assert 0 < retraction(messages, call).t_ms - call.t_ms < 5000
    assert [m.tactic for m in after(messages, call) if isinstance(m, Possession)] == [None]


def in_mid_call():
    analyzer = MatchAnalyzer(lost_ball().start, club_model())
    for record in records_until(lost_ball(), first_call().t_ms):
        messages = analyzer.push(record)
    assert messages[-1] == first_call()
    return analyzer


def test_a_new_name_reaches_the_lost_ball():
    call, analyzer = first_call(), in_mid_call()
    renamed = naming.rename(club_model(), call.tactic, "Kiel")
    analyzer.use_model(renamed)

    frames = lost_ball().frames
    messages = analyzer.push(frames[int(np.searchsorted(frames.t_ms, call.t_ms, "right")) :])
    [lost] = [m for m in messages if isinstance(m, Possession) and m.tactic]
    assert lost.name == "Kiel"


@pytest.mark.parametrize("change", ["none", "retrained", "end"])
def test_a_call_does_not_outlive_its_model_or_its_match(change):
    call, analyzer = first_call(), in_mid_call()
    messages = {
        "none": lambda: analyzer.use_model(None),
        "retrained": lambda: analyzer.use_model(train(synthetic_moves(40), sport=HANDBALL)),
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
    model = train(synthetic_moves(40), sport=HANDBALL, method="paper")
    assert not any(isinstance(message, Forecast) for message in run(lost_ball(), model))


def test_a_call_without_its_ball_is_still_retracted():
    call, frames = first_call(), lost_ball().frames
    xy, balls = frames.xy.copy(), [team == BALL for team, _ in frames.tracks]
    xy[np.ix_(frames.t_ms > call.t_ms, balls)] = np.nan
    recording = replace(lost_ball(), frames=Frames(frames.match, frames.tracks, frames.t_ms, xy))
    assert retraction(run(recording, club_model()), call).t_ms - call.t_ms < 7000


_AFTER_WARM_UP = """
import sys
from numba.core.dispatcher import Dispatcher
from backcourt_models.tactics.model_file import load_model
from backcourt_offline.analysis import analyze
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_stream.analyzer import warm_up

warm_up()
model = load_model(sys.argv[1])
Dispatcher.compile = None
messages = analyze(simulate_match(1, Settings(minutes=5, clubs=2)).recording, model)
assert {"Forecast", "Play", "AttackSpan"} <= {type(message).__name__ for message in messages}
"""


def test_a_model_that_arrives_after_the_warm_up_compiles_nothing(tmp_path):
    save_model(taught_model(), tmp_path / "model")
    subprocess.run([sys.executable, "-c", _AFTER_WARM_UP, tmp_path / "model"], check=True)
