"""What a pass is worth: the formula of ICM 2020 team 2008495, and each sport's kinds of pass.

Places are metres from a corner, turned so that the team attacks towards high x.
"""

import math

from backcourt_models.sport import Sport

Place = tuple[float, float]

WEIGHTS: dict[str, dict[str, float]] = {
    "football": {
        "smart pass": 2.0,
        "cross": 1.5,
        "head pass": 1.1,
        "simple pass": 1.0,
        "high pass": 0.9,
        "hand pass": 0.6,
        "launch": 0.5,
    },
    "handball": {
        "kempa": 2.0,
        "pivot": 2.0,
        "outlet": 1.5,
        "wing": 1.5,
        "skip": 1.2,
        "hand-off": 1.1,
        "simple": 1.0,
        "build-up": 0.6,
    },
    "basketball": {
        "inside": 2.0,
        "outlet": 1.5,
        "kick-out": 1.5,
        "skip": 1.2,
        "hand-off": 1.1,
        "simple": 1.0,
        "build-up": 0.6,
    },
}
"""By sport and kind. Football's are the paper's; the others follow its scale."""

OUTLET_GAIN = 0.3
"""The share of the court's length that a pass from the own half gains to start a break."""
SKIP_ACROSS = 0.5
"""The share of the court's width that a pass crosses to leave out a station."""
HAND_OFF_M = 2.5
"""Players this close hand the ball over, as in a crossing."""
KEMPA_M = 5.0
"""From the goal: a metre inside the goal area, a ball can only be caught in the air."""
PIVOT_M = 7.5
"""From the goal: between the 6 m line and the defenders in front of it."""
INWARD_M = 1.5
"""How much nearer the goal a pass must end to have gone in to the pivot, not along the line."""
WING_DEPTH_M, WING_WIDTH_M = 6.0, 3.5
"""The wing's corner, from the goal line and from the side line."""
PAINT_M, PERIMETER_M = 3.0, 6.0
"""From the hoop: where lay-ups start, and a step inside the three-point line."""


def pressure(distance: float) -> float:
    """The defence's pressure at a distance from its goal line, as a share of the court's length."""
    inside = 0.0 if distance < 0 else 1.0 if distance > 1 else distance
    return 1 - 0.5 * math.tan(11 / 6 * (inside - 0.6))


def pass_value(origin: float, destination: float, weight: float = 1.0) -> float:
    """A pass's value, to four decimals, from the two distances that `pressure` takes."""
    return round(weight * (0.3 * pressure(origin) + 0.7 * pressure(destination)) * 1e4) / 1e4


def pass_kind(origin: Place, destination: Place, sport: Sport) -> str:
    """Name a tracked pass by where it starts and ends. The first rule that fits decides."""
    (x, y), (to_x, to_y) = origin, destination
    if x < sport.length / 2 and to_x - x >= OUTLET_GAIN * sport.length:
        return "outlet"
    if to_x < sport.length / 2:
        return "build-up"
    before, after = _to_target(x, y, sport), _to_target(to_x, to_y, sport)
    if sport.keeper:
        if after < KEMPA_M:
            return "kempa"
        if to_x > sport.length - WING_DEPTH_M and min(to_y, sport.width - to_y) < WING_WIDTH_M:
            return "wing"
        if after < PIVOT_M and before - after > INWARD_M:
            return "pivot"
    elif after < PAINT_M <= before:
        return "inside"
    elif before < PAINT_M and after > PERIMETER_M:
        return "kick-out"
    if abs(to_y - y) >= SKIP_ACROSS * sport.width:
        return "skip"
    return "hand-off" if math.hypot(to_x - x, to_y - y) < HAND_OFF_M else "simple"


def _to_target(x: float, y: float, sport: Sport) -> float:
    """Metres to the nearest part of the goal or hoop, as a handball court's arcs are drawn."""
    across = abs(y - sport.width / 2) - sport.target_radius
    return math.hypot(sport.length - sport.target_inset - x, across if across > 0 else 0.0)
