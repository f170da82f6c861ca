"""Pair a scout's shot events with the shots in the positions, and learn how late the scout is."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from scipy.optimize import linear_sum_assignment

from backcourt_models.arrays import Doubles

FARTHEST_MS = 41_000
"""A scout's clock is up to 35 s off either way, and each event a few seconds more."""
USUAL_LAG_MS = 4000
"""The middle of the 2 to 7 s that most Bundesliga matches show."""
JITTER_MS = 2000
"""How much one event's lag differs from its neighbours'."""
RECENT = 8
"""Events that vote on the lag,"""
FADING = 0.75
"""each with this share of the next one's weight: after three, a change of clock has won."""

# Costs of a pair, in squared units of jitter.
FAR = 9.0
"""The most that time alone costs, so that the right player at a strange time still pairs."""
OTHER_PLAYER = 7.0
HIDDEN = 1.5
"""Against a shot that clients were not shown, such as one outside the periods."""
RECOVERED = 10.0
"""A shot that was only found by looking for it gives way to any that the player is seen to take."""
UNPAIRED = 13.0


class Sighting(Struct, frozen=True, gc=False):
    """A shot as either source has it. What a scout left out is None."""

    t_ms: int
    team: str | None
    player: str | None
    hidden: bool = False
    recovered: bool = False


def _possible(event: Sighting, shot: Sighting) -> bool:
    return abs(event.t_ms - shot.t_ms) <= FARTHEST_MS and event.team in (None, shot.team)


def lag_of(events: Sequence[Sighting], shots: Sequence[Sighting]) -> tuple[int | None, int]:
    """The scout's present lag, and how many of the events, given oldest first, agree on it.

    Each event votes for its distance to every shot by its player. The vote does not depend on
    earlier pairings, so one wrong pair cannot lead to the next.
    """
    seen = [shot for shot in shots if not shot.recovered]
    ballots = [
        ballot
        for event in events[-RECENT:]
        if (
            ballot := [
                event.t_ms - shot.t_ms
                for shot in seen
                if event.player in (None, shot.player) and _possible(event, shot)
            ]
        )
    ]

    if not ballots:
        return None, 0

    def support(lag: int) -> float:
        votes = 0.0
        for ballot in ballots:
            gap = ballot[0] - lag if len(ballot) == 1 else min([abs(own - lag) for own in ballot])
            votes = FADING * votes + math.exp(gap * gap / (-2 * JITTER_MS**2))
        return votes - abs(lag - USUAL_LAG_MS) / FARTHEST_MS / 10

    best = max([lag for ballot in ballots for lag in ballot], key=support)
    nearest = (min(ballot, key=lambda lag: abs(lag - best)) for ballot in ballots)
    agreeing = sorted(lag for lag in nearest if abs(lag - best) <= 2 * JITTER_MS)
    return agreeing[(len(agreeing) - 1) // 2], len(agreeing)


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
            if not _possible(event, shot):
                continue
            late_ms = event.t_ms - shot.t_ms
            off = ((late_ms - (USUAL_LAG_MS if lag_ms is None else lag_ms)) / JITTER_MS) ** 2
            cost[row, column] = (
                (RECOVERED if shot.recovered else min(off, FAR) + HIDDEN * shot.hidden)
                + off / 1000
                + OTHER_PLAYER * (event.player not in (None, shot.player))
                + (OTHER_PLAYER if event.player is None and lag_ms is not None else 0)
            )
    rows, columns = linear_sum_assignment(cost)
    return {r: c for r, c in zip(rows.tolist(), columns.tolist(), strict=True) if c < len(shots)}
