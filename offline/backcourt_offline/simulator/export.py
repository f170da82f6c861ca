"""Writes a simulated match as the vendors would deliver it."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from backcourt_models.recording import Recording
from backcourt_models.records import BALL, Lineup
from backcourt_offline.simulator.folder import POSITIONS_FILE, as_csv, as_json, write_folder
from backcourt_offline.simulator.log import Incident
from backcourt_offline.simulator.match import SimulatedMatch
from backcourt_offline.truth import TRUTH_FILE


def write_match(match: SimulatedMatch, folder: Path) -> None:
    """Write positions.csv, events.json, lineup.csv and truth.json. Raises InputError."""
    files = {
        POSITIONS_FILE: as_csv(_positions(match.recording), separator=";", float_precision=3),
        "lineup.csv": as_csv(_lineup(match.recording)),
        "events.json": as_json(_timeline(match)),
        TRUTH_FILE: as_json(match.truth),
    }
    write_folder(folder, files, truth=TRUTH_FILE)


def _positions(recording: Recording) -> pl.DataFrame:
    """A Kinexon export: a row for each sensor and instant, with empty cells for a gap."""
    frames = recording.frames
    groups = {team.id: number for number, team in enumerate(recording.start.teams, 1)}
    people = {player.id: player for player in recording.start.roster}
    sensors = pl.DataFrame(
        {
            "sensor id": 40_001 + index,
            "mapped id": 11 + index,
            "number": "99" if team == BALL else people[player].number,
            "full name": f"{player} Ball" if team == BALL else people[player].name,
            "league id": player,
            "group id": groups.get(team, 3),
            "group name": "Ball" if team == BALL else team,
        }
        for index, (team, player) in enumerate(frames.tracks)
    )
    local_time = pl.from_epoch("ts in ms", "ms").dt.strftime("%d.%m.%Y %H:%M:%S%.3f")
    instants = pl.DataFrame({"ts in ms": frames.t_ms}).with_columns(
        local_time.alias("formatted local time")
    )
    instant, sensor = np.divmod(np.arange(len(instants) * len(sensors)), len(sensors))
    x, y = frames.xy.reshape(-1, 2).T
    return (
        instants[instant]
        .hstack(sensors[sensor])
        .hstack(
            [pl.Series("x in m", x, nan_to_null=True), pl.Series("y in m", y, nan_to_null=True)]
        )
    )


def _lineup(recording: Recording) -> pl.DataFrame:
    lineup = next(entry for entry in recording.timeline if isinstance(entry, Lineup))
    return pl.DataFrame(
        {"team": player.team, "player": player.id, "position": lineup.positions[player.id]}
        for player in recording.start.roster
    )


def _timeline(match: SimulatedMatch) -> dict[str, Any]:
    """A Sportradar timeline, which spells the clubs' names in its own way."""
    home, away = match.recording.start.teams
    sides = {home.id: "home", away.id: "away"}
    competitors = [
        {"name": f"SG {team.removesuffix(' HC')} Handball", "qualifier": side}
        for team, side in sides.items()
    ]
    return {
        "simulated": True,
        "sport_event": {"competitors": competitors},
        "timeline": [_entry(incident, sides) for incident in match.scouted],
    }


def _entry(incident: Incident, sides: dict[str, str]) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "id": incident.id,
        "type": incident.type,
        "time": datetime.fromtimestamp(incident.t_ms // 1000, UTC).isoformat(),
        "match_clock": "{:02d}:{:02d}".format(*divmod(incident.clock_s, 60)),
    }
    if incident.type == "period_start":
        entry["period"] = incident.period
    if incident.team:
        entry["competitor"] = sides[incident.team]
    if incident.player:
        key = "scorer" if incident.outcome == "goal" else "player"
        entry[key] = {"id": f"sr:player:{incident.player}"}
    if incident.seven_metre and incident.outcome == "goal":
        entry["method"] = "penalty"
    return entry
