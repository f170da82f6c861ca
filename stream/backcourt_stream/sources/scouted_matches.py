"""Reads a match of which there is only a scout's log, as a recording without tracks."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np

from backcourt_models.errors import InputError
from backcourt_models.recording import Recording
from backcourt_models.records import Frames, MatchStart, Player, Team
from backcourt_stream.sources.events.scout_log import ScoutLog
from backcourt_stream.sources.events.sportradar import is_sportradar
from backcourt_stream.sources.file_kinds import EVENT_READERS, table_kind
from backcourt_stream.sources.files import read_events
from backcourt_stream.sources.matches import iter_sourced, with_events
from backcourt_stream.sources.options import ReadOptions, checked
from backcourt_stream.sources.positions.eigd import is_clip
from backcourt_stream.sources.tables.content import UTF8, blaming
from backcourt_stream.sources.tables.entries import json_head


def tracked_or_scouted(
    path: Path, *, alone: bool = True, **options: Unpack[ReadOptions]
) -> Iterator[Recording]:
    """Do as `iter_sourced` does, and take a file of events for a match without tracking."""
    if _is_scout_log(path := path.expanduser(), options := checked(options)):
        return _scouted_matches(path, options)
    return (recording for _, recording in iter_sourced(path, alone=alone, **options))


def _is_scout_log(path: Path, options: ReadOptions) -> bool:
    """Whether a path is a file of events. A folder never is, so that lost positions are noticed."""
    if not path.is_file() or is_clip(path):
        return False
    if json_head(path) or is_sportradar(path):
        return True
    header = table_kind(path, options.get("encoding", UTF8))
    return header is not None and header.layout in EVENT_READERS


def _scouted_matches(path: Path, options: ReadOptions) -> Iterator[Recording]:
    """Yield each match in a file of events. Its two frames are empty, and mark its start and end.

    Raises InputError unless a match has shots, and two teams.
    """
    if options.get("events"):
        raise InputError(f"{path} holds events itself: leave out --events, or give the positions")
    logs = read_events(path, options.get("encoding", UTF8))
    for name, log in (logs or {None: ScoutLog(path)}).items():
        with blaming(path):
            match = name or Path(path.name.removesuffix(".gz")).stem
            recording = _recording(match, log, options.get("sport", "handball"))
        yield recording


def _recording(match: str, log: ScoutLog, sport: str) -> Recording:
    span, shots = log.span(), [who for event, who in log.standing() if event.kind == "shot"]
    if span is None or not shots:
        raise InputError("there are neither positions nor shots")
    if len(log.clubs) != 2 or not all(who.team for who in shots):
        teams = ", ".join(repr(club[:60]) for club in list(log.clubs.values())[:6]) or "none"
        raise InputError(
            "without positions, every shot must name its team, and there must be two. "
            f"The teams here are: {teams}"
        )
    roster: dict[tuple[str, str], Player] = {}
    for who in *log.people, *(who for _, who in log.events):
        if who.team in log.clubs and (id := who.id or who.name or who.number):
            team = log.clubs[who.team]
            roster.setdefault((team, id), Player(id, team, who.name, who.number))
    for event, who in log.events:  # a plain table may name a keeper only at the shots he faces
        if event.keeper and who.team:
            (team,) = (club for label, club in log.clubs.items() if label != who.team)
            if all((p.team, p.name) != (team, event.keeper) for p in roster.values()):
                roster.setdefault((team, event.keeper), Player(event.keeper, team))
    start = MatchStart(
        match=match,
        t_ms=span[0],
        sport=sport,
        teams=tuple(Team(club, club) for club in log.clubs.values()),
        roster=tuple(roster.values()),
    )
    frames = Frames(match, (), np.array(span, np.int64), np.zeros((2, 0, 2), np.float32))
    # With no positions to be aligned with, the match clock is as good a time as any.
    return with_events(Recording(start, frames), replace(log, clock_only=False))
