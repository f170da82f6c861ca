"""From moves to a model, by any method."""

from collections import Counter
from collections.abc import Callable, Sequence

import msgspec
from threadpoolctl import threadpool_limits

from backcourt_models.catalogue import Catalogue, Tactic, exclusion
from backcourt_models.errors import InputError, TrainingError
from backcourt_models.messages import Side
from backcourt_models.model import SIDES, TacticModel
from backcourt_models.move import Move
from backcourt_models.move_codec import PackedMove, pack_move, unpack_move
from backcourt_models.naming import automatic_names
from backcourt_models.sport import Sport
from backcourt_offline.readers.table import spelling_key
from backcourt_offline.training.default import default_method
from backcourt_offline.training.description import describe, headline
from backcourt_offline.training.inheritance import check_previous, inherit
from backcourt_offline.training.openings import learn_openings, with_few_build_ups
from backcourt_offline.training.paper import paper_method
from backcourt_offline.training.sweep import Findings, Progress
from backcourt_offline.training.teams import Aliases, moves_of, with_aliases

Method = Callable[[Sequence[Move], Sport, Side, Progress], Findings]
METHODS: dict[str, Method] = {"default": default_method, "paper": paper_method}

MIN_MOVES = 10
"""Two tactics take four moves, and with hardly any others every pair would look like one."""


def check_method(name: str) -> str:
    """Return a method's proper name, raising InputError for one that is not known."""
    if name.lower() not in METHODS:
        raise InputError(f"unknown method {name!r}: choose {' or '.join(METHODS)}")
    return name.lower()


def train(
    moves: Sequence[Move],
    *,
    sport: Sport,
    method: str = "default",
    team: str | None = None,
    aliases: Aliases | None = None,
    previous: TacticModel | None = None,
    progress: Progress | None = None,
) -> TacticModel:
    """Find the tactics of offence and defence. The order of the moves does not matter.

    With `team`, only its own attacks and its own defending count. Tactics that `previous` knew
    keep their ids and names. Raises TrainingError if there are too few moves, or too many for the
    method.
    """
    method = check_method(method)
    if any(len(move.attack) != sport.players for move in moves):
        raise TrainingError(f"the moves are not all {sport.name}")
    if previous is not None:
        check_previous(previous, sport)
    if aliases:
        moves = with_aliases(moves, aliases)
        team = team and aliases.get((None, spelling_key(team)), team)
    if team is not None:
        team, moves = moves_of(team, moves)
    packed = with_few_build_ups(_distinct(moves), team)
    stored = [unpack_move(move) for move in packed]
    usable = {side: _usable(stored, sport, side, method, team) for side in SIDES}

    def catalogue(side: Side) -> Catalogue:
        def report(stage: str, done: int, total: int) -> None:
            if progress:
                progress(f"{side}: {stage}", done, total)

        findings = METHODS[method]([stored[i] for i in usable[side]], sport, side, report)
        return _catalogue(findings, stored, usable[side], sport, side)

    # Most matrices are small, and idle BLAS threads spin. The large ones have `on_all_cores`.
    with threadpool_limits(1, "blas"):
        model = TacticModel(
            sport.name, method, packed, catalogue("offence"), catalogue("defence"), team
        )
        model = msgspec.structs.replace(model, openings=learn_openings(model))
        return model if previous is None else inherit(model, previous)


def _distinct(moves: Sequence[Move]) -> tuple[PackedMove, ...]:
    """The moves in one order, each once: a match given twice would make every move a tactic.

    A model's copy of a move may have lost its build-up, so the longest of all copies' is kept.
    """
    packed = sorted(
        map(pack_move, moves), key=lambda m: (m.match, m.t_ms, msgspec.msgpack.encode(m))
    )
    first: dict[tuple[bytes, ...], PackedMove] = {}
    for move in packed:
        kept = first.setdefault(tracks := (move.attack, move.defence, move.ball), move)
        if len(move.build_up) > len(kept.build_up):
            first[tracks] = msgspec.structs.replace(kept, build_up=move.build_up)
    return tuple(first.values())


def _usable(
    moves: Sequence[Move], sport: Sport, side: Side, method: str, team: str | None
) -> tuple[int, ...]:
    reasons = {
        index: exclusion(move, sport, side, method)
        for index, move in enumerate(moves)
        if team in (None, move.team if side == "offence" else move.opponent)
    }
    usable = tuple(index for index, reason in reasons.items() if reason is None)
    if len(usable) < MIN_MOVES:
        counts = Counter(reason.replace("_", " ") for reason in reasons.values() if reason)
        left_out = ", ".join(f"{reason}: {count}" for reason, count in counts.items())
        raise TrainingError(
            f"too few moves to train on: the {side} has {len(usable)} and needs {MIN_MOVES}"
            + (f" (left out for {left_out})" if left_out else "")
            + ". Each shot gives one move, so add more matches"
        )
    return usable


def _catalogue(
    findings: Findings, stored: Sequence[Move], moves: tuple[int, ...], sport: Sport, side: Side
) -> Catalogue:
    """Make the clusters tactics, numbered from the commonest."""
    tactics = []
    clusters = zip(findings.clustering.members, findings.representatives, strict=True)
    for number, (members, central) in enumerate(clusters, 1):
        own = [stored[moves[member]] for member in members]
        tactic_id, name = automatic_names(side, number)
        tactics.append(
            Tactic(
                id=tactic_id,
                name=name,
                public_name=headline(own, sport, side),
                description=describe(stored[moves[central]], own, sport, side),
                representative=moves[central],
            )
        )
    return Catalogue(
        distance=findings.distance,
        rule=findings.rule,
        tactics=tuple(tactics),
        moves=moves,
        labels=tuple(findings.clustering.labels.tolist()),
        silhouettes=tuple(findings.clustering.silhouettes.tolist()),
        sweeps=findings.sweeps,
        chosen=findings.chosen,
        chance_tests=findings.chance_tests,
        ids_issued=len(tactics),
    )
