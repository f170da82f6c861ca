"""A match after the analyzer has run over it, as the report and the export read it."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Unpack

from backcourt_models.errors import ModelError
from backcourt_models.match_log import MatchLog
from backcourt_models.messages import MatchState, Message, Shot
from backcourt_models.recording import Entry, Recording
from backcourt_models.records import Period, Player, ScoutEvent
from backcourt_models.tactics.model import TacticModel
from backcourt_models.turns import is_untracked
from backcourt_offline.analysis import analyze_to_log
from backcourt_offline.distinct import distinct
from backcourt_stream.analyzer import Archive
from backcourt_stream.analyzer.scout.untracked import untracked_messages
from backcourt_stream.library.search import date_of
from backcourt_stream.sources.matches import ReadOptions
from backcourt_stream.sources.scouted_matches import tracked_or_scouted

FIRST_EVENTS = 7
"""Shots at the start of a period whose lag is taken as that of the scout's whistle."""


@dataclass(frozen=True, eq=False)
class AnalyzedMatch:
    """What is kept of a match once its positions are gone."""

    log: MatchLog
    timeline: Sequence[Entry]
    start_ms: int
    simulated: bool
    whole: AnalyzedMatch | None = None
    """The match with all its attacks, if filters have chosen only some."""

    @cached_property
    def state(self) -> MatchState:
        assert self.log.state is not None, "a match's first message is its state"
        return self.log.state

    @cached_property
    def messages(self) -> list[Message]:
        """Those that still hold, in order of time."""
        return self.log.messages()

    @property
    def is_tracked(self) -> bool:
        """False if there is only a scout's log of it."""
        return not is_untracked(self.messages)

    @property
    def date(self) -> datetime.date | None:
        return date_of(self.start_ms)

    @cached_property
    def throw_offs(self) -> dict[int, int]:
        """Each period's start on the positions' clock. Without periods: the first frame."""
        # A correction says nothing of when the shot was, so an event's first time counts.
        logged = {e.id: e.t_ms for e in reversed(self.timeline) if isinstance(e, ScoutEvent)}
        shots = (m for m in self.messages if isinstance(m, Shot))
        times = [(shot.t_ms, logged[shot.event]) for shot in shots if shot.event in logged]

        def on_positions_clock(period: Period) -> int:
            lags = [late - t_ms for t_ms, late in times if late >= period.t_ms][:FIRST_EVENTS]
            return period.t_ms - (round(median(lags)) if lags and period.by_scout else 0)

        starts = (e for e in self.timeline if isinstance(e, Period) and e.phase == "start")
        return {start.number: on_positions_clock(start) for start in starts} or {1: self.start_ms}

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
    if recording.frames.tracks:
        log, _ = analyze_to_log(recording, model, archive=archive)
    else:
        log = MatchLog(untracked_messages(recording))
    start_ms = int(recording.frames.t_ms[0])
    return AnalyzedMatch(log, recording.timeline, start_ms, recording.start.simulated)


def analyze_matches(
    paths: Sequence[Path], model: TacticModel | None, **reading: Unpack[ReadOptions]
) -> list[AnalyzedMatch]:
    """Read and analyze one match at a time. One that is given twice counts once."""
    found = ((path, match) for path in paths for match in tracked_or_scouted(path, **reading))
    return [analyze_match(match, model) for _, match in distinct(found)]
