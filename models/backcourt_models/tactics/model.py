"""The tactic model: what it was trained on, the tactics found there, and recognition."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product

import msgspec
import numpy as np

from backcourt_models.arrays import Floats
from backcourt_models.attack import AttackTracks, move_at, places_of
from backcourt_models.errors import ModelError
from backcourt_models.messages import Flank, Naming, Neighbour, Side
from backcourt_models.move import Move
from backcourt_models.move_codec import PackedMove, unpack_move
from backcourt_models.sport import SPORTS, Sport
from backcourt_models.tactics.assignment import (
    Assignment,
    MoveIndex,
    by_silhouette,
    by_template,
    index_of,
)
from backcourt_models.tactics.catalogue import Catalogue, Tactic, exclusion
from backcourt_models.tactics.continuation import Example, PlayRun
from backcourt_models.tactics.samples import samples_of
from backcourt_models.tactics.silhouette import NOISE

SIDES: tuple[Side, ...] = ("offence", "defence")

NEAREST = 3
"""Training moves named in a verdict: as many as an analyst can watch during a stoppage."""

HASH_DIGITS = 16
"""Every recognition carries the hash, and 64 bits tell any club's models apart."""


class Verdict(msgspec.Struct, frozen=True):
    """The tactic behind one side of a move or, with `tactic` None, the reason for noise."""

    tactic: str | None
    name: str | None
    flank: Flank | None
    confidence: float
    reason: str | None
    nearest: tuple[Neighbour, ...]
    """Training moves, closest first."""
    public_name: str | None = None
    cluster: str | None = None


class TacticModel(msgspec.Struct, frozen=True, dict=True):
    """An immutable model, known by its hash. Threads may share it."""

    sport_name: str
    method: str
    moves: tuple[PackedMove, ...]
    """The move before each training shot, whole. `unpack_move` opens one."""
    offence: Catalogue
    defence: Catalogue
    team: str | None = None
    """The one team whose attacks and defences were trained on, if it was not all."""
    attacks: tuple[AttackTracks, ...] = ()
    """The training attacks, whole."""
    runs: tuple[PlayRun, ...] = ()
    """The runs of the offence's plays in those attacks."""
    examples: tuple[Example, ...] = ()
    """What was taught, so that retraining teaches it again."""
    migrated_from: str | None = None
    """The hash of the model in an older format that this one is. Stores know it by that hash."""

    def __post_init__(self) -> None:
        if self.sport_name not in SPORTS:
            raise ValueError(f"unknown sport {self.sport_name!r}")
        if any(len(each.attackers) != self.sport.players for each in self.moves + self.attacks):
            raise ValueError(f"a move is not {self.sport_name}")
        for side in SIDES:
            catalogue = self.catalogue(side)
            used = (*catalogue.moves, *(tactic.representative for tactic in catalogue.tactics))
            if not all(0 <= index < len(self.clustered(side)) for index in used):
                raise ValueError("a training move is missing")
            if self.method != "paper" and len(catalogue.templates) != len(catalogue.tactics):
                raise ValueError("a tactic has no template")
            if self.method == "paper" and not catalogue.moves:
                raise ValueError("the paper's method has no moves to compare with")
        for run in self.runs:
            if not (
                0 <= run.attack < len(self.attacks)
                and 0 <= (run.shot or 0) < len(self.moves) + (run.shot is None)
            ):
                raise ValueError("a run's attack or shot is missing")

    def __repr__(self) -> str:
        return f"<TacticModel {self.hash}: {self.sport_name}, {len(self.moves)} moves>"

    @property
    def sport(self) -> Sport:
        return SPORTS[self.sport_name]

    @cached_property
    def hash(self) -> str:
        """The start of the content's SHA-256."""
        if self.migrated_from:
            return self.migrated_from
        return hashlib.sha256(msgspec.msgpack.encode(self)).hexdigest()[:HASH_DIGITS]

    @cached_property
    def simulated(self) -> bool:
        """Whether any training move or attack was simulated."""
        return any(each.simulated for each in self.moves + self.attacks)

    def catalogue(self, side: Side) -> Catalogue:
        """The tactics of one side."""
        return self.offence if side == "offence" else self.defence

    @cached_property
    def keys(self) -> dict[Side, tuple[str, ...]]:
        """A key for each cluster. Edits and retraining keep it, and no other cluster has it.

        An id cannot serve, since every model that is trained from nothing begins with `O1`.
        """

        def key(side: Side, tactic: Tactic) -> str:
            central = self.clustered(side)[tactic.representative]
            content = self.method, tactic.id, len(self.clustered(side)), central
            return hashlib.sha256(msgspec.msgpack.encode(content)).hexdigest()[:HASH_DIGITS]

        return {
            side: tuple(t.inherited_key or key(side, t) for t in self.catalogue(side).tactics)
            for side in SIDES
        }

    @cached_property
    def names(self) -> dict[str, Naming]:
        """What each cluster counts as, by its key."""
        names = {}
        for side in SIDES:
            tactics, leads = self.catalogue(side).tactics, self.catalogue(side).leads
            for key, own, lead in zip(self.keys[side], tactics, leads, strict=True):
                shown = own if lead == NOISE else tactics[lead]
                names[key] = Naming(
                    tactic=shown.id,
                    name=shown.name,
                    public_name=shown.public_name,
                    dismissed=own.dismissed,
                    own_id=own.id,
                    own_names=own.own_names,
                    edits=own.edits,
                )
        return names

    def has_plays(self, side: Side) -> bool:
        """Whether a side's tactics are found anywhere in an attack, and not in a shot's move."""
        return side == "offence" and self.method != "paper"

    def clustered(self, side: Side) -> Sequence[PackedMove | PlayRun]:
        """What the indices in a side's catalogue point to: runs of plays, or shots' moves."""
        return self.runs if self.has_plays(side) else self.moves

    def move_of(self, side: Side, index: int) -> Move:
        """One of those as a move. A run's move is the 110 frames up to its end."""
        if not self.has_plays(side):
            return unpack_move(self.moves[index])
        run = self.runs[index]
        return replace(move_at(self.attacks[run.attack], run.t_ms, self.sport), outcome=run.outcome)

    def recognise(self, move: Move, side: Side, play: Assignment | None = None) -> Verdict:
        """Name the tactic of one side of a move. Raises ModelError for a move of another sport.

        A play may begin long before a move, so the analyzer gives the `play` that a shot came
        from. Without that, a play is only found if most of it lies within the move.
        """
        if len(move.attack) != self.sport.players:
            raise ModelError(f"the model is for {self.sport_name}, and this match is not")
        shots, index = self._indexes[side]
        closest, distances = (
            index.nearest(move, NEAREST) if index else (np.zeros(0, int), np.zeros(0))
        )
        nearest = tuple(
            Neighbour(shots[place].match, shots[place].t_ms, round(distance, 3))
            for place, distance in zip(closest.tolist(), distances.tolist(), strict=True)
        )
        assignment = play or self.assign(move, side)
        reason = exclusion(move, self.sport, side, self.method)
        if reason and (play is None or play.label == NOISE):
            assignment = Assignment(NOISE, reason=reason)
        return self.verdict(assignment, side, nearest)

    def assign(self, move: Move, side: Side, places: Floats | None = None) -> Assignment:
        """The cluster that takes a move. Templates read `places` instead, if these are given."""
        catalogue, index = self.catalogue(side), self._indexes[side][1]
        if self.method == "paper" and index:
            return by_silhouette(index.distances_to(move), np.array(catalogue.labels, np.int64))
        samples = samples_of(places_of(move) if places is None else places, self.sport, side)
        return by_template(samples, catalogue, side)

    def verdict(
        self, assignment: Assignment, side: Side, nearest: tuple[Neighbour, ...] = ()
    ) -> Verdict:
        """Put the coach's names to a cluster."""
        if assignment.label == NOISE:
            return Verdict(None, None, None, 0.0, assignment.reason, nearest)
        key = self.keys[side][assignment.label]
        naming, flank, confidence = (
            self.names[key],
            assignment.flank,
            round(assignment.confidence, 3),
        )
        if naming.dismissed:
            return Verdict(None, None, flank, confidence, "dismissed", nearest, cluster=key)
        tactic, name, public_name = naming.tactic, naming.name, naming.public_name
        return Verdict(tactic, name, flank, confidence, None, nearest, public_name, key)

    def with_tactics(self, side: Side, tactics: Sequence[Tactic]) -> TacticModel:
        """A model in which one side's tactics, in the same order, are described differently."""
        if tuple(tactics) == self.catalogue(side).tactics:
            return self
        catalogue = msgspec.structs.replace(self.catalogue(side), tactics=tuple(tactics))
        model = msgspec.structs.replace(self, migrated_from=None, **{side: catalogue})
        return model.sharing_indexes(self)

    def sharing_indexes(self, other: TacticModel) -> TacticModel:
        """Take over the indexes of a model with the same moves, as a season's take seconds."""
        if "_indexes" in vars(other):
            vars(self)["_indexes"] = other._indexes
        return self

    def warm_up(self) -> None:
        """Lay the moves out and load the kernels now, so that the first shot does not wait."""
        for side, move in product(SIDES, self.moves[:1]):
            self.recognise(unpack_move(move), side)

    @cached_property
    def _indexes(self) -> dict[Side, tuple[list[PackedMove], MoveIndex | None]]:
        """For each side, the training shots with which a move is compared, and their index."""
        indexes: dict[Side, tuple[list[PackedMove], MoveIndex | None]] = {}
        for side in SIDES:
            shots = [
                self.moves[index]
                for index in self.catalogue(side).moves
                if not self.has_plays(side)
            ]
            if self.has_plays(side):
                shots = [move for move in self.moves if self.team in (None, move.team)]
            moves = list(map(unpack_move, shots))
            indexes[side] = shots, index_of(moves, self.sport, side, self.method) if moves else None
        return indexes
