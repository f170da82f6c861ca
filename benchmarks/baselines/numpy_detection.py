"""Backcourt's handball detection, a frame at a time in NumPy, as one would write it without numba.

Whatever concerns all players is one array operation, and the ball alone is plain Python, which is
quicker for one number. Places are complex. It takes unbroken 20 Hz frames only, and stops at
catches and shots, so it does less than the analyzer. The thresholds are the analyzer's own.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from backcourt_models.move import FRAME_MS
from backcourt_models.records import BALL, Track
from backcourt_stream.analyzer.tracking import holder, presence, resample, scan
from backcourt_stream.analyzer.tracking.ring_buffers import (
    FREE,
    HELD,
    LOOKAHEAD,
    MASK,
    NOBODY,
    RING,
)
from benchmarks.baselines.numpy_shots import COURT, NOWHERE, Past, find_shot, release_of

HANDLING = COURT.handling
HALF_LENGTH, HALF_WIDTH = COURT.length / 2, COURT.width / 2
BRIDGE_FRAMES = resample.BRIDGE_MS // FRAME_MS
LONG_AGO = -(10**6)


class Found(NamedTuple):
    kind: str
    frame: int
    player: str


class Detector(Past):
    """Takes frames in metres from the centre."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        count = len(tracks)
        self.columns = np.array(sorted(range(count), key=tracks.__getitem__))
        self.tracks = sorted(tracks)
        teams = [*sorted({team for team, _ in tracks} - {BALL}), BALL]
        super().__init__(np.array([teams.index(team) for team, _ in self.tracks]))
        self.is_ball, self.team = self.kind == 2, self.kind % 2
        self.balls = dict.fromkeys(np.flatnonzero(self.is_ball).tolist(), 0.0)
        self.seen_at, self.odd_at, self.placed = np.full((3, count), LONG_AGO)
        self.seen, self.odd = np.zeros((2, count), complex)
        self.standing = np.zeros(count)
        self.states = HELD + np.arange(count)
        self.came_from = np.zeros((RING, HELD + count), int)
        self.settled, self.holder, self.held = 0, NOBODY, 0
        self.found: list[Found] = []
        self._forget()

    def push(self, xy: np.ndarray) -> None:
        """Take the next frame, and add to `found`."""
        self._clean(np.round(xy[self.columns].astype(float), 3).view(complex)[:, 0])
        unseen = 0 if self.ball == NOBODY else self.filled - 1 - self.seen_at[self.ball]
        if self.filled > scan.UNCONFIRMED_FRAMES and not 0 < unseen <= BRIDGE_FRAMES:
            for frame in range(self.decoded, self.filled - LOOKAHEAD):
                self._decode(frame)

    def _clean(self, new: np.ndarray) -> None:
        """Drop jumps and placeholders, and bridge short gaps."""
        frame, gap = self.filled, self.filled - self.seen_at
        usable = (abs(new.real) < resample.FARTHEST) & (abs(new.imag) < resample.FARTHEST)
        for ball in self.balls:
            place = complex(new[ball])
            if place == 0 or (abs(place.real), abs(place.imag)) == (HALF_LENGTH, HALF_WIDTH):
                usable[ball] = False
        doubted = self.odd_at > self.seen_at
        usable &= ~(doubted & (new == self.odd))
        jumped = usable & (gap <= BRIDGE_FRAMES) & (abs(new - self.seen) > _reach(gap))
        if jumped.any():
            odd = jumped & ~(doubted & (abs(new - self.odd) <= _reach(frame - self.odd_at)))
            self.odd_at[odd], self.odd[odd] = frame, new[odd]
            usable &= ~odd
        self.xy[frame & MASK] = np.where(usable, new, NOWHERE)
        for slot in np.flatnonzero(usable & ~jumped & (gap > 1) & (gap <= BRIDGE_FRAMES)):
            back = np.arange(1, gap[slot])
            line = new[slot] + back / gap[slot] * (self.seen[slot] - new[slot])
            self.xy[(frame - back) & MASK, slot] = line.round(3)
        self.seen_at[usable] = frame
        np.copyto(self.seen, new, where=usable)
        self.state[frame & MASK] = FREE
        self.filled += 1

    def _decode(self, frame: int) -> None:
        self._follow_players(frame)
        if self._follow_balls(frame):
            self._settle(frame)
            self._forget()
        self._follow_ends(frame)
        self._weigh(frame)
        self._trace(frame)
        self.decoded = frame + 1
        self._settle(frame + 1 - int(HANDLING.patience))
        if (last_held := find_shot(self)) == NOBODY:
            return
        for flying in range(last_held + 1, frame + 1):
            self.state[flying & MASK] = FREE
        self._settle(frame + 1)
        release, state = release_of(self, last_held, frame + 1), self.state[last_held & MASK]
        for held in range(last_held, release + 1):
            self.state[held & MASK] = state
        self.found.append(Found("shot", release, self.tracks[state - HELD].player))
        self.holder, self.shot = NOBODY, frame
        self._forget()

    def _follow_players(self, frame: int) -> None:
        places = self.xy[frame & MASK].astype(complex)
        seen = ~(np.isnan(places) | self.is_ball)
        lost = frame - self.placed > presence.UNSEEN_FRAMES
        ends = HALF_LENGTH + presence.RUN_OFF - abs(places.real)
        depth = np.maximum(np.minimum(np.minimum(ends, HALF_WIDTH - abs(places.imag)), 1), -1)
        smoothed = self.standing + presence.SMOOTHING * (depth - self.standing)
        np.copyto(self.standing, np.where(lost, depth, smoothed), where=seen)
        stays = (self.playing | lost) & (self.standing > presence.LEAVE_DEPTH)
        self.playing = np.where(seen, (depth > presence.ENTER_DEPTH) | stays, self.playing & ~lost)
        self.placed[seen] = frame
        np.copyto(self.at, places, where=seen)

    def _follow_balls(self, frame: int) -> bool:
        best, best_presence = NOBODY, -1.0
        for ball in self.balls:
            place, liveliness = self.place(frame, ball), 0.0
            if abs(place.real) < HALF_LENGTH and abs(place.imag) < HALF_WIDTH:
                pace = abs(self.velocity(ball, frame - 4, frame)) / presence.LIVELY_SPEED
                liveliness = 0.3 + (0.7 * min(pace, 1.0) if pace > 0 else 0.0)
            self.balls[ball] += presence.SMOOTHING * (liveliness - self.balls[ball])
            if place == place and self.balls[ball] > best_presence:
                best, best_presence = ball, self.balls[ball]
        changed = best_presence > self.balls.get(self.ball, -1.0) + presence.BALL_SWITCH_MARGIN
        self.ball = self.ball_in[frame & MASK] = best if changed else self.ball
        return changed

    def _follow_ends(self, frame: int) -> None:
        if not abs(x := self.place(frame, self.ball).real) > 0:
            return
        side, teams = 1 if x > 0 else -1, self.team[self.playing]
        distances = abs(self.at[self.playing] - side * HALF_LENGTH)
        totals, counts = np.bincount(teams, distances, 2).tolist(), np.bincount(teams, None, 2)
        if counts[0] and counts[1]:
            direction = side * (totals[1] / counts[1] - totals[0] / counts[0])
        else:
            direction = -side if counts[0] else side
        self.direction += (direction - self.direction) / presence.DIRECTION_FRAMES

    def _weigh(self, frame: int) -> None:
        """One step of Viterbi's algorithm."""
        came_from, free, held = self.came_from[frame & MASK], self.cost[:2], self.cost[HELD:]
        were_free, ball = free.tolist(), self.place(frame, self.ball)
        came_from[:2] = FREE, FREE + 1
        for slot in np.flatnonzero(held < free[self.team]).tolist():
            if held[slot] < free[team := self.team[slot]]:
                free[team], came_from[team] = held[slot], HELD + slot
        if ball != ball:
            held[:] = np.where(self.playing, held + holder.UNSEEN, np.inf)
            came_from[HELD:] = self.states
            return
        takes = [
            min((were_free[had] + HANDLING.steal * (had != team), had) for had in (0, 1))
            for team in (0, 1)
        ]
        caught, source = np.array(takes)[self.team].T
        caught += HANDLING.catch
        came_from[HELD:] = np.where(caught < held, source, self.states)
        distance = abs(self.at - ball)
        runs = (self.xy[(frame + 1) & MASK] - self.xy[(frame - 1) & MASK]) * (500 / FRAME_MS)
        runs[np.isnan(runs)] = 0
        slip = abs(self.velocity(self.ball, frame - 1, frame + 1) - runs.astype(complex))
        costs = (
            np.minimum(held, caught)
            + (np.maximum(distance - HANDLING.reach, 0) / HANDLING.stretch) ** 2
            + HANDLING.closeness * distance
            + HANDLING.slip * np.fmax(slip - HANDLING.carry_speed, 0)
        )
        held[:] = np.where(self.playing & (distance <= holder.OUT_OF_REACH), costs, np.inf)
        after = self.velocity(self.ball, frame, frame + LOOKAHEAD)
        turn = abs(after - self.velocity(self.ball, frame - LOOKAHEAD, frame)) - HANDLING.drift
        free += HANDLING.free + min(HANDLING.swerve * max(0.0, turn), holder.MAX_SWERVE_COST)

    def _trace(self, frame: int) -> None:
        state = int(self.cost.argmin())
        for past in range(frame, self.settled - 1, -1):
            if past < frame and self.state[past & MASK] == state:
                break
            self.state[past & MASK], state = state, self.came_from.item(past & MASK, state)

    def _settle(self, stop: int) -> None:
        for frame in range(self.settled, stop):
            if self.ball_in[frame & MASK] != self.ball_in[self.held & MASK]:
                self.holder = NOBODY
            if (slot := self.state[frame & MASK] - HELD) >= 0:
                if slot != self.holder:
                    self.found.append(Found("catch", frame, self.tracks[slot].player))
                self.holder, self.held = slot, frame
        self.settled = max(self.settled, stop)

    def _forget(self) -> None:
        self.cost = np.full(HELD + len(self.tracks), np.inf)
        self.cost[:2] = 0


def _reach(frames: np.ndarray) -> np.ndarray:
    return resample.TOP_SPEED * FRAME_MS / 1000 * frames + resample.JUMP_SLACK
