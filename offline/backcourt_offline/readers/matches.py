"""Positions, events and line-ups put together as recordings."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Literal, TypedDict, TypeVar, Unpack, cast

import msgspec
import numpy as np
import polars as pl

from backcourt_models.errors import InputError
from backcourt_models.records import Frames, Lineup, MatchStart, Period, Team
from backcourt_models.sport import Sport, sport_named
from backcourt_offline.readers.balls import with_flying_balls
from backcourt_offline.readers.content import UTF8
from backcourt_offline.readers.court import METRES, ORIGINS, Origin, Units, find_origin
from backcourt_offline.readers.eigd import read_clip
from backcourt_offline.readers.events import ScoutLog, joined
from backcourt_offline.readers.files import MatchFiles, find_matches, read_events, read_lineups
from backcourt_offline.readers.instants import check_rate
from backcourt_offline.readers.lineups import TeamSheet
from backcourt_offline.readers.positions import POSITIONS, Sightings, sightings, time_unit
from backcourt_offline.readers.running import Running
from backcourt_offline.readers.squads import Squads, playing_teams
from backcourt_offline.readers.table import frame_header
from backcourt_offline.recording import Recording

Source = TypeVar("Source", ScoutLog, TeamSheet)

logger = logging.getLogger(__name__)


class ReadOptions(TypedDict, total=False):
    """What the files cannot say for themselves."""

    events: Path | None
    """Takes the place of a folder's own, as does `lineup`."""
    lineup: Path | None
    sport: str
    """Handball by default."""
    origin: Origin | None
    """By default it is found from the positions."""
    y_axis: Literal["up", "down"]
    units: Units
    swap_axes: bool
    """Whether the file's y runs along the court."""
    encoding: str
    """Of CSV files: a name such as `windows-1252`, or `FILE=NAME` for one file."""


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
    options = _checked(options)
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


def _checked(options: ReadOptions) -> ReadOptions:
    """A misspelt option from Python would otherwise be passed over, and the match misread."""
    if unknown := options.keys() - ReadOptions.__annotations__.keys():
        known = ", ".join(ReadOptions.__annotations__)
        raise InputError(f"unknown option {min(unknown)!r}: choose from {known}")
    for name, choices in ("origin", ORIGINS), ("y_axis", ("up", "down")), ("units", tuple(METRES)):
        if options.get(name) not in (None, *choices):
            raise InputError(f"{name} is {options.get(name)!r}, not one of {', '.join(choices)}")
    for name in "events", "lineup":
        if not isinstance(options.get(name), str | PathLike | None):
            raise InputError(f"{name} is the path of one file")
    given = cast(ReadOptions, {name: value for name, value in options.items() if value is not None})
    sport_named(given.get("sport", "handball"))
    return given


def _read_files(files: MatchFiles, options: ReadOptions, *, alone: bool) -> Iterator[Recording]:
    if not files.events and files.unread:
        names = ", ".join(path.name for path in files.unread)
        logger.warning("%s: no events in it; name %s with --events to learn why", files.path, names)
    encoding = options.get("encoding", UTF8)
    parts = [read_events(path, encoding) for path in files.events]
    logs = {key: joined([p[key] for p in parts if key in p]) for part in parts for key in part}
    lineups = [read_lineups(path, encoding) for path in files.lineups]
    matches = _rows_by_match(files, options)
    if None in logs and (len(matches) > 1 or (options.get("events") and not alone)):
        raise InputError(f"{files.events[0]}: events for several matches need a 'match' column")
    # A folder's own files are of its match, whatever id they give it.
    own_events, own_lineup = (
        len(matches) == 1 and (alone or not options.get(name)) for name in ("events", "lineup")
    )
    for match in sorted(matches):
        with _blaming(files.path if match == files.name else f"{files.path}, match {match}"):
            recording = _from_positions(match, matches.pop(match), options)
        for sheets in lineups:
            if sheet := of_match(sheets, match, alone=own_lineup):
                with _blaming(sheet.path):
                    recording = with_lineup(recording, sheet)
        if log := of_match(logs, match, alone=own_events):
            with _blaming(log.path):
                recording = with_events(recording, log)
        yield recording


def _rows_by_match(files: MatchFiles, options: ReadOptions) -> dict[str, Sightings]:
    matches: dict[str, Sightings] = defaultdict(Sightings)
    sources = {header.path: header.pieces() for header in files.positions}
    for path, pieces in sources.items() or [(files.path, iter([read_clip(files.path)]))]:
        count, unit_ms = 0, None
        for piece in pieces:
            unit_ms = unit_ms or time_unit(piece)
            if (rows := sightings(piece, unit_ms)).is_empty():
                continue
            count += len(rows)
            if options.get("swap_axes"):
                rows = rows.rename({"x": "y", "y": "x"})
            rows = rows.with_columns(pl.col("x", "y") * METRES[options.get("units", "m")])
            if "match" in rows.columns:
                for (match,), own in rows.partition_by("match", as_dict=True).items():
                    matches[str(match)].add(own)
            else:
                matches[files.name].add(rows)
        if not count:
            raise InputError(f"{path}: no rows below the header")
    parts = {match: rows.sessions() for match, rows in matches.items()}
    return {
        f"{match}-{number}" if len(sessions) > 1 else match: session
        for match, sessions in parts.items()
        for number, session in enumerate(sessions, start=1)
    }


def _from_positions(match: str, rows: Sightings, options: ReadOptions) -> Recording:
    sport = sport_named(options.get("sport", "handball"))
    frames, people = rows.tracked(match)
    check_rate(frames.t_ms)
    frames = with_flying_balls(frames)
    tracked = (person for person in people if (person.team, person.id) in frames.tracks)
    squads = Squads(playing_teams(frames, sport), tracked)
    # Our own tables count from a corner. Kinexon's, which name sensors, have no habit.
    usual: Origin | None = None if rows.has_sensors else "corner"
    frames, origin = _on_court(frames, squads, sport, options.get("origin"), usual)
    start = MatchStart(
        match=match,
        t_ms=int(frames.t_ms[0]),
        sport=sport.name,
        teams=tuple(Team(team, team) for team in squads.teams),
        roster=squads.players,
        origin=origin,
        y_axis=options.get("y_axis", "up"),
    )
    return Recording(start, frames)


def _on_court(
    frames: Frames, squads: Squads, sport: Sport, given: Origin | None, usual: Origin | None
) -> tuple[Frames, Origin]:
    """Return the frames, counting from a corner or from the centre, and which it is."""
    xy = frames.xy[:, [track.team in squads.teams for track in frames.tracks]]
    running = Running.of(frames.t_ms, xy, sport)
    if not given and (corner := running.other_corner()) is not None:
        running.check_pace()
        # A lost ball is sent as the origin, which after the move nobody would know for one.
        lost = (frames.xy == 0).all(axis=2, keepdims=True)
        moved = np.where(lost, np.nan, frames.xy - corner).astype(np.float32)
        return replace(frames, xy=moved), "corner"
    origin = find_origin(frames.t_ms, xy, sport, given=given, usual=usual)
    running.check_pace()
    running.check_court(origin, given=bool(given))
    return frames, origin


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
