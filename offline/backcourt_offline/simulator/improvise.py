"""Handball made up on the spot: circulation, free play, and random plays for a playbook."""

import cmath
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from random import Random

from backcourt_offline.simulator.court import HOME, goal_mouth, legal, towards
from backcourt_offline.simulator.plays import NAMED_PLAYS, Play, Run, Touch
from backcourt_offline.simulator.settings import Settings
from backcourt_offline.simulator.stage import Style

BACKS = ("LB", "CB", "RB")
PIVOTS = ("PV", "P2")
SIX = ("LW", "LB", "CB", "PV", "RB", "RW")

SCRIPT_S = 6.3
"""A play lasts at least this long, so that it fills a move even when it is run fast."""

OUTLETS = {
    "LW": {"LB": 9.0, "CB": 1.0},
    "LB": {"CB": 6.0, "LW": 2.2, "RB": 1.5, "PV": 0.4, "RW": 0.1},
    "CB": {"LB": 5.0, "RB": 5.0, "PV": 0.5, "LW": 0.3, "RW": 0.3},
    "RB": {"CB": 6.0, "RW": 2.2, "LB": 1.5, "PV": 0.4, "LW": 0.1},
    "RW": {"RB": 9.0, "CB": 1.0},
}
"""How likely each role is to pass to each other. Pivots pass back out to any back."""
FINISHERS = {"LW": 1.1, "LB": 2.0, "CB": 1.6, "PV": 1.4, "RB": 2.0, "RW": 1.1, "P2": 1.0}


def draw(rng: Random, weights: dict[str, float], among: Collection[str]) -> str:
    """Draw one of the weighted names that are also in `among`."""
    names = [name for name in weights if name in among]
    return rng.choices(names, [weights[name] for name in names])[0]


def outlet(rng: Random, role: str, roles: Collection[str]) -> str:
    """Draw whom a role passes to."""
    return draw(rng, OUTLETS.get(role, dict.fromkeys(BACKS, 1.0)), roles)


def circulation(rng: Random, role: str) -> Touch:
    """An unhurried touch near a role's own spot, now and then with a thrust at the defence."""
    catch = _open_spot(rng, role, 0.9)
    metres = rng.uniform(1.5, 3.5) if rng.random() < 0.35 else rng.uniform(0.2, 1.2)
    return Touch(role, catch, _drive(rng, role, catch, metres), rng.uniform(0.6, 1.7) + metres / 6)


def improvise(rng: Random, roles: Collection[str]) -> Play:
    """Draw an attack that ends in a shot. Every spot and duration is drawn afresh."""
    # The chain is drawn backwards, so that shots come from all positions in their usual shares.
    chain = [draw(rng, FINISHERS, roles)]
    while len(chain) < 9:
        chain.append(outlet(rng, chain[-1], roles))
    touches: list[Touch] = []
    for role in reversed(chain):
        touches.append(_touch(rng, role, touches[-1] if touches else None, roles))
    touches[-1] = finish(rng, touches[-1])
    while _seconds(touches[1:]) >= SCRIPT_S:
        del touches[0]
    return Play(None, tuple(touches))


def finish(rng: Random, touch: Touch) -> Touch:
    """Turn a touch into a shot: from the back court, or with a jump into the area."""
    catch = touch.catch
    if touch.role in BACKS:
        reach = rng.uniform(5.2, 6.5) if rng.random() < 0.3 else rng.uniform(7.5, 10.2)
    else:
        reach = rng.uniform(4.5, 5.6)
    aside = complex(rng.gauss(0, 1.5), 0) if touch.role in BACKS else rng.uniform(0, 1.5) * 1j
    release = towards(goal_mouth(catch + aside), catch + aside, reach)
    seconds = rng.uniform(0.4, 0.7) + abs(release - catch) / rng.uniform(5, 7)
    return touch._replace(release=release, seconds=seconds)


def playbook(settings: Settings) -> tuple[Play, ...]:
    """The plays that all clubs know. No two of them pass the ball along the same chain."""
    rng = Random(f"playbook {settings.playbook_seed}")
    drawn: list[Play] = []
    while len(drawn) < settings.random_plays:
        play = improvise(rng, SIX)
        if play.touches[-1].release.real > 0:
            play = play.mirrored()
        if not is_known(play, (*NAMED_PLAYS, *drawn)):
            drawn.append(replace(play, name=f"Random play {len(drawn) + 1}"))
    return (*(NAMED_PLAYS if settings.named_plays else ()), *drawn)


def is_known(play: Play, plays: Collection[Play]) -> bool:
    """Whether one of `plays` has the same chain of passes, to either side."""
    chains = play.chain, play.mirrored().chain
    return any(known.chain in chains for known in plays)


def _touch(rng: Random, role: str, before: Touch | None, roles: Collection[str]) -> Touch:
    catch = _open_spot(rng, role, 1.5)
    style: Style = "bounce" if role in PIVOTS and rng.random() < 0.5 else "pass"
    if before and role in BACKS and abs(before.release - HOME[role]) < 6 and rng.random() < 0.45:
        catch, style = before.release + complex(rng.gauss(0, 0.7), rng.uniform(1.2, 2)), "hand-off"
    metres = rng.uniform(0.5, 5.0 if role in BACKS else 2.0)
    idle = [other for other in roles if other != role and not (before and other == before.role)]
    runner = rng.choice(idle)
    runs = (_run(rng, runner),) if rng.random() < 0.6 else ()
    seconds = rng.uniform(0.35, 1.0) + metres / 5.5
    return Touch(role, catch, _drive(rng, role, catch, metres), seconds, style, runs)


def _run(rng: Random, role: str) -> Run:
    if role in BACKS and rng.random() < 0.7:
        spot = complex(HOME[role].real + rng.gauss(0, 3), rng.uniform(9, 14))
    else:
        spot = complex(HOME[role].real * rng.uniform(0.3, 1) + rng.gauss(0, 2), rng.uniform(3, 6))
    return Run(role, legal(spot), rng.uniform(1.3, 2.4))


def _open_spot(rng: Random, role: str, spread: float) -> complex:
    if role in PIVOTS:
        return legal(complex(rng.uniform(-5, 5), rng.uniform(4.5, 7)))
    if role in BACKS:
        return legal(HOME[role] + complex(rng.gauss(0, spread), rng.gauss(-0.3, 0.7 * spread)))
    return legal(HOME[role] + complex(rng.gauss(0, 0.3), abs(rng.gauss(0, 1.8 * spread))))


def _drive(rng: Random, role: str, catch: complex, metres: float) -> complex:
    heading = towards(0j, -catch, metres) * cmath.rect(1, rng.gauss(0, 0.8))
    return legal(catch + heading, 7.8 if role in BACKS else 6.3)


def _seconds(touches: list[Touch]) -> float:
    flights = sum(abs(b.catch - a.release) for a, b in pairwise(touches)) / 12
    return flights + sum(touch.seconds for touch in touches)
