"""The names of places in front of the goal or hoop.

Places are in canonical form: metres from a corner, with the attack running towards high x.
"""

import math

from backcourt_models.sport import Sport

MIDDLE_DEGREES = 15
"""A place that is this close to the court's long axis lies on neither flank."""


def angle_of(x: float, y: float, sport: Sport) -> float:
    """Degrees from the court's long axis as seen from the target, the attackers' left positive."""
    return math.degrees(math.atan2(y - sport.target[1], sport.target[0] - x))


def shot_kind(x: float, y: float, sport: Sport) -> str:
    """The kind of shot, by the court's lines: 6 m and 9 m, or the paint and the arc."""
    metres, wide = math.dist((x, y), sport.target), abs(angle_of(x, y, sport))
    if sport.keeper:
        if metres > 8 and wide < 55:
            return "back-court shot"
        return "wing shot" if wide > 45 else "shot from the line"
    if metres > (6.6 if wide > 65 else 7.1):
        return "corner three" if wide > 65 else "three-pointer"
    return "mid-range jumper" if metres > 3.5 else "close shot"


def zone_of(x: float, y: float, sport: Sport) -> str:
    """The zone of a shot. In handball that is `line`, a wing, or the left, centre or right back."""
    kind, angle = shot_kind(x, y, sport), angle_of(x, y, sport)
    flank = "left" if angle > 0 else "right"
    zones = {
        "shot from the line": "line",
        "wing shot": f"{flank} wing",
        "back-court shot": "centre back" if abs(angle) < MIDDLE_DEGREES else f"{flank} back",
    }
    return zones.get(kind, kind)
