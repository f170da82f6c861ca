"""A play in words: who carries it, how they run, and how it usually continues."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from backcourt_models.arrays import Floats
from backcourt_models.attack import TICK_MS
from backcourt_models.move_codec import PackedMove, metres
from backcourt_models.sport import Sport
from backcourt_models.tactics.continuation import PlayRun
from backcourt_models.tactics.parts import carriers, holders, paths_of, slots_of
from backcourt_models.tactics.template import Template
from backcourt_offline.training.description import ROLES, bearing, commonest_kind, player_at

CROSSING_M = 3.0
"""Two carriers cross if they change sides this close to each other."""
RUN_IN_M = 5.0
"""A wing who gets this close to the middle of the court has run in."""
NUMBERS = ("No", "One", "Two", "Three", "Four", "Five", "Six", "Seven")


def headline_of_play(template: Template, sport: Sport) -> str:
    """A few words fit for broadcast. They name no flank, since each run has its own."""
    paths, running = paths_of(template, sport), carriers(template)
    slots = slots_of(paths, sport)
    crossings = sum(_cross(paths[a], paths[b]) for a, b in combinations(running, 2))
    wings = [part for part in running if sport.keeper and ROLES[slots[part]].endswith("wing")]
    if any(abs(paths[part][:, 1] - sport.width / 2).min() < RUN_IN_M for part in wings):
        return "Wing transition"
    if crossings and sport.keeper:
        with_pivot = any(ROLES[slots[part]] == "pivot" for part in running)
        return (
            "Crossing with the pivot"
            if with_pivot
            else ("Crossing", "Double crossing")[crossings > 1]
        )
    return f"{NUMBERS[len(running)]}-player play" if len(running) > 1 else "Set play"


def describe_play(
    template: Template, runs: Sequence[PlayRun], moves: Sequence[PackedMove], sport: Sport
) -> str:
    """Put a play into words, as it is run when it finishes on the left."""
    paths, running = paths_of(template, sport), carriers(template)
    slots = slots_of(paths, sport)
    names = {
        part: f"the {ROLES[slot]}" if sport.keeper else player_at(paths[part][0], sport)
        for part, slot in slots.items()
    }
    seconds = f"about {(template.steps - 1) * TICK_MS / 1000:.0f} s"
    sentences = [f"nobody runs far in its {seconds}"]
    if running:
        ways = (
            f"{names[part]} runs {_length(paths[part]):.0f} m "
            f"and ends {_where(paths[part][-1], sport)}"
            for part in running
        )
        carry = "players carry" if len(running) > 1 else "player carries"
        sentences = [f"{NUMBERS[len(running)]} {carry} it, for {seconds}: {'; '.join(ways)}"]
    if 0 in paths:
        if len(held := [names[part] for part, _ in holders(paths)]) > 1:
            sentences.append("the ball goes from " + " to ".join(held))
        sentences.append(_continuation(runs, moves, sport))
    else:
        sentences.append("without a ball, what follows it is not known")
    return " ".join(f"{each[0].upper()}{each[1:]}." for each in sentences)


def _continuation(runs: Sequence[PlayRun], moves: Sequence[PackedMove], sport: Sport) -> str:
    shots = [(run.passes, moves[run.shot]) for run in runs if run.shot is not None]
    if not shots:
        return f"no shot came of it in {len(runs)} run{'s' * (len(runs) > 1)}"
    at_once = sum(passes == 0 for passes, _ in shots)
    kind = commonest_kind((metres(move.ball)[0, -1] for _, move in shots), sport)
    when = "at once" if 2 * at_once > len(shots) else "after further passes"
    how_often = f"{len(shots)} of {len(runs)} runs"
    return f"a shot follows in {how_often}, usually {when} and most often a {kind}"


def _cross(one: Floats, other: Floats) -> bool:
    changes = np.flatnonzero(np.diff(one[:, 1] > other[:, 1]))
    return bool((abs(one[changes, 0] - other[changes, 0]) < CROSSING_M).any())


def _length(path: Floats) -> float:
    return float(np.linalg.norm(np.diff(path, axis=0), axis=1).sum())


def _where(place: Floats, sport: Sport) -> str:
    return f"{math.dist(place, sport.target):.0f} m out, {bearing(place, sport)}"
