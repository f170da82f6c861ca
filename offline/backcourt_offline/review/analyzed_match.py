"""A match after the analyzer has run over it, as the report and the export read it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Unpack

from backcourt_models.errors import ModelError
from backcourt_models.match_log import MatchLog
from backcourt_models.messages import MatchState
from backcourt_models.recording import Recording
from backcourt_models.records import Period, Player
from backcourt_models.tactics.model import TacticModel
from backcourt_offline.analysis import analyze_to_log
from backcourt_offline.distinct import distinct_matches
from backcourt_offline.inspection import DataQuality, measure_quality
from backcourt_stream.analyzer import Archive
from backcourt_stream.sources.matches import ReadOptions

FIRST_EVENTS = 7
"""Shots at the start of a period whose lag is taken as that of the scout's whistle."""


@dataclass(frozen=True, eq=False)
class AnalyzedMatch:
    """What is kept of a match once its positions are gone."""

    state: MatchState
    log: MatchLog
    start_ms: int
    throw_offs: dict[int, int]
    """Each period's start on the positions' clock. Without periods: the first frame."""
    quality: DataQuality
    simulated: bool

    def period_at(self, t_ms: int) -> int:
        """The period that an instant is in, or after."""
        begun = (number for number, start_ms in self.throw_offs.items() if start_ms <= t_ms)
        return max(begun, default=min(self.throw_offs))

    def team_name(self, team: str) -> str:
        """A team's name, or else its id."""
        return next((each.name for each in self.state.teams if each.id == team), team)

    def player(self, team: str, player: str) -> Player:
        """A player's entry in the roster, or else a bare one."""
        known = (each for each in self.state.players if (each.team, each.id) == (team, player))
        return next(known, Player(player, team))


def analyze_match(
    recording: Recording, model: TacticModel | None, archive: Archive | None = None
) -> AnalyzedMatch:
    """Run the analyzer over a match."""
    if model is not None and model.sport.name != recording.start.sport:
        raise ModelError(f"the model is for {model.sport.name}: add --sport {model.sport.name}")
    log, counts = analyze_to_log(recording, model, archive=archive)
    messages = log.messages()
    quality = measure_quality(recording, counts, messages)
    lags = quality.scout.lags_ms if quality.scout else ()

    def on_positions_clock(period: Period) -> int:
        first = [lag for t_ms, lag in lags if t_ms + lag >= period.t_ms][:FIRST_EVENTS]
        return period.t_ms - (round(median(first)) if first and period.by_scout else 0)

    start_ms = int(recording.frames.t_ms[0])
    starts = (e for e in recording.timeline if isinstance(e, Period) and e.phase == "start")
    return AnalyzedMatch(
        state=next(message for message in messages if isinstance(message, MatchState)),
        log=log,
        start_ms=start_ms,
        throw_offs={period.number: on_positions_clock(period) for period in starts}
        or {1: start_ms},
        quality=quality,
        simulated=recording.start.simulated,
    )


def analyze_matches(
    paths: Sequence[Path], model: TacticModel | None, **reading: Unpack[ReadOptions]
) -> list[AnalyzedMatch]:
    """Read and analyze one match at a time. One that is given twice counts once."""
    return [analyze_match(match, model) for _, match in distinct_matches(paths, **reading)]
