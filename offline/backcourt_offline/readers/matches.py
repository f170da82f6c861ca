"""Positions, events and line-ups put together as recordings."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar, Unpack

import msgspec
import polars as pl

from backcourt_models.errors import InputError
from backcourt_models.records import Lineup, MatchStart, Period, Team
from backcourt_offline.readers.content import UTF8
from backcourt_offline.readers.events import ScoutLog, joined
from backcourt_offline.readers.files import MatchFiles, find_matches, read_events, read_lineups
from backcourt_offline.readers.lineups import TeamSheet
from backcourt_offline.readers.options import ReadOptions as ReadOptions
from backcourt_offline.readers.options import checked
from backcourt_offline.readers.positions import POSITIONS
from backcourt_offline.readers.squads import Squads
from backcourt_offline.readers.table import frame_header
from backcourt_offline.readers.tracked_matches import tracked_matches
from backcourt_offline.recording import Recording

Source = TypeVar("Source", ScoutLog, TeamSheet)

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
    source: Path | pl.DataFrame, **options: Unpack[ReadOptions]
) -> Iterator[tuple[MatchFiles, Recording]]:
    """Do as `iter_matches` does, and say which files each match came from."""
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
        for recording in _read_files(files, options, alone=len(found) == 1):
            yield files, recording


def _read_files(files: MatchFiles, options: ReadOptions, *, alone: bool) -> Iterator[Recording]:
    if not files.events and files.unread:
        names = ", ".join(path.name for path in files.unread)
        logger.warning(
            "%s: no events found; passed over %s (--events FILE says why)", files.path, names
        )
    encoding = options.get("encoding", UTF8)
    parts = [read_events(path, encoding) for path in files.events]
    logs = {key: joined([p[key] for p in parts if key in p]) for part in parts for key in part}
    lineups = [read_lineups(path, encoding) for path in files.lineups]
    matches = tracked_matches(files, options)
    if None in logs and (len(matches) > 1 or (options.get("events") and not alone)):
        raise InputError(f"{files.events[0]}: events for several matches need a 'match' column")
    # A folder's own files are of its match, whatever id they give it.
    own_events, own_lineup = (
        len(matches) == 1 and (alone or not options.get(name)) for name in ("events", "lineup")
    )
    for match in sorted(matches):
        with _blaming(files.path if match == files.name else f"{files.path}, match {match}"):
            recording = matches.pop(match)()
        for sheets in lineups:
            if sheet := of_match(sheets, match, alone=own_lineup):
                with _blaming(sheet.path):
                    recording = with_lineup(recording, sheet)
        if log := of_match(logs, match, alone=own_events):
            with _blaming(log.path):
                recording = with_events(recording, log)
        yield recording


def with_lineup(recording: Recording, sheet: TeamSheet) -> Recording:
    """Add a line-up, in the positions' ids."""
    start = recording.start
    lineup = Lineup(match=start.match, t_ms=start.t_ms, positions=sheet.positions(_squads(start)))
    return replace(recording, timeline=(*recording.timeline, lineup))


def with_events(recording: Recording, log: ScoutLog) -> Recording:
    """Add a scout's events and periods, in the positions' ids."""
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
    periods = log.periods(start.match)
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
        *log.translated(start.match, squads, sides),
        *(period for period in periods if period.phase == "end"),
    )
    ends = {(period.t_ms, period.number + 1) for period in periods if period.phase == "end"}
    ordered = sorted(
        timeline,
        key=lambda e: (e.t_ms, isinstance(e, Period) and (e.t_ms, e.number) in ends),
    )
    return Recording(start, recording.frames, tuple(ordered))


def _squads(start: MatchStart) -> Squads:
    return Squads([team.id for team in start.teams], start.roster)


def of_match(sources: Mapping[str | None, Source], match: str, *, alone: bool) -> Source | None:
    """Pick a match's part of a file. One match on both sides needs no common id."""
    if alone and len(sources) == 1:
        return next(iter(sources.values()))
    source = sources.get(match) or sources.get(None)
    if alone and sources and source is None:
        raise InputError(f"{next(iter(sources.values())).path}: no row is of match {match!r}")
    return source


@contextmanager
def _blaming(place: Path | str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
