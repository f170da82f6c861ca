from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from backcourt_models.messages import Neighbour
from backcourt_models.model import Verdict
from backcourt_models.sport import HANDBALL
from backcourt_offline.evaluation.recognition import score_finishes, score_plays
from tests.moves import synthetic_moves

TACTICS = ["O1", "O1", "O1", "O2", None]
MOVES = [
    replace(move, t_ms=index, ball=np.full((110, 2), (30 + index, 15.0)))
    for index, move in enumerate(synthetic_moves(5))
]
MODEL = SimpleNamespace(
    sport=HANDBALL,
    recognise=lambda move, _: Verdict(
        TACTICS[move.t_ms], None, None, 0.5, None, (Neighbour("training", 0, 1.0),)
    ),
)


def test_play_scores():
    scores = score_plays(MODEL, MOVES, ["Kempa", "Kempa", None, "Kempa", "Crossing"])
    assert (scores.recall, scores.precision, scores.tactics_per_play) == (0.75, 0.75, 2)
    assert (scores.coverage, scores.free_play_as_noise) == (0.8, 0)


def test_finish_scores():
    finishes = {("match 0", index): finish for index, finish in enumerate("aaba")}
    scores = score_finishes(MODEL, MOVES, {**finishes, ("training", 0): "a"})
    assert (scores.purity, scores.nearest_same_finish) == (pytest.approx(1 / 3), 0.75)
    assert (scores.tactics, scores.largest_share) == (2, 0.75)
    assert scores.build_up_ratio == pytest.approx((1.5 + 1 + 1.5) / (2.5 + 1.75 + 1.5))
