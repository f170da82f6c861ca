"""What training learned about one side: its tactics, how to assign to them, and the evidence."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from backcourt_models.messages import Side
from backcourt_models.move import Move
from backcourt_models.sport import Sport
from backcourt_models.tactics.silhouette import NOISE
from backcourt_models.tactics.spelling import name_key
from backcourt_models.tactics.template import Template, TemplateTable, lay_out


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


class Tactic(Struct, frozen=True, kw_only=True):
    """A cluster that passed the filter."""

    id: str
    name: str
    """The club's own, which may be a secret. Tactics with one name count as one."""
    public_name: str
    """What a broadcast may show."""
    description: str
    representative: int
    """The most central member, as an index into `TacticModel.clustered`."""
    dismissed: bool = False
    """Whether a coach has said that this is no tactic. Its moves are then noise."""
    inherited_key: str | None = None
    """The key of the earlier model's cluster that this one continues. See `TacticModel.keys`."""
    own_names: tuple[str, str] | None = None
    """The name and the public name that it had before it was merged into another tactic."""
    edits: int = 0
    """How often people have edited it, which tells the later of two copies of a model."""


class Trial(Struct, frozen=True):
    """One setting of one clustering algorithm, and what the filter left of its clusters."""

    setting: dict[str, float]
    clusters: int
    moves: int
    silhouette: float
    weighted_silhouette: float


class Sweep(Struct, frozen=True):
    """All settings that were tried of one clustering algorithm."""

    algorithm: str
    trials: tuple[Trial, ...]

    @property
    def best(self) -> Trial:
        """The first trial with the highest weighted silhouette."""
        return max(self.trials, key=lambda trial: trial.weighted_silhouette)


class ChanceTest(Struct, frozen=True):
    """A group that the search found, beside coincidence."""

    moves: int
    spread: float
    """The distance of a usual member from the template, where ordinary play is at 1."""
    chance: float
    """The same for the stretches that came closest to being members."""
    passed: bool


class Catalogue(Struct, frozen=True, dict=True):
    """The tactics of the offence, or of the defence."""

    tactics: tuple[Tactic, ...]
    templates: tuple[Template, ...]
    """One for each tactic. The paper's method has none, and compares with the moves instead."""
    moves: tuple[int, ...]
    """The moves that were clustered, as indices into `TacticModel.clustered`."""
    labels: tuple[int, ...]
    """For each of `moves`, an index into `tactics`, or NOISE."""
    silhouettes: tuple[float, ...]
    """For each of `moves`, its silhouette, or 0 for noise."""
    sweeps: tuple[Sweep, ...]
    chosen: str | None
    """The algorithm of the sweeps whose best trial gave the tactics, if there are any."""
    chance_tests: tuple[ChanceTest, ...]
    """The groups that the search found, those that failed too. The paper's method tests none."""
    ids_issued: int
    """The highest number in an id here or in an earlier model, so that none is used again."""

    def __post_init__(self) -> None:
        if not len(self.moves) == len(self.labels) == len(self.silhouettes):
            raise ValueError("moves, labels and silhouettes do not match")
        if set(self.labels) - {NOISE} != set(range(len(self.tactics))):
            raise ValueError("labels and tactics do not match")
        if len(self.templates) not in (0, len(self.tactics)):
            raise ValueError("templates and tactics do not match")

    @cached_property
    def leads(self) -> tuple[int, ...]:
        """For each tactic, the one that it counts as: the first with its name, or NOISE."""
        first: dict[str, int] = {}
        return tuple(
            NOISE if tactic.dismissed else first.setdefault(name_key(tactic.name), label)
            for label, tactic in enumerate(self.tactics)
        )

    @cached_property
    def table(self) -> TemplateTable:
        """The templates laid out for the kernels."""
        return lay_out(self.templates)

    def counted_as(self, tactic_id: str) -> Tactic | None:
        """The tactic that recognitions report for an id. None if it is unknown or dismissed."""
        for tactic, lead in zip(self.tactics, self.leads, strict=True):
            if tactic.id == tactic_id and lead != NOISE:
                return self.tactics[lead]
        return None


NO_TACTICS = Catalogue((), (), (), (), (), (), None, (), 0)
