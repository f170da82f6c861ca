"""Find in the recent past a shot that a scout logged and detection missed."""

import numpy as np

from backcourt_models.arrays import Doubles
from backcourt_models.messages import Message
from backcourt_models.model import TacticModel
from backcourt_models.move import FRAME_MS
from backcourt_models.records import ScoutEvent
from backcourt_stream.analyzer.memory import NEVER, SHOT
from backcourt_stream.analyzer.recognition import recognise
from backcourt_stream.analyzer.scout import FARTHEST_MS, JITTER_MS, USUAL_LAG_MS
from backcourt_stream.analyzer.state import State
from backcourt_stream.analyzer.tracker import Finding

FLIGHT_FRAMES = 2
"""The ball's speed towards the target is taken over the 0.1 s after a release."""
SOON, AFTER_FRAMES = 3, 8
"""Between these frames after it, the ball shows whether it was let go, and whether passed:"""
PASS_SPEED = 9.0
"""a pass is still faster than this, in m/s,"""
ON_TARGET = 0.95
"""and less than this share of its speed is towards the target."""
APART_MS = 600
"""Two shots are never closer in time than this."""
SPREADS = 3.0
"""How many times the jitter the search reaches either way."""
LET_GO = 8.0
"""What speaks for a frame in which a player let go of the ball, in the m/s of the speed term."""
NEAR_TARGET = 0.5
"""What speaks for each metre nearer the target, likewise. It decides when the ball is unseen."""
PLAIN_SPEED = 4.0
"""m/s towards the target. A shot that is blocked at once still shows this much."""
REACH = 2.0
"""Metres from the ball beyond which a player cannot have thrown it."""


def recover_overdue(state: State, model: TacticModel | None) -> tuple[list[Message], int]:
    """Enter the shots of events that are overdue. Also returns when the next one will be.

    With a known lag, a plain throw at the right time settles it. Otherwise the shot may be yet to
    come, and the search waits until it cannot be.
    """
    messages: list[Message] = []
    now_ms, lag_ms, next_ms = state.now_ms, state.book.known_lag_ms, -NEVER
    for entry in list(state.book.unpaired()):
        event = entry.event
        last_ms = event.t_ms + FARTHEST_MS
        due_ms = last_ms if lag_ms is None else event.t_ms - lag_ms + int(SPREADS * JITTER_MS)
        entry.searched = state.ended or now_ms >= last_ms
        due = now_ms >= due_ms and entry.tried_ms != due_ms
        entry.tried_ms = due_ms if due else entry.tried_ms
        found = _search(state, event, plain=not entry.searched) if entry.searched or due else None
        if found is not None:
            attempt = recognise(found, state, model, seven_metre=event.seven_metre)
            attempt.recovered, attempt.stands_alone, entry.shot_ms = True, False, found.t_ms
            state.book.add(attempt)
            messages += state.passing.recovered(attempt.shot.team, found.t_ms)
        elif not entry.searched:
            next_ms = min(next_ms, last_ms, due_ms if now_ms < due_ms else last_ms)
    return messages, next_ms


def _search(state: State, event: ScoutEvent, *, plain: bool) -> Finding | None:
    """The likeliest release for an event, or None if its player cannot have shot.

    With `plain`, only a ball that was seen to leave his hand towards the target counts.
    """
    tracker, sport, lag_ms = state.tracker, state.sport, state.book.known_lag_ms
    slots = [
        slot
        for slot in tracker.memory.order.tolist()
        if (track := tracker.tracks[slot]).team == event.team
        and track.team in tracker.teams
        and event.player in (None, track.player)
    ]
    expected_ms = event.t_ms - (USUAL_LAG_MS if lag_ms is None else lag_ms)
    reach_ms = FARTHEST_MS if lag_ms is None else int(SPREADS * JITTER_MS)
    window = tracker.between(expected_ms - reach_ms, expected_ms + reach_ms)
    count = len(window.t_ms) - AFTER_FRAMES
    if count <= 0 or not slots:
        return None
    t_ms, xy = window.t_ms[:count, None], window.xy[:count, slots].astype(float)
    side = np.where(xy[..., 0] > 0, 1, -1)
    target = np.stack([side * (sport.length / 2 - sport.target_inset), 0 * side], axis=-1)

    def closing(first: int, last: int) -> Doubles:
        """The ball's speed towards the target between two later frames; zero if unseen."""
        start, end = (window.ball[ahead : ahead + count, None] - target for ahead in (first, last))
        gained: Doubles = np.linalg.norm(start, axis=-1) - np.linalg.norm(end, axis=-1)
        return np.nan_to_num(gained * 1000 / ((last - first) * FRAME_MS))

    ball, speed = window.ball[:count, None], closing(0, FLIGHT_FRAMES)
    held = window.holder[:, None] == slots
    let_go = held[:count] & ~held[AFTER_FRAMES:]
    flown = np.linalg.norm(window.ball[AFTER_FRAMES:] - window.ball[SOON : SOON + count], axis=1)
    onward = flown[:, None] * 1000 / ((AFTER_FRAMES - SOON) * FRAME_MS)
    passed = (onward > PASS_SPEED) & (closing(SOON, AFTER_FRAMES) < ON_TARGET * onward)
    thrown = let_go & ~passed
    score = (
        speed
        + LET_GO * thrown
        - NEAR_TARGET * np.linalg.norm(xy - target, axis=-1)
        - (SPREADS * (t_ms - expected_ms) / reach_ms) ** 2
    )
    score[np.isnan(score) | (np.linalg.norm(ball - xy, axis=-1) > REACH)] = -np.inf
    score[(np.abs(t_ms - np.array(list(state.book.attempts))) < APART_MS).any(axis=1)] = -np.inf
    if plain:
        score[~thrown | (speed < PLAIN_SPEED)] = -np.inf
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
