"""A play as a coach draws it: who runs where, the ball's way, and the shots that follow."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from backcourt_models.arrays import Floats
from backcourt_models.attack import TICK_MS
from backcourt_models.move_codec import metres
from backcourt_models.tactics.parts import carriers, holders, paths_of, slots_of

if TYPE_CHECKING:
    from backcourt_models.tactics.model import TacticModel

DRAWN_SHOTS = 30

Places = tuple[tuple[float, float], ...]


class Part(Struct, frozen=True):
    """One player's way through a play."""

    slot: int
    """The slot of a move in whose usual spot he starts: 0 is the left wing."""
    carries: bool
    """Whether he runs in the play. The others stand or wander."""
    path: Places


class DrawnPass(Struct, frozen=True):
    """A pass between two parts, which are named by their slots."""

    passer: int
    receiver: int
    thrown: int
    caught: int
    """These two are indices into the parts' paths."""


class Diagram(Struct, frozen=True):
    """The average run, in canonical metres and finishing on the left, with a place every 250 ms."""

    duration_ms: int
    parts: tuple[Part, ...]
    ball: Places
    """Empty if the play was learned without a ball."""
    passes: tuple[DrawnPass, ...]
    shots: Places
    """Where the latest shots that came from the play were thrown, as if it ran on this flank."""


def diagram_of(model: TacticModel, label: int) -> Diagram:
    """The diagram of one of the offence's tactics."""
    catalogue, sport = model.offence, model.sport
    template = catalogue.templates[label]
    paths, running = paths_of(template, sport), carriers(template)
    runs = (
        model.runs[i]
        for i, own in zip(catalogue.moves, catalogue.labels, strict=True)
        if own == label
    )
    shots = []
    for run, shot in [(run, run.shot) for run in runs if run.shot is not None][-DRAWN_SHOTS:]:
        x, y = metres(model.moves[shot].ball)[0, -1]
        shots.append((x, y if run.flank == "left" else sport.width - y))
    slots = slots_of(paths, sport)
    return Diagram(
        duration_ms=(template.steps - 1) * TICK_MS,
        parts=tuple(
            Part(slot, part in running, _places(paths[part])) for part, slot in slots.items()
        ),
        ball=_places(paths[0]) if 0 in paths else (),
        passes=tuple(
            DrawnPass(slots[passer], slots[receiver], before[-1], after[0])
            for (passer, before), (receiver, after) in pairwise(
                holders(paths) if 0 in paths else ()
            )
        ),
        shots=_places(np.array(shots)),
    )


def _places(path: Floats) -> Places:
    return tuple((round(x, 1), round(y, 1)) for x, y in path.tolist())
