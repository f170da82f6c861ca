"""Find in the recent past a shot that a scout logged and detection missed.

An event alone makes no shot. The tracking must show that its player had the ball in attack and
let go of it, and that the ball then went to the goal, came off a defender or was lost from view.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Doubles
from backcourt_models.messages import Message
from backcourt_models.move import FRAME_MS
from backcourt_models.records import SCOUT_LAG_MS, Outcome, ScoutEvent
from backcourt_models.tactics.model import TacticModel
from backcourt_stream.analyzer.scout.matching import JITTER_MS, USUAL_LAG_MS
from backcourt_stream.analyzer.state import State
from backcourt_stream.analyzer.tactics.recognition import recognise
from backcourt_stream.analyzer.tracking.ring_buffers import NEVER, NOBODY, SHOT
from backcourt_stream.analyzer.tracking.tracker import Detection, Window

ON_TIME_MS = 3 * JITTER_MS
"""How far from the expected time a steady scout's shot may lie."""
MISTIMED_MS = 15_000
"""The same in the last search, when no shot has been found on time."""
APART_MS = 600
"""Two shots are never closer in time than this."""
RELEASE_FRAMES = 8
"""A release lies within this many frames of the last one in which the ball seems held."""
SPEED_FRAMES = 2
"""The ball's speed is taken over the 0.1 s after a release."""
FLIGHT_FRAMES = 30
"""Within this many frames, a pass has been caught."""
LONG_FLIGHT_FRAMES = 70
"""A throw over the whole court at an empty goal takes up to 3.5 s."""
LOST_FRAMES = 8
"""A ball that is lost from view this soon after a release has not shown where it went."""
CATCH_FRAMES = 4
"""A player who keeps the ball for this long has caught it."""
TOUCH = 0.7
"""Metres from a player's sensor within which a free ball may be in his hand."""
BLOCK = 2.5
"""Metres within which a defender can block a ball so early that the track shows no throw."""
ARRIVED = 5.0
"""Metres from the target that every shot reaches unless it is blocked."""
RANGE = 13.0
"""Metres from the target. From farther away, only a ball that is seen to arrive was a shot."""
THROWN_SPEED = 5.0
"""m/s towards the target. A shot that is blocked at once still shows this much."""
AIMED = 0.85
"""The least share of a shot's speed that is towards the target."""
SAME_WAY = 0.7
"""A catcher was meant if the ball set off towards him, to within this cosine."""
LONGEST_GAP_FRAMES = 20
"""A ball that is lost for longer than this may have been thrown at the goal meanwhile."""


class _Release(NamedTuple):
    """A moment at which a player may have shot."""

    found: Detection
    seen_thrown: bool
    """Whether the ball was seen to start for the target. If not, it was blocked or unseen."""


def recover_overdue(state: State, model: TacticModel | None) -> tuple[list[Message], int]:
    """Enter the shots of events that are overdue. Also returns when the next one will be.

    With a steady lag, a visible throw at the right time settles it. Otherwise the shot may be yet
    to come, and the search waits until it cannot be.
    """
    messages: list[Message] = []
    now_ms, lag_ms, next_ms = state.now_ms, state.shots.steady_lag_ms, -NEVER
    for entry in list(state.shots.unpaired()):
        event = entry.event
        last_ms = event.t_ms + SCOUT_LAG_MS
        due_ms = last_ms if lag_ms is None else event.t_ms - lag_ms + ON_TIME_MS
        entry.searched = state.ended or now_ms >= last_ms
        found = None
        if entry.searched or (now_ms >= due_ms and entry.tried_ms != due_ms):
            window = state.tracker.between(event.t_ms - SCOUT_LAG_MS, last_ms)
            found = _search(state, window, event, final=entry.searched)
            entry.tried_ms, entry.ball_tracked = due_ms, entry.searched and _shows_ball(window)
            state.shots.recount()
        if found is not None:
            attempt = recognise(found, state, model, seven_metre=event.seven_metre)
            attempt.recovered, attempt.stands_alone, entry.shot_ms = True, False, found.t_ms
            state.shots.add(attempt)
            messages += state.possessions.recovered(attempt.shot.team, found.t_ms)
        elif not entry.searched:
            next_ms = min(next_ms, last_ms, due_ms if now_ms < due_ms else last_ms)
    return messages, next_ms


def _shows_ball(window: Window) -> bool:
    """Whether the frames have the ball without a long gap."""
    seen = np.r_[-1, np.flatnonzero(~np.isnan(window.ball[:, 0])), len(window.ball)]
    unbroken = np.diff(window.t_ms).max(initial=0) <= LONGEST_GAP_FRAMES * FRAME_MS
    return len(seen) > 2 and bool(unbroken and np.diff(seen).max() <= LONGEST_GAP_FRAMES)


def _search(state: State, window: Window, event: ScoutEvent, *, final: bool) -> Detection | None:
    """The likeliest release for an event, or None if the tracking shows none."""
    lag_ms = state.shots.steady_lag_ms
    expected_ms = event.t_ms - (USUAL_LAG_MS if lag_ms is None else lag_ms)
    reach_ms = 2 * SCOUT_LAG_MS if lag_ms is None else MISTIMED_MS if final else ON_TIME_MS
    others = state.shots.attempts_since(event.t_ms - SCOUT_LAG_MS - APART_MS)
    candidates = [
        found
        for found, seen_thrown in _releases(state, window, event)
        if abs(found.t_ms - expected_ms) <= reach_ms
        and (seen_thrown or final)
        and all(abs(found.t_ms - other.shot.t_ms) >= APART_MS for other in others)
    ]
    return max(
        candidates,
        key=lambda found: found.speed - (3 * (found.t_ms - expected_ms) / reach_ms) ** 2,
        default=None,
    )


def _releases(state: State, window: Window, event: ScoutEvent) -> Iterator[_Release]:
    """Each time that the event's player, or anyone of its team if it names none, may have shot."""
    tracker = state.tracker
    slots = [
        slot
        for slot, (team, player) in enumerate(tracker.tracks)
        if team in tracker.teams and event.team in (None, team) and event.player in (None, player)
    ]
    holder = np.where(np.isnan(window.ball[:, 0]), NOBODY, window.holder)
    for slot in slots if event.player else ():  # a catch and throw in mid-air is hardly a hold
        touching = np.linalg.norm(window.ball - window.xy[:, slot], axis=1) < TOUCH
        holder[touching & (holder < 0)] = slot
    window = window._replace(holder=holder)
    for last in np.flatnonzero(np.isin(holder[:-1], slots) & (holder[:-1] != holder[1:])).tolist():
        decided = state.ended or last + FLIGHT_FRAMES < len(holder)
        for side in (1, -1) if decided else ():
            if release := _release(state, window, last, side, event.outcome):
                yield release


def _release(
    state: State, window: Window, last: int, side: int, outcome: Outcome | None
) -> _Release | None:
    """The shot at one side's target that may have ended a hold on the ball in row `last`."""
    tracker, sport, slot = state.tracker, state.sport, int(window.holder[last])
    team = tracker.tracks[slot].team
    target = np.array([side * (sport.length / 2 - sport.target_inset), 0])
    away = np.linalg.norm(window.ball - target, axis=1)
    rows = np.arange(max(last - RELEASE_FRAMES, 0), min(last + 1, len(away) - SPEED_FRAMES))
    rows = rows[(window.holder[rows] == slot) & ~np.isnan(window.xy[rows, slot, 0])]
    if not len(rows) or _is_own_end(state, window, last, team, target):
        return None
    gained = np.nan_to_num(away[rows] - away[rows + SPEED_FRAMES]).clip(0)
    # The first frame at nearly the top speed, since the later ones are already in flight.
    row = int(rows[np.argmax(gained >= 0.9 * gained.max())] if gained.any() else rows[-1])
    speed = float(gained.max()) * 1000 / (SPEED_FRAMES * FRAME_MS)
    step = window.ball[row + SPEED_FRAMES] - window.ball[row]
    thrown = bool(speed >= THROWN_SPEED and gained.max() >= AIMED * np.linalg.norm(step))

    after = window.holder[last + 1 : last + FLIGHT_FRAMES]
    kept = (after[:-CATCH_FRAMES] >= 0) & (after[:-CATCH_FRAMES] == after[CATCH_FRAMES:])
    if kept.any() and tracker.tracks[after[kept.argmax()]].team == team:
        way = window.ball[last + 1 + kept.argmax()] - window.ball[row]
        if not thrown or step @ way > SAME_WAY * np.linalg.norm(step) * np.linalg.norm(way):
            return None  # it was a pass, and no rebound

    lost = np.isnan(away[last : last + LOST_FRAMES]).any()
    there = np.flatnonzero(away[last : last + LONG_FLIGHT_FRAMES] < ARRIVED)
    on_the_way = window.holder[last + 1 :][: there[0] if len(there) else 0]
    arrived = thrown and len(there) > 0 and np.count_nonzero(on_the_way >= 0) <= CATCH_FRAMES
    opponents = [s for s, t in enumerate(tracker.tracks) if t.team in {*tracker.teams} - {team}]
    within_reach = np.linalg.norm(window.xy[row, opponents] - window.ball[row], axis=1) < BLOCK
    blocked = outcome in (None, "blocked") and (thrown or within_reach.any())
    if not (arrived or (away[last] <= RANGE and (lost or blocked))):
        return None
    x, y = window.xy[row, slot].tolist()
    found = Detection(SHOT, int(window.frame[row]), int(window.t_ms[row]), slot, x, y, side, speed)
    return _Release(found, seen_thrown=thrown)


def _is_own_end(state: State, window: Window, row: int, team: str, target: Doubles) -> bool:
    """Whether a team has the player nearest to this target, and not the one at the other."""
    tracker = state.tracker
    to_here, to_there = (np.linalg.norm(window.xy[row] - end, axis=1) for end in (target, -target))

    slots = [slot for slot, track in enumerate(tracker.tracks) if track.team in tracker.teams]

    def nearest(distances: Doubles) -> str | None:
        return tracker.tracks[slots[np.fmin(distances[slots], np.inf).argmin()]].team

    return nearest(to_here) == team != nearest(to_there)
