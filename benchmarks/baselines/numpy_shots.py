"""The shot rule of the per-frame NumPy baseline. The analyzer's modules give the reasons."""

import math

import numpy as np

from backcourt_models.move import FRAME_MS
from backcourt_models.sport import HANDBALL as COURT
from backcourt_stream.analyzer import blocks, release, shots
from backcourt_stream.analyzer.course import AT_GOAL, CATCHABLE, HARD, OFF_TARGET
from backcourt_stream.analyzer.memory import FREE, HELD, LOOKAHEAD, MASK, NOBODY, RING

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
        self.lean = 0.0

    def place(self, frame: int, slot: int) -> complex:
        known = slot != NOBODY and frame < self.filled
        return self.xy.item(frame & MASK, slot) if known else NOWHERE

    def velocity(self, slot: int, start: int, stop: int) -> complex:
        rate = 1000 / FRAME_MS / (stop - start)
        return (self.place(stop, slot) - self.place(start, slot)) * rate

    def attacks(self, slot: int) -> int:
        return -1 if (self.lean > 0) == (self.kind.item(slot) == 0) else 1

    def top_speed(self, start: int, stop: int) -> float:
        return max(
            [0.0, *(abs(self.velocity(self.ball, f, f + 2)) for f in range(start, stop - 1))]
        )


def find_shot(past: Past) -> int:
    """The last frame in which a ball that is now known to be a shot was held, or NOBODY."""
    ball = past.place(past.decoded - 1, past.ball)
    side, newest = 1 if ball.real > 0 else -1, past.decoded + LOOKAHEAD - 1
    if not _to_goal(side, ball) < shots.WATCHED:
        return NOBODY
    if (last_held := _last_throw(past, side)) != NOBODY:
        shooter = past.state[last_held & MASK] - HELD
        if _gets_through(past, shooter, side, release_of(past, last_held, newest), newest):
            return last_held
    return _blocked_throw(past, side, newest)


def release_of(past: Past, last_held: int, known: int) -> int:
    """The last frame before the ball flew."""
    state, stop = past.state[last_held & MASK], min(known, last_held + release.LATER)
    flying = min(release.RAMP_SHARE * past.top_speed(last_held - 1, stop + 1), release.OUT_OF_HAND)
    for frame in range(last_held, stop):
        away = abs(past.place(frame, past.ball) - past.place(frame, state - HELD))
        if away > release.ARM or (frame > last_held and past.state[frame & MASK] >= HELD):
            break
        if abs(past.velocity(past.ball, frame, frame + 1)) >= flying:
            while (
                last_held - release.EARLIER < frame <= last_held
                and past.state[(frame - 1) & MASK] == state
                and abs(past.velocity(past.ball, frame - 1, frame)) >= flying
            ):
                frame -= 1
            return frame
    return last_held


def _to_goal(side: int, place: complex) -> float:
    return math.hypot(GOAL_X - side * place.real, max(abs(place.imag) - COURT.target_radius, 0))


def _last_throw(past: Past, side: int) -> int:
    now, touched = past.decoded - 1, 0
    for frame in range(now, max(now - shots.LONGEST_FLIGHT, past.shot), -1):
        if past.ball_in[frame & MASK] != past.ball or touched > shots.LONGEST_TOUCH:
            break
        if (thrower := past.state[frame & MASK] - HELD) < 0:
            continue
        if past.attacks(thrower) == side:
            return frame if frame < now else NOBODY
        if frame < now and _to_goal(side, past.at[thrower]) > shots.IN_AREA:
            others = past.at[past.playing & (past.kind != past.kind[thrower])].tolist()
            if not any(_to_goal(side, place) < shots.WATCHED for place in others):
                return frame
        touched += 1
    return NOBODY


def _gets_through(past: Past, shooter: int, side: int, thrown: int, newest: int) -> bool:
    start, end, closest = _to_goal(side, past.place(thrown, past.ball)), thrown, math.inf
    for frame in range(thrown, newest + 1):
        distance = _to_goal(side, past.place(frame, past.ball))
        if distance > closest + 1:
            break
        if distance < closest:
            end, closest = frame, distance
    if not start - closest > 1 or (speed := past.top_speed(thrown, end + 1)) <= shots.SOFTEST:
        return False
    if past.attacks(shooter) != side:
        return speed > shots.WARM_UP_SPEED and closest < AT_GOAL and start < shots.WATCHED
    miss, receiver, _ = _course(past, shooter, side, thrown, end)
    if closest < AT_GOAL and miss < OFF_TARGET:
        return receiver > CATCHABLE or closest < AT_GOAL / 2 or end < newest - shots.GONE_BY
    if side * past.place(end, past.ball).real > GOAL_X - 0.5:
        return closest < (shots.WIDE if speed > HARD else AT_GOAL)
    return closest < shots.IN_AREA and miss < OFF_TARGET and speed > HARD and receiver > CATCHABLE


def _blocked_throw(past: Past, side: int, newest: int) -> int:
    hit = newest - blocks.AFTER_BLOCK
    before = past.velocity(past.ball, hit - 2, hit)
    if not (speed := abs(before)) > blocks.BLOCKED_SPEED:
        return NOBODY
    onward = (past.velocity(past.ball, hit, newest) * before.conjugate()).real / speed
    last_held = hit - 2
    while past.state[last_held & MASK] < HELD and last_held > hit - blocks.LONGEST_BLOCKED:
        last_held -= 1
    shooter = past.state[last_held & MASK] - HELD
    thrown = shooter >= 0 and last_held > max(past.shot, 0) and past.attacks(shooter) == side
    if not (thrown and onward < blocks.SLOWED * speed):
        return NOBODY
    kept = past.state[(past.decoded - 1) & MASK] == HELD + shooter
    away = abs(past.place(hit, past.ball) - past.place(hit, shooter))
    if kept and speed < HARD and not away > blocks.FAKE_REACH:
        return NOBODY
    miss, receiver, blocker = _course(past, shooter, side, hit - 3, hit)
    uncaught = receiver > CATCHABLE or onward < -blocks.BOUNCE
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
