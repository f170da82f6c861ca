"""The demo's coach, who names each tactic from its headline as one would after watching it."""

from backcourt_models.tactics import naming
from backcourt_models.tactics.catalogue import Tactic
from backcourt_models.tactics.model import TacticModel

CALLS = {
    "Crossing": "Scissors",
    "Double crossing": "Figure eight",
    "Crossing with the pivot": "Pivot out",
    "Wing transition": "Back door",
    "Two-player play": "Wall",
    "Three-player play": "Piston",
    "Four-player play": "Carousel",
}
"""The club's call for each kind of play that training tells apart."""


def named(model: TacticModel) -> TacticModel:
    """Return the model with a name for every tactic."""
    taken: set[str] = set()
    for tactic in (*model.offence.tactics, *model.defence.tactics):
        call = _call(tactic)
        # One name would merge two tactics, and a headline is too little to go on for that.
        calls = (call, *(f"{call} {number}" for number in range(2, len(taken) + 2)))
        taken.add(call := next(each for each in calls if each not in taken))
        model = naming.rename(model, tactic.id, call)
    return model


def _call(tactic: Tactic) -> str:
    _, against, finish = tactic.public_name.partition(" against a ")
    return f"Gate v {finish}" if against else CALLS.get(tactic.public_name, "Joker")
