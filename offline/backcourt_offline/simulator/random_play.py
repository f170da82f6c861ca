"""Draws an opening. Free play runs it once, and a playbook keeps it as a random play."""

import cmath
import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from random import Random

from backcourt_offline.simulator.court import HOME, legal, towards
from backcourt_offline.simulator.improvise import (
    BACKS,
    PIVOTS,
    draw,
    drive,
    finish,
    open_spot,
    outlet,
)
from backcourt_offline.simulator.plays import Play, Run, Touch
from backcourt_offline.simulator.stage import Style

SHORTEST_S, LONGEST_S = 4.0, 14.0
TOUCHES = {3: 2.6, 4: 3.6, 5: 1.8, 6: 1.0, 7: 0.6, 8: 0.4}
"""How likely each number of touches is. A touch and its pass take about 1.6 s."""
CARRIERS = {2: 2.0, 3: 3.5, 4: 3.0, 5: 2.0}
"""How likely each number of players is."""
FINISHERS = {"LW": 1.1, "LB": 2.0, "CB": 1.6, "PV": 1.4, "RB": 2.0, "RW": 1.1, "P2": 1.0}
LEAST_RUN_M = 4.0
"""Everyone who has a part in a play covers at least this distance in it."""


def draw_play(rng: Random, roles: Collection[str]) -> Play:
    """Draw an opening for two to five of `roles`. Every spot and duration is drawn afresh."""
    while True:
        size = rng.choices(list(CARRIERS), list(CARRIERS.values()))[0]
        chain = _chain(rng, roles, size)
        carriers = list(dict.fromkeys(chain))
        others = [role for role in roles if role not in carriers]
        carriers += rng.sample(others, min(size - len(carriers), len(others)))
        # A chain gets several tries, or those with wings and pivots, who run less, would be rare.
        for _ in range(10):
            play = Play(None, _touches(rng, chain, carriers))
            covered = metres_covered(play.touches)
            if SHORTEST_S <= play.seconds <= LONGEST_S and all(
                covered.get(role, 0) >= LEAST_RUN_M for role in carriers
            ):
                return play


def add_option(rng: Random, play: Play) -> Play:
    """Give a play a second ending, in which its shooter draws the defence and passes on."""
    *before, last = play.touches
    catch = legal(last.catch)
    decoy = last._replace(catch=catch, release=drive(rng, last.role, catch, 2.0), seconds=0.8)
    role = rng.choice(sorted(play.roles - {last.role}))
    shot = finish(rng, _touch(rng, role, decoy, _destinations([*before, decoy])))
    branching = replace(play, option=(decoy, shot))
    return branching if branching.with_option().seconds <= LONGEST_S else play


def metres_covered(touches: Sequence[Touch]) -> dict[str, float]:
    """How far each role runs from the first catch on, at the least."""
    places = {touch.role: touch.catch for touch in touches[:1]}
    covered: dict[str, float] = {}
    for touch in touches:
        waypoints = [(touch.role, touch.catch), (touch.role, touch.release)]
        for role, spot in (*waypoints, *((run.role, run.spot) for run in touch.runs)):
            covered[role] = covered.get(role, 0) + abs(spot - places.get(role, HOME[role]))
            places[role] = spot
    return covered


def _chain(rng: Random, roles: Collection[str], size: int) -> list[str]:
    """Draw who touches the ball, backwards, so that all positions shoot in their usual shares."""
    length = rng.choices(list(TOUCHES), list(TOUCHES.values()))[0]
    chain = [draw(rng, FINISHERS, roles)]
    while len(chain) < length:
        role = outlet(rng, chain[-1], roles)
        if len({*chain, role}) > size:
            role = chain[-2]
        chain.append(role)
    return chain[::-1]


def _touches(rng: Random, chain: Sequence[str], carriers: Sequence[str]) -> tuple[Touch, ...]:
    touches: list[Touch] = []
    for index, role in enumerate(chain):
        places = _destinations(touches)
        touch = _touch(rng, role, touches[-1] if touches else None, places)
        if touches:
            places.setdefault(touches[-1].role, touches[-1].release)
        covered = metres_covered(touches)
        runs = []
        for other in carriers:
            # The next receiver is busy with his run-up. Whoever has run little is the likeliest.
            chance = 0.6 if covered.get(other, 0) < LEAST_RUN_M else 0.25
            if other not in chain[index : index + 2] and rng.random() < chance:
                runs.append(_run(rng, other, places.get(other, HOME[other])))
        touches.append(touch._replace(runs=tuple(runs)))
    return (*touches[:-1], finish(rng, touches[-1]))


def _destinations(touches: Sequence[Touch]) -> dict[str, complex]:
    """Where runs without the ball have taken players. After a pass, a player backs off again."""
    places: dict[str, complex] = {}
    for touch in touches:
        places.pop(touch.role, None)
        places.update((run.role, run.spot) for run in touch.runs)
    return places


def _touch(rng: Random, role: str, before: Touch | None, places: dict[str, complex]) -> Touch:
    if role in places:
        catch = legal(places[role] + complex(rng.gauss(0, 1), rng.gauss(0, 1)))
    else:
        catch = open_spot(rng, role, 1.5)
    style: Style = "bounce" if role in PIVOTS and rng.random() < 0.5 else "pass"
    if before and role in BACKS and abs(before.release - catch) < 6 and rng.random() < 0.45:
        catch, style = before.release + complex(rng.gauss(0, 0.7), rng.uniform(1.2, 2)), "hand-off"
    metres = rng.uniform(1.5, 5.5) if role in BACKS else rng.uniform(0.5, 2.5)
    seconds = rng.uniform(0.35, 0.9) + metres / 5.5
    return Touch(role, catch, drive(rng, role, catch, metres), seconds, style)


def _run(rng: Random, role: str, origin: complex) -> Run:
    """A back crosses the back court or cuts to the line. The others run along the goal area."""
    if role in BACKS and rng.random() < 0.7:
        target = complex(rng.uniform(-8, 8), rng.uniform(9, 14))
    else:
        target = legal(cmath.rect(5, rng.uniform(0.15, 0.85) * math.pi))
    spot = legal(towards(origin, target, min(abs(target - origin), 7.5)))
    return Run(role, spot, 0.4 + abs(spot - origin) / rng.uniform(3.5, 5))
