"""Scores of shots, turnovers and seven-metres whose true plays are known."""

from backcourt_offline.evaluation.recognition import (
    Credit,
    possession_credits,
    score_credits,
    score_shots,
    shot_credits,
)
from backcourt_offline.truth import TruePossession, TrueShot
from tests.offline.evaluation.said import filled, possession, recognition

MEANINGS = {"O1": "kempa", "O2": "kempa"}


def test_scores_by_shot():
    shots = [
        filled(TrueShot, t_ms=10_000 * n, team="A", play=name, flank=name and "left")
        for n, name in enumerate(["Kempa", "Kempa", "Kempa", "Crossing", None])
    ]
    said = [
        recognition("D1", 0, side="defence"),
        recognition("O1", 100),
        recognition("O2", 10_000, "right"),
        recognition("O1", 25_000),  # no such shot was taken, and the one at 20 s was missed
        recognition("O1", 30_000),
        recognition(None, 40_000),
    ]
    assert score_shots(list(shot_credits(said, shots)), MEANINGS) == {
        "from_plays": 4,
        "recall": 2 / 4,
        "precision": 2 / 4,
        "confidence": 0.5,
        "tactics_per_play": 2,
        "free_play_as_noise": 1 / 2,
        "flank": 1,
    }


def test_a_tactic_may_call_either_flank_left_if_it_keeps_to_that():
    credits = [Credit("Kempa", "O1", 0.5, same) for same in (False, False, False, True, None)]
    assert score_shots(credits, MEANINGS)["flank"] == 3 / 4


def test_the_credit_of_turnovers_and_seven_metres():
    true = [
        filled(TruePossession, team="A", end_ms=20_000 * n, ended=ended, play=name)
        for n, (ended, name) in enumerate(
            [
                ("turnover", "Kempa"),
                ("seven-metre won", "Kempa"),
                ("turnover", "Kempa"),
                ("turnover", None),
                ("turnover", "Kempa"),
                ("shot", "Kempa"),
            ]
        )
    ]
    said = [
        possession(500, "turnover", "O1"),
        possession(8000, "turnover"),
        possession(26_000, "seven-metre won", "O2"),
        possession(40_000, "turnover", "O1", team="B"),
        possession(60_000, "turnover", "O1"),
        possession(89_000, "turnover", "O1"),
    ]
    scores = score_credits(list(possession_credits(said, true)), MEANINGS)
    assert scores == {"from_plays": 4, "recall": 2 / 4, "precision": 2 / 3}
