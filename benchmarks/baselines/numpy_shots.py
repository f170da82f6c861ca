"""The shot rule of the per-frame NumPy baseline. The analyzer's modules give the reasons."""

import math

import numpy as np

from backcourt_models.move import FRAME_MS
from backcourt_models.sport import HANDBALL as COURT
from backcourt_stream.analyzer.events import blocks, release, shots
from backcourt_stream.analyzer.events.course import AT_GOAL, CATCHABLE, HARD_SHOT_SPEED, OFF_TARGET
from backcourt_stream.analyzer.tracking.ring_buffers import (
    FREE,
    HELD,
    LOOKAHEAD,
    MASK,
    NOBODY,
    RING,
)

NOWHERE = complex(math.nan, math.nan)
GOAL_X = COURT.length / 2
MOUTH = 1j * np.linspace(-COURT.target_radius, COURT.target_radius, 5)


class Past:
    """The recent frames, and who held the ball in each."""

    def __init__(self, kind: np.ndarray) -> None:
        self.kind = kind
        self.xy = np.full((RING, len(kind)), NOWHERE, np.complex64)
        self.state, self.ball_in = [FREE] * RING, [NOBODY] * RING
        self.at, self.playing = np.zeros(len(kind), complex), np.zeros(len(kind), bool)
        self.filled = self.decoded = 0
        self.ball = self.shot = NOBODY
        self.direction = 0.0

    def place(self, frame: int, slot: int) -> complex:
        known = slot != NOBODY and frame < self.filled
        return self.xy.item(frame & MASK, slot) if known else NOWHERE

    def velocity(self, slot: int, start: int, stop: int) -> complex:
        rate = 1000 / FRAME_MS / (stop - start)
        return (self.place(stop, slot) - self.place(start, slot)) * rate

    def attacks(self, slot: int) -> int:
        return -1 if (self.direction > 0) == (self.kind.item(slot) == 0) else 1

    def top_speed(self, ball: int, start: int, stop: int) -> float:
        return max([0.0, *(abs(self.velocity(ball, f, f + 2)) for f in range(start, stop - 1))])


def find_shot(past: Past) -> int:
    """The last frame in which a ball that is now known to be a shot was held, or NOBODY."""
    ball = past.place(past.decoded - 1, past.ball)
    side, newest = 1 if ball.real > 0 else -1, past.decoded + LOOKAHEAD - 1
    if not _to_goal(side, ball) < shots.DECISION_RANGE:
        return NOBODY
    if (last_held := _last_throw(past, side)) != NOBODY:
        shooter = past.state[last_held & MASK] - HELD
        if _gets_through(past, shooter, side, release_of(past, last_held, newest), newest):
            return last_held
    last_held = _blocked_throw(past, side, newest)
    return _smothered_throw(past, side, past.decoded - 1) if last_held == NOBODY else last_held


def release_of(past: Past, last_held: int, known: int) -> int:
    """The last frame before the ball flew."""
    state, stop = past.state[last_held & MASK], min(known, last_held + release.LATER_FRAMES)
    ball = past.ball_in[last_held & MASK]
    speed = past.top_speed(ball, last_held - 1, stop + 1)
    flying = min(release.RAMP_SHARE * speed, release.RELEASE_SPEED)
    for frame in range(last_held, stop):
        away = abs(past.place(frame, ball) - past.place(frame, state - HELD))
        if away > release.ARM_REACH or (frame > last_held and past.state[frame & MASK] >= HELD):
            break
        if abs(past.velocity(ball, frame, frame + 1)) >= flying:
            while (
                last_held - release.EARLIER_FRAMES < frame <= last_held
                and past.state[(frame - 1) & MASK] == state
                and abs(past.velocity(ball, frame - 1, frame)) >= flying
            ):
                frame -= 1
            return frame
    return last_held


def _to_goal(side: int, place: complex) -> float:
    return math.hypot(GOAL_X - side * place.real, max(abs(place.imag) - COURT.target_radius, 0))


def _last_throw(past: Past, side: int) -> int:
    now, touched, passed = past.decoded - 1, 0, NOBODY
    for frame in range(now, max(now - shots.LONGEST_FLIGHT_FRAMES, past.shot), -1):
        if past.ball_in[frame & MASK] != past.ball or touched > shots.LONGEST_TOUCH_FRAMES:
            break
        if (thrower := past.state[frame & MASK] - HELD) < 0 or thrower == passed:
            continue
        if past.attacks(thrower) == side:
            if frame == now or not _rolled_past(past, frame):
                return frame if frame < now else NOBODY
            passed = thrower
        elif frame < now and _to_goal(side, past.at[thrower]) > shots.IN_AREA:
            others = past.at[past.playing & (past.kind != past.kind[thrower])].tolist()
            if not any(_to_goal(side, place) < shots.DECISION_RANGE for place in others):
                return frame
        touched += 1
    return NOBODY


def _rolled_past(past: Past, last_held: int) -> bool:
    after = past.velocity(past.ball, last_held, last_held + LOOKAHEAD + 1)
    if not abs(after) < shots.ROLLING_SPEED:
        return False
    for frame in range(last_held, last_held - shots.LONGEST_ROLL_FRAMES, -1):
        let_go = past.state[frame & MASK] != past.state[last_held & MASK]
        if let_go or frame <= past.shot + LOOKAHEAD:
            return True
        before = past.velocity(past.ball, frame - LOOKAHEAD, frame)
        if not (before * after.conjugate()).real > abs(after) ** 2 / 2:
            break
    return False


def _gets_through(past: Past, shooter: int, side: int, thrown: int, newest: int) -> bool:
    start, end, closest = _to_goal(side, past.place(thrown, past.ball)), thrown, math.inf
    for frame in range(thrown, newest + 1):
        distance = _to_goal(side, past.place(frame, past.ball))
        if distance > closest + 1:
            break
        if distance < closest:
            end, closest = frame, distance
    if (
        not start - closest > 1
        or (speed := past.top_speed(past.ball, thrown, end + 1)) <= shots.SOFTEST_SHOT_SPEED
    ):
        return False
    if past.attacks(shooter) != side:
        return speed > shots.WARM_UP_SPEED and closest < AT_GOAL and start < shots.DECISION_RANGE
    miss, receiver, _ = _course(past, shooter, side, thrown, end)
    if closest < AT_GOAL and miss < OFF_TARGET:
        return receiver > CATCHABLE or closest < AT_GOAL / 2 or end < newest - shots.GONE_BY_FRAMES
    if side * past.place(end, past.ball).real > GOAL_X - 0.5:
        return closest < (shots.WIDE if speed > HARD_SHOT_SPEED else AT_GOAL)
    return (
        closest < shots.IN_AREA
        and miss < OFF_TARGET
        and speed > HARD_SHOT_SPEED
        and receiver > CATCHABLE
    )


def _stopped_throw(past: Past, side: int, hit: int, least: float) -> tuple[int, float, float]:
    """The last held frame of a throw that stops in a frame, and its speed before and after."""
    before = past.velocity(past.ball, hit - 2, hit)
    if not (speed := abs(before)) > least:
        return NOBODY, 0, 0
    after = past.velocity(past.ball, hit, hit + blocks.AFTER_BLOCK_FRAMES)
    onward, last_held = (after * before.conjugate()).real / speed, hit - 2
    while past.state[last_held & MASK] < HELD and last_held > hit - blocks.LONGEST_BLOCKED_FRAMES:
        last_held -= 1
    shooter = past.state[last_held & MASK] - HELD
    thrown = shooter >= 0 and last_held > max(past.shot, 0) and past.attacks(shooter) == side
    stopped = (
        past.ball_in[last_held & MASK] == past.ball and onward < blocks.KEPT_SPEED_SHARE * speed
    )
    return last_held if thrown and stopped else NOBODY, speed, onward


def _smothered_throw(past: Past, side: int, now: int) -> int:
    hit = now - blocks.HINDSIGHT_FRAMES
    last_held, speed, _ = _stopped_throw(past, side, hit, blocks.SMOTHERED_SPEED)
    if last_held == NOBODY:
        return NOBODY
    shooter = past.state[last_held & MASK] - HELD
    holders = [past.state[frame & MASK] - HELD for frame in range(hit, now + 1)]
    mates = {h for h in holders if h >= 0 and past.kind[h] == past.kind[shooter]} - {shooter}
    miss, _, blocker = _course(past, shooter, side, hit - 2, hit)
    smothered = (
        not (mates or holders[-1] == shooter)
        and abs(past.velocity(past.ball, hit + blocks.AFTER_BLOCK_FRAMES, now)) < blocks.LOOSE_SPEED
        and speed - abs(past.velocity(shooter, hit - 2, hit)) > blocks.ARM_SPEED
        and abs(past.place(hit, past.ball) - past.place(hit, shooter)) < blocks.SMOTHER_REACH
        and miss < 2 * OFF_TARGET
        and blocker < blocks.SMOTHER_TOUCH
    )
    return last_held if smothered else NOBODY


def _blocked_throw(past: Past, side: int, newest: int) -> int:
    hit = newest - blocks.AFTER_BLOCK_FRAMES
    last_held, speed, onward = _stopped_throw(past, side, hit, blocks.BLOCKED_SPEED)
    if last_held == NOBODY:
        return NOBODY
    shooter = past.state[last_held & MASK] - HELD
    kept = past.state[(past.decoded - 1) & MASK] == HELD + shooter
    away = abs(past.place(hit, past.ball) - past.place(hit, shooter))
    if kept and speed < HARD_SHOT_SPEED and not away > blocks.FAKE_REACH:
        return NOBODY
    miss, receiver, blocker = _course(past, shooter, side, hit - 3, hit)
    uncaught = receiver > CATCHABLE or onward < -blocks.BOUNCE_SPEED
    stopped = miss < 2 * OFF_TARGET and blocker < blocks.BLOCK_REACH
    return last_held if stopped and uncaught else NOBODY


def _course(past: Past, shooter: int, side: int, start: int, end: int) -> tuple[float, ...]:
    origin, ball = past.place(start, past.ball), past.place(end, past.ball)
    if not abs(ball - origin) > 0:
        return math.inf, math.inf, math.inf
    onward = (ball - origin) * (_to_goal(side, ball) + AT_GOAL) / abs(ball - origin)
    mates = past.playing & (past.kind == past.kind[shooter])
    opponents = past.at[past.playing & ~mates]
    mates[shooter] = False
    return (
        _off_way(side * GOAL_X + MOUTH - origin, ball - origin + onward),
        _off_way(past.at[mates] - ball, onward),
        abs(opponents - ball).min(initial=math.inf),
    )


def _off_way(points: np.ndarray, way: complex) -> float:
    return abs(points - (points / way).real.clip(0, 1) * way).min(initial=math.inf)
