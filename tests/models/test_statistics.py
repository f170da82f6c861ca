from msgspec.structs import astuple, replace

from backcourt_models.match_log import MatchLog
from backcourt_models.statistics import count, count_by, count_by_circumstance
from tests.messages import goal_event, play, possession, shot, span, state


def attacks_of(team, *messages):
    return [attack for attack in MatchLog(messages).attacks() if attack.team == team]


def tries(rate):
    return rate and astuple(rate)[:2]


def five_attacks():
    walls = [play("a", start, start + 5, "Wall") for start in (10, 110, 210)]
    return attacks_of(
        "a",
        *walls,
        *shot("a", 17, "saved", walls[0]),
        *shot("a", 20, "goal"),
        possession("a", 100, 117, "turnover", walls[1]),
        *shot("a", 217, "goal", walls[2]),
        possession("a", 300, 320, "turnover", broken_off="Wall"),
        *shot("a", 420, None),
        *(possession("b", start, start + 20, "turnover") for start in (50, 150, 250, 350)),
    )


def test_goals_per_shot_per_chance_and_per_attack():
    total = count(five_attacks())
    assert (total.attacks, total.plays, total.shots, total.goals, total.turnovers) == (
        5,
        3,
        4,
        2,
        2,
    )
    assert (total.outcomes["saved"], total.unknown_outcomes, total.seven_metres_won) == (1, 1, 0)
    rates = total.per_shot, total.per_chance, total.per_attack
    assert list(map(tries, rates)) == [(2, 3), (2, 5), (2, 4)]


def test_a_plays_lost_balls_count_against_it():
    rows = count_by(five_attacks(), lambda action: action.name)
    assert {
        name: (c.actions, c.shots, c.turnovers, tries(c.per_chance)) for name, c in rows.items()
    } == {
        "Wall": (4, 2, 2, (1, 4)),
        "Free play": (2, 2, 0, (1, 1)),
    }
    assert count(five_attacks(), lambda action: action.tactic) == rows["Wall"]


def test_without_outcomes_there_are_no_goals_and_no_rates():
    lost = possession("a", 30, 40, "turnover"), possession("b", 10, 20, "turnover")
    total = count(attacks_of("a", *shot("a", 5, None), *lost))
    assert (total.shots, total.turnovers) == (1, 1)
    assert {total.goals, total.per_shot, total.per_chance, total.per_attack} == {None}


def test_without_a_ball_only_attacks_and_plays_are_counted():
    total = count(attacks_of("a", span("a", 0, 30), play("a", 5, 9, "Wall"), span("b", 31, 60)))
    assert (total.attacks, total.plays) == (1, 1)
    assert {total.shots, total.goals, total.turnovers, total.seven_metres_won} == {None}


def test_a_team_that_has_only_defended_has_zeros_and_one_that_is_not_tracked_has_nothing():
    for formation, expected in (("6:0", 0), (None, None)):
        log = MatchLog([span("a", 0, 30, formation=formation), possession("a", 0, 20, "shot")])
        other = count([], coverage=log.coverage("b"))
        assert {other.attacks, other.shots, other.goals, other.turnovers} == {expected}
        assert count(log.attacks()).turnovers == expected


def test_a_miss_of_unknown_kind_is_a_miss():
    total = count(attacks_of("a", *shot("a", 5, None, missed=True), *shot("b", 30, "wide")))
    assert (total.goals, total.other_misses, total.unknown_outcomes) == (0, 1, 0)
    assert (tries(total.per_shot), tries(total.per_attack)) == ((0, 1), (0, 1))


def test_a_goal_that_only_the_scout_saw_counts_once_and_is_no_shot():
    repeated, unseen = goal_event("a", 12), goal_event("a", 98)
    attacks = attacks_of(
        "a",
        state(100, a=2, unmatched=(repeated, unseen)),
        *shot("a", 5, "goal"),
        possession("b", 10, 50, "turnover"),
        span("a", 55, 90),
    )
    total = count(attacks)
    assert (total.attacks, total.shots, total.goals, total.goals_without_shot) == (2, 1, 2, 1)
    assert (attacks[1].ended, attacks[1].actions[0].event) == ("goal", unseen)


def test_turnovers_do_not_drag_a_rate_down_where_most_outcomes_are_not_known():
    shots = [m for t, outcome in enumerate((None, None, "goal")) for m in shot("a", t, outcome)]
    lost = possession("b", 10, 20, "turnover"), possession("a", 30, 40, "turnover")
    total = count(attacks_of("a", *shots, *lost))
    assert (tries(total.per_shot), total.per_chance, total.per_attack) == ((1, 1), None, None)


def test_a_match_that_lacks_outcomes_or_turnovers_leaves_the_others_rates_alone():
    lost = possession("a", 30, 40, "turnover"), possession("b", 10, 20, "turnover")
    no_scout = attacks_of("a", *shot("a", 5, None), *lost)
    one_team = attacks_of("a", *shot("a", 5, "goal"))
    mixed = count([*five_attacks(), *no_scout, *one_team])
    assert (mixed.attacks, mixed.goals, mixed.turnovers) == (8, 3, 3)
    assert (tries(mixed.per_chance), tries(mixed.per_attack)) == ((2, 5), (2, 4))


def test_with_one_team_tracked_an_attack_without_a_shot_is_no_goal():
    total = count(attacks_of("a", *shot("a", 5, "goal"), possession("a", 60, 80, "turnover")))
    assert (total.turnovers, tries(total.per_attack)) == (None, (1, 2))


def test_a_scout_who_logs_only_goals_does_not_make_every_shot_a_goal():
    turns = [shot("ab"[n % 2], 30 * n, "goal" if n < 10 else None) for n in range(12)]
    total = count(attacks_of("a", *(message for turn in turns for message in turn)))
    assert (total.shots, total.goals) == (6, 5)
    assert {total.per_shot, total.per_chance, total.per_attack} == {None}


def test_known_suspensions_outrank_the_numbers_on_court():
    (five,) = attacks_of("a", span("a", 0, 30, "5v6"))
    assert list(count_by_circumstance([five])) == ["short-handed"]
    assert not count_by_circumstance([replace(five, suspended_for=0, suspended_against=0)])


def test_who_is_behind_late_is_not_known_without_the_first_half():
    late = state(900, 1, clock=3100, period=2), *shot("b", 910, "goal"), *shot("a", 940, "wide")
    first_half = state(0, clock=0), *shot("a", 10, "wide")
    assert [each.behind_late for each in attacks_of("a", *first_half, *late)] == [False, True]
    assert [(each.behind_late, each.goals_for) for each in attacks_of("a", *late)] == [(None, None)]
