"""Settles the origin and the teams from the first seconds of play, and keeps an eye on both."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from itertools import compress

import numpy as np

from backcourt_models.errors import InputError
from backcourt_models.records import BALL, Frames, MatchStart, Team
from backcourt_models.sport import sport_named
from backcourt_offline.readers import ReadOptions
from backcourt_offline.readers.court import ORIGINS, Origin, find_origin
from backcourt_offline.readers.squads import playing_teams

FIRST_LOOK_MS = 2000
"""Every working sensor has reported by then."""
WINDOW_MS = 30_000
"""What one look takes in, the time between later looks, and the wait for a second team."""
MOVERS, MOVE_M, SPREAD_M = 3, 2.0, 6.0
"""Play, unlike a bench or a walk down the tunnel: so many move so far, so widely on both axes."""
SQUAD = 3
"""A smaller group may be anything, and is not taken for a team while others may yet come."""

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
        self._since_ms: int | None = None
        self._looked_ms = 0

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

    def look(self, frames: Frames) -> None:
        """Take the next frames into account."""
        first_ms, last_ms = int(frames.t_ms[0]), int(frames.t_ms[-1])
        if self._since_ms is None or first_ms < self._looked_ms:
            self._seen, self._since_ms, self._looked_ms = [], first_ms, first_ms
        self._seen.append(frames)
        watching = self.origin and len(self.teams) > 1
        if last_ms - self._looked_ms < (WINDOW_MS if watching else FIRST_LOOK_MS):
            return
        self._looked_ms = last_ms
        self._seen = [each for each in self._seen if each.t_ms[-1] > last_ms - WINDOW_MS]
        try:
            if self.origin:
                self._review(joined(self._seen))
            else:
                self._settle(joined(self._seen), patient=last_ms - self._since_ms < WINDOW_MS)
        except InputError as error:
            self.doubt = str(error)

    def conclude(self, frames: Frames, usual: Origin | None) -> None:
        """Settle as for a whole file, since no more will come. Raises InputError if that fails."""
        self.teams = self.teams or playing_teams(frames, self._sport)
        self.origin = self._origin(frames, self.teams, self._options.get("origin"), usual)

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

    def _settle(self, frames: Frames, *, patient: bool) -> None:
        teams = self.teams or self._squads(frames)
        if len(teams) < 1 + patient:
            raise InputError("two teams have not been seen yet: name them with --team")
        given = self._options.get("origin")
        origin = (
            self._origin(frames, teams, given, "corner") if given else self._shown(frames, teams)
        )
        self.teams, self.origin = teams, origin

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
    seen = compress(frames.tracks, np.isfinite(frames.xy).sum(axis=(0, 2)))
    listed = [track in roster for track in seen if track.team in teams]
    return 2 * sum(listed) > len(listed)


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
