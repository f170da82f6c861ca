"""Sportradar's JSON for one match: the timeline, and the line-ups."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, field

from backcourt_models.errors import InputError
from backcourt_models.records import EventKind, Outcome, ScoutEvent
from backcourt_stream.sources.events.lineups import TeamSheet, position_named
from backcourt_stream.sources.events.match_clock import clock_ms, with_plain_clocks
from backcourt_stream.sources.events.scout_log import OUTCOMES, ScoutLog, unix_ms
from backcourt_stream.sources.positions.squads import Mention
from backcourt_stream.sources.tables.cells import Table
from backcourt_stream.sources.tables.entries import MAX_DEPTH, json_head, read_json
from backcourt_stream.sources.tables.header import Layout

SHOTS: dict[str, Outcome | None] = {
    "score_change": "goal",
    "shot_saved": "saved",
    "shot_blocked": "blocked",
    "shot_off_target": "wide",
    "seven_m_missed": None,  # saved or wide; only an `outcome` says which
}
KINDS: dict[str, EventKind] = {
    "steal": "turnover",
    "technical_ball_fault": "turnover",
    "technical_rule_fault": "turnover",
    "7m_awarded": "seven_metre_won",
    "seven_m_awarded": "seven_metre_won",
    "suspension": "suspension",
    "red_card": "disqualification",
    "blue_card": "disqualification",
    "timeout": "timeout",
    "timeout_over": "timeout_over",
}
OPPONENT = {"home": "away", "away": "home"}
FIELDS = "time type competitor id method outcome match_clock period"
WORDS = {"type", "competitor", "method", "outcome"}
PEOPLE = {(role, key): f"{role}.{key}" for role in ("scorer", "player") for key in ("id", "name")}
TIMELINE = Layout(
    "Sportradar's timeline",
    {name: (name,) for name in (*FIELDS.split(), *PEOPLE.values())},
    required=("time", "type", "competitor"),
)
"""The timeline's entries without their document: as a list, one a line, or flattened."""
PARTS = {"sport_event", "timeline", "lineups"}


class _Person(Struct):
    id: str | int | None = None
    name: str | None = None
    jersey_number: str | int | None = None
    type: str | None = None
    position: str | None = None

    def mention(self, team: str | None) -> Mention:
        known = (self.id, self.name, self.jersey_number)
        return Mention(team, *(None if value is None else str(value).strip() for value in known))


class _Competitor(Struct):
    name: str | None = None
    qualifier: str = ""
    players: list[_Person] = []


class _Competitors(Struct):
    competitors: list[_Competitor] = []


class _Entry(Struct):
    type: str
    time: datetime
    id: int | str | None = None
    competitor: Literal["home", "away"] | None = None
    scorer: _Person | None = None
    player: _Person | None = None
    method: str | None = None
    outcome: str | None = None
    match_clock: str | None = None
    period: int | None = None


class _Document(Struct):
    sport_event: _Competitors = field(default_factory=_Competitors)
    timeline: list[_Entry] | None = None
    lineups: _Competitors | None = None
    simulated: bool = False


def is_sportradar(path: Path) -> bool:
    """Whether the file begins as Sportradar's JSON does. The simulator's truth is never opened."""
    head = json_head(path)
    return any(f'"{key}"'.encode() in head for key in PARTS)


def read_sportradar(path: Path) -> tuple[ScoutLog | None, TeamSheet | None]:
    """Read the timeline and the line-ups, as far as the file has them."""
    found = list(_documents(read_json(path), MAX_DEPTH))
    if len(found) > 1:
        raise InputError(f"{path}: it holds {len(found)} matches or copies: save one in a file")
    try:
        document = msgspec.convert(found[0] if found else {}, _Document, strict=False)
        return _log(path, document), _sheet(path, document)
    except (msgspec.ValidationError, InputError) as error:
        raise InputError(f"{path}: not readable as Sportradar's JSON: {error}") from None


def read_timeline_table(table: Table) -> dict[str | None, ScoutLog]:
    """Read the entries of one match's timeline."""
    log = ScoutLog(table.path)
    for line, row in with_plain_clocks(table, "match_clock").texts():
        row |= {column: row[column].lower() for column in WORDS & row.keys()}
        people: dict[str, dict[str, str]] = defaultdict(dict)
        for (role, key), column in PEOPLE.items():
            if column in row:
                people[role][key] = row[column]
        with table.blaming(line):
            try:
                _enter(log, line, msgspec.convert(row | people, _Entry, strict=False))
            except msgspec.ValidationError as error:
                raise InputError(str(error)) from None
    return {None: log}


def _documents(node: object, depth: int) -> Iterator[object]:
    """A script that saves the API's answer may wrap it."""
    if isinstance(node, dict) and PARTS & node.keys():
        yield node
    elif isinstance(node, dict | list) and depth:
        for inner in node.values() if isinstance(node, dict) else node:
            yield from _documents(inner, depth - 1)


def _log(path: Path, document: _Document) -> ScoutLog | None:
    if document.timeline is None:
        return None
    names = {club.qualifier: club.name for club in document.sport_event.competitors}
    log = ScoutLog(path, simulated=document.simulated)
    if names:
        log.clubs = {side: names.get(side) or side for side in OPPONENT}
    for index, entry in enumerate(document.timeline):
        _enter(log, index, entry)
    return log


def _enter(log: ScoutLog, index: int, entry: _Entry) -> None:
    t_ms = unix_ms(entry.time)
    if entry.competitor and not log.clubs:
        log.clubs = {side: side for side in OPPONENT}
    if entry.type in ("period_start", "break_start", "match_ended"):
        starts = entry.type == "period_start"
        log.whistles.append((t_ms, starts, entry.period if starts else None))
        return
    event = ScoutEvent(
        match="",
        id=f"#{index}" if entry.id is None else str(entry.id),
        t_ms=t_ms,
        kind="shot" if entry.type in SHOTS else KINDS.get(entry.type, "other"),
        outcome=_outcome(entry),
        missed=entry.type == "seven_m_missed" and _outcome(entry) is None,
        seven_metre=entry.type == "seven_m_missed" or entry.method == "penalty",
        clock_ms=clock_ms(entry.match_clock),
    )
    who = (entry.scorer or entry.player or _Person()).mention(entry.competitor)
    if entry.type == "steal":  # credited to the team that won the ball
        who = Mention(OPPONENT.get(entry.competitor or ""))
    log.events.append((event, who))


def _outcome(entry: _Entry) -> Outcome | None:
    if entry.type not in SHOTS:
        return None
    return SHOTS[entry.type] or OUTCOMES.get(entry.outcome or "")


def _sheet(path: Path, document: _Document) -> TeamSheet | None:
    if document.lineups is None:
        return None
    players = [
        (player.mention(club.name or club.qualifier), position)
        for club in document.lineups.competitors
        for player in club.players
        if (position := position_named(player.position or "") or position_named(player.type or ""))
    ]
    return TeamSheet(path, players)
