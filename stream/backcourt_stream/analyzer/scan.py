"""The per-frame loop: resample, see who plays, follow the holder, and report catches and shots."""

import math

from backcourt_models.arrays import Floats, Ints, kernel
from backcourt_models.calling import NO_CALL
from backcourt_models.openings import TICK_FRAMES, Chains
from backcourt_stream.analyzer.holder import forget_holder, trace, weigh
from backcourt_stream.analyzer.hoop import heads_for_hoop, lobbed_to, to_hoop
from backcourt_stream.analyzer.lookout import forget_attack, look
from backcourt_stream.analyzer.memory import (
    BATCH,
    BREAK,
    CALL,
    CATCH,
    FREE,
    HELD,
    HOOP,
    LOOKAHEAD,
    MASK,
    NEVER,
    NOBODY,
    SHOT,
    Memory,
    Row,
    step,
)
from backcourt_stream.analyzer.presence import (
    attacked_side,
    follow_balls,
    follow_ends,
    follow_players,
)
from backcourt_stream.analyzer.release import release_of, top_speed
from backcourt_stream.analyzer.resample import BRIDGE_MS, place, resample
from backcourt_stream.analyzer.shots import find_shot

GRACE_MS = 100
"""Tracks may come in separate records, this far behind each other: such frames are undecoded."""
SETTLING_FRAMES = 24
"""For 1.2 s after a shot reaches the hoop, a ball there is still that shot."""
UNCONFIRMED_FRAMES = 10
"""A stretch this short may be a stray timestamp, so earlier frames are still taken after it."""


@step
def _place_of(memory: Memory, frame: int, slot: int) -> tuple[float, float]:
    x, y = place(memory, frame, slot)
    return (memory.tracks[slot].x, memory.tracks[slot].y) if math.isnan(x) else (x, y)


@step
def _report(memory: Memory, kind: int, frame: int, slot: int) -> Row:
    cursor = memory.cursor[0]
    finding = memory.findings[min(cursor.found, len(memory.findings) - 1)]
    cursor.found += 1
    finding.kind, finding.frame, finding.slot, finding.giver = kind, frame, slot, NOBODY
    finding.t_ms, finding.newest_ms = memory.frames[frame & MASK].t_ms, cursor.raw_ms
    if slot != NOBODY:
        finding.x, finding.y = _place_of(memory, frame, slot)
        finding.side = attacked_side(cursor, memory.tracks[slot].kind)
    return finding


@step
def _report_shot(memory: Memory, last_held: int, decided: int) -> None:
    cursor = memory.cursor[0]
    known = min(decided + LOOKAHEAD, cursor.filled - 1)
    release, state = (
        release_of(memory, last_held, min(known, decided + 1)),
        memory.frames[last_held & MASK].state,
    )
    for frame in range(last_held, release + 1):
        memory.frames[frame & MASK].state = state
    shot = _report(memory, SHOT, release, state - HELD)
    shot.side = 1 if place(memory, decided, cursor.ball)[0] > 0 else -1
    shot.speed = top_speed(memory, cursor.ball, release, known + 1)
    cursor.holder, cursor.shot = NOBODY, decided
    forget_attack(memory)


@step
def _report_catch(memory: Memory, frame: int, slot: int) -> None:
    cursor, catch = memory.cursor[0], _report(memory, CATCH, frame, slot)
    if memory.tracks[slot].kind != cursor.attackers:
        memory.call[0].chain = NO_CALL
    if cursor.holder != NOBODY and frame - cursor.held < MASK // 2:
        release = release_of(memory, cursor.held, frame)
        catch.giver, catch.given_ms = cursor.holder, memory.frames[release & MASK].t_ms
        catch.giver_x, catch.giver_y = _place_of(memory, release, cursor.holder)


@step
def _report_basket(memory: Memory, frame: int) -> None:
    """Credit a ball at the hoop to the attacker who had it last, or to whom he lobbed it."""
    cursor = memory.cursor[0]
    if cursor.holder == NOBODY:
        return
    side = attacked_side(cursor, memory.tracks[cursor.holder].kind)
    fresh = frame - cursor.shot > SETTLING_FRAMES or cursor.shot < cursor.first
    if fresh and side * place(memory, frame, cursor.ball)[0] > 0:
        finisher = lobbed_to(memory, cursor.holder, release_of(memory, cursor.held, frame), frame)
        if finisher != NOBODY:
            _report_catch(memory, frame, finisher)
            cursor.held, memory.frames[frame & MASK].state = frame, HELD + finisher
        _report_shot(memory, cursor.held, frame)


@step
def _settle(memory: Memory, stop: int) -> None:
    """Make the holder final in the frames before `stop`, and report what follows from that."""
    cursor = memory.cursor[0]
    for frame in range(cursor.settled, stop):
        row = memory.frames[frame & MASK]
        if cursor.holder != NOBODY and row.ball != memory.frames[cursor.held & MASK].ball:
            cursor.holder = NOBODY
        if row.state >= HELD:
            if row.state - HELD != cursor.holder:
                _report_catch(memory, frame, row.state - HELD)
            cursor.holder, cursor.held = row.state - HELD, frame
        if cursor.hoop_radius > 0 and (
            row.state == HOOP or to_hoop(memory, frame) < cursor.dunk_radius
        ):
            _report_basket(memory, frame)
    cursor.settled = max(cursor.settled, stop)


@step
def _decode(memory: Memory, stop: int) -> None:
    """Find the likely holder in the frames before `stop`, and any shot."""
    cursor = memory.cursor[0]
    for frame in range(cursor.decoded, stop):
        follow_players(memory, frame)
        if follow_balls(memory, frame):
            _settle(memory, frame)
            forget_holder(memory)
        follow_ends(memory, frame)
        weigh(memory, frame)
        trace(memory, frame)
        cursor.decoded, cursor.now_ms = frame + 1, memory.frames[frame & MASK].t_ms
        _settle(memory, frame + 1 - int(cursor.patience))

        last_held = NOBODY if cursor.hoop_radius > 0 else find_shot(memory)
        if last_held != NOBODY:  # a shot cannot wait for hindsight, so it settles all before it
            for flying in range(last_held + 1, frame + 1):
                memory.frames[flying & MASK].state = FREE
            _settle(memory, frame + 1)
            _report_shot(memory, last_held, frame)
            forget_holder(memory)


@step
def _watch(memory: Memory, chains: Chains) -> None:
    """Glance at the frames that are due, and report the call if it is another one now."""
    cursor, call = memory.cursor[0], memory.call[0]
    if call.chain == NO_CALL and cursor.told != NO_CALL:
        _report_call(memory)
    while cursor.glanced < cursor.decoded:
        if len(chains.phases.peaks):
            look(memory, chains, cursor.glanced)
        cursor.glanced += TICK_FRAMES
    if call.chain != cursor.told:
        _report_call(memory)


@step
def _report_call(memory: Memory) -> None:
    cursor = memory.cursor[0]
    cursor.told = memory.call[0].chain
    finding = _report(memory, CALL, cursor.glanced - TICK_FRAMES, NOBODY)
    finding.t_ms = cursor.raw_ms  # the holder is decoded with a look at the newest frames
    if cursor.told != NO_CALL:
        finding.slot, finding.side = cursor.attackers, attacked_side(cursor, cursor.attackers)


@step
def _break_off(memory: Memory) -> None:
    """End a stretch of frames: decide what is open, and carry nothing over to the next."""
    cursor = memory.cursor[0]
    if cursor.filled - cursor.first > UNCONFIRMED_FRAMES:
        last = cursor.filled - 1
        _decode(memory, cursor.filled)
        _settle(memory, cursor.filled)
        if cursor.hoop_radius > 0 and cursor.held < last - 2 and heads_for_hoop(memory, last):
            _report_basket(memory, last)
        _report(memory, BREAK, last, NOBODY)
        cursor.first = cursor.filled
    cursor.filled = cursor.decoded = cursor.settled = cursor.glanced = cursor.first
    cursor.ball = cursor.holder = NOBODY
    cursor.lean = 0.0
    forget_attack(memory)
    forget_holder(memory)
    for track in memory.tracks:
        track.seen_ms = track.odd_ms = track.placed = NEVER
        track.standing, track.playing = 0.0, False


@kernel(_nrt=False)
def scan(
    memory: Memory, chains: Chains, t_ms: Ints, xy: Floats, slots: Ints, index: int, wake_ms: int
) -> tuple[int, int, int]:
    """Take input frames from `index` on; return the next index, the findings' count and the time.

    It stops after the frame that brings the decoded time to `wake_ms`, or any finding but a catch,
    which says all that there is to know of it. The caller therefore sees the same memory however
    the input was split. No frames at all mean the end.
    """
    cursor = memory.cursor[0]
    cursor.found = 0
    if len(t_ms) == 0:
        _break_off(memory)
    catches = 0
    while index < len(t_ms) and catches == cursor.found < BATCH:
        t, index = t_ms[index], index + 1
        unconfirmed = cursor.filled - cursor.first <= UNCONFIRMED_FRAMES
        confirmed_ms = memory.frames[(cursor.first - 1) & MASK].t_ms if cursor.first else NEVER
        returned = unconfirmed and confirmed_ms < t < cursor.first_ms - BRIDGE_MS
        if t - cursor.raw_ms > BRIDGE_MS or returned:
            _break_off(memory)
            cursor.first_ms = cursor.raw_ms = t
        elif t < max(cursor.raw_ms - GRACE_MS, cursor.first_ms):
            cursor.late_frames += 1
            continue
        resample(memory, t, xy[index - 1], slots)
        if cursor.filled - cursor.first <= UNCONFIRMED_FRAMES:
            continue
        # While the ball is in a gap that may yet be bridged, decoding waits for it.
        if (
            cursor.ball == NOBODY
            or not 0 < cursor.raw_ms - memory.tracks[cursor.ball].seen_ms <= BRIDGE_MS
        ):
            _decode(memory, cursor.filled - LOOKAHEAD)
            if cursor.glanced < cursor.decoded or memory.call[0].chain != cursor.told:
                _watch(memory, chains)
        if cursor.now_ms >= wake_ms:
            break
        while catches < cursor.found and memory.findings[catches].kind == CATCH:
            catches += 1
    return index, cursor.found, cursor.now_ms
