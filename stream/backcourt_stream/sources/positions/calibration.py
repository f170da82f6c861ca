"""Works out from the play what a source does not declare: its teams, its balls and its court.

A finished file is calibrated once, from all its frames. `ingest.calibration` takes the same steps
while the frames arrive.
"""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace

import msgspec
import numpy as np

from backcourt_models.arrays import Doubles, Floats
from backcourt_models.errors import InputError
from backcourt_models.records import BALL, Frames, MatchStart, Player, Team, Track
from backcourt_models.sport import sport_named
from backcourt_stream.sources.options import ReadOptions
from backcourt_stream.sources.positions.balls import flying, with_spares
from backcourt_stream.sources.positions.court import Movement, Origin, corner_of
from backcourt_stream.sources.positions.instants import check_rate
from backcourt_stream.sources.positions.keepers import court_shift, keepers_apart
from backcourt_stream.sources.positions.squads import playing_teams

log = logging.getLogger(__name__)


class Adjustments(msgspec.Struct):
    """The changes that a source's frames need before they are analyzed."""

    balls: set[Track] = set()
    """The objects that fly like a ball, although nothing is called one."""
    keepers: dict[Track, str] = {}
    """The team of each keeper who is tracked in another group."""
    shifts: list[tuple[float, float]] = msgspec.field(default_factory=lambda: [(0.0, 0.0)])
    """How far the court lies from its origin. The last estimate is the one in use."""

    def regrouped(self, tracks: Sequence[Track]) -> list[Track]:
        """Return the tracks with the balls and keepers in their proper groups."""
        groups = dict.fromkeys(with_spares(self.balls, tracks), BALL) | self.keepers
        result, taken = [], set(tracks)
        for track in tracks:
            moved = Track(groups.get(track, track.team), track.player)
            if moved != track and moved in taken:
                moved = Track(moved.team, f"{track.team} {track.player}")
            taken.add(moved)
            result.append(moved)
        return result

    def apply(self, frames: Frames) -> Frames:
        """Return the frames with their tracks regrouped and their court in its place."""
        if self.balls or self.keepers:
            tracks = self.regrouped(frames.tracks)
            order = sorted(range(len(tracks)), key=tracks.__getitem__)
            frames = replace(frames, tracks=tuple(sorted(tracks)), xy=frames.xy.take(order, axis=1))
        if any(shift := self.shifts[-1]):
            xy = frames.xy - np.array(shift, np.float32)
            # A lost sensor is often sent as (0, 0), which after the shift would look like a place.
            xy[(frames.xy[..., 0] == 0) & (frames.xy[..., 1] == 0)] = np.nan
            frames = replace(frames, xy=xy)
        return frames


class Calibration:
    """What is known of one source. Every method takes frames as the source gave them."""

    def __init__(self, options: ReadOptions, teams: Sequence[str] = ()) -> None:
        self.options = options
        self.sport = sport_named(options.get("sport", "handball"))
        self.teams = list(teams)
        self.origin: Origin | None = None
        self.adjustments = Adjustments()
        self.has_seen_a_goal = False

    def complete(self, frames: Frames, usual: Origin | None) -> None:
        """Calibrate from all the frames of a source. Raises InputError if they fit no court.

        The `usual` origin is taken if the play fits both.
        """
        check_rate(frames.t_ms)
        self.adjustments.balls |= flying(frames)
        self.teams = self.teams or playing_teams(self.adjustments.apply(frames), self.sport)
        self.find_court(frames, usual)
        self.find_keepers(frames)

    def find_court(self, frames: Frames, usual: Origin | None) -> None:
        """Find the origin and the court's shift. Raises InputError if the play is off the court."""
        given = self.options.get("origin")
        movement = Movement.of(frames.t_ms, self.players(frames), self.sport)
        corner = None if given else movement.other_corner()
        origin: Origin = "corner"
        if corner is None:
            origin = movement.origin(given=given, usual=usual)
            corner = corner_of(self.sport, origin)
        shift = corner - corner_of(self.sport, origin) + self._further_shift(frames, corner)
        movement.check_pace()
        movement.moved(-shift).check_court(origin, given=bool(given))
        self.origin = origin
        self._shift_to(shift)

    def check_shift(self, frames: Frames) -> None:
        """Move the court if later frames show that it is not where it was taken to be."""
        self._shift_to(self.adjustments.shifts[-1] + self._further_shift(frames, self._corner))

    def find_keepers(self, frames: Frames) -> None:
        """Give a team to each keeper who is tracked in a group of his own."""
        balls = with_spares(self.adjustments.balls, frames.tracks)
        found = keepers_apart(frames, self.teams, self.sport, self._corner, balls)
        self.adjustments.keepers = found | self.adjustments.keepers

    def start(self, match: str, t_ms: int, people: Iterable[Player]) -> MatchStart:
        """Return the record that declares the match. Those `people` who play are its roster."""
        assert self.origin
        people = list(people)
        tracks = self.adjustments.regrouped([Track(each.team, each.id) for each in people])
        roster = (
            msgspec.structs.replace(person, team=track.team, id=track.player)
            for track, person in sorted(dict(zip(tracks, people, strict=True)).items())
            if track.team in self.teams
        )
        return MatchStart(
            match=match,
            t_ms=t_ms,
            sport=self.sport.name,
            teams=tuple(Team(team, team) for team in self.teams),
            roster=tuple(roster),
            origin=self.origin,
            y_axis=self.options.get("y_axis", "up"),
        )

    def players(self, frames: Frames) -> Floats:
        """Return the places of the teams' players. Raises InputError if there are none."""
        plays = [track.team in self.teams for track in frames.tracks]
        if not any(plays):
            groups = sorted({track.team for track in frames.tracks} - {BALL})
            raise InputError(f"--team names none of the positions' groups, which are {groups[:8]}")
        return frames.xy[:, plays]

    @property
    def _corner(self) -> Doubles:
        assert self.origin
        return corner_of(self.sport, self.origin) + self.adjustments.shifts[-1]

    def _further_shift(self, frames: Frames, corner: Doubles) -> Doubles:
        """Return how far the keepers put the court from a corner. A given origin overrules them."""
        shift = court_shift(frames, self.teams, self.sport, corner)
        if shift is None:
            return np.zeros(2)
        self.has_seen_a_goal = True
        if shift.any():
            given = self.options.get("origin")
            log.warning(
                "%s: the keepers and the goal areas show that the positions are out by %+g m in x "
                "and %+g m in y, which is %s",
                *(frames.match, *shift),
                "left as it is because of --origin" if given else "corrected",
            )
            shift *= not given
        return shift

    def _shift_to(self, shift: Doubles) -> None:
        if (new := (float(shift[0]), float(shift[1]))) != self.adjustments.shifts[-1]:
            self.adjustments.shifts.append(new)
