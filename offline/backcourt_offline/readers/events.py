"""A scout's log in the scout's own terms, the plain table of events, and its fit to a match."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

import polars as pl
from msgspec.structs import replace

from backcourt_models.arrays import Ints
from backcourt_models.errors import InputError
from backcourt_models.records import EventKind, Outcome, Period, ScoutEvent
from backcourt_offline.readers.lineups import TeamSheet
from backcourt_offline.readers.squads import Mention, Squads
from backcourt_offline.readers.table import Layout, Table, spelling_key

DETAILS = ("team", "player", "outcome", "seven_metre", "clock", "period", "id", "deleted", "match")
EVENTS = Layout(
    "events",
    {"t_ms": ("t_ms",), "kind": ("kind", "event")} | {column: (column,) for column in DETAILS},
    marks=("t_ms", "kind"),
)
KINDS: dict[str, EventKind] = {kind: kind for kind in get_args(EventKind)}
OUTCOMES: dict[str, Outcome] = {outcome: outcome for outcome in get_args(Outcome)}
FLAGS = dict.fromkeys(("yes", "true", "1", "x", "ja", "wahr"), True) | dict.fromkeys(
    ("no", "false", "0", "nein", "falsch"), False
)
SLACK_MS = 120_000
"""How far outside the positions a scout may still be on their clock; the worst seen is 33 s."""
HOUR_MS = 3_600_000
UNIX_MS = range(10**11, 10**13)
"""Times that are taken for Unix time: 1973 to 2286."""


@dataclass
class ScoutLog:
    """What a scout logged of one match. Teams and players are still the scout's."""

    path: Path
    clubs: dict[str, str] = field(default_factory=dict)
    """The name behind each team's label. The label `home` is the home team."""
    events: list[tuple[ScoutEvent, Mention]] = field(default_factory=list)
    whistles: list[tuple[int, bool, int | None]] = field(default_factory=list)
    """The time of a period's start or end, whether it is a start, and its number if given."""
    simulated: bool = False
    people: list[Mention] = field(default_factory=list)
    """The squads, where the log begins with them."""
    sheet: TeamSheet | None = None
    """Their positions."""

    def periods(self, match: str) -> list[Period]:
        """Number the periods. A start or an end that was logged twice counts once."""
        periods: list[Period] = []
        number = 0
        for t_ms, starts, given in sorted(set(self.whistles), key=lambda whistle: whistle[:2]):
            running = not periods or periods[-1].phase == "start"
            repeated = running and given == number if starts else not running
            if not repeated:
                number = max(given or 1, number + starts)
                period = Period(match=match, t_ms=t_ms, number=number, phase="start", by_scout=True)
                periods.append(period if starts else replace(period, phase="end"))
        return periods

    def sides(self, squads: Squads) -> dict[str, str]:
        """Say which team of the positions each label is."""
        return squads.pair(self.clubs, [*self.people, *(who for _, who in self.events)])

    def translated(self, match: str, squads: Squads, sides: Mapping[str, str]) -> list[ScoutEvent]:
        """Return the events in the positions' ids. A player whom nobody tracked is left out."""
        events = []
        for event, who in dict.fromkeys(self.events):
            team = sides.get(who.team or "")
            player = squads.find(who._replace(team=team))
            if player:
                event = replace(event, player=player.id)
            events.append(replace(event, match=match, team=player.team if player else team))
        return events

    def check_clock(self, t_ms: Ints) -> None:
        """Raise InputError unless the log is on the clock of these frames."""
        firsts = {event.id: event.t_ms for event, _ in reversed(self.events)}  # not corrections
        times = [*firsts.values(), *(t for t, _, _ in self.whistles)]
        if not times:
            return
        first, last = min(times), max(times)
        low, high = int(t_ms[0]) - SLACK_MS, int(t_ms[-1]) + SLACK_MS
        overlap = min(last, high) - max(first, low)
        # A match outlasts an hour, so one in the wrong time zone still overlaps itself.
        wrong_zone = HOUR_MS < last - first > overlap / 0.75 and any(
            low <= first + shift and last + shift <= high for shift in (-HOUR_MS, HOUR_MS)
        )
        if overlap < 0 or wrong_zone:
            raise InputError(
                f"the events run from {_moment(first)} to {_moment(last)}, but the positions "
                f"from {_moment(int(t_ms[0]))} to {_moment(int(t_ms[-1]))}: they are of another "
                "match, clock or time zone"
            )


def read_event_table(table: Table) -> dict[str | None, ScoutLog]:
    """Read our own table of events, by match. Without that column, the one key is None."""
    logs: dict[str | None, ScoutLog] = {}
    rows = list(with_plain_clocks(table, "clock").texts())
    deleted = {_name(r) for _, r in rows if "id" in r and FLAGS.get(r.get("deleted", "").lower())}
    for t_ms, (line, row) in zip(table.times("t_ms"), rows, strict=True):
        if row.get("kind", "").lower().startswith("period") and _name(row) in deleted:
            continue
        with table.blaming(line):
            _add_row(logs.setdefault(row.get("match"), ScoutLog(table.path)), t_ms, row)
    return logs


def flag(row: dict[str, str], column: str) -> bool:
    """Read a yes or no, where empty is no. Raises InputError for anything else."""
    return FLAGS[_choice(row, column, FLAGS) or "no"]


def unix_ms(moment: datetime) -> int:
    """A vendor's time, which is UTC unless it says otherwise."""
    return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)


def clock_ms(text: str | None) -> int | None:
    """Read a match clock such as 41:07. Raises InputError for anything else."""
    if not text:
        return None
    parts = re.fullmatch(r"(\d{1,3}):(\d\d?)(?:[.,]\d+)?", text)
    if parts is None:
        raise InputError(f"the match clock is {text[:40]!r}, not minutes and seconds as in 41:07")
    return (int(parts[1]) * 60 + int(parts[2])) * 1000


def with_plain_clocks(table: Table, column: str) -> Table:
    """Undo what a spreadsheet does to a column of match clocks.

    It takes 41:07 for hours and minutes and keeps it as 41:07:00, or as 17:07 on the day after
    its calendar begins. If any value has seconds, the column really is 00:41:07.
    """
    if column not in table.columns:
        return table
    cells = table.rows[column].cast(pl.String).str.strip_chars()
    pattern = r"^(?:1899-12-31 |1900-01-0(\d) )?(\d{1,3}):(\d\d):(\d\d)(?:\.\d+)?$"
    days, hours, minutes, seconds = cells.str.extract_groups(pattern).struct.unnest().cast(pl.Int64)
    hours += 24 * days.fill_null(0)
    if seconds.sum():
        hours, minutes = 60 * hours + minutes, seconds
    plain = (hours.cast(pl.String) + ":" + minutes.cast(pl.String)).fill_null(cells)
    return Table(table.path, table.rows.with_columns(plain.alias(column)), None, table.row_name)


def _name(row: dict[str, str]) -> tuple[str | None, str | None]:
    return row.get("match"), row.get("id")


def _add_row(log: ScoutLog, t_ms: int, row: dict[str, str]) -> None:
    kind = _choice(row, "kind", [*KINDS, *OUTCOMES, "period_start", "period_end"])
    if kind is None:
        raise InputError("kind is empty")
    if kind.startswith("period"):
        number = _choice(row, "period", map(str, range(1, 21)))
        log.whistles.append((t_ms, kind == "period_start", int(number) if number else None))
        return
    who = Mention(row.get("team", "").casefold() or None, row.get("player"))
    if who.team:
        log.clubs.setdefault(who.team, row["team"])
    event = ScoutEvent(
        match="",
        id=row.get("id") or ":".join(map(str, filter(None, (str(t_ms), kind, *who)))),
        t_ms=t_ms,
        kind=KINDS.get(kind, "shot"),
        outcome=OUTCOMES.get(_choice(row, "outcome", OUTCOMES) or kind),
        seven_metre=flag(row, "seven_metre"),
        clock_ms=clock_ms(row.get("clock")),
        deleted=flag(row, "deleted"),
    )
    log.events.append((event, who))


def _choice(row: dict[str, str], column: str, choices: Iterable[str]) -> str | None:
    if column not in row:
        return None
    by_key = {spelling_key(choice): choice for choice in choices}
    if choice := by_key.get(spelling_key(row[column])):
        return choice
    raise InputError(f"{column} is {row[column][:40]!r}, not one of {', '.join(by_key.values())}")


def _moment(t_ms: int) -> str:
    if t_ms in UNIX_MS:
        return f"{datetime.fromtimestamp(t_ms / 1000, UTC):%Y-%m-%d %H:%M:%S} UTC"
    return f"{t_ms} ms"
