"""A positional attack: turns touches into runs, passes and the defence's answers."""

from collections.abc import Collection

from backcourt_offline.simulator.court import AREA_M, HOME, legal
from backcourt_offline.simulator.defence import Defence
from backcourt_offline.simulator.improvise import (
    BACKS,
    PIVOTS,
    circulation,
    continuation,
    finish,
    outlet,
    shooter,
)
from backcourt_offline.simulator.plays import Play, Touch
from backcourt_offline.simulator.squad import Squad
from backcourt_offline.simulator.stage import SPRINT_MS, Stage

RUN_UP_MS = 3.5
DRIBBLE_M = 4.0
"""Three steps carry a player about this far. Beyond it he must bounce the ball."""


class Offence:
    """One team's attack on a defence, for one possession."""

    def __init__(self, stage: Stage, squad: Squad, defence: Defence) -> None:
        self._stage = stage
        self._squad = squad
        self.defence = defence

    def spread_out(self, least_ms: float, most_ms: float) -> float:
        """Send all but the holder to their spots, and return when the last is there."""
        stage, squad = self._stage, self._squad
        if "GK" in squad.roles and squad.roles["GK"] != stage.holder:
            out = complex(0, stage.rng.uniform(1.5, 5)) + stage.scatter(0.4)
            stage.go(squad.roles["GK"], squad.end.opposite.place(out), speed=1.5)
        return max(
            self._run(role, legal(HOME[role] + stage.scatter(0.5)), stage.now, 0, speed)
            for role, player in squad.outfield.items()
            if player != stage.holder and (speed := stage.rng.uniform(least_ms, most_ms))
        )

    def take_places(self, *, dribbled: bool = False) -> None:
        """Both teams take up their positions, and the holder brings the ball to his."""
        stage, squad = self._stage, self._squad
        ready = max(self.spread_out(3.8, 5.8), self.defence.fall_back(4, 5.8))
        spot = legal(HOME[squad.role_of(stage.holder)] + 2j + stage.scatter(0.7))
        there = stage.go(stage.holder, squad.end.place(spot), arrive=ready - 1.0, speed=4.5)
        stage.wait(there - stage.now, dribbled=dribbled)

    def circulate(self, passes: int) -> None:
        """Move the ball about, while those without it drift around their spots."""
        stage = self._stage
        for _ in range(passes):
            role = outlet(stage.rng, self._squad.role_of(stage.holder), self._squad.roles)
            self._idle(set(), 0.35)
            self.touch(circulation(stage.rng, role))

    def perform(self, run: Play, touches: int, stretch: float) -> float:
        """Play the first `touches` of a run, and return the time of its first catch."""
        stage = self._stage
        while self._squad.roles[run.touches[0].role] == stage.holder:
            self.circulate(1)
        for role in sorted(run.roles):
            if self._squad.roles[role] != stage.holder:
                self._run(role, legal(HOME[role] + stage.scatter(0.5)), stage.now, stage.now + 1.5)
        catches = []
        for touch in run.touches[:touches]:
            self._idle(run.roles, 0.3)
            catches.append(self.touch(touch, stretch))
        return catches[0]

    def play_on(self, passes: int, *, shoot: bool) -> None:
        """Improvise from where an opening has left the players, up to a shot if one is to come."""
        stage, squad, rng = self._stage, self._squad, self._stage.rng
        for left in reversed(range(passes)):
            last = shoot and not left
            role = (shooter if last else outlet)(rng, squad.role_of(stage.holder), squad.roles)
            touch = continuation(rng, role, squad.end.spot(stage.at(squad.roles[role], stage.now)))
            self._idle({role}, 0.3)
            self.touch(finish(rng, touch) if last else touch)

    def touch(self, touch: Touch, stretch: float = 1.0) -> float:
        """Pass to a player who is running into position, and let him carry the ball on.

        Returns the time of his catch.
        """
        stage, end = self._stage, self._squad.end
        passer, player = stage.holder, self._squad.roles[touch.role]
        catch, release = end.place(touch.catch), end.place(touch.release)
        due = stage.now + stage.flight_s(abs(catch - stage.ball_place), touch.style)
        run_up = max(0.7, abs(catch - stage.at(player, stage.now - 0.5)) / RUN_UP_MS) * stretch
        self._run(touch.role, touch.catch, due - min(run_up, 2.2), due)
        self.defence.follow(touch.release, due + 0.8 * touch.seconds)
        metres = abs(stage.at(player, due) - stage.ball_place)
        style = "pass" if touch.style == "hand-off" and metres > 3.5 else touch.style
        thrown = stage.now
        stage.throw(player, style, stage.flight_s(metres, style))
        caught = stage.now
        self._back_off(passer, thrown)
        for run in touch.runs:
            self._run(run.role, run.spot, stage.now, stage.now + run.seconds)
        dribbled = abs(release - stage.ball_place) > DRIBBLE_M + (touch.release.imag < AREA_M) * 2
        done = stage.go(player, release, arrive=stage.now + touch.seconds, speed=6.5)
        stage.wait(done - stage.now, dribbled=dribbled)
        return caught

    def _back_off(self, player: int, thrown: float) -> None:
        role = self._squad.role_of(player)
        if role in HOME and role not in PIVOTS:
            self._run(role, legal(HOME[role] + self._stage.scatter(0.5)), thrown + 0.15, 0, 2.2)

    def _idle(self, busy: Collection[str], chance: float) -> None:
        stage, rng = self._stage, self._stage.rng
        for role, player in self._squad.outfield.items():
            if role in busy or player == stage.holder or rng.random() > chance:
                continue
            if role in PIVOTS:
                spot = complex(HOME[role].real + rng.uniform(-4, 4), 4)
            else:
                spot = HOME[role] + stage.scatter(1.0 if role in BACKS else 0.7)
            far = abs(self._squad.end.place(spot) - stage.at(player, stage.now)) > 7
            self._run(role, legal(spot), stage.now, 0, 4.0 if far else rng.uniform(0.8, 2.2))

    def _run(
        self, role: str, spot: complex, leave: float, arrive: float, speed: float = SPRINT_MS
    ) -> float:
        """Run to a spot, round the goal area where it is in the way."""
        stage, end, player = self._stage, self._squad.end, self._squad.roles[role]
        leave = max(leave, stage.fixed_until[player], 0.0)
        middle = (end.spot(stage.at(player, leave)) + spot) / 2
        if legal(spot, AREA_M) == spot and legal(middle, AREA_M) != middle:
            by = (leave + arrive) / 2
            leave = stage.go(player, end.place(legal(middle)), leave=leave, arrive=by, speed=speed)
        return stage.go(player, end.place(spot), leave=leave, arrive=arrive, speed=speed)
