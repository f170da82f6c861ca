"""A profile on standard output: as JSON, or as tables for people."""

from typing import Any

import msgspec

from backcourt_models.silhouette import NOISE
from backcourt_offline.names import counted, listed
from backcourt_offline.profiles import tables
from backcourt_offline.profiles.cloud import Indices
from backcourt_offline.profiles.comparison import Candidate
from backcourt_offline.profiles.profile import Assignment, Profile
from backcourt_offline.reports.terminal import Terminal

VERSION = 1


def profile_json(profile: Profile, assignment: Assignment | None = None) -> bytes:
    """Everything that the report shows, as one object. Clusters count from 1."""
    athletes, chosen = profile.athletes, _candidate(profile.candidate)
    rows = zip(athletes.names, chosen.pop("labels"), athletes.values.tolist(), strict=True)
    preparations = {
        name: {
            "features": [athletes.features[column] for column in prepared.space.kept],
            "dimensions": prepared.points.shape[1],
            "errors": prepared.errors,
            "elbow": prepared.elbow,
        }
        for name, prepared in profile.comparison.prepared.items()
    }
    document = {
        "format": "backcourt-profiles",
        "version": VERSION,
        "source": athletes.source,
        "features": athletes.features,
        "notes": tables.notes(profile),
        "chosen": chosen,
        "verdict": profile.verdict,
        "clusters": profile.clusters,
        "assignment": assignment,
        "preparations": preparations,
        "comparison": [_candidate(candidate) for candidate in profile.comparison.candidates],
        "athletes": [{"name": name, "cluster": at, "values": values} for name, at, values in rows],
    }
    return msgspec.json.encode(document)


def print_profile(profile: Profile, assignment: Assignment | None = None) -> None:
    """Print the comparison, the clusters and the new athlete's place."""
    out, athletes, chosen = Terminal(), profile.athletes, profile.candidate
    size = f"{len(athletes.names):,} athletes, {counted(len(athletes.features), 'feature')}"
    out.line(f"{athletes.source}: {size}", "bold")
    for note in tables.notes(profile):
        out.line(note)
    columns, rows = tables.comparison_table(profile)
    short = {"Silhouette": "Silh.", "Calinski-Harabasz": "C-H", "Davies-Bouldin": "D-B"}
    out.table([short.get(column, column) for column in columns], rows, digits=3)
    if len(rows) > 1:
        out.line(tables.HOW_TO_COMPARE, "dim")
        out.line()
    out.line(f"{chosen.algorithm} after {chosen.preparation}. {profile.verdict}", "bold")
    for cluster in profile.clusters:
        out.line()
        out.line(f"Cluster {cluster.number} ({len(cluster.members):,}): {cluster.title}", "bold")
        out.line(cluster.description)
        out.line(listed(cluster.members, 12), "dim")
    if assignment:
        out.line()
        out.line(tables.assignment_title(profile, assignment), "bold")
        for note in (f"Most alike: {listed(assignment.most_alike)}.", *assignment.notes):
            out.line(note)
        out.table(*tables.assignment_table(profile, assignment))


def _candidate(candidate: Candidate) -> dict[str, Any]:
    return {
        "preparation": candidate.preparation,
        "algorithm": candidate.algorithm,
        "settings": candidate.rule.settings,
        "fitted_on": candidate.rule.fitted_on,
        "k": len(candidate.sizes),
        "sizes": candidate.sizes,
        "unplaced": candidate.unplaced,
        **(candidate.indices._asdict() if candidate.indices else dict.fromkeys(Indices._fields)),
        "common_silhouette": candidate.common_silhouette,
        "objection": candidate.objection,
        "labels": [None if label == NOISE else label + 1 for label in candidate.labels.tolist()],
    }
