"""Run one made-up shot through the analyzer, so that no kernel compiles during a match."""

import numpy as np

from backcourt_models.model import TacticModel
from backcourt_models.move import FRAME_MS, MOVE_FRAMES
from backcourt_models.openings import PHASES, Script
from backcourt_models.records import BALL, Frames, MatchEnd, MatchStart, Track
from backcourt_models.sport import HANDBALL
from backcourt_stream.analyzer.forecast import lay_over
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
    # No model calls a play that nobody runs.
    script = Script(np.zeros((2, PHASES, 2), "<f4").tobytes(), sport.target)
    lay_over(script.places, 0, (1, 1), sport.target, xy, 0, np.zeros(0, np.int64))
