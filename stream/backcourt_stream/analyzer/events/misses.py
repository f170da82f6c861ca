"""Tell from the ball's flight what a scout leaves out: a shot's aim, and how it missed."""

import numpy as np
from msgspec.structs import replace

from backcourt_models.arrays import Floats
from backcourt_models.move import FRAME_MS
from backcourt_models.records import Outcome
from backcourt_models.sport import Sport
from backcourt_stream.analyzer.state import State
from backcourt_stream.analyzer.tracking.ring_buffers import NEVER

FLIGHT_MS = 1200
"""By then a shot has arrived."""
KEEPERS_RANGE = 4.5
"""Metres from the goal. A ball that never gets so close was stopped by the defence."""
UNTOUCHED = 0.6
"""The share of its top speed with which a ball that nobody touched crosses the goal line."""
SEEN_AFTER = 4
"""Frames for which a ball must be seen to come back or to have slowed, to count as stopped."""
SHORTEST_FLIGHT = 2.5
"""Metres. The tracking's noise would turn a shorter flight by too much to tell its aim."""
LONGEST_EXTENSION = 1.5
"""A course is extended to the goal line by at most this many times what was seen of it."""


def judge_misses(state: State) -> int:
    """Judge the scouted shots whose flight is over. Returns when the next one's will be."""
    shots, now_ms, next_ms = state.shots, state.now_ms, -NEVER
    for entry in shots.unclosed():
        attempt = entry.shot_ms is not None and shots.attempts.get(entry.shot_ms)
        if not attempt or attempt.flight_judged or attempt.miss:
            continue
        t_ms = attempt.shot.t_ms
        if state.ended or now_ms >= t_ms + FLIGHT_MS:
            ball = state.tracker.between(t_ms, t_ms + FLIGHT_MS).ball
            ball = ball[np.logical_and.accumulate(~np.isnan(ball[:, 0]))]
            attempt.miss, attempt.flight_judged = _miss(ball, state.sport), True
            attempt.shot = replace(attempt.shot, aim=_aim(ball, state.sport))
            shots.touched.add(t_ms)
        else:
            next_ms = min(next_ms, t_ms + FLIGHT_MS)
    return next_ms


def _aim(ball: Floats, sport: Sport) -> tuple[float, float] | None:
    """Where the ball's course meets the goal line, or None if too little of it was seen."""
    if not (sport.keeper and len(ball)):
        return None
    flown = ball[-1, 0] - ball[0, 0]  # a throw over the whole court may not yet have left its half
    side = flown if abs(flown) > sport.length / 4 else ball[-1, 0]
    goal_x = float(np.copysign(sport.length / 2, side))
    # Whatever follows the closest approach has come off the keeper, the post or the net.
    start, end = ball[0], ball[np.hypot(goal_x - ball[:, 0], ball[:, 1]).argmin()]
    gained, left = end[0] - start[0], goal_x - end[0]
    reaches = LONGEST_EXTENSION * gained * np.sign(goal_x) > abs(left)
    if not reaches or np.hypot(*(end - start)) < SHORTEST_FLIGHT:
        return None
    return sport.from_corner(goal_x, float(end[1] + (end[1] - start[1]) * left / gained))


def _miss(ball: Floats, sport: Sport) -> Outcome | None:
    """How a shot missed, or None if the ball was lost from view before that showed."""
    if not sport.keeper:
        return "wide"
    short = sport.length / 2 - np.abs(ball[:, 0])
    speed = np.hypot(*np.diff(ball, axis=0).T) * 1000 / FRAME_MS
    if len(over := np.flatnonzero(short[1:] < 0)):
        return "wide" if speed[over[0]] > UNTOUCHED * speed[: over[0] + 1].max() else "saved"
    away = np.hypot(short, np.maximum(np.abs(ball[:, 1]) - sport.target_radius, 0))
    stopped = len(speed) > SEEN_AFTER and (
        away.argmin() < len(away) - SEEN_AFTER or speed[-SEEN_AFTER:].max() < speed.max() / 3
    )
    if not stopped:
        return None
    return "blocked" if away.min() > KEEPERS_RANGE else "saved"
