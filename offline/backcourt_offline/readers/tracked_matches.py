"""From a match's files of positions to recordings that have no events yet."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from backcourt_models.errors import InputError
from backcourt_models.records import Frames, MatchStart, Player, Team
from backcourt_models.sport import Sport, sport_named
from backcourt_offline.readers.balls import as_balls, flying
from backcourt_offline.readers.court import Origin, find_origin
from backcourt_offline.readers.eigd import read_clip
from backcourt_offline.readers.files import MatchFiles
from backcourt_offline.readers.instants import check_rate
from backcourt_offline.readers.options import ReadOptions, in_metres
from backcourt_offline.readers.positions import Sightings, sightings, time_unit
from backcourt_offline.readers.running import Running
from backcourt_offline.readers.squads import Squads, playing_teams
from backcourt_offline.recording import Recording


def tracked_matches(files: MatchFiles, options: ReadOptions) -> dict[str, Callable[[], Recording]]:
    """Read the positions, and return what makes each match's recording when it is wanted."""
    if not files.positions:
        return {files.name: partial(_from_clip, read_clip(files.path, files.name), options)}
    matches: dict[str, Sightings] = defaultdict(Sightings)
    for header in files.positions:
        count, unit_ms = 0, None
        for piece in header.pieces():
            unit_ms = unit_ms or time_unit(piece)
            if (rows := sightings(piece, unit_ms, **options)).is_empty():
                continue
            count += len(rows)
            if "match" in rows.columns:
                for (match,), own in rows.partition_by("match", as_dict=True).items():
                    matches[str(match)].add(own)
            else:
                matches[files.name].add(rows)
        if not count:
            raise InputError(f"{header.path}: no rows below the header")
    makers: dict[str, Callable[[], Recording]] = {}
    for name, whole in matches.items():
        for number, session in enumerate(sessions := whole.sessions(), start=1):
            match = f"{name}-{number}" if len(sessions) > 1 else name
            makers[match] = partial(_from_rows, match, session, options)
    return makers


def _from_clip(frames: Frames, options: ReadOptions) -> Recording:
    x, y = in_metres(frames.xy[..., 0], frames.xy[..., 1], options)
    frames = replace(frames, xy=np.stack([x, y], axis=2))
    people = tuple(Player(player, team) for team, player in frames.tracks)
    return _recording(frames, people, options, usual="corner")


def _from_rows(match: str, rows: Sightings, options: ReadOptions) -> Recording:
    # Our own tables count from a corner. Kinexon's, which name sensors, have no habit.
    return _recording(*rows.tracked(match), options, usual=None if rows.has_sensors else "corner")


def _recording(
    frames: Frames, people: tuple[Player, ...], options: ReadOptions, usual: Origin | None
) -> Recording:
    sport = sport_named(options.get("sport", "handball"))
    check_rate(frames.t_ms)
    frames = as_balls(frames, flying(frames))
    tracked = (person for person in people if (person.team, person.id) in frames.tracks)
    squads = Squads(playing_teams(frames, sport), tracked)
    frames, origin = _on_court(frames, squads, sport, options.get("origin"), usual)
    start = MatchStart(
        match=frames.match,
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
