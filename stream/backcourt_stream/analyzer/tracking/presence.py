"""Tell who is on court, which ball is in play, and which team defends which end."""

import math

from backcourt_stream.analyzer.tracking.resample import length, place, velocity
from backcourt_stream.analyzer.tracking.ring_buffers import (
    BALL_KIND,
    MASK,
    NOBODY,
    RingBuffers,
    Row,
    step,
)

UNSEEN_FRAMES = 60
"""A player who is not seen stays where he was for 3 s, and then is no longer on court."""
RUN_OFF = 2.5
"""Metres behind the end lines that count as court: no bench is there, and keepers fetch balls."""
ENTER_DEPTH = 0.25
"""Metres inside the lines from which a player has come on."""
LEAVE_DEPTH = -0.45
"""Smoothed depth at which he has gone off. Wings and throw-in takers stand 0.35 m outside."""
SMOOTHING = 0.05
"""The weight of each frame in a track's presence, which so averages over about one second."""
LIVELY_SPEED = 3.0
"""m/s from which a ball on court is plainly being played."""
BALL_SWITCH_MARGIN = 0.2
"""How much livelier than the ball in play another must be to replace it."""
DIRECTION_FRAMES = 200
"""Which team defends which end is averaged over 10 s, which outlasts a fast break."""
X_CAP = 4.0
"""In the players' mean place, nobody counts as farther than this from the centre line."""
KEEPER_RANGE = 4.0
"""Metres from the middle of a goal within which a player of a lone team is its keeper."""
DEFENCE_RANGE, FEWEST_DEFENDERS = 9.0, 4
"""A defence stands 7 to 8.5 m from the goal on average, and an attack 10 to 11 m."""
KNOWN_KEEPER_END = 0.1
"""The keeper's end counts as known from this certainty on, which takes one second to reach."""
NO_KEEPER_FRAMES = 3000
"""With both goals empty, the keeper's end is remembered for over five minutes. That outlasts an
attack with a seventh player, but not a half-time."""
ONE_TEAM_DIRECTION = 0.1
"""The direction that one team alone shows is weak, so that a second team soon overrules it."""


@step
def attacked_side(cursor: Row, team: int) -> int:
    """The sign of x at the target that a team attacks."""
    return -1 if (cursor.direction > 0) == (team == 0) else 1


@step
def follow_players(buffers: RingBuffers, frame: int) -> None:
    """Update each player's place, and whether he is on court."""
    cursor = buffers.cursor[0]
    places, playing = buffers.xy[frame & MASK], buffers.playing[frame & MASK]
    end, side = cursor.half_length + RUN_OFF, cursor.half_width
    for slot in range(len(buffers.tracks)):
        track = buffers.tracks[slot]
        if track.kind >= BALL_KIND:
            continue
        x, y = places[slot, 0], places[slot, 1]
        lost = frame - track.placed > UNSEEN_FRAMES
        if not math.isnan(x):
            depth = max(-1.0, min(end - abs(x), side - abs(y), 1.0))
            if lost:
                track.presence, track.playing = depth, True
            track.presence += SMOOTHING * (depth - track.presence)
            track.playing = depth > ENTER_DEPTH or (track.playing and track.presence > LEAVE_DEPTH)
            track.placed, track.x, track.y = frame, x, y
        elif lost:
            track.playing = False
        playing[slot] = track.playing


@step
def follow_balls(buffers: RingBuffers, frame: int) -> bool:
    """Choose the ball in play: the one that moves about on court. Return whether it changed."""
    cursor = buffers.cursor[0]
    best, best_presence = NOBODY, -1.0
    for slot in buffers.order:
        track = buffers.tracks[slot]
        if track.kind != BALL_KIND:
            continue
        x, y = place(buffers, frame, slot)
        liveliness = 0.0
        if abs(x) < cursor.half_length and abs(y) < cursor.half_width:
            speed = length(*velocity(buffers, slot, frame - 4, frame))
            liveliness = 0.3 + (0.7 * min(speed / LIVELY_SPEED, 1.0) if speed > 0 else 0.0)
        track.presence += SMOOTHING * (liveliness - track.presence)
        if not math.isnan(x) and track.presence > best_presence:
            best, best_presence = slot, track.presence
    changed = best != NOBODY and (
        cursor.ball == NOBODY
        or best_presence > buffers.tracks[cursor.ball].presence + BALL_SWITCH_MARGIN
    )
    if changed:
        cursor.ball = best
    buffers.frames[frame & MASK].ball = cursor.ball
    return bool(changed)


@step
def mean_player_x(buffers: RingBuffers, frame: int) -> float:
    """The mean x of the players on court.

    Each x is capped, so that the keepers and a wing on a fast break do not outweigh the others.
    """
    total, count = 0.0, 0
    for slot in buffers.order:
        x = buffers.xy[frame & MASK, slot, 0]
        if buffers.playing[frame & MASK, slot] and not math.isnan(x):
            total, count = total + max(-X_CAP, min(x, X_CAP)), count + 1
    return total / max(count, 1)


@step
def follow_ends(buffers: RingBuffers, frame: int) -> None:
    """Update which end each team defends: at the end in play, defenders are nearer the target.

    That end is the ball's or, without a ball, the one where the players are.
    """
    cursor = buffers.cursor[0]
    x, _ = place(buffers, frame, cursor.ball)
    if not math.isnan(x) and x != 0:
        cursor.ball_frames += 1
    else:
        x = mean_player_x(buffers, frame)
    if x == 0:
        return
    side = math.copysign(1.0, x)
    total_0, total_1, count_0, count_1 = 0.0, 0.0, 0, 0
    for slot in buffers.order:
        track = buffers.tracks[slot]
        if track.playing:
            distance = length(side * track.x - cursor.target_x, track.y)
            if track.kind == 0:
                total_0, count_0 = total_0 + distance, count_0 + 1
            else:
                total_1, count_1 = total_1 + distance, count_1 + 1
    if count_0 and count_1:
        cursor.direction += (
            side * (total_1 / count_1 - total_0 / count_0) - cursor.direction
        ) / DIRECTION_FRAMES
    elif count_0 or count_1:  # a team alone attacks away from its keeper, or else where it is
        _follow_keeper(buffers, count_0 + count_1)
        home = cursor.keeper_end if abs(cursor.keeper_end) > KNOWN_KEEPER_END else -side
        cursor.direction = math.copysign(ONE_TEAM_DIRECTION, home if count_0 else -home)


@step
def _follow_keeper(buffers: RingBuffers, players: int) -> None:
    """Update which goal the keeper of a team that is tracked alone guards.

    At practice he stands in the goal that his team attacks. A goal is therefore only taken for the
    team's own if the others are in the far half, or stand as close to it as a defence does.
    """
    cursor = buffers.cursor[0]
    end, distance = _find_keeper(buffers)
    defends = distance < DEFENCE_RANGE and players > FEWEST_DEFENDERS
    seen = end if defends or distance > cursor.half_length else 0.0
    frames = DIRECTION_FRAMES if end else NO_KEEPER_FRAMES
    cursor.keeper_end += (seen - cursor.keeper_end) / frames


@step
def _find_keeper(buffers: RingBuffers) -> tuple[float, float]:
    """Return the sign of x at the goal in which a player stands, or 0 if nobody stands in one.

    Also returns the mean distance of the other players from that goal.
    """
    cursor = buffers.cursor[0]
    nearest, end, total, count = KEEPER_RANGE, 0.0, 0.0, 0
    for slot in buffers.order:
        track = buffers.tracks[slot]
        distance = length(abs(track.x) - cursor.target_x, track.y)
        if track.playing and distance < nearest and cursor.hoop_radius == 0:
            nearest, end = distance, math.copysign(1.0, track.x)
    for slot in buffers.order:
        track = buffers.tracks[slot]
        if track.playing:
            total, count = total + length(end * track.x - cursor.target_x, track.y), count + 1
    return end, (total - nearest) / max(count - 1, 1)
