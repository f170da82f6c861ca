"""Make messages of the plays and calls that the kernels find, with the players in their parts."""

import numpy as np

from backcourt_models.attack import TICK_MS
from backcourt_models.messages import Forecast, Play, Run
from backcourt_models.tactics.alignment import align
from backcourt_models.tactics.assignment import flank_of
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.parts import carriers, finisher, paths_of
from backcourt_models.tactics.samples import samples_of
from backcourt_stream.analyzer.state import State
from backcourt_stream.analyzer.tactics.excerpt import circumstances, excerpt_of
from backcourt_stream.analyzer.tracking.ring_buffers import NOBODY
from backcourt_stream.analyzer.tracking.tracker import Detection


def play_of(found: Detection, state: State, model: TacticModel) -> Play | None:
    """The run that has just ended, under its cluster's own id and names. None if nobody ran it."""
    label, mirrored = divmod(found.variant, 2)
    template, tactic = model.offence.templates[label], model.offence.tactics[label]
    if not (cast := _cast(found, state, model)):
        return None
    running = [cast[part] for part in carriers(template) if part in cast]
    start_ms = state.tracker.time_of(max(found.first, state.tracker.first_of(found.frame)))
    situation, formation = circumstances(found, found.frame, state)
    return Play(
        id=f"{state.start.match}:play:{start_ms}",
        match=state.start.match,
        t_ms=start_ms,
        team=state.tracker.teams[found.slot],
        end_ms=found.t_ms,
        tactic=tactic.id,
        name=tactic.name,
        public_name=tactic.public_name,
        flank=flank_of(bool(mirrored)),
        confidence=round(template.threshold(found.has_ball).confidence(found.evidence), 3),
        model=model.hash,
        players=tuple(dict.fromkeys([*running, *cast.values()])),
        carriers=tuple(running),
        situation=situation,
        formation=formation,
        clock_ms=state.scoreboard.clock(start_ms),
        cluster=model.keys["offence"][label],
    )


def forecast_of(found: Detection, state: State, model: TacticModel) -> Forecast | None:
    """The call that has just been made. None if its tactic is dismissed, or nobody runs it."""
    label, mirrored = divmod(found.variant, 2)
    template, sport = model.offence.templates[label], state.sport
    tactic = model.offence.counted_as(model.offence.tactics[label].id)
    if tactic is None or not (cast := _cast(found, state, model)):
        return None
    paths = paths_of(template, sport)
    centre = np.array([sport.length / 2, sport.width / 2])
    turn = found.side * np.array([1, -1 if mirrored else 1])

    def ahead(part: int) -> tuple[tuple[float, float], ...]:
        places = (centre + turn * (paths[part][found.step :] - centre)).round(2)
        return tuple(map(tuple, places.tolist()))

    last = finisher(template, paths)
    x, y = ahead(last)[-1]
    shown = dict.fromkeys([last, *carriers(template)])
    return Forecast(
        id=f"{state.start.match}:forecast:{found.t_ms}",
        match=state.start.match,
        t_ms=found.newest_ms,
        team=state.tracker.teams[found.slot],
        tactic=tactic.id,
        name=tactic.name,
        public_name=tactic.public_name,
        flank=flank_of(bool(mirrored)),
        confidence=template.call_confidence,
        model=model.hash,
        finisher=cast.get(last),
        x=x,
        y=y,
        due_ms=found.t_ms + (template.steps - 1 - found.step) * TICK_MS,
        runs=tuple(Run(cast[part], ahead(part)) for part in shown if part in cast),
        ball=ahead(0) if 0 in paths else (),
        cluster=model.keys["offence"][label],
    )


def _cast(found: Detection, state: State, model: TacticModel) -> dict[int, str]:
    """The player who takes each part. A part is left out if the team is a player short."""
    label, mirrored = divmod(found.variant, 2)
    excerpt = excerpt_of(found, state)
    if not excerpt.is_attack:
        return {}
    samples = samples_of(excerpt.places, state.sport, "offence")
    rows = align(model.offence.templates[label], samples, (bool(mirrored), found.step)).rows
    slots = dict(enumerate(excerpt.slots, 1))
    return {
        part: state.tracker.tracks[slot].player
        for part, row in enumerate(rows.tolist())
        if (slot := slots.get(row, NOBODY)) != NOBODY
    }
