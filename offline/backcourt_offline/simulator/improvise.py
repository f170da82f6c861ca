"""Single touches made up on the spot: in circulation, after an opening, and for a shot."""

import cmath
from collections.abc import Collection
from random import Random

from backcourt_offline.simulator.court import HOME, goal_mouth, legal, towards
from backcourt_offline.simulator.plays import Touch

BACKS = ("LB", "CB", "RB")
PIVOTS = ("PV", "P2")
RUN_UP_M = 3.0
"""After an opening, a player catches the ball at most this far from where it has left him."""

OUTLETS = {
    "LW": {"LB": 9.0, "CB": 1.0},
    "LB": {"CB": 6.0, "LW": 2.2, "RB": 1.5, "PV": 0.4, "RW": 0.1},
    "CB": {"LB": 5.0, "RB": 5.0, "PV": 0.5, "LW": 0.3, "RW": 0.3},
    "RB": {"CB": 6.0, "RW": 2.2, "LB": 1.5, "PV": 0.4, "LW": 0.1},
    "RW": {"RB": 9.0, "CB": 1.0},
}
"""How likely each role is to pass to each other. Pivots pass back out to any back."""
LAST_PASS = {"LW": 2.0, "PV": 4.0, "RW": 2.0}
"""How much likelier than otherwise these roles get the ball when the pass is meant for a shot."""


def draw(rng: Random, weights: dict[str, float], among: Collection[str]) -> str:
    """Draw one of the weighted names that are also in `among`."""
    names = [name for name in weights if name in among]
    return rng.choices(names, [weights[name] for name in names])[0]


def outlet(rng: Random, role: str, roles: Collection[str]) -> str:
    """Draw whom a role passes to."""
    return draw(rng, OUTLETS.get(role, dict.fromkeys(BACKS, 1.0)), roles)


def circulation(rng: Random, role: str) -> Touch:
    """An unhurried touch near a role's own spot, now and then with a thrust at the defence."""
    catch = open_spot(rng, role, 0.9)
    metres = rng.uniform(1.5, 3.5) if rng.random() < 0.35 else rng.uniform(0.2, 1.2)
    return Touch(role, catch, drive(rng, role, catch, metres), rng.uniform(0.6, 1.7) + metres / 6)


def shooter(rng: Random, role: str, roles: Collection[str]) -> str:
    """Draw whom a role sets up for a shot."""
    outlets = OUTLETS.get(role, dict.fromkeys(BACKS, 1.0))
    return draw(rng, {other: w * LAST_PASS.get(other, 1) for other, w in outlets.items()}, roles)


def continuation(rng: Random, role: str, spot: complex) -> Touch:
    """A quick touch by a player whom an opening has left at `spot`."""
    wanted = open_spot(rng, role, 1.5)
    catch = legal(towards(spot, wanted, min(abs(wanted - spot), RUN_UP_M)))
    metres = rng.uniform(0.5, 4.0 if role in BACKS else 2.0)
    return Touch(role, catch, drive(rng, role, catch, metres), rng.uniform(0.4, 1) + metres / 5.5)


def finish(rng: Random, touch: Touch) -> Touch:
    """Turn a touch into a shot: from the back court, or with a jump into the area."""
    catch = touch.catch
    if touch.role in BACKS:
        reach = rng.uniform(5.2, 6.5) if rng.random() < 0.3 else rng.uniform(7.5, 10.2)
    else:
        reach = rng.uniform(4.5, 5.6)
    # A back who has cut to the line jumps from there, and does not run out again.
    reach = min(reach, abs(catch - goal_mouth(catch)) - 0.5)
    aside = complex(rng.gauss(0, 1.5), 0) if touch.role in BACKS else rng.uniform(0, 1.5) * 1j
    release = towards(goal_mouth(catch + aside), catch + aside, reach)
    seconds = rng.uniform(0.4, 0.7) + abs(release - catch) / rng.uniform(5, 7)
    return touch._replace(release=release, seconds=seconds)


def open_spot(rng: Random, role: str, spread: float) -> complex:
    """Draw where a role offers itself for a pass, about `spread` metres from its own spot."""
    if role in PIVOTS:
        return legal(complex(rng.uniform(-5, 5), rng.uniform(4.5, 7)))
    if role in BACKS:
        return legal(HOME[role] + complex(rng.gauss(0, spread), rng.gauss(-0.3, 0.7 * spread)))
    return legal(HOME[role] + complex(rng.gauss(0, 0.3), abs(rng.gauss(0, 1.8 * spread))))


def drive(rng: Random, role: str, catch: complex, metres: float) -> complex:
    """Draw where a player ends who carries the ball roughly towards the goal."""
    heading = towards(0j, -catch, metres) * cmath.rect(1, rng.gauss(0, 0.8))
    return legal(catch + heading, 7.8 if role in BACKS else 6.3)
