"""One clustering as types of athlete: each in words, and the type of a newcomer."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from backcourt_models.arrays import Doubles
from backcourt_models.errors import InputError
from backcourt_models.tactics.silhouette import NOISE
from backcourt_offline.assessment.profiles.algorithms import REAL_CENTRES
from backcourt_offline.assessment.profiles.athletes import LARGEST_VALUE
from backcourt_offline.assessment.profiles.comparison import WELL_SEPARATED, Candidate, Comparison
from backcourt_offline.names import listed

MARKED_SD, STRONG_SD = 0.5, 1.25
"""How far a cluster's mean is from everyone's to be called high, and very high."""
MOST_TRAITS = 4
MOST_ALIKE = 3
NEIGHBOURS = 5
"""Similar athletes from whom a newcomer's missing values are estimated."""
VERDICTS = (
    (WELL_SEPARATED, "The clusters are well separated."),
    (0.25, "The clusters are recognisable, but they touch."),
    (-1.0, "The clusters overlap: read them as regions of one continuum, not as natural types."),
)
"""Each verdict with the least silhouette for it, after Kaufman and Rousseeuw's rule of thumb."""


@dataclass(frozen=True)
class Cluster:
    """A type of athlete."""

    number: int
    """Clusters are numbered from 1, the largest first."""
    title: str
    description: str
    centre: dict[str, float | None]
    """In real units: the members' mean, or with real centres that athlete's own figures."""
    members: tuple[str, ...]
    """The members' names, the most typical first."""


@dataclass(frozen=True)
class Assignment:
    """Where a new athlete belongs."""

    cluster: int | None
    """None where DBSCAN finds nobody near."""
    values: dict[str, float]
    most_alike: tuple[str, ...]
    notes: tuple[str, ...]


class Profile:
    """A comparison's recommended candidate, or another of them."""

    def __init__(self, comparison: Comparison, candidate: Candidate | None = None) -> None:
        self.comparison = comparison
        self.athletes = comparison.athletes
        self.candidate = candidate or comparison.recommended
        self.prepared = comparison.prepared[self.candidate.preparation]
        self.mean: Doubles = np.nanmean(self.athletes.values, axis=0)
        self.spread: Doubles = np.nanstd(self.athletes.values, axis=0)

    @cached_property
    def clusters(self) -> list[Cluster]:
        """The clusters, the largest first."""
        return [self._cluster(label) for label in range(len(self.candidate.sizes))]

    @property
    def verdict(self) -> str:
        """How far to trust the clusters."""
        if len(self.clusters) < 2:
            return f"There is {'one' if self.clusters else 'no'} cluster, so nothing is told apart."
        words = next(text for least, text in VERDICTS if self.candidate.common_silhouette >= least)
        objection = self.candidate.objection
        return f"Take care: this clustering {objection}." if objection else words

    def assign(self, values: Mapping[str, float]) -> Assignment:
        """Place a new athlete by figures in real units. Raises InputError for an unknown one."""
        athletes, space = self.athletes, self.prepared.space
        row = np.full(len(athletes.features), np.nan)
        for feature, value in values.items():
            if not abs(value) <= LARGEST_VALUE:
                raise InputError(f"{feature} cannot be {value}")
            row[athletes.column(feature)] = value
        known, features = ~np.isnan(row), np.array(athletes.features)
        if not known.any():
            raise InputError(f"a new athlete needs a value for at least one of {listed(features)}")
        point = space.place(self.completed(row)[None])
        label = int(self.candidate.rule.assign(point)[0])
        nearest = np.linalg.norm(self.prepared.points - point, axis=1).argsort(kind="stable")

        notes = []
        if len(absent := features[space.kept][~known[space.kept]]):
            notes.append(f"Not given, and taken from similar athletes: {listed(absent)}.")
        least, most = np.nanmin(athletes.values, axis=0), np.nanmax(athletes.values, axis=0)
        if len(beyond := features[(row < least) | (row > most)]):
            notes.append(f"Outside the table's range, so check the unit: {listed(beyond)}.")
        return Assignment(
            None if label == NOISE else label + 1,
            dict(zip(features[known].tolist(), row[known].tolist(), strict=True)),
            tuple(athletes.names[athlete] for athlete in nearest[:MOST_ALIKE]),
            tuple(notes),
        )

    def reference(self, assignment: Assignment) -> tuple[str, dict[str, float]]:
        """Return the name and values that a new athlete is compared with: his cluster's, or all."""
        overall = dict(zip(self.athletes.features, self.mean.tolist(), strict=True))
        if assignment.cluster is None:
            return "All athletes", overall
        centre = self.clusters[assignment.cluster - 1].centre
        known = {feature: value for feature, value in centre.items() if value is not None}
        return f"Cluster {assignment.cluster}", overall | known

    def completed(self, row: Doubles) -> Doubles:
        """Fill a row's gaps from the nearest athletes. The mean would make anyone average."""
        known, values = ~np.isnan(row), self.athletes.values
        filled = np.where(np.isnan(values), self.prepared.space.fill, values)
        apart = np.linalg.norm(((filled - row) / self.spread)[:, known], axis=1).round(9)
        donors = apart <= np.sort(apart)[:NEIGHBOURS].max()
        weights = 1 / (apart[donors] + 1e-12)  # so that one of the table is completed as he was
        return np.where(known, row, np.average(filled[donors], axis=0, weights=weights))

    def _cluster(self, label: int) -> Cluster:
        rows, rule = np.flatnonzero(self.candidate.labels == label), self.candidate.rule
        points, values = self.prepared.points[rows], self.athletes.values[rows]
        real = self.candidate.algorithm == REAL_CENTRES
        middle = rule.anchors[rule.labels == label] if real else points.mean(axis=0)
        order = np.linalg.norm(points - middle, axis=1).round(7).argsort(kind="stable")
        with np.errstate(invalid="ignore"):  # NaN where no member has the figure
            mean = np.nansum(values, axis=0) / (~np.isnan(values)).sum(axis=0)
        figures = [None if np.isnan(v) else float(v) for v in (values[order[0]] if real else mean)]
        return Cluster(
            label + 1,
            *self._words(mean),
            dict(zip(self.athletes.features, figures, strict=True)),
            tuple(self.athletes.names[row] for row in rows[order]),
        )

    def _words(self, mean: Doubles) -> tuple[str, str]:
        """A title and a sentence, from the features in which a cluster is furthest from all."""
        offsets = np.nan_to_num((mean - self.mean) / self.spread).round(9)
        traits: list[str] = []
        details: list[str] = []
        for column in np.argsort(-np.abs(offsets), kind="stable")[:MOST_TRAITS]:
            if (size := abs(offsets[column])) >= MARKED_SD:
                level = "high" if offsets[column] > 0 else "low"
                level = f"very {level}" if size >= STRONG_SD else level
                traits.append(f"{level} {self.athletes.features[column]}")
                against = f"{format_value(mean[column])} against {format_value(self.mean[column])}"
                details.append(f"{traits[-1]} ({against}{' overall' * (not details)})")
        if not traits:
            return "Near the average", "Near the average in every feature."
        title, sentence = ", ".join(traits[:2]), ", ".join(details) + "."
        return title[0].upper() + title[1:], sentence[0].upper() + sentence[1:]


def format_value(value: float | None) -> str:
    """Format a value with three digits or more, since a table may hold steps and nanograms."""
    if value is None:
        return "–"
    return f"{value:.0f}" if 100 <= abs(value) < 1e9 else f"{value:z.3g}"
