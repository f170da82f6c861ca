"""A scout's log in the scout's own terms, the plain table of events, and its fit to a match."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from backcourt_models.arrays import Ints
from backcourt_models.errors import InputError
from backcourt_models.records import EventKind, Outcome, Period, ScoutEvent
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
        return squads.pair(self.clubs, (who for _, who in self.events))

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
        times = [event.t_ms for event, _ in self.events] + [t for t, _, _ in self.whistles]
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
    for t_ms, (line, row) in zip(table.times("t_ms"), table.texts(), strict=True):
        try:
            _add_row(logs.setdefault(row.get("match"), ScoutLog(table.path)), t_ms, row)
        except InputError as error:
            raise table.error(line, str(error)) from None
    return logs


def clock_ms(text: str | None) -> int | None:
    """Read a match clock such as 41:07. Raises InputError for anything else."""
    if not text:
        return None
    minutes, _, seconds = text.partition(":")
    if not (minutes.isdecimal() and seconds.isdecimal() and len(text) <= 6):
        raise InputError(f"the match clock is {text[:40]!r}, not minutes and seconds as in 41:07")
    return (int(minutes) * 60 + int(seconds)) * 1000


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
        seven_metre=FLAGS[_choice(row, "seven_metre", FLAGS) or "no"],
        clock_ms=clock_ms(row.get("clock")),
        deleted=FLAGS[_choice(row, "deleted", FLAGS) or "no"],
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
    if 10**11 < t_ms < 10**13:  # Unix time, from 1973 to 2286
        return f"{datetime.fromtimestamp(t_ms / 1000, UTC):%Y-%m-%d %H:%M:%S} UTC"
    return f"{t_ms} ms"
