"""Scores of `play` messages whose right answers are known."""

import pytest

from backcourt_models.tactics.catalogue import Tactic
from backcourt_offline.evaluation.plays import LabelledRun, meanings_of, run_at, score_plays
from tests.offline.evaluation.said import filled, play

MEANINGS = {"O1": "kempa", "O2": "crossing", "O3": "kempa"}
KEMPA = LabelledRun("Kempa", 10_000, 18_000)


@pytest.mark.parametrize(
    ("start_ms", "end_ms", "falls_on_it"),
    [(16_000, 20_000, True), (16_001, 20_001, False), (0, 14_000, True), (0, 13_999, False)],
)
def test_a_message_shares_half_of_the_shorter_span(start_ms, end_ms, falls_on_it):
    assert (run_at(start_ms, end_ms, [KEMPA]) == KEMPA) == falls_on_it


def test_a_message_on_two_runs_falls_on_the_one_that_it_overlaps_most():
    assert run_at(6000, 17_000, [LabelledRun("Crossing", 5000, 10_000), KEMPA]) == KEMPA


def test_a_name_outranks_the_commonest_play():
    tactics = [filled(Tactic, id="O1", name="Offence 1"), filled(Tactic, id="O2", name="KEMPA")]
    seen = [("O1", "Wing"), ("O1", "Crossing"), ("O1", "crossing"), ("O2", "Wing")]
    assert meanings_of(tactics, seen) == {"O1": "crossing", "O2": "kempa"}


def test_scores_of_known_messages():
    names = "Kempa", "Kempa", "Crossing", "Wing"
    runs = [LabelledRun(name, 20_000 * n, 20_000 * n + 8000) for n, name in enumerate(names)]
    plays = [
        play("O1", 0, 4000, 1),
        play("O1", 4000, 8000, 1),  # the same run again, which adds nothing to the recall
        play("O3", 20_000, 28_000, 1),
        play("O1", 40_000, 48_000),
        play("O2", 90_000, 98_000),  # in ordinary play, which purity does not see
    ]
    assert score_plays([(plays, runs)], MEANINGS) == {
        "runs": 4,
        "recall": 2 / 4,
        "precision": 3 / 5,
        "confidence": 4 / 5,
        "purity": 3 / 4,
        "plays": 3,
        "plays_found": 1,
        "tactics": 3,
    }


@pytest.mark.parametrize(
    ("change", "tactic", "precision"),
    [
        ({"completed": False}, "O1", None),
        ({"completed": False}, "O2", 0),
        ({"taught": True}, "O1", None),
        ({"taught": True}, "O2", None),
    ],
)
def test_broken_off_and_taught_runs_are_left_out(change, tactic, precision):
    scores = score_plays([([play(tactic, 10_000, 18_000)], [KEMPA._replace(**change)])], MEANINGS)
    assert (scores["runs"], scores["recall"], scores["purity"]) == (0, None, None)
    assert scores["precision"] == precision
