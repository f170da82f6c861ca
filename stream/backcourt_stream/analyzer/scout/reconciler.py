"""The match's shots and scout events, and the messages that keep clients in step with them."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from operator import attrgetter

from msgspec import structs

from backcourt_models.errors import RecordError
from backcourt_models.messages import Message, Shot
from backcourt_models.move import Move
from backcourt_models.records import SCOUT_LAG_MS, ScoutEvent
from backcourt_stream.analyzer.scout.attempt import Attempt, ScoutedShot
from backcourt_stream.analyzer.scout.matching import RECENT, ShotSummary, lag_of, pair
from backcourt_stream.analyzer.scout.repeats import counted_goals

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


@dataclass
class ShotReconciler:
    """Attempts by their time, and entries by their event's id."""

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
        self.attempts[attempt.shot.t_ms] = attempt
        self.touched.add(attempt.shot.t_ms)
        self.unsettled = True
        self.recount()
        if len(self.attempts) > MAX_SHOTS:
            del self.attempts[min(self.attempts)]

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
            self.entries[event.id] = ScoutedShot(event)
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
        for t_ms, attempt in self.attempts.items():
            if t_ms > after_ms and not in_play(t_ms):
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
        said = {t: a.shot for t, a in self.attempts.items() if a.shot.outcome and a.shown}
        score: Counter[str | None] = Counter(s.team for s in said.values() if s.outcome == "goal")
        claimed = {entry.shot_ms for entry in self.entries.values()}
        unclaimed = {a.shot.player for t_ms, a in self.attempts.items() if t_ms not in claimed}
        for entry in counted_goals(self.entries.values(), unclaimed):
            if entry.shot_ms not in said:
                # Kinexon credits some goals to the ball, and only the shot tells whose they are.
                attempt = None if entry.shot_ms is None else self.attempts.get(entry.shot_ms)
                score[entry.event.team or (attempt.shot.team if attempt else None)] += 1
        return score

    @cached_property
    def unmatched_events(self) -> tuple[ScoutEvent, ...]:
        """The events for which no shot was found, even by searching."""
        return tuple(e.event for e in self.entries.values() if e.shot_ms is None and e.searched)

    def clock_mismatch(self) -> tuple[int, int] | None:
        """The first span in which the scout's shots fit those of the positions only by chance."""
        seen = {t_ms: a.shot.player for t_ms, a in self.attempts.items() if not a.recovered}
        named = [entry for entry in self.entries.values() if entry.event.player]
        named.sort(key=attrgetter("event.t_ms"))
        for first in range(len(named) + 1 - RUN_OF_EVENTS):
            run = named[first : first + RUN_OF_EVENTS]
            start_ms, end_ms = run[0].event.t_ms, run[-1].event.t_ms
            fitting = sum(e.shot_ms in seen and seen[e.shot_ms] == e.event.player for e in run)
            # Where the positions show few shots or none, it is they that are missing.
            shots = sum(start_ms <= t_ms <= end_ms for t_ms in seen)
            if fitting <= BY_CHANCE and shots >= 0.75 * RUN_OF_EVENTS:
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
        by_time = attrgetter("event.t_ms")
        recent = sorted(self.entries.values(), key=by_time)[-RECENT:]
        self.lag_ms, self.agreeing, self.voters = lag_of(
            _summaries(recent, now_ms), self._shots_for(recent)
        )
        loose = sorted((e for e in self.unclosed() if e.is_open(now_ms - OPEN_MS)), key=by_time)
        if not loose:
            return
        before = [entry.shot_ms for entry in loose]
        for entry in loose:
            entry.shot_ms = None
        taken = {entry.shot_ms for entry in self.entries.values()}
        shots = [shot for shot in self._shots_for(loose) if shot.t_ms not in taken]
        for row, column in pair(
            _summaries(loose, now_ms), shots, self.lag_ms, steady=self.steady
        ).items():
            loose[row].shot_ms = shots[column].t_ms
        for entry, shot_ms in zip(loose, before, strict=True):
            if entry.shot_ms != shot_ms:
                self.touched.update(t_ms for t_ms in (entry.shot_ms, shot_ms) if t_ms is not None)

    def _shots_for(self, entries: list[ScoutedShot]) -> list[ShotSummary]:
        earliest_ms = entries[0].event.t_ms - SCOUT_LAG_MS
        return [
            ShotSummary(
                t_ms,
                attempt.shot.team,
                attempt.shot.player,
                not attempt.stands_alone,
                attempt.recovered,
            )
            for t_ms, attempt in self.attempts.items()
            if t_ms >= earliest_ms
        ]

    def publish(self, now_ms: int) -> list[Message]:
        """The new shots, revisions and retractions that bring clients up to date."""
        touched = sorted(t_ms for t_ms in self.touched if t_ms in self.attempts)
        self.touched = set()
        if not touched:
            return []
        if any(self.attempts[t_ms].shot.outcome for t_ms in touched):
            self.recount()
        entry_at = {entry.shot_ms: entry for entry in self.entries.values()}
        return [
            m for t_ms in touched for m in self.attempts[t_ms].update(entry_at.get(t_ms), now_ms)
        ]

    def release_moves(self, before_ms: int) -> Iterator[Move]:
        """Give up the moves of shots before a time, with their outcomes."""
        for t_ms, attempt in self.attempts.items():
            if attempt.move is not None and t_ms < before_ms:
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
