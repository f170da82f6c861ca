"""What training learned about one side: its tactics, how to assign to them, and the evidence.

A method of training is a `Distance` and a `Rule`, each stored under a tag.
"""

import unicodedata
from functools import cached_property
from typing import TypeAlias

import numpy as np
from msgspec import Struct

from backcourt_models.distance import PaperDistance
from backcourt_models.messages import Side
from backcourt_models.move import Move
from backcourt_models.rules import ReachRule, SilhouetteRule
from backcourt_models.shape import ShapeDistance
from backcourt_models.silhouette import NOISE
from backcourt_models.sport import Sport


def exclusion(move: Move, sport: Sport, side: Side, method: str) -> str | None:
    """Why this side of a move is neither trained on nor given a tactic, if it is not."""
    if move.situation == "seven-metre":
        return "seven_metre"
    # All fast breaks look alike without anyone planning it, and the shot's situation names them.
    if move.situation == "fast break" and method != "paper":
        return "fast_break"
    if move.attack[move.shooter, -1, 0] < sport.length / 2:
        return "own_half"
    team = move.attack if side == "offence" else move.defence
    # With more than half of the outfield each, any two moves have a player to be compared by.
    if 2 * np.isnan(team[: sport.outfield, 0, 0]).sum() >= sport.outfield:
        return "too_few_players"
    return None


Distance: TypeAlias = PaperDistance | ShapeDistance
Rule: TypeAlias = SilhouetteRule | ReachRule


class Tactic(Struct, frozen=True, kw_only=True):
    """A cluster that passed the filter."""

    id: str
    name: str
    """The club's own, which may be a secret. Tactics with one name count as one."""
    public_name: str
    """What a broadcast may show."""
    description: str
    representative: int
    """The most central member, as an index into the model's moves."""
    dismissed: bool = False
    """Whether a coach has said that this is no tactic. Its moves are then noise."""


class Trial(Struct, frozen=True):
    """One setting of one clustering algorithm, and what the filter left of its clusters."""

    setting: dict[str, float]
    clusters: int
    moves: int
    silhouette: float
    weighted_silhouette: float
    evidence: float | None = None
    """How far the clusters beat chance, where that is tested."""

    @property
    def score(self) -> float:
        """What settings are chosen by."""
        return self.weighted_silhouette if self.evidence is None else self.evidence


class Sweep(Struct, frozen=True):
    """All settings that were tried of one clustering algorithm."""

    algorithm: str
    trials: tuple[Trial, ...]

    @property
    def best(self) -> Trial:
        """The first trial with the highest score."""
        return max(self.trials, key=lambda trial: trial.score)


class ChanceTest(Struct, frozen=True):
    """A group that the search found, beside coincidence. Lengths are distances."""

    moves: int
    spread: float
    chance: float
    passed: bool


class Catalogue(Struct, frozen=True, dict=True):
    """The tactics of the offence, or of the defence."""

    distance: Distance
    rule: Rule
    tactics: tuple[Tactic, ...]
    moves: tuple[int, ...]
    """The moves that were clustered, as indices into the model's."""
    labels: tuple[int, ...]
    """For each of `moves`, an index into `tactics`, or NOISE."""
    silhouettes: tuple[float, ...]
    """For each of `moves`, its silhouette, or 0 for noise."""
    sweeps: tuple[Sweep, ...]
    chosen: str | None
    """The algorithm whose best trial gave the tactics, if there are any."""
    chance_tests: tuple[ChanceTest, ...]
    """The best trial's groups, those that failed too. The paper's method tests none."""
    ids_issued: int
    """The highest number in an id here or in an earlier model, so that none is used again."""

    def __post_init__(self) -> None:
        if not 0 < len(self.moves) == len(self.labels) == len(self.silhouettes):
            raise ValueError("moves, labels and silhouettes do not match")
        if set(self.labels) - {NOISE} != set(range(len(self.tactics))):
            raise ValueError("labels and tactics do not match")
        if isinstance(self.distance, ShapeDistance) != isinstance(self.rule, ReachRule):
            raise ValueError("the rule does not suit the distance")
        if isinstance(self.distance, ShapeDistance) and isinstance(self.rule, ReachRule):
            sizes = [len(region.centre) for region in self.rule.regions]
            if sizes != [self.distance.scales.nbytes] * len(self.tactics):
                raise ValueError("regions and tactics do not match")

    @cached_property
    def leads(self) -> tuple[int, ...]:
        """For each tactic, the one that it counts as: the first with its name, or NOISE."""
        first: dict[str, int] = {}
        return tuple(
            NOISE if tactic.dismissed else first.setdefault(name_key(tactic.name), label)
            for label, tactic in enumerate(self.tactics)
        )

    def counted_as(self, tactic_id: str) -> Tactic | None:
        """The tactic that recognitions report for an id. None if it is unknown or dismissed."""
        for tactic, lead in zip(self.tactics, self.leads, strict=True):
            if tactic.id == tactic_id and lead != NOISE:
                return self.tactics[lead]
        return None


def name_key(name: str) -> str:
    """What two spellings of one name share."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
