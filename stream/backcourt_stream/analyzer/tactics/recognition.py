"""Make of a detected shot its message, its move, and a recognition for either side."""

import math

from msgspec.structs import replace

from backcourt_models.messages import Play, Recognition, Shot, Side
from backcourt_models.sketch import sketch_of
from backcourt_models.tactics.assignment import Assignment
from backcourt_models.tactics.model import TacticModel, Verdict
from backcourt_models.tactics.silhouette import NOISE
from backcourt_stream.analyzer.events.situation import SEVEN_METRE, formation_of, situation_of
from backcourt_stream.analyzer.scout.attempt import Attempt
from backcourt_stream.analyzer.state import State
from backcourt_stream.analyzer.tactics.canonical import canonical_move, flaw_of
from backcourt_stream.analyzer.tactics.scene import scene_of
from backcourt_stream.analyzer.tracking.tracker import Detection

MISTAKABLE = 2.0
"""Metres from the shooter within which a team-mate may be the one who really threw."""


def recognise(
    found: Detection, state: State, model: TacticModel | None, *, seven_metre: bool = False
) -> Attempt:
    """Cut the move before a shot and ask the model what it was."""
    start, tracker, sport = state.start, state.tracker, state.sport
    scene = scene_of(found, tracker, sport)
    situation = SEVEN_METRE if seven_metre else situation_of(scene, sport)
    formation = None if situation == SEVEN_METRE else formation_of(scene, sport)
    team, player = tracker.tracks[found.slot]
    x, y = sport.from_corner(found.x, found.y)
    shot = Shot(
        id=f"{start.match}:shot:{found.t_ms}",
        match=start.match,
        t_ms=found.t_ms,
        team=team,
        player=player,
        x=x,
        y=y,
        speed=round(found.speed, 1) or None,
        outcome=None,
        situation=situation,
        clock_ms=state.scoreboard.clock(found.t_ms),
    )
    flaw, move = flaw_of(scene, situation), None
    if flaw is None:
        move = canonical_move(
            scene,
            start=start,
            t_ms=found.t_ms,
            situation=situation or "unknown",
            formation=formation,
            tracks=tracker.tracks,
            lineup=state.lineup,
        )
        shot = replace(shot, move=sketch_of(move))

    # A seven-metre comes from no play: the possession that won it is credited to the play.
    source = None if situation == SEVEN_METRE else state.calls.play_before(team, found.t_ms)

    def recognition(side: Side, of_team: str | None) -> Recognition:
        play = _assignment_of(source, model) if model and model.has_plays(side) else None
        if model is not None and move is not None:
            verdict = model.recognise(move, side, play)
        elif model is not None and play is not None and play.label != NOISE:
            verdict = model.verdict(play, side)
        else:
            reason = "no_model" if model is None else flaw
            verdict = Verdict(None, None, None, confidence=0.0, reason=reason, nearest=())
        return Recognition(
            id=f"{shot.id}:{side}",
            match=start.match,
            t_ms=found.t_ms,
            shot=shot.id,
            team=of_team or "",
            side=side,
            tactic=verdict.tactic,
            name=verdict.name,
            flank=verdict.flank,
            formation=formation,
            confidence=verdict.confidence,
            model=None if model is None else model.hash,
            reason=verdict.reason,
            nearest=verdict.nearest,
            public_name=verdict.public_name,
            play=source.id if source and play and verdict.cluster else None,
            cluster=verdict.cluster,
        )

    places = scene.attack.xy[:, -1].tolist()
    close = [i for i, at in enumerate(places) if math.dist(at, places[scene.shooter]) < MISTAKABLE]
    return Attempt(
        shot,
        (recognition("offence", team), recognition("defence", scene.defence.team)),
        move,
        near=tuple(tracker.tracks[scene.attack.slots[index]].player for index in close),
    )


def _assignment_of(play: Play | None, model: TacticModel) -> Assignment:
    """The model's cluster for the play that a shot came from, or noise if there was none."""
    labels = {key: label for label, key in enumerate(model.keys["offence"])}
    if play is None or play.cluster not in labels:
        return Assignment(NOISE, reason="unfamiliar" if labels else "no_tactics")
    return Assignment(labels[play.cluster], play.confidence, play.flank)
