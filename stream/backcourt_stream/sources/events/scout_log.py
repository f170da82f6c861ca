"""A scout's log in the scout's own terms, and its fit to a match."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from backcourt_models.arrays import Ints
from backcourt_models.errors import InputError
from backcourt_models.records import UNIX_MS, Outcome, Period, ScoutEvent
from backcourt_stream.sources.events.lineups import TeamSheet
from backcourt_stream.sources.events.match_clock import played_before
from backcourt_stream.sources.positions.squads import Mention, Squads
from backcourt_stream.sources.tables.cells import LATEST_MS, spelling_key

OUTCOMES: dict[str, Outcome] = {outcome: outcome for outcome in get_args(Outcome)}
FLAGS = dict.fromkeys(("yes", "true", "1", "x", "ja", "wahr"), True) | dict.fromkeys(
    ("no", "false", "0", "nein", "falsch"), False
)
SLACK_MS = 120_000
"""How far outside the positions a scout may still be on their clock; the worst seen is 41 s."""
HOUR_MS = 3_600_000
MAX_ZONE_HOURS = 14
STRAY_MS = 1_800_000
"""No break in a match is this long, so an entry farther from the rest was not made during it."""
BACK_FILLED_MS = 1500
"""Times that keep this close to the match clock through a stoppage were computed from it."""
UNSTOPPED_SHOTS = 10
"""No match has this many shots without the clock being stopped."""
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
    clock_only: bool = False
    """Whether the times are only the match clock. Every event then has a period and a clock."""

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
        events, people = [], {who.id: who for who in self.people}
        for event, who in dict.fromkeys(self.events):
            team = sides.get(who.team or "")
            player = squads.find(who._replace(team=team))
            if player:
                event = replace(event, player=player.id)
            if event.keeper:
                named = people.get(event.keeper, Mention(None, event.keeper))
                others = (t for t in (*sides.values(), *squads.teams) if team not in (None, t))
                defenders = sides.get(named.team or "") or next(others, None)
                keeper = squads.find(named._replace(team=defenders))
                event = replace(event, keeper=keeper.id if keeper else None)
            events.append(replace(event, match=match, team=player.team if player else team))
        return events

    def standing(self) -> list[tuple[ScoutEvent, Mention]]:
        """The last version of each event that was not deleted."""
        latest = {event.id: (event, who) for event, who in self.events}
        return [(event, who) for event, who in latest.values() if not event.deleted]

    def by_match_clock(self) -> ScoutLog | None:
        """The log on the match clock, if its times say no more than that clock does.

        That is so if it has no times, or if they were filled in afterwards as the throw-off plus
        the clock. Real times fall behind the clock at every stoppage.
        """
        events = [(e, who) for e, who in self.standing() if e.clock_ms is not None]
        if self.clock_only:
            return dataclasses.replace(self, events=events)
        timed = [event for event in self._first_entries() if event.clock_ms is not None]
        offsets = defaultdict(list)
        for event in timed:
            offsets[event.period].append(event.t_ms - (event.clock_ms or 0))
        shots = [event.t_ms for event in timed if event.kind == "shot"]
        timeouts = [event.t_ms for event in timed if event.kind == "timeout"]
        stood = len(shots) >= UNSTOPPED_SHOTS or (shots and timeouts and min(timeouts) < max(shots))
        if not stood or any(max(own) - min(own) >= BACK_FILLED_MS for own in offsets.values()):
            return None
        whistles = [
            (t_ms - min(offsets[number]), starts, number)
            for t_ms, starts, number in self.whistles
            if number and number in offsets
        ]
        events = [
            (replace(e, period=e.period or 1 + ((e.clock_ms or 0) > played_before(2))), who)
            for e, who in events
        ]
        return dataclasses.replace(self, events=events, whistles=list(whistles), clock_only=True)

    def check_clock(self, t_ms: Ints) -> None:
        """Raise InputError unless the log is on the clock of these frames."""
        if self.clock_only:
            raise InputError("events with only the match clock are read once the match is over")
        if (times := self._times_of_play()) and not self.fits_clock(t_ms):
            raise InputError(
                f"the events run from {_moment(times[0])} to {_moment(times[-1])}, but the "
                f"positions from {_moment(int(t_ms[0]))} to {_moment(int(t_ms[-1]))}: they are of "
                "another match, clock or time zone"
            )

    def fits_clock(self, t_ms: Ints) -> bool:
        """Whether the play overlaps these frames, and not only by an error of time zone."""
        if not (times := self._times_of_play()):
            return False
        first, last = times[0], times[-1]
        low, high = int(t_ms[0]) - SLACK_MS, int(t_ms[-1]) + SLACK_MS

        def overlap(hours: int) -> int:
            return min(last + hours * HOUR_MS, high) - max(first + hours * HOUR_MS, low)

        # A match outlasts an hour, and with its warm-up two, so a wrong zone can still overlap.
        moved = max(map(overlap, range(-MAX_ZONE_HOURS, MAX_ZONE_HOURS + 1)))
        length = last - first
        wrong_zone = length > HOUR_MS and overlap(0) < 0.75 * length and moved > 0.95 * length
        return overlap(0) >= 0 and not wrong_zone

    def _times_of_play(self) -> list[int]:
        """The times of the shots and whistles in order, without strays that lie far from most."""
        events = self._first_entries()
        times = [e.t_ms for e in events if e.kind == "shot"] + [t for t, _, _ in self.whistles]
        runs: list[list[int]] = []
        for t_ms in sorted(times or [event.t_ms for event in events]):
            if not runs or t_ms - runs[-1][-1] > STRAY_MS:
                runs.append([])
            runs[-1].append(t_ms)
        longest = max(runs, key=len, default=[])
        return longest if 2 * len(longest) > len(times) else sorted(times)


def joined(parts: Sequence[ScoutLog]) -> ScoutLog:
    """Join the logs of a match's halves. Raises InputError unless they follow each other."""
    if len(parts) == 1:
        return parts[0]
    spans = sorted(span for part in parts if (span := part.span()))
    gaps = [later[0] - earlier[1] for earlier, later in pairwise(spans)]
    if len({part.clock_only for part in parts}) > 1 or not all(0 <= gap < HOUR_MS for gap in gaps):
        names = " and ".join(part.path.name for part in parts)
        raise InputError(f"{parts[0].path.parent}: {names} each hold events: choose with --events")
    log = ScoutLog(parts[0].path, simulated=any(part.simulated for part in parts))
    log.clock_only = parts[0].clock_only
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


def _moment(t_ms: int) -> str:
    if t_ms in UNIX_MS:
        return f"{datetime.fromtimestamp(t_ms / 1000, UTC):%Y-%m-%d %H:%M:%S} UTC"
    return f"{t_ms} ms"
