"""Tell from the players' movement whose attack it is, and follow its plays at every tick."""

import math
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Floats
from backcourt_models.attack import TICK_FRAMES
from backcourt_models.tactics.recogniser import (
    CALL,
    CALLED,
    PLAY,
    PLAYED,
    Following,
    conclude,
    follow,
    has_ball,
    restart,
)
from backcourt_models.tactics.samples import NUMBERS, PLAYERS, VELOCITY_TICKS, take_sample
from backcourt_models.tactics.template import TemplateTable
from backcourt_stream.analyzer.tracking import ring_buffers
from backcourt_stream.analyzer.tracking.presence import UNSEEN_FRAMES, attacked_side, mean_player_x
from backcourt_stream.analyzer.tracking.ring_buffers import (
    MASK,
    NOBODY,
    RingBuffers,
    Row,
    Table,
    new_detection,
    step,
)

ENTERED_M = 1.0
"""An attack begins when the players are on average this far into a half, and ends when they are as
far into the other. A time-out at the benches therefore ends none."""
BEHIND_M = 6.0
"""A player who is this far back in his own half, as the keeper is, takes no part in the attack."""
PIECE_FRAMES = 1500
"""A longer attack is handed over in pieces of 75 s, so that its frames are still in the ring."""

ATTACK = np.dtype(
    [
        ("team", "i8"),  # the kind of the attackers, or NOBODY
        ("side", "i8"),  # the sign of x at their target
        ("start_ms", "i8"),
        ("piece", "i8"),  # the frame of the first tick that has not been handed over
        ("tick", "i8"),  # the frame of the next tick
        ("shot", "i8"),  # the frame that decided the latest shot that is known here
    ]
)


class AttackState(NamedTuple):
    """The kernels' state of the running attack."""

    attack: Table
    """One ATTACK."""
    places: Floats
    """Room for the ticks that a sample is taken from, and then for the sample."""
    sample: Floats
    following: Following

    @classmethod
    def blank(cls, table: TemplateTable) -> AttackState:
        return cls(
            np.array([(NOBODY, 0, 0, 0, NOBODY, NOBODY)], ATTACK),
            np.zeros((1 + VELOCITY_TICKS, 1 + PLAYERS, 2), np.float32),
            np.zeros((1 + PLAYERS, NUMBERS), np.float32),
            Following.blank(table),
        )


@step
def follow_attack(
    buffers: RingBuffers, attacking: AttackState, table: TemplateTable, last: np.bool_
) -> None:
    """Take the ticks that have been decoded. After the `last` of a stretch, end the attack."""
    cursor, attack = buffers.cursor[0], attacking.attack[0]
    if attack.tick == NOBODY:  # the stretch has just begun, or is taken over without its attack
        attack.tick = max(cursor.first, cursor.decoded - UNSEEN_FRAMES)
    while attack.tick < cursor.decoded:
        mean_x = mean_player_x(buffers, attack.tick)
        if abs(mean_x) > ENTERED_M:
            side = 1 if mean_x > 0 else -1
            team = 0 if attacked_side(cursor, 0) == side else 1
            if team != attack.team or side != attack.side:
                _end(buffers, attacking, table)
                attack.team, attack.side, attack.piece = team, side, attack.tick
                attack.start_ms = buffers.frames[attack.tick & MASK].t_ms
        if attack.team != NOBODY:
            if attack.tick - attack.piece >= PIECE_FRAMES:
                _report_piece(buffers, attack, ring_buffers.PIECE)
            if len(table.spans):
                _take_sample(buffers, attacking)
                news = follow(table, attacking.following, attacking.sample)
                _report_plays(buffers, attacking, news, attack.tick - TICK_FRAMES)
        attack.tick += TICK_FRAMES
    if attack.shot != cursor.shot:
        attack.shot, news = cursor.shot, conclude(table, attacking.following, True)
        _report_plays(buffers, attacking, news, attack.tick - 2 * TICK_FRAMES)
        ball = buffers.frames[cursor.shot & MASK].ball
        if ball != NOBODY and attack.side * buffers.xy[cursor.shot & MASK, ball, 0] < 0:
            _end(buffers, attacking, table)  # a fast break has had its shot before the others came
    if last:
        _end(buffers, attacking, table)
        attack.tick = NOBODY


@step
def _end(buffers: RingBuffers, attacking: AttackState, table: TemplateTable) -> None:
    attack = attacking.attack[0]
    if attack.team != NOBODY:
        news = conclude(table, attacking.following, False)
        _report_plays(buffers, attacking, news, attack.tick - 2 * TICK_FRAMES)
        _report_piece(buffers, attack, ring_buffers.ATTACK)
    attack.team = NOBODY
    restart(attacking.following)


@step
def _report_piece(buffers: RingBuffers, attack: Row, kind: int) -> None:
    detection = new_detection(buffers, kind, attack.tick - TICK_FRAMES)
    detection.slot, detection.side, detection.start_ms = attack.team, attack.side, attack.start_ms
    detection.first, attack.piece = attack.piece, attack.tick


@step
def _report_plays(buffers: RingBuffers, attacking: AttackState, news: int, sampled: int) -> None:
    """Report a play and a change of the call. `sampled` is the frame of the latest sample."""
    attack, following = attacking.attack[0], attacking.following
    for bit, kind, index in ((PLAYED, ring_buffers.PLAY, PLAY), (CALLED, ring_buffers.CALL, CALL)):
        if news & bit:
            path, tick = following.paths[index], following.progress[0].tick
            detection = new_detection(buffers, kind, sampled - TICK_FRAMES * (tick - path.end))
            detection.slot, detection.side = attack.team, attack.side
            detection.first = sampled - TICK_FRAMES * (tick - path.start)
            detection.variant, detection.step = path.variant, path.step
            detection.evidence, detection.has_ball = path.evidence, has_ball(following)


@step
def _take_sample(buffers: RingBuffers, attacking: AttackState) -> None:
    """Take the sample of the tick before the latest, from the players who are in the attack now."""
    attack, places = attacking.attack[0], attacking.places
    places.fill(np.nan)
    ball, count = buffers.frames[attack.tick & MASK].ball, 1
    if ball != NOBODY:
        _copy_track(buffers, attacking, ball, 0)
    for slot in buffers.order:
        if count <= PLAYERS and takes_part(buffers, attack.tick, slot, attack.team, attack.side):
            _copy_track(buffers, attacking, slot, count)
            count += 1
    take_sample(places, VELOCITY_TICKS - 1, attacking.sample)


@step
def _copy_track(buffers: RingBuffers, attacking: AttackState, slot: int, row: int) -> None:
    cursor, attack = buffers.cursor[0], attacking.attack[0]
    for tick in range(1 + VELOCITY_TICKS):
        frame = max(attack.tick - TICK_FRAMES * (VELOCITY_TICKS - tick), cursor.first)
        attacking.places[tick, row, 0] = (
            attack.side * buffers.xy[frame & MASK, slot, 0] - cursor.target_x
        )
        attacking.places[tick, row, 1] = attack.side * buffers.xy[frame & MASK, slot, 1]


@step
def takes_part(buffers: RingBuffers, frame: int, slot: int, team: int, side: int) -> bool:
    """Whether a track is a player of a team who is seen on court, and not far from an attack."""
    x = buffers.xy[frame & MASK, slot, 0]
    on_court = buffers.tracks[slot].kind == team and buffers.playing[frame & MASK, slot]
    return bool(on_court and not math.isnan(x) and side * x > -BEHIND_M)
