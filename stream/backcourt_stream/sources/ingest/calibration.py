"""Calibrates a source from its first play, and keeps checking the result while the match runs."""

import logging
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from backcourt_models.errors import InputError
from backcourt_models.records import Frames, MatchStart
from backcourt_stream.sources.frames import joined
from backcourt_stream.sources.options import ReadOptions
from backcourt_stream.sources.positions.balls import flying, unnamed
from backcourt_stream.sources.positions.calibration import Adjustments, Calibration
from backcourt_stream.sources.positions.court import ORIGINS, SAMPLE_MS, Movement, Origin
from backcourt_stream.sources.positions.instants import check_rate
from backcourt_stream.sources.positions.squads import SMALLEST_SQUAD, playing_teams

LOOK_MS = 2000
"""The time between looks at the play. Every working sensor reports within it."""
WINDOW_MS = 30_000
"""How much play one look takes in. It is also the time between checks of a calibrated source, and
the longest wait for a second team or a ball."""
PATIENCE_MS = 300_000
"""A drill may look like a court of another size or place, but not for this long."""
MOVERS, MOVE_M, SPREAD_M = 3, 2.0, 6.0
"""In play, unlike on a bench or in the tunnel, this many players move this far, and they are spread
this widely along both axes."""
MIXED_ORIGIN = (
    "x and y count neither both from the low corner nor both from the centre, which the first "
    "play did not show: change the export, or use `replay`"
)

log = logging.getLogger(__name__)


class LiveCalibration(Calibration):
    """A calibration from the frames so far. Its `origin` is None until frames can be sent."""

    def __init__(self, options: ReadOptions, teams: Sequence[str], saved: Adjustments) -> None:
        super().__init__(options, teams)
        self.adjustments = saved
        self.doubt = f"the first {LOOK_MS // 1000} s of positions are not there yet"
        """Why there is no origin yet."""
        self._declared = bool(teams)
        self._recent: list[Frames] = []
        self._sample: list[Frames] = []
        """Two frames a second since the play was found."""
        self._since_ms: int | None = None
        self._looked_ms = self._checked_ms = self._faultless_ms = 0

    def fits(self, frames: Frames, start: MatchStart) -> bool:
        """Return whether frames can be of a match that has begun: no other team plays in them."""
        teams = {team.id for team in start.teams}
        with suppress(InputError):
            return self._declared or len(teams | set(self._squads(frames))) <= 2
        return True

    def resume(self, start: MatchStart) -> None:
        """Keep to what was sent before. Raises InputError if the options now say otherwise."""
        given = {"sport": self.sport.name, "y_axis": self.options.get("y_axis", "up")}
        for name, value in (given | {"origin": self.options.get("origin")}).items():
            if value not in (None, sent := getattr(start, name)):
                option = name.replace("_", "-")
                raise InputError(
                    f"the match began with --{option} {sent}: add --afresh to change it"
                )
        tracked = {player.team for player in start.roster}
        self.teams = self.teams or [team.id for team in start.teams if team.id in tracked]
        self.origin = start.origin

    def add(self, frames: Frames) -> None:
        """Take the next frames into account. Raises InputError if the play has left the court."""
        first_ms, last_ms = frames.t_ms.item(0), frames.t_ms.item(-1)
        if self._since_ms is None or first_ms < self._looked_ms:
            self.forget()
            self._since_ms = self._looked_ms = self._checked_ms = self._faultless_ms = first_ms
        self._recent.append(frames)
        if last_ms - self._looked_ms < LOOK_MS:
            return
        if not self.origin:  # What came before the play, such as a run outside, is not judged.
            self._sample = []
        window, self._looked_ms = self._window(), last_ms
        for track in sorted(flying(window) - self.adjustments.balls):
            log.info("%r of %r flies, and is a ball from here on", track.player, track.team)
            self.adjustments.balls.add(track)
        if not self.origin:
            try:
                self._calibrate(window, patient=last_ms - self._since_ms < WINDOW_MS)
            except InputError as error:
                self.doubt = str(error)
                return
        is_due = last_ms - self._checked_ms >= WINDOW_MS
        if is_due or len(self.teams) < 2:
            self._review(window)
        # The whole sample takes longer to look at, and is surer.
        evidence = self._sample[0] if is_due else window
        if is_due or not self.has_seen_a_goal:
            self.check_shift(evidence)
        self.find_keepers(evidence)
        if is_due:
            self._checked_ms = last_ms
            self._check(final=False)

    def forget(self) -> None:
        """Begin again, because the frames so far do not lead up to the next ones."""
        self._recent, self._sample, self._since_ms = [], [], None

    def finish(self, held: Sequence[Frames], usual: Origin | None) -> None:
        """Judge as for a whole file, since no more will come. Raises InputError if that fails."""
        if self.origin and self._recent:
            self._window()
            self._check(final=True)
        elif held and not self.origin:
            self.complete(joined(held), usual)

    def _window(self) -> Frames:
        """Return the latest frames, and add those that are new to the sample."""
        last_ms = self._recent[-1].t_ms[-1]
        frames = joined([each for each in self._recent if each.t_ms[-1] > last_ms - WINDOW_MS])
        self._recent = [frames[int(frames.t_ms.searchsorted(last_ms - WINDOW_MS)) :]]
        _, rows = np.unique(frames.t_ms // SAMPLE_MS, return_index=True)
        if self._sample:
            rows = rows[frames.t_ms[rows] // SAMPLE_MS > self._sample[0].t_ms[-1] // SAMPLE_MS]
        new = Frames(frames.match, frames.tracks, frames.t_ms[rows], frames.xy[rows])
        self._sample = [joined([*self._sample, new])]
        return frames

    def _calibrate(self, frames: Frames, *, patient: bool) -> None:
        """Find the teams and the court. Raises InputError while there is any doubt."""
        trial = Calibration(self.options, self.teams or self._squads(frames))
        if len(trial.teams) < 1 + patient:
            raise InputError("two teams have not been seen yet: name them with --team")
        check_rate(frames.t_ms)
        lacks_ball = not self.adjustments.balls and any(
            track.team not in trial.teams for track in unnamed(frames.tracks)
        )
        if patient and lacks_ball:
            raise InputError("nothing is called a ball, and nothing has flown like one yet")
        if not self.options.get("origin"):
            self._require_play(frames, trial)
        trial.find_court(frames, "corner")
        self.teams, self.origin, self._faultless_ms = trial.teams, trial.origin, self._looked_ms
        self.adjustments.shifts = trial.adjustments.shifts

    def _check(self, *, final: bool) -> None:
        """Raise InputError if a file of the play so far would be refused, plainly or for long."""
        assert self.origin
        sample, given = self.adjustments.apply(self._sample[0]), self.options.get("origin")
        movement = Movement.of(sample.t_ms, self.players(sample), self.sport)
        try:
            if not given and movement.other_corner() is not None:
                raise InputError(MIXED_ORIGIN)
            movement.check_pace()
            movement.check_court(self.origin, given=bool(given))
        except InputError as error:
            if not given and (other := movement.other_origin(self.origin)):
                raise InputError(
                    f"x and y count from the {other}: run again with --afresh --origin {other}, "
                    f"or with --origin {self.origin} to go on as before"
                ) from None
            lasting = final or self._looked_ms - self._faultless_ms > PATIENCE_MS
            if not given and (lasting or movement.is_off_court(self.origin)):
                raise
            log.warning("%s", error)
        else:
            self._faultless_ms = self._looked_ms

    def _review(self, frames: Frames) -> None:
        """Add a second team that has appeared, and warn if the latest play suggests other teams."""
        squads = self.teams
        with suppress(InputError):
            squads = self.teams if self._declared else self._squads(frames)
        self.teams = list(dict.fromkeys(self.teams + squads))[:2]
        if others := [team for team in squads if team not in self.teams]:
            log.warning(
                "%r is seen more than %s, who are analyzed: if that is wrong, run again with "
                "--afresh, and --team for each team",
                others[0],
                " or ".join(map(repr, self.teams)),
            )

    def _squads(self, frames: Frames) -> list[str]:
        frames = self.adjustments.apply(frames)
        groups = [track.team for track in frames.tracks]
        teams = playing_teams(frames, self.sport)
        return [team for team in teams if groups.count(team) >= SMALLEST_SQUAD]

    def _require_play(self, frames: Frames, trial: Calibration) -> None:
        """Raise InputError unless the frames show play, and it fits only one origin."""
        xy = trial.players(frames)
        movement = Movement.of(frames.t_ms, xy, self.sport)
        found = {movement.origin(given=None, usual=usual) for usual in ORIGINS}
        low, high = np.fmin.reduce(xy), np.fmax.reduce(xy)
        moves = np.hypot(*(high - low).T) > MOVE_M
        if (
            len(found) > 1
            or moves.sum() < MOVERS
            or min(high[moves].max(axis=0) - low[moves].min(axis=0)) < SPREAD_M
        ):
            raise InputError(
                "the play has not shown yet where x and y count from: to begin at once, pass "
                "--origin corner or --origin centre"
            )
