"""Sportradar's JSON for one match: the timeline, and the line-ups."""

from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, field

from backcourt_models.errors import InputError
from backcourt_models.records import EventKind, Outcome, ScoutEvent
from backcourt_offline.readers.entries import json_bytes, json_head
from backcourt_offline.readers.events import OUTCOMES, ScoutLog, clock_ms, unix_ms
from backcourt_offline.readers.lineups import TeamSheet, position_named
from backcourt_offline.readers.squads import Mention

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
    "timeout": "timeout",
    "timeout_over": "timeout_over",
}
OPPONENT = {"home": "away", "away": "home"}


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
    return any(key in head for key in (b'"sport_event"', b'"timeline"', b'"lineups"'))


def read_sportradar(path: Path) -> tuple[ScoutLog | None, TeamSheet | None]:
    """Read the timeline and the line-ups, as far as the file has them."""
    content = json_bytes(path)
    try:
        document = msgspec.json.decode(content, type=_Document, strict=False)
        return _log(path, document), _sheet(path, document)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, InputError) as error:
        raise InputError(f"{path}: not readable as Sportradar's JSON: {error}") from None


def _log(path: Path, document: _Document) -> ScoutLog | None:
    if document.timeline is None:
        return None
    names = {club.qualifier: club.name for club in document.sport_event.competitors}
    log = ScoutLog(path, simulated=document.simulated)
    if names or any(entry.competitor for entry in document.timeline):
        log.clubs = {side: names.get(side) or side for side in OPPONENT}
    for index, entry in enumerate(document.timeline):
        t_ms = unix_ms(entry.time)
        if entry.type in ("period_start", "break_start", "match_ended"):
            starts = entry.type == "period_start"
            log.whistles.append((t_ms, starts, entry.period if starts else None))
            continue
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
    return log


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
