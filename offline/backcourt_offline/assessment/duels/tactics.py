"""The goal scoring index over team tactics: who finishes from which plays, and how well."""

from collections.abc import Iterable

import numpy as np

from backcourt_models.actions import play_name
from backcourt_models.match_log import standing
from backcourt_models.messages import MatchState, Message, Recognition, Shot
from backcourt_models.records import Player
from backcourt_offline.assessment.duels.index import ScoringIndex, scoring_index

SHRINK = 5
"""Shots at the overall rate added to each play. A play run once would predict its own outcome."""


def tactic_index(messages: Iterable[Message], team: str | None = None) -> ScoringIndex:
    """Rate the shooters of one team, or of all, from the messages of any number of matches.

    `index` says who finishes from high-yield plays, and `surplus` who scores more than they
    predict. Revisions and retractions are applied here.
    """
    final = standing(messages)
    named = {(p.team, p.id): p for m in final if isinstance(m, MatchState) for p in m.players}
    offences = {m.shot: m for m in final if isinstance(m, Recognition) and m.side == "offence"}
    shots = [m for m in final if isinstance(m, Shot) and team in (None, m.team)]
    plays = [play_name(shot, offences.get(shot.id)) for shot in shots]
    names = sorted(set(plays), key=lambda play: (-plays.count(play), play))
    return scoring_index(
        [named.get((shot.team, shot.player), Player(shot.player, shot.team)) for shot in shots],
        np.eye(len(names))[[names.index(play) for play in plays]],
        [None if shot.outcome is None else shot.outcome == "goal" for shot in shots],
        names,
        shrink=SHRINK,
    )
