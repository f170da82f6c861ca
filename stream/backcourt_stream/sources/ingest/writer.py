"""Writes frames to the journal, with the match's start and the scout's entries among them."""

import logging
from collections.abc import Collection
from typing import TYPE_CHECKING

from msgspec.structs import replace

from backcourt_models.messages import Shot
from backcourt_models.records import Frames, MatchEnd, MatchStart, Player, Record, Track
from backcourt_stream.sources.clock import NEVER
from backcourt_stream.sources.frames import joined
from backcourt_stream.sources.ingest.calibration import LiveCalibration
from backcourt_stream.sources.ingest.journal import Journal
from backcourt_stream.sources.ingest.merge import RecordMerger
from backcourt_stream.sources.ingest.position_files import PositionFiles
from backcourt_stream.sources.ingest.scout_files import ScoutFiles

if TYPE_CHECKING:
    from backcourt_stream.sources.events.placement import ShotDetector

LATE_WHISTLE_MS = 80_000
"""The analyzer makes up for a period's start that comes this late, and not for a later one."""
ALIGN_EVERY_MS = 10_000
"""A score sheet is aligned with the shots whenever it changes, and after this much play."""

log = logging.getLogger(__name__)


class JournalWriter:
    """Where an entry comes too late to take effect, it writes the match again from its start."""

    def __init__(
        self,
        journal: Journal,
        positions: PositionFiles,
        calibration: LiveCalibration,
        scout: ScoutFiles,
    ) -> None:
        self.merger = RecordMerger(journal.without_frames())
        self._journal, self._positions = journal, positions
        self._calibration, self._scout = calibration, scout
        self._revised_for: object = None
        """What the start and the scout's entries were last worked out from."""
        self._detector: ShotDetector | None = None

    @property
    def start(self) -> MatchStart:
        assert self.merger.start
        return self.merger.start

    def revise(
        self,
        match: str,
        people: Collection[Player],
        frames: Frames | None,
        now_ms: int,
        *,
        final: bool,
    ) -> list[Record]:
        """Bring the start and the scout's entries up to date, and return a changed start."""
        positions, before = self._positions, self.merger.start
        calibration, clocks = self._calibration, self._journal.clocks()
        news = self._scout.poll(positions.events, positions.lineup, match, final=final)
        aligns = self._scout.has_only_match_clock and positions.caught_up and not final
        cast = len(people), len(calibration.adjustments.keepers), tuple(calibration.teams)
        known = cast, len(clocks), positions.caught_up, final, aligns and now_ms // ALIGN_EVERY_MS
        if not news and known == self._revised_for:
            return []
        self._revised_for = known
        if before is None:
            assert frames
            start = calibration.start(match, frames.t_ms.item(0), people)
        else:
            start = _updated(before, calibration.start(match, before.t_ms, people))
        shots = self._shots(start) if aligns else None
        recording, event_ids = self._scout.recording(start, now_ms, clocks, shots, final=final)
        if before is None:
            log.info("%s", _summary(recording.start))
        return self.merger.revise(recording, event_ids)

    def write(self, records: list[Record], frames: Frames | None, until_ms: int) -> None:
        """Journal the records, the frames, and the scout's entries up to a time."""
        journal, positions = self._journal, self._positions
        came_late = self.merger.opens_period_before((journal.last_ms or NEVER) - LATE_WHISTLE_MS)
        if records := [*records, *self.merger.records(frames, until_ms)]:
            journal.notes.path = positions.path
            journal.notes.path_written_s = positions.written_s or journal.notes.path_written_s
            journal.append(records, self._calibration.adjustments)
        if came_late:
            log.warning("a period's start has come late, so the match is sent again from its start")
            self._play_again(until_ms, None)

    def end(self, last_ms: int) -> None:
        """Journal the end. Events that say no more than the match clock now get their times."""
        if self._scout.needs_aligning:
            self._detector = None
            self._play_again(-NEVER, self._shots(self.start, final=True))
        self._journal.append([MatchEnd(match=self.start.match, t_ms=last_ms)])

    def _play_again(self, until_ms: int, shots: list[Shot] | None) -> None:
        """End the match, and journal it again with each of the scout's entries in its place."""
        frames, clocks = joined(self._journal.frames()), self._journal.clocks()
        recording, _ = self._scout.recording(
            self.start, frames.t_ms.item(-1), clocks, shots, final=until_ms == -NEVER
        )
        self.merger = RecordMerger([])
        again = [*self.merger.revise(recording, None), *self.merger.records(frames, until_ms)]
        self._journal.append([MatchEnd(match=frames.match), *again])

    def _shots(self, start: MatchStart, *, final: bool = False) -> list[Shot]:
        """Return the shots that the journal's frames show."""
        # Importing the analyzer loads its kernels, which other matches are followed without.
        from backcourt_stream.sources.events.placement import ShotDetector

        detector = self._detector = self._detector or ShotDetector(start)
        detector.take(self._journal.frames(after_ms=detector.last_ms), final=final)
        return detector.shots


def _updated(sent: MatchStart, now: MatchStart) -> MatchStart:
    """Add new teams and players to a start. A second half's file may lack some of the first's."""
    people = {Track(player.team, player.id): player for player in (*now.roster, *sent.roster)}
    teams = [team for team in dict.fromkeys((*sent.teams, *now.teams)) if team in now.teams]
    playing = {team.id for team in teams}
    roster = (people[track] for track in sorted(people) if track.team in playing)
    return replace(sent, teams=tuple(teams), roster=tuple(roster))


def _summary(start: MatchStart) -> str:
    teams = " against ".join(repr(team.id) for team in start.teams)
    play = ", play begins with the scout's first period" if start.has_periods else ""
    return f"match {start.match!r}: {teams}, x and y count from the {start.origin}{play}"
