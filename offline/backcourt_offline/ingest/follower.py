"""From an export to the journal, one step at a time.

Nothing here is saved. After a restart the export is read from its top again, and whatever the
journal already has is checked against it and left out.
"""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl
from msgspec.structs import replace

from backcourt_models.errors import InputError
from backcourt_models.records import Frames, MatchEnd, MatchStart, Record, Team, Track
from backcourt_offline.ingest.composer import Composer
from backcourt_offline.ingest.desk import Desk
from backcourt_offline.ingest.export import Export
from backcourt_offline.ingest.framer import DAWN, UNSORTED, Framer
from backcourt_offline.ingest.journal import Journal
from backcourt_offline.ingest.splicer import Splicer, between
from backcourt_offline.ingest.survey import Survey, joined, same_players, seen_in
from backcourt_offline.readers import ReadOptions
from backcourt_offline.readers.content import UTF8
from backcourt_offline.readers.court import Origin
from backcourt_offline.readers.instants import RATE_FRAMES
from backcourt_offline.readers.positions import APART_MS
from backcourt_stream.source_clock import JUMP_MS, shifted, unbroken

STALL_S = 10.0
"""Positions that have not come for this long have paused, and the scout's clock runs on alone."""
OTHER_MATCH_MS = 3 * 3_600_000
"""No match pauses this long."""

log = logging.getLogger(__name__)


class OtherMatchError(InputError):
    """The export does not continue the match in the journal."""


class Follower:
    """Makes the records of one match from files that are still being written."""

    def __init__(
        self,
        export: Export,
        journal: Journal,
        name: str,
        teams: Sequence[str],
        options: ReadOptions,
    ) -> None:
        self._export, self._journal, self._name = export, journal, name
        self._framer: Framer | None = None
        self._survey = Survey(options, teams)
        self._splicer = Splicer(journal)
        self._desk = Desk(options.get("encoding", UTF8), export.restarts)
        self._composer = Composer(journal.notes())
        self._held: list[Frames] = []
        """Frames that wait for the survey."""
        self._usual: Origin | None = "corner"
        self._known: object = None
        """What the composer was last told."""
        self._last_ms, self._ended = journal.last_ms, journal.ended
        self._resumed = self._last_ms is None
        self._read_ms = DAWN
        """The time of the last frame read, on the export's clock."""
        self._fresh = False
        """Whether that one was new to the journal."""
        self._reached_ms, self._count = DAWN, 0
        """The latest time of all the frames read, and their number."""
        self._news_s = time.monotonic()
        self._spoke_s = self._news_s - STALL_S + 1

    @property
    def idle_s(self) -> float | None:
        """How long ago the last rows came; None before the first."""
        return time.monotonic() - self._news_s if self._framer else None

    def step(self, *, final: bool = False) -> bool:
        """Journal what is new, and return whether there were rows.

        Raises InputError if the export is unusable, or is of another match than the journal.
        """
        rows = self._export.read(final=final)
        if rows is not None:
            self._news_s = time.monotonic()
            self._framer = self._framer or Framer(self._export.match or self._name)
            # Our own tables count from a corner. Kinexon's, which name sensors, have no habit.
            self._usual = None if rows["sensor"].count() else self._usual
            with self._blaming():
                for part in self._framer.by_clock(rows):
                    self._add(self._framer, part)
        elif self._splicer.doubted and self._splicer.precedes(self._start.t_ms):
            self._begin_clock()  # all has been read, and they repeat nothing
        if self._framer:
            paused_s = time.monotonic() - self._news_s
            self._write(self._now_ms + int(1000 * paused_s * (paused_s > STALL_S)))
        if rows is None and time.monotonic() - self._spoke_s > STALL_S:
            self._spoke_s = time.monotonic()
            self._explain()
        return rows is not None

    def finish(self) -> None:
        """Journal all that is left, and the end. Raises InputError if there was no match."""
        while self.step(final=True):
            pass
        if self._framer is None:
            if self._journal.ended:
                return
            raise self._export.fault or InputError(f"{self._export.name}: no positions")
        with self._blaming():
            self._take(self._framer.finish(), last=True)
            self._splicer.give_up()
            self._survey.conclude(self._held, self._usual)
        self._write(-DAWN, final=True)
        if self._ended:
            self._explain()
        elif self._last_ms is not None:
            self._journal.append([MatchEnd(match=self._framer.match, t_ms=self._last_ms)])

    @contextmanager
    def _blaming(self) -> Iterator[None]:
        try:
            yield
        except OtherMatchError:
            raise
        except InputError as error:
            raise InputError(f"{self._export.name}: {error}") from None

    def _add(self, framer: Framer, rows: pl.DataFrame) -> None:
        try:
            frames = framer.add(rows)
        except InputError as error:
            if not self._survey.origin:
                raise
            log.warning("%s: %s; those rows are left out", self._export.name, error)
        else:
            self._take(frames)

    def _take(self, block: Frames | None, *, last: bool = False) -> None:
        for frames in unbroken(block) if block else ():
            if not last:  # what is left at the end may be strays
                self._check_pause(frames)
            first_ms = int(frames.t_ms[0])
            step_ms, self._read_ms = first_ms - self._read_ms, int(frames.t_ms[-1])
            if step_ms <= 0 and self._held:
                self._write(DAWN)  # only the journal's frames are compared with
            if self._last_ms is None:
                if step_ms <= 0:
                    self._overwrite(frames)
                self._keep(frames)
            elif self._fresh and 0 < step_ms <= JUMP_MS:
                self._keep(frames)
            else:
                self._splice(frames, self._last_ms)

    def _check_pause(self, frames: Frames) -> None:
        """Hours without rows end a match, as for the readers, or else some stray stamps."""
        pause_ms = int(frames.t_ms[0]) - self._reached_ms
        if pause_ms > APART_MS and self._count >= RATE_FRAMES:
            raise InputError(
                f"the positions at {frames.t_ms[0]} ms come after a pause "
                f"of {pause_ms // 3_600_000} hours, so they are of another match: give each "
                "match its own file and folder"
            )
        if pause_ms > APART_MS and self._last_ms is None:
            self._held = []
            self._survey.forget()
        self._reached_ms = max(self._reached_ms, int(frames.t_ms[-1]))
        self._count += len(frames)

    def _overwrite(self, frames: Frames) -> None:
        """Before anything is sent, frames from further back take the place of those held."""
        later = [each for each in self._held if each.t_ms[-1] >= frames.t_ms[0]]
        self._held = self._held[: len(self._held) - len(later)]
        if sum(map(len, later)) >= RATE_FRAMES:
            before, now = seen_in(joined(later)), seen_in(frames)
            if before and now and before.isdisjoint(now):
                raise InputError(UNSORTED)

    def _keep(self, frames: Frames) -> None:
        """Take frames of the latest clock, but for those that the journal has."""
        frames = shifted(frames, self._splicer.shift_ms)
        fresh = frames if self._last_ms is None else between(frames, self._last_ms + 1)
        self._fresh = bool(fresh)
        self._survey.look(frames, fresh=self._fresh)
        if fresh:
            self._held.append(fresh)

    def _splice(self, frames: Frames, last_ms: int) -> None:
        start, verdict = self._start, self._splicer.weigh(frames, last_ms)
        first_ms, self._fresh = int(frames.t_ms[0]) + self._splicer.shift_ms, False
        belongs = self._resumed or (
            frames.match == start.match
            and first_ms < last_ms + OTHER_MATCH_MS
            and (first_ms <= last_ms or self._survey.fits(frames, start))
        )
        if verdict == "other match" or not belongs:
            raise self._other_match(frames)
        if verdict == "new clock":
            self._begin_clock()
        elif verdict != "undecided":
            self._resume()
            if verdict == "latest clock":
                self._keep(frames)

    def _begin_clock(self) -> None:
        start, doubted = self._start, joined(self._splicer.doubted)
        replaceable = self._journal.over and not self._resumed
        if replaceable or not (self._survey.fits(doubted, start) and same_players(doubted, start)):
            raise self._other_match(doubted)
        self._resume()
        assert self._framer and self._last_ms is not None
        if leftover := self._framer.leftover:
            # Unless it is of a file that was only read again, it ends the clock before.
            after_ms = self._last_ms - self._splicer.shift_ms
            if 0 < leftover.t_ms[0] - after_ms <= JUMP_MS:
                self._keep(leftover)
        self._write(DAWN)
        self._desk.poll(self._export.events, self._export.lineup, start.match, final=False)
        clock = self._desk.next_clock(self._splicer.clocks, self._composer.event_ids)
        self._keep(self._splicer.begin(clock, self._last_ms))
        log.warning(
            "%s: the clock began again at %d ms, which is sent as %d ms. If this is another "
            "match, run again with a new --match",
            *(self._export.name, doubted.t_ms[0], self._splicer.clocks[-1].first_ms),
        )

    @property
    def _now_ms(self) -> int:
        """How far the match's positions have got."""
        assert self._framer
        if self._fresh:
            return self._framer.complete_ms + self._splicer.shift_ms
        return DAWN if self._last_ms is None or self._splicer.doubted else self._last_ms + 1

    def _resume(self) -> None:
        if not self._resumed:
            self._resumed = True
            self._survey.resume(self._start)

    @property
    def _start(self) -> MatchStart:
        assert self._composer.start
        return self._composer.start

    def _other_match(self, frames: Frames) -> OtherMatchError:
        return OtherMatchError(
            f"{self._export.name}: the positions at {frames.t_ms[0]} ms do not continue match "
            f"{self._start.match!r}, which was sent up to {self._last_ms} ms. If they are of "
            "another match, pass --match with a new id, or --afresh to replace it. Rows must be "
            "in the order of time"
        )

    def _write(self, until_ms: int, *, final: bool = False) -> None:
        if not self._survey.origin or (self._ended and not self._held):
            return
        if self._ended:
            log.warning("the match goes on after its end, and is sent again from its start")
            self._journal.reopen()
            self._ended = False
        frames = self._survey.with_balls(joined(self._held)) if self._held else None
        self._held = []
        records = self._revised(frames, final=final)
        records += self._composer.records(frames, until_ms)
        if records:
            self._journal.append(records)
        if frames:
            self._last_ms = int(frames.t_ms[-1])

    def _revised(self, frames: Frames | None, *, final: bool) -> list[Record]:
        assert self._framer
        export, match, before = self._export, self._framer.match, self._composer.start
        news = self._desk.poll(export.events, export.lineup, match, final=final)
        clocks = self._splicer.clocks
        cast = len(self._framer.people), tuple(self._survey.teams)
        known = cast, len(clocks), export.caught_up, final
        if not news and known == self._known:
            return []
        self._known = known
        if before is None:
            assert frames
            before = self._survey.start(match, int(frames.t_ms[0]))
        # The second half's file may lack someone whom the first half's had.
        people = self._framer.people | {Track(p.team, p.id): p for p in before.roster}
        order = dict.fromkeys([*(team.id for team in before.teams), *self._survey.teams])
        teams = tuple(Team(team, team) for team in order if team in self._survey.teams)
        roster = tuple(people[track] for track in sorted(people) if track.team in cast[1])
        start = replace(before, teams=teams, roster=roster)
        recording, event_ids = self._desk.recording(start, self._now_ms, clocks, final=final)
        if self._composer.start is None:
            log.info("%s", _summary(recording.start))
        return self._composer.revise(recording, event_ids)

    def _explain(self) -> None:
        if self._framer is None:
            log.info("waiting: %s", self._export.fault or f"{self._export.name} has no rows yet")
        elif not self._survey.origin:
            log.warning("holding the frames back: %s", self._survey.doubt)
        elif self._ended:
            log.info("all of this was sent and ended before; --afresh plays it again")
        elif self._fresh and time.monotonic() - self._news_s < STALL_S:
            self._desk.check_lead(self._now_ms, self._splicer.clocks)


def _summary(start: MatchStart) -> str:
    teams = " against ".join(repr(team.id) for team in start.teams)
    play = ", play begins with the scout's first period" if start.has_periods else ""
    return f"match {start.match!r}: {teams}, x and y count from the {start.origin}{play}"
