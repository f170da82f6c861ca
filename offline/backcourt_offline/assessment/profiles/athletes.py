"""A table of athletes, and the choice of what in it to cluster."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from backcourt_models.arrays import Doubles
from backcourt_models.errors import InputError
from backcourt_offline.names import choose, listed

LEAST_ATHLETES = 3
MAX_ATHLETES = 500_000
MAX_FEATURES = 500
LARGEST_VALUE = 1e100
"""The limit for a value, since the squares of larger ones overflow."""
STRAY_ZERO_SD = 4.0
"""A zero this many standard deviations from a column's other values may mean "not measured"."""


@dataclass(frozen=True, eq=False)
class Athletes:
    """One row for each athlete, and one column for each figure, in its own unit."""

    source: str
    names: tuple[str, ...]
    features: tuple[str, ...]
    values: Doubles
    """Shape (athletes, features). NaN is missing."""
    optional: tuple[str, ...] = ()
    """Features that are clustered only when asked for, such as a shirt number."""
    notes: tuple[str, ...] = ()
    """What was left out or looks doubtful, in sentences."""
    selected: bool = False
    """Whether the table came from `select`, so that every feature varies."""

    @property
    def usual_features(self) -> list[str]:
        """What is clustered unless others are chosen."""
        return [feature for feature in self.features if feature not in self.optional]

    def column(self, name: str) -> int:
        """Find a feature, in any letter case. Raises InputError if there is none."""
        return self.features.index(choose("feature", name, self.features))

    def select(
        self,
        features: Sequence[str] = (),
        *,
        zero_is_missing: Sequence[str] = (),
        drop_incomplete: bool = False,
    ) -> Athletes:
        """Keep what can be clustered. Raises InputError if that is too little, or too much."""
        values, notes = self.values.copy(), list(self.notes)
        for column in map(self.column, zero_is_missing):
            values[values[:, column] == 0, column] = np.nan
        columns = list(dict.fromkeys(map(self.column, features or self.usual_features)))
        if self.optional and not features:
            notes.append(f"Not clustered unless chosen: {listed(self.optional)}.")
        self._check_limits(values[:, columns])

        known = ~np.isnan(values[:, [c for c in columns if _varies(values[:, c])] or columns])
        rows = known.all(axis=1) if drop_incomplete else known.any(axis=1)
        if not rows.all():
            left_out = listed(self.names[row] for row in np.flatnonzero(~rows))
            notes.append(f"Left out for missing values: {left_out}.")
        if columns and rows.sum() < LEAST_ATHLETES:
            raise InputError(
                f"{self.source}: clustering needs {LEAST_ATHLETES} athletes with "
                f"{'every value' if drop_incomplete else 'values'}, and there are {rows.sum()}"
            )
        varying = [column for column in columns if _varies(values[rows, column])]
        if not varying:
            raise InputError(f"{self.source}: no column of numbers differs between the athletes")
        is_unknown = np.isnan(values[rows]).all(axis=0)
        for why, unknown in ("the same for everyone", False), ("not known", True):
            left = [c for c in columns if c not in varying and is_unknown[c] == unknown]
            if left:
                notes.append(f"Left out as {why}: {listed(self.features[c] for c in left)}.")
        chosen = Athletes(
            self.source,
            tuple(self.names[row] for row in np.flatnonzero(rows)),
            tuple(self.features[column] for column in varying),
            values[rows][:, varying],
            selected=True,
        )
        return replace(chosen, notes=(*notes, *chosen._warnings()))

    def _check_limits(self, values: Doubles) -> None:
        if len(values) > MAX_ATHLETES or values.shape[1] > MAX_FEATURES:
            limit = f"{MAX_ATHLETES:,} athletes and {MAX_FEATURES} features"
            raise InputError(f"{self.source}: more than the limit of {limit}")
        if (np.abs(values) > LARGEST_VALUE).any():
            raise InputError(f"{self.source}: a value is beyond the limit of {LARGEST_VALUE:g}")

    def _warnings(self) -> Iterable[str]:
        if repeated := [name for name, rows in Counter(self.names).items() if rows > 1]:
            yield f"On several rows, each taken as an athlete of its own: {listed(repeated)}."
        gaps = zip(self.features, np.isnan(self.values).sum(axis=0), strict=True)
        if filled := [f"{feature} ({count})" for feature, count in gaps if count]:
            yield f"Missing values, which each preparation fills: {listed(filled)}."
        columns = zip(self.features, self.values.T, strict=True)
        if stray := [feature for feature, column in columns if _has_stray_zero(column)]:
            yield (
                f"A 0 lies far from all other values in {listed(stray)}. It was taken as "
                "measured; if it was not, have zeros count as missing there."
            )


def _varies(column: Doubles) -> bool:
    """Whether values differ by more than a spreadsheet's rounding errors."""
    known = column[~np.isnan(column)]
    return len(known) > 1 and bool(np.ptp(known) > 1e-12 * np.abs(known).max() + 1 / LARGEST_VALUE)


def _has_stray_zero(column: Doubles) -> bool:
    others = column[~np.isnan(column) & (column != 0)]
    if not (column == 0).any() or len(np.unique(others)) < LEAST_ATHLETES:
        return False
    return bool(np.abs(others).min() > STRAY_ZERO_SD * others.std())
