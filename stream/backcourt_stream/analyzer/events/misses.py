"""Tell from the ball's flight how a shot missed, where the scout only says that it did."""

import numpy as np

from backcourt_models.messages import Shot
from backcourt_models.move import FRAME_MS
from backcourt_models.records import Outcome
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


def judge_misses(state: State) -> int:
    """Judge the missed shots whose flight is over. Returns when the next one's will be."""
    book, now_ms, next_ms = state.book, state.now_ms, -NEVER
    for entry in book.entries.values():
        attempt = (
            entry.event.missed and entry.shot_ms is not None and book.attempts.get(entry.shot_ms)
        )
        if not attempt or attempt.flight_judged or attempt.miss:
            continue
        if state.ended or now_ms >= attempt.shot.t_ms + FLIGHT_MS:
            attempt.miss, attempt.flight_judged = _miss(state, attempt.shot), True
            book.touched.add(attempt.shot.t_ms)
        else:
            next_ms = min(next_ms, attempt.shot.t_ms + FLIGHT_MS)
    return next_ms


def _miss(state: State, shot: Shot) -> Outcome | None:
    """How a shot missed, or None if the ball was lost from view before that showed."""
    sport, ball = state.sport, state.tracker.between(shot.t_ms, shot.t_ms + FLIGHT_MS).ball
    if not sport.keeper:
        return "wide"
    ball = ball[np.logical_and.accumulate(~np.isnan(ball[:, 0]))]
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
