"""A model as the pages show it: its tactics, their moves, teams' habits and the evidence."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from backcourt_models.messages import Flank, Side, Situation, Sketch
from backcourt_models.model import SIDES, TacticModel
from backcourt_models.move import Move
from backcourt_models.move_codec import PackedMove, unpack_move
from backcourt_models.playbook import playbook
from backcourt_models.records import Outcome
from backcourt_models.sketch import sketch_of

SILHOUETTE_BARS = 60
"""For each tactic. A larger one is drawn from this many quantiles."""


class Clip(Struct):
    """A move to watch, with what the model makes of one side of it."""

    match: str
    t_ms: int
    team: str
    situation: Situation
    formation: str | None
    outcome: Outcome | None
    tactic: str | None
    name: str | None
    flank: Flank | None
    move: Sketch
    distance: float | None


class Habit(Struct):
    """How many training moves a team had in a situation, and how they ended."""

    team: str | None
    situation: Situation
    outcome: Outcome | None
    moves: int


def clip_of(move: Move, model: TacticModel, side: Side, distance: float | None = None) -> Clip:
    verdict = model.recognise(move, side)
    facts = move.match, move.t_ms, move.team, move.situation, move.formation, move.outcome
    return Clip(*facts, verdict.tactic, verdict.name, verdict.flank, sketch_of(move), distance)


def book_of(model: TacticModel) -> dict[str, Any]:
    """Both sides' tactics, commonest first."""
    return {
        "model": model.hash,
        "sport": model.sport_name,
        "method": model.method,
        "simulated": model.simulated,
        "moves": len(model.moves),
        "matches": len({move.match for move in model.moves}),
        **{side: _chapter(model, side) for side in SIDES},
    }


def _chapter(model: TacticModel, side: Side) -> dict[str, Any]:
    catalogue = model.catalogue(side)
    silhouettes = dict(zip(catalogue.moves, catalogue.silhouettes, strict=True))
    tactics = []
    for entry in playbook(model, side):
        own = [silhouettes[member] for member in entry.members]
        bars = np.quantile(own, np.linspace(1, 0, min(len(own), SILHOUETTE_BARS)))
        central = unpack_move(model.moves[entry.representative])
        fields = msgspec.structs.asdict(entry) | {
            "members": len(entry.members),
            "representative": clip_of(central, model, side),
            "habits": _habits((model.moves[member] for member in entry.members), side),
            "silhouettes": bars.round(3).tolist(),
        }
        del fields["finishers"]  # ids without a roster say nothing to a reader
        tactics.append(fields)
    return {
        "tactics": tactics,
        "moves": len(catalogue.moves),
        "habits": _habits(model.moves, side),
        "chosen": catalogue.chosen,
        "sweeps": catalogue.sweeps,
        "chance_tests": catalogue.chance_tests,
    }


def _habits(moves: Iterable[PackedMove], side: Side) -> list[Habit]:
    counts = Counter(
        (move.team if side == "offence" else move.opponent, move.situation, move.outcome)
        for move in moves
    )
    return [Habit(*key, count) for key, count in counts.items()]
