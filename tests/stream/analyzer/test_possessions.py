"""Which team has the ball, and how it loses it."""

import numpy as np
import pytest
from msgspec.structs import replace

from backcourt_models.messages import Possession, Shot
from backcourt_models.records import BALL, Period, ScoutEvent
from tests.stream.analyzer.drill import ATTACK, Drill, run, scouted, standing, without


def endings(recording):
    return [(each.team, each.ended) for each in standing(run(recording), Possession)]


def shots(drill):
    return [(shot.player, shot.t_ms) for shot in standing(run(drill.recording()), Shot)]


def test_a_save_that_falls_to_an_attacker_is_no_turnover():
    drill = Drill().hold("LB", 4).fly((39.2, 10.1), 22).hold("gk", 1).pass_to("PV", 1, speed=7)
    assert endings(drill.shoot().recording()) == [("A", "shot"), ("A", "shot")]


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [(1.5, [("A", "shot")]), (5, [("A", "turnover"), ("D", "turnover"), ("A", "shot")])],
)
def test_a_defender_wins_the_ball_only_by_keeping_it(seconds, expected):
    drill = Drill().hold("CB", 4).pass_to("LB").pass_to("d5", seconds, speed=9)
    assert endings(drill.pass_to("LB", 2, speed=9).shoot().recording()) == expected


@pytest.mark.parametrize("lag_ms", [-3000, 3000, 30_000])
def test_a_block_that_only_the_scout_saw_is_not_also_a_lost_ball(lag_ms):
    drill = Drill(ATTACK | {"CB": (31.9, 11.6)}).attack_once().attack_once()
    drill.hold("RB", 3).pass_to("CB", 2)
    blocked_ms = drill.now_ms
    drill.pass_to("d4", 5, speed=4).pass_to("d6", 70, speed=9)
    assert ("A", "turnover") in endings(drill.recording())
    events = [scouted(f"{t_ms}", t_ms + lag_ms) for t_ms in drill.shots]
    recording = drill.recording(*events, scouted("b", blocked_ms + lag_ms, "CB", "blocked"))
    assert endings(recording) == [("A", "shot")] * 3 + [("D", "interrupted")]


@pytest.mark.parametrize("speed", [5, 6, 7])
@pytest.mark.parametrize("pivot", [(33.4, 7), (34.3, 11.2), (35, 11.1)])
def test_a_ball_that_rolls_on_after_a_block_is_the_one_blocked_shot(speed, pivot):
    drill = Drill(ATTACK | {"CB": (30.5, 11.9), "PV": pivot}).hold("CB", 2)
    release_ms = drill.now_ms
    drill.fly((33, 11.5), 20).fly((38.8, 10.6), speed).rest(2)
    assert shots(drill) == [("CB", pytest.approx(release_ms, abs=50))]


def test_a_throw_that_is_smothered_at_once_is_a_shot_and_a_faked_one_is_not():
    def thrown():
        return Drill(ATTACK | {"CB": (31.3, 11.8)}).hold("CB", 2).fly((32.8, 11.6), 9)

    assert shots(thrown().fly((30, 13.6), 5).rest(2)) == [("CB", pytest.approx(1950, abs=100))]
    assert shots(thrown().pass_to("CB", 2, speed=5)) == []
    assert shots(thrown().pass_to("LB", 2, speed=9)) == []


def test_a_ball_that_changes_teams_after_a_late_reported_whistle_is_no_turnover():
    drill = Drill().attack_once().attack_once().hold("CB", 39).pass_to("LB")
    drill.pass_to("d5", 40, speed=9)
    events = [scouted(f"{t_ms}", t_ms + 20_000) for t_ms in drill.shots]
    start = Period(match="m", t_ms=0, number=1, phase="start")
    end = Period(match="m", t_ms=75_000, number=1, phase="end", by_scout=True)
    assert ("A", "turnover") in endings(drill.recording(start, *events))
    assert ("A", "turnover") not in endings(drill.recording(start, *events, end))


def logged(t_ms, kind="turnover", **more):
    return ScoutEvent(match="m", id="e", t_ms=t_ms, kind=kind, team="A", **more)


def test_a_scouts_turnover_counts_once_whether_or_not_the_ball_is_seen():
    drill = Drill().hold("CB", 20).pass_to("LB").pass_to("d5", 20, speed=9).pass_to("d6", 20)
    recording = drill.recording(logged(25_000))
    assert endings(recording).count(("A", "turnover")) == 1
    assert endings(without(recording, BALL)) == [("A", "turnover")]
    recording.frames.xy[300:1000, -1] = np.nan
    assert endings(recording).count(("A", "turnover")) == 1


def test_a_scouts_turnover_is_not_believed_against_the_tracking():
    assert endings(Drill().hold("CB", 60).recording(logged(25_000))) == [("A", "interrupted")]


def test_a_scouts_turnover_can_be_corrected_and_deleted():
    def after(*events):
        return endings(without(Drill().hold("CB", 70).recording(logged(25_000), *events), BALL))

    assert after(logged(50_000, "seven_metre_won")) == [("A", "seven-metre won")]
    assert after(replace(logged(50_000), team="D")) == [("D", "turnover")]
    assert after(logged(26_000, deleted=True)) == after(logged(50_000, deleted=True)) == []
