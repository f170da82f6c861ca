"""The state of a match as clients see it: the scoreboard, and the court."""

import math
from typing import Literal

import numpy as np

from backcourt_models.messages import Frame, MatchState, ModelInfo
from backcourt_models.model import TacticModel
from backcourt_models.records import Team
from backcourt_stream.analyzer.memory import HELD, MASK
from backcourt_stream.analyzer.state import State


def match_state(state: State, model: TacticModel | None) -> MatchState:
    """The scoreboard now, as a first revision."""
    board, t_ms = state.scoreboard, state.now_ms
    phase: Literal["warm-up", "play", "break", "ended"]
    if state.ended:
        phase = "ended"
    elif board.period is None:
        phase = "warm-up" if board.has_periods else "play"
    else:
        phase = "play" if board.spans[board.period][1] is None else "break"
    names, goals = {team.id: team.name for team in state.start.teams}, state.book.score()
    return MatchState(
        id=f"{state.start.match}:state",
        match=state.start.match,
        t_ms=t_ms,
        sport=state.sport.name,
        phase=phase,
        period=board.period,
        clock_ms=board.clock(t_ms),
        running=board.running and not state.ended,
        score={team: goals[team] for team in state.tracker.teams},
        teams=tuple(Team(team, names.get(team, team)) for team in state.tracker.teams),
        players=state.start.roster,
        model=None if model is None else ModelInfo(model.hash, model.simulated),
    )


def picture(state: State) -> Frame | None:
    """The newest frame, or None before the first."""
    tracker, match = state.tracker, state.start.match
    memory, newest = tracker.memory, tracker.read("filled") - 1
    if tracker.read("decoded") <= tracker.read("first"):
        return None
    t_ms, places = int(memory.frames["t_ms"][newest & MASK]), memory.xy[newest & MASK].tolist()
    holder = int(memory.frames["state"][(tracker.read("decoded") - 1) & MASK]) - HELD
    ball, corner = tracker.read("ball"), state.sport.from_corner
    return Frame(
        id=f"{match}:frame:{t_ms}",
        match=match,
        t_ms=t_ms,
        players=tuple(
            (*tracker.tracks[slot], *corner(*places[slot]))
            for slot in np.flatnonzero(memory.tracks["playing"]).tolist()
            if not math.isnan(places[slot][0])
        ),
        ball=None if ball < 0 or math.isnan(places[ball][0]) else corner(*places[ball]),
        holder=tracker.tracks[holder].player if holder >= 0 else None,
    )
