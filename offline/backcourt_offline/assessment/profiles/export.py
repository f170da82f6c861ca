"""A profile as JSON."""

from typing import Any

import msgspec

from backcourt_models.tactics.silhouette import NOISE
from backcourt_offline.assessment.profiles import tables
from backcourt_offline.assessment.profiles.comparison import Candidate
from backcourt_offline.assessment.profiles.point_set import Indices
from backcourt_offline.assessment.profiles.profile import Assignment, Profile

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
