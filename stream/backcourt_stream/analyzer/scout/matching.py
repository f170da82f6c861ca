"""Pair a scout's shot events with the shots in the positions, and learn how late the scout is."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from backcourt_models.arrays import Doubles
from backcourt_models.linear_assignment import linear_sum_assignment
from backcourt_models.records import SCOUT_LAG_MS

USUAL_LAG_MS = 4000
"""The middle of the 2 to 7 s that most Bundesliga matches show."""
JITTER_MS = 2000
"""How much a steady scout's lag differs from one event to the next."""
RECENT = 8
"""The number of events that vote on the lag."""
FADING = 0.75
"""Each vote has this share of the next one's weight, so that a new lag wins after three events."""

# Costs of a pair, in squared units of jitter.
FAR = 9.0
"""The most that time alone costs, so that the right player at a strange time still pairs."""
ERRATIC = 3.0
"""What any time costs while the lag jumps from event to event. Player and order then decide."""
OTHER_PLAYER = 7.0
HIDDEN = 1.5
"""For a shot that clients were not shown, such as one outside the periods."""
RECOVERED = 10.0
"""A shot that was only found by searching gives way to any that the player is seen to take."""
UNPAIRED = 13.0
OVERDUE = 3.5
"""Taken off for an event whose shot cannot be yet to come. A newer one can wait for its own."""


class ShotSummary(Struct, frozen=True, gc=False):
    """A shot as either source has it. What a scout left out is None."""

    t_ms: int
    team: str | None
    player: str | None
    hidden: bool = False
    recovered: bool = False
    clock_ms: int | None = None
    overdue: bool = False


class Lag(NamedTuple):
    """How late the scout is at present, by a vote of the recent events."""

    ms: int | None
    agreeing: int
    voters: int


def _possible(event: ShotSummary, shot: ShotSummary) -> bool:
    return abs(event.t_ms - shot.t_ms) <= SCOUT_LAG_MS and event.team in (None, shot.team)


def lag_of(events: Sequence[ShotSummary], shots: Sequence[ShotSummary]) -> Lag:
    """Estimate the scout's present lag from events that are given oldest first.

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
        return Lag(None, 0, 0)

    def support(lag: int) -> float:
        votes = 0.0
        for ballot in ballots:
            gap = ballot[0] - lag if len(ballot) == 1 else min([abs(own - lag) for own in ballot])
            votes = FADING * votes + math.exp(gap * gap / (-2 * JITTER_MS**2))
        return votes - abs(lag - USUAL_LAG_MS) / SCOUT_LAG_MS / 10

    best = max([lag for ballot in ballots for lag in ballot], key=support)
    nearest = (min(ballot, key=lambda lag: abs(lag - best)) for ballot in ballots)
    agreeing = sorted(lag for lag in nearest if abs(lag - best) <= 2 * JITTER_MS)
    return Lag(agreeing[(len(agreeing) - 1) // 2], len(agreeing), len(ballots))


def pair(
    events: Sequence[ShotSummary], shots: Sequence[ShotSummary], lag_ms: int | None, *, steady: bool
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
            timing = min(off, FAR) if steady else ERRATIC
            cost[row, column] = (
                (RECOVERED if shot.recovered else timing + HIDDEN * shot.hidden)
                + off / 1000
                + OTHER_PLAYER * (event.player not in (None, shot.player))
                + (OTHER_PLAYER if event.player is None and lag_ms is not None else 0)
            )
        if event.overdue:
            cost[row, cost[row] < UNPAIRED] -= OVERDUE
    rows, columns = linear_sum_assignment(cost)
    pairs = {r: c for r, c in zip(rows.tolist(), columns.tolist(), strict=True) if c < len(shots)}
    return pairs | _in_clock_order(pairs, events, shots)


def _in_clock_order(
    pairs: dict[int, int], events: Sequence[ShotSummary], shots: Sequence[ShotSummary]
) -> dict[int, int]:
    """Reorder each player's pairs by the match clock, since a jumping lag can swap two events."""
    by_player = defaultdict(list)
    for row in pairs:
        if events[row].player is not None and events[row].clock_ms is not None:
            by_player[events[row].team, events[row].player].append(row)
    ordered: dict[int, int] = {}
    for rows in by_player.values():
        columns = sorted((pairs[row] for row in rows), key=lambda column: shots[column].t_ms)
        rows.sort(key=lambda row: (events[row].clock_ms, shots[pairs[row]].t_ms))
        if all(_possible(events[r], shots[c]) for r, c in zip(rows, columns, strict=True)):
            ordered.update(zip(rows, columns, strict=True))
    return ordered
