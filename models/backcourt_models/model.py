"""The tactic model: training moves, the tactics found among them, and recognition."""

import hashlib
from collections.abc import Sequence
from functools import cached_property

import msgspec

from backcourt_models.catalogue import Catalogue, Tactic, exclusion
from backcourt_models.errors import ModelError
from backcourt_models.messages import Flank, Neighbour, Side
from backcourt_models.move import Move
from backcourt_models.move_codec import PackedMove, unpack_move
from backcourt_models.openings import Openings
from backcourt_models.recognisers import Recogniser, recogniser_for
from backcourt_models.silhouette import NOISE
from backcourt_models.sport import SPORTS, Sport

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


class TacticModel(msgspec.Struct, frozen=True, dict=True):
    """An immutable model, known by its hash. Threads may share it."""

    sport_name: str
    method: str
    moves: tuple[PackedMove, ...]
    """The training moves, whole. `unpack_move` opens one."""
    offence: Catalogue
    defence: Catalogue
    team: str | None = None
    """The one team whose attacks and defences were trained on, if it was not all."""
    openings: Openings | None = None
    """How the offence's tactics unfold. Without it there are no forecasts."""

    def __post_init__(self) -> None:
        if self.sport_name not in SPORTS:
            raise ValueError(f"unknown sport {self.sport_name!r}")
        if any(len(move.attackers) != self.sport.players for move in self.moves):
            raise ValueError(f"a move is not {self.sport_name}")
        for side in (self.offence, self.defence):
            used = (*side.moves, *(tactic.representative for tactic in side.tactics))
            if not 0 <= min(used) <= max(used) < len(self.moves):
                raise ValueError("a training move is missing")
        if self.openings and len(self.openings.scripts) != len(self.offence.tactics):
            raise ValueError("openings and tactics do not match")

    def __repr__(self) -> str:
        return f"<TacticModel {self.hash}: {self.sport_name}, {len(self.moves)} moves>"

    @property
    def sport(self) -> Sport:
        return SPORTS[self.sport_name]

    @cached_property
    def hash(self) -> str:
        """The start of the content's SHA-256."""
        return hashlib.sha256(msgspec.msgpack.encode(self)).hexdigest()[:HASH_DIGITS]

    @cached_property
    def simulated(self) -> bool:
        """Whether any training move was simulated."""
        return any(move.simulated for move in self.moves)

    def catalogue(self, side: Side) -> Catalogue:
        """The tactics of one side."""
        return self.offence if side == "offence" else self.defence

    def recognise(self, move: Move, side: Side) -> Verdict:
        """Name the tactic of one side of a move. Raises ModelError for a move of another sport."""
        if len(move.attack) != self.sport.players:
            raise ModelError(f"the model is for {self.sport_name}, and this match is not")
        catalogue = self.catalogue(side)
        assignment, flank, closest, distances = self.recognisers[side].examine(move, NEAREST)
        nearest = tuple(
            self._neighbour(catalogue.moves[index], distance)
            for index, distance in zip(closest.tolist(), distances.tolist(), strict=True)
        )
        if reason := exclusion(move, self.sport, side, self.method) or assignment.reason:
            return Verdict(None, None, None, 0.0, reason, nearest)
        lead = catalogue.leads[assignment.label]
        if lead == NOISE:
            return Verdict(None, None, None, 0.0, "dismissed", nearest)
        shares = assignment.confidences.items()
        confidence = round(sum(each for label, each in shares if catalogue.leads[label] == lead), 3)
        tactic = catalogue.tactics[lead]
        return Verdict(tactic.id, tactic.name, flank, confidence, None, nearest, tactic.public_name)

    def with_tactics(self, side: Side, tactics: Sequence[Tactic]) -> "TacticModel":
        """A model in which one side's tactics, in the same order, are described differently."""
        catalogue = msgspec.structs.replace(self.catalogue(side), tactics=tuple(tactics))
        model = msgspec.structs.replace(self, **{side: catalogue})
        if "recognisers" in vars(self):  # they know no names, and a season's take seconds to build
            vars(model)["recognisers"] = self.recognisers
        return model

    def warm_up(self) -> None:
        """Lay the moves out and load the kernels now, so that the first shot does not wait."""
        for side in SIDES:
            self.recognise(unpack_move(self.moves[self.catalogue(side).moves[0]]), side)

    def _neighbour(self, index: int, distance: float) -> Neighbour:
        move = self.moves[index]
        return Neighbour(move.match, move.t_ms, round(distance, 3))

    @cached_property
    def recognisers(self) -> dict[Side, Recogniser]:
        """Each side's training moves, laid out for measuring."""
        return {
            side: recogniser_for(self.catalogue(side), self.moves, self.sport, side)
            for side in SIDES
        }
