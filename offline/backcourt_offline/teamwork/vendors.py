"""Football vendors' event feeds, read by kloppy and put in the Huskies' terms."""

import importlib
import io
import math
import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from backcourt_models.errors import InputError
from backcourt_offline.names import choose
from backcourt_offline.readers.table import read_bytes
from backcourt_offline.teamwork.season import (
    EVENTS,
    FIXTURES,
    FOOTBALL,
    Season,
    frame,
    places_of,
)

VENDORS = {
    "datafactory": ("load", "events"),
    "impect": ("load", "events", "line-ups"),
    "metrica": ("load_event", "events", "metadata"),
    "opta": ("load", "F7", "F24"),
    "sportec": ("load_event", "events", "metadata"),
    "statsbomb": ("load", "events", "line-ups"),
    "statsperform": ("load_event", "MA1", "MA3"),
    "wyscout": ("load", "events"),
}
"""kloppy's function, and the files that it takes for one match."""
MAX_BYTES = 64 << 20
"""Of one file. The largest feeds have about 5 MB a match."""
RECEIVED_WITHIN_S = 15
"""Where no receiver is named, he is the team-mate who is next on the ball within this time."""
WYSCOUT_OWN_GOAL = {"id": 102}
PASS_KINDS = {
    "CROSS": "cross",
    "SMART_PASS": "smart pass",
    "HEAD_PASS": "head pass",
    "HEAD": "head pass",
    "HAND_PASS": "hand pass",
    "KEEPER_ARM": "hand pass",
    "LAUNCH": "launch",
    "SIMPLE_PASS": "simple pass",
    "THROUGH_BALL": "smart pass",
    "HIGH_PASS": "high pass",
    "CHIPPED_PASS": "high pass",
    "LONG_BALL": "high pass",
}
"""By kloppy's qualifier. The first that a pass has decides."""
SET_PIECES = {
    "CORNER_KICK": "corner",
    "FREE_KICK": "free kick",
    "GOAL_KICK": "goal kick",
    "PENALTY": "penalty",
    "THROW_IN": "throw in",
}
OTHER_EVENTS = {
    "CARRY": ("others on the ball", "acceleration"),
    "CLEARANCE": ("others on the ball", "clearance"),
    "FOUL_COMMITTED": ("foul", "foul"),
    "INTERCEPTION": ("others on the ball", "touch"),
    "MISCONTROL": ("others on the ball", "touch"),
    "RECOVERY": ("others on the ball", "touch"),
    "TAKE_ON": ("duel", "ground attacking duel"),
}


def read_vendor(vendor: str, paths: Sequence[Path]) -> Iterator[Season]:
    """Read each match's files, in the order of VENDORS. Raises InputError."""
    vendor = choose("vendor", vendor, list(VENDORS))
    function, *needed = VENDORS[vendor]
    if len(paths) % len(needed):
        raise InputError(f"{vendor} takes these files for each match: {', then '.join(needed)}")
    try:
        load = getattr(importlib.import_module(f"kloppy.{vendor}"), function)
    except ImportError:
        raise InputError("vendors' feeds need kloppy: pip install 'backcourt[football]'") from None
    for first in range(0, len(paths), len(needed)):
        files = tuple(paths[first : first + len(needed)])
        # Given a name, kloppy would also fetch addresses.
        contents = [io.BytesIO(read_bytes(path, MAX_BYTES)) for path in files]
        try:
            with warnings.catch_warnings(action="ignore"):
                dataset = load(*contents).filter(lambda event: event.team is not None)
                dataset = dataset.transform(to_orientation="ACTION_EXECUTING_TEAM")
        except Exception as error:  # its parsers let through whatever a foreign file causes
            raise InputError(
                f"{' and '.join(map(str, files))}: not {vendor}'s {' and '.join(needed)} "
                f"({repr(error)[:120]}); --vendor takes {', '.join(VENDORS)}"
            ) from None
        yield _season(dataset, files)


def _season(dataset: Any, files: tuple[Path, ...]) -> Season:
    metadata = dataset.metadata
    match = str(metadata.game_id or files[0].stem)
    teams = {team: _unescaped(team.name) or str(team.team_id) for team in metadata.teams}
    played = [e for e in dataset.events if e.period and 1 <= e.period.id <= 4]
    rows, goals, attacking = [], dict.fromkeys(teams, 0), None
    for index, event in enumerate(played):
        result = event.result.name if getattr(event, "result", None) else None
        if event.event_type.name == "SHOT" and result in ("GOAL", "OWN_GOAL"):
            for team in goals:
                goals[team] += (team == event.team) == (result == "GOAL")
        if event.event_type.name in ("PASS", "SHOT", "CARRY"):
            attacking = event.team
        if not event.player or not (terms := _terms(event, attacking)):
            continue
        start = (0, *FOOTBALL.period_ends)[event.period.id - 1]
        row = {
            "match": match,
            "team": teams[event.team],
            "player": str(event.player.player_id),
            "period": event.period.id,
            "minute": start + max(event.timestamp.total_seconds(), 0) / 60,
        }
        row["type"], row["kind"] = terms
        row["x"], row["y"] = _metres(event.coordinates)
        rows.append(row)
        if result == "OFFSIDE":
            rows.append(row | {"type": "offside", "kind": None})
        if terms[0] == "pass" and result == "COMPLETE":
            row["receiver"] = _receiver(event, played[index + 1 : index + 9])
            row["to_x"], row["to_y"] = _metres(event.receiver_coordinates)
    for scorers in _unseen_own_goals(played):
        for team in goals:
            goals[team] += team != scorers
    stated = {team: str(getattr(metadata.score, team.ground.value, "")) for team in teams}
    if all(map(str.isdecimal, stated.values())):
        goals = {team: int(score) for team, score in stated.items()}
    fixtures = [
        {"match": match, "team": name, "side": team.ground.value}
        | {"scored": goals[team], "conceded": goals[other]}
        for (team, name), other in zip(teams.items(), reversed(teams), strict=True)
    ]
    squads = {(name, str(p.player_id)): p for team, name in teams.items() for p in team.players}
    events = frame(rows, EVENTS)
    return Season(
        FOOTBALL,
        events,
        places_of(events),
        frame(fixtures, FIXTURES),
        names={key: _unescaped(player.full_name) for key, player in squads.items()},
        positions={
            key: "GK" for key, p in squads.items() if str(p.starting_position) == "Goalkeeper"
        },
        files=files,
    )


def _unseen_own_goals(events: Sequence[Any]) -> list[Any]:
    """Who put the ball in their own net. kloppy misses the tag for it in Wyscout's older feed."""
    scorers = {
        event.raw_event["id"]: event.team
        for event in events
        if isinstance(event.raw_event, dict) and WYSCOUT_OWN_GOAL in event.raw_event.get("tags", ())
    }
    return list(scorers.values())


def _terms(event: Any, attacking: Any) -> tuple[str, str] | None:
    """An event's type and kind. As in the Huskies' files, a set piece is no pass."""
    marks = {getattr(qualifier.value, "name", "") for qualifier in event.qualifiers or ()}
    match event.event_type.name:
        case "PASS" | "SHOT" as action if piece := marks & SET_PIECES.keys():
            kind = SET_PIECES[piece.pop()]
            return "free kick", f"{kind} shot" if (action, kind) == ("SHOT", "free kick") else kind
        case "PASS":
            return "pass", next((PASS_KINDS[m] for m in PASS_KINDS if m in marks), "simple pass")
        case "SHOT" if getattr(event.result, "name", None) != "OWN_GOAL":
            return "shot", "shot"
        case "DUEL" if "AERIAL" in marks:
            return "duel", "air duel"
        case "DUEL" if "LOOSE_BALL" in marks:
            return "duel", "ground loose ball duel"
        case "DUEL":
            return "duel", f"ground {'attacking' if event.team == attacking else 'defending'} duel"
        case "GOALKEEPER":
            return "save attempt", "reflexes" if "REFLEX" in marks else "save attempt"
    return OTHER_EVENTS.get(event.event_type.name)


def _receiver(event: Any, following: Sequence[Any]) -> str | None:
    soon = (
        later.player
        for later in following
        if later.team == event.team
        and later.period == event.period
        and (later.timestamp - event.timestamp).total_seconds() <= RECEIVED_WITHIN_S
    )
    player = event.receiver_player or next(soon, None)
    return str(player.player_id) if player else None


def _metres(point: Any) -> tuple[float | None, float | None]:
    """kloppy's places are shares of the pitch, with y pointing down."""
    if point is None or point.x is None or point.y is None or math.isnan(point.x + point.y):
        return None, None
    return point.x * FOOTBALL.length, (1 - point.y) * FOOTBALL.width


def _unescaped(name: object) -> str:
    """Wyscout's public data escapes its accents twice."""
    text = re.sub(r"\\u([0-9a-c][0-9a-f]{3})", lambda code: chr(int(code[1], 16)), str(name or ""))
    return " ".join(text.split())
