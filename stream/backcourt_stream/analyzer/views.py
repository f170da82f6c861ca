"""The state of a match as clients see it: the scoreboard, and the court."""

import math
from typing import Literal

import numpy as np

from backcourt_models.messages import Frame, MatchState, ModelInfo
from backcourt_models.records import Team
from backcourt_models.tactics.model import TacticModel
from backcourt_stream.analyzer.state import State
from backcourt_stream.analyzer.tracking.ring_buffers import HELD, MASK


def match_state(state: State, model: TacticModel | None) -> MatchState:
    """The scoreboard at present. The caller gives it its revision number."""
    board, t_ms = state.scoreboard, state.now_ms
    phase: Literal["warm-up", "play", "break", "ended"]
    if state.ended:
        phase = "ended"
    elif board.period is None:
        phase = "warm-up" if board.has_periods else "play"
    else:
        phase = "play" if board.spans[board.period][1] is None else "break"
    names, goals = {team.id: team.name for team in state.start.teams}, state.shots.score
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
        unmatched_events=state.shots.unmatched_events,
    )


def latest_frame(state: State) -> Frame | None:
    """The newest frame, or None before the first."""
    tracker, match, sport = state.tracker, state.start.match, state.sport
    buffers, decoded = tracker.buffers, tracker.read("decoded")
    if decoded <= tracker.read("first"):
        return None
    row = (tracker.read("filled") - 1) & MASK
    places = (
        np.rint(100.0 * buffers.xy[row] + (50 * sport.length, 50 * sport.width)) / 100
    ).tolist()
    t_ms = buffers.frames["t_ms"].item(row)
    holder = buffers.frames["state"].item((decoded - 1) & MASK) - HELD
    ball_x, ball_y = places[ball] if (ball := tracker.read("ball")) >= 0 else (math.nan, math.nan)
    seen = zip(tracker.tracks, buffers.tracks["playing"].tolist(), places, strict=True)
    return Frame(
        id=f"{match}:frame:{t_ms}",
        match=match,
        t_ms=t_ms,
        players=tuple(
            [
                (team, player, x, y)
                for (team, player), on, (x, y) in seen
                if on and not math.isnan(x)
            ]
        ),
        ball=None if math.isnan(ball_x) else (ball_x, ball_y),
        holder=tracker.tracks[holder].player if holder >= 0 else None,
    )
