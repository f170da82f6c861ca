"""A model as the pages show it: its tactics, their moves, teams' habits and the evidence."""

import asyncio
from collections import Counter
from collections.abc import Iterable
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from backcourt_models.amendments import Names
from backcourt_models.messages import Flank, Side, Situation, Sketch
from backcourt_models.move import Move
from backcourt_models.move_codec import PackedMove
from backcourt_models.records import Outcome
from backcourt_models.sketch import sketch_of
from backcourt_models.statistics import GoalRate
from backcourt_models.tactics.assignment import Assignment
from backcourt_models.tactics.continuation import PlayRun
from backcourt_models.tactics.diagram import Diagram
from backcourt_models.tactics.model import TacticModel, Verdict
from backcourt_models.tactics.playbook import playbook
from backcourt_models.tactics.silhouette import NOISE

SILHOUETTE_BARS = 60
"""For each tactic. A larger one is drawn from this many quantiles."""


class Clip(Struct):
    """A move to watch, with what the model makes of one side of it."""

    match: str
    t_ms: int
    team: str
    situation: Situation | None
    """None if the defence was not tracked."""
    formation: str | None
    outcome: Outcome | None
    tactic: str | None
    name: str | None
    flank: Flank | None
    move: Sketch
    distance: float | None
    is_run: bool = False
    """Whether it ends with a play and not with a shot. It may then have no ball and no defence."""
    has_shot: bool = True
    """Whether it ends with a shot, or one came from its play."""


class Habit(Struct):
    """How many training moves or runs a team had in a situation, and how they ended."""

    team: str | None
    situation: Situation
    outcome: Outcome | None
    moves: int


class TacticView(Struct, kw_only=True):
    """A `PlaybookEntry` as the pages show it."""

    id: str
    ids: tuple[str, ...]
    name: str
    public_name: str
    description: str
    dismissed: bool
    representative: Clip
    members: int
    silhouette: float
    goal_rate: GoalRate | None
    diagram: Diagram | None
    habits: list[Habit]
    silhouettes: list[float]


class SideView(Struct, kw_only=True):
    """The offence's or the defence's tactics, commonest first, and the evidence for them."""

    tactics: list[TacticView]
    has_plays: bool
    moves: int
    habits: list[Habit]
    chosen: object
    sweeps: object
    chance_tests: object


class PlaybookView(Struct, kw_only=True):
    model: str
    sport: str
    method: str
    simulated: bool
    moves: int
    attacks: int
    matches: int
    offence: SideView
    defence: SideView

    def side(self, side: Side) -> SideView:
        return self.offence if side == "offence" else self.defence


def clip_of(move: Move, model: TacticModel, side: Side, distance: float | None = None) -> Clip:
    """A shot's move. If the model was trained on it, it knows the play that the shot came from."""
    for index, run in enumerate(model.runs if model.has_plays(side) else ()):
        shot = None if run.shot is None else model.moves[run.shot]
        if shot and (shot.match, shot.t_ms) == (move.match, move.t_ms):
            return _clip(move, _verdict_of_run(model, index), distance)
    return _clip(move, model.recognise(move, side), distance)


def member_clip(model: TacticModel, side: Side, index: int) -> Clip:
    """One of the moves that were clustered. A play's is the end of its run."""
    move = model.move_of(side, index)
    if not model.has_plays(side):
        return _clip(move, model.recognise(move, side), None)
    run = model.runs[index]
    return msgspec.structs.replace(
        _clip(move, _verdict_of_run(model, index), None),
        situation=model.attacks[run.attack].situation and run.situation,
        is_run=True,
        has_shot=run.shot is not None,
    )


def _verdict_of_run(model: TacticModel, index: int) -> Verdict:
    catalogue = model.offence
    label = catalogue.labels[catalogue.moves.index(index)] if index in catalogue.moves else NOISE
    return model.verdict(Assignment(label, flank=model.runs[index].flank), "offence")


def _clip(move: Move, verdict: Verdict, distance: float | None) -> Clip:
    facts = move.match, move.t_ms, move.team, move.situation, move.formation, move.outcome
    return Clip(*facts, verdict.tactic, verdict.name, verdict.flank, sketch_of(move), distance)


class PlaybookViews:
    """Keeps the view of the latest model, since making one reads all of its moves."""

    def __init__(self) -> None:
        self.latest: PlaybookView | None = None
        self.names: Names = {}
        """That model's names for its clusters."""
        self._lock = asyncio.Lock()

    async def of(self, model: TacticModel) -> PlaybookView:
        async with self._lock:
            if self.latest is None or self.latest.model != model.hash:
                self.latest = await asyncio.to_thread(_playbook_view, model)
                self.names = model.names
            return self.latest


def _playbook_view(model: TacticModel) -> PlaybookView:
    return PlaybookView(
        model=model.hash,
        sport=model.sport_name,
        method=model.method,
        simulated=model.simulated,
        moves=len(model.moves),
        attacks=len(model.attacks),
        matches=len({each.match for each in model.moves + model.attacks}),
        offence=_side_view(model, "offence"),
        defence=_side_view(model, "defence"),
    )


def _side_view(model: TacticModel, side: Side) -> SideView:
    catalogue = model.catalogue(side)
    silhouettes = dict(zip(catalogue.moves, catalogue.silhouettes, strict=True))
    tactics = []
    # A tactic's share is one of all that a team ran: its shots, and its plays that had none.
    everything: list[PackedMove | PlayRun] = [*model.moves]
    for entry in playbook(model, side):
        if model.has_plays(side) and not entry.dismissed:
            runs = (model.runs[member] for member in entry.members)
            everything += [run for run in runs if run.shot is None]
        own = [silhouettes[member] for member in entry.members]
        bars = np.quantile(own, np.linspace(1, 0, min(len(own), SILHOUETTE_BARS)))
        fields: dict[str, Any] = msgspec.structs.asdict(entry)
        fields |= {
            "members": len(entry.members),
            "representative": member_clip(model, side, entry.representative),
            "habits": _habits((model.clustered(side)[member] for member in entry.members), side),
            "silhouettes": bars.round(3).tolist(),
        }
        del fields["finishers"]  # ids without a roster say nothing to a reader
        tactics.append(TacticView(**fields))
    return SideView(
        tactics=tactics,
        has_plays=model.has_plays(side),
        moves=len(catalogue.moves),
        habits=_habits(everything, side),
        chosen=catalogue.chosen,
        sweeps=catalogue.sweeps,
        chance_tests=catalogue.chance_tests,
    )


def _habits(moves: Iterable[PackedMove | PlayRun], side: Side) -> list[Habit]:
    counts = Counter(
        (move.team if side == "offence" else move.opponent, move.situation, move.outcome)
        for move in moves
    )
    return [Habit(*key, count) for key, count in counts.items()]
