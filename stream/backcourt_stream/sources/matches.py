"""Puts a match's positions, events and line-ups together as a recording."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import msgspec
import polars as pl

from backcourt_models.errors import InputError
from backcourt_models.messages import Shot
from backcourt_models.recording import Recording
from backcourt_models.records import UNIX_MS, Lineup, MatchStart, Period, Team
from backcourt_stream.sources.events.lineups import TeamSheet
from backcourt_stream.sources.events.scout_log import ScoutLog
from backcourt_stream.sources.files import MatchFiles, find_matches, read_event_files, read_lineups
from backcourt_stream.sources.options import ReadOptions as ReadOptions
from backcourt_stream.sources.options import checked
from backcourt_stream.sources.positions.squads import Squads
from backcourt_stream.sources.positions.tables import POSITIONS
from backcourt_stream.sources.positions.tracked_matches import tracked_matches
from backcourt_stream.sources.restarts import across_restarts
from backcourt_stream.sources.tables.content import UTF8, blaming
from backcourt_stream.sources.tables.table import frame_header

UNSCOUTED = 2 / 3
"""Positions that go on for this share of a period's length hold more than the break after it."""

logger = logging.getLogger(__name__)


def read_matches(path: Path, **options: Unpack[ReadOptions]) -> list[Recording]:
    """Read a positions file, a match's folder or a folder of those.

    Raises InputError, naming the file and the cause, for whatever is unreadable or ambiguous.
    """
    return list(iter_matches(path, **options))


def iter_matches(
    source: Path | pl.DataFrame, **options: Unpack[ReadOptions]
) -> Iterator[Recording]:
    """Do as `read_matches` does, with one folder's positions in memory at a time."""
    for _, recording in iter_sourced(source, **options):
        yield recording


def iter_sourced(
    source: Path | pl.DataFrame, *, alone: bool = True, **options: Unpack[ReadOptions]
) -> Iterator[tuple[MatchFiles, Recording]]:
    """Do as `iter_matches` does, and say which files each match came from.

    Unless the source is `alone`, the files in the options may be of other matches too.
    """
    options = checked(options)
    if isinstance(source, pl.DataFrame):
        header = frame_header(source, POSITIONS)
        found = [MatchFiles(header.path, "match", [header])]
    else:
        found = find_matches(source.expanduser(), options.get("encoding", UTF8))
    for files in found:
        if events := options.get("events"):
            files.events = [Path(events).expanduser()]
        if lineup := options.get("lineup"):
            files.lineups = [Path(lineup).expanduser()]
        for recording in _read_files(files, options, alone=alone and len(found) == 1):
            yield files, recording


def _read_files(files: MatchFiles, options: ReadOptions, *, alone: bool) -> Iterator[Recording]:
    if not files.events and files.unread:
        names = ", ".join(path.name for path in files.unread)
        logger.warning(
            "%s: no events found; passed over %s (--events FILE says why)", files.path, names
        )
    encoding = options.get("encoding", UTF8)
    logs = read_event_files(files.events, encoding)
    lineups = [read_lineups(path, encoding) for path in files.lineups]
    matches = tracked_matches(files, options)
    if None in logs and (len(matches) > 1 or (options.get("events") and not alone)):
        raise InputError(f"{files.events[0]}: events for several matches need a 'match' column")
    # A folder's own files are of its match, whatever id they give it.
    own_events, own_lineup = (
        len(matches) == 1 and (alone or not options.get(name)) for name in ("events", "lineup")
    )
    for match in sorted(matches):
        with blaming(files.path if match == files.name else f"{files.path}, match {match}"):
            recording, restarts = matches.pop(match)()
        for sheets in lineups:
            if sheet := of_match(sheets, match, alone=own_lineup):
                with blaming(sheet.path):
                    recording = with_lineup(recording, sheet)
        if log := _played_then(logs, recording) or of_match(logs, match, alone=own_events):
            with blaming(log.path):
                recording = with_events(recording, across_restarts(log, restarts))
        yield recording


def with_lineup(recording: Recording, sheet: TeamSheet) -> Recording:
    """Add a line-up, in the positions' ids."""
    start = recording.start
    lineup = Lineup(match=start.match, t_ms=start.t_ms, positions=sheet.positions(_squads(start)))
    return replace(recording, timeline=(*recording.timeline, lineup))


def with_events(
    recording: Recording, log: ScoutLog, shots: Sequence[Shot] | None = None
) -> Recording:
    """Add a scout's events and periods, in the positions' ids.

    A match that is being followed has no frames here. Events with only the match clock are then
    aligned with `shots`, and without those all times are taken as given.
    """
    by_clock = log.by_match_clock() if recording.frames.tracks or shots is not None else None
    if by_clock is None:
        log.check_clock(recording.frames.t_ms)
    if log.sheet and log.sheet.players and not recording.timeline:  # a line-up file outranks it
        with suppress(InputError):
            recording = with_lineup(recording, log.sheet)
    start, squads = recording.start, _squads(recording.start)
    sides = log.sides(squads)
    teams = sorted(
        dict.fromkeys([*squads.teams, *sides.values()]),
        key=lambda team: (team != sides.get("home"), team == sides.get("away")),
    )
    if by_clock is None:
        events, periods = log.translated(start.match, squads, sides), log.periods(start.match)
    else:
        # Importing the analyzer loads its kernels, which the other files are read without.
        from backcourt_stream.sources.events.placement import ShotDetector, place

        whistles = {(number or 1, starts): t_ms for t_ms, starts, number in by_clock.whistles}
        if shots is None:
            (detector := ShotDetector(start)).take([recording.frames], final=True)
            shots = detector.shots
        events = by_clock.translated(start.match, squads, sides)
        events, periods = place(start.match, shots, events, whistles)
    if _lacks_a_half(periods, recording) and any(event.kind == "shot" for event in events):
        # The tracking then tells play from the breaks, or the other half would count as one.
        logger.warning(
            "%s: it holds only period %d, so the other half has no outcomes and the match no clock",
            *(log.path, periods[0].number),
        )
        events, periods = [msgspec.structs.replace(e, clock_ms=None) for e in events], []
    start = msgspec.structs.replace(
        start,
        teams=tuple(Team(team, team) for team in teams),
        has_periods=bool(periods) and periods[0].phase == "start",
        simulated=log.simulated,
    )
    # Within a scout's whole second, a period opens before its events and closes after them.
    timeline = (
        *recording.timeline,
        *(period for period in periods if period.phase == "start"),
        *events,
        *(period for period in periods if period.phase == "end"),
    )
    ends = {(period.t_ms, period.number + 1) for period in periods if period.phase == "end"}
    ordered = sorted(
        timeline,
        key=lambda e: (e.t_ms, isinstance(e, Period) and (e.t_ms, e.number) in ends),
    )
    return Recording(start, recording.frames, tuple(ordered))


def _lacks_a_half(periods: Sequence[Period], recording: Recording) -> bool:
    """Whether the scout has one whole half, and the positions go on through the other."""
    frames = recording.frames
    if not frames.tracks or [period.phase for period in periods] != ["start", "end"]:
        return False
    start, end = periods
    beyond_ms = frames.t_ms[-1] - end.t_ms if start.number == 1 else start.t_ms - frames.t_ms[0]
    return bool(beyond_ms > UNSCOUTED * (end.t_ms - start.t_ms))


def _played_then(logs: Mapping[str | None, ScoutLog], recording: Recording) -> ScoutLog | None:
    """Pick from a season's file, which has its own ids, the match that was played at this time.

    Of matches that were played at once, it is the one that has the most of these players.
    """
    t_ms, squads = recording.frames.t_ms, _squads(recording.start)
    if recording.start.match in logs or None in logs or int(t_ms[0]) not in UNIX_MS:
        return None
    known = [
        (sum(bool(squads.find(who._replace(team=None))) for _, who in log.events), log)
        for log in logs.values()
        if log.fits_clock(t_ms)
    ]
    most = max((count for count, _ in known), default=0)
    best = [log for count, log in known if count == most]
    return best[0] if len(best) == 1 else None


def _squads(start: MatchStart) -> Squads:
    return Squads([team.id for team in start.teams], start.roster)


def of_match[Source: (ScoutLog, TeamSheet)](
    sources: Mapping[str | None, Source], match: str, *, alone: bool
) -> Source | None:
    """Pick a match's part of a file. One match on both sides needs no common id."""
    if alone and len(sources) == 1:
        return next(iter(sources.values()))
    source = sources.get(match) or sources.get(None)
    if alone and sources and source is None:
        raise InputError(
            f"{next(iter(sources.values())).path}: no row is of match {match!r}: it has "
            f"{', '.join(map(repr, list(sources)[:6]))}. Name the match's folder after one of "
            "these, or put that in a 'match' column of the positions"
        )
    return source
