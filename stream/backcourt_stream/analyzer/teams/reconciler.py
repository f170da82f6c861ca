"""Merge the scout's team events with the tracking's, and keep clients in step with the result.

A scout knows a suspension or a time-out better, and the tracking knows the keeper better.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from operator import attrgetter

from msgspec.structs import replace

from backcourt_models.messages import (
    DefenceChange,
    KeeperChange,
    Message,
    Retraction,
    Suspension,
    TeamEvent,
    TimeOut,
)
from backcourt_models.records import SCOUT_LAG_MS
from backcourt_stream.analyzer.scout.repeats import NEIGHBOURS, REPEAT_MS
from backcourt_stream.analyzer.scout.scoreboard import Scoreboard
from backcourt_stream.analyzer.teams.scouted import ScoutedTeams
from backcourt_stream.analyzer.teams.tracked import TrackedTeams
from backcourt_stream.analyzer.tracking.ring_buffers import NEVER

type _Interval = Suspension | TimeOut


@dataclass
class TeamReconciler:
    """Holds both sources' events. Clients get other ids, which last when a source changes."""

    scouted: ScoutedTeams = field(default_factory=ScoutedTeams)
    tracked: TrackedTeams = field(default_factory=TrackedTeams)
    look_ms: int = NEVER + 1
    """When the tracking is next looked at."""
    sources: list[Sequence[TeamEvent]] = field(default_factory=list)
    """Both sources' events at the last merge, in groups."""
    scouted_ms: int | None = None
    """The time of the scout's latest event at the last merge."""
    shown: list[tuple[TeamEvent, TeamEvent]] = field(default_factory=list)
    """Each merged event, and the same as clients have it, with its id and revision."""
    issued: int = 0

    @property
    def time_outs(self) -> list[TimeOut]:
        """Those that clients have."""
        return [event for event, _ in self.shown if isinstance(event, TimeOut)]

    def publish(
        self, now_ms: int, board: Scoreboard, *, after_event: bool = False
    ) -> list[Message]:
        """The new messages, revisions and retractions that bring clients up to date."""
        self.scouted.end_due(now_ms, board)
        sources = [list(self.scouted.entries.values()), *self.tracked.events()]
        if sources == self.sources and not (after_event and self._may_be_refuted()):
            return []
        self.scouted_ms = self.scouted.latest_ms
        self.sources, stale = sources, dict(self.shown)
        events = sorted(chain(*sources), key=attrgetter("t_ms"))
        merged = list(_merged(events, self.scouted.latest_ms))
        self.shown = [(event, stale.pop(event)) for event in merged if event in stale]
        kept, messages = dict(self.shown), list[Message]()
        for event in (event for event in merged if event not in kept):
            alike = [old for old in stale if (type(old), old.team) == (type(event), event.team)]
            old = min(alike, key=lambda old: abs(old.t_ms - event.t_ms), default=None)
            if old and abs(old.t_ms - event.t_ms) < SCOUT_LAG_MS:
                had = stale.pop(old)
                sent = replace(event, id=had.id, revision=had.revision + 1)
            else:
                self.issued += 1
                kind = event.__struct_config__.tag
                sent = replace(event, id=f"{event.match}:{kind}:{self.issued}")
            self.shown.append((event, sent))
            messages.append(sent)
        return [*(Retraction.after(sent, now_ms) for sent in stale.values()), *messages]

    def _may_be_refuted(self) -> bool:
        """Whether a new scouted event may refute a tracked suspension or time-out."""
        since_ms = (self.scouted_ms or NEVER) - SCOUT_LAG_MS
        groups = (group for group in self.tracked.events() if group)
        spans = (group for group in groups if isinstance(group[0], Suspension | TimeOut))
        return any(each.t_ms > since_ms for each in chain(*spans))


def _merged(events: Sequence[TeamEvent], scouted_ms: int | None) -> Iterator[TeamEvent]:
    for kind in Suspension, TimeOut:
        yield from _intervals([each for each in events if isinstance(each, kind)], scouted_ms or 0)
    yield from _keepers([event for event in events if isinstance(event, KeeperChange)])
    yield from (event for event in events if isinstance(event, DefenceChange))


def _intervals(events: Sequence[_Interval], scouted_ms: int) -> Iterator[_Interval]:
    """Yield the scout's suspensions or time-outs without repeats, and then the tracking's.

    A scout who logs this kind refutes a tracked one by logging later events and not it.
    """
    logged: list[_Interval] = []
    for event in (event for event in events if event.source == "scout"):
        first = next((each for each in logged[-NEIGHBOURS:] if _repeats(event, each)), None)
        if first is None:
            logged.append(event)
        elif isinstance(event, Suspension) and event.disqualified:
            logged[logged.index(first)] = replace(first, disqualified=True)
    tracked = [event for event in events if event.source == "tracking"]
    for event in logged:
        # The tracking may mistake whose time-out it is, but not whose player is missing.
        rivals = (each for each in tracked if isinstance(event, TimeOut) or each.team == event.team)
        if same := next(
            (each for each in rivals if abs(each.t_ms - event.t_ms) < SCOUT_LAG_MS), None
        ):
            tracked.remove(same)
        # The tracking sees a player come back, while the scout's end is only calculated.
        yield replace(event, end_ms=same.end_ms) if isinstance(same, Suspension) else event
    yield from (event for event in tracked if not logged or event.t_ms + SCOUT_LAG_MS > scouted_ms)


def _repeats(event: _Interval, earlier: _Interval) -> bool:
    """Whether an entry tells of the same thing as an earlier one."""
    apart_ms = event.t_ms - earlier.t_ms
    if event.team != earlier.team:
        return False
    if isinstance(event, TimeOut) or isinstance(earlier, TimeOut):
        return apart_ms < REPEAT_MS
    if event.player != earlier.player:
        return False
    if not (event.disqualified or earlier.disqualified):
        # Two players whom nobody names may be sent off together.
        return event.player is not None and apart_ms < REPEAT_MS
    # A red card is logged beside a third suspension, and a blue card after a red one. The referees
    # may consult for minutes in between, but the match clock stands meanwhile.
    if event.clock_ms is not None and earlier.clock_ms is not None:
        apart_ms = min(apart_ms, abs(event.clock_ms - earlier.clock_ms))
    return apart_ms < (SCOUT_LAG_MS if event.player else REPEAT_MS)


def _keepers(changes: Sequence[KeeperChange]) -> Iterator[KeeperChange]:
    """The tracking's changes and, while that cannot tell, those of the scout's that are news."""
    latest: dict[str, KeeperChange] = {}
    for change in changes:
        last = latest.get(change.team)
        if last and change.source == "scout":
            is_tracked = last.source == "tracking" and last.empty_goal is not None
            if is_tracked or (last.keeper, last.empty_goal) == (change.keeper, change.empty_goal):
                continue
        latest[change.team] = change
        yield change
