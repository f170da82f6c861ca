import pytest
from msgspec.structs import replace

from backcourt_models.match_log import MatchLog
from backcourt_models.messages import KeeperChange, Suspension, TimeOut
from backcourt_models.statistics import count, pace
from tests.messages import play, possession, shot, span, state


def spell(kind, team, start, end):
    times = {"t_ms": 1000 * start, "end_ms": 1000 * end, "clock_ms": None}
    return kind(id=f"{kind.__name__} {start}", match="m", team=team, source="scout", **times)


def goal(team, t, keeper, source="tracking"):
    said = {"team": team, "keeper": keeper, "empty_goal": keeper is None, "source": source}
    return KeeperChange(id=f"keeper {team} {t}", match="m", t_ms=1000 * t, **said)


def attack(team, start, end, outcome="wide", **more):
    return possession(team, start, end, "shot"), *shot(team, end, outcome, **more)


def test_only_the_first_action_after_a_teams_own_time_out_is_marked():
    plays = play("a", 5, 10, "Before"), play("a", 85, 90, "After"), play("a", 95, 99, "Later")
    first = span("a", 0, 105), *plays, *attack("a", 0, 105), spell(TimeOut, "a", 15, 80)
    attacks = MatchLog([*first, *attack("b", 108, 130), *attack("a", 133, 160)]).attacks()
    assert [each.after_timeout for each in attacks] == [True, False, False]
    assert [action.name for action in attacks[0].actions if action.after_timeout] == ["After"]
    assert [each.duration_ms for each in attacks] == [40_000, 25_000, 30_000]
    assert count(attacks[::2]).seconds_per_attack == 35
    assert pace(attacks[1:]) == pytest.approx(3600 / 55)
    assert pace(attacks[::2]) is None


def test_a_time_out_at_the_end_of_a_half_marks_nothing_in_the_next():
    first = state(0, clock=0), *attack("b", 0, 20), spell(TimeOut, "a", 25, 85)
    second = state(700, 1, clock=1800, period=2), *attack("a", 700, 730)
    assert [each.after_timeout for each in MatchLog([*first, *second]).attacks()] == [False, False]


def test_what_nobody_follows_is_not_known():
    messages = *attack("a", 0, 20), *attack("b", 23, 50), goal("b", 20, "1", "scout")
    first, _ = MatchLog(messages).attacks()
    assert (first.keeper, first.actions[0].keeper) == ("1", "1")
    unknown = first.after_timeout, first.empty_goal, first.suspended_for, first.suspended_against
    assert (*unknown, first.actions[0].after_timeout) == (None,) * 5


def test_a_short_handed_team_takes_its_keeper_off():
    goals = goal("a", 0, "1"), goal("b", 0, "16"), goal("a", 33, None), goal("a", 68, "12")
    turns = *attack("b", 0, 30), *attack("a", 33, 60), *attack("b", 62, 64), *attack("a", 66, 150)
    attacks = MatchLog([*goals, *turns, spell(Suspension, "a", 20, 140)]).attacks()
    assert [(a.suspended_for, a.suspended_against, a.empty_goal, a.keeper) for a in attacks] == [
        (0, 1, False, "1"),
        (1, 0, True, "16"),
        (0, 1, False, None),
        (0, 0, False, "16"),
    ]


@pytest.mark.parametrize(
    ("before", "answer", "wave"),
    [
        ("wide", attack("a", 21, 27, situation="fast break"), "first"),
        ("wide", [possession("a", 21, 25, "turnover")], "first"),
        ("goal", [possession("a", 21, 25, "turnover")], "second"),
        ("wide", attack("a", 21, 31), "second"),
        ("wide", attack("a", 21, 33), "set"),
        ("wide", [replace(possession("a", 21, 25, "turnover"), ended="interrupted")], None),
    ],
)
def test_waves(before, answer, wave):
    assert MatchLog([*attack("b", 0, 20, before), *answer]).attacks()[-1].wave == wave
