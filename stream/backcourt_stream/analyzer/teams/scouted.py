"""The suspensions, time-outs and keepers that a scout logs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from backcourt_models.errors import RecordError
from backcourt_models.messages import KeeperChange, Suspension, TimeOut
from backcourt_models.records import ScoutEvent
from backcourt_stream.analyzer.scout.scoreboard import Scoreboard

SUSPENSION_MS = 120_000
"""On the match clock."""
TIME_OUT_MS = 60_000
"""A time-out whose end is not logged lasts this long."""
RESUMING = ("timeout_over", "clock_start", "shot", "turnover")
"""The events that show that a time-out is over."""
MAX_ENTRIES = 2000
"""A match has about 150, most of them shots that name their keeper."""

ScoutedEvent = Suspension | TimeOut | KeeperChange


@dataclass
class ScoutedTeams:
    """What a scout has said so far, by the ids of his events."""

    entries: dict[str, ScoutedEvent] = field(default_factory=dict)
    running: list[str] = field(default_factory=list)
    """The suspensions and time-outs that have not ended."""
    latest_ms: int | None = None
    """When the latest thing happened that he has logged, of any kind."""

    def check_room(self, event: ScoutEvent) -> None:
        """Raise RecordError if a new event would be past the limit."""
        if len(self.entries) >= MAX_ENTRIES and event.id not in self.entries:
            raise RecordError(f"a match has at most {MAX_ENTRIES} events about its teams")

    def log(self, event: ScoutEvent, t_ms: int, teams: Sequence[str], board: Scoreboard) -> None:
        """Enter, correct or delete an event that happened at `t_ms`."""
        old = self.entries.pop(event.id, None)
        self.running = [name for name in self.running if name != event.id]
        if event.deleted:
            return
        t_ms = old.t_ms if old else t_ms  # a correction is stamped when it is made
        self.latest_ms = t_ms if self.latest_ms is None else max(t_ms, self.latest_ms)
        for name in list(self.running) if event.kind in RESUMING else ():
            if isinstance(self.entries[name], TimeOut) and self.entries[name].t_ms <= t_ms:
                self._end(name, t_ms)
        if event.team not in teams or (new := _message(event, t_ms, teams, board)) is None:
            return
        if isinstance(new, Suspension | TimeOut):
            if isinstance(old, type(new)) and old.clock_ms == new.clock_ms and old.end_ms:
                new = replace(new, end_ms=old.end_ms)
            else:
                self.running.append(event.id)
        self.entries[event.id] = new

    def end_due(self, now_ms: int, board: Scoreboard) -> None:
        """End what has run its time."""
        now_ms = max(now_ms, self.latest_ms or now_ms)
        read_ms = now_ms if board.running else board.clock_at_ms
        for name in list(self.running):
            entry, clock_ms = self.entries[name], board.clock(read_ms)
            if not isinstance(entry, Suspension):
                at_ms, over_ms = now_ms, now_ms - entry.t_ms - TIME_OUT_MS
            elif clock_ms is None or entry.clock_ms is None:
                at_ms, over_ms = now_ms, now_ms - entry.t_ms - SUSPENSION_MS
            else:
                at_ms, over_ms = read_ms, clock_ms - entry.clock_ms - SUSPENSION_MS
            if over_ms >= 0:
                self._end(name, max(at_ms - over_ms, entry.t_ms))

    def _end(self, name: str, t_ms: int) -> None:
        self.running.remove(name)
        self.entries[name] = replace(self.entries[name], end_ms=t_ms)


def _message(
    event: ScoutEvent, t_ms: int, teams: Sequence[str], board: Scoreboard
) -> ScoutedEvent | None:
    said: dict[str, Any] = {"id": event.id, "match": event.match, "t_ms": t_ms, "source": "scout"}
    team, others = event.team or "", [team for team in teams if team != event.team]
    clock_ms = board.clock(t_ms) if event.clock_ms is None else event.clock_ms
    match event.kind:
        case "suspension" | "disqualification":
            said["disqualified"] = event.kind == "disqualification"
            return Suspension(**said, team=team, player=event.player, clock_ms=clock_ms)
        case "timeout":
            return TimeOut(**said, team=team, clock_ms=clock_ms)
        case "keeper_on":
            return KeeperChange(**said, team=team, keeper=event.player, empty_goal=False)
        case "keeper_off":
            return KeeperChange(**said, team=team, keeper=None, empty_goal=True)
        case "shot" if others and (event.keeper or event.empty_goal):
            keeper = None if event.empty_goal else event.keeper
            return KeeperChange(**said, team=others[0], keeper=keeper, empty_goal=not keeper)
    return None
