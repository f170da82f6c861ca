"""Sportradar DataCore's play-by-play, as JSON or flattened into a table."""

import re
from collections import defaultdict
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from backcourt_models.errors import InputError
from backcourt_models.records import UNIX_MS, EventKind, Outcome, ScoutEvent
from backcourt_stream.sources.events.lineups import TeamSheet, position_named
from backcourt_stream.sources.events.match_clock import clock_shifts
from backcourt_stream.sources.events.scout_log import FLAGS, ScoutLog, flag, unix_ms
from backcourt_stream.sources.positions.squads import Mention
from backcourt_stream.sources.tables.cells import Table, spelling_key
from backcourt_stream.sources.tables.table import Layout

FIELDS = (
    "eventTime eventType eventId class status timestamp success failureReason clock periodId "
    "entityId personId goalKeeperId bib position teamName fixtureId location attackType emptyNet"
)
DATACORE = Layout(
    "Sportradar DataCore events",
    {name: (name,) for name in FIELDS.split()}
    | {"subType": ("subType", "eventSubType"), "name": ("name", "personName")},
    required=("eventTime", "eventType"),
)
KINDS: dict[str, EventKind] = {
    "goal": "shot",
    "turnover": "turnover",
    "technicalfault": "turnover",
    "suspension": "suspension",
    "redcard": "disqualification",
    "bluecard": "disqualification",
    "timeout": "timeout",
}
CLOCK_ROWS: dict[str, EventKind] = {"start": "clock_start", "stop": "clock_stop"}
MISSES: dict[str, Outcome] = {
    "save": "saved",
    "shotblocked": "blocked",
    "offtarget": "wide",
    "post": "wide",
    "bar": "wide",
}
STATUSES = ("added", "updated", "enriched", "deleted")
"""In the order in which they can follow each other."""

Row = dict[str, str]
Version = tuple[int, Row]
"""A line, and the event as it stood after it."""


def read_datacore(table: Table) -> dict[str | None, ScoutLog]:
    """Read the events and the line-ups, by fixture. If there is only one, its key is None."""
    fixtures: dict[str | None, dict[str, list[Version]]] = defaultdict(lambda: defaultdict(list))
    rows = list(table.texts())
    if "success" not in table.columns and any(_key(row, "eventType") == "goal" for _, row in rows):
        raise InputError(f"{table.path}: no column 'success', which tells a goal from a miss")
    several = len({row["fixtureId"] for _, row in rows if "fixtureId" in row}) > 1
    for line, row in rows:
        versions = fixtures[row.get("fixtureId") if several else None]
        versions[row.get("eventId") or ":".join(row.values())].append((line, row))
    return {fixture: _log(table, events) for fixture, events in fixtures.items()}


def _log(table: Table, events: dict[str, list[Version]]) -> ScoutLog:
    histories = {name: _history(versions) for name, versions in events.items()}
    standing = [history[-1][1] for history in histories.values() if not _deleted(history[-1][1])]
    log = ScoutLog(table.path)
    people = _squads(log, table.path, standing)
    periods = _period_numbers(standing)
    shifts = clock_shifts(
        (periods[row["periodId"]], shown_ms)
        for row in standing
        if row.get("periodId") in periods and (shown_ms := _shown_ms(row)) is not None
    )
    for name, history in histories.items():
        before_ms: int | None = None
        for line, row in history:
            if _key(row, "class") == "setup" or (_deleted(row) and before_ms is None):
                break
            with table.blaming(line):
                t_ms = _moment_ms(row, "eventTime")
                if before_ms is not None:  # a correction keeps the event's time, but comes later
                    made_ms = _moment_ms(row, "timestamp") if "timestamp" in row else t_ms
                    t_ms = max(made_ms, before_ms)
                before_ms = t_ms
                period = periods.get(row.get("periodId", ""))
                if _key(row, "eventType") != "period":
                    team = row.get("entityId") if row.get("entityId") in log.clubs else None
                    who = people.get(row.get("personId", ""), Mention(team, None, row.get("name")))
                    event = replace(_event(name, t_ms, row), period=period)
                    if period in shifts and (shown_ms := _shown_ms(row)) is not None:
                        event = replace(event, clock_ms=shown_ms + shifts[period])
                    log.events.append((event, who))
                elif row is history[-1][1] and not _deleted(row):
                    _whistle(log, row, period)
    return log


def _history(versions: list[Version]) -> list[Version]:
    """Put an event's rows in order. A later one need only give what has changed."""

    def rank(version: Version) -> tuple[int, bool, str]:
        status, made = _key(version[1], "status"), version[1].get("timestamp", "")
        stage = STATUSES.index(status) if status in STATUSES else 0
        return stage // 3, stage > 0, made

    history: list[Version] = []
    for line, row in sorted(versions, key=rank):
        earlier = history[-1][1] if history else {}
        if (merged := earlier | row) != earlier:
            history.append((line, merged))
    return history


def _squads(log: ScoutLog, path: Path, rows: list[Row]) -> dict[str, Mention]:
    """Enter the clubs and the line-ups, and say who each `personId` is."""
    people, sheet = {}, TeamSheet(path)
    for row in rows:
        kind, team = _key(row, "eventType"), row.get("entityId")
        if team and kind in ("entity", "person", *KINDS):
            name = row.get("name") if kind == "entity" else row.get("teamName")
            log.clubs[team] = name or log.clubs.get(team, team)
        if kind == "person" and "personId" in row:
            who = Mention(team, row["personId"], row.get("name"), row.get("bib"))
            people[row["personId"]] = who
            if position := position_named(row.get("position", "")):
                sheet.players.append((who, position))
    log.people, log.sheet = list(people.values()), sheet
    return people


def _event(name: str, t_ms: int, row: Row) -> ScoutEvent:
    kind = KINDS.get(_key(row, "eventType"), "other")
    if _key(row, "eventType") == "main":
        kind = CLOCK_ROWS.get(_key(row, "subType"), "other")
    elif _key(row, "eventType") == "goalkeeperchange":
        kind = "keeper_off" if FLAGS.get(_key(row, "emptyNet")) else "keeper_on"
    event = ScoutEvent(match="", id=name, t_ms=t_ms, kind=kind, deleted=_deleted(row))
    if kind != "shot":
        return event
    return replace(
        event,
        outcome="goal" if flag(row, "success") else MISSES.get(_key(row, "failureReason")),
        missed=not flag(row, "success") and _key(row, "failureReason") not in MISSES,
        seven_metre=_key(row, "subType").startswith("sevenmet"),
        keeper=row.get("goalKeeperId"),
        zone=_zone(_key(row, "subType"), _key(row, "location").replace("center", "centre")),
        fast_break=_key(row, "attackType") == "fastbreak",
        empty_goal=FLAGS.get(_key(row, "emptyNet"), False),
    )


def _zone(kind: str, side: str) -> str | None:
    """DataCore's left and right are the attackers', as ours are."""
    if kind == "wing" and side in ("left", "right"):
        return f"{side} wing"
    if kind.startswith("ninemet") and side in ("left", "centre", "right"):
        return f"{side} back"
    return "line" if kind.startswith("sixmet") else None


def _whistle(log: ScoutLog, row: Row, period: int | None) -> None:
    if (phase := _key(row, "subType")) in ("start", "end"):
        log.whistles.append((_moment_ms(row, "eventTime"), phase == "start", period))


def _period_numbers(rows: list[Row]) -> dict[str, int]:
    """Number the periods by their `periodId`. Extra time has ids of its own, so it is counted."""
    ids = {row["periodId"] for row in rows if row.get("periodId", "").isdecimal()}
    extra = sorted(ids - {"0", "1", "2"}, key=lambda name: (len(name), name))
    return {name: number for number, name in enumerate(["1", "2", *extra], start=1)}


def _shown_ms(row: Row) -> int | None:
    """Read a clock such as PT2M19S."""
    parts = re.fullmatch(r"PT(?:(\d{1,3})M)?(?:(\d{1,2})(?:\.\d*)?S)?", row.get("clock", ""))
    return (int(parts[1] or 0) * 60 + int(parts[2] or 0)) * 1000 if parts else None


def _moment_ms(row: Row, column: str) -> int:
    text = row.get(column, "")
    try:
        if text.isdecimal() and int(text) in UNIX_MS:
            return int(text)
        if re.search(r"\d:\d\d:\d\d", text):
            return unix_ms(datetime.fromisoformat(text))
    except ValueError, OverflowError:
        pass
    raise InputError(f"{column} is {text[:40]!r}, not a time such as 2025-08-30T14:02:52.714Z")


def _deleted(row: Row) -> bool:
    return _key(row, "status") == "deleted"


def _key(row: Row, column: str) -> str:
    return spelling_key(row.get(column, ""))
