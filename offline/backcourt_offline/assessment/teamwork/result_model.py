"""The paper's random forest for a match's result, and an honest measure of it."""

import warnings
from collections.abc import Sequence
from itertools import product
from math import isqrt
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from scipy.special import stdtrit

from backcourt_models.arrays import Doubles, Ints

if TYPE_CHECKING:
    from backcourt_offline.assessment.teamwork.forest import Forest

FOLDS = 5
TREES = 100
"""The usual number. A season's accuracy does not change with more."""
SEARCH_TREES = 20
"""The trees with which a setting is tried. About seven of them have not seen a given match."""
DEPTHS = (2, None)
MANY_FEATURES = 0.6
"""The share of the features for each split that is tried beside the usual square root."""
FEWEST_MATCHES = 15
"""With fewer, a fold has under three matches to test on."""
SIGNIFICANCE = 0.05


class ResultModel(Struct, frozen=True):
    """Accuracies are means over held-out folds, on which nothing was tuned."""

    matches: int
    repeats: int
    accuracy: float
    baseline: float
    """The accuracy of always guessing the training matches' most common label."""
    standard_error: float
    """The standard error of the difference between the two accuracies."""
    beats_baseline: bool
    parameters: dict[str, int | None]
    """What the grid search chose on all matches. `importance` is that forest's, highest first."""
    importance: dict[str, float]


def fit_result_model(
    features: Doubles, names: Sequence[str], labels: Ints, *, repeats: int, seed: int
) -> ResultModel:
    """Measure the grid search by repeated cross-validation, then run it on all matches."""
    # scikit-learn is slow to import, which a line-up alone need not wait for.
    from sklearn.model_selection import RepeatedStratifiedKFold

    splitter = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=repeats, random_state=seed)
    accuracies = []
    with warnings.catch_warnings(action="ignore"):  # a rare result need not be in every fold
        for known, held_out in splitter.split(features, labels):
            model = _tuned_forest(features[known], labels[known], seed)
            results, counts = np.unique_counts(labels[known])
            guesses = model.predict(features[held_out]), results[counts.argmax()]
            accuracies.append([np.mean(guess == labels[held_out]) for guess in guesses])
        final = _tuned_forest(features, labels, seed)
    forest, guess = np.transpose(accuracies)
    # Folds share their training matches, so the plain error would be too small: Nadeau and Bengio.
    gain = forest - guess
    error = float(np.sqrt(gain.var(ddof=1) * (1 / len(gain) + 1 / (FOLDS - 1))))
    shares = zip(names, final.importance().round(4).tolist(), strict=True)
    return ResultModel(
        matches=len(labels),
        repeats=repeats,
        accuracy=round(float(forest.mean()), 4),
        baseline=round(float(guess.mean()), 4),
        standard_error=round(error, 4),
        beats_baseline=bool(gain.mean() > error * stdtrit(len(gain) - 1, 1 - SIGNIFICANCE)),
        parameters=final.settings,
        importance=dict(sorted(shares, key=lambda share: -share[1])),
    )


def _tuned_forest(features: Doubles, labels: Ints, seed: int) -> Forest:
    """Grow a small forest for each setting, and complete the one that is best out of bag."""
    from backcourt_offline.assessment.teamwork.forest import Forest

    count = features.shape[1]
    widths = sorted({isqrt(count), max(int(MANY_FEATURES * count), 1)})
    grid = (
        Forest(features, labels, seed, max_depth=depth, max_features=width).grow(SEARCH_TREES)
        for depth, width in product(DEPTHS, widths)
    )
    return max(grid, key=Forest.out_of_bag_accuracy).grow(TREES)


def verdict(model: ResultModel) -> str:
    """Say whether the model beats the baseline, with the figures."""
    figures = (
        f"It is right in {model.accuracy:.0%} of held-out matches, and always guessing the most "
        f"common result in {model.baseline:.0%}; the difference has a standard error of "
        f"{100 * model.standard_error:.0f} points."
    )
    if model.beats_baseline:
        return f"The model beats the baseline. {figures}"
    clearly = " by more than chance" if model.accuracy > model.baseline else ""
    return (
        f"The model does not beat the baseline{clearly}. {figures} "
        "Draw no conclusions from its importances."
    )
