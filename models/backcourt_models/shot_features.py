"""Where a shot was thrown from, and what stood between the shooter and the goal."""

import cmath
import math
from typing import NamedTuple

from backcourt_models.messages import Shot
from backcourt_models.sketch import players_in
from backcourt_models.sport import Sport
from backcourt_models.zones import zone_of

EMPTY_GOAL, OWN_HALF, UNKNOWN_ZONE = "empty goal", "own half", "unknown zone"
GOAL_AREA_M = 6.0
"""A goal with no defender this close to it is empty."""
UNDISTURBED_M = 3.0
"""A defender who is further from the shooter neither reaches him nor gets a hand to the ball."""
ARM_M = 0.8
"""A defender blocks this far to either side."""


class Measures(NamedTuple):
    """What the tracking shows at the release. Lengths are metres, and NaN is "not seen"."""

    distance: float
    opening: float
    """The angle between the posts as the shooter sees them, in radians."""
    advantage: float
    """How many more attackers than defenders there are."""
    room: float = math.nan
    """From the shooter to the nearest defender."""
    blockers: float = math.nan
    """The defenders who can reach the ball's way."""
    keeper_out: float = math.nan
    """How far the keeper has come towards the shooter."""
    keeper_aside: float = math.nan
    """How far he stands from the line between the shooter and the middle of the goal."""


class ShotFeatures(NamedTuple):
    """What is known of a shot before the ball flies."""

    zone: str
    """That of its place, or else `seven-metre`, `fast break`, `empty goal` or `own half`."""
    measures: Measures | None
    """None if only a scout saw it."""


def place_of(shot: Shot, sport: Sport) -> tuple[float, float] | None:
    """Return where a shot was thrown, with its goal at high x. None if only a scout saw it."""
    if not shot.is_tracked:
        return None
    if (shot.aim[0] if shot.aim else shot.x) < sport.length / 2:
        return sport.length - shot.x, sport.width - shot.y
    return shot.x, shot.y


def aim_of(shot: Shot, sport: Sport) -> float | None:
    """Return how many metres to the shooter's left of the goal's middle a shot was going."""
    if shot.aim is None:
        return None
    return math.copysign(1, shot.aim[0] - sport.length / 2) * (shot.aim[1] - sport.width / 2)


def features_of(shot: Shot, sport: Sport) -> ShotFeatures:
    """Describe a shot by all that is known of it, except its aim and its outcome."""
    place, measures, zone = place_of(shot, sport), None, shot.zone or UNKNOWN_ZONE
    if place:
        slots = players_in(shot.move)[sport.players :, -1].tolist() if shot.move else ()
        defence = [complex(x, y) for x, y in slots if not math.isnan(x)]
        measures = _measures(complex(*place), defence, shot.situation, sport)
        zone = OWN_HALF if place[0] < sport.length / 2 else zone_of(*place, sport)
        if sport.keeper and not math.isnan(measures.room) and math.isnan(measures.keeper_out):
            zone = EMPTY_GOAL
    if shot.situation in ("seven-metre", "fast break") and zone not in (EMPTY_GOAL, OWN_HALF):
        zone = shot.situation
    return ShotFeatures(zone, measures)


def _measures(
    shooter: complex, defence: list[complex], situation: str | None, sport: Sport
) -> Measures:
    to_goal = complex(*sport.target) - shooter or 1e-3
    distance, post = abs(to_goal), 1j * sport.target_radius
    attackers, _, defenders = (situation or "").partition("v")
    measures = Measures(
        distance=min(distance, sport.length / 2),
        opening=abs(cmath.phase((to_goal + post) * (to_goal - post).conjugate())),
        advantage=int(attackers) - int(defenders) if defenders.isdecimal() else math.nan,
    )
    if not defence:
        return measures
    # Seen from the shooter: the real part runs to the goal, and the imaginary part to his left.
    seen = [(at - shooter) * distance / to_goal for at in defence]
    keeper = min(seen, key=lambda at: abs(at - distance))
    if sport.keeper and abs(keeper - distance) < GOAL_AREA_M:
        seen.remove(keeper)
        out, aside = distance - keeper.real, abs(keeper.imag)
        measures = measures._replace(keeper_out=out, keeper_aside=aside)
    spread = math.tan(min(measures.opening, math.pi / 2) / 2)
    in_way = (0 < at.real < distance and abs(at.imag) < ARM_M + at.real * spread for at in seen)
    return measures._replace(room=min([UNDISTURBED_M, *map(abs, seen)]), blockers=sum(in_way))
