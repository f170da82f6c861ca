"""The plain table of events."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import get_args

import polars as pl

from backcourt_models.errors import InputError
from backcourt_models.records import EventKind, ScoutEvent
from backcourt_stream.sources.events.match_clock import (
    CLOCK,
    OVERLAP_MS,
    clock_ms,
    clock_shifts,
    played_before,
    with_plain_clocks,
)
from backcourt_stream.sources.events.saves import credit_to_shooters
from backcourt_stream.sources.events.scout_log import OUTCOMES, SLACK_MS, ScoutLog, flag
from backcourt_stream.sources.positions.squads import Mention
from backcourt_stream.sources.tables import spellings
from backcourt_stream.sources.tables.cells import Table, spelling_key
from backcourt_stream.sources.tables.header import Layout

CLOCKS = ("clock", "match clock", "game clock", "spielzeit")
EVENTS = Layout(
    "events",
    {
        "t_ms": (*spellings.TIME, "clock_ms", *CLOCKS),  # a score sheet has no other time
        "kind": ("kind", "event", "event type", "type", "action", "ereignis", "aktion"),
        "team": (*spellings.TEAM, *spellings.TEAM_ID),
        "player": (*spellings.PLAYER, "shooter"),
        "name": spellings.NAME,
        "number": spellings.NUMBER,
        "outcome": ("outcome", "result", "shot outcome", "shot result", "ergebnis"),
        "seven_metre": ("seven_metre", "seven meter", "penalty", "7m", "siebenmeter"),
        "clock": CLOCKS,
        "keeper": ("keeper", "goalkeeper", "torwart", "torhüter"),
        "clock_ms": ("clock_ms",),
        "missed": ("missed",),
        "scored": ("success", "goal", "is goal", "scored", "tor"),
        "period": ("period", "half", "halbzeit"),
        "id": ("id", "event id"),
        "deleted": ("deleted",),
        "match": spellings.MATCH,
    },
    required=("t_ms", "kind"),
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
    "suspension": "zeitstrafe, hinausstellung, 2 min strafe, 2 min, 2 minutes, two minutes",
    "disqualification": "red card, blue card, red, blue, rote karte, blaue karte, rot, blau, "
    "disqualifikation, disqualifikation mit bericht, disqualifikation ohne bericht",
    "timeout": "team timeout, auszeit",
    "period_start": "half start, anpfiff",
    "period_end": "half end, abpfiff",
    "other": "pass, assist, foul, free throw, substitution, yellow card, freiwurf, wechsel, "
    "yellow, gelbe karte, gelb, verwarnung",
}
MEANINGS = {
    spelling_key(word): ours for ours, words in OTHER_WORDS.items() for word in words.split(",")
}
RESULTS = (*OUTCOMES, "missed")
WORDS = (*KINDS, *RESULTS, *PERIOD_MARKS)
CORRECTED = 0.3
"""No scout corrects a larger share of his rows, so an id that repeats more often is no event's."""
FEW_ROWS = 5
COUNTED_AGAIN = 3
"""If so many of the first ids return in a row, at other times, the count has begun again."""
TIME_OF_DAY = r"^(1899-12-31 )?\d\d?:\d\d(:\d\d)?$"
"""A workbook keeps a time without a date on the day before its calendar begins."""
SHOTS_APART_MS = 1000
"""Only a rebound follows a shot sooner."""
PERIOD = re.compile(
    r"(?:h|hz|half|halbzeit|p|period)?(1?\d)(?:st|nd|rd|th)?(?:h|hz|half|halbzeit)?"
)

Row = dict[str, str]


def read_event_table(table: Table) -> dict[str | None, ScoutLog]:
    """Read our own table of events, by match. Without that column, the one key is None."""
    logs: dict[str | None, ScoutLog] = {}
    table, clock_only = _with_clock(table)
    rows = list(table.texts(of_one="match"))
    deleted, words = set(), defaultdict[str | None, dict[str, str]](dict)
    for line, row in rows:
        with table.blaming(line):
            deleted |= {_name(row)} if "id" in row and flag(row, "deleted") else set()
    times = _clock_times(table, rows) if clock_only else table.times("t_ms").to_list()
    for t_ms, (line, row) in zip(times, rows, strict=True):
        with table.blaming(line):
            kind = _choice(row, "kind", WORDS)
            if t_ms is not None and not (kind in PERIOD_MARKS and _name(row) in deleted):
                log = logs.setdefault(row.get("match"), ScoutLog(table.path, clock_only=clock_only))
                _add_row(log, t_ms, kind, row)
                if kind not in PERIOD_MARKS:
                    words[row.get("match")][log.events[-1][0].id] = spelling_key(row["kind"])
    for match, log in logs.items():
        _check(log, corrects="deleted" in table.columns)
        credit_to_shooters(log, words[match])
    return logs


def is_scouted(table: Table) -> bool:
    """Whether a table of events may be a scout's, and not one of sprints or jumps, say."""
    kinds = {_meaning(str(kind), WORDS) for kind in table.rows["kind"].drop_nulls().unique()}
    return table.rows.is_empty() or bool(kinds - {None, "other", "suspension"})


def _with_clock(table: Table) -> tuple[Table, bool]:
    """Return the table with a plain `clock`, and whether that is its only time."""
    cells = table.rows["t_ms"].cast(pl.String).str.strip_chars().replace("", None).drop_nulls()
    has_clock = bool({"clock", "clock_ms"} & {*table.columns})
    is_clock = table.titles.get("t_ms") in {table.titles.get(c, "") for c in ("clock", "clock_ms")}
    if not has_clock and len(cells) and cells.str.contains(f"^{CLOCK}$").all():
        table = dataclasses.replace(table, rows=table.rows.with_columns(clock=pl.col("t_ms")))
        is_clock = True
    # An official match report has the time of day beside the clock, without a date or a zone.
    is_clock |= has_clock and cells.str.contains(TIME_OF_DAY).all()
    return with_plain_clocks(table, "clock"), is_clock


def _clock_times(table: Table, rows: list[tuple[int, Row]]) -> list[int | None]:
    """Return each row's clock from the first throw-off, and enter its period in the row.

    A period's start or end may have no clock, and then gets None.
    """
    shown, matches = dict[int, int](), defaultdict(list)
    for line, row in rows:
        with table.blaming(line):
            matches[row.get("match")].append((line, row))
            _period(row, required=True)
            if (shown_ms := _shown_ms(row)) is not None:
                shown[line] = shown_ms
            elif _choice(row, "kind", WORDS) not in PERIOD_MARKS:
                raise InputError("the match clock is empty, and there is no other time")
    times = {}
    for own in matches.values():
        periods = _periods(own, shown)
        if _counts_down([(periods[line], shown[line]) for line, _ in own if line in shown]):
            raise InputError(f"{table.path}: the match clock counts down: write the time played")
        shifts = clock_shifts((periods[line], shown[line]) for line, _ in own if line in shown)
        for line, row in own:
            row["period"] = str(periods[line])
            if line in shown:
                times[line] = shown[line] + shifts[periods[line]]
    return [times.get(line) for line, _ in rows]


def _periods(rows: list[tuple[int, Row]], shown: dict[int, int]) -> dict[int, int]:
    """Each line's period: the last one named, else by the starts logged, else by the clock."""
    named = {line: number for line, row in rows if (number := _period(row))}
    if not named and _mostly_falls([shown[line] for line, _ in rows if line in shown]):
        rows = rows[::-1]  # a ticker lists the newest first
    lines = [line for line, _ in rows if line in shown]
    starts = [line for line, row in rows if _meaning(row.get("kind", ""), ["period_start"])]
    if not named and len(starts) > 1:
        named = {line: number for number, line in enumerate(starts, start=1)}
    if not named:
        if max((shown[line] for line in lines), default=0) > played_before(2) + OVERLAP_MS:
            return {line: 1 + (shown.get(line, 0) > played_before(2)) for line, _ in rows}
        falls = [b for a, b in pairwise(lines) if shown[b] < shown[a] / 2 - OVERLAP_MS]
        named = {falls[0]: 2} if len(falls) == 1 else {}
    periods, number = {}, 1
    for line, _ in rows:
        periods[line] = number = named.get(line, number)
    return periods


def _counts_down(readings: list[tuple[int, int]]) -> bool:
    """Whether the clock falls from row to row although the periods rise."""
    periods, clocks = [period for period, _ in readings], [shown for _, shown in readings]
    return len(set(periods)) > 1 and periods == sorted(periods) and _mostly_falls(clocks)


def _mostly_falls(clocks: list[int]) -> bool:
    """Whether at least three steps in four lead back in time."""
    falls = [later < earlier for earlier, later in pairwise(clocks) if later != earlier]
    return len(falls) >= FEW_ROWS and 4 * sum(falls) >= 3 * len(falls)


def _period(row: Row, *, required: bool = False) -> int | None:
    """The period that a row names. Other words there are an error only if it is `required`."""
    parts = PERIOD.fullmatch(spelling_key(row.get("period", "")))
    if number := int(parts[1]) if parts else None:
        return number
    if required and "period" in row:
        raise InputError(f"period is {row['period'][:40]!r}, not a number such as 1 or 2")
    return None


def _shown_ms(row: Row) -> int | None:
    shown = row.get("clock_ms", "")
    return int(shown) if shown.isdecimal() else clock_ms(row.get("clock"))


def _name(row: Row) -> tuple[str | None, str | None]:
    return row.get("match"), row.get("id")


def _add_row(log: ScoutLog, t_ms: int, kind: str | None, row: Row) -> None:
    if kind is None:
        raise InputError("kind is empty")
    if kind in PERIOD_MARKS:
        log.whistles.append((t_ms, kind == "period_start", _period(row, required=True)))
        return
    who = Mention(
        row.get("team", "").casefold() or None, *map(row.get, ("player", "name", "number"))
    )
    if who.team:
        log.clubs.setdefault(who.team, row["team"])
    result = _result(kind, row)
    # A standing clock shows one time for several shots, which only their results tell apart.
    name = (str(t_ms), kind, *who, result if log.clock_only else "")
    event = ScoutEvent(
        match="",
        id=row.get("id") or ":".join(filter(None, name)),
        t_ms=t_ms,
        kind=KINDS.get(kind, "shot"),
        outcome=OUTCOMES.get(result),
        missed=result == "missed" or flag(row, "missed"),
        seven_metre=flag(row, "seven_metre"),
        clock_ms=t_ms if log.clock_only else _shown_ms(row),
        period=_period(row),
        keeper=row.get("keeper"),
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
    if _counts_again([event for event, _ in log.events]):
        raise InputError(
            f"{log.path}: the ids begin again at {log.events[0][0].id[:40]!r}, so later events "
            "would correct earlier ones: remove the id column, or give each half its own file"
        )
    shots = sorted({event.id: event.t_ms for event in events if event.kind == "shot"}.values())
    if len(shots) >= FEW_ROWS and shots[-1] - shots[0] < SHOTS_APART_MS * (len(shots) - 1):
        raise InputError(
            f"{log.path}: {len(shots)} shots within {shots[-1] - shots[0]} ms: if the times are "
            "seconds, call the column t_s"
        )


def _counts_again(events: list[ScoutEvent]) -> bool:
    first = events[:COUNTED_AGAIN]
    return any(
        all(
            new.id == old.id and abs(new.t_ms - old.t_ms) > SLACK_MS and not new.deleted
            for old, new in zip(first, events[row:], strict=False)
        )
        for row in range(COUNTED_AGAIN, len(events) + 1 - COUNTED_AGAIN)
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
