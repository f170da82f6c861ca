"""What coincidence looks like: moves spliced together from unrelated attacks.

A splice starts with the finish of one move and, going back in time, changes a few times to another
move that looked alike at that instant. It keeps the habits of the play, such as where players
stand and who tends to pass to whom, and loses whatever was planned from start to finish.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Floats, Ints
from backcourt_models.cores import on_all_cores
from backcourt_models.shape import INSTANTS_AGO_S, TRACE_AGO_S, ShapeDistance, gaps, mirrored
from backcourt_offline.training.many_gaps import many_gaps

PIECES = 4
"""Moves in a splice. Each gives an equal share of what the distance weighs."""
OWN_PIECES = 1
"""A splice with more pieces from a group's own moves is a copy of it, and no coincidence."""
ALIKE = 0.05
"""A splice changes to one of this share of the moves, the most alike at that instant."""
FEWEST_ALIKE = 8
"""With fewer to choose from, a small set's splices would mostly copy its moves."""
SPLICES_PER_MOVE = 8
MAX_SPLICES = 12_000
"""Twice the most moves that are searched for groups, and 260 MB of views."""
COINCIDENCES = 2
"""A group's chance radius holds this many splices for every set as large as the real one."""
LEAST_SHARE = 0.005
"""It also holds at least this share of them, so that more data does not ask for tighter play."""
LEAST_DISTANCE = 0.01
"""A tenth of the grid that places are rounded to. It keeps ratios finite for identical moves."""
JOINED_AT_ONCE = 256
"""Splices in one job, which holds their distances to all moves."""


class Splices(NamedTuple):
    """Moves that never happened."""

    views: Floats
    donors: Ints
    """Shape (splices, PIECES): the real moves that each was made of."""
    moves: int
    """How many real moves there are."""
    widest: float
    """No group is tested against a wider radius: where moves are rare, any few would pass."""

    def foreign_to(self, members: Ints) -> Ints:
        """The splices that are not mostly a group's own moves, and so may testify against it."""
        return np.flatnonzero(np.isin(self.donors, members).sum(axis=1) <= OWN_PIECES)

    def radii(self, centres: Floats, memberships: Sequence[Ints]) -> list[float]:
        """For each group, the distance from its centre at which coincidences begin."""
        share = max(COINCIDENCES / self.moves, LEAST_SHARE)
        radii = []
        for members, apart in zip(memberships, many_gaps(self.views, centres).T, strict=True):
            foreign = apart[self.foreign_to(members)]
            radii.append(float(np.quantile(foreign, share)) if len(foreign) else 0.0)
        return [max(radius, LEAST_DISTANCE) for radius in radii]


def splice(traces: Floats, distance: ShapeDistance, widest: float) -> Splices:
    """Make splices of the moves. The same moves always give the same splices.

    `widest` is a share of the scatter: all moves' root-mean-square distance from their mean.
    """
    rng = np.random.default_rng(0)
    pool = np.concatenate([traces, mirrored(traces)])
    count = min(SPLICES_PER_MOVE * len(traces), MAX_SPLICES)
    alike = min(max(round(ALIKE * len(pool)), FEWEST_ALIKE), len(pool) - 1)
    donors = [np.resize(rng.permutation(len(traces)), count)]
    made = pool[donors[0]]
    for ago in _joints(traces, distance):
        row, instant = (abs(times - ago).argmin() for times in (TRACE_AGO_S, INSTANTS_AGO_S))
        states = pool[:, row, distance.channels] * distance.scales[instant]
        ranks = rng.integers(1, alike + 1, count)
        following = _neighbours(states, donors[-1], ranks, alike)
        donors.append(following)
        made[:, :row] = pool[following, :row]
    scatter = float(np.sqrt(distance.plain_views(pool).var(axis=0).sum()))
    sources = np.stack(donors, axis=1) % len(traces)
    return Splices(distance.views(made), sources, len(traces), widest * scatter)


def _neighbours(states: Floats, of: Ints, ranks: Ints, alike: int) -> Ints:
    """For each of some states, the one that is so many places from it, up to `alike`."""

    def find(first: int) -> Ints:
        part = slice(first, first + JOINED_AT_ONCE)
        apart = gaps(states[of[part], None], states)
        closest = np.argpartition(apart, alike, axis=1)[:, : alike + 1]
        order = np.take_along_axis(apart, closest, axis=1).argsort(axis=1)
        rows = np.arange(len(apart))
        return np.asarray(closest[rows, order[rows, ranks[part]]])

    return np.concatenate([*on_all_cores(find, range(0, len(of), JOINED_AT_ONCE))])


def _joints(traces: Floats, distance: ShapeDistance) -> list[float]:
    """Seconds before the release that divide the moves' variance into equal pieces."""
    views = distance.plain_views(traces).reshape(len(traces), len(INSTANTS_AGO_S), -1)
    variance = views.var(axis=0).sum(axis=1)[::-1]
    behind = variance.cumsum() - variance / 2
    shares = np.arange(1, PIECES) / PIECES
    return list(np.interp(shares * variance.sum(), behind, INSTANTS_AGO_S[::-1]))
