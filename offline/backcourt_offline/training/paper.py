"""The published method (Schwenkreis 2022): three algorithms swept, and the best one kept."""

from collections.abc import Callable, Sequence

import numpy as np

from backcourt_models.errors import TrainingError
from backcourt_models.messages import Side
from backcourt_models.move import Move
from backcourt_models.sport import Sport
from backcourt_models.tactics.paper_distance import PaperIndex, paper_tracks
from backcourt_offline.training.som import som_candidates
from backcourt_offline.training.sweep import Candidate, Clusters, Progress, sweep
from backcourt_offline.training.trees import dbscan_candidates, linkage_candidates

MAX_MOVES = 10_000
"""About 100 handball matches. The method holds 16 bytes for each pair of moves: 1.6 GB here."""


def paper_method(moves: Sequence[Move], sport: Sport, side: Side, progress: Progress) -> Clusters:
    """Cluster one side. Of equally good results, the first tried is kept."""
    if len(moves) > MAX_MOVES:
        raise TrainingError(
            f"{len(moves):,} moves are too many for the paper's method, whose memory grows with "
            f"their square: train on fewer matches, with at most {MAX_MOVES:,} moves"
        )
    progress("distances", 0, 1)
    distances = PaperIndex(moves, sport, side).pairwise()
    progress("distances", 1, 1)
    algorithms: dict[str, Callable[[], list[Candidate]]] = {
        "DBSCAN": lambda: dbscan_candidates(distances),
        "complete linkage": lambda: linkage_candidates(distances),
        "self-organising map": lambda: som_candidates(
            np.stack([paper_tracks(move, sport, side) for move in moves])
        ),
    }
    results = [sweep(name, listed(), distances, progress) for name, listed in algorithms.items()]
    winner, clustering = max(results, key=lambda result: result[1].weighted_silhouette)
    sweeps = tuple(tried for tried, _ in results)
    chosen = winner.algorithm if clustering.clusters else None
    clustering = clustering.largest_first()
    medoids = [
        int(members[distances[np.ix_(members, members)].sum(axis=1).argmin()])
        for members in clustering.members
    ]
    return Clusters(clustering, medoids, sweeps, chosen)
