"""The tracks of an attack, sampled four times a second."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from backcourt_models.arrays import Floats
from backcourt_models.linear_assignment import linear_sum_assignment
from backcourt_models.messages import Situation
from backcourt_models.move import FRAME_MS, MOVE_FRAMES, Move
from backcourt_models.move_codec import PLACE_BYTES, decimetres, metres
from backcourt_models.roles import outfield_slots
from backcourt_models.sport import Sport

TICK_FRAMES = 5
"""Plays are followed at every fifth frame, which is called a tick. A pass lasts one or two."""
TICK_MS = TICK_FRAMES * FRAME_MS
MOVE_TICKS = MOVE_FRAMES // TICK_FRAMES


class AttackTracks(Struct, frozen=True, kw_only=True):
    """An attack as training reads it. It needs neither a ball nor a defence.

    Places are in canonical form, as in a move. Each team has `Sport.players` columns. A player
    keeps his column while he is on court, and a substitute takes a free one. A very long attack,
    such as a practice, is kept in pieces, each of which starts a tick after the one before.
    """

    match: str
    t_ms: int
    """The time of the first tick."""
    team: str
    opponent: str | None
    attackers: tuple[str | None, ...]
    """The player who is in each attacking column for longest."""
    tracks: bytes
    """The places of the ball, the attackers and the defenders at each tick, in decimetres."""
    holder: bytes
    """For each tick, the attacking column that has the ball, or -1, as int8."""
    shots_ms: tuple[int, ...]
    situation: Situation | None
    """None if the defence is not tracked."""
    formation: str | None
    simulated: bool

    def __post_init__(self) -> None:
        if not 0 < len(self.tracks) == len(self.holder) * self._columns * PLACE_BYTES:
            raise ValueError("an attack does not have the ball and both teams at every tick")

    @property
    def _columns(self) -> int:
        return 1 + 2 * len(self.attackers)

    @property
    def places(self) -> Floats:
        """Shape (ticks, 1 + 2 * columns, 2), in metres, with NaN for whoever was not seen."""
        return metres(self.tracks, (self._columns, 2))

    @property
    def holders(self) -> NDArray[np.int8]:
        return np.frombuffer(self.holder, np.int8)

    @property
    def end_ms(self) -> int:
        """The time of the last tick."""
        return self.t_ms + TICK_MS * (len(self.holder) - 1)

    def tick_at(self, t_ms: int) -> int:
        """The tick that is nearest to a time."""
        return min(max(round((t_ms - self.t_ms) / TICK_MS), 0), len(self.holder) - 1)


def places_of(move: Move) -> Floats:
    """A move at its ticks, of which the last is the release, laid out as `AttackTracks.places`."""
    tracks = np.concatenate([move.ball[None], move.attack, move.defence])
    return tracks[:, TICK_FRAMES - 1 :: TICK_FRAMES].transpose(1, 0, 2)


def attack_of(move: Move, build_up: Floats | None = None) -> AttackTracks:
    """What a move shows of its attack, for a shot of which nothing else was kept.

    `build_up` has the ball and the attackers, in any order, at the ticks before the move.
    """
    places, holder = places_of(move), move.holder[TICK_FRAMES - 1 :: TICK_FRAMES]
    if build_up is not None and len(build_up):
        gaps = np.linalg.norm(build_up[-1, 1:] - move.attack[:, :1], axis=2)
        columns = linear_sum_assignment(np.nan_to_num(gaps, nan=100))[1]
        before = np.full((len(build_up), *places.shape[1:]), np.nan, np.float32)
        before[:, : 1 + len(columns)] = build_up[:, [0, *(1 + columns)]]
        places, holder = np.concatenate([before, places]), np.r_[[-1] * len(before), holder]
    if (move.attack[-1, :, 0] < move.ball[-1, 0] / 2).any():
        places[:, len(move.attack)] = np.nan  # a keeper who stays back is no part of the attack
    return AttackTracks(
        match=move.match,
        t_ms=move.t_ms - TICK_MS * (len(places) - 1),
        team=move.team,
        opponent=move.opponent,
        attackers=move.attackers,
        tracks=decimetres(places).tobytes(),
        holder=holder.astype(np.int8).tobytes(),
        shots_ms=(move.t_ms,),
        situation=move.situation,
        formation=move.formation,
        simulated=move.simulated,
    )


def move_at(attack: AttackTracks, t_ms: int, sport: Sport, frame_ms: float = FRAME_MS) -> Move:
    """The 110 frames of an attack that end at a time, filled in with straight lines.

    The last player to have had the ball stands for the shooter. A ball that was not tracked is NaN.
    """
    places, players = attack.places, sport.players
    times = (t_ms - attack.t_ms - frame_ms * np.arange(MOVE_FRAMES)[::-1]) / TICK_MS
    ticks = times.round().clip(0, len(places) - 1).astype(int)
    tracks = np.full((places.shape[1], MOVE_FRAMES, 2), np.nan, np.float32)
    for track, own in zip(tracks, places.transpose(1, 2, 0), strict=True):
        seen = np.isfinite(own[0])
        if 2 * seen[ticks].sum() >= MOVE_FRAMES:
            track.T[:] = [np.interp(times, np.flatnonzero(seen), axis[seen]) for axis in own]
    tracks = tracks.round(1)

    columns = np.flatnonzero(np.isfinite(tracks[1 : 1 + players, 0, 0]))
    slots = outfield_slots(tracks[1 + columns], [None] * len(columns), "offence", sport)
    in_order = np.full_like(tracks[1 : 1 + players], np.nan)
    in_order[slots] = tracks[1 + columns]
    slot_of = np.full(players + 1, -1, np.int8)  # the last one is for "nobody"
    slot_of[columns] = slots
    holder = slot_of[attack.holders[ticks]]
    player_in = {
        slot: attack.attackers[column] for column, slot in zip(columns, slots, strict=True)
    }
    defence = tracks[1 + players :]
    return Move(
        match=attack.match,
        t_ms=t_ms,
        team=attack.team,
        opponent=attack.opponent,
        attack=in_order,
        defence=defence[np.argsort(np.nan_to_num(defence[:, :, 0].mean(axis=1)))],  # keeper last
        ball=tracks[0],
        holder=holder,
        shooter=int([0, *slots, *holder[holder >= 0]][-1]),
        attackers=tuple(map(player_in.get, range(players))),
        situation=attack.situation or "unknown",
        formation=attack.formation,
        simulated=attack.simulated,
    )
