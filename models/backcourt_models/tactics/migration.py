"""Open what version 1 of the model file and of the archive holds.

Its default method knew a play only as the move before a shot. Each tactic gets the template of its
labelled moves, and the threshold at which that template best tells them from the other moves.
"""

import msgspec
import numpy as np
from msgspec import Struct, structs

from backcourt_models.arrays import Flags, Floats, Ints
from backcourt_models.attack import MOVE_TICKS, TICK_MS, AttackTracks, attack_of
from backcourt_models.linear_assignment import linear_sum_assignment
from backcourt_models.messages import Side
from backcourt_models.move_codec import PLACE_BYTES, PackedMove, metres, unpack_move
from backcourt_models.sport import SPORTS, Sport
from backcourt_models.tactics.assignment import flank_of
from backcourt_models.tactics.catalogue import Catalogue, ChanceTest, Sweep, Tactic
from backcourt_models.tactics.continuation import PlayRun
from backcourt_models.tactics.corpus import Corpus, hits_at
from backcourt_models.tactics.fitting import Fit, fit, from_stretch
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.parts import finishes_left
from backcourt_models.tactics.template import Template, Threshold

REFITS = 2
FARTHEST_STEP_M = 2.0
"""Nobody runs further in a tick. Where half of a team seems to, ticks are missing."""
CALL_SHARE = 0.75
CALL_CONFIDENCE = 0.8
"""There are no whole attacks to learn calls from. A play is called at this share of the evidence
that names it, and four in five of such calls come true in simulated matches."""


class MoveV1(PackedMove, frozen=True):
    """A move with what had been seen of its attack before it."""

    build_up: bytes
    """The ball and the attackers at each tick: places from the target, then earlier ones."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.build_up) % ((1 + len(self.attackers)) * 2 * PLACE_BYTES):
            raise ValueError("a move's build-up does not have the ball and each slot at every tick")

    def migrated(self, sport: str) -> tuple[PackedMove, AttackTracks]:
        if sport not in SPORTS:
            raise msgspec.DecodeError(f"unknown sport {sport!r}")
        move = PackedMove(*structs.astuple(self)[:-1])
        build_up = _unbroken(metres(self.build_up, (1 + len(self.attackers), 4))[..., :2])
        return move, attack_of(unpack_move(move), build_up + np.array(SPORTS[sport].target, "f4"))


def _unbroken(build_up: Floats) -> Floats:
    """The end of a build-up since its last gap, with each player in one column.

    Version 1 left out the ticks without the ball, and closed the row up where a player was unseen.
    """
    known = build_up[-1:, 1:].copy()
    for tick in range(len(build_up) - 2, -1, -1):
        players = build_up[tick, 1:]
        gaps = np.linalg.norm(known[0, :, None] - players, axis=2)
        columns, order = linear_sum_assignment(np.nan_to_num(gaps, nan=FARTHEST_STEP_M))
        if 2 * np.count_nonzero(gaps[columns, order] < FARTHEST_STEP_M) < len(players):
            return build_up[tick + 1 :]
        players[:] = players[order]
        np.copyto(known[0], players, where=np.isfinite(players))
    return build_up


class _CatalogueV1(Struct):
    tactics: tuple[Tactic, ...]
    moves: tuple[int, ...]
    labels: tuple[int, ...]
    silhouettes: tuple[float, ...]
    sweeps: tuple[Sweep, ...]
    chosen: str | None
    chance_tests: tuple[ChanceTest, ...]
    ids_issued: int


class _ModelV1(Struct):
    sport_name: str
    method: str
    moves: tuple[MoveV1, ...]
    offence: _CatalogueV1
    defence: _CatalogueV1
    team: str | None = None


def migrate_model(content: memoryview, old_hash: str) -> TacticModel:
    """Read the content of a model file of version 1. Raises ValueError if it is damaged."""
    old = msgspec.msgpack.decode(content, type=_ModelV1)
    moves, attacks = zip(*(move.migrated(old.sport_name) for move in old.moves), strict=True)
    offence, defence = (
        Catalogue(templates=(), **structs.asdict(c)) for c in (old.offence, old.defence)
    )
    model = TacticModel(old.sport_name, "paper", moves, offence, defence, old.team, attacks)
    if old.method == "paper":
        return structs.replace(model, migrated_from=old_hash)

    offence, mirrored = _with_templates(model, "offence")
    flanks = dict(zip(offence.moves, map(flank_of, mirrored.tolist()), strict=True))
    runs = tuple(
        PlayRun(
            match=move.match,
            t_ms=move.t_ms,
            start_ms=move.t_ms - (MOVE_TICKS - 1) * TICK_MS,
            team=move.team,
            opponent=move.opponent,
            situation=move.situation,
            formation=move.formation,
            flank=flanks.get(index, "left"),
            attack=index,
            shot=index,
            passes=0,
            outcome=move.outcome,
            finisher=move.finisher,
        )
        for index, move in enumerate(model.moves)
    )
    defence, _ = _with_templates(model, "defence")
    return structs.replace(
        model,
        method=old.method,
        offence=offence,
        defence=defence,
        runs=runs,
        migrated_from=old_hash,
    )


def _with_templates(model: TacticModel, side: Side) -> tuple[Catalogue, Flags]:
    """A catalogue with a template for each tactic, and which of its moves are mirror images."""
    catalogue, sport = model.catalogue(side), model.sport
    corpus = Corpus.of_moves([unpack_move(model.moves[i]) for i in catalogue.moves], sport, side)
    labels = np.array(catalogue.labels)
    fits = [
        _fitted(
            corpus,
            np.flatnonzero(labels == label),
            catalogue.moves.index(tactic.representative),
            sport,
        )
        for label, tactic in enumerate(catalogue.tactics)
    ]
    thresholds, mirrored = [], np.zeros(len(labels), bool)
    for own in (corpus.without_ball(), corpus):
        evidence = np.full((len(fits), len(labels)), -np.inf, np.float32)
        for label, fitted in enumerate(fits):
            hits = fitted.held_out(own.search([fitted.template])[0]).select(slice(None, None, -1))
            evidence[label, hits.end // MOVE_TICKS] = hits.evidence
            members = labels[hits.end // MOVE_TICKS] == label
            mirrored[hits.end[members] // MOVE_TICKS] = hits.mirrored[members]
        thresholds.append([_threshold(evidence, labels, label) for label in range(len(fits))])
    templates = tuple(
        Template(fitted.template.parts, fitted.template.packed, with_ball, without, CALL_CONFIDENCE)
        for fitted, without, with_ball in zip(fits, *thresholds, strict=True)
    )
    return structs.replace(catalogue, templates=templates, sweeps=(), chosen=None), mirrored


def _fitted(corpus: Corpus, members: Ints, central: int, sport: Sport) -> Fit:
    runs = hits_at(members * MOVE_TICKS, (members + 1) * MOVE_TICKS - 1)
    seed = from_stretch(corpus, central * MOVE_TICKS, (central + 1) * MOVE_TICKS - 1)
    fitted = Fit(*seed, hits_at([], []))
    for _ in range(REFITS):
        fitted = fit(corpus, fitted.template, runs, "keep") or fitted
    left = finishes_left(fitted.template, sport)
    return fitted if left else fitted._replace(template=fitted.template.mirrored())


def _threshold(evidence: Floats, labels: Ints, label: int) -> Threshold:
    """The threshold with the fewest mistakes on moves that no other tactic explains better."""
    own, members = evidence[label], labels == label
    explained = (labels >= 0) & (evidence[labels, np.arange(len(labels))] > own)
    others, runs = np.sort(own[~members & ~explained]), np.sort(own[members])
    width = max(float(np.median(runs) - np.median(own)), 1.0) / 20
    candidates = np.linspace(np.median(own), np.median(runs), 200)[:, None]
    # Moves near a candidate count in part, which puts the threshold in the middle of a wide gap.
    mistakes = np.tanh((candidates - runs) / width / 2).sum(axis=1)
    mistakes += np.tanh((others - candidates) / width / 2).sum(axis=1)
    least = float(candidates[mistakes.argmin(), 0])
    return Threshold(least, least - width, width, max(CALL_SHARE * least, 4 * width))
