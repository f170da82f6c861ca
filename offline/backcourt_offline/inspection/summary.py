"""What was understood of one match, and what in it deserves a second look."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from backcourt_models.messages import Pass, Possession, Shot
from backcourt_models.recording import Recording
from backcourt_models.records import BALL, Lineup, Period, Player
from backcourt_models.sport import Position, sport_named
from backcourt_offline.analysis import analyze_to_end
from backcourt_offline.inspection.quality import DataQuality, measure_quality
from backcourt_stream.sources.files import MatchFiles
from backcourt_stream.sources.positions.balls import NO_BALL
from backcourt_stream.sources.positions.instants import NEXT_SAMPLE

ENOUGH_BALL = 0.8
"""With the ball in fewer frames than this, whole possessions go missing."""
ENOUGH_HZ = 8
"""Below this a pass lasts under four frames."""
MANY = 0.2
"""If a larger share of the events has a fault, the fault has a common cause."""


class PeriodSpan(Struct, frozen=True):
    """A period as the events give it. An end that they do not give is None."""

    number: int
    start_ms: int | None
    end_ms: int | None


class Inspection(Struct, frozen=True):
    """One match as it was read. Times are on the positions' clock."""

    match: str
    sport: str
    simulated: bool
    files: dict[str, list[str]]
    """File names under `positions`, `events`, `lineup` and `unread`."""
    start_ms: int
    end_ms: int
    frames: int
    rate_hz: float | None
    origin: str
    y_axis: str
    teams: tuple[str, ...]
    players: tuple[Player, ...]
    lineup: dict[str, Position]
    balls: tuple[str, ...]
    ignored: dict[str, int]
    """Referees and other groups, and how many objects each has."""
    periods: tuple[PeriodSpan, ...]
    shots: int
    passes: int
    turnovers: int
    quality: DataQuality
    warnings: tuple[str, ...] = ()


def inspect_match(recording: Recording, files: MatchFiles | None = None) -> Inspection:
    """Run the analyzer over a match, and sum up what it was given."""
    start, frames = recording.start, recording.frames
    standing, counts = analyze_to_end(recording, any_events=True)
    teams = tuple(team.id for team in start.teams)
    marks = {(p.number, p.phase): p.t_ms for p in recording.timeline if isinstance(p, Period)}
    lineups = (entry.positions for entry in recording.timeline if isinstance(entry, Lineup))
    waits = np.diff(frames.t_ms)
    usual = waits[waits < NEXT_SAMPLE * np.median(waits)] if len(waits) else waits
    found = Inspection(
        match=start.match,
        sport=start.sport,
        simulated=start.simulated,
        files=_names(files) if files else {},
        start_ms=int(frames.t_ms[0]),
        end_ms=int(frames.t_ms[-1]),
        frames=len(frames),
        rate_hz=round(1000 / float(usual.mean()), 2) if len(usual) else None,
        origin=start.origin,
        y_axis=start.y_axis,
        teams=teams,
        players=start.roster,
        lineup={player: place for lineup in lineups for player, place in lineup.items()},
        balls=tuple(player for team, player in frames.tracks if team == BALL),
        ignored=dict(Counter(team for team, _ in frames.tracks if team not in (BALL, *teams))),
        periods=tuple(
            PeriodSpan(number, marks.get((number, "start")), marks.get((number, "end")))
            for number in sorted({number for number, _ in marks})
        ),
        shots=sum(isinstance(message, Shot) for message in standing),
        passes=sum(isinstance(message, Pass) for message in standing),
        turnovers=sum(isinstance(m, Possession) and m.ended == "turnover" for m in standing),
        quality=measure_quality(recording, counts, standing),
    )
    return replace(found, warnings=tuple(_warnings(found)))


def _names(files: MatchFiles) -> dict[str, list[str]]:
    used = {
        "positions": [header.path for header in files.positions] or [files.path],
        "events": files.events,
        "lineup": files.lineups,
        "unread": files.unread,
    }
    return {kind: [path.name for path in paths] for kind, paths in used.items()}


def _period_warnings(found: Inspection) -> Iterator[str]:
    """Warn where either the positions or the scout's log stop at a break."""
    for period in found.periods:
        is_after = period.start_ms is not None and period.start_ms > found.end_ms
        if is_after or (period.end_ms is not None and period.end_ms < found.start_ms):
            yield f"The positions lack period {period.number}, so only its goals are counted."
    sport, last = sport_named(found.sport), found.periods[-1] if found.periods else None
    if last and last.end_ms is not None and last.number < sport.periods:
        minutes = (found.end_ms - last.end_ms) // 60_000
        if minutes * 60_000 >= sport.period_ms:
            yield (
                f"The events end with period {last.number}, so the last {minutes} minutes of the "
                "positions are not analyzed."
            )


def _warnings(found: Inspection) -> Iterator[str]:
    quality, scout = found.quality, found.quality.scout
    if not found.balls:
        yield NO_BALL
    elif quality.ball_seen < ENOUGH_BALL:
        yield f"The ball is missing in {1 - quality.ball_seen:.0%} of frames."
    if len({player.team for player in found.players}) < 2:
        yield "Only one team is tracked, so there is no defence to recognise."
    yield from _period_warnings(found)
    if scout and scout.untracked_team_events:
        yield (
            f"{scout.untracked_team_events} of the scout's shots are by a team that is missing "
            "from the positions."
        )
    if found.rate_hz is not None and found.rate_hz < ENOUGH_HZ:
        yield f"At {found.rate_hz:g} Hz, passes and shots are missed."
    if scout and len(scout.unmatched_events) > MANY * scout.events:
        # The clock is blamed only if the missing ball does not account for them.
        if len(scout.unmatched_events) > (MANY + 1 - quality.ball_seen) * scout.events:
            yield "Many events have no shot: check that they are of this match, and on its clock."
        else:
            yield "Many events have no shot, because the ball is missing from the positions."
    if scout and scout.unknown_shooters > MANY * scout.events:
        yield "Many events name no tracked player: the two sources' ids and names differ."
