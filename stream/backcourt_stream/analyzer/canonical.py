"""Turn the scene of a shot into a move in canonical form, or say why it gives none."""

from collections.abc import Mapping

import numpy as np

from backcourt_models.arrays import Doubles, Floats
from backcourt_models.messages import Side, Situation
from backcourt_models.move import MOVE_FRAMES, Move
from backcourt_models.records import MatchStart, Track
from backcourt_models.sport import Position, Sport, sport_named
from backcourt_stream.analyzer.roles import outfield_slots
from backcourt_stream.analyzer.scene import Scene, Squad
from backcourt_stream.analyzer.situation import SEVEN_METRE

ENOUGH_SEEN = 0.5
"""The share of a move in which a track must have been seen for its gaps to be filled."""
FEWEST_ATTACKERS = 3
"""With fewer there is no team tactic to tell."""


def flaw_of(scene: Scene, situation: Situation) -> str | None:
    """The reason why a shot is noise whatever the model, if there is one."""
    seen = scene.attack.seen[:, -MOVE_FRAMES:].mean(axis=1) >= ENOUGH_SEEN
    if situation == SEVEN_METRE:
        return "seven_metre"
    if scene.attack.xy[scene.shooter, -1, 0] < 0:
        return "own_half"
    if len(scene.ball) < MOVE_FRAMES:
        return "too_short"
    if scene.ball_seen[-MOVE_FRAMES:].mean() < ENOUGH_SEEN:
        return "no_ball"
    if not seen[scene.shooter] or seen[scene.attack.outfield].sum() < FEWEST_ATTACKERS:
        return "missing_players"
    return None


def _on_grid(xy: Doubles, sport: Sport) -> Floats:
    """The move's frames in metres from a corner, rounded to 0.1 m."""
    corner = xy[..., -MOVE_FRAMES:, :] + (sport.length / 2, sport.width / 2)
    return np.round(corner, 1).astype(np.float32)


def _ordered(
    squad: Squad, side: Side, positions: list[Position | None], sport: Sport
) -> tuple[Floats, dict[int, int]]:
    """A squad's tracks by slot, and the slot of each index into the squad."""
    xy = _on_grid(squad.xy, sport)
    usable = squad.seen[:, -MOVE_FRAMES:].mean(axis=1) >= ENOUGH_SEEN
    outfield = [index for index in squad.outfield if usable[index]]
    slots = outfield_slots(
        xy[outfield].astype(float), [positions[i] for i in outfield], side, sport
    )
    slot_of = dict(zip(outfield, slots, strict=True))
    if squad.keeper is not None and usable[squad.keeper]:
        slot_of[squad.keeper] = sport.outfield
    tracks = np.full((sport.players, MOVE_FRAMES, 2), np.nan, np.float32)
    tracks[list(slot_of.values())] = xy[list(slot_of)]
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
    build_up: Floats,
) -> Move:
    """The move of a scene that has no flaw."""
    sport = sport_named(start.sport)
    attackers, defenders = (
        [tracks[slot].player for slot in squad.slots] for squad in (scene.attack, scene.defence)
    )
    attack, slot_of = _ordered(scene.attack, "offence", list(map(lineup.get, attackers)), sport)
    defence, _ = _ordered(scene.defence, "defence", list(map(lineup.get, defenders)), sport)
    holder = np.full(MOVE_FRAMES, -1, np.int8)
    players: list[str | None] = [None] * sport.players
    for index, slot in slot_of.items():
        holder[scene.holder[-MOVE_FRAMES:] == scene.attack.slots[index]] = slot
        players[slot] = attackers[index]
    return Move(
        match=start.match,
        t_ms=t_ms,
        team=tracks[scene.attack.slots[0]].team,
        opponent=scene.defence.team,
        attack=attack,
        defence=defence,
        ball=_on_grid(scene.ball, sport),
        holder=holder,
        shooter=slot_of[scene.shooter],
        attackers=tuple(players),
        situation=situation,
        formation=formation,
        simulated=start.simulated,
        build_up=build_up,
    )
