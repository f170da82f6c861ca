"""A catalogue made ready for new moves: one class for each distance, with one call."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from backcourt_models.arrays import Floats, Ints
from backcourt_models.catalogue import Catalogue
from backcourt_models.distance import PaperDistance, PaperIndex
from backcourt_models.messages import Flank, Side
from backcourt_models.move import Move
from backcourt_models.move_codec import PackedMove, unpack_move
from backcourt_models.neighbours import NeighbourSearch
from backcourt_models.rules import Assignment, ReachRule, SilhouetteRule
from backcourt_models.shape import ShapeDistance, traces_of
from backcourt_models.sport import Sport

BATCH = 1024
"""Moves unpacked at once, which keeps a season's model from needing a gigabyte to load."""


class Examination(NamedTuple):
    """What the distance and the rule say of a move, before any name is put to it."""

    assignment: Assignment
    flank: Flank | None
    nearest: Ints
    """Indices into the catalogue's moves, closest first."""
    distances: Floats


class PaperRecogniser(NamedTuple):
    """Measures a move against every training move."""

    moves: PaperIndex
    labels: Ints
    rule: SilhouetteRule

    def examine(self, move: Move, neighbours: int) -> Examination:
        distances = self.moves.distances_to(move)
        last = min(neighbours, len(distances)) - 1
        close = np.flatnonzero(distances <= np.partition(distances, last)[last])
        close = close[distances[close].argsort(kind="stable")[:neighbours]]
        close = close[np.isfinite(distances[close])]
        return Examination(self.rule.assign(distances, self.labels), None, close, distances[close])


class ShapeRecogniser(NamedTuple):
    """Measures a move's views against the tactics' centres, and searches the training moves."""

    search: NeighbourSearch
    distance: ShapeDistance
    rule: ReachRule
    sport: Sport
    side: Side

    def examine(self, move: Move, neighbours: int) -> Examination:
        views = self.distance.views(traces_of([move], self.sport, self.side))[0]
        assignment = self.rule.assign(views)
        flank: Flank | None = None
        if assignment.view is not None:
            # Centres finish on the attackers' left, which is the defenders' right.
            left = self.distance.is_mirrored(assignment.view) == (self.side == "defence")
            flank = "left" if left else "right"
        return Examination(assignment, flank, *self.search.nearest(views, neighbours))


Recogniser: TypeAlias = PaperRecogniser | ShapeRecogniser


def recogniser_for(
    catalogue: Catalogue, moves: Sequence[PackedMove], sport: Sport, side: Side
) -> Recogniser:
    """Lay out those of a model's moves that a catalogue was trained on."""
    distance, rule = catalogue.distance, catalogue.rule

    def unpacked(indices: Sequence[int]) -> list[Move]:
        return [unpack_move(moves[index]) for index in indices]

    if isinstance(distance, PaperDistance):
        assert isinstance(rule, SilhouetteRule), "the catalogue has checked"
        index = distance.index(unpacked(catalogue.moves), sport, side)
        return PaperRecogniser(index, np.array(catalogue.labels, np.int64), rule)
    assert isinstance(rule, ReachRule), "the catalogue has checked"
    views = [
        distance.plain_views(traces_of(unpacked(catalogue.moves[first:][:BATCH]), sport, side))
        for first in range(0, len(catalogue.moves), BATCH)
    ]
    return ShapeRecogniser(NeighbourSearch(np.concatenate(views)), distance, rule, sport, side)
