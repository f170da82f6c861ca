"""Tell from the past who is on court, which ball is in play, and who defends which end."""

import math

from backcourt_stream.analyzer.memory import BALL_KIND, MASK, NOBODY, Memory, Row, step
from backcourt_stream.analyzer.resample import length, place, velocity

COAST_FRAMES = 60
"""A player who is not seen stays where he was for 3 s, and then is no longer on court."""
RUN_OFF = 2.5
"""Metres behind the end lines that count as court: no bench is there, and keepers fetch balls."""
ENTER_DEPTH = 0.25
"""Metres inside the lines from which a player has come on."""
LEAVE_DEPTH = -0.45
"""Smoothed depth at which he has gone off. Wings and throw-in takers stand 0.35 m outside."""
SMOOTHING = 0.05
"""The weight of each frame in a track's standing: a memory of one second."""
LIVELY_SPEED = 3.0
"""m/s from which a ball on court is plainly being played."""
TAKE_OVER = 0.2
"""How much livelier than the ball in play another must be to replace it."""
LEAN_FRAMES = 200
"""The memory for which team defends which end: 10 s outlast a fast break."""


@step
def attacked_side(cursor: Row, team: int) -> int:
    """The sign of x at the target that a team attacks."""
    return -1 if (cursor.lean > 0) == (team == 0) else 1


@step
def follow_players(memory: Memory, frame: int) -> None:
    """Update each player's place, and whether he is on court."""
    cursor = memory.cursor[0]
    places, playing = memory.xy[frame & MASK], memory.playing[frame & MASK]
    end, side = cursor.half_length + RUN_OFF, cursor.half_width
    for slot in range(len(memory.tracks)):
        track = memory.tracks[slot]
        if track.kind >= BALL_KIND:
            continue
        x, y = places[slot, 0], places[slot, 1]
        lost = frame - track.placed > COAST_FRAMES
        if not math.isnan(x):
            depth = max(-1.0, min(end - abs(x), side - abs(y), 1.0))
            if lost:
                track.standing, track.playing = depth, True
            track.standing += SMOOTHING * (depth - track.standing)
            track.playing = depth > ENTER_DEPTH or (track.playing and track.standing > LEAVE_DEPTH)
            track.placed, track.x, track.y = frame, x, y
        elif lost:
            track.playing = False
        playing[slot] = track.playing


@step
def follow_balls(memory: Memory, frame: int) -> bool:
    """Choose the ball in play: the one that moves about on court. Return whether it changed."""
    cursor = memory.cursor[0]
    best, best_standing = NOBODY, -1.0
    for slot in memory.order:
        track = memory.tracks[slot]
        if track.kind != BALL_KIND:
            continue
        x, y = place(memory, frame, slot)
        liveliness = 0.0
        if abs(x) < cursor.half_length and abs(y) < cursor.half_width:
            speed = length(*velocity(memory, slot, frame - 4, frame))
            liveliness = 0.3 + (0.7 * min(speed / LIVELY_SPEED, 1.0) if speed > 0 else 0.0)
        track.standing += SMOOTHING * (liveliness - track.standing)
        if not math.isnan(x) and track.standing > best_standing:
            best, best_standing = slot, track.standing
    changed = best != NOBODY and (
        cursor.ball == NOBODY or best_standing > memory.tracks[cursor.ball].standing + TAKE_OVER
    )
    if changed:
        cursor.ball = best
    memory.frames[frame & MASK].ball = cursor.ball
    return bool(changed)


@step
def follow_ends(memory: Memory, frame: int) -> None:
    """Update which end each team defends: at the ball's end, defenders are nearer the target."""
    cursor = memory.cursor[0]
    ball_x, _ = place(memory, frame, cursor.ball)
    if math.isnan(ball_x) or ball_x == 0:
        return
    cursor.ball_frames += 1
    side = math.copysign(1.0, ball_x)
    total_0, total_1, count_0, count_1 = 0.0, 0.0, 0, 0
    for slot in memory.order:
        track = memory.tracks[slot]
        if track.playing:
            distance = length(side * track.x - cursor.target_x, track.y)
            if track.kind == 0:
                total_0, count_0 = total_0 + distance, count_0 + 1
            else:
                total_1, count_1 = total_1 + distance, count_1 + 1
    if count_0 and count_1:
        lean = side * (total_1 / count_1 - total_0 / count_0)
    else:  # a team that is alone on court attacks the end where its ball is
        lean = -side if count_0 else side
    cursor.lean += (lean - cursor.lean) / LEAN_FRAMES
