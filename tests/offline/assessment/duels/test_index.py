import numpy as np
import pytest
from scipy.stats import chi2_contingency

from backcourt import tactic_index
from backcourt_models.messages import Recognition, Retraction, Shot
from backcourt_models.records import Player
from backcourt_offline.assessment.duels.index import index_of, scoring_index

# The published index and shares of each player in the paper's Table 2.
TABLE_2 = np.array(
    [
        (1.44, 0.12, 0.76, 0.12),
        (1.33, 0.15, 0.66, 0.20),
        (1.30, 0.26, 0.59, 0.15),
        (1.27, 0.20, 0.58, 0.21),
        (1.26, 0.29, 0.54, 0.17),
        (0.99, 0.40, 0.27, 0.33),
        (0.95, 0.62, 0.15, 0.23),
        (0.92, 0.48, 0.18, 0.34),
        (0.91, 0.28, 0.26, 0.46),
        (0.85, 0.39, 0.17, 0.45),
        (0.84, 0.44, 0.13, 0.43),
        (0.79, 0.29, 0.16, 0.55),
        (0.75, 0.25, 0.14, 0.60),
        (0.65, 0.33, 0.03, 0.64),
    ]
)


def rate(*groups):
    """Each group is a player, a pattern, his attempts in it and his goals."""
    rows = [(who, how, n < goals) for who, how, count, goals in groups for n in range(count)]
    players, patterns, goals = zip(*rows, strict=True)
    return scoring_index([Player(p, "T") for p in players], np.eye(2)[[*patterns]], goals, "AB")


def test_the_published_indices_follow_from_their_shares():
    found = index_of(TABLE_2[:, 1:], np.array([0.148, 0.256, 0.068]), 19 / 124)
    np.testing.assert_allclose(found, TABLE_2[:, 0], atol=0.02)


def test_choices_and_finishing_are_told_apart():
    index = rate(("sharp", 0, 40, 36), ("blunt", 0, 40, 12), ("timid", 1, 80, 16))
    sharp, blunt, timid = sorted(index.players, key=lambda player: -player.goal_rate)
    assert (index.caveat, index.goal_rate) == (None, 0.4)
    assert [p.index for p in (sharp, blunt, timid)] == pytest.approx([1.5, 1.5, 0.5])
    assert [p.surplus for p in (sharp, blunt, timid)] == pytest.approx([12, -12, 0])
    assert [p.choice for p in (sharp, blunt, timid)] == ["above", "above", "below"]
    assert [p.finishing for p in (sharp, blunt, timid)] == ["above", "below", "unclear"]


@pytest.mark.parametrize("goals", range(8, 22, 2))
def test_patterns_must_differ_by_pearsons_test(goals):
    differ = chi2_contingency([[8, 32], [goals, 40 - goals]], correction=False).pvalue < 0.05
    assert (rate(("a", 0, 40, 8), ("b", 1, 40, goals)).caveat is None) == differ


@pytest.mark.parametrize(
    ("goal", "cause", "value"),
    [(True, "every attempt", 1), (False, "no attempt", None), (None, "no outcome", None)],
)
def test_equal_outcomes_tell_nobody_apart(goal, cause, value):
    index = scoring_index([Player("a", "T"), Player("b", "T")], np.eye(2), [goal] * 2, "AB")
    assert index.caveat.startswith(f"The index cannot tell players apart: {cause}")
    assert {(p.index, p.choice, p.finishing) for p in index.players} == {
        (value, "unclear", "unclear")
    }


def test_a_few_failures_among_many_goals_prove_nothing():
    index = rate(("a", 0, 10, 7), ("b", 1, 300, 300))
    assert index.caveat.endswith("only 3 of 310 known outcomes were not goals.")


def test_intervals_cover_the_true_index():
    rng, rates, covered = np.random.default_rng(0), np.array([0.6, 0.4, 0.2]), []
    players = [Player(f"{n:02}", "T") for n in range(12) for _ in range(10)]
    for _ in range(30):
        likings = rng.dirichlet([1, 1, 1], 12)
        shares = rng.multinomial(1, likings.repeat(10, axis=0)).astype(float)
        index = scoring_index(players, shares, rng.random(120) < shares @ rates, "ABC")
        true = likings @ rates / (likings @ rates).mean()
        covered += [p.interval[0] <= true[int(p.player.id)] <= p.interval[1] for p in index.players]
    assert 0.9 < np.mean(covered) < 0.99


def attack(number, player, tactic, outcome, team="T", situation="6v6"):
    common = {"match": "m", "t_ms": number, "team": team}
    unused = dict.fromkeys(("name", "flank", "formation", "model", "reason"))
    return [
        Shot(
            id=f"s{number}",
            player=player,
            x=0,
            y=0,
            speed=None,
            outcome=outcome,
            situation=situation,
            **common,
        ),
        Recognition(
            id=f"r{number}",
            shot=f"s{number}",
            side="offence",
            tactic=tactic,
            confidence=1,
            nearest=(),
            **unused,
            **common,
        ),
    ]


def test_tactics_are_rated_from_what_stands_of_the_messages():
    shots = [("wing", "cross", "goal")] * 15 + [("back", None, "saved")] * 15
    messages = [m for number, shot in enumerate(shots) for m in attack(number, *shot)]
    messages += attack(40, "back", None, "goal") + attack(41, "other", None, "goal", team="U")
    messages += attack(42, "back", None, None, situation="seven-metre")
    messages.append(Retraction(id="x", match="m", t_ms=50, of="s40"))
    index = tactic_index(messages, "T")
    # Five shots at the overall rate of a half are added to each play's 15.
    assert {p.name: p.goal_rate for p in index.patterns} == {
        "cross": 0.875,
        "Free play": 0.125,
        "Seven-metre": None,
    }
    wing, back = index.players
    assert (wing.player.id, wing.index, wing.choice) == ("wing", 1.75, "above")
    assert (back.attempts, back.decided, back.surplus) == (16, 15, -1.875)


def test_a_match_without_shots_rates_nobody():
    assert tactic_index([]).players == ()
