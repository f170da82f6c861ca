"""Twelve figures of a duel, taken at and between its moments."""

from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Doubles
from backcourt_offline.assessment.duels.duel import STEP_S, Duel, Kinematics

RUN_UP = 20
"""Steps before t2, and after t3, over which a speed or a cut is averaged: 0.4 s."""
INSTANT = 2
"""Steps either side of a moment that count as "at" it: 0.04 s."""


class Feature(NamedTuple):
    """A figure, and a coach's words for its low and high ends."""

    key: str
    label: str
    unit: str
    low: str
    high: str


FEATURES = (
    Feature("approach_speed", "Approach speed", "m/s", "slow approach", "fast approach"),
    Feature("acceleration", "Acceleration in the confrontation", "m/s²", "eases off", "drives on"),
    Feature("speed_gap", "Largest speed difference", "m/s", "matched for speed", "big speed gap"),
    Feature("burst", "Acceleration at the break", "m/s²", "no burst", "bursts away"),
    Feature("break_speed", "Speed at the break", "m/s", "slow break", "fast break-away"),
    Feature("cut", "Sideways acceleration", "m/s²", "shallow cut", "sharp cut"),
    Feature("duration", "Length of the confrontation", "s", "breaks at once", "waits to break"),
    Feature("placing_distance", "Distance at the braking", "m", "met closely", "met from afar"),
    Feature("break_distance", "Distance at the break", "m", "breaks close in", "breaks early"),
    Feature(
        "defender_approach",
        "Defender's approach speed",
        "m/s",
        "defender waits",
        "defender on the move",
    ),
    Feature(
        "defender_braking", "Defender's braking", "m/s²", "defender holds on", "defender gives way"
    ),
    Feature(
        "defender_speed", "Defender's speed at the break", "m/s", "defender set", "defender running"
    ),
)


def measure(
    duel: Duel, attacker: Kinematics, defender: Kinematics, t2: int, t3: int
) -> dict[str, float]:
    """Return each feature by its key. `t2` and `t3` are steps."""
    before = slice(max(t2 - RUN_UP, 0), t2 + 1)
    between = slice(t2, t3 + 1)
    at_break = slice(max(t3 - INSTANT, 0), t3 + INSTANT + 1)
    distance: Doubles = np.abs(duel.attacker_path - duel.defender_path)
    values = {
        "approach_speed": attacker.speed[before].mean(),
        "acceleration": attacker.acceleration[between].mean(),
        "speed_gap": np.abs(attacker.speed - defender.speed)[between].max(),
        "burst": attacker.acceleration[at_break].mean(),
        "break_speed": attacker.speed[at_break].mean(),
        "cut": abs(attacker.lateral[t3 : t3 + RUN_UP].mean()),
        "duration": (t3 - t2) * STEP_S,
        "placing_distance": distance[t2],
        "break_distance": distance[t3],
        "defender_approach": defender.speed[before].mean(),
        "defender_braking": defender.retreat[between].mean(),
        "defender_speed": defender.speed[at_break].mean(),
    }
    return {key: float(value) for key, value in values.items()}
