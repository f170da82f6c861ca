"""The per-frame loop: resample, see who plays, follow the holder, and report what happens."""

import math

import numpy as np

from backcourt_models.arrays import Floats, Ints, kernel
from backcourt_models.tactics.template import TemplateTable
from backcourt_stream.analyzer.events.hoop import heads_for_hoop, lobbed_to, to_hoop
from backcourt_stream.analyzer.events.release import release_of, top_speed
from backcourt_stream.analyzer.events.shots import find_shot
from backcourt_stream.analyzer.tactics.attacks import AttackState, follow_attack
from backcourt_stream.analyzer.tracking.holder import reset_holder, trace_back, viterbi_step
from backcourt_stream.analyzer.tracking.match_play import CHECK_FRAMES, follow_match_play
from backcourt_stream.analyzer.tracking.presence import (
    attacked_side,
    follow_balls,
    follow_ends,
    follow_players,
)
from backcourt_stream.analyzer.tracking.resample import BRIDGE_MS, length, place, resample
from backcourt_stream.analyzer.tracking.ring_buffers import (
    BATCH,
    CATCH,
    CONTROL_FRAMES,
    FREE,
    GAP,
    HELD,
    HOOP,
    KEPT,
    LOOKAHEAD,
    MASK,
    NEVER,
    NOBODY,
    SHOT,
    RingBuffers,
    Row,
    new_detection,
    step,
)

GRACE_MS = 100
"""The tracks of one instant may come in separate records, up to this far behind each other."""
SETTLING_FRAMES = 24
"""For 1.2 s after a shot reaches the hoop, a ball there is still that shot."""
LYING_RADIUS = 2.0
"""A ball that seems to change hands within so many metres lies on the floor, as in a time-out."""
UNCONFIRMED_FRAMES = 10
"""A stretch this short may be a stray timestamp, so earlier frames are still taken after it."""


@step
def _place_of(buffers: RingBuffers, frame: int, slot: int) -> tuple[float, float]:
    x, y = place(buffers, frame, slot)
    return (buffers.tracks[slot].x, buffers.tracks[slot].y) if math.isnan(x) else (x, y)


@step
def _report(buffers: RingBuffers, kind: int, frame: int, slot: int) -> Row:
    detection = new_detection(buffers, kind, frame)
    detection.slot = slot
    detection.x, detection.y = _place_of(buffers, frame, slot)
    detection.side = attacked_side(buffers.cursor[0], buffers.tracks[slot].kind)
    return detection


@step
def _report_shot(buffers: RingBuffers, last_held: int, decided: int) -> None:
    cursor = buffers.cursor[0]
    known = min(decided + LOOKAHEAD, cursor.filled - 1)
    release, state = (
        release_of(buffers, last_held, min(known, decided + 1)),
        buffers.frames[last_held & MASK].state,
    )
    for frame in range(last_held, release + 1):
        buffers.frames[frame & MASK].state = state
    shot = _report(buffers, SHOT, release, state - HELD)
    shot.side = 1 if place(buffers, decided, cursor.ball)[0] > 0 else -1
    shot.speed = top_speed(buffers, cursor.ball, release, known + 1)
    cursor.holder, cursor.shot = NOBODY, decided


@step
def _report_catch(buffers: RingBuffers, frame: int, slot: int) -> None:
    cursor, catch = buffers.cursor[0], _report(buffers, CATCH, frame, slot)
    if cursor.holder == NOBODY or buffers.tracks[cursor.holder].kind != buffers.tracks[slot].kind:
        cursor.taken = frame
    if cursor.holder != NOBODY and frame - cursor.held < MASK // 2:
        release = release_of(buffers, cursor.held, frame)
        catch.thrower, catch.start_ms = cursor.holder, buffers.frames[release & MASK].t_ms
        catch.thrower_x, catch.thrower_y = _place_of(buffers, release, cursor.holder)


@step
def _report_basket(buffers: RingBuffers, frame: int) -> None:
    """Credit a ball at the hoop to the attacker who had it last, or to whom he lobbed it."""
    cursor = buffers.cursor[0]
    if cursor.holder == NOBODY:
        return
    side = attacked_side(cursor, buffers.tracks[cursor.holder].kind)
    fresh = frame - cursor.shot > SETTLING_FRAMES or cursor.shot < cursor.first
    if fresh and side * place(buffers, frame, cursor.ball)[0] > 0:
        finisher = lobbed_to(buffers, cursor.holder, release_of(buffers, cursor.held, frame), frame)
        if finisher != NOBODY:
            _report_catch(buffers, frame, finisher)
            cursor.held, buffers.frames[frame & MASK].state = frame, HELD + finisher
        _report_shot(buffers, cursor.held, frame)


@step
def _is_kept(buffers: RingBuffers, frame: int) -> bool:
    """Whether the team that took the ball has it under control, and is not just walking past it."""
    cursor = buffers.cursor[0]
    then, now = buffers.frames[cursor.taken & MASK], buffers.frames[frame & MASK]
    from_x, from_y = place(buffers, cursor.taken, then.ball)
    x, y = place(buffers, frame, now.ball)
    lies_still = now.state != then.state and length(x - from_x, y - from_y) < LYING_RADIUS
    return frame - cursor.taken >= CONTROL_FRAMES and not lies_still


@step
def _settle(buffers: RingBuffers, stop: int) -> None:
    """Make the holder final in the frames before `stop`, and report what follows from that."""
    cursor = buffers.cursor[0]
    for frame in range(cursor.settled, stop):
        row = buffers.frames[frame & MASK]
        if cursor.holder != NOBODY and row.ball != buffers.frames[cursor.held & MASK].ball:
            cursor.holder = NOBODY
        if row.state >= HELD:
            if row.state - HELD != cursor.holder:
                _report_catch(buffers, frame, row.state - HELD)
            cursor.holder, cursor.held = row.state - HELD, frame
            if cursor.taken != NOBODY and _is_kept(buffers, frame):
                _report(buffers, KEPT, frame, cursor.holder)
                cursor.taken = NOBODY
        if cursor.hoop_radius > 0 and (
            row.state == HOOP or to_hoop(buffers, frame) < cursor.dunk_radius
        ):
            _report_basket(buffers, frame)
    cursor.settled = max(cursor.settled, stop)


@step
def _decode(buffers: RingBuffers, stop: int) -> None:
    """Find the likely holder in the frames before `stop`, and any shot."""
    cursor = buffers.cursor[0]
    for frame in range(cursor.decoded, stop):
        follow_players(buffers, frame)
        if follow_balls(buffers, frame):
            _settle(buffers, frame)
            reset_holder(buffers)
        follow_ends(buffers, frame)
        if frame % CHECK_FRAMES == 0:
            follow_match_play(buffers, frame)
        viterbi_step(buffers, frame)
        trace_back(buffers, frame)
        cursor.decoded, cursor.now_ms = frame + 1, buffers.frames[frame & MASK].t_ms
        _settle(buffers, frame + 1 - int(cursor.patience))

        last_held = NOBODY if cursor.hoop_radius > 0 else find_shot(buffers)
        if last_held != NOBODY:  # a shot cannot wait for hindsight, so it settles all before it
            for flying in range(last_held + 1, frame + 1):
                buffers.frames[flying & MASK].state = FREE
            _settle(buffers, frame + 1)
            _report_shot(buffers, last_held, frame)
            reset_holder(buffers)


@step
def _end_stretch(buffers: RingBuffers, attacking: AttackState, table: TemplateTable) -> None:
    """End a stretch of frames: decide what is open, and carry nothing over to the next."""
    cursor = buffers.cursor[0]
    if cursor.filled - cursor.first > UNCONFIRMED_FRAMES:
        last = cursor.filled - 1
        _decode(buffers, cursor.filled)
        _settle(buffers, cursor.filled)
        if cursor.hoop_radius > 0 and cursor.held < last - 2 and heads_for_hoop(buffers, last):
            _report_basket(buffers, last)
        follow_attack(buffers, attacking, table, np.bool_(True))
        new_detection(buffers, GAP, last)
        cursor.first = cursor.filled
    cursor.filled = cursor.decoded = cursor.settled = cursor.first
    cursor.ball = cursor.holder = NOBODY
    cursor.direction = cursor.keeper_end = 0.0
    reset_holder(buffers)
    for track in buffers.tracks:
        track.seen_ms = track.outlier_ms = track.placed = NEVER
        track.presence, track.playing = 0.0, False


@kernel(_nrt=False)
def scan(
    buffers: RingBuffers,
    attacking: AttackState,
    table: TemplateTable,
    t_ms: Ints,
    xy: Floats,
    slots: Ints,
    index: int,
    wake_ms: int,
) -> tuple[int, int, int]:
    """Take input frames from `index` on; return the next index, the detections' count and the time.

    It stops after the frame that brings the decoded time to `wake_ms`, or that gives any detection
    but a catch. The caller therefore sees the same buffers however the input was split. Catches
    may wait, as they carry all that the caller needs. No frames at all mean that the match is over.
    """
    cursor, attack = buffers.cursor[0], attacking.attack[0]
    cursor.found = 0
    if len(t_ms) == 0:
        _end_stretch(buffers, attacking, table)
    catches = 0
    while index < len(t_ms) and catches == cursor.found < BATCH:
        t, index = t_ms[index], index + 1
        unconfirmed = cursor.filled - cursor.first <= UNCONFIRMED_FRAMES
        confirmed_ms = buffers.frames[(cursor.first - 1) & MASK].t_ms if cursor.first else NEVER
        returned = unconfirmed and confirmed_ms < t < cursor.first_ms - BRIDGE_MS
        if t - cursor.raw_ms > BRIDGE_MS or returned:
            _end_stretch(buffers, attacking, table)
            cursor.first_ms = cursor.raw_ms = t
        elif t < max(cursor.raw_ms - GRACE_MS, cursor.first_ms):
            cursor.late_frames += 1
            continue
        resample(buffers, t, xy[index - 1], slots)
        if cursor.filled - cursor.first <= UNCONFIRMED_FRAMES:
            continue
        # While the ball is in a gap that may yet be bridged, decoding waits for it.
        if (
            cursor.ball == NOBODY
            or not 0 < cursor.raw_ms - buffers.tracks[cursor.ball].seen_ms <= BRIDGE_MS
        ):
            _decode(buffers, cursor.filled - LOOKAHEAD)
            if attack.tick < cursor.decoded or attack.shot != cursor.shot:
                follow_attack(buffers, attacking, table, np.bool_(False))
        if cursor.now_ms >= wake_ms:
            break
        while catches < cursor.found and buffers.detections[catches].kind == CATCH:
            catches += 1
    return index, cursor.found, cursor.now_ms
