"""Settles the origin, the teams and the balls from the first play, and keeps an eye on them."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import compress

import numpy as np

from backcourt_models.errors import InputError
from backcourt_models.records import BALL, Frames, MatchStart, Team, Track
from backcourt_models.sport import sport_named
from backcourt_offline.readers import ReadOptions
from backcourt_offline.readers.balls import as_balls, flying, unnamed
from backcourt_offline.readers.court import ORIGINS, SAMPLE_MS, Origin, find_origin
from backcourt_offline.readers.instants import check_rate
from backcourt_offline.readers.running import Running
from backcourt_offline.readers.squads import playing_teams

FIRST_LOOK_MS = 2000
"""Every working sensor has reported by then."""
WINDOW_MS = 30_000
"""What one look takes in, the time between later looks, and the wait for a team or a ball."""
PATIENCE_MS = 300_000
"""A drill may look like a court of another size or place, but not for this long."""
MOVERS, MOVE_M, SPREAD_M = 3, 2.0, 6.0
"""Play, unlike a bench or a walk down the tunnel: so many move so far, so widely on both axes."""
SQUAD = 3
"""A smaller group may be anything, and is not taken for a team while others may yet come."""
MIXED_ORIGIN = (
    "x and y count neither both from the low corner nor both from the centre, which only a "
    "finished file can be corrected for: change the export, or use `replay`"
)

log = logging.getLogger(__name__)


class Survey:
    """What a whole file would tell, told from the frames so far."""

    def __init__(self, options: ReadOptions, teams: Sequence[str] = ()) -> None:
        self.teams = list(teams)
        self.origin: Origin | None = None
        """None until both it and the teams are settled."""
        self.doubt = f"the first {FIRST_LOOK_MS // 1000} s of positions are not there yet"
        """Why nothing is settled."""
        self._options, self._declared = options, bool(teams)
        self._sport = sport_named(options.get("sport", "handball"))
        self._seen: list[Frames] = []
        self._sample: list[Frames] = []
        """Of the frames since the play was found, two a second."""
        self._balls: set[Track] = set()
        """Those that are not called so, and have flown."""
        self._since_ms: int | None = None
        self._looked_ms = self._sound_ms = 0
        """The time of the last look, and of the last that found no fault."""

    def fits(self, frames: Frames, start: MatchStart) -> bool:
        """Whether frames can be of a match that has begun: no other team plays in them."""
        teams = {team.id for team in start.teams}
        with suppress(InputError):
            return self._declared or len(teams | set(self._squads(frames))) <= 2
        return True

    def resume(self, start: MatchStart) -> None:
        """Keep to what was settled before. Raises InputError if the options now say otherwise."""
        given = {"sport": self._sport.name, "y_axis": self._options.get("y_axis", "up")}
        for name, value in (given | {"origin": self._options.get("origin")}).items():
            if value not in (None, sent := getattr(start, name)):
                option = name.replace("_", "-")
                raise InputError(
                    f"the match began with --{option} {sent}: add --afresh to change it"
                )
        tracked = {player.team for player in start.roster}
        self.teams = self.teams or [team.id for team in start.teams if team.id in tracked]
        self.origin = start.origin

    def look(self, frames: Frames, *, fresh: bool) -> None:
        """Take the next frames into account.

        If they are `fresh`, and not just read again, raises InputError for play off the court.
        """
        first_ms, last_ms = int(frames.t_ms[0]), int(frames.t_ms[-1])
        if self._since_ms is None or first_ms < self._looked_ms:
            self.forget()
            self._since_ms = self._looked_ms = self._sound_ms = first_ms
        self._seen.append(frames)
        watching = self.origin and len(self.teams) > 1 and not self._lacks_ball(frames, self.teams)
        if last_ms - self._looked_ms < (WINDOW_MS if watching else FIRST_LOOK_MS):
            return
        if not self.origin:  # what came before the play, such as a run outside, is not judged
            self._sample = []
        window, self._looked_ms = self._window(), last_ms
        try:
            if self.origin:
                self._review(window)
            else:
                self._settle(window, patient=last_ms - self._since_ms < WINDOW_MS)
        except InputError as error:
            self.doubt = str(error)
        if fresh:
            self._confirm()

    def forget(self) -> None:
        """Begin to look afresh, since the frames so far do not lead up to the next."""
        self._seen, self._sample, self._since_ms = [], [], None

    def with_balls(self, frames: Frames) -> Frames:
        """Where nothing is called a ball, call so what has flown."""
        return as_balls(frames, self._balls) if self._balls and unnamed(frames.tracks) else frames

    def conclude(self, held: Sequence[Frames], usual: Origin | None) -> None:
        """Judge as for a whole file, since no more will come. Raises InputError if that fails."""
        if self.origin and self._seen:
            self._window()
            self._confirm(final=True)
        elif held and not self.origin:
            frames = self._find_balls(joined(held))
            self.teams = self.teams or playing_teams(frames, self._sport)
            find = partial(self._origin, frames, self.teams, self._options.get("origin"), usual)
            self.origin = self._checked(frames, self.teams, find)

    def start(self, match: str, t_ms: int) -> MatchStart:
        """Declare what has been settled."""
        assert self.origin
        return MatchStart(
            match=match,
            t_ms=t_ms,
            sport=self._sport.name,
            teams=tuple(Team(team, team) for team in self.teams),
            origin=self.origin,
            y_axis=self._options.get("y_axis", "up"),
        )

    def _window(self) -> Frames:
        """Return the latest frames, and add those that are new to the sample."""
        last_ms = self._seen[-1].t_ms[-1]
        self._seen = [each for each in self._seen if each.t_ms[-1] > last_ms - WINDOW_MS]
        frames = joined(self._seen)
        _, rows = np.unique(frames.t_ms // SAMPLE_MS, return_index=True)
        if self._sample:
            rows = rows[frames.t_ms[rows] > self._sample[0].t_ms[-1]]
        new = Frames(frames.match, frames.tracks, frames.t_ms[rows], frames.xy[rows])
        self._sample = [joined([*self._sample, new])]
        return self._find_balls(frames)

    def _find_balls(self, frames: Frames) -> Frames:
        for track in sorted(flying(frames) - self._balls):
            log.info("%r of %r flies, and is a ball from here on", track.player, track.team)
            self._balls.add(track)
        return self.with_balls(frames)

    def _lacks_ball(self, frames: Frames, teams: list[str]) -> bool:
        """Whether no ball is known, though something outside the teams may be one."""
        return not self._balls and any(team not in teams for team, _ in unnamed(frames.tracks))

    def _settle(self, frames: Frames, *, patient: bool) -> None:
        teams = self.teams or self._squads(frames)
        if len(teams) < 1 + patient:
            raise InputError("two teams have not been seen yet: name them with --team")
        given = self._options.get("origin")
        find = partial(self._origin, frames, teams, given, "corner")
        origin = self._checked(frames, teams, find if given else lambda: self._shown(frames, teams))
        if patient and self._lacks_ball(frames, teams):
            raise InputError("nothing is called a ball, and nothing has flown like one yet")
        self.teams, self.origin, self._sound_ms = teams, origin, self._looked_ms

    def _checked(self, frames: Frames, teams: list[str], find: Callable[[], Origin]) -> Origin:
        """Find the origin. Raises InputError where the readers would refuse or move the frames."""
        check_rate(frames.t_ms)
        running, given = self._running(frames, teams), bool(self._options.get("origin"))
        if not given and running.other_corner() is not None:
            raise InputError(MIXED_ORIGIN)
        origin = find()
        running.check_pace()
        running.check_court(origin, given=given)
        return origin

    def _confirm(self, *, final: bool = False) -> None:
        """Raise InputError if the readers would refuse the play so far, plainly or for long."""
        if not (origin := self.origin):
            return
        sample = self._sample[0]
        try:
            self._checked(sample, self.teams, lambda: origin)
        except InputError as error:
            running, given = self._running(sample, self.teams), self._options.get("origin")
            if not given and (other := running.other_origin(origin)):
                raise InputError(
                    f"x and y count from the {other}: run again with --afresh --origin {other}, "
                    f"or with --origin {origin} to go on as before"
                ) from None
            lasting = final or self._looked_ms - self._sound_ms > PATIENCE_MS
            if not given and (lasting or running.is_off_court(origin)):
                raise
            log.warning("%s", error)
        else:
            self._sound_ms = self._looked_ms

    def _running(self, frames: Frames, teams: list[str]) -> Running:
        plays = [track.team in teams for track in frames.tracks]
        return Running.of(frames.t_ms, frames.xy[:, plays], self._sport)

    def _review(self, frames: Frames) -> None:
        squads = self.teams if self._declared else self._squads(frames)
        self.teams = list(dict.fromkeys(self.teams + squads))[:2]
        if others := [team for team in squads if team not in self.teams]:
            log.warning(
                "%r is seen more than %s, who are analyzed: if that is wrong, run again with "
                "--afresh, and --team for each team",
                others[0],
                " or ".join(map(repr, self.teams)),
            )
        if (origin := self._shown(frames, self.teams)) != self.origin:
            log.warning(
                "the positions now seem to count from the %s, not the %s: if they do, run again "
                "with --afresh --origin %s",
                *(origin, self.origin, origin),
            )

    def _squads(self, frames: Frames) -> list[str]:
        groups = [track.team for track in frames.tracks]
        return [team for team in playing_teams(frames, self._sport) if groups.count(team) >= SQUAD]

    def _shown(self, frames: Frames, teams: list[str]) -> Origin:
        """The origin that the play leaves no doubt about. Raises InputError if there is doubt."""
        found = {self._origin(frames, teams, None, usual) for usual in ORIGINS}
        xy = frames.xy[:, [track.team in teams for track in frames.tracks]]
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
        return found.pop()

    def _origin(
        self, frames: Frames, teams: list[str], given: Origin | None, usual: Origin | None
    ) -> Origin:
        plays = [track.team in teams for track in frames.tracks]
        if not any(plays):
            groups = sorted({track.team for track in frames.tracks} - {BALL})
            raise InputError(f"--team names none of the positions' groups, which are {groups[:8]}")
        return find_origin(frames.t_ms, frames.xy[:, plays], self._sport, given=given, usual=usual)


def same_players(frames: Frames, start: MatchStart) -> bool:
    """Whether most of a match's teams' players that are seen in the frames are on its roster."""
    teams, roster = {team.id for team in start.teams}, {(p.team, p.id) for p in start.roster}
    listed = [track in roster for track in seen_in(frames) if track.team in teams]
    return 2 * sum(listed) > len(listed)


def seen_in(frames: Frames) -> set[Track]:
    return set(compress(frames.tracks, np.isfinite(frames.xy).sum(axis=(0, 2))))


def joined(blocks: Sequence[Frames]) -> Frames:
    """Join consecutive frames, whose tracks may differ."""
    tracks = sorted({track for block in blocks for track in block.tracks})
    column = {track: index for index, track in enumerate(tracks)}
    t_ms = np.concatenate([block.t_ms for block in blocks])
    xy = np.full((len(t_ms), len(tracks), 2), np.nan, np.float32)
    row = 0
    for block in blocks:
        xy[row : row + len(block), [column[track] for track in block.tracks]] = block.xy
        row += len(block)
    return Frames(blocks[0].match, tuple(tracks), t_ms, xy)
