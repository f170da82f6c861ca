"""Make one account of the scout's word and the tracking's, and keep clients in step with it.

A scout knows a suspension or a time-out better, and the tracking knows the keeper better.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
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
from backcourt_stream.analyzer.scout.repeats import REPEAT_MS
from backcourt_stream.analyzer.scout.scoreboard import Scoreboard
from backcourt_stream.analyzer.teams.scouted import ScoutedTeams
from backcourt_stream.analyzer.teams.tracked import TrackedTeams
from backcourt_stream.analyzer.tracking.ring_buffers import NEVER

SAME_MS = 45_000
"""The scout's time and the tracking's for one suspension or time-out differ by less than this."""

type _Spell = Suspension | TimeOut


@dataclass
class TeamReconciler:
    """The two sources' events, whose ids only tell them apart, and what clients have of them."""

    scouted: ScoutedTeams = field(default_factory=ScoutedTeams)
    tracked: TrackedTeams = field(default_factory=TrackedTeams)
    look_ms: int = NEVER + 1
    """When the tracking is next looked at."""
    sources: list[TeamEvent] = field(default_factory=list)
    """All that the two had said when the account was last made."""
    scouted_ms: int | None = None
    """How far the scout had come then."""
    shown: list[tuple[TeamEvent, TeamEvent]] = field(default_factory=list)
    """Each event of the account, and the same as clients have it, with its id and revision."""
    issued: int = 0

    def publish(
        self, now_ms: int, board: Scoreboard, *, after_event: bool = False
    ) -> list[Message]:
        """The new messages, revisions and retractions that bring clients up to date."""
        self.scouted.end_due(now_ms, board)
        sources = [*self.scouted.entries.values(), *self.tracked.events()]
        if sources == self.sources and not (after_event and self._may_be_passed(sources)):
            return []
        self.scouted_ms = self.scouted.latest_ms
        self.sources, stale = sources, dict(self.shown)
        account = list(_account(sorted(sources, key=attrgetter("t_ms")), self.scouted.latest_ms))
        self.shown = [(event, stale.pop(event)) for event in account if event in stale]
        kept, messages = dict(self.shown), list[Message]()
        for event in (event for event in account if event not in kept):
            alike = [old for old in stale if (type(old), old.team) == (type(event), event.team)]
            old = min(alike, key=lambda old: abs(old.t_ms - event.t_ms), default=None)
            if old and abs(old.t_ms - event.t_ms) < SAME_MS:
                had = stale.pop(old)
                sent = replace(event, id=had.id, revision=had.revision + 1)
            else:
                self.issued += 1
                kind = event.__struct_config__.tag
                sent = replace(event, id=f"{event.match}:{kind}:{self.issued}")
            self.shown.append((event, sent))
            messages.append(sent)
        return [*(Retraction.after(sent, now_ms) for sent in stale.values()), *messages]

    def _may_be_passed(self, sources: Sequence[TeamEvent]) -> bool:
        """Whether the tracking has a spell that the scout had not passed at the last account."""
        since_ms = (self.scouted_ms or NEVER) - SAME_MS
        later = (each for each in sources if each.t_ms > since_ms)
        return any(
            isinstance(each, Suspension | TimeOut) and each.source == "tracking" for each in later
        )


def _account(events: Sequence[TeamEvent], scouted_ms: int | None) -> Iterator[TeamEvent]:
    for kind in Suspension, TimeOut:
        spells = [event for event in events if isinstance(event, kind)]
        yield from _spells(spells, scouted_ms or 0)
    yield from _keepers([event for event in events if isinstance(event, KeeperChange)])
    yield from (event for event in events if isinstance(event, DefenceChange))


def _spells(spells: Sequence[_Spell], scouted_ms: int) -> Iterator[_Spell]:
    """The scout's, without repeats, and the tracking's unless the scout has passed them by."""
    logged: list[_Spell] = []
    for spell in (spell for spell in spells if spell.source == "scout"):
        if not (logged and _repeats(spell, logged[-1])):
            logged.append(spell)
    tracked = [spell for spell in spells if spell.source == "tracking"]
    for spell in logged:
        # The tracking may mistake whose time-out it is, but not whose player is missing.
        rivals = (each for each in tracked if isinstance(spell, TimeOut) or each.team == spell.team)
        if same := next((each for each in rivals if abs(each.t_ms - spell.t_ms) < SAME_MS), None):
            tracked.remove(same)
        # It sees a player come back, which the scout's clock only lets one reckon.
        yield replace(spell, end_ms=same.end_ms) if isinstance(same, Suspension) else spell
    yield from (spell for spell in tracked if not logged or spell.t_ms + SAME_MS > scouted_ms)


def _repeats(spell: _Spell, earlier: _Spell) -> bool:
    """Whether an entry was made twice. Two players whom nobody names may be sent off together."""
    is_same = isinstance(spell, TimeOut) or (
        isinstance(earlier, Suspension) and spell.player and spell.player == earlier.player
    )
    return bool(is_same) and spell.team == earlier.team and spell.t_ms - earlier.t_ms < REPEAT_MS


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
