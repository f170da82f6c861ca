"""Duels in a tracked match: the ball carrier, as the analyzer names him, takes on a defender."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from backcourt_models.match_clock import MatchClock
from backcourt_models.match_log import MatchLog
from backcourt_models.messages import Pass, Possession, Shot
from backcourt_models.recording import Recording
from backcourt_models.records import Player, Track
from backcourt_models.sport import sport_named
from backcourt_offline.analysis import analyze
from backcourt_offline.assessment.duels.duel import (
    LONGEST_GAP_MS,
    SHORTEST_MS,
    STEP_MS,
    Duel,
    trace,
)

SHORTEST_HOLD_MS = 700
"""A ball that is passed on sooner was never carried."""
CONTACT_M = 1.5
"""Two players meet when their sensors are this close, which is two arms' lengths."""
DRIVE_SPEED = 2.0
"""m/s towards the goal, faster than a walk."""
IN_THE_WAY = 0.5
"""The cosine of the widest angle, 60°, between the defender and the goal as the carrier sees it."""
KEEPER_M = 5.0
"""A defender this near the middle of the goal is the keeper, who is not taken on in a duel."""
LEAD_MS, FOLLOW_MS = 2000, 800
"""What is kept before and after the meeting. The run-up often starts before the catch."""


class _Hold(NamedTuple):
    player: str
    start_ms: int
    end_ms: int


def find_duels(recording: Recording) -> list[Duel]:
    """Analyze a match, and return its duels in order.

    An attack has one outcome, so only its last duel is given it.
    """
    log = MatchLog(analyze(recording))
    final, match_clock = log.messages(), MatchClock(log.scoreboards)
    releases = [m for m in final if isinstance(m, Pass | Shot)]
    times = [release.t_ms for release in releases]
    # Without a scout only failures would be known, and every pattern would seem hopeless.
    scouted = log.score is not None
    court = _Court(recording)
    duels: list[Duel] = []
    for attack in (m for m in final if isinstance(m, Possession)):
        first, stop = bisect_left(times, attack.start_ms), bisect_right(times, attack.end_ms)
        own = [release for release in releases[first:stop] if release.team == attack.team]
        holds = _holds(attack, own, court.sport.length / 2)
        found = [duel for hold in holds if (duel := court.duel(attack.team, hold))]
        found[:-1] = [replace(duel, outcome="played on") for duel in found[:-1]]
        if found and attack.ended != "interrupted":
            shot = _finish(attack, own, releases[stop : stop + 3])
            goal = shot.outcome == "goal" if shot and shot.outcome else None
            if scouted and attack.ended == "turnover":
                goal = False
            outcome: str = (shot and shot.outcome) or attack.ended
            if attack.ended == "seven-metre won" and outcome != attack.ended:
                outcome = f"seven-metre won, {outcome}"
            had_shot = attack.ended != "turnover"
            found[-1] = replace(found[-1], shot=had_shot, goal=goal, outcome=outcome)
        for duel in found:
            period, clock_ms = match_clock.period_and_clock(duel.time_ms(duel.meeting))
            duels.append(replace(duel, period=period, clock_ms=clock_ms))
    return duels


def _finish(
    attack: Possession, own: Sequence[Pass | Shot], after: Sequence[Pass | Shot]
) -> Shot | None:
    """The attack's shot, or the seven-metre that it won."""
    candidates = {"shot": own[-1:], "seven-metre won": after}.get(attack.ended, [])
    return next((m for m in candidates if isinstance(m, Shot) and m.team == attack.team), None)


def _holds(attack: Possession, releases: Sequence[Pass | Shot], halfway: float) -> Iterator[_Hold]:
    """Who had the ball from when to when, if he gave it up in the opponents' half."""
    since = attack.start_ms
    for release in releases:
        if isinstance(release, Shot):
            yield _Hold(release.player, since, release.t_ms)
            return
        if release.canonical[0][0] > halfway:
            yield _Hold(release.passer, since, release.t_ms)
        since = release.caught_ms
    if releases and isinstance(last := releases[-1], Pass) and last.canonical[1][0] > halfway:
        yield _Hold(last.receiver, since, attack.end_ms)


class _Court:
    """A match's positions, in which to look for the defender that a carrier ran at."""

    def __init__(self, recording: Recording) -> None:
        self.start, self.frames = recording.start, recording.on_court
        self.sport = sport_named(self.start.sport)
        self.half = complex(self.sport.length, self.sport.width) / 2
        self.named = {Track(player.team, player.id): player for player in self.start.roster}
        self.teams = {team.id for team in self.start.teams}
        t_ms = self.frames.t_ms
        self.resumes = np.append(0, np.flatnonzero(np.diff(t_ms) > LONGEST_GAP_MS) + 1)

    def duel(self, team: str, hold: _Hold) -> Duel | None:
        tracks, t_ms = self.frames.tracks, self.frames.t_ms
        if hold.end_ms - hold.start_ms < SHORTEST_HOLD_MS or (team, hold.player) not in tracks:
            return None
        carrier = tracks.index(Track(team, hold.player))
        opponents = [i for i, track in enumerate(tracks) if track.team in self.teams - {team}]
        met = self._meeting(carrier, opponents, hold)
        if met is None:
            return None
        frame, defender = met
        part = int(np.searchsorted(self.resumes, frame, side="right"))
        last = self.resumes[part] - 1 if part < len(self.resumes) else -1
        meeting_ms = int(t_ms[frame])
        start_ms = max(meeting_ms - LEAD_MS, int(t_ms[self.resumes[part - 1]]))
        end_ms = min(meeting_ms + FOLLOW_MS, int(t_ms[last]))
        attacker_path, defender_path = (
            trace(t_ms, self.frames.xy[:, who], start_ms, end_ms) for who in (carrier, defender)
        )
        if meeting_ms - start_ms < SHORTEST_MS or attacker_path is None or defender_path is None:
            return None
        return Duel(
            id=f"{self.start.match}:duel:{meeting_ms}",
            source=self.start.match,
            attacker=self._player(tracks[carrier]),
            defender=self._player(tracks[defender]),
            start_ms=start_ms,
            attacker_path=attacker_path,
            defender_path=defender_path,
            meeting=(meeting_ms - start_ms) // STEP_MS,
            simulated=self.start.simulated,
        )

    def _meeting(self, carrier: int, opponents: list[int], hold: _Hold) -> tuple[int, int] | None:
        """The frame at which he is closest to the last defender that he drove at, and who it is."""
        first, stop = np.searchsorted(self.frames.t_ms, [hold.start_ms, hold.end_ms + 1])
        if stop - first < 3 or not opponents:
            return None
        xy = self.frames.xy[first:stop]
        places = xy[..., 0] + 1j * xy[..., 1] - self.half
        own, others = places[:, carrier], places[:, opponents]
        goal = np.copysign(self.half.real - self.sport.target_inset, np.nansum(own.real[-3:]))
        ahead, apart = (goal - own)[:, None], others - own[:, None]
        seconds = (self.frames.t_ms[first:stop] - hold.start_ms) / 1000
        drives = -np.gradient(np.abs(ahead), seconds, axis=0) >= DRIVE_SPEED
        distance = np.abs(apart)
        faced = (
            drives
            & (distance <= CONTACT_M)
            & ((apart * ahead.conj()).real >= IN_THE_WAY * distance * np.abs(ahead))
            & (np.abs(others.imag) <= self.half.imag)
            & (np.abs(others - goal) >= KEEPER_M * self.sport.keeper)
        )
        if not faced.any():
            return None
        latest = np.flatnonzero(faced.any(axis=1))[-1]
        defender = int(np.where(faced[latest], distance[latest], np.inf).argmin())
        recent = faced[:, defender] & (seconds >= seconds[latest] - SHORTEST_MS / 1000)
        frame = int(np.where(recent, distance[:, defender], np.inf).argmin())
        return int(first) + frame, opponents[defender]

    def _player(self, track: Track) -> Player:
        return self.named.get(track, Player(track.player, track.team))
