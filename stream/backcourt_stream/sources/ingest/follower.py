"""Turns a growing export into the records of the journal, one step at a time.

After a restart the export is read from its top again, and the clock leaves out whatever the journal
already has.
"""

import logging
import time
from collections.abc import Sequence

import polars as pl

from backcourt_models.errors import InputError
from backcourt_models.records import Frames, MatchStart, Record
from backcourt_stream.sources.clock import JUMP_MS, NEVER, unbroken
from backcourt_stream.sources.frames import after, blocks, joined, seen_in, shifted
from backcourt_stream.sources.ingest.calibration import LiveCalibration
from backcourt_stream.sources.ingest.framer import UNSORTED, Framer
from backcourt_stream.sources.ingest.journal import Journal
from backcourt_stream.sources.ingest.journal_clock import JournalClock
from backcourt_stream.sources.ingest.periods import is_decided
from backcourt_stream.sources.ingest.position_files import PositionFiles
from backcourt_stream.sources.ingest.scout_files import ScoutFiles
from backcourt_stream.sources.ingest.writer import JournalWriter
from backcourt_stream.sources.options import ReadOptions
from backcourt_stream.sources.positions.instants import RATE_FRAMES
from backcourt_stream.sources.positions.sightings import APART_MS
from backcourt_stream.sources.restarts import Clock
from backcourt_stream.sources.tables.content import UTF8, blaming

STALL_S = 10.0
"""Positions that have not come for this long have paused, and the scout's clock runs on alone."""
OTHER_MATCH_MS = 3 * 3_600_000
"""No match pauses this long."""
NEXT_MATCH_MS = 1_800_000
"""No break is this long, so after such a pause a match that is over is followed by another."""

log = logging.getLogger(__name__)


class OtherMatchError(InputError):
    """The export does not continue the match in the journal."""


class Follower:
    """Makes the records of one match from files that are still being written."""

    def __init__(
        self,
        positions: PositionFiles,
        journal: Journal,
        name: str,
        teams: Sequence[str],
        options: ReadOptions,
    ) -> None:
        self._positions, self._journal, self._name = positions, journal, name
        self._framer: Framer | None = None
        self._calibration = LiveCalibration(options, teams, journal.adjustments())
        self._clock: JournalClock | None = None
        """None until the journal has frames."""
        self._scout = ScoutFiles(options.get("encoding", UTF8), positions.restarts)
        self._writer = JournalWriter(journal, positions, self._calibration, self._scout)
        self._held: list[Frames] = []
        """Frames that are not in the journal yet, as when they wait for the calibration."""
        self._ended = journal.ended
        self._resumed = journal.last_ms is None
        """Whether the export is known to be of the journal's match."""
        self._stopped_ms = None
        """Where the journal's frames end, until the export is seen to go on from there."""
        if journal.notes.path == positions.path and not self._ended:
            self._stopped_ms = journal.last_ms
            if not journal.over:
                positions.include_rotated(journal.notes.path_written_s)
        self._read_ms = NEVER
        """The time of the last frame that was read, on the export's clock."""
        self._fresh = False
        """Whether that frame was new to the journal."""
        self._reached_ms, self._count = NEVER, 0
        """The latest time of all the frames that were read, and their number."""
        self._news_s = time.monotonic()
        self._spoke_s = self._news_s - STALL_S + 1

    @property
    def idle_s(self) -> float | None:
        """How long ago the last rows came, or None before the first."""
        return time.monotonic() - self._news_s if self._framer else None

    @property
    def fault(self) -> str | None:
        """Why the scout's events are left out, if they are."""
        return self._scout.fault

    def step(self, *, final: bool = False) -> bool:
        """Journal what is new, and return whether there were rows.

        Raises InputError if the export is unusable, or is of another match than the journal.
        """
        rows = self._positions.read(final=final)
        if rows is not None:
            self._news_s = time.monotonic()
            self._framer = self._framer or Framer(self._positions.match or self._name)
            with blaming(self._positions.name):
                for part in self._framer.by_clock(rows):
                    self._add(self._framer, part)
        elif self._clock and self._clock.is_waiting:
            with blaming(self._positions.name):
                self._keep_all(self._clock.caught_up())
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
            raise self._positions.fault or InputError(f"{self._positions.name}: no positions")
        with blaming(self._positions.name):
            self._take(self._framer.finish(), last=True)
            self._keep_all(self._clock.finish() if self._clock else [])
            self._calibration.finish(self._held, self._framer.identities.usual_origin)
        self._write(-NEVER, final=True)
        if self._ended:
            self._explain()
        elif (last_ms := self._journal.last_ms) is not None:
            self._writer.end(last_ms)

    def _add(self, framer: Framer, rows: pl.DataFrame) -> None:
        try:
            frames = framer.add(rows)
        except InputError as error:
            if not self._calibration.origin:
                raise
            log.warning("%s: %s; those rows are left out", self._positions.name, error)
        else:
            self._take(frames)

    def _take(self, block: Frames | None, *, last: bool = False) -> None:
        """Pass frames through the clock, or hold them as they are while nothing has been sent."""
        for frames in unbroken(block) if block else ():
            if not last:  # What is left at the end may be strays.
                self._check_pause(frames)
            fell = frames.t_ms[0] <= self._read_ms
            self._read_ms, self._fresh = frames.t_ms.item(-1), False
            if fell:
                self._write(NEVER)  # The clock compares frames only with those in the journal.
            if self._clock is None and self._journal.last_ms is not None:
                self._clock = JournalClock(
                    journal=self._journal,
                    adjustments=self._calibration.adjustments,
                    on_restart=self._restart,
                ).resumed()
            if self._clock is None:
                if fell:
                    self._overwrite(frames)
                self._keep(frames)
                continue
            if not (last and self._resumed) and not self._continues(frames, self._clock.shift_ms):
                raise self._other_match(frames)
            # A jump may decide on waiting frames, which must be kept before more are judged.
            first = int(self._clock.is_waiting)
            self._pass(self._clock, frames[:first])
            self._pass(self._clock, frames[first:])

    def _pass(self, clock: JournalClock, frames: Frames) -> None:
        ready = [record for part in blocks(frames) for record in clock.take(part)]
        if clock.has_repeated or ready:
            self._resume()
        self._keep_all(ready)

    def _check_pause(self, frames: Frames) -> None:
        """Raise InputError after hours without rows, unless only stray stamps came before them."""
        pause_ms = frames.t_ms.item(0) - self._reached_ms
        if pause_ms > APART_MS and self._count >= RATE_FRAMES:
            raise InputError(
                f"the positions at {frames.t_ms[0]} ms come after a pause "
                f"of {pause_ms // 3_600_000} hours, so they are of another match: give each "
                "match its own file and folder"
            )
        if pause_ms > APART_MS and self._journal.last_ms is None:
            self._held = []
            self._calibration.forget()
        self._reached_ms = max(self._reached_ms, frames.t_ms.item(-1))
        self._count += len(frames)

    def _overwrite(self, frames: Frames) -> None:
        """Let frames from further back take the place of those held, before anything is sent."""
        later = [each for each in self._held if each.t_ms[-1] >= frames.t_ms[0]]
        self._held = self._held[: len(self._held) - len(later)]
        if sum(map(len, later)) >= RATE_FRAMES:
            before, now = seen_in(joined(later)), seen_in(frames)
            if before and now and before.isdisjoint(now):
                raise InputError(UNSORTED)

    def _keep_all(self, ready: list[Record]) -> None:
        """Keep what the clock has let through, and journal the clock first if it is a new one."""
        parts = [record for record in ready if isinstance(record, Frames)]
        if not parts or self._clock is None:
            return
        clocks = self._journal.clocks()
        if self._clock.shift_ms != clocks[-1].shift_ms:
            clock = Clock(self._clock.shift_ms, parts[0].t_ms.item(0))
            self._journal.add_clock(
                self._scout.next_clock(clock, clocks, self._writer.merger.event_ids)
            )
            log.warning(
                "%s: the clock began again at %d ms, which is sent as %d ms. If this is another "
                "match, run again with a new --match",
                *(self._positions.name, clock.first_ms - clock.shift_ms, clock.first_ms),
            )
        self._keep(parts[0] if len(parts) == 1 else joined(parts))

    def _keep(self, frames: Frames) -> None:
        """Hold frames that are on the match's clock, except those that the journal has."""
        if (last_ms := self._journal.last_ms) is not None:
            frames = after(frames, last_ms)
        if len(frames):
            self._note_unread(frames.t_ms.item(0))
            self._fresh = True
            self._calibration.add(frames)
            self._held.append(frames)

    def _note_unread(self, next_ms: int) -> None:
        """Note a gap after the journal's frames, unless the export shows that it had it too."""
        last_ms, self._stopped_ms = self._stopped_ms, None
        if (
            last_ms
            and self._clock
            and not self._clock.has_repeated
            and next_ms >= last_ms + JUMP_MS
        ):
            self._journal.notes.unread_ms.append((last_ms, next_ms))
            log.warning(
                "%s was replaced while `ingest` was down, and has no rows from %d to %d ms",
                *(self._positions.name, last_ms, next_ms),
            )

    def _continues(self, frames: Frames, shift_ms: int) -> bool:
        """Return whether frames may be of the journal's match, by its id, time and teams."""
        lead_ms = frames.t_ms.item(0) + shift_ms - (self._journal.last_ms or 0)
        # That a rotated file is of this match says nothing about the file after it.
        is_sure = self._resumed and (self._positions.caught_up or not self._positions.rotated)
        return (is_sure and lead_ms <= NEXT_MATCH_MS) or (
            frames.match == self._writer.start.match
            and lead_ms < OTHER_MATCH_MS
            and not (lead_ms > NEXT_MATCH_MS and self._journal.over)
            and (lead_ms <= 0 or self._calibration.fits(frames, self._writer.start))
        )

    def _restart(self, frames: Frames) -> None:
        """Finish the old clock. Raises OtherMatchError if the new one is of another match."""
        assert self._framer and self._clock
        start, journal = self._writer.start, self._journal
        replaceable = is_decided(journal.without_frames()) if self._resumed else journal.over
        if replaceable or not (
            self._calibration.fits(frames, start) and _same_players(frames, start)
        ):
            raise self._other_match(frames)
        self._resume()
        if leftover := self._framer.leftover:
            leftover = shifted(leftover, self._clock.shift_ms)
            # Unless it is of a file that was only read again, it is the end of the old clock.
            if 0 < leftover.t_ms[0] - (self._journal.last_ms or 0) <= JUMP_MS:
                self._keep(leftover)
        self._write(NEVER)
        self._scout.poll(self._positions.events, self._positions.lineup, start.match, final=False)

    def _resume(self) -> None:
        if not self._resumed:
            self._resumed = True
            self._calibration.resume(self._writer.start)

    def _other_match(self, frames: Frames) -> OtherMatchError:
        return OtherMatchError(
            f"the positions at {frames.t_ms[0]} ms do not continue match "
            f"{self._writer.start.match!r}, which was sent up to {self._journal.last_ms} ms. "
            "If they are of another match, pass --match with a new id, or --afresh to replace it. "
            "Rows must be in the order of time"
        )

    @property
    def _now_ms(self) -> int:
        """How far the match's positions have got."""
        assert self._framer
        if self._fresh:
            return self._framer.complete_ms + (self._clock.shift_ms if self._clock else 0)
        last_ms = self._journal.last_ms
        return NEVER if last_ms is None or (self._clock and self._clock.is_waiting) else last_ms + 1

    def _write(self, until_ms: int, *, final: bool = False) -> None:
        """Journal the held frames, and the scout's entries up to a time."""
        if not self._calibration.origin or (self._ended and not self._held):
            return
        if self._ended:
            log.warning("the match goes on after its end, and is sent again from its start")
            self._journal.reopen()
            self._ended = False
        assert self._framer
        frames = self._calibration.adjustments.apply(joined(self._held)) if self._held else None
        self._held, match, people = [], self._framer.match, self._framer.identities.people.values()
        revised = self._writer.revise(match, people, frames, self._now_ms, final=final)
        self._writer.write(revised, frames, until_ms)

    def _explain(self) -> None:
        if self._framer is None:
            log.info(
                "waiting: %s", self._positions.fault or f"{self._positions.name} has no rows yet"
            )
        elif self._clock and self._clock.is_waiting and not self._ended:
            log.info("waiting: the latest positions are from before those that were sent")
        elif not self._calibration.origin:
            log.warning("holding the frames back: %s", self._calibration.doubt)
        elif self._ended:
            log.info("all of this was sent and ended before; --afresh plays it again")
        elif self._fresh and time.monotonic() - self._news_s < STALL_S:
            self._scout.check_lead(self._now_ms, self._journal.clocks())


def _same_players(frames: Frames, start: MatchStart) -> bool:
    """Return whether most of the teams' players who are seen in the frames are on the roster."""
    teams, roster = {team.id for team in start.teams}, {(p.team, p.id) for p in start.roster}
    listed = [track in roster for track in seen_in(frames) if track.team in teams]
    return 2 * sum(listed) > len(listed)
