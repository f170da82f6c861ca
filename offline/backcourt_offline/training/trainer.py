"""From moves to a model, by any method."""

from collections import Counter
from collections.abc import Callable, Sequence

import msgspec
import numpy as np

from backcourt_models.catalogue import Catalogue, Tactic, exclusion
from backcourt_models.errors import InputError, TrainingError
from backcourt_models.messages import Side
from backcourt_models.model import SIDES, TacticModel
from backcourt_models.move import Move
from backcourt_models.move_codec import PackedMove, pack_move, unpack_move
from backcourt_models.silhouette import NOISE
from backcourt_models.sport import Sport
from backcourt_offline.training.paper import paper_method
from backcourt_offline.training.sweep import Findings, Progress

Method = Callable[[Sequence[Move], Sport, Side, Progress], Findings]
METHODS: dict[str, Method] = {"paper": paper_method}

MIN_MOVES = 10
"""Two tactics take four moves, and with hardly any others every pair would look like one."""


def check_method(name: str) -> str:
    """Return a method's proper name, raising InputError for one that is not known."""
    if name.lower() not in METHODS:
        raise InputError(f"unknown method {name!r}: choose {' or '.join(METHODS)}")
    return name.lower()


def train(
    moves: Sequence[Move], *, sport: Sport, method: str = "paper", progress: Progress | None = None
) -> TacticModel:
    """Find the tactics of offence and defence. The order of the moves does not matter.

    Raises TrainingError if there are too few moves, or too many for the method.
    """
    method = check_method(method)
    if any(len(move.attack) != sport.players for move in moves):
        raise TrainingError(f"the moves are not all {sport.name}")
    packed = _distinct(moves)
    stored = [unpack_move(move) for move in packed]
    usable = {side: _usable(stored, sport, side) for side in SIDES}

    def catalogue(side: Side) -> Catalogue:
        def report(stage: str, done: int, total: int) -> None:
            if progress:
                progress(f"{side}: {stage}", done, total)

        findings = METHODS[method]([stored[i] for i in usable[side]], sport, side, report)
        return _catalogue(findings, usable[side], side)

    return TacticModel(sport.name, method, packed, catalogue("offence"), catalogue("defence"))


def _distinct(moves: Sequence[Move]) -> tuple[PackedMove, ...]:
    """The moves in one order, each once: a match given twice would make every move a tactic."""
    packed = sorted(
        map(pack_move, moves), key=lambda m: (m.match, m.t_ms, msgspec.msgpack.encode(m))
    )
    first: dict[tuple[bytes, ...], PackedMove] = {}
    for move in packed:
        first.setdefault((move.attack, move.defence, move.ball), move)
    return tuple(first.values())


def _usable(moves: Sequence[Move], sport: Sport, side: Side) -> tuple[int, ...]:
    reasons = [exclusion(move, sport, side) for move in moves]
    usable = tuple(index for index, reason in enumerate(reasons) if reason is None)
    if len(usable) < MIN_MOVES:
        counts = Counter(reason.replace("_", " ") for reason in reasons if reason)
        left_out = ", ".join(f"{reason}: {count}" for reason, count in counts.items())
        raise TrainingError(
            f"too few moves to train on: the {side} has {len(usable)} and needs {MIN_MOVES}"
            + (f" (left out for {left_out})" if left_out else "")
            + ". Each shot gives one move, so add more matches"
        )
    return usable


def _catalogue(findings: Findings, moves: tuple[int, ...], side: Side) -> Catalogue:
    """Make the clusters tactics, numbered from the commonest."""
    found = findings.clustering.labels
    clusters = [np.flatnonzero(found == label) for label in range(findings.clustering.clusters)]
    labels = np.full(len(moves), NOISE)
    tactics = []
    for label, members in enumerate(sorted(clusters, key=len, reverse=True)):
        labels[members] = label
        medoid = members[findings.distances[np.ix_(members, members)].sum(axis=1).argmin()]
        number = label + 1
        tactics.append(
            Tactic(f"{side[0].upper()}{number}", f"{side.title()} {number}", moves[medoid])
        )
    return Catalogue(
        distance=findings.distance,
        rule=findings.rule,
        tactics=tuple(tactics),
        moves=moves,
        labels=tuple(labels.tolist()),
        silhouettes=tuple(findings.clustering.silhouettes.tolist()),
        sweeps=findings.sweeps,
        chosen=findings.chosen,
    )
