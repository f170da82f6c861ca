"""Reads the scout's events and the line-up from files that are rewritten during the match."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from backcourt_models.errors import InputError
from backcourt_models.messages import Shot
from backcourt_models.recording import Recording
from backcourt_models.records import Frames, MatchStart, Period, ScoutEvent
from backcourt_stream.sources.events.lineups import TeamSheet
from backcourt_stream.sources.events.scout_log import SLACK_MS, ScoutLog
from backcourt_stream.sources.files import read_events, read_lineups
from backcourt_stream.sources.matches import of_match, with_events, with_lineup
from backcourt_stream.sources.restarts import (
    Clock,
    before_restart,
    next_clock,
    on_match_clock,
    restarts_by_whistle,
)

STILL_S = 2.0
"""A file that has not changed for this long is not in the middle of being saved."""

log = logging.getLogger(__name__)


class _Watched[Source: (ScoutLog, TeamSheet)]:
    """The last readable content of a small file."""

    def __init__(
        self, read: Callable[[Path, str], Mapping[str | None, Source]], encoding: str
    ) -> None:
        self.content: Source | None = None
        self.still = False
        """Whether `content` is all of the file, rather than as much as has been saved."""
        self.fault: str | None = None
        """Why the file could not be read when it last changed."""
        self._read: Callable[[Path, str], Mapping[str | None, Source]] = read
        self._encoding = encoding
        self._stamp: tuple[int, ...] = ()
        self._changed_s = 0.0
        self._done = False

    def poll(self, path: Path | None, match: str, *, final: bool) -> bool:
        """Return whether there is news."""
        if path is None:
            return False
        stamp, now = _stamp(path), time.monotonic()
        if changed := stamp != self._stamp:
            self._stamp, self._changed_s, self._done = stamp, now, False
        still = final or now - self._changed_s >= STILL_S
        if self._done or not (changed or still):
            return False
        self._done = still
        try:
            if not (still or _ends_whole(path)):
                return False
            content = of_match(self._read(path, self._encoding), match, alone=True)
        except (InputError, OSError) as error:
            if still:
                self.fault = str(error)
                log.warning("%s; it will be read when it changes", error)
            return False
        if _stamp(path) != stamp:
            return False
        self.content, self.still, self.fault = content, still, None
        return True


class ScoutFiles:
    """The files of events and of the line-up of one match."""

    def __init__(self, encoding: str, restarts: Callable[[], int]) -> None:
        """`restarts` counts the clock's restarts in a backlog of positions, which takes time."""
        self._restarts = restarts
        self._events = _Watched(read_events, encoding)
        self._lineup = _Watched(read_lineups, encoding)
        self._timeline_expected = False
        self._misfit: str | None = None

    @property
    def fault(self) -> str | None:
        """Why the events are left out, if they are."""
        return self._events.fault or self._misfit

    @property
    def has_only_match_clock(self) -> bool:
        return bool(self._events.content and self._events.content.clock_only)

    @property
    def needs_aligning(self) -> bool:
        """Whether the events have no times, or only some that were filled in from the clock."""
        return bool(self._events.content and self._events.content.by_match_clock())

    def poll(self, events: Path | None, lineup: Path | None, match: str, *, final: bool) -> bool:
        """Look at the files, and return whether there is news."""
        self._timeline_expected = events is not None and events.suffix.lower() == ".json"
        news = self._events.poll(events, match, final=final)
        return self._lineup.poll(lineup, match, final=final) or news

    def recording(
        self,
        start: MatchStart,
        now_ms: int,
        clocks: Sequence[Clock],
        shots: Sequence[Shot] | None,
        *,
        final: bool,
    ) -> tuple[Recording, set[str] | None]:
        """Fit both to the match as the readers do. What does not fit yet is logged and left out.

        Also returns the ids of all the scout's events, or None if some may only be unsaved.
        Events with only the match clock are left out, unless there are `shots` to align them with.
        """
        whole, sheet = self._events.content, self._lineup.content
        scout = whole and on_match_clock(whole, clocks)
        if whole and whole.clock_only:
            scout = whole if shots is not None and (shots or final) else None
        elif scout and not final and (head := before_restart(scout)) != scout:
            # The rest may be on a clock that the positions have yet to reach.
            waits = restarts_by_whistle(scout) or self._restarts() >= len(clocks)
            scout = head if waits else scout
        # The readers check the scout's clock against the positions, which here are yet to come.
        span = np.array([start.t_ms, max([start.t_ms, now_ms, *_times(scout)])])
        frames = Frames(start.match, (), span, np.zeros((2, 0, 2), np.float32))
        recording, ids, self._misfit = Recording(start, frames), None, None
        try:
            recording = with_lineup(recording, sheet) if sheet else recording
        except InputError as error:
            log.warning("%s: %s", sheet and sheet.path, error)
        try:
            recording = with_events(recording, scout, shots) if scout else recording
            if whole and whole.clock_only and not final:
                recording = _provisional(recording, start.has_periods)
                ids = {e.id for e in recording.timeline if isinstance(e, ScoutEvent)}
                ids = ids if scout else None
            elif self._events.still and not self.has_only_match_clock:
                ids = {event.id for event, _ in whole.events} if whole else set()
        except InputError as error:
            self._misfit = f"{scout and scout.path}: {error}"
            log.warning("%s", self._misfit)
        # A timeline opens each period, so until it has a shot, the play is the warm-up.
        warming_up = (
            self._timeline_expected
            and not self.has_only_match_clock
            and not (
                scout and (scout.whistles or any(event.kind == "shot" for event, _ in scout.events))
            )
        )
        has_periods = start.has_periods or recording.start.has_periods or warming_up
        start = replace(recording.start, has_periods=has_periods)
        return Recording(start, recording.frames, recording.timeline), ids

    def next_clock(self, clock: Clock, before: Sequence[Clock], sent: set[str]) -> Clock:
        """Tell a new clock which of the entries so far are on the clocks before it."""
        return next_clock(clock, before, self._events.content, sent)

    def check_lead(self, now_ms: int, clocks: Sequence[Clock]) -> None:
        """Warn if the scout is so far ahead of the latest positions that his events must wait."""
        scout = self._events.content and before_restart(
            on_match_clock(self._events.content, clocks)
        )
        if (
            scout
            and not scout.clock_only
            and (lead_ms := max(_times(scout), default=now_ms) - now_ms) > SLACK_MS
        ):
            log.warning(
                "%s: events up to %d minutes ahead of the positions are waiting for them: "
                "are both on one clock and in one time zone?",
                *(scout.path, lead_ms // 60_000),
            )


def _provisional(recording: Recording, has_periods: bool) -> Recording:
    """Leave out aligned periods, and make each time part of its event's id.

    Later shots may change the alignment. The analyzer lets neither a period nor an event move, but
    an event can be deleted and sent anew.
    """
    timeline = tuple(
        replace(entry, id=f"{entry.id}@{entry.t_ms}") if isinstance(entry, ScoutEvent) else entry
        for entry in recording.timeline
        if not isinstance(entry, Period)
    )
    return Recording(replace(recording.start, has_periods=has_periods), recording.frames, timeline)


def _times(scout: ScoutLog | None) -> list[int]:
    if scout is None:
        return []
    return [event.t_ms for event, _ in scout.events] + [t_ms for t_ms, _, _ in scout.whistles]


def _stamp(path: Path) -> tuple[int, ...]:
    with suppress(OSError):
        stat = path.stat()
        return stat.st_ino, stat.st_size, stat.st_mtime_ns
    return (0,)


def _ends_whole(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-1, 2)
        return file.read() in (b"\n", b"}")
