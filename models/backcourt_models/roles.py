"""Give each player of a move his slot, by the line-up or else by where he stands."""

from collections.abc import Sequence

import numpy as np

from backcourt_models.arrays import Floats
from backcourt_models.linear_assignment import linear_sum_assignment
from backcourt_models.messages import Side
from backcourt_models.sport import POSITIONS, Position, Sport

OPENING_FRAMES = 30
"""Roles show at the start of a move, before crossings have mixed the players."""
SECOND_PIVOT = (-3.0, 6.0)
"""The usual spot of a seventh attacker."""


def outfield_slots(
    tracks: Floats, positions: Sequence[Position | None], side: Side, sport: Sport
) -> list[int]:
    """Return a slot for each of `tracks`: (players, frames, 2), canonical, whole.

    A player takes his line-up position. Of two with one position, the one with the higher y in
    attack, or the lower in defence, keeps it, and the other takes the nearest free slot. Players
    without a position fill what is left by their distance to the sport's usual spots. A seventh
    attacker gets the keeper's slot.
    """
    slots: dict[int, int] = {}
    free = list(range(max(sport.outfield, len(tracks))))
    onward = 1 if side == "offence" else -1
    heights = tracks[:, 0, 1].tolist()
    nominal = {
        player: POSITIONS.index(position)
        for player in sorted(range(len(tracks)), key=lambda player: -onward * heights[player])
        if (position := positions[player]) and position != "GK" and sport.keeper
    }
    for player, slot in nominal.items():
        if slot in free:
            slots[player] = slot
            free.remove(slot)
    for player, slot in nominal.items():
        if player not in slots:
            slots[player] = min(free, key=lambda s: (abs(s - slot), onward * (slot - s)))
            free.remove(slots[player])

    if rest := [player for player in range(len(tracks)) if player not in slots]:
        usual = sport.attack_spots if side == "offence" else sport.defence_spots
        right, depth = np.array([*usual, SECOND_PIVOT])[free].T
        x, y = tracks[rest, :OPENING_FRAMES].mean(axis=1, dtype=float).T[..., None]
        cost = (x - (sport.length - depth)) ** 2 + (y - (sport.width / 2 - right)) ** 2
        for row, column in zip(*linear_sum_assignment(cost), strict=True):
            slots[rest[row]] = free[column]
    return [slots[player] for player in range(len(tracks))]
