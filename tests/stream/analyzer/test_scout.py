"""What a scout's events add: outcomes, missed shots, the score, the clock and the periods."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backcourt_models.errors import RecordError
from backcourt_models.messages import MatchState, Pass, Possession, Recognition, Retraction, Shot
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


def test_deleting_an_event_that_was_long_final_loses_no_later_one():
    drill = attacks(["LB", "PV", "LW"], [200] * 3)
    first, second, third = drill.shots
    events = (
        scouted("1", first + 3000, "LB"),
        scouted("2", second + 3000, "PV"),
        scouted("1", third + 1000, deleted=True),
        scouted("3", third + 3000, "LW"),
    )
    messages = run(drill.recording(*events))
    assert [(shot.t_ms, shot.event) for shot in standing(messages, Shot)] == [
        (second, "2"),
        (third, "3"),
    ]
    assert standing(messages, MatchState)[0].score == {"A": 2, "D": 0}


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


def test_the_clock_follows_its_logged_stops_and_starts():
    timeline = (
        Period(match="m", t_ms=0, number=1, phase="start"),
        ScoutEvent(match="m", id="1", t_ms=10_000, kind="clock_stop", clock_ms=10_000),
        ScoutEvent(match="m", id="2", t_ms=12_000, kind="suspension", clock_ms=10_000),
        ScoutEvent(match="m", id="3", t_ms=30_000, kind="clock_start", clock_ms=10_000),
    )
    messages = run(Drill().hold("CB", 35).recording(*timeline, has_periods=True))
    states = [m for m in messages if isinstance(m, MatchState) and m.phase != "warm-up"]
    assert [state.running for state in states] == [True, False, True, False]
    assert states[-1].clock_ms == pytest.approx(15_000, abs=300)


def final(recording):
    """The shots that stand, and the last state of the match."""
    messages = run(recording)
    return standing(messages, Shot), standing(messages, MatchState)[0]


@pytest.mark.parametrize("outcome", ["saved", "blocked", "wide"])
@pytest.mark.parametrize("player", ["d3", "CB", "RB", "LW", None])
def test_an_event_without_a_throw_is_listed_and_makes_no_shot(player, outcome):
    drill = Drill().attack_once().rest(60)
    events = scouted("false", 5000, player, outcome), scouted("1", drill.shots[0] + 4000)
    shots, state = final(drill.recording(*events))
    assert [(shot.event, shot.outcome) for shot in shots] == [("1", "goal")]
    assert [event.id for event in state.unmatched_events] == ["false"]


@pytest.mark.parametrize("later_ms", [0, 3000, 30_000])
def test_a_goal_that_is_entered_twice_counts_once(later_ms):
    drill = Drill().attack_once().rest(90)
    t_ms = drill.shots[0] + 4000
    shots, state = final(drill.recording(scouted("1", t_ms), scouted("2", t_ms + later_ms)))
    assert (len(shots), len(state.unmatched_events), state.score["A"]) == (1, 1, 1)


def test_a_mistimed_goal_counts_once_and_makes_no_second_shot():
    drill = Drill().attack_once().attack_once("PV", seconds=70).rest(60)
    shots, state = final(drill.recording(scouted("1", drill.shots[0] + 65_000)))
    assert [shot.outcome for shot in shots] == [None, None]
    assert (len(state.unmatched_events), state.score["A"]) == (1, 1)


def test_without_a_ball_there_is_a_score_and_no_shot():
    drill = attacks(["LB"] * 3, [20] * 3)
    recording = drill.recording(*(scouted(str(t_ms), t_ms + 4000) for t_ms in drill.shots))
    recording.frames.xy[:, -1] = np.nan
    shots, state = final(recording)
    assert (shots, len(state.unmatched_events), state.score["A"]) == ([], 3, 3)


@pytest.mark.parametrize("lag_ms", [-3000, 0, 3000])
def test_a_goal_that_is_credited_to_nobody_counts_for_the_team_that_shot(lag_ms):
    drill = Drill().attack_once().rest(5)
    messages = run(drill.recording(scouted("1", drill.shots[0] + lag_ms, player=None)))
    playing = [m for m in messages if isinstance(m, MatchState) and m.phase == "play"]
    assert playing[-1].score == {"A": 1, "D": 0}


def test_the_lags_of_a_real_datacore_log():
    drill, expected = attacks(["LB"] * 5, [42] * 5), ["goal", "saved", "goal", "wide", "blocked"]
    lags_ms = [-40_600, 6100, -29_200, -18_700, -32_700]
    events = [scouted(str(n), drill.shots[n] + lags_ms[n], "LB", expected[n]) for n in range(5)]
    assert outcomes(drill.recording(*events)) == expected


def test_lags_that_jump_so_far_that_events_change_places():
    rng, right = np.random.default_rng(1000), []
    for _ in range(12):
        shooters = rng.choice(["LB", "PV", "LW"], 9).tolist()
        drill = attacks(shooters, rng.uniform(5, 50, 9))
        events = [
            scouted(str(t_ms), t_ms + int(rng.uniform(-41_000, 6000)), player, clock_ms=t_ms)
            for t_ms, player in zip(drill.shots, shooters, strict=True)
        ]
        shots, _ = final(drill.recording(*events))
        right += [shot.event == event.id for shot, event in zip(shots, events, strict=True)]
    assert np.mean(right) >= 0.95


def test_a_miss_whose_flight_was_not_seen_stays_a_miss_of_unknown_kind():
    drill = Drill().hold("LB", 8).shoot().rest(60)
    recording = drill.recording(scouted("1", drill.shots[0] + 3000, outcome=None, missed=True))
    recording.frames.xy[drill.shots[0] // 50 + 3 :, -1] = np.nan
    (shot,), _ = final(recording)
    assert (shot.outcome, shot.outcome_source, shot.missed) == (None, None, True)


def test_an_outcome_keeps_its_source():
    drill = attacks(["LB"] * 4, [20] * 4)
    timeline = (
        scouted("1", drill.shots[0] + 3000, outcome="saved"),
        scouted("2", drill.shots[1] + 3000, outcome=None, missed=True),
        scouted("3", drill.shots[2] + 3000, outcome="wide"),
        Correction(match="m", t_ms=drill.now_ms, shot=f"m:shot:{drill.shots[2]}", outcome="goal"),
    )
    shots, _ = final(drill.recording(*timeline))
    assert [shot.outcome_source for shot in shots] == ["scout", "flight", "analyst", None]
    assert [shot.missed for shot in shots] == [True, True, False, False]


@pytest.mark.parametrize("lag_ms", [-30_000, 4000])
@pytest.mark.parametrize("held_s", [1, 6])
@pytest.mark.parametrize("unseen_s", [2, 8])
def test_a_recovered_shot_is_not_also_a_turnover(lag_ms, held_s, unseen_s):
    drill = Drill().hold("RB", 40).pass_to("CB", 2).pass_to("LB", held_s).shoot()
    drill.hold("gk", unseen_s + 2).pass_to("d3", 3).pass_to("d5", 3)
    drill.pass_to("CB", 3).pass_to("RB", 3).pass_to("d2", 3).pass_to("d3", 60)
    recording = drill.recording(scouted("1", drill.shots[0] + lag_ms, outcome="saved"))
    release = drill.shots[0] // 50
    recording.frames.xy[release + 3 : release + 20 * (unseen_s + 1), -1] = np.nan
    messages = run(recording)
    assert [shot.outcome for shot in standing(messages, Shot)] == ["saved"]
    endings = [spell.ended for spell in standing(messages, Possession) if spell.team == "A"]
    assert endings == ["shot", "turnover"]


def test_a_ball_that_changes_hands_after_a_late_whistle_is_no_turnover():
    drill = Drill().hold("RB", 5).pass_to("CB", 5)
    end_ms = drill.now_ms
    drill.pass_to("LB", 2).pass_to("d5", 5).pass_to("d4", 30)
    recording = drill.recording(has_periods=True)
    analyzer = MatchAnalyzer(recording.start)
    start = Period(match="m", t_ms=0, number=1, phase="start")
    records = start, recording.frames, Period(match="m", t_ms=end_ms, number=1, phase="end")
    messages = [message for record in records for message in analyzer.push(record)]
    assert [spell.ended for spell in standing(messages, Possession)] == ["interrupted"]
