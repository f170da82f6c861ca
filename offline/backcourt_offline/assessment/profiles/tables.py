"""A profile's tables and sentences, which the terminal, the pages and the spreadsheet share."""

import numpy as np

from backcourt_models.tactics.silhouette import NOISE
from backcourt_offline.assessment.profiles.profile import Assignment, Profile, format_value
from backcourt_offline.names import listed
from backcourt_offline.reports.cells import Rows

HOW_TO_COMPARE = (
    "The three indices are measured in each preparation's own space, so they compare only within "
    "it; Davies-Bouldin is better when lower. The recommendation goes by the common silhouette, "
    "measured for all in the standardised features."
)


def notes(profile: Profile) -> list[str]:
    """What was left out or sampled, in the comparison and in this candidate."""
    found, kept = profile.comparison.notes, profile.prepared.space.kept
    if dropped := [name for at, name in enumerate(profile.athletes.features) if at not in kept]:
        found.append(f"Described but not clustered, as they follow another: {listed(dropped)}.")
    if profile.candidate.unplaced:
        alone = np.flatnonzero(profile.candidate.labels == NOISE)
        found.append(f"In no cluster: {listed(profile.athletes.names[row] for row in alone)}.")
    return found


def comparison_table(profile: Profile) -> Rows:
    """One row for each candidate."""
    best = profile.comparison.recommended
    columns = ("Preparation", "Algorithm", "k", "Left out", "Silhouette")
    rows = [
        (
            *(c.preparation, c.algorithm, len(c.sizes), c.unplaced),
            *(c.indices or (None, None, None)),
            c.common_silhouette if c.indices else None,
            c.objection or ("★ recommended" if c is best else ""),
        )
        for c in profile.comparison.candidates
    ]
    return Rows((*columns, "Calinski-Harabasz", "Davies-Bouldin", "Common", "Remark"), rows)


def cluster_table(profile: Profile) -> Rows:
    """Each cluster in words."""
    rows = [
        (c.number, len(c.members), c.description, ", ".join(c.members[:3]))
        for c in profile.clusters
    ]
    return Rows(("Cluster", "Size", "Description", "Most typical"), rows)


def centre_table(profile: Profile) -> Rows:
    """Each feature at each cluster's centre, beside everyone's mean."""
    rows = [
        (feature, *(format_value(c.centre[feature]) for c in profile.clusters), format_value(mean))
        for feature, mean in zip(profile.athletes.features, profile.mean, strict=True)
    ]
    return Rows(("Feature", *(f"Cluster {c.number}" for c in profile.clusters), "All"), rows)


def athlete_table(profile: Profile) -> Rows:
    """Everyone's cluster and figures, in the order of the source."""
    athletes = profile.athletes
    types: dict[int, tuple[int | None, str | None]] = {NOISE: (None, None)}
    types |= {c.number - 1: (c.number, c.title) for c in profile.clusters}
    cells = zip(athletes.names, profile.candidate.labels, athletes.values.tolist(), strict=True)
    rows = [(name, *types[label], *values) for name, label, values in cells]
    ours = (
        name + " (found)" * (name in athletes.features) for name in ("athlete", "cluster", "type")
    )
    return Rows((*ours, *athletes.features), rows)


def assignment_table(profile: Profile, assignment: Assignment) -> Rows:
    """The new athlete's values beside the centre's, and the share of athletes with lower ones."""
    (title, centre), rows = profile.reference(assignment), []
    for feature, value in assignment.values.items():
        column = profile.athletes.values[:, profile.athletes.column(feature)]
        above = (column < value).sum() / (~np.isnan(column)).sum()
        rows.append(
            (feature, format_value(value), format_value(centre[feature]), f"{above:.0%} of all")
        )
    return Rows(("Feature", "New athlete", title, "Higher than"), rows)


def assignment_title(profile: Profile, assignment: Assignment) -> str:
    """The new athlete's cluster in one line."""
    if assignment.cluster is None:
        return "The new athlete is in no cluster"
    title = profile.clusters[assignment.cluster - 1].title
    return f"The new athlete is in cluster {assignment.cluster}: {title[0].lower()}{title[1:]}"
