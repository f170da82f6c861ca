"""Tells the next match under an id from a source that repeats itself after reconnecting."""

from collections.abc import Callable

from msgspec import Struct, field

from backcourt_models.records import (
    SCOUT_LAG_MS,
    UNIX_MS,
    Frames,
    Lineup,
    MatchStart,
    Period,
    Record,
    ScoutEvent,
)
from backcourt_stream.sources.clock import BACKLOG_MS, SourceClock

LONGEST_OUTAGE_MS = 7_200_000
"""As long as a server waits for a silent match."""
LONGEST_BREAK_MS = 900_000
"""Extra time follows the second half sooner than this."""
FEWEST_PLAYERS = 5
"""A shorter list may be the first few sensors of a team, and says nothing about who plays."""
FIRST_FRAME_MS = 10_000
"""A match's first frame is this close to its clock's zero, or else to its throw-off."""
MAX_OPENING = 64
"""Far more records than a source sends between a start and its first frame."""


def is_next_match(
    old: MatchStart, new: MatchStart, *, latest_ms: int = 0, full_time: bool = False
) -> bool:
    """Return whether a start is of another match than the open one, which began with `old`.

    `latest_ms` is how far that match has got, and `full_time` whether its second half has ended.
    """
    if old.t_ms in UNIX_MS and new.t_ms in UNIX_MS:
        until_ms = max(old.t_ms, latest_ms) + (LONGEST_BREAK_MS if full_time else LONGEST_OUTAGE_MS)
        if not old.t_ms - LONGEST_OUTAGE_MS <= new.t_ms <= until_ms:
            return True
    names = {team.id: team.name for team in new.teams}
    for team in old.teams if names else ():
        before, now = ({p.id for p in start.roster if p.team == team.id} for start in (old, new))
        if team.id not in names:
            # A team that nobody tracks may have gone by the scout's name for it so far.
            differs = bool(before) or not old.roster
        else:
            listed = min(len(before), len(now))
            differs = listed >= FEWEST_PLAYERS and 2 * len(before & now) < listed
        if differs or (full_time and names.get(team.id) != team.name):
            return True
    return False


def goes_on(record: Record, latest_ms: int) -> bool:
    """Return whether a record is of an abandoned match whose frames had got as far as a time."""
    return -BACKLOG_MS <= time_of(record) - latest_ms <= LONGEST_BREAK_MS


def time_of(record: Record) -> int:
    return record.t_ms.item(0) if isinstance(record, Frames) else record.t_ms


class Opening(Struct):
    """How a source opens a match again, which tells the next match where its start cannot.

    Two matches of the same players, each on a clock from zero, have equal starts. Only the records
    that follow show a difference, and those that come before the proof must be given to the new
    match too.
    """

    start: MatchStart | None = None
    """The latest after the first, even if the open match has refused it for its other axes."""
    records: list[Lineup | Period | ScoutEvent] = field(default_factory=list)
    """What has come since the latest start or throw-off. Only the line-ups outlast a frame."""
    is_open: bool = False
    """Whether a start or a throw-off has come, and no frame since."""
    has_start: bool = False
    """Whether a start has come, and no frame since."""
    own_throw_offs_ms: list[int] = field(default_factory=list)
    """The times of the match's throw-off and its corrections, once frames have followed them."""
    period: int = 1
    """The latest that has begun."""

    def note(self, record: Record) -> None:
        """Take a record of the open match."""
        if isinstance(record, Frames):
            if self.is_open:
                times_ms = dict.fromkeys([*self.own_throw_offs_ms, *self._throw_offs_ms()])
                self.own_throw_offs_ms = list(times_ms)[:MAX_OPENING]
                self.records = [each for each in self.records if isinstance(each, Lineup)]
                self.is_open = self.has_start = False
        elif isinstance(record, MatchStart):
            self.start, self.records = record, []
            self.is_open = self.has_start = True
        elif isinstance(record, Lineup | Period | ScoutEvent):
            self.is_open |= _is_throw_off(record)
            if isinstance(record, Period) and record.phase == "start":
                self.period = max(self.period, record.number)
            if self.is_open or isinstance(record, Lineup):
                self.records = [*self.records[-MAX_OPENING:], record]

    def begins_next_match(
        self, record: Record, clock: SourceClock, is_over: Callable[[], bool]
    ) -> bool:
        """Return whether a record proves that another match has begun.

        `is_over` says whether the open match is played to its end. Before that, a clock from zero
        without a start and a throw-off is that of the second half, or of a source that has crashed.
        """
        if isinstance(record, Frames):
            if not (self.is_open and clock.falls_back(record)):
                return False
            first_ms, throw_offs_ms = time_of(record), self._throw_offs_ms()
            # A source that has reconnected may send its whole timeline again.
            is_mid_match = any(
                each.t_ms > first_ms + SCOUT_LAG_MS or isinstance(each, Period)
                for each in self.records
                if not (isinstance(each, Lineup) or _is_throw_off(each))
            )
            # It may also go back to the match's own throw-off, and leave out the warm-up.
            new_ms = set(throw_offs_ms).difference(self.own_throw_offs_ms)
            is_first = any(abs(first_ms - t_ms) <= FIRST_FRAME_MS for t_ms in (0, *new_ms))
            is_thrown_off_again = self.has_start and bool(throw_offs_ms and self.own_throw_offs_ms)
            return is_first and not is_mid_match and (is_thrown_off_again or is_over())
        # A corrected throw-off lies far behind the frames, unless they are of a later period.
        return (
            _is_throw_off(record)
            and bool(self.own_throw_offs_ms)
            and record.t_ms not in self.own_throw_offs_ms
            and abs(record.t_ms - clock.last_ms) <= SCOUT_LAG_MS
            and (is_over() or clock.has_restarted_since(f"start {self.period}"))
        )

    def _throw_offs_ms(self) -> list[int]:
        return [each.t_ms for each in self.records if _is_throw_off(each)]


def _is_throw_off(record: Record) -> bool:
    return isinstance(record, Period) and (record.number, record.phase) == (1, "start")
