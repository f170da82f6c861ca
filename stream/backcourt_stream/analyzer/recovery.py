"""Find in the recent past a shot that a scout logged and detection missed."""

import numpy as np

from backcourt_models.move import FRAME_MS
from backcourt_models.sport import Sport
from backcourt_stream.analyzer.memory import SHOT
from backcourt_stream.analyzer.tracker import Finding, Tracker

FLIGHT_FRAMES = 4
"""The ball's speed towards the target is taken over the 0.2 s after a release."""
APART_MS = 600
"""Two shots are never closer in time than this."""
SPREADS = 3.0
"""How many times `spread_ms` the search reaches either way."""
LET_GO = 8.0
"""What speaks for a frame in which a player let go of the ball, in the m/s of the speed term."""
NEAR_TARGET = 0.5
"""What speaks for each metre nearer the target, likewise. It decides when the ball is unseen."""
PLAIN_SPEED = 4.0
"""m/s towards the target. A shot that is blocked at once still shows this much."""
REACH = 2.0
"""Metres from the ball beyond which a player cannot have thrown it."""


def recover(
    tracker: Tracker,
    slots: list[int],
    *,
    expected_ms: int,
    spread_ms: int,
    plain: bool,
    taken_ms: list[int],
    sport: Sport,
) -> Finding | None:
    """The likeliest release by one of the players in `slots`, or None if none can have shot.

    With `plain`, only a ball that was seen to leave a player's hand towards the target counts.
    """
    reach_ms = int(SPREADS * spread_ms)
    window = tracker.between(expected_ms - reach_ms, expected_ms + reach_ms)
    if len(window.t_ms) <= FLIGHT_FRAMES or not slots:
        return None
    now, later = slice(None, -FLIGHT_FRAMES), slice(FLIGHT_FRAMES, None)
    t_ms, xy = window.t_ms[now, None], window.xy[now, slots].astype(float)
    side = np.where(xy[..., 0] > 0, 1, -1)
    target = np.stack([side * (sport.length / 2 - sport.target_inset), 0 * side], axis=-1)
    ball, flown = window.ball[now, None], window.ball[later, None]
    closing = np.linalg.norm(ball - target, axis=-1) - np.linalg.norm(flown - target, axis=-1)
    speed = np.nan_to_num(closing * 1000 / (FLIGHT_FRAMES * FRAME_MS))
    held = window.holder[:, None] == slots
    let_go = (held[:-1] & ~held[1:])[: len(xy)]
    score = (
        speed
        + LET_GO * let_go
        - NEAR_TARGET * np.linalg.norm(xy - target, axis=-1)
        - ((t_ms - expected_ms) / spread_ms) ** 2
    )
    score[np.isnan(score) | (np.linalg.norm(ball - xy, axis=-1) > REACH)] = -np.inf
    score[(np.abs(t_ms - np.array(taken_ms)) < APART_MS).any(axis=1)] = -np.inf
    if plain:
        score[~let_go | (speed < PLAIN_SPEED)] = -np.inf
    row, column = np.unravel_index(score.argmax(), score.shape)
    if score[row, column] == -np.inf:
        return None
    x, y = xy[row, column].tolist()
    return Finding(
        SHOT,
        frame=int(window.frame[row]),
        t_ms=int(window.t_ms[row]),
        slot=slots[column],
        x=x,
        y=y,
        side=int(side[row, column]),
        speed=max(float(speed[row, column]), 0.0),
    )
