"""From figures in real units to the space in which athletes are clustered."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Doubles, Ints
from backcourt_models.errors import InputError

STRICT_CORRELATION = 0.8
LOOSE_CORRELATION = 0.9
"""Of features that correlate more, the one that best stands for the whole table is kept. The paper
gives neither threshold, only that its third preparation keeps more features than its first."""
LEAST_COMPONENTS = 2
GRID = 2.0**-26
"""Scaled values are rounded to this, so that another unit's rounding errors break no ties."""


@dataclass(frozen=True, eq=False)
class Space:
    """A fitted preparation. A new athlete goes through the very steps that the table did."""

    fill: Doubles
    origin: Doubles
    unit: Doubles
    kept: Ints
    """The features that count."""
    axes: Doubles | None = None
    """Principal components, shaped (kept, components)."""

    def place(self, values: Doubles) -> Doubles:
        """Turn rows of figures, NaN where missing, into points."""
        scaled = (np.where(np.isnan(values), self.fill, values) - self.origin) / self.unit
        points: Doubles = np.round(scaled[:, self.kept] / GRID) * GRID
        return np.ascontiguousarray(points if self.axes is None else points @ self.axes)


def standardised(values: Doubles) -> Space:
    """Every feature in standard deviations from its mean, and missing values at the mean."""
    mean = np.nanmean(values, axis=0)
    return Space(mean, mean, np.nanstd(values, axis=0), np.arange(len(mean)))


def principal_axes(points: Doubles) -> tuple[Doubles, Doubles]:
    """Return the directions in which points vary, as columns, and the variance along each."""
    _, spread, axes = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    real = spread > spread[0] * 1e-6
    axes = axes[real]
    signs = np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])
    return axes.T * signs, spread[real] ** 2 / len(points)


def _filtered(values: Doubles, *, zero_fill: bool, limit: float) -> Space:
    fill = np.zeros(values.shape[1]) if zero_fill else np.nanmean(values, axis=0)
    filled = np.where(np.isnan(values), fill, values)
    correlation = np.abs(np.atleast_2d(np.corrcoef(filled, rowvar=False))).round(9)
    kept: list[int] = []
    for feature in np.argsort(-correlation.sum(axis=1).round(7), kind="stable").tolist():
        if not (correlation[feature, kept] > limit).any():
            kept.append(feature)
    return Space(fill, filled.min(axis=0), np.ptp(filled, axis=0), np.sort(kept))


def _components(values: Doubles, *, scale_first: bool) -> Space:
    """Keep the components that say more than an average feature does (Kaiser's rule)."""
    plain = standardised(values)
    unit = plain.unit if scale_first else np.full_like(plain.unit, plain.unit.max())
    axes, variances = principal_axes(
        Space(plain.fill, plain.origin, unit, plain.kept).place(values)
    )
    count = max(LEAST_COMPONENTS, int((variances > variances.sum() / len(unit)).sum()))
    whitened = (axes / np.sqrt(variances))[:, :count]
    return Space(plain.fill, plain.origin, unit, plain.kept, whitened)


def _mean_scaled(values: Doubles) -> Space:
    if (values < 0).any():
        raise InputError(
            "mean scaling needs features without negative values: choose other features or "
            "another preparation"
        )
    mean = np.nanmean(values, axis=0)
    return Space(mean, np.zeros_like(mean), mean, np.arange(len(mean)))


class Preparation(NamedTuple):
    """A way to fit a space to figures in which every feature varies."""

    steps: str
    fit: Callable[[Doubles], Space]


PREPARATIONS = {
    "min-max": Preparation(
        f"mean fill, correlation filter at {STRICT_CORRELATION}, min-max scaling",
        partial(_filtered, zero_fill=False, limit=STRICT_CORRELATION),
    ),
    "pca": Preparation(
        "mean fill, PCA of the standardised features, standard scaling",
        partial(_components, scale_first=True),
    ),
    "zero-fill": Preparation(
        f"zero fill, correlation filter at {LOOSE_CORRELATION}, min-max scaling",
        partial(_filtered, zero_fill=True, limit=LOOSE_CORRELATION),
    ),
    "pca-unscaled": Preparation(
        "mean fill, PCA in the table's own units, standard scaling",
        partial(_components, scale_first=False),
    ),
    "mean-scaled": Preparation("mean fill, each feature divided by its mean", _mean_scaled),
}
COMPARED_PREPARATIONS = ("min-max", "pca", "zero-fill")
