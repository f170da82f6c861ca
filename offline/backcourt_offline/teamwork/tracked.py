"""A tracked match as events and places, from the messages that it gives live."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from backcourt_models.arrays import Doubles, Ints
from backcourt_models.messages import MatchState, Pass, Possession, Shot
from backcourt_models.records import Lineup
from backcourt_models.sport import sport_named
from backcourt_offline.analysis import analyze, standing
from backcourt_offline.recording import Recording
from backcourt_offline.teamwork.season import EVENTS, FIXTURES, PLACES, Game, Season, frame

SAMPLE_MS = 1000
"""Between two places of a player. A heat map's cells take about as long to cross."""
ON_COURT_M = 0.5
"""Outside the lines. Wings stand just outside, and the bench is farther off."""
CLOCK_SLACK_MS = 60_000
"""A late scout sets the clock back by less than this."""


def tracked_season(recording: Recording, files: tuple[Path, ...] = ()) -> Season:
    """Analyze a match. Its places are those of each team while it has the ball."""
    start, sport = recording.start, sport_named(recording.start.sport)
    said = list(analyze(recording))
    messages, states = standing(said), [m for m in said if isinstance(m, MatchState)]
    clock, court = _Clock(states, start.t_ms), _Court(recording)
    passes = [m for m in messages if isinstance(m, Pass)]
    released = [made.t_ms for made in passes]
    rows: list[dict[str, object]] = []
    places = [PLACES.to_frame()]
    for message in messages:
        if isinstance(message, Pass | Shot | Possession):
            period, minute = clock.at(message.t_ms)
            row = {"match": start.match, "team": message.team, "period": period, "minute": minute}
            rows += [row | own for own in _events(message, court)]
        if isinstance(message, Possession):
            latest = bisect_right(released, message.end_ms) - 1
            if latest >= 0 and message.passes and passes[latest].team == message.team:
                turned = passes[latest].canonical[1] != passes[latest].destination
                places.append(court.places(message, turned, clock))

    teams = [team.id for team in states[-1].teams] if states else []
    # Only a scout's log tells the score and the home team, and it has no basketball's points.
    scouted = sport.keeper and any(isinstance(m, Shot) and m.outcome for m in messages)
    fixtures = [
        {"match": start.match, "team": team, "side": side}
        | {"scored": states[-1].score[team], "conceded": states[-1].score[other]}
        for team, other, side in zip(teams, teams[::-1], ("home", "away"), strict=False)
        if scouted
    ]
    lineups = [entry.positions for entry in recording.timeline if isinstance(entry, Lineup)]
    return Season(
        Game.tracked(sport.name),
        frame(rows, EVENTS),
        pl.concat(places),
        frame(fixtures, FIXTURES),
        names={(p.team, p.id): p.name for p in start.roster if p.name},
        positions={(p.team, p.id): at[p.id] for at in lineups for p in start.roster if p.id in at},
        files=files,
        simulated=start.simulated,
    )


def _events(message: Pass | Shot | Possession, court: "_Court") -> Iterator[dict[str, object]]:
    if isinstance(message, Pass):
        (x, y), (to_x, to_y) = message.canonical
        who = {"player": message.passer, "receiver": message.receiver}
        yield who | {
            "type": "pass",
            "kind": message.kind,
            "x": x,
            "y": y,
            "to_x": to_x,
            "to_y": to_y,
        }
    elif isinstance(message, Possession):
        seconds = (message.end_ms - message.start_ms) / 1000
        yield {"type": "possession", "kind": message.ended, "value": seconds}
    else:
        yield {"type": "shot", "kind": message.situation, "player": message.player}
        if message.outcome == "goal":
            yield {"type": "goal", "player": message.player}
        elif message.outcome == "saved" and (keeper := court.keeper(message)):
            yield {"type": "save", "team": keeper[0], "player": keeper[1]}


class _Clock:
    """The period and the match clock. Where neither is known, minutes count from the start."""

    def __init__(self, states: Sequence[MatchState], start_ms: int) -> None:
        self.start_ms = start_ms
        self.times: list[int] = []
        self.states: list[MatchState] = []
        since_ms = None
        for state in states:
            # A late scout opens a period after its first passes, so it reaches back to the break.
            since_ms = state.t_ms if since_ms is None else since_ms
            if state.phase == "play" and state.clock_ms is not None:
                # Until the scout first reads the clock, it is only assumed.
                while self.states and _overturns(state, self.states[-1]):
                    self.states.pop()
                    since_ms = self.times.pop()
                self.times.append(since_ms)
                self.states.append(state)
                since_ms = None

    def at(self, t_ms: int) -> tuple[int, float]:
        if not self.states:
            return 1, max(t_ms - self.start_ms, 0) / 60_000
        state = self.states[max(bisect_right(self.times, t_ms) - 1, 0)]
        running = state.running or t_ms < state.t_ms
        clock_ms = (state.clock_ms or 0) + (t_ms - state.t_ms) * running
        return state.period or 1, max(clock_ms, 0) / 60_000


def _overturns(later: MatchState, earlier: MatchState) -> bool:
    set_back_ms = (earlier.clock_ms or 0) - (later.clock_ms or 0)
    return later.period == earlier.period and set_back_ms > CLOCK_SLACK_MS


class _Court:
    """The recording's positions, in metres from the centre with y up."""

    def __init__(self, recording: Recording) -> None:
        start, sport = recording.start, sport_named(recording.start.sport)
        self.frames, self.teams = recording.frames, [team.id for team in start.teams]
        self.half = np.array([sport.length, sport.width]) / 2
        self.origin = self.half * (start.origin == "corner")
        self.signs = np.array([1, 1 if start.y_axis == "up" else -1])

    def at(self, t_ms: Ints, slots: list[int]) -> Doubles:
        """NaN for whoever is off the court."""
        rows = np.searchsorted(self.frames.t_ms, t_ms).clip(max=len(self.frames) - 1)
        xy: Doubles = (self.frames.xy[rows][:, slots] - self.origin) * self.signs
        xy[~(np.abs(xy) <= self.half + ON_COURT_M).all(axis=2)] = np.nan
        return xy

    def places(self, spell: Possession, turned: bool, clock: _Clock) -> pl.DataFrame:
        tracks = self.frames.tracks
        slots = [slot for slot, track in enumerate(tracks) if track.team == spell.team]
        t_ms = np.arange(spell.start_ms, spell.end_ms + 1, SAMPLE_MS)
        xy = self.half + self.at(t_ms, slots) * (-1 if turned else 1)
        instants, seen = np.nonzero(~np.isnan(xy[..., 0]))
        periods, minutes = np.array([clock.at(t) for t in t_ms.tolist()])[instants].T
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
        """The opponent who is nearest to the goal at the shooter's end."""
        tracks, others = self.frames.tracks, set(self.teams) - {shot.team}
        slots = [slot for slot, track in enumerate(tracks) if track.team in others]
        goal = (np.copysign(self.half[0], shot.x - self.half[0]), 0)
        distances = np.hypot(*(self.at(np.array([shot.t_ms]), slots)[0] - goal).T)
        return None if np.isnan(distances).all() else tracks[slots[int(np.nanargmin(distances))]]
