"""Pair a scout's shot events with the shots in the positions, and learn how late the scout is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from backcourt_models.arrays import Doubles

FARTHEST_MS = 41_000
"""A scout's clock is up to 35 s off either way, and each event a few seconds more."""
USUAL_LAG_MS = 4000
"""The middle of the 2 to 7 s that most Bundesliga matches show."""
JITTER_MS = 2000
"""How much one event's lag differs from its neighbours'."""
RECENT = 7
"""Pairs from which the lag is taken: after four, a change of the scout's clock has won."""

# Costs of a pair, in squared units of jitter.
FAR = 9.0
"""The most that time alone costs, so that the right player at a strange time still pairs."""
OTHER_PLAYER = 7.0
HIDDEN = 1.5
"""Against a shot that clients were not shown, such as one outside the periods."""
UNPAIRED = 13.0


class Sighting(NamedTuple):
    """A shot as either source has it. What a scout left out is None."""

    t_ms: int
    team: str | None
    player: str | None
    hidden: bool = False


def lag_of(lags: Sequence[int]) -> int | None:
    """The scout's present lag from those of earlier pairs, oldest first."""
    recent = sorted(lags[-RECENT:])
    return recent[(len(recent) - 1) // 2] if recent else None


def pair(
    events: Sequence[Sighting], shots: Sequence[Sighting], lag_ms: int | None
) -> dict[int, int]:
    """Return the index of its shot for each event that has one.

    The cost grows with the square of the time between the two, less the lag. Among one player's
    shots, the cheapest pairing therefore keeps the order.
    """
    cost: Doubles = np.full((len(events), len(shots) + len(events)), np.inf)
    cost[:, len(shots) :] = UNPAIRED
    for row, event in enumerate(events):
        for column, shot in enumerate(shots):
            late_ms = event.t_ms - shot.t_ms
            if abs(late_ms) > FARTHEST_MS or event.team not in (None, shot.team):
                continue
            off = ((late_ms - (USUAL_LAG_MS if lag_ms is None else lag_ms)) / JITTER_MS) ** 2
            cost[row, column] = (
                min(off, FAR)
                + off / 1000
                + OTHER_PLAYER * (event.player not in (None, shot.player))
                + (OTHER_PLAYER if event.player is None and lag_ms is not None else 0)
                + HIDDEN * shot.hidden
            )
    rows, columns = linear_sum_assignment(cost)
    return {r: c for r, c in zip(rows.tolist(), columns.tolist(), strict=True) if c < len(shots)}
