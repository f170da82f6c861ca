"""From an export to the journal, one step at a time.

Nothing here is saved. After a restart the export is read from its top again, and whatever the
journal already has is checked against it and left out.
"""

import logging
import time
from collections.abc import Sequence

from msgspec.structs import replace

from backcourt_models.errors import InputError
from backcourt_models.records import Frames, MatchEnd, MatchStart, Record, Team, Track
from backcourt_offline.ingest.composer import Composer
from backcourt_offline.ingest.desk import Desk
from backcourt_offline.ingest.export import Export
from backcourt_offline.ingest.framer import DAWN, Framer
from backcourt_offline.ingest.journal import Journal
from backcourt_offline.ingest.survey import Survey, joined
from backcourt_offline.readers import ReadOptions
from backcourt_offline.readers.content import UTF8
from backcourt_offline.readers.court import Origin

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
        self._desk = Desk(options.get("encoding", UTF8))
        self._composer = Composer(journal.notes())
        self._held: list[Frames] = []
        """Frames that wait for the survey."""
        self._usual: Origin | None = "corner"
        self._known: object = None
        """What the composer was last told."""
        self._last_ms, self._ended = journal.last_ms, journal.ended
        self._resumed = self._last_ms is None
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
        frames = None
        if rows is not None:
            self._news_s = time.monotonic()
            self._framer = self._framer or Framer(self._export.match or self._name)
            # Our own tables count from a corner. Kinexon's, which name sensors, have no habit.
            self._usual = None if rows["sensor"].count() else self._usual
            try:
                frames = self._framer.add(rows)
            except InputError as error:
                if not self._survey.origin:
                    raise InputError(f"{self._export.name}: {error}") from None
                log.warning("%s: %s; those rows are left out", self._export.name, error)
        if frames:
            self._take(frames)
        if self._framer:
            paused_s = time.monotonic() - self._news_s
            self._write(self._framer.complete_ms + int(1000 * paused_s * (paused_s > STALL_S)))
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
        try:
            if frames := self._framer.finish():
                self._take(frames)
            if self._held and not self._survey.origin:
                self._survey.conclude(joined(self._held), self._usual)
        except OtherMatchError:
            raise
        except InputError as error:
            raise InputError(f"{self._export.name}: {error}") from None
        self._write(-DAWN, final=True)
        if self._ended:
            self._explain()
        elif self._last_ms is not None:
            self._journal.append([MatchEnd(match=self._framer.match, t_ms=self._last_ms)])

    def _take(self, frames: Frames) -> None:
        if self._held and frames.t_ms[0] <= self._held[-1].t_ms[-1]:
            self._held = [each for each in self._held if each.t_ms[-1] < frames.t_ms[0]]
        fresh = frames
        if self._last_ms is not None:
            stop = int(frames.t_ms.searchsorted(self._last_ms, "right"))
            self._compare(frames, stop)
            fresh = frames[stop:]
        self._survey.look(frames)
        if len(fresh):
            self._held.append(fresh)

    def _compare(self, frames: Frames, repeated: int) -> None:
        start, first_ms = self._composer.start, int(frames.t_ms[0])
        assert start and self._last_ms is not None
        agrees = self._journal.agrees(frames[:repeated]) if repeated else True
        near = start.t_ms - OTHER_MATCH_MS < first_ms < self._last_ms + OTHER_MATCH_MS
        belongs = self._resumed or (
            near and frames.match == start.match and (repeated or self._survey.fits(frames, start))
        )
        if agrees is False or not belongs:
            raise OtherMatchError(
                f"{self._export.name}: the positions at {first_ms} ms do not continue match "
                f"{start.match!r}, which was sent up to {self._last_ms} ms. If they are of another "
                "match, or their clock began again, pass --match with a new id, or --afresh to "
                "replace it. Rows must be in the order of time"
            )
        if agrees is None:
            log.warning("%s: positions from before those sent are left out", self._export.name)
        if not self._resumed:
            self._resumed = True
            self._survey.resume(start)

    def _write(self, until_ms: int, *, final: bool = False) -> None:
        if not self._survey.origin or (self._ended and not self._held):
            return
        if self._ended:
            log.warning("the match goes on after its end, and is sent again from its start")
            self._journal.reopen()
            self._ended = False
        frames, self._held = joined(self._held) if self._held else None, []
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
        known = (len(self._framer.people), tuple(self._survey.teams))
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
        roster = tuple(people[track] for track in sorted(people) if track.team in known[1])
        start = replace(before, teams=teams, roster=roster)
        recording, event_ids = self._desk.recording(start, self._framer.complete_ms)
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
        elif time.monotonic() - self._news_s < STALL_S:
            self._desk.check_lead(self._framer.complete_ms)


def _summary(start: MatchStart) -> str:
    teams = " against ".join(repr(team.id) for team in start.teams)
    play = ", play begins with the scout's first period" if start.has_periods else ""
    return f"match {start.match!r}: {teams}, x and y count from the {start.origin}{play}"
