"""The paper's random forest for a match's result, and an honest measure of it."""

import warnings
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from backcourt_models.arrays import Doubles, Ints

FOLDS, INNER_FOLDS = 5, 3
GRID = {"max_depth": [2, None], "max_features": ["sqrt", 0.6]}
TREES = 50
"""Few, because every run grows about two hundred forests."""
FEWEST_MATCHES = 15
"""Three to test on in each fold."""
SIGNIFICANCE = 0.05


class ResultModel(Struct, frozen=True):
    """Accuracies are means over held-out folds, on which nothing was tuned."""

    matches: int
    repeats: int
    accuracy: float
    baseline: float
    """Of always guessing the training matches' most common label."""
    standard_error: float
    """Of the difference between the two."""
    beats_baseline: bool
    parameters: dict[str, object]
    """The grid search's choice on all matches. `importance` is that forest's, highest first."""
    importance: dict[str, float]


def fit_result_model(
    features: Doubles, names: Sequence[str], labels: Ints, *, repeats: int, seed: int
) -> ResultModel:
    """Measure the grid search by nested, repeated cross-validation, then run it on all matches."""
    # These take a second to import, which a line-up alone need not wait for.
    from scipy import stats
    from sklearn import config_context
    from sklearn.dummy import DummyClassifier
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.model_selection import (
        GridSearchCV,
        KFold,
        RepeatedStratifiedKFold,
        cross_val_score,
    )

    search = GridSearchCV(
        RandomForestClassifier(TREES, random_state=seed),
        GRID,
        cv=KFold(INNER_FOLDS, shuffle=True, random_state=seed),
    )
    with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
        warnings.filterwarnings("ignore", "The least populated class")  # as in a one-sided season
        outer = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=repeats, random_state=seed)
        forest, guess = (
            cross_val_score(model, features, labels, cv=outer, error_score="raise")
            for model in (search, DummyClassifier())
        )
        search.fit(features, labels)
    # Folds share their training matches, so the plain error would be too small: Nadeau and Bengio.
    gain = forest - guess
    error = float(np.sqrt(gain.var(ddof=1) * (1 / len(gain) + 1 / (FOLDS - 1))))
    shares = zip(names, search.best_estimator_.feature_importances_.round(4).tolist(), strict=True)
    return ResultModel(
        matches=len(labels),
        repeats=repeats,
        accuracy=round(float(forest.mean()), 4),
        baseline=round(float(guess.mean()), 4),
        standard_error=round(error, 4),
        beats_baseline=bool(gain.mean() > error * stats.t.isf(SIGNIFICANCE, len(gain) - 1)),
        parameters=search.best_params_,
        importance=dict(sorted(shares, key=lambda share: -share[1])),
    )


def verdict(model: ResultModel) -> str:
    """What the figures allow one to say."""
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
