from itertools import groupby

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from backcourt_models.findings.questions import openings
from backcourt_models.match_attacks import Attack
from backcourt_models.match_log import MatchLog, standing
from backcourt_models.messages import TimeOut
from backcourt_models.statistics import count
from backcourt_offline.analysis import analyze
from tests.messages import goal_event, play, possession, retraction, shot, span, state
from tests.plays import club_match


def outline(*messages):
    attacks = MatchLog(messages).attacks()
    return [(a.team, a.start_ms / 1000, a.end_ms / 1000, a.ended) for a in attacks]


def test_a_revision_replaces_and_a_retraction_takes_the_recognition_too():
    thrown, seen = shot("a", 5, None)
    goal = replace(thrown, revision=1, outcome="goal")
    assert standing([thrown, seen, goal, thrown]) == [goal, seen]
    assert standing([thrown, seen, retraction(thrown), thrown]) == []
    assert standing([thrown, seen, retraction(thrown), goal]) == [goal, seen]


@given(st.data())
def test_reading_any_part_again_changes_nothing(data):
    first, second = shot("a", 5, None), shot("b", 9, "wide")
    sent = [*first, *second, replace(first[0], revision=1, outcome="goal"), retraction(second[0])]
    stop = data.draw(st.integers(0, len(sent)))
    again = data.draw(st.integers(0, stop))
    assert standing(sent[:stop] + sent[again:]) == [sent[4], first[1]]


def test_a_rebound_and_a_seven_metre_stay_in_their_attack():
    assert outline(
        span("a", 3, 50),
        *(possession("a", 0, 20, "shot"), *shot("a", 20, "saved")),
        possession("a", 22, 30, "seven-metre won"),
        *(possession("a", 44, 45, "shot"), *shot("a", 45, "goal", situation="seven-metre")),
        possession("b", 47, 60, "turnover"),
        *(possession("a", 61, 65, "shot"), *shot("a", 65, None)),
        span("a", 67, 71),  # the others only follow that fast break
        possession("b", 66, 90, "interrupted"),
    ) == [
        ("a", 0, 45, "goal"),
        ("b", 47, 60, "turnover"),
        ("a", 61, 65, None),
        ("b", 66, 90, "interrupted"),
    ]


def test_a_play_that_is_seen_after_the_goal_is_no_attack():
    assert outline(
        *(possession("a", 0, 20, "shot"), *shot("a", 20, "goal"), play("a", 21, 25, "Kiel")),
        possession("b", 27, 60, "turnover"),
    ) == [("a", 0, 20, "goal"), ("b", 27, 60, "turnover")]


def test_an_attack_does_not_begin_while_the_teams_line_up_for_the_throw_off():
    late_scout = state(0, phase="warm-up", period=None), state(14, 1)
    assert outline(*late_scout, span("a", 3, 40)) == [("a", 14, 40, None)]
    with_ball = span("a", 3, 40), possession("a", 11, 38, "turnover")
    assert outline(*late_scout, *with_ball)[0][1] == 11


def test_with_one_team_and_no_ball_each_span_is_an_attack_and_the_running_one_counts():
    alone = {"situation": None, "formation": None}
    messages = span("a", 0, 30, **alone), span("a", 60, 80, **alone), play("a", 115, 120, "Wall")
    assert outline(*messages) == [("a", 0, 30, None), ("a", 60, 80, None), ("a", 115, 120, None)]


def test_a_turnover_that_only_a_late_scout_saw_does_not_split_the_next_attack():
    logged = replace(possession("a", 40, 40, "turnover"), passes=None)
    messages = span("a", 0, 30), span("b", 31, 70), logged, play("b", 50, 55, "Wall")
    assert outline(*messages) == [("a", 0, 30, "turnover"), ("b", 31, 70, None)]


def test_a_play_is_joined_to_what_came_of_it():
    idle, wall, kempa = (
        play("a", 1, 5, "Idle"),
        play("a", 10, 15, "Wall"),
        play("a", 20, 25, "Kempa"),
    )
    thrown, seen = shot("a", 17, "saved", wall)
    log = MatchLog([span("a", 0, 30), idle, wall, thrown, seen, kempa])
    log.add(possession("a", 18, 27, "turnover", kempa))

    def actions():
        (attack,) = log.attacks()
        return [(each.name, each.ended, each.play) for each in attack.actions]

    assert actions() == [
        ("Idle", None, idle),
        ("Wall", "saved", wall),
        ("Kempa", "turnover", kempa),
    ]
    assert (log.attacks()[0].play, log.attacks()[0].shots) == ("Kempa", [thrown])
    log.add(replace(seen, revision=1, tactic="O9", name="Corrected"))
    log.add(retraction(idle))
    assert actions() == [("Corrected", "saved", wall), ("Kempa", "turnover", kempa)]


@pytest.mark.parametrize(
    ("reason", "name"),
    [("unfamiliar", "Free play"), ("no_ball", "Unknown play"), ("no_model", "Unknown play")],
)
def test_only_a_shot_that_the_model_examined_is_free_play(reason, name):
    (attack,) = MatchLog(shot("a", 5, None, reason=reason)).attacks()
    assert [action.name for action in attack.actions] == [name]


def test_an_attack_has_the_period_clock_and_score_of_its_start_however_late_the_scout_is():
    log = MatchLog(
        [
            state(0, phase="warm-up", period=None, running=False),
            *(possession("a", 101, 120, "shot"), *shot("a", 120, "goal")),
            state(106, 1, clock=6),
            state(128, 2, clock=28, a=1),
            possession("b", 122, 150, "turnover"),
            state(166, 3, clock=60, running=False, a=1),  # a time-out from second 160
            possession("a", 163, 240, "turnover"),
            state(1000, 4, clock=1800, phase="break", running=False, a=1),
            possession("b", 1601, 1620, "interrupted"),
            state(1606, 5, clock=1806, period=2, a=1),
            state(1650, 6, clock=1850, period=2, a=1, b=1, unmatched=(goal_event("b", 1650),)),
            possession("a", 1647, 1680, "turnover"),
        ]
    )
    assert [(a.period, a.clock_ms, a.goals_for, a.goals_against) for a in log.attacks()] == [
        (1, 1000, 0, 0),
        (1, 22_000, 0, 1),
        (1, 60_000, 1, 0),
        (2, 1_801_000, 0, 1),
        (2, 1_847_000, 1, 1),
    ]


def test_without_a_scout_the_score_is_not_known():
    (attack,) = MatchLog([state(0, period=None), *shot("a", 5, None)]).attacks()
    assert (attack.goals_for, attack.goals_against, attack.clock_ms) == (None, None, None)


def test_every_turn_of_a_simulated_match_is_one_attack_and_survives_json():
    match = club_match(7, 16)
    log = MatchLog(analyze(match.recording))
    attacks = log.attacks()
    for team, spells in groupby(match.truth.possessions, lambda spell: spell.team):
        first = next(spells)
        middle_ms = (first.start_ms + first.end_ms) / 2
        assert [a.team for a in attacks if a.start_ms <= middle_ms <= a.end_ms] == [team]
    assert sum(len(attack.shots) for attack in attacks) == len(match.truth.shots)
    assert len({attack.id for attack in attacks}) == len(attacks)
    assert MatchLog([*log.scoreboards, *log.messages()]).attacks() == attacks
    assert msgspec.json.decode(msgspec.json.encode(attacks), type=list[Attack]) == attacks


def test_goals_in_a_gap_of_the_tracking_are_in_no_rate():
    seen = [possession("a", 0, 20, "shot"), *shot("a", 20, "goal")]
    seen += [possession("b", 22, 40, "turnover"), possession("a", 42, 60, "turnover")]
    board = state(400, a=4, unmatched=tuple(goal_event("a", t) for t in (150, 250, 350)))
    players = [span("a", t - 30, t - 5) for t in (150, 250, 350)]
    for tracked, attacks in ([], 2), (players, 5):
        own = [a for a in MatchLog([*seen, *tracked, board]).attacks() if a.team == "a"]
        total = count(own)
        assert (total.goals, total.attacks, total.per_attack.rate) == (4, attacks, 0.5)


def test_a_team_that_is_tracked_alone_keeps_its_attack_through_its_time_out():
    called = TimeOut(id="t", match="m", t_ms=21_000, team="a", clock_ms=None, source="scout")
    before = span("a", 0, 22, formation=None), possession("a", 0, 20, "interrupted")
    after = span("a", 85, 101, formation=None), possession("a", 85, 100, "shot")
    (attack,) = MatchLog([*before, called, *after, *shot("a", 100, "goal")]).attacks()
    assert (attack.ended, attack.after_timeout, attack.wave) == ("goal", True, "set")
    assert len(attack.actions) == 1


def test_a_long_attack_is_set_although_the_opponents_are_not_tracked():
    messages = [possession("a", 0, 20, "shot"), *shot("a", 20, "goal")]
    messages += [possession("a", 60, 90, "shot"), *shot("a", 90, "goal")]
    messages += [possession("a", 120, 125, "shot"), *shot("a", 125, "goal")]
    assert [attack.wave for attack in MatchLog(messages).attacks()] == ["set", "set", None]


def test_without_a_ball_a_set_attack_without_a_play_opens_with_free_play():
    messages = span("a", 0, 20), play("a", 5, 15, "Kreuz"), span("b", 25, 50), span("a", 55, 80)
    own = [attack for attack in MatchLog(messages).attacks() if attack.team == "a"]
    assert [action.name for _, action in openings(own)] == ["Kreuz", "Free play"]
