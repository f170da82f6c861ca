"""Scores of calls whose right answers are known."""

import math

from backcourt_offline.evaluation.forecasts import LEADS_MS, calls_in, score_lead
from backcourt_offline.evaluation.plays import LabelledRun
from tests.offline.evaluation.said import forecast, play, possession, retraction

MESSAGES = [
    forecast("O1", 6500),
    possession(7000, "turnover", team="B"),
    play("O1", 4000, 10_000),
    possession(10_000, "shot"),
    wrong := forecast("O1", 16_500),
    retraction(wrong, 18_500),
    forecast("O2", 18_500, finisher="PV"),
    play("O2", 14_000, 20_000),
    possession(22_000, "shot"),
    dropped := forecast("O1", 37_500),
    retraction(dropped, 39_300),
    play("O1", 34_000, 40_000),
    forecast("O1", 50_000),
    play("O2", 48_000, 54_000),
]


def test_a_call_comes_true_if_its_play_follows_while_it_stands():
    assert [(call.until_ms, call.came_true) for call in calls_in(MESSAGES)] == [
        (10_000, True),
        (18_500, False),
        (22_000, True),
        (39_300, False),
        (math.inf, False),
    ]


def test_scores_by_lead_time():
    runs = [
        (LabelledRun(name, 10_000 * n - 6000, 10_000 * n, finisher="LB"), calls_in(MESSAGES))
        for n, name in enumerate(["Kempa", "Wing", "Wing", "Screen"], 1)
    ]
    leads = [score_lead(runs, {"O1": "kempa", "O2": "wing"}, lead_ms) for lead_ms in LEADS_MS]
    assert [tuple(at.values()) for at in leads] == [
        (4, 0, None, None),
        (3, 1 / 4, 1 / 2, 1),
        (2, 1 / 4, 1 / 3, 1),
        (1, 2 / 4, 2 / 3, 1 / 2),
        (0.5, 2 / 4, 1, 1 / 2),
    ]
