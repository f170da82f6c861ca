"""Run one made-up shot through the analyzer, so that no kernel compiles during a match."""

import numpy as np

from backcourt_models.attack import MOVE_TICKS
from backcourt_models.move import FRAME_MS, MOVE_FRAMES
from backcourt_models.records import BALL, Frames, MatchEnd, MatchStart, Track
from backcourt_models.sport import HANDBALL
from backcourt_models.tactics.alignment import align
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.samples import samples_of
from backcourt_models.tactics.template import Template
from backcourt_stream.analyzer.match import MatchAnalyzer

FLIGHT_FRAMES = 12


def warm_up(model: TacticModel | None = None) -> None:
    """Compile or load every kernel that a match with this model will need."""
    sport = HANDBALL if model is None else model.sport
    spots = np.array([*sport.attack_spots, *sport.defence_spots, sport.attack_spots[1]])
    places = np.column_stack([sport.length - spots[:, 1], sport.width / 2 - spots[:, 0]])
    xy = np.tile(places, (2 * MOVE_FRAMES, 1, 1)).astype(np.float32)
    flown = np.clip((np.arange(len(xy)) - MOVE_FRAMES) / FLIGHT_FRAMES, 0, 1)
    xy[:, -1] += flown[:, None] * (sport.target - places[-1])
    players = [Track(team, f"{team}{n}") for team in "AD" for n in range(sport.outfield)]
    analyzer = MatchAnalyzer(MatchStart(match="", sport=sport.name), model)
    analyzer.push(Frames("", (*players, Track(BALL, BALL)), np.arange(len(xy)) * FRAME_MS, xy))
    analyzer.push(MatchEnd(match=""))
    # No play was found here, and a model may yet arrive, so the alignment is run by itself.
    nobody = samples_of(np.zeros((MOVE_TICKS, 1 + sport.players, 2), np.float32), sport, "offence")
    weights = np.zeros((MOVE_TICKS, 2), np.float32)
    align(Template.of(nobody[:, :2], weights, weights), nobody)
