"""Cut a stretch of an attack from the recent past, for a message or for the archive."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from backcourt_models.arrays import Floats, Ints, kernel
from backcourt_models.attack import TICK_FRAMES, AttackTracks
from backcourt_models.messages import Situation
from backcourt_models.move_codec import decimetres
from backcourt_stream.analyzer.events.situation import formation_of, numbers_of
from backcourt_stream.analyzer.state import State
from backcourt_stream.analyzer.tactics.attacks import takes_part
from backcourt_stream.analyzer.tactics.scene import scene_of
from backcourt_stream.analyzer.tracking.ring_buffers import HELD, MASK, NOBODY, RingBuffers
from backcourt_stream.analyzer.tracking.tracker import Detection

FEWEST_ATTACKERS = 2
"""One player makes no attack, and neither do none, as when a team that is tracked alone defends."""
RETREAT_FRAMES = 100
"""An attack's numbers and formation are read 5 s before its end, when the teams have not left."""


class Excerpt(NamedTuple):
    """The ticks of a detection, from its `first` frame to its own."""

    places: Floats
    """As `AttackTracks.places`."""
    holder: NDArray[np.int8]
    slots: list[int]
    """For each attacking column, the tracker's slot that is in it for longest, or NOBODY."""

    @property
    def is_attack(self) -> bool:
        return sum(slot != NOBODY for slot in self.slots) >= FEWEST_ATTACKERS


def excerpt_of(found: Detection, state: State) -> Excerpt:
    """Cut the stretch of a play, a call or an attack, as far as its frames are still kept."""
    tracker, sport = state.tracker, state.sport
    ticks = (
        found.frame - max(found.first, tracker.oldest, tracker.first_of(found.frame))
    ) // TICK_FRAMES
    first = found.frame - TICK_FRAMES * max(ticks, 0)
    places, holder, slots = _cut(
        tracker.buffers, first, found.frame, found.slot, found.side, sport.players
    )
    return Excerpt(
        places + np.array([sport.length / 2, sport.width / 2], "f4"), holder, slots.tolist()
    )


def circumstances(
    found: Detection, frame: int, state: State
) -> tuple[Situation | None, str | None]:
    """The numbers on court and the formation in a frame of an attack, where they can be seen."""
    tracker, team = state.tracker, state.tracker.teams[found.slot]
    playing = tracker.buffers.playing[frame & MASK]
    slots = [slot for slot in tracker.buffers.order.tolist() if playing[slot]]
    anyone = next((slot for slot in slots if tracker.tracks[slot].team == team), None)
    if anyone is None:
        return None, None
    scene = scene_of(found._replace(frame=frame, slot=anyone), tracker, state.sport)
    return numbers_of(scene), formation_of(scene, state.sport)


def attack_of(found: Detection, state: State) -> AttackTracks | None:
    """The piece of an attack that the kernels have handed over. None if nobody attacks in it."""
    tracker, excerpt = state.tracker, excerpt_of(found, state)
    if not excerpt.is_attack:
        return None
    first = found.frame - TICK_FRAMES * (len(excerpt.holder) - 1)
    team, start_ms = tracker.teams[found.slot], tracker.time_of(first)
    settled = max(found.frame - RETREAT_FRAMES, (first + found.frame) // 2)
    situation, formation = circumstances(found, settled, state)
    thrown = (attempt.shot for attempt in state.shots.attempts_since(start_ms))
    return AttackTracks(
        match=state.start.match,
        t_ms=start_ms,
        team=team,
        opponent=next((other for other in tracker.teams if other != team), None),
        attackers=tuple(
            None if slot == NOBODY else tracker.tracks[slot].player for slot in excerpt.slots
        ),
        tracks=decimetres(excerpt.places).tobytes(),
        holder=excerpt.holder.tobytes(),
        shots_ms=tuple(s.t_ms for s in thrown if s.t_ms <= found.t_ms and s.team == team),
        situation=situation,
        formation=formation,
        simulated=state.start.simulated,
    )


@kernel()
def _cut(
    buffers: RingBuffers, first: int, last: int, team: int, side: int, columns: int
) -> tuple[Floats, NDArray[np.int8], Ints]:
    """Places from the centre, attacking +x. A player keeps his column unless it is needed."""
    ticks = (last - first) // TICK_FRAMES + 1
    places = np.full((ticks, 1 + 2 * columns, 2), np.nan, np.float32)
    holder, owners = np.full(ticks, -1, np.int8), np.full(1 + 2 * columns, NOBODY)
    column_of = np.zeros(len(buffers.tracks), np.int64)
    stays = np.zeros((1 + 2 * columns, len(buffers.tracks)), np.int64)
    for tick in range(ticks):
        frame = first + tick * TICK_FRAMES
        owners[0] = buffers.frames[frame & MASK].ball
        for slot in buffers.order:
            kind, column = buffers.tracks[slot].kind, column_of[slot]
            if kind > 1 or column or not takes_part(buffers, frame, slot, kind, side):
                continue
            start = 1 if kind == team else 1 + columns
            for free in range(start + columns - 1, start - 1, -1):
                unused = owners[free] == NOBODY
                if unused or not (column or takes_part(buffers, frame, owners[free], kind, side)):
                    column = free
            if column:
                if owners[column] != NOBODY:
                    column_of[owners[column]] = 0
                owners[column], column_of[slot] = slot, column
        for column in range(len(owners)):
            slot = owners[column]
            if slot != NOBODY and (
                not column or takes_part(buffers, frame, slot, buffers.tracks[slot].kind, side)
            ):
                places[tick, column, 0] = side * buffers.xy[frame & MASK, slot, 0]
                places[tick, column, 1] = side * buffers.xy[frame & MASK, slot, 1]
                stays[column, slot] += 1
                if 0 < column <= columns and buffers.frames[frame & MASK].state == HELD + slot:
                    holder[tick] = column - 1
    slots = np.full(columns, NOBODY)
    for column in range(columns):
        most = 0
        for slot in buffers.order:
            if stays[1 + column, slot] > most:
                slots[column], most = slot, stays[1 + column, slot]
    return places, holder, slots
