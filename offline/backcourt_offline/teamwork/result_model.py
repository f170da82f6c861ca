"""The paper's random forest for a match's result, and an honest measure of it."""

from collections.abc import Sequence
from itertools import product
from math import isqrt

import numpy as np
from msgspec import Struct
from scipy.special import stdtrit

from backcourt_models.arrays import Doubles, Flags, Ints
from backcourt_models.cores import on_all_cores

FOLDS, INNER_FOLDS = 5, 3
DEPTHS = (2, None)
MANY_FEATURES = 0.6
"""The share of the features for each split that is tried beside the usual square root."""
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
    parameters: dict[str, int | None]
    """The grid search's choice on all matches. `importance` is that forest's, highest first."""
    importance: dict[str, float]


def fit_result_model(
    features: Doubles, names: Sequence[str], labels: Ints, *, repeats: int, seed: int
) -> ResultModel:
    """Measure the grid search by nested, repeated cross-validation, then run it on all matches."""
    # numba is slow to import, which a line-up alone need not wait for.
    from backcourt_offline.teamwork.forest import Forest, Settings, grow_forest

    classes, everything = np.unique_inverse(labels).inverse_indices, np.ones(len(labels), bool)
    widths = sorted({isqrt(len(names)), max(int(MANY_FEATURES * len(names)), 1)})
    grid = [Settings(*each) for each in product(DEPTHS, widths)]

    def search(known: Flags, rng: np.random.Generator) -> tuple[Settings, Forest]:
        folds = _folds(classes, known, INNER_FOLDS, rng)

        def hits(settings: Settings) -> int:
            forests = (
                grow_forest(features, classes, known & ~fold, settings, rng) for fold in folds
            )
            return sum(
                _right(f.shares, classes)[fold].sum()
                for f, fold in zip(forests, folds, strict=True)
            )

        best = max(grid, key=hits)
        return best, grow_forest(features, classes, known, best, rng)

    def accuracies(fold: Flags, rng: np.random.Generator) -> tuple[float, float]:
        commonest = np.bincount(classes[~fold]).argmax()
        right = _right(search(~fold, rng)[1].shares, classes)
        return right[fold].mean(), (classes[fold] == commonest).mean()

    rng = np.random.default_rng(seed)
    held_out = [fold for _ in range(repeats) for fold in _folds(classes, everything, FOLDS, rng)]
    trials = zip(held_out, rng.spawn(len(held_out)), strict=True)
    forest, guess = np.transpose(list(on_all_cores(lambda trial: accuracies(*trial), trials)))
    settings, final = search(everything, rng)
    # Folds share their training matches, so the plain error would be too small: Nadeau and Bengio.
    gain = forest - guess
    error = float(np.sqrt(gain.var(ddof=1) * (1 / len(gain) + 1 / (FOLDS - 1))))
    shares = zip(names, final.importance.round(4).tolist(), strict=True)
    return ResultModel(
        matches=len(labels),
        repeats=repeats,
        accuracy=round(float(forest.mean()), 4),
        baseline=round(float(guess.mean()), 4),
        standard_error=round(error, 4),
        beats_baseline=bool(gain.mean() > error * stdtrit(len(gain) - 1, 1 - SIGNIFICANCE)),
        parameters=settings._asdict(),
        importance=dict(sorted(shares, key=lambda share: -share[1])),
    )


def _folds(classes: Ints, among: Flags, count: int, rng: np.random.Generator) -> list[Flags]:
    """Deal the rows out at random, class by class, so that every fold has the same mix."""
    rows = rng.permutation(np.flatnonzero(among))
    rows = rows[classes[rows].argsort(kind="stable")]
    return [np.isin(np.arange(len(among)), rows[fold::count]) for fold in range(count)]


def _right(shares: Doubles, classes: Ints) -> Flags:
    return np.asarray(shares.argmax(axis=1) == classes)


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
