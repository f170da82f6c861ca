"""A scout's log in the scout's own terms, and its fit to a match."""

import dataclasses
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import get_args

import polars as pl
from msgspec.structs import replace

from backcourt_models.arrays import Ints
from backcourt_models.errors import InputError
from backcourt_models.records import Outcome, Period, ScoutEvent
from backcourt_offline.readers.cells import LATEST_MS, UNIX_MS, Table, spelling_key
from backcourt_offline.readers.lineups import TeamSheet
from backcourt_offline.readers.squads import Mention, Squads

OUTCOMES: dict[str, Outcome] = {outcome: outcome for outcome in get_args(Outcome)}
FLAGS = dict.fromkeys(("yes", "true", "1", "x", "ja", "wahr"), True) | dict.fromkeys(
    ("no", "false", "0", "nein", "falsch"), False
)
SLACK_MS = 120_000
"""How far outside the positions a scout may still be on their clock; the worst seen is 33 s."""
HOUR_MS = 3_600_000
PLAY_SHOTS = 3
"""So many shots outside every period are no late entries: the scout forgot to start one."""
ATTACK_MS = 60_000
"""Such a period is taken to start this long before its first shot."""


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
        number, whistles = 0, {*self.whistles, *self._forgotten_starts()}
        for t_ms, starts, given in sorted(whistles, key=lambda whistle: whistle[:2]):
            running = not periods or periods[-1].phase == "start"
            repeated = running and given == number if starts else not running
            if not repeated:
                number = max(given or 1, number + starts)
                period = Period(match=match, t_ms=t_ms, number=number, phase="start", by_scout=True)
                periods.append(period if starts else replace(period, phase="end"))
        return periods

    def _forgotten_starts(self) -> Iterator[tuple[int, bool, None]]:
        """A start before shots that precede every whistle, or follow an end and no other start."""
        marks = sorted({(t_ms, starts) for t_ms, starts, _ in self.whistles})
        shots = [event.t_ms for event in self._first_entries() if event.kind == "shot"]
        if not marks:
            return
        early = [t_ms for t_ms in shots if t_ms < marks[0][0]]
        if len(early) >= PLAY_SHOTS and any(starts for _, starts in marks):
            yield min(early) - ATTACK_MS, True, None
        for (t_ms, starts), (next_ms, restarts) in pairwise([*marks, (LATEST_MS, False)]):
            within = [shot for shot in shots if t_ms < shot < next_ms]
            if not (starts or restarts) and len(within) >= PLAY_SHOTS:
                yield max(min(within) - ATTACK_MS, t_ms), True, None

    def _first_entries(self) -> list[ScoutEvent]:
        """The events without their corrections, whose times say nothing of the play."""
        return list({event.id: event for event, _ in reversed(self.events)}.values())

    def span(self) -> tuple[int, int] | None:
        """The first time and the last, if anything is logged."""
        times = [*(e.t_ms for e in self._first_entries()), *(t for t, _, _ in self.whistles)]
        return (min(times), max(times)) if times else None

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
        if (span := self.span()) is None:
            return
        first, last = span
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


def joined(parts: Sequence[ScoutLog]) -> ScoutLog:
    """Join the logs of a match's halves. Raises InputError unless they follow each other."""
    if len(parts) == 1:
        return parts[0]
    spans = sorted(span for part in parts if (span := part.span()))
    if any(not 0 <= later[0] - earlier[1] < HOUR_MS for earlier, later in pairwise(spans)):
        names = " and ".join(part.path.name for part in parts)
        raise InputError(f"{parts[0].path.parent}: {names} each hold events: choose with --events")
    log = ScoutLog(parts[0].path, simulated=any(part.simulated for part in parts))
    for number, part in enumerate(parts, start=1):
        log.clubs |= part.clubs
        log.events += [
            (replace(event, id=f"{number}:{event.id}"), who) for event, who in part.events
        ]
        log.whistles += part.whistles
        log.people += part.people
        log.sheet = log.sheet if log.sheet and log.sheet.players else part.sheet
    return log


def flag(row: dict[str, str], column: str) -> bool:
    """Read a yes or no, where empty is no. Raises InputError for anything else."""
    if (meant := FLAGS.get(spelling_key(row.get(column, "no")))) is None:
        raise InputError(f"{column} is {row[column][:40]!r}, not one of {', '.join(FLAGS)}")
    return meant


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
    return dataclasses.replace(table, rows=table.rows.with_columns(plain.alias(column)))


def _moment(t_ms: int) -> str:
    if t_ms in UNIX_MS:
        return f"{datetime.fromtimestamp(t_ms / 1000, UTC):%Y-%m-%d %H:%M:%S} UTC"
    return f"{t_ms} ms"
