"""Suspensions, time-outs, keepers and defences, from either source alone and from both."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from backcourt_models.match_log import MatchLog
from backcourt_models.messages import KeeperChange, Retraction, Suspension, TimeOut
from backcourt_models.recording import Recording
from backcourt_models.records import MatchStart, Period, ScoutEvent, Team
from backcourt_stream.analyzer import MatchAnalyzer
from backcourt_stream.feed.history import History
from backcourt_stream.runtime.envelope import Envelope
from benchmarks.circumstances import checks
from tests.plays import club_match
from tests.stream.analyzer.drill import Drill, run, standing

START = MatchStart(match="m", teams=(Team("A", "A"), Team("D", "D")), has_periods=True)
THROW_OFF = Period(match="m", t_ms=0, number=1, phase="start")
BENCH = (17.0, -1.5)


def event(kind, team, seconds, clock=None, id=None, **fields):
    times = {"t_ms": 1000 * seconds, "clock_ms": 1000 * (seconds if clock is None else clock)}
    return ScoutEvent(match="m", id=id or str(seconds), kind=kind, team=team, **times, **fields)


def scouted(*events):
    analyzer = MatchAnalyzer(START)
    return [message for each in (THROW_OFF, *events) for message in analyzer.push(each)]


def spans(messages, kind):
    found = standing(messages, kind)
    return [(m.team, m.t_ms // 1000, m.end_ms and m.end_ms // 1000) for m in found]


def standing_still(seconds, *moves, events=()):
    """Two teams in a set attack. A move is a player, from when to when, and where he then is."""
    recording = Drill().hold("CB", seconds).recording(THROW_OFF, *events, has_periods=True)
    frames = recording.frames
    for player, start, end, place in moves:
        column = [track.player for track in frames.tracks].index(player)
        home = frames.xy[0, column].copy()
        frames.xy[20 * start : 20 * end, column] = place
        if place == BENCH:  # he needs 4 s for the way
            frames.xy[20 * start - 80 : 20 * start, column] = np.linspace(home, place, 80)
            back = frames.xy[20 * end : 20 * end + 80, column]
            back[:] = np.linspace(place, home, 80)[: len(back)]
    return run(recording)


def test_a_suspension_lasts_two_minutes_of_the_match_clock():
    messages = scouted(
        event("suspension", "D", 10, player="4"),
        event("timeout", "A", 40),
        event("timeout_over", "A", 105, clock=40),
        event("turnover", "A", 194, clock=129),
        event("turnover", "D", 230, clock=165),
    )
    assert spans(messages, TimeOut) == [("A", 40, 105)]
    assert spans(messages, Suspension) == [("D", 10, 195)]


@pytest.mark.parametrize("player", ["4", None])
@pytest.mark.parametrize(
    "kinds",
    [["disqualification"], ["suspension", "disqualification"], ["disqualification"] * 2],
)
def test_a_disqualification_is_one_suspension_however_it_is_logged(kinds, player):
    first, *later = kinds
    messages = scouted(
        event("clock_stop", None, 10),
        event(first, "D", 12, clock=10, player=player),
        event("suspension", "A", 20, clock=10, player="9"),
        *(event(kind, "D", 70, clock=10, player=player) for kind in later),
        event("clock_start", None, 80, clock=10),
        event("turnover", "A", 220, clock=150),
    )
    assert spans(messages, Suspension) == [("D", 12, 200), ("A", 20, 200)]
    assert [m.disqualified for m in standing(messages, Suspension)] == [True, False]


def test_a_red_card_after_an_earlier_suspension_is_another_two_minutes():
    first = event("suspension", "D", 10, player="4")
    messages = scouted(first, event("disqualification", "D", 200, player="4"))
    assert spans(messages, Suspension) == [("D", 10, 130), ("D", 200, None)]


def test_an_entry_is_corrected_deleted_or_made_twice():
    first = event("suspension", "D", 10, player="4")
    twice, together = (event("suspension", "D", 12, id=n, player=n) for n in "45")
    assert [m.player for m in standing(scouted(first, twice, together), Suspension)] == ["4", "5"]
    corrected = structs.replace(first, t_ms=50_000, team="A")
    assert spans(scouted(first, corrected), Suspension) == [("A", 10, None)]
    assert spans(scouted(first, structs.replace(first, deleted=True)), Suspension) == []


@given(st.lists(st.tuples(*map(st.sampled_from, ("123", "AD", range(5), (0, 0, 1)))), max_size=12))
def test_a_feed_with_corrections_ends_with_what_the_analyzer_holds(entries):
    kinds = "suspension", "timeout", "keeper_on", "keeper_off", "clock_start"
    messages = scouted(
        *(
            event(kinds[kind], team, 30 * n, id=id, player=id, deleted=bool(deleted))
            for n, (id, team, kind, deleted) in enumerate(entries)
        )
    )
    history = History("m", "1", set(), 0)
    history.amending()
    for number, message in enumerate(messages):
        assert history.add(Envelope.of(message, "1"), number, 0)
    gone = [message.of for message in messages if isinstance(message, Retraction)]
    assert len(gone) == len(set(gone))
    assert not any(map(history.holds, gone))
    kept = {id for id, deleted in {e[0]: e[-1] for e in entries}.items() if not deleted}
    assert {m.player for m in standing(messages, Suspension)} <= kept


def test_the_tracking_sees_a_player_go_and_come_back():
    [(team, start, end)] = spans(standing_still(180, ("d3", 20, 140, BENCH)), Suspension)
    assert (team, start, end) == ("D", pytest.approx(20, abs=4), pytest.approx(140, abs=4))


@pytest.mark.parametrize("lost_until", [60, 400])
def test_a_sensor_that_fails_is_no_suspension(lost_until):
    assert not standing(standing_still(400, ("d3", 20, lost_until, np.nan)), Suspension)


def test_a_scout_names_the_player_under_the_same_id():
    entry = event("suspension", "D", 45, player="d3")
    messages = standing_still(180, ("d3", 20, 140, BENCH), events=[entry])
    told = [(m.id, m.player) for m in messages if isinstance(m, Suspension)]
    assert told == [(told[0][0], player) for player in (None, "d3", "d3")]


@pytest.mark.parametrize(("place", "is_empty"), [(BENCH, True), (np.nan, None)])
def test_a_keeper_who_vanishes_has_not_left_his_goal_empty(place, is_empty):
    changes = standing(standing_still(80, ("GK", 20, 60, place)), KeeperChange)
    goals = [(m.keeper, m.empty_goal) for m in changes if m.team == "A"]
    assert goals == [("GK", False), (None, is_empty), ("GK", False)]


@cache
def match():
    return club_match(20, 16, time_outs=1)


@pytest.mark.parametrize("has_scout", [True, False])
def test_a_simulated_match_agrees_with_its_truth(has_scout):
    recording = match().recording
    if not has_scout:
        recording = Recording(structs.replace(recording.start, has_periods=False), recording.frames)
    log = MatchLog(run(recording))
    results = set(checks(match(), log))
    assert {check for check, is_right in results if not is_right} <= {"Formation at a shot"}
    assert {"Each suspension found", "Empty goal found", "Players out found"} <= dict(
        results
    ).keys()
    answers = [a.team for attack in log.attacks() for a in attack.actions if a.after_timeout]
    assert answers == [each.team for each in match().scouted if each.type == "timeout"] != []
