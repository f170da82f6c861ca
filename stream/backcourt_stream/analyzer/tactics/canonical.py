"""Turn the scene of a shot into a move in canonical form, or say why it gives none."""

from collections.abc import Mapping

import numpy as np

from backcourt_models.arrays import Doubles, Floats, kernel
from backcourt_models.messages import Side, Situation
from backcourt_models.move import MOVE_FRAMES, Move
from backcourt_models.move_codec import PER_METRE
from backcourt_models.records import MatchStart, Track, position_of
from backcourt_models.roles import outfield_slots
from backcourt_models.sport import Position, Sport, sport_named
from backcourt_stream.analyzer.events.situation import SEVEN_METRE
from backcourt_stream.analyzer.tactics.scene import Scene, Squad

FEWEST_ATTACKERS = 3
"""With fewer there is no team tactic to tell."""


def flaw_of(scene: Scene, situation: Situation | None) -> str | None:
    """The reason why a shot is noise whatever the model, if there is one."""
    trusted = scene.attack.trusted
    if situation == SEVEN_METRE:
        return "seven_metre"
    if scene.attack.xy[scene.shooter, -1, 0] < 0:
        return "own_half"
    if len(scene.ball) < MOVE_FRAMES:
        return "too_short"
    if not scene.ball_trusted:
        return "no_ball"
    if (
        not trusted[scene.shooter]
        or sum(trusted[i] for i in scene.attack.outfield) < FEWEST_ATTACKERS
    ):
        return "missing_players"
    return None


@kernel()
def _on_grid(xy: Doubles, length: float, width: float) -> Floats:
    """Tracks over the move's frames, in metres from a corner, rounded to 0.1 m."""
    grid = np.empty((len(xy), MOVE_FRAMES, 2), np.float32)
    for track in range(len(xy)):
        for frame in range(-MOVE_FRAMES, 0):
            x, y = xy[track, frame, 0] + length / 2, xy[track, frame, 1] + width / 2
            grid[track, frame, 0] = np.rint(PER_METRE * x) / PER_METRE
            grid[track, frame, 1] = np.rint(PER_METRE * y) / PER_METRE
    return grid


def _ordered(
    squad: Squad, side: Side, positions: list[Position | None], sport: Sport
) -> tuple[Floats, dict[int, int]]:
    """A squad's tracks by slot, and the slot of each index into the squad."""
    xy = _on_grid(squad.xy, sport.length, sport.width)
    outfield = [index for index in squad.outfield if squad.trusted[index]]
    slots = outfield_slots(xy.take(outfield, 0), [positions[i] for i in outfield], side, sport)
    slot_of = dict(zip(outfield, slots, strict=True))
    if squad.keeper is not None and squad.trusted[squad.keeper]:
        slot_of[squad.keeper] = sport.outfield
    tracks = np.full((sport.players, MOVE_FRAMES, 2), np.nan, np.float32)
    for index, slot in slot_of.items():
        tracks[slot] = xy[index]
    return tracks, slot_of


def canonical_move(
    scene: Scene,
    *,
    start: MatchStart,
    t_ms: int,
    situation: Situation,
    formation: str | None,
    tracks: list[Track],
    lineup: Mapping[str, Position],
) -> Move:
    """The move of a scene that has no flaw."""
    sport = sport_named(start.sport)
    attackers = [tracks[slot].player for slot in scene.attack.slots]
    attack_roles, defence_roles = (
        [position_of(lineup, *tracks[slot]) for slot in squad.slots]
        for squad in (scene.attack, scene.defence)
    )
    attack, slot_of = _ordered(scene.attack, "offence", attack_roles, sport)
    defence, _ = _ordered(scene.defence, "defence", defence_roles, sport)
    holder, holders = np.full(MOVE_FRAMES, -1, np.int8), scene.holder[-MOVE_FRAMES:]
    players: list[str | None] = [None] * sport.players
    for index, slot in slot_of.items():
        holder[holders == scene.attack.slots[index]] = slot
        players[slot] = attackers[index]
    return Move(
        match=start.match,
        t_ms=t_ms,
        team=tracks[scene.attack.slots[0]].team,
        opponent=scene.defence.team,
        attack=attack,
        defence=defence,
        ball=_on_grid(scene.ball[None], sport.length, sport.width)[0],
        holder=holder,
        shooter=slot_of[scene.shooter],
        attackers=tuple(players),
        situation=situation,
        formation=formation,
        simulated=start.simulated,
    )
