"""Glance at the running attack four times a second, and keep the call on it up to date."""

import math

from backcourt_models.calling import BEST, NO_CALL, decide, weigh
from backcourt_models.glance import take_glance
from backcourt_models.openings import Chains
from backcourt_models.shape import STRIDE_FRAMES
from backcourt_stream.analyzer.memory import FREE, HELD, HOOP, MASK, NOBODY, Memory, step
from backcourt_stream.analyzer.presence import attacked_side
from backcourt_stream.analyzer.resample import place


@step
def forget_attack(memory: Memory) -> None:
    """Drop the call and its evidence: what follows is another attack."""
    memory.call[0].chain, memory.cursor[0].attackers = NO_CALL, NOBODY


@step
def _note(memory: Memory, row: int, frame: int, slot: int, side: int) -> bool:
    """Write a track's places for a glance, and return whether it was seen."""
    target_x, places = memory.cursor[0].target_x, memory.places[row]
    x, y = place(memory, frame, slot)
    then_x, then_y = place(memory, frame - STRIDE_FRAMES, slot)
    places[0], places[1] = side * x - target_x, side * y
    places[2], places[3] = side * then_x - target_x, side * then_y
    return not math.isnan(x + then_x)


@step
def _team_on_the_ball(memory: Memory, state: int) -> int:
    if state >= HELD:
        return int(memory.tracks[state - HELD].kind)
    return NOBODY if state == HOOP else state - FREE


@step
def look(memory: Memory, chains: Chains, frame: int) -> None:
    """Weigh one decoded frame, if it shows a team with the ball in the half that it attacks."""
    cursor, row = memory.cursor[0], memory.frames[frame & MASK]
    team = _team_on_the_ball(memory, row.state)
    side = attacked_side(cursor, team)
    seen = team != NOBODY and _note(memory, 0, frame, row.ball, side)
    seen = seen and memory.places[0, 0] > -cursor.target_x
    if seen and team != cursor.attackers:
        memory.call[0].chain, cursor.attackers = NO_CALL, team
        memory.evidence.fill(0)
        memory.standings.fill(0)
    if cursor.attackers == NOBODY:
        return
    if seen:
        count = 1
        for slot in memory.order:
            attacks = memory.playing[frame & MASK, slot] and memory.tracks[slot].kind == team
            if attacks and count < len(memory.places) and _note(memory, count, frame, slot, side):
                count += 1
        inset = cursor.half_length - cursor.target_x
        take_glance(memory.places[:count], inset, 2 * cursor.half_width, memory.glance)
    weigh(memory.glance, seen, chains, memory.evidence, memory.standings)
    in_hand = row.state >= HELD and team == cursor.attackers
    decide(memory.standings, chains.manner, in_hand, memory.call[0])
    if not seen and memory.call[0].chain == NO_CALL:
        left = 0.0
        for evidence in memory.standings[BEST]:
            left += evidence
        if left == 0:  # nothing need be weighed until the next attack
            forget_attack(memory)
