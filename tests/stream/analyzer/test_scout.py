"""What a scout's events add: outcomes, missed shots, the score, the clock and the periods."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backcourt_models.errors import RecordError
from backcourt_models.messages import MatchState, Pass, Recognition, Retraction, Shot
from backcourt_models.records import Correction, Period, ScoutEvent
from backcourt_stream.analyzer import MatchAnalyzer
from tests.stream.analyzer.drill import Drill, run, scouted, standing

OUTCOMES = ("goal", "saved", "blocked", "wide")


def attacks(shooters, pauses):
    drill = Drill().hold("RB", 40)
    for shooter, pause in zip(shooters, pauses, strict=True):
        drill.attack_once(shooter, seconds=pause)
    return drill.rest(45)


def outcomes(recording):
    return [shot.outcome for shot in standing(run(recording), Shot)]


def test_an_outcome_is_a_revision_and_counts_in_the_score():
    drill, moves = Drill().attack_once().rest(5), []
    messages = run(drill.recording(scouted("1", drill.shots[0] + 4000)), moves=moves)
    first, second = (message for message in messages if isinstance(message, Shot))
    assert (first.revision, first.outcome) == (0, None)
    assert (second.id, second.revision, second.outcome) == (first.id, 1, "goal")
    assert standing(messages, MatchState)[0].score == {"A": 1, "D": 0}
    assert [move.outcome for move in moves] == ["goal"]


@settings(max_examples=15)
@given(st.integers(-35, 35), st.integers(0, 999))
def test_any_lag_within_35_seconds(lag_s, seed):
    rng = np.random.default_rng(seed)
    shooters = rng.choice(["LB", "PV", "LW"], 9).tolist()
    drill, expected = attacks(shooters, rng.uniform(5, 50, 9)), rng.choice(OUTCOMES, 9).tolist()
    events = [
        scouted(str(t_ms), t_ms + 1000 * lag_s + int(rng.integers(-900, 900)), player, outcome)
        for t_ms, player, outcome in zip(drill.shots, shooters, expected, strict=True)
    ]
    assert outcomes(drill.recording(*events)) == expected


def test_a_lag_that_changes_midway():
    shooters = ["LB", "PV", "LW", "LB"] * 3
    drill, expected = attacks(shooters, [20, 31, 12] * 4), list(OUTCOMES * 3)
    events = [
        scouted(str(n), t_ms + (3000 if n < 6 else -21_000), shooters[n], expected[n])
        for n, t_ms in enumerate(drill.shots)
    ]
    assert outcomes(drill.recording(*events)) == expected


def test_a_shot_and_its_rebound_by_one_player_keep_their_order():
    drill = Drill().hold("PV", 7)
    first = drill.now_ms
    drill.fly((39.2, 10), 22).pass_to("PV", 0.6, speed=8).shoot().rest(8)
    events = scouted("1", first + 6000, "PV", "saved"), scouted("2", first + 7000, "PV", "goal")
    assert outcomes(drill.recording(*events)) == ["saved", "goal"]


@pytest.mark.parametrize("lag_ms", [-30_000, 4000, 34_000])
@pytest.mark.parametrize("missed", [0, 3])
def test_a_missed_shot_is_recovered_with_its_move(lag_ms, missed):
    drill, moves = attacks(["LB", "PV", "LW", "LB"], [30] * 4), []
    events = [
        scouted(str(t_ms), t_ms + lag_ms, player)
        for t_ms, player in zip(drill.shots, ["LB", "PV", "LW", "LB"], strict=True)
    ]
    unscouted, recording = drill.recording(), drill.recording(*events)
    for each in (unscouted, recording):
        release = drill.shots[missed] // 50
        each.frames.xy[release + 3 : release + 90, -1] = np.nan
    assert len(standing(run(unscouted), Shot)) == 3

    messages = run(recording, moves=moves)
    shots = standing(messages, Shot)
    assert [shot.t_ms for shot in shots] == pytest.approx(drill.shots, abs=100)
    assert [shot.outcome for shot in shots] == ["goal"] * 4
    assert (len(moves), len(standing(messages, Recognition))) == (4, 8)


@pytest.mark.parametrize("lag_ms", [-5000, 3000])
@pytest.mark.parametrize(
    ("at", "expected"), [((41.5, 12.5), "wide"), ((39.0, 10.2), "saved"), ((33.0, 12.0), "blocked")]
)
def test_the_flight_tells_how_a_shot_missed(at, expected, lag_ms):
    drill = Drill().hold("LB", 8).shoot(at=at).rest(60)
    event = scouted("1", drill.shots[0] + lag_ms, outcome=None, missed=True)
    assert outcomes(drill.recording(event)) == [expected]


def test_a_correction_is_a_revision_however_late():
    drill = Drill().attack_once().rest(400)
    events = scouted("1", drill.shots[0] + 3000), scouted("1", 390_000, "RB", "saved")
    messages = run(drill.recording(*events))
    (shot,) = standing(messages, Shot)
    assert (shot.revision, shot.player, shot.outcome) == (2, "RB", "saved")
    assert standing(messages, MatchState)[0].score == {"A": 0, "D": 0}


def test_a_deletion_is_a_retraction():
    drill, moves = Drill().attack_once().rest(20), []
    events = scouted("1", drill.shots[0] + 3000), scouted("1", 20_000, deleted=True)
    messages = run(drill.recording(*events), moves=moves)
    (retraction,) = standing(messages, Retraction)
    assert retraction.of == f"m:shot:{drill.shots[0]}"
    assert (standing(messages, Shot), moves) == ([], [])
    assert standing(messages, MatchState)[0].score["A"] == 0


def test_an_event_that_is_deleted_and_entered_again_brings_the_shot_back():
    drill = Drill().attack_once().rest(20)
    events = scouted("1", 10_000), scouted("1", 13_000, deleted=True), scouted("2", 15_000)
    assert outcomes(drill.recording(*events)) == ["goal"]


def test_deleting_a_double_entry_keeps_the_shot():
    drill = Drill().attack_once().rest(20)
    events = scouted("1", 11_000), scouted("2", 13_000), scouted("1", 15_000, deleted=True)
    messages = run(drill.recording(*events))
    assert (len(standing(messages, Shot)), standing(messages, Retraction)) == (1, [])


def test_an_analysts_outcome_outranks_the_scouts_and_counts_without_one():
    drill = Drill().attack_once().rest(20)
    tap = Correction(match="m", t_ms=12_000, shot=f"m:shot:{drill.shots[0]}", outcome="goal")
    for events in ([], [scouted("1", 15_000, outcome="wide")], [scouted("1", 15_000)]):
        messages = run(drill.recording(tap, *events))
        assert [shot.outcome for shot in standing(messages, Shot)] == ["goal"]
        assert standing(messages, MatchState)[0].score == {"A": 1, "D": 0}


def test_a_correction_of_an_unknown_shot_is_refused():
    with pytest.raises(RecordError, match="no shot 'x'"):
        run(Drill().hold("CB", 2).recording(Correction(match="m", shot="x", outcome="goal")))


def test_the_warm_up_and_the_break_yield_nothing():
    drill = attacks(["LB"] * 3, [20] * 3)
    start, end = drill.shots[0] + 5000, drill.shots[1] + 5000
    periods = (
        Period(match="m", t_ms=start, number=1, phase="start"),
        Period(match="m", t_ms=end, number=1, phase="end"),
    )
    messages = run(drill.recording(*periods, has_periods=True))
    assert [shot.t_ms for shot in standing(messages, Shot)] == drill.shots[1:2]
    assert [start < p.t_ms < end for p in standing(messages, Pass)] == [True, True]
    phases = [message.phase for message in messages if isinstance(message, MatchState)]
    assert phases == ["warm-up", "play", "break", "ended"]


@pytest.mark.parametrize(("late_s", "shots"), [(5, 1), (95, 1), (99, 1), (100, 0), (300, 0)])
def test_a_late_throw_off_brings_the_shots_whose_frames_are_still_kept(late_s, shots):
    recording = Drill().attack_once().rest(late_s).recording(has_periods=True)
    analyzer = MatchAnalyzer(recording.start)
    analyzer.push(recording.frames)
    messages = analyzer.push(Period(match="m", t_ms=0, number=1, phase="start"))
    assert (len(standing(messages, Shot)), messages[-1].phase) == (shots, "play")


def test_the_clock_runs_from_the_throw_off_and_stops_for_a_time_out():
    timeline = (
        Period(match="m", t_ms=5000, number=2, phase="start"),
        ScoutEvent(match="m", id="1", t_ms=25_000, kind="timeout"),
        ScoutEvent(match="m", id="2", t_ms=45_000, kind="timeout_over"),
    )
    messages = run(Drill().hold("CB", 55).recording(*timeline, has_periods=True))
    states = [m for m in messages if isinstance(m, MatchState)][1:]
    assert [state.running for state in states] == [True, False, True, False]
    assert [state.clock_ms - 1_800_000 for state in states] == pytest.approx(
        [0, 20_000, 20_000, 30_000], abs=300
    )
