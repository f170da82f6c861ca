"""A tactic in words: who passes to whom, and who finishes from where."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Floats
from backcourt_models.messages import Side
from backcourt_models.move import Move
from backcourt_models.sport import Sport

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


class Words(NamedTuple):
    """A few words fit for broadcast, which name no flank, and a full sentence."""

    headline: str
    sentence: str


class _Touch(NamedTuple):
    slot: int
    caught: int
    released: int


def describe(central: Move, members: Sequence[Move], sport: Sport, side: Side) -> Words:
    """Put a cluster's representative into words, on the flank on which it was run."""
    touches = _touches(central)
    track = central.attack[central.shooter]
    metres = math.dist(track[-1], sport.target)
    driven = math.dist(track[touches[-1].caught], sport.target) - metres > DRIVE_M
    finish = _finish(track[-1], sport, driven)
    whence = f"{metres:.0f} m, {_bearing(track[-1], sport)}"
    if side == "defence":
        formation = Counter(move.formation for move in members).most_common(1)[0][0]
        headline = f"{formation or 'Defence'} against a {finish}"
        chain = " to ".join(_who(central, touch, sport) for touch in touches)
        way = f"The ball goes from {chain}" if len(touches) > 1 else "No pass comes first"
        return Words(headline, f"{headline} ({whence}). {way}{_answer(central, sport)}.")

    steps: list[str] = []
    crossings = 0
    for before, touch in pairwise(touches):
        origin, target = central.attack[before.slot], central.attack[touch.slot]
        handed = math.dist(origin[before.released], target[touch.caught]) < HAND_OFF_M
        verb = "hands off" if handed else "passes"
        steps.append(f"{verb} to {_who(central, touch, sport)}, who")
        crossings += handed
    passing = " ".join(steps) or "keeps the ball and"
    shot = "drives and shoots" if driven else "shoots"
    sentence = f"{_who(central, touches[0], sport)} {passing} {shot} from {whence}."
    crossing = "crossing" if sport.keeper else "hand-off"
    opening = ("", f"{crossing}, ", f"double {crossing}, ")[min(crossings, 2)]
    return Words((opening + finish).capitalize(), sentence[0].upper() + sentence[1:])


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
    metres = math.dist(place, sport.target)
    if metres < 2.5:
        return "a player at the hoop"
    return f"a player {'inside' if metres < 5.5 else 'outside'} {_bearing(place, sport)}"


def _angle(place: Floats, sport: Sport) -> float:
    """Degrees from the court's long axis as seen from the target, the attackers' left positive."""
    return math.degrees(math.atan2(place[1] - sport.target[1], sport.target[0] - place[0]))


def _bearing(place: Floats, sport: Sport) -> str:
    angle = _angle(place, sport)
    flank = "left" if angle > 0 else "right"
    if abs(angle) < 15:
        return "in the middle"
    return f"on the {flank}" if abs(angle) < 55 else f"wide on the {flank}"


def _finish(place: Floats, sport: Sport, driven: bool) -> str:
    """The kind of shot, by the court's lines: 6 m and 9 m, or the paint and the arc."""
    metres, wide = math.dist(place, sport.target), abs(_angle(place, sport))
    if sport.keeper:
        if metres > 8 and wide < 55:
            return "back-court shot"
        return "wing shot" if wide > 45 else "breakthrough" if driven else "shot from the line"
    if metres > (6.6 if wide > 65 else 7.1):
        return "corner three" if wide > 65 else "three-pointer"
    if metres > 3.5:
        return "pull-up jumper" if driven else "mid-range jumper"
    return "drive to the hoop" if driven else "close shot"


def _answer(move: Move, sport: Sport) -> str:
    """What the defenders do as the shot comes."""
    tracks = move.defence[: sport.outfield]
    tracks = tracks[~np.isnan(tracks[:, 0, 0])]
    depths = np.linalg.norm(tracks - np.array(sport.target), axis=2)
    out = int((depths[:, -1] - np.median(depths, axis=1) > STEP_OUT_M).sum())
    return "; " + ("nobody steps out", "one steps out", f"{out} step out")[min(out, 2)]
