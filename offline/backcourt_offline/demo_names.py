"""The demo's coach, who names each tactic from its description as one would after watching it."""

import re

from backcourt_models import naming
from backcourt_models.catalogue import Tactic
from backcourt_models.model import TacticModel

OFFENCES = (
    (r"hands off to the pivot", "Pivot out", "Centre-pivot crossing"),
    (r"hands off.*hands off", "Figure eight", "Double crossing"),
    (r"hands off", "Scissors", "Crossing"),
    (r"wing, who shoots from [0-5] m", "Air mail", "Kempa"),
    (r"second pivot, who (drives|shoots)", "Seventh man", "Second pivot"),
    (r"right wing, who shoots.*left|left wing, who shoots.*right", "Back door", "Wing transition"),
    (r"wing, who (drives|shoots)", "Piston", "Parallel thrust"),
    (r"drives and shoots from [0-7] m", "Wall", "Breakthrough"),
    (r"back, who drives", "Carousel", "Back-court arc"),
    (r"pivot, who (drives|shoots)", "Letterbox", "Pass to the pivot"),
)
"""What the coach sees, the club's call for it, and its name on air. The first that fits counts."""


def named(model: TacticModel) -> TacticModel:
    """Return the model with a name for every tactic."""
    taken: set[str] = set()
    for tactic in (*model.offence.tactics, *model.defence.tactics):
        call, public_name = _names(tactic)
        # One name would merge two tactics, and a description is too little to go on for that.
        calls = (call, *(f"{call} {number}" for number in range(2, len(taken) + 2)))
        taken.add(call := next(each for each in calls if each not in taken))
        model = naming.rename(model, tactic.id, call)
        model = naming.set_public_name(model, tactic.id, public_name)
    return model


def _names(tactic: Tactic) -> tuple[str, str]:
    _, against, finish = tactic.public_name.partition(" against a ")
    if against:
        return f"Gate v {finish}", tactic.public_name
    for sight, call, public_name in OFFENCES:
        if re.search(sight, tactic.description):
            return call, public_name
    return tactic.public_name, tactic.public_name
