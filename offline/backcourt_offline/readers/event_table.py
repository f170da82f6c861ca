"""The plain table of events."""

from collections.abc import Iterable
from typing import get_args

from backcourt_models.errors import InputError
from backcourt_models.records import EventKind, ScoutEvent
from backcourt_offline.readers import spellings
from backcourt_offline.readers.cells import Table, spelling_key
from backcourt_offline.readers.events import OUTCOMES, ScoutLog, clock_ms, flag, with_plain_clocks
from backcourt_offline.readers.header import Layout
from backcourt_offline.readers.squads import Mention

EVENTS = Layout(
    "events",
    {
        "t_ms": spellings.TIME,
        "kind": ("kind", "event", "event type", "type", "action", "ereignis", "aktion"),
        "team": (*spellings.TEAM, *spellings.TEAM_ID),
        "player": (*spellings.PLAYER, "shooter"),
        "name": spellings.NAME,
        "number": spellings.NUMBER,
        "outcome": ("outcome", "result", "shot outcome", "shot result", "ergebnis"),
        "seven_metre": ("seven_metre", "seven meter", "penalty", "7m", "siebenmeter"),
        "clock": ("clock", "match clock", "game clock", "spielzeit"),
        "clock_ms": ("clock_ms",),
        "missed": ("missed",),
        "scored": ("success", "goal", "is goal", "scored", "tor"),
        "period": ("period", "half", "halbzeit"),
        "id": ("id", "event id"),
        "deleted": ("deleted",),
        "match": spellings.MATCH,
    },
    marks=("t_ms", "kind"),
)
KINDS: dict[str, EventKind] = {kind: kind for kind in get_args(EventKind)}
PERIOD_MARKS = ("period_start", "period_end")
OTHER_WORDS = {
    "goal": "scored, tor, treffer",
    "saved": "save, shot saved, parade, gehalten",
    "blocked": "block, shot blocked, geblockt",
    "wide": "off target, shot off target, post, bar, vorbei, pfosten, latte",
    "missed": "miss, no goal, fehlwurf",
    "shot": "wurf, torwurf",
    "turnover": "technical fault, ballverlust, technischer fehler, fehlpass",
    "timeout": "team timeout, auszeit",
    "period_start": "half start, anpfiff",
    "period_end": "half end, abpfiff",
    "other": "pass, assist, foul, free throw, substitution, suspension, yellow card, red card, "
    "blue card, freiwurf, wechsel, zeitstrafe, gelbe karte, rote karte, blaue karte",
}
MEANINGS = {
    spelling_key(word): ours for ours, words in OTHER_WORDS.items() for word in words.split(",")
}
RESULTS = (*OUTCOMES, "missed")
WORDS = (*KINDS, *RESULTS, *PERIOD_MARKS)
CORRECTED = 0.3
"""No scout corrects a larger share of his rows, so an id that repeats more often is no event's."""
FEW_ROWS = 5
SHOTS_APART_MS = 1000
"""Only a rebound follows a shot sooner."""

Row = dict[str, str]


def read_event_table(table: Table) -> dict[str | None, ScoutLog]:
    """Read our own table of events, by match. Without that column, the one key is None."""
    logs: dict[str | None, ScoutLog] = {}
    rows = list(with_plain_clocks(table, "clock").texts(of_one="match"))
    deleted = set()
    for line, row in rows:
        with table.blaming(line):
            deleted |= {_name(row)} if "id" in row and flag(row, "deleted") else set()
    for t_ms, (line, row) in zip(table.times("t_ms"), rows, strict=True):
        with table.blaming(line):
            kind = _choice(row, "kind", WORDS)
            if not (kind in PERIOD_MARKS and _name(row) in deleted):
                _add_row(logs.setdefault(row.get("match"), ScoutLog(table.path)), t_ms, kind, row)
    for log in logs.values():
        _check(log, corrects="deleted" in table.columns)
    return logs


def is_scouted(table: Table) -> bool:
    """Whether a table of events may be a scout's, and not one of sprints or jumps, say."""
    kinds = {_meaning(str(kind), WORDS) for kind in table.rows["kind"].drop_nulls().unique()}
    return table.rows.is_empty() or bool(kinds - {None, "other"})


def _name(row: Row) -> tuple[str | None, str | None]:
    return row.get("match"), row.get("id")


def _add_row(log: ScoutLog, t_ms: int, kind: str | None, row: Row) -> None:
    if kind is None:
        raise InputError("kind is empty")
    if kind in PERIOD_MARKS:
        number = _choice(row, "period", map(str, range(1, 21)))
        log.whistles.append((t_ms, kind == "period_start", int(number) if number else None))
        return
    who = Mention(
        row.get("team", "").casefold() or None, *map(row.get, ("player", "name", "number"))
    )
    if who.team:
        log.clubs.setdefault(who.team, row["team"])
    shown = row.get("clock_ms", "")
    result = _result(kind, row)
    event = ScoutEvent(
        match="",
        id=row.get("id") or ":".join(filter(None, (str(t_ms), kind, *who))),
        t_ms=t_ms,
        kind=KINDS.get(kind, "shot"),
        outcome=OUTCOMES.get(result),
        missed=result == "missed" or flag(row, "missed"),
        seven_metre=flag(row, "seven_metre"),
        clock_ms=int(shown) if shown.isdecimal() else clock_ms(row.get("clock")),
        deleted=flag(row, "deleted"),
    )
    log.events.append((event, who))


def _result(kind: str, row: Row) -> str:
    """How a shot ended, if the row is one and says so."""
    if KINDS.get(kind, "shot") != "shot":
        return ""
    if kind == "shot" and "scored" in row:
        kind = "goal" if flag(row, "scored") else "missed"
    return _choice(row, "outcome", RESULTS) or kind


def _check(log: ScoutLog, *, corrects: bool) -> None:
    events = {event for event, _ in log.events}
    repeats = len(events) - len({event.id for event in events})
    if not corrects and len(events) >= FEW_ROWS and repeats > CORRECTED * len(events):
        raise InputError(
            f"{log.path}: {repeats} of {len(events)} events repeat an id, and would correct each "
            "other: remove the id column, or add a 'deleted' column if they are corrections"
        )
    shots = sorted({event.id: event.t_ms for event in events if event.kind == "shot"}.values())
    if len(shots) >= FEW_ROWS and shots[-1] - shots[0] < SHOTS_APART_MS * (len(shots) - 1):
        raise InputError(
            f"{log.path}: {len(shots)} shots within {shots[-1] - shots[0]} ms: if the times are "
            "seconds, call the column t_s"
        )


def _meaning(word: str, choices: Iterable[str]) -> str | None:
    key = spelling_key(word)
    return next((c for c in choices if key == spelling_key(c) or MEANINGS.get(key) == c), None)


def _choice(row: Row, column: str, choices: Iterable[str]) -> str | None:
    if column not in row:
        return None
    choices = tuple(choices)
    if choice := _meaning(row[column], choices):
        return choice
    raise InputError(f"{column} is {row[column][:40]!r}, not one of {', '.join(choices)}")
