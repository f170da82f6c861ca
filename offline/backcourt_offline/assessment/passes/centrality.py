"""How central each player is in a team's pass network."""

from collections.abc import Iterable
from typing import NamedTuple

import networkx as nx
import numpy as np

from backcourt_models.messages import Edge

DAMPING = 0.85
"""PageRank's usual chance that the ball follows a link."""


class Centrality(NamedTuple):
    """One player's measures, each from 0 to 1."""

    pagerank: float
    """The share of the time that he has a ball which is passed on in proportion to value."""
    betweenness: float
    """His share of the shortest paths between the other players."""
    closeness: float
    """The mean of 1 / distance from him to each other player."""


def centralities(players: Iterable[str], edges: Iterable[Edge]) -> dict[str, Centrality]:
    """Measure each player. A link's length is the strongest link's value divided by its own."""
    links = [edge for edge in edges if edge.value > 0]
    strongest = max((edge.value for edge in links), default=0)
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(players)
    for edge in links:
        graph.add_edge(edge.passer, edge.receiver, weight=edge.value, length=strongest / edge.value)
    # PageRank is this chain's stationary distribution. nx.pagerank would import SciPy for it,
    # which takes longer than all the rest of `backcourt passes`.
    chain, count = nx.google_matrix(graph, DAMPING), len(graph)
    ranks = np.linalg.solve(np.eye(count) - chain.T + 1, np.ones(count))
    between = nx.betweenness_centrality(graph, weight="length")
    near = nx.harmonic_centrality(graph.reverse(), distance="length")
    return {
        player: Centrality(rank, between[player], near[player] / max(count - 1, 1))
        for player, rank in zip(graph, ranks.tolist(), strict=True)
    }
