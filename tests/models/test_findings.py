from itertools import product
from math import comb
from random import Random

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.stats import betabinom, fisher_exact

from backcourt_models.actions import FREE_PLAY, Action
from backcourt_models.findings import SOLID_LUCK, findings
from backcourt_models.findings.evidence import Candidate, Table, luck_of
from backcourt_models.match_attacks import Attack, Coverage
from tests.messages import shot

ALL = Coverage(True, True, True, True, True)


def attack(number, *plays, goal=False, match="m", player="7", at=(32, 10), timeout=False, **facts):
    """An attack whose last play, or free play for None, ends in a shot."""
    outcome = "goal" if goal else "saved"
    thrown = replace(shot("a", number, outcome)[0], player=player, x=at[0], y=at[1])
    actions = [
        Action(id=f"{match}{number}.{i}", team="a", t_ms=0, name=play or FREE_PLAY, ended=None)
        for i, play in enumerate(plays)
    ]
    actions = [replace(each, tactic=play) for each, play in zip(actions, plays, strict=True)]
    actions[0] = replace(actions[0], after_timeout=timeout)
    actions[-1] = replace(actions[-1], shot=thrown, ended=outcome)
    usual = {"team": "a", "opponent": "b", "start_ms": 0, "end_ms": 0, "period": 1, "clock_ms": 0}
    usual |= {"goals_for": 0, "goals_against": 0, "situation": "6v6", "formation": "6:0"}
    usual |= {"play": plays[-1], "ended": outcome, "coverage": ALL, "after_timeout": timeout}
    return Attack(id=f"{match}{number}", match=match, actions=tuple(actions), **usual | facts)


def ordinary(count, match="m", start=0):
    """Four plays and free play in an order with no pattern, of which every other one scores."""
    plays = ["Kreuz", "Sperre", "Wechsel", "Einläufer", None] * (count // 5)
    Random(1).shuffle(plays)
    scored = dict.fromkeys(plays, False)
    for number, play in enumerate(plays, start):
        scored[play] = not scored[play]
        yield attack(number, play, goal=scored[play], match=match)


def among_ordinary(special):
    attacks = [*ordinary(100, start=100), *special]
    Random(2).shuffle(attacks)
    return attacks


def drawn_season(rng):
    """Ten matches with no tendency, but with habits that change by match and plays tried again."""
    for match in range(10):
        weights = [rng.uniform(0.3, 1.7) for _ in range(5)] + [3]
        for number in range(50):
            plays = rng.choices([*"ABCDE", None], weights)
            while plays[-1] and rng.random() < 0.3:
                plays += plays[-1:] if rng.random() < 0.35 else rng.choices("ABCDE", weights[:5])
            yield attack(
                number,
                *plays,
                match=str(match),
                goal=rng.random() < 0.5,
                player=rng.choice("123456"),
                at=(rng.uniform(29, 39), rng.uniform(0, 20)),
                timeout=rng.random() < 0.06,
                formation=rng.choice(["6:0", "6:0", "5:1", "3:2:1"]),
                situation=rng.choice(["6v6"] * 8 + ["5v6", "6v5", "7v6"]),
                behind_late=number >= 42 and match % 2 == 1,
            )


@pytest.mark.parametrize("table", [(9, 20, 12, 100), (6, 6, 20, 50), (40, 90, 200, 900)])
def test_a_single_candidate_is_as_lucky_as_fishers_test_says(table):
    hits, cases, other_hits, other_cases = table
    cells = [[hits, cases - hits], [other_hits, other_cases - other_hits]]
    expected = fisher_exact(cells, alternative="greater").pvalue
    assert luck_of([Candidate([Table(*table)], 1)])[0] == pytest.approx(expected)
    assert luck_of([Candidate([Table(*table)], 1)] * 30)[0] == pytest.approx(30 * expected)


def test_a_candidate_that_could_never_be_decided_costs_the_others_nothing():
    strong, rare = Candidate([Table(9, 20, 12, 100)], 1), Candidate([Table(2, 4, 50, 100)], 1)
    assert luck_of([strong] + [rare] * 500)[0] == pytest.approx(luck_of([strong])[0])


def test_a_difference_between_matches_is_not_taken_for_one_between_conditions():
    strata = [Table(16, 20, 8, 10), Table(1, 10, 9, 90)]
    assert luck_of([Candidate([Candidate(strata, 1).table], 1)])[0] < 1e-4
    assert luck_of([Candidate(strata, 1)])[0] > 0.5


def test_a_small_difference_is_no_finding_however_sure_it_is():
    assert luck_of([Candidate([Table(5500, 10_000, 5000, 10_000)], 1)])[0] == np.inf


@pytest.mark.parametrize("table", [(9, 12, 20, 100), (40, 40, 30, 300), (30, 100, 20, 100)])
def test_the_rate_to_expect_is_the_posterior_mean(table):
    hits, cases, other_hits, other_cases = table
    usual = (other_hits + 0.5) / (other_cases + 1)

    def chance(hits, cases):
        priors = [(0.95, 10 * usual, 10 * (1 - usual)), (0.05, usual, 1 - usual)]
        return sum(w * betabinom.pmf(hits, cases, a, b) for w, a, b in priors) / comb(cases, hits)

    one_more = chance(hits + 1, cases + 1) / chance(hits, cases)
    assert Table(*table).expected == pytest.approx(one_more)


def test_a_habit_without_an_exception_is_expected_to_go_on():
    assert Table(40, 40, 30, 300).expected > 0.95


def test_a_play_after_time_outs_is_told_with_its_counts_and_attacks():
    called = [attack(n, "Kreuz" if n < 9 else None, goal=n % 2, timeout=True) for n in range(12)]
    (found,) = findings(among_ordinary(called), "a", names={"a": "Kiel"})
    assert found.claim == "After a time-out, Kiel look for Kreuz"
    assert found.evidence == (
        "9 of 12 attacks (75%), and 20 of 100 (20%) otherwise. Allowing for luck, expect about 55%."
    )
    assert sorted(found.actions) == [f"m{n}.0" for n in range(9)]


def test_a_defence_that_stops_a_play_is_told_in_goals():
    stopped = [attack(n, "Kreuz", goal=n == 0, formation="5:1") for n in range(20)]
    found = findings(among_ordinary(stopped), "a")[0]
    assert found.claim == "The 5:1 defence stops a’s Kreuz"
    assert found.evidence == (
        "1 goal from 20 chances (5%), and 10 of 20 (50%) against other defences. "
        "Allowing for luck, expect about 14%."
    )


@pytest.mark.parametrize(
    ("facts", "claim"),
    [
        ({"situation": "5v6"}, "When short-handed, a look for Kreuz"),
        ({"suspended_for": 1, "suspended_against": 0}, "When short-handed, a look for Kreuz"),
        ({"situation": "7v6"}, "With seven court players, a look for Kreuz"),
        ({"situation": "6v5"}, "With a player more, a look for Kreuz"),
        ({"behind_late": True}, "When behind late, a look for Kreuz"),
        ({"player": "9"}, "Nine shoots more from a’s Kreuz than from other plays"),
        ({"at": (38, 17)}, "a’s Kreuz ends at the left wing more than other plays do"),
        ({"at": (2, 3)}, "a’s Kreuz ends at the left wing more than other plays do"),
    ],
)
def test_each_kind_of_tendency_is_found(facts, claim):
    special = [attack(n, "Kreuz", goal=n % 2, **facts) for n in range(14)]
    found = findings(among_ordinary(special), "a", names={"9": "Nine"})
    assert claim in [each.claim for each in found]


def test_what_follows_what_is_found_within_an_attack():
    pairs = [("Kreuz", "Sperre")] * 10 + [*product(["Wechsel", "Einläufer"], ["Kreuz"])] * 5
    special = [attack(n, *pair, goal=n % 2) for n, pair in enumerate(pairs)]
    found = findings(among_ordinary(special), "a")
    assert "When Kreuz brings no goal, a go on with Sperre" in [each.claim for each in found]


def test_today_is_compared_with_the_earlier_matches():
    today = [attack(n, "Kreuz" if n < 12 else None, goal=n % 2) for n in range(20)]
    Random(3).shuffle(today)
    assert findings(today, "a") == []
    (found,) = findings(today, "a", usual=[*ordinary(100, "earlier"), *today])
    assert found.claim == "a run Kreuz more than usual"
    assert found.evidence.startswith("12 of 20 attacks (60%), and 20 of 100")


def test_a_match_without_a_ball_is_not_compared_with_those_that_have_one():
    plays_only = Coverage(attacks=True, plays=True)
    today = [replace(each, coverage=plays_only) for each in ordinary(200) if each.play]
    usual = [*ordinary(100, "earlier"), *(attack(n, None, match="earlier") for n in range(200))]
    assert "unusual" not in [each.kind for each in findings(today, "a", usual=usual, leads=True)]


@pytest.mark.parametrize(("shots_before", "is_found"), [(0, False), (2, True)])
def test_a_shooter_is_compared_only_with_the_matches_that_he_played(shots_before, is_found):
    today = [attack(n, None, player="9" if n < 12 else "7") for n in range(20)]
    usual = [attack(n, None, match="e", player="9" if n < shots_before else "7") for n in range(50)]
    claims = [each.claim for each in findings(today, "a", usual=usual)]
    assert ("9 shoots more than usual for a" in claims) == is_found


def test_a_play_that_was_taught_lately_is_compared_only_with_the_matches_since():
    def match(id, start_ms, runs):
        plays = ["Kreuz"] * runs + [None] * (30 - runs)
        Random(4).shuffle(plays)
        return [attack(n, p, goal=n % 2, match=id, start_ms=start_ms) for n, p in enumerate(plays)]

    before = [each for day in range(4) for each in match(f"day {day}", day, 0)]
    today, since = match("today", 9, 12), match("since", 5, 11)
    for usual in before, since + before:
        assert "unusual" not in [each.kind for each in findings(today, "a", usual=usual)]


def test_no_play_looks_good_merely_beside_the_balls_lost_in_free_play():
    free = [attack(n, None) for n in range(80)]
    assert "return" not in [each.kind for each in findings(among_ordinary(free), "a", leads=True)]


def test_a_lead_is_given_only_on_request_and_is_marked():
    called = [attack(n, "Kreuz" if n < 4 else None, goal=n % 2, timeout=True) for n in range(9)]
    assert findings(among_ordinary(called), "a") == []
    lead = findings(among_ordinary(called), "a", leads=True)[0]
    assert (lead.kind, lead.is_solid) == ("time-out", False)
    assert "expect" not in lead.evidence


def test_nothing_is_found_in_nothing():
    assert findings([], "a", leads=True) == findings(list(ordinary(100)), "b", leads=True) == []


def test_few_seasons_without_a_tendency_have_a_finding():
    false = sum(bool(findings(list(drawn_season(Random(seed))), "a")) for seed in range(40))
    assert false <= 40 * 2 * SOLID_LUCK
