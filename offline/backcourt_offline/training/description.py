"""A group of shots' moves in words: who passes to whom, and who finishes from where."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Floats
from backcourt_models.messages import Side
from backcourt_models.move import Move
from backcourt_models.sport import Sport
from backcourt_models.zones import MIDDLE_DEGREES, angle_of, shot_kind

ROLES = (
    "left wing",
    "left back",
    "centre back",
    "pivot",
    "right back",
    "right wing",
    "second pivot",
)
"""Handball's attacking slots. Basketball's players have no fixed places, so zones name them."""
HAND_OFF_M = 2.5
"""A ball that travels less than this is handed over, as in a crossing."""
DRIVE_M = 3.0
"""A shooter who gets this much nearer the target with the ball has driven at it."""
STEP_OUT_M = 1.0
"""A defender who ends this much further from goal than he usually stood has stepped out."""
NEARLY_ALL = 0.8
"""The share of a tactic's moves that must show a crossing or a drive for its name to claim one."""
WITNESSES = 100
"""Moves of a tactic that are looked at: enough to know that share to within a twentieth."""
DRIVEN = {
    "shot from the line": "breakthrough",
    "mid-range jumper": "pull-up jumper",
    "close shot": "drive to the hoop",
}
"""What a kind of shot is called after a drive. The plainer name is true either way."""


class _Touch(NamedTuple):
    slot: int
    caught: int
    released: int


def headline(members: Sequence[Move], sport: Sport, side: Side) -> str:
    """A few words fit for broadcast. They are shown beside every run, so they must fit them all.

    Flank and formation differ from run to run, and each recognition has its own.
    """
    some = members[:: -(-len(members) // WITNESSES)]
    touches = list(map(_touches, some))
    finish = commonest_kind((move.attack[move.shooter, -1] for move in some), sport)
    if np.mean([_driven(*each, sport) for each in zip(some, touches, strict=True)]) >= NEARLY_ALL:
        finish = DRIVEN.get(finish, finish)
    if side == "defence":
        return f"Defence against a {finish}"
    counts = np.array([sum(_hand_offs(*each)) for each in zip(some, touches, strict=True)])
    crossings = sum(bool((counts >= count).mean() >= NEARLY_ALL) for count in (1, 2))
    crossing = "crossing" if sport.keeper else "hand-off"
    return (("", f"{crossing}, ", f"double {crossing}, ")[crossings] + finish).capitalize()


def describe(central: Move, members: Sequence[Move], sport: Sport, side: Side) -> str:
    """Put a cluster's representative into words, on the flank on which it was run."""
    touches, place = _touches(central), central.attack[central.shooter, -1]
    whence = f"{math.dist(place, sport.target):.0f} m, {bearing(place, sport)}"
    if side == "defence":
        chain = " to ".join(_who(central, touch, sport) for touch in touches)
        way = f"The ball goes from {chain}" if len(touches) > 1 else "No pass comes first"
        shot = f"{headline(members, sport, side)} ({whence})"
        return f"{shot}. {way}{_answer(central, sport)}.{_formations(members)}"

    passing = " ".join(
        f"{'hands off' if handed else 'passes'} to {_who(central, touch, sport)}, who"
        for touch, handed in zip(touches[1:], _hand_offs(central, touches), strict=True)
    )
    shot = "drives and shoots" if _driven(central, touches, sport) else "shoots"
    first = _who(central, touches[0], sport)
    return f"{first[0].upper()}{first[1:]} {passing or 'keeps the ball and'} {shot} from {whence}."


def _driven(move: Move, touches: list[_Touch], sport: Sport) -> bool:
    caught, released = move.attack[move.shooter, [touches[-1].caught, -1]]
    return math.dist(caught, sport.target) - math.dist(released, sport.target) > DRIVE_M


def _hand_offs(move: Move, touches: list[_Touch]) -> list[bool]:
    """For each pass, whether it was one."""
    return [
        math.dist(move.attack[a.slot, a.released], move.attack[b.slot, b.caught]) < HAND_OFF_M
        for a, b in pairwise(touches)
    ]


def _formations(members: Sequence[Move]) -> str:
    counts = Counter(move.formation for move in members if move.formation)
    listed = ", ".join(f"{name} ×{count}" for name, count in counts.most_common())
    return listed and f" Played from {listed}."


def _touches(move: Move) -> list[_Touch]:
    """Who had the ball in turn, ending with the shooter."""
    holder = np.append(move.holder[:-1], move.shooter)
    held = [frame for frame, slot in enumerate(holder) if slot >= 0 and move.attackers[slot]]
    spells = ((slot, list(frames)) for slot, frames in groupby(held, lambda f: int(holder[f])))
    last = len(holder) - 1
    return [_Touch(slot, f[0], f[-1]) for slot, f in spells] or [_Touch(move.shooter, last, last)]


def _who(move: Move, touch: _Touch, sport: Sport) -> str:
    place = move.attack[touch.slot, touch.caught]
    if sport.keeper:
        at_home = touch.slot == sport.outfield and place[0] < sport.length / 2
        return "the keeper" if at_home else f"the {ROLES[touch.slot]}"
    return player_at(place, sport)


def player_at(place: Floats, sport: Sport) -> str:
    """A basketball player, by where he stands."""
    metres = math.dist(place, sport.target)
    if metres < 2.5:
        return "a player at the hoop"
    return f"a player {'inside' if metres < 5.5 else 'outside'} {bearing(place, sport)}"


def bearing(place: Floats, sport: Sport) -> str:
    angle = angle_of(place[0], place[1], sport)
    flank = "left" if angle > 0 else "right"
    if abs(angle) < MIDDLE_DEGREES:
        return "in the middle"
    return f"on the {flank}" if abs(angle) < 55 else f"wide on the {flank}"


def commonest_kind(places: Iterable[Floats], sport: Sport) -> str:
    """The kind of shot that is thrown most often, given where the shots were thrown."""
    return Counter(shot_kind(x, y, sport) for x, y in places).most_common(1)[0][0]


def _answer(move: Move, sport: Sport) -> str:
    """What the defenders do as the shot comes."""
    tracks = move.defence[: sport.outfield]
    tracks = tracks[~np.isnan(tracks[:, 0, 0])]
    depths = np.linalg.norm(tracks - np.array(sport.target), axis=2)
    out = int((depths[:, -1] - np.median(depths, axis=1) > STEP_OUT_M).sum())
    return "; " + ("nobody steps out", "one steps out", f"{out} step out")[min(out, 2)]
