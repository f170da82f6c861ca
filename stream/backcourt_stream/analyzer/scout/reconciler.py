"""The match's shots and scout events, and the messages that keep clients in step with them."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, takewhile

from msgspec import structs

from backcourt_models.errors import RecordError
from backcourt_models.messages import Message, Shot
from backcourt_models.move import Move
from backcourt_models.records import SCOUT_LAG_MS, ScoutEvent
from backcourt_stream.analyzer.scout.attempt import Attempt, ScoutedShot
from backcourt_stream.analyzer.scout.matching import RECENT, ShotSummary, lag_of, pair
from backcourt_stream.analyzer.scout.repeats import counted_goals
from backcourt_stream.analyzer.tracking.ring_buffers import NEVER

OPEN_MS = 150_000
"""For this long a shot may change partners as the lag becomes clear. Then its move is archived."""
TRUSTED_EVENTS = 2
"""When this many events agree on it, the scout's lag is taken as known."""
STEADY_SHARE = 0.7
"""If a smaller share of the recent events agrees on a lag, it jumps and predicts nothing."""
MAX_SHOTS = 1000
"""Shots, and shot events, that can still be corrected. A match has about a hundred."""
RUN_OF_EVENTS, BY_CHANCE = 20, 3
"""Of 20 events in a row, about 3 meet a shot by their player by chance, on any clock. Even
tracking that shows only every second shot does better."""
SHORTEST_RUN = 12
"""A log with fewer than RUN_OF_EVENTS is judged as a whole, if it has at least this many."""


@dataclass
class ShotReconciler:
    """Attempts by their time, and entries by their event's id.

    Both are kept in order of time, so that a long match need only go over the latest of them.
    """

    attempts: dict[int, Attempt] = field(default_factory=dict)
    entries: dict[str, ScoutedShot] = field(default_factory=dict)
    unsettled: bool = False
    """Whether a shot or an event has come since they were last paired."""
    touched: set[int] = field(default_factory=set)
    """The attempts that may have changed since they were published."""
    lag_ms: int | None = None
    """How late the scout is at present."""
    agreeing: int = 0
    """How many recent events bear that out."""
    voters: int = 0
    """How many recent events had any shot to measure it by."""
    closed: int = 0
    """So many of the first entries need no more work, and a long match does not go over them."""
    released_ms: int = NEVER
    """The attempts before this time have given up their moves."""

    def __post_init__(self) -> None:
        self._sort()  # a checkpoint of version 1 has them in the order of their arrival

    def _sort(self) -> None:
        self.attempts = dict(sorted(self.attempts.items()))
        self.entries = dict(sorted(self.entries.items(), key=lambda item: item[1].event.t_ms))

    def attempts_since(self, t_ms: int) -> list[Attempt]:
        """The attempts from a time on, oldest first."""
        latest = takewhile(lambda each: each.shot.t_ms >= t_ms, reversed(self.attempts.values()))
        return list(latest)[::-1]

    def _entries_by_shot(self, since_ms: int) -> dict[int | None, ScoutedShot]:
        """The entries that may be paired with an attempt from a time on."""
        t_ms = since_ms - SCOUT_LAG_MS
        latest = takewhile(lambda each: each.event.t_ms >= t_ms, reversed(self.entries.values()))
        return {entry.shot_ms: entry for entry in latest}

    @property
    def known_lag_ms(self) -> int | None:
        """The lag, once enough events agree on it, and at least half of the recent ones."""
        return self.lag_ms if self.agreeing >= max(TRUSTED_EVENTS, self.voters / 2) else None

    @property
    def steady(self) -> bool:
        """Whether the recent events share one lag, or are too few to tell."""
        return self.agreeing >= STEADY_SHARE * self.voters

    @property
    def steady_lag_ms(self) -> int | None:
        """The lag, if it is known and says when an event's shot must have been."""
        return self.known_lag_ms if self.steady else None

    def add(self, attempt: Attempt) -> None:
        """Enter a shot."""
        t_ms = attempt.shot.t_ms
        is_late = bool(self.attempts_since(t_ms))
        self.attempts[t_ms] = attempt
        if is_late:
            self._sort()
        self.touched.add(t_ms)
        self.released_ms = min(self.released_ms, t_ms)
        self.unsettled = True
        self.recount()
        if len(self.attempts) > MAX_SHOTS:
            del self.attempts[next(iter(self.attempts))]

    def log(self, event: ScoutEvent) -> None:
        """Enter, correct or delete an event. Raises RecordError past the limit."""
        entry = self.entries.get(event.id)
        if entry is None and event.kind != "shot":
            return
        self.unsettled, self.closed = True, self.closed if entry is None else 0
        self.recount()
        if entry is not None and entry.shot_ms is not None:
            self.touched.add(entry.shot_ms)
        if event.deleted or event.kind != "shot":
            if entry is not None:
                del self.entries[event.id]
                if entry.shot_ms in self.attempts:
                    self.attempts[entry.shot_ms].stands_alone = False
        elif entry is None:
            if len(self.entries) >= MAX_SHOTS:
                raise RecordError(f"a match has at most {MAX_SHOTS} shot events")
            last = next(reversed(self.entries.values()), None)
            self.entries[event.id] = ScoutedShot(event)
            if last and event.t_ms < last.event.t_ms:
                self._sort()
                self.closed = min(self.closed, list(self.entries).index(event.id))
        else:
            entry.corrected_player |= event.player != entry.event.player
            # A correction is stamped when it is made, which says nothing of when the shot was.
            entry.event = structs.replace(event, t_ms=entry.event.t_ms)

    def shown_as(self, shot_id: str) -> Shot:
        """The shot that clients have under an id. Raises RecordError if there is none."""
        for attempt in self.attempts.values():
            if attempt.shown is not None and attempt.shown.id == shot_id:
                return attempt.shown
        raise RecordError(f"there is no shot {shot_id!r} to correct")

    def hide_outside_play(self, after_ms: int, in_play: Callable[[int], bool]) -> None:
        """Withdraw the shots after a time that were not in play, unless the scout has them."""
        for attempt in self.attempts_since(after_ms + 1):
            if not in_play(t_ms := attempt.shot.t_ms):
                attempt.stands_alone = False
                self.touched.add(t_ms)

    def recount(self) -> None:
        """Have `score` and `unmatched_events` worked out again, after a change."""
        for name in ("score", "unmatched_events"):
            vars(self).pop(name, None)

    @cached_property
    def score(self) -> Counter[str | None]:
        """Goals by team, as the scout has them.

        A goal that the tracking does not show still counts, unless it repeats another entry.
        """
        said = {t_ms: a.shot for t_ms, a in self._corrected.items() if a.shown}
        goals = counted_goals(self.entries.values(), self._has_unclaimed_shot)
        score = Counter([e.event.team or self._team_of(e) for e in goals if e.shot_ms not in said])
        score.update(shot.team for shot in said.values() if shot.outcome == "goal")
        return score

    @cached_property
    def _corrected(self) -> dict[int, Attempt]:
        """The attempts that a checkpoint of version 1 has brought with an analyst's outcome."""
        return {t_ms: attempt for t_ms, attempt in self.attempts.items() if attempt.shot.outcome}

    def _has_unclaimed_shot(self, player: str) -> bool:
        unclaimed = self.attempts.keys() - {entry.shot_ms for entry in self.entries.values()}
        return any(self.attempts[t_ms].shot.player == player for t_ms in unclaimed)

    def _team_of(self, entry: ScoutedShot) -> str | None:
        """Kinexon credits some goals to the ball, and only the shot tells whose they are."""
        attempt = None if entry.shot_ms is None else self.attempts.get(entry.shot_ms)
        return attempt.shot.team if attempt else None

    @cached_property
    def unmatched_events(self) -> tuple[ScoutEvent, ...]:
        """The events for which no shot was found, even by searching."""
        return tuple(e.event for e in self.entries.values() if e.shot_ms is None and e.searched)

    def clock_mismatch(self) -> tuple[int, int] | None:
        """The first span in which the scout's shots fit those of the positions only by chance."""
        seen = {t_ms: a.shot.player for t_ms, a in self.attempts.items() if not a.recovered}
        named = [entry for entry in self.entries.values() if entry.event.player]
        length = max(min(len(named), RUN_OF_EVENTS), SHORTEST_RUN)
        for first in range(len(named) + 1 - length):
            run = named[first : first + length]
            start_ms, end_ms = run[0].event.t_ms, run[-1].event.t_ms
            fitting = sum(e.shot_ms in seen and seen[e.shot_ms] == e.event.player for e in run)
            # Where the positions show few shots or none, it is they that are missing.
            shots = sum(start_ms <= t_ms <= end_ms for t_ms in seen)
            if fitting <= BY_CHANCE and shots >= 0.75 * length:
                return start_ms, end_ms
        return None

    def unclosed(self) -> Iterator[ScoutedShot]:
        """The entries from the first one on whose pairing or flight is not final."""
        return islice(self.entries.values(), self.closed, None)

    def unpaired(self) -> Iterator[ScoutedShot]:
        """The events without a shot for which the tracking is still to be searched."""
        return (e for e in self.unclosed() if e.shot_ms is None and not e.searched)

    def pair(self, now_ms: int) -> None:
        """Update the lag, and pair recent events with shots anew."""
        if not (self.entries and self.unsettled):
            return
        self.unsettled = False
        self.recount()
        for entry in self.unclosed():
            attempt = None if entry.shot_ms is None else self.attempts.get(entry.shot_ms)
            if entry.is_open(now_ms - OPEN_MS) or (attempt and not attempt.flight_judged):
                break
            self.closed += 1
        recent = list(islice(reversed(self.entries.values()), RECENT))[::-1]
        self.lag_ms, self.agreeing, self.voters = lag_of(
            _summaries(recent, now_ms), self._shots_for(recent)
        )
        loose = [entry for entry in self.unclosed() if entry.is_open(now_ms - OPEN_MS)]
        if not loose:
            return
        before = [entry.shot_ms for entry in loose]
        for entry in loose:
            entry.shot_ms = None
        taken = self._entries_by_shot(loose[0].event.t_ms - SCOUT_LAG_MS)
        shots = [shot for shot in self._shots_for(loose) if shot.t_ms not in taken]
        for row, column in pair(
            _summaries(loose, now_ms), shots, self.lag_ms, steady=self.steady
        ).items():
            loose[row].shot_ms = shots[column].t_ms
        for entry, shot_ms in zip(loose, before, strict=True):
            if entry.shot_ms != shot_ms:
                self.touched.update(t_ms for t_ms in (entry.shot_ms, shot_ms) if t_ms is not None)

    def _shots_for(self, entries: list[ScoutedShot]) -> list[ShotSummary]:
        return [
            ShotSummary(a.shot.t_ms, a.shot.team, a.shot.player, not a.stands_alone, a.recovered)
            for a in self.attempts_since(entries[0].event.t_ms - SCOUT_LAG_MS)
        ]

    def publish(self, now_ms: int) -> list[Message]:
        """The new shots, revisions and retractions that bring clients up to date."""
        touched = sorted(t_ms for t_ms in self.touched if t_ms in self.attempts)
        self.touched = set()
        if not touched:
            return []
        if not self._corrected.keys().isdisjoint(touched):
            self.recount()
        entry_at = self._entries_by_shot(touched[0])
        return [
            m for t_ms in touched for m in self.attempts[t_ms].update(entry_at.get(t_ms), now_ms)
        ]

    def release_moves(self, before_ms: int) -> Iterator[Move]:
        """Give up the moves of shots before a time, with their outcomes."""
        since_ms, self.released_ms = self.released_ms, max(self.released_ms, before_ms)
        for attempt in self.attempts_since(since_ms):
            if attempt.move is not None and attempt.shot.t_ms < before_ms:
                move, attempt.move = attempt.move, None
                if (shown := attempt.shown) is not None:
                    yield replace(
                        move, outcome=shown.outcome, situation=shown.situation or move.situation
                    )


def _summaries(entries: list[ScoutedShot], now_ms: int) -> list[ShotSummary]:
    events = (entry.event for entry in entries)
    return [
        ShotSummary(
            e.t_ms, e.team, e.player, clock_ms=e.clock_ms, overdue=e.t_ms + SCOUT_LAG_MS <= now_ms
        )
        for e in events
    ]
