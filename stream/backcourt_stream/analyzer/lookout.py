"""Glance at the running attack four times a second, and keep the call on it up to date."""

import math

import numpy as np

from backcourt_models.arrays import Floats, kernel
from backcourt_models.calling import BEST, NO_CALL, decide, weigh, whiten
from backcourt_models.glance import take_glance
from backcourt_models.move import MOVE_FRAMES
from backcourt_models.move_codec import PER_METRE
from backcourt_models.openings import TICK_FRAMES, Chains
from backcourt_models.shape import STRIDE_FRAMES
from backcourt_stream.analyzer.memory import FREE, HELD, HOOP, MASK, NOBODY, RING, Memory, step
from backcourt_stream.analyzer.presence import attacked_side


@step
def forget_attack(memory: Memory) -> None:
    """Drop the call and its evidence: what follows is another attack."""
    memory.call[0].chain, memory.cursor[0].attackers = NO_CALL, NOBODY


@step
def _note(memory: Memory, frame: int, slot: int, side: int, places: Floats) -> bool:
    """Write a track's places for a glance, and return whether it was seen."""
    now, then = memory.xy[frame & MASK, slot], memory.xy[(frame - STRIDE_FRAMES) & MASK, slot]
    target_x = memory.cursor[0].target_x
    places[0], places[1] = side * now[0] - target_x, side * now[1]
    places[2], places[3] = side * then[0] - target_x, side * then[1]
    return not math.isnan(now[0] + then[0])


@step
def _team_on_the_ball(memory: Memory, state: int) -> int:
    if state >= HELD:
        return int(memory.tracks[state - HELD].kind)
    return NOBODY if state == HOOP else state - FREE


@step
def _note_attack(memory: Memory, frame: int, team: int, side: int, places: Floats) -> int:
    """Write the ball and the team, and count them: 0 unless it is in the half that they attack."""
    row = memory.frames[frame & MASK]
    if row.ball == NOBODY or frame - STRIDE_FRAMES < row.first:
        return 0
    seen = _note(memory, frame, row.ball, side, places[0])
    if not seen or places[0, 0] <= -memory.cursor[0].target_x:
        return 0
    count = 1
    for slot in memory.order:
        attacks = memory.playing[frame & MASK, slot] and memory.tracks[slot].kind == team
        if attacks and count < len(places) and _note(memory, frame, slot, side, places[count]):
            count += 1
    return count


@step
def look(memory: Memory, chains: Chains, frame: int) -> None:
    """Weigh one decoded frame, if it shows a team with the ball in the half that it attacks."""
    cursor, row = memory.cursor[0], memory.frames[frame & MASK]
    team, count = _team_on_the_ball(memory, row.state), 0
    if team != NOBODY:
        count = _note_attack(memory, frame, team, attacked_side(cursor, team), memory.places)
    seen = count > 0
    if seen and team != cursor.attackers:
        memory.call[0].chain, cursor.attackers = NO_CALL, team
        memory.evidence.fill(0)
        memory.standings.fill(0)
    if cursor.attackers == NOBODY:
        return
    if seen:
        inset = cursor.half_length - cursor.target_x
        take_glance(memory.places[:count], inset, 2 * cursor.half_width, memory.glance[0])
        whiten(memory.glance[0], chains.whitening, memory.glance[1])
    weigh(memory.glance[1], seen, chains, memory.evidence, memory.standings)
    in_hand = row.state >= HELD and team == cursor.attackers
    decide(memory.standings, chains.manner, in_hand, memory.call[0])
    if not seen and memory.call[0].chain == NO_CALL:
        left = 0.0
        for evidence in memory.standings[BEST]:
            left += evidence
        if left == 0:  # nothing need be weighed until the next attack
            forget_attack(memory)


@kernel()
def build_up(
    memory: Memory, release: int, shooter: int, side: int, slots: int, since_ms: int
) -> Floats:
    """A move's `build_up` after `since_ms`, as far back as unbroken frames are still kept."""
    team = memory.tracks[shooter].kind
    kept = max(memory.frames[release & MASK].first, memory.cursor[0].filled - RING)
    ticks = max((release - MOVE_FRAMES - STRIDE_FRAMES - kept) // TICK_FRAMES + 1, 0)
    places, taken = np.empty((ticks, 1 + slots, 4), np.float32), 0
    for tick in range(1 - ticks, 1):
        frame = release - MOVE_FRAMES + tick * TICK_FRAMES
        row = memory.frames[frame & MASK]
        ours = row.t_ms > since_ms and _team_on_the_ball(memory, row.state) == team
        count = _note_attack(memory, frame, team, side, places[taken]) if ours else 0
        if count:
            places[taken, count:] = np.nan
            taken += 1
    on_grid: Floats = (np.rint(places[:taken] * PER_METRE) / PER_METRE).astype(np.float32)
    return on_grid
