"""The sparse alignment, the whitening and the blur, against plain references."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from backcourt_models import calling
from backcourt_models.glance import NUMBERS, mirrored
from backcourt_models.openings import (
    BALL_NUMBERS,
    GATE_PHASES,
    LAST_PHASE,
    PHASES,
    Manner,
    chains_of,
)
from backcourt_models.shape import BLUR_CELLS, COLUMNS, ROWS, blur
from backcourt_offline.training.curves import scatter_of


@given(st.floats(-1, 12), st.floats(-1, 7))
def test_a_player_is_blurred_along_a_bell_curve(depth, width):
    grid = np.zeros(ROWS * COLUMNS, np.float32)
    blur(depth, width, 0.5, grid)
    lines, columns = np.mgrid[:ROWS, :COLUMNS]
    squares = (depth - lines - 0.75) ** 2 + (width - columns - 0.5) ** 2
    np.testing.assert_allclose(grid, 0.5 * np.exp(-squares / 2 / BLUR_CELLS**2).ravel(), atol=1e-6)


@given(st.integers(0, 1000))
def test_whitened_numbers_vary_independently_and_alike_on_both_flanks(seed):
    rng = np.random.default_rng(seed)
    mixing = rng.normal(0, 1, (NUMBERS, NUMBERS)) + 5 * np.eye(NUMBERS)
    runs = np.float32(rng.normal(0, 1, (60, PHASES, NUMBERS)) @ mixing)
    whitening = scatter_of([runs], ridge=0).whitening
    gaps = (runs - runs.mean(axis=0)).reshape(-1, NUMBERS)
    covariance = np.cov((np.r_[gaps, mirrored(gaps)] @ whitening).T) * 60 / 59
    np.testing.assert_allclose(covariance, np.eye(NUMBERS), atol=0.01)

    whitened = np.empty(NUMBERS, np.float32)
    calling.whiten(mirrored(gaps[0]), np.ascontiguousarray(whitening), whitened)
    np.testing.assert_allclose(whitened, mirrored(gaps[0] @ whitening), atol=1e-3)
    assert not whitening[BALL_NUMBERS:, :BALL_NUMBERS].any()


@given(st.integers(0, 1000))
def test_evidence_is_that_of_the_best_alignment(seed):
    rng, weights = np.random.default_rng(seed), np.full(NUMBERS, 0.3, np.float32)
    means = rng.normal(0, 0.5, (PHASES, 2, NUMBERS)).cumsum(axis=0).astype(np.float32)
    phases = np.stack([means, np.ones_like(means)], axis=2)
    ordinary = np.float32([[np.zeros(NUMBERS), np.full(NUMBERS, 4)]])
    chains = chains_of(phases, ordinary, np.eye(NUMBERS), weights, Manner(5.0, 0.9, 0, 0.0, 0.5))
    evidence, standings = calling.blank_evidence(chains)

    both = np.stack([means, mirrored(means)], axis=2).reshape(PHASES, 4, NUMBERS)
    gated = np.isin(np.arange(PHASES), range(0, LAST_PHASE, GATE_PHASES))[:, None]
    expected = np.zeros((PHASES + 2, 4))
    for phase in (4 + rng.integers(0, 3, 12).cumsum()).clip(max=PHASES - 1):
        glance = (both[phase, 3] + rng.normal(0, 0.4, NUMBERS)).astype(np.float32)
        calling.weigh(glance, True, chains, evidence, standings)

        gain = (norm.logpdf(glance, both) - norm.logpdf(glance, 0, 2)) @ weights + 0.5
        before = expected[2:], expected[1:-1], expected[:-2]
        starts = gated & (((glance - both)[..., :4] ** 2).sum(axis=2) < calling.GATE)
        carried = np.maximum(before[1], np.maximum(before[0], before[2]) - calling.OFF_TEMPO)
        total = (0.9 * carried + gain.clip(min=-calling.WORST_TICK)).clip(min=0)
        expected[2:] = np.where(starts | (sum(before) > 0), total, 0)
        np.testing.assert_allclose(evidence.T, expected, atol=0.01)
    assert standings[calling.BEST].argmax() == 3
