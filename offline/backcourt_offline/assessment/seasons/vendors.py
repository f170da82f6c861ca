"""Read football vendors' event feeds with kloppy, and name their events as the Huskies' do."""

import importlib
import io
import math
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import batched, permutations
from pathlib import Path
from typing import Any

import polars as pl

from backcourt_models.errors import InputError
from backcourt_offline.assessment.seasons.cleaning import cleaned, has_stray_time
from backcourt_offline.assessment.seasons.season import EVENTS, FIXTURES, FOOTBALL, Season
from backcourt_offline.names import choose, listed
from backcourt_stream.sources.tables.table import read_bytes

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
"""For each vendor: kloppy's function, and the files that it takes for one match."""
MAX_BYTES = 64 << 20
"""The limit for one file. The largest feeds have about 5 MB a match."""
RECEIVED_WITHIN_S = 15
"""Where a feed names no receiver, take the team-mate who next has the ball within this time."""
STATSBOMB_KEY = re.compile(rb'"(possession_team|jersey_number)"')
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
"""The kind of pass for each of kloppy's qualifiers. If a pass has several, the first here wins."""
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


def read_vendor(named: str | None, paths: Sequence[Path]) -> Iterator[Season]:
    """Read the feeds of the named vendor, or Wyscout's. Each match's files must be together.

    Raises InputError if a match's files are incomplete, or are not that vendor's.
    """
    vendor = choose("vendor", named or "wyscout", list(VENDORS))
    function, *needed = VENDORS[vendor]
    if len(paths) % len(needed):
        raise InputError(f"{vendor} takes these files for each match: {' and '.join(needed)}")
    try:
        load = getattr(importlib.import_module(f"kloppy.{vendor}"), function)
    except ImportError:
        raise InputError("vendors' feeds need kloppy: pip install 'backcourt[football]'") from None
    for files in batched(paths, len(needed), strict=True):
        contents = [read_bytes(path, MAX_BYTES) for path in files]
        if (dataset := _loaded(load, contents)) is not None:
            yield _season(dataset, files)
            continue
        advice = f"if it is another vendor's feed, say whose with --vendor: {', '.join(VENDORS)}"
        if vendor != "statsbomb" and any(STATSBOMB_KEY.search(each) for each in contents):
            advice = "it is StatsBomb's, so give its events and line-ups with --vendor statsbomb"
        names = " and ".join(map(str, files))
        raise InputError(f"{names}: not {vendor}'s {' and '.join(needed)}; {advice}")


def _loaded(load: Callable[..., Any], contents: Sequence[bytes]) -> Any:
    """Return kloppy's dataset for a match's files in either order, or None if it reads neither."""
    for ordered in permutations(contents):
        # kloppy raises whatever a foreign file causes. Given a name, it would also fetch addresses.
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            dataset = load(*map(io.BytesIO, ordered)).filter(lambda event: event.team is not None)
            return dataset.transform(to_orientation="ACTION_EXECUTING_TEAM")
    return None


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
        start = FOOTBALL.period_starts[event.period.id]
        row = {
            "id": str(event.event_id),
            "match": match,
            "team": teams[event.team],
            "player": str(event.player.player_id),
            "period": event.period.id,
            "minute": start + event.timestamp.total_seconds() / 60,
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
    events = pl.DataFrame(rows, {"id": pl.String, **EVENTS})
    stray = has_stray_time(FOOTBALL)
    ids = listed(events.filter(stray)["id"].unique(maintain_order=True))
    note = f"Events in {files[0].name} whose time is outside their period, left out: id {ids}."
    start_min = pl.col("period").replace_strict(FOOTBALL.period_starts)
    season = Season(
        FOOTBALL,
        events.filter(~stray).drop("id").with_columns(pl.col("minute").clip(start_min)),
        fixtures=pl.DataFrame(fixtures, FIXTURES),
        names={key: _unescaped(player.full_name) for key, player in squads.items()},
        positions={
            key: "GK" for key, p in squads.items() if str(p.starting_position) == "Goalkeeper"
        },
        notes=(note,) if ids else (),
        files=files,
    )
    return cleaned(season)


def _unseen_own_goals(events: Sequence[Any]) -> list[Any]:
    """List the team of each own goal in Wyscout's older feed, whose tag kloppy does not read."""
    scorers = {
        event.raw_event["id"]: event.team
        for event in events
        if isinstance(event.raw_event, dict) and WYSCOUT_OWN_GOAL in event.raw_event.get("tags", ())
    }
    return list(scorers.values())


def _terms(event: Any, attacking: Any) -> tuple[str, str] | None:
    """Return an event's type and kind. As in the Huskies' files, a set piece is not a pass."""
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
    """Convert a place from kloppy, which gives shares of the pitch with y pointing down."""
    if point is None or point.x is None or point.y is None or math.isnan(point.x + point.y):
        return None, None
    return point.x * FOOTBALL.length, (1 - point.y) * FOOTBALL.width


def _unescaped(name: object) -> str:
    """Restore the accents in a name, which Wyscout's public data escapes twice."""
    text = re.sub(r"\\u([0-9a-c][0-9a-f]{3})", lambda code: chr(int(code[1], 16)), str(name or ""))
    return " ".join(text.split())
