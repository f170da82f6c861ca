"""A tracked match as events and places, from the messages that it gives live."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from backcourt_models.actions import Action
from backcourt_models.arrays import Doubles, Ints
from backcourt_models.match_clock import MatchClock
from backcourt_models.match_log import MatchLog
from backcourt_models.messages import Pass, Possession, Shot
from backcourt_models.recording import Recording
from backcourt_models.records import Lineup, position_of
from backcourt_models.sport import sport_named
from backcourt_offline.analysis import analyze
from backcourt_offline.assessment.seasons.season import (
    EVENTS,
    FIXTURES,
    PLACES,
    Season,
    SeasonSport,
)

SAMPLE_MS = 1000
"""The time between two samples of a player, in which he crosses about one cell of a heat map."""
ON_COURT_M = 0.5
"""A player this far outside the lines is on court. Wings stand there, and the bench is farther."""


def tracked_season(recording: Recording, files: tuple[Path, ...] = ()) -> Season:
    """Analyze a match. Its places are those of each team while it has the ball."""
    start, sport = recording.start, sport_named(recording.start.sport)
    log = MatchLog(analyze(recording))
    messages, states = log.messages(), log.scoreboards
    match_clock = MatchClock(states)

    def clock(t_ms: int) -> tuple[int, float]:
        """Return the period and the minute. Without a match clock, count from the start."""
        period, clock_ms = match_clock.period_and_clock(t_ms)
        return period or 1, max(t_ms - start.t_ms if clock_ms is None else clock_ms, 0) / 60_000

    court = _Court(recording)
    passes = [m for m in messages if isinstance(m, Pass)]
    possessions = [m for m in messages if isinstance(m, Possession)]
    # Shots and turnovers come from the attacks, as they do for every other report.
    actions = [action for attack in log.attacks() for action in attack.actions]
    rows: list[dict[str, object]] = []
    timed: list[Pass | Possession | Action] = [*passes, *possessions, *actions]
    for each in sorted(timed, key=lambda each: each.t_ms):
        period, minute = clock(each.t_ms)
        row = {"match": start.match, "team": each.team, "period": period, "minute": minute}
        rows += [row | own for own in _events(each, court)]
    places, released = [PLACES.to_frame()], [made.t_ms for made in passes]
    for possession in possessions:
        latest = bisect_right(released, possession.end_ms) - 1
        if latest >= 0 and possession.passes and passes[latest].team == possession.team:
            turned = passes[latest].canonical[1] != passes[latest].destination
            places.append(court.places(possession, turned, clock))

    teams = [team.id for team in states[-1].teams] if states else []
    # Only a scout's log tells the score and the home team, and it has no basketball's points.
    scouted = sport.keeper and log.score is not None
    fixtures = [
        {"match": start.match, "team": team, "side": side}
        | {"scored": states[-1].score[team], "conceded": states[-1].score[other]}
        for team, other, side in zip(teams, teams[::-1], ("home", "away"), strict=False)
        if scouted
    ]
    lineups = [entry.positions for entry in recording.timeline if isinstance(entry, Lineup)]
    return Season(
        SeasonSport.tracked(sport.name),
        pl.DataFrame(rows, EVENTS),
        pl.concat(places),
        pl.DataFrame(fixtures, FIXTURES),
        names={(p.team, p.id): p.name for p in start.roster if p.name},
        positions={
            (p.team, p.id): position
            for at in lineups
            for p in start.roster
            if (position := position_of(at, p.team, p.id))
        },
        notes=() if passes else (f"No pass was found in {start.match}: is its ball tracked?",),
        files=files,
        simulated=start.simulated,
    )


def _events(message: Pass | Possession | Action, court: _Court) -> Iterator[dict[str, object]]:
    if isinstance(message, Pass):
        (x, y), (to_x, to_y) = message.canonical
        who = {"player": message.passer, "receiver": message.receiver}
        ends = {"x": x, "y": y, "to_x": to_x, "to_y": to_y}
        yield {"type": "pass", "kind": message.kind, **who, **ends}
    elif isinstance(message, Possession):
        seconds = (message.end_ms - message.start_ms) / 1000
        yield {"type": "possession", "value": seconds}
    elif shot := message.shot:
        yield {"type": "shot", "kind": shot.situation, "player": shot.player}
        if shot.outcome == "goal":
            yield {"type": "goal", "player": shot.player}
        elif shot.outcome == "saved" and (keeper := court.keeper(shot)):
            yield {"type": "save", "team": keeper[0], "player": keeper[1]}
    elif message.ended in ("turnover", "seven-metre won"):
        yield {"type": message.ended}


class _Court:
    """The recording's positions, in metres from the centre with y up."""

    def __init__(self, recording: Recording) -> None:
        start, sport = recording.start, sport_named(recording.start.sport)
        self.frames, self.teams = recording.on_court, [team.id for team in start.teams]
        self.half = np.array([sport.length, sport.width]) / 2

    def at(self, t_ms: Ints, slots: list[int]) -> Doubles:
        """Return the tracks' places at these times, with NaN for whoever is off the court."""
        rows = np.searchsorted(self.frames.t_ms, t_ms).clip(max=len(self.frames) - 1)
        xy: Doubles = self.frames.xy[rows][:, slots] - self.half
        xy[~(np.abs(xy) <= self.half + ON_COURT_M).all(axis=2)] = np.nan
        return xy

    def places(
        self, spell: Possession, turned: bool, clock: Callable[[int], tuple[int, float]]
    ) -> pl.DataFrame:
        tracks = self.frames.tracks
        slots = [slot for slot, track in enumerate(tracks) if track.team == spell.team]
        t_ms = np.arange(spell.start_ms, spell.end_ms + 1, SAMPLE_MS)
        xy = self.half + self.at(t_ms, slots) * (-1 if turned else 1)
        instants, seen = np.nonzero(~np.isnan(xy[..., 0]))
        periods, minutes = np.array([clock(t) for t in t_ms.tolist()])[instants].T
        columns = {
            "match": [spell.match] * len(seen),
            "team": [spell.team] * len(seen),
            "player": [tracks[slots[each]].player for each in seen.tolist()],
            "period": periods.astype(np.int64),
            "minute": minutes,
            "spell": np.full(len(seen), spell.start_ms),
            "second": (t_ms[instants] - spell.start_ms) / 1000,
            "x": xy[instants, seen, 0],
            "y": xy[instants, seen, 1],
        }
        return pl.DataFrame(columns, PLACES)

    def keeper(self, shot: Shot) -> tuple[str, str] | None:
        """Return the team and id of the opponent who is nearest to the goal that was shot at."""
        tracks, others = self.frames.tracks, set(self.teams) - {shot.team}
        slots = [slot for slot, track in enumerate(tracks) if track.team in others]
        goal = (np.copysign(self.half[0], shot.x - self.half[0]), 0)
        distances = np.hypot(*(self.at(np.array([shot.t_ms]), slots)[0] - goal).T)
        return None if np.isnan(distances).all() else tracks[slots[int(np.nanargmin(distances))]]
