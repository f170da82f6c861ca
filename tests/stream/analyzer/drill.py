"""A scripted attack whose every pass and shot is known, and ways to run it."""

from dataclasses import dataclass, field, replace

import numpy as np
from msgspec import structs

from backcourt_models.match_log import MatchLog
from backcourt_models.messages import Retraction, ShotCorrection
from backcourt_models.move import Move
from backcourt_models.recording import Recording
from backcourt_models.records import BALL, Frames, MatchStart, ScoutEvent, Team, Track
from backcourt_stream.analyzer import MatchAnalyzer

ATTACK = {
    "LW": (38.8, 19.0),
    "LB": (29.0, 15.5),
    "CB": (27.5, 10.0),
    "PV": (33.4, 7.0),
    "RB": (29.0, 4.5),
    "RW": (38.8, 1.0),
    "GK": (3.0, 10.0),
}
DEFENCE = {
    "d1": (37.5, 2.6),
    "d2": (34.5, 5.5),
    "d3": (33.2, 8.5),
    "d4": (33.2, 11.5),
    "d5": (34.5, 14.5),
    "d6": (37.5, 17.4),
    "gk": (39.3, 10.0),
}


@dataclass
class Drill:
    """Players stand still; team A attacks x = 40. The ball is moved by the methods."""

    attack: dict = field(default_factory=lambda: dict(ATTACK))
    defence: dict = field(default_factory=lambda: dict(DEFENCE))
    ball: list = field(default_factory=list)
    shots: list = field(default_factory=list)

    @property
    def now_ms(self):
        return (len(self.ball) - 1) * 50

    def hold(self, player, seconds):
        place = np.add((self.attack | self.defence)[player], (0.2, 0.1))
        self.ball += [place] * round(seconds * 20)
        return self

    def fly(self, to, speed):
        start = self.ball[-1]
        steps = max(round(np.hypot(*np.subtract(to, start)) / speed * 20), 1)
        self.ball += list(np.linspace(start, to, steps + 1)[1:])
        return self

    def pass_to(self, player, seconds=1.0, speed=13):
        return self.fly((self.attack | self.defence)[player], speed).hold(player, seconds)

    def shoot(self, speed=22, at=(41.0, 11.0)):
        self.shots.append(self.now_ms)
        return self.fly(at, speed).rest(2)

    def rest(self, seconds):
        self.ball += [self.ball[-1]] * round(seconds * 20)
        return self

    def attack_once(self, shooter="LB", seconds=3):
        """RB to CB to the shooter, who scores."""
        return self.hold("RB", seconds).pass_to("CB", 2).pass_to(shooter, 1.5).shoot()

    def recording(self, *timeline, **start):
        tracks = (
            *(Track("A", player) for player in self.attack),
            *(Track("D", player) for player in self.defence),
            Track(BALL, "ball"),
        )
        places = np.array([*self.attack.values(), *self.defence.values()])
        xy = np.concatenate(
            [np.tile(places, (len(self.ball), 1, 1)), np.array(self.ball)[:, None]], axis=1
        )
        xy += np.random.default_rng(0).normal(0, 0.02, xy.shape)
        frames = Frames("m", tracks, np.arange(len(xy)) * 50, xy.round(3).astype(np.float32))
        teams = (Team("A", "Attack"), Team("D", "Defence"))
        return Recording(MatchStart(match="m", teams=teams, **start), frames, timeline)


def without(recording, team):
    """The recording as it is read when the rows of a team, or of the balls, are deleted."""
    start, frames = recording.start, recording.frames
    kept = [column for column, track in enumerate(frames.tracks) if track.team != team]
    start = structs.replace(
        start,
        teams=tuple(each for each in start.teams if each.id != team),
        roster=tuple(player for player in start.roster if player.team != team),
    )
    frames = replace(frames, tracks=tuple(frames.tracks[i] for i in kept), xy=frames.xy[:, kept])
    return replace(recording, start=start, frames=frames)


def scouted(name, t_ms, player="LB", outcome="goal", **more):
    return ScoutEvent(
        match="m", id=name, t_ms=t_ms, kind="shot", player=player, outcome=outcome, **more
    )


def run(recording, model=None, moves=None, attacks=None):
    """All messages of a match. What it archives is added to `moves` and `attacks`."""

    def archive(cut):
        if (kept := moves if isinstance(cut, Move) else attacks) is not None:
            kept.append(cut)

    analyzer = MatchAnalyzer(recording.start, model, archive=archive)
    return [message for record in recording.records() for message in analyzer.push(record)]


def standing(messages, kind):
    """The latest revision of each message of a kind that was not retracted."""
    if any(isinstance(message, ShotCorrection) for message in messages):
        messages = MatchLog(messages).messages()
    gone = {message.of for message in messages if isinstance(message, Retraction)}
    latest = {m.id: m for m in messages if isinstance(m, kind) and m.id not in gone}
    return sorted(latest.values(), key=lambda message: message.t_ms)
