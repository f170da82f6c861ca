"""A positional attack: turns touches into runs, passes and the defence's answers."""

from backcourt_offline.simulator.court import AREA_M, HOME, goal_mouth, legal
from backcourt_offline.simulator.defence import Defence
from backcourt_offline.simulator.improvise import BACKS, PIVOTS, circulation, outlet
from backcourt_offline.simulator.plays import Play, Run, Touch
from backcourt_offline.simulator.squad import Squad
from backcourt_offline.simulator.stage import SPRINT_MS, Stage

TEMPO = 0.15
"""A play is run up to this much faster or slower than it is written."""
WIDTH = 0.08
"""It is spread up to this much wider or narrower."""
SLOPPINESS_M = 0.3
"""The standard deviation with which players miss their spots."""
RUN_UP_MS = 3.5
DRIBBLE_M = 4.0
"""Three steps carry a player about this far. Beyond it he must bounce the ball."""


class Attack:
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

    def circulate(self, passes: int) -> None:
        """Move the ball about, while those without it drift around their spots."""
        stage = self._stage
        for _ in range(passes):
            role = outlet(stage.rng, self._squad.role_of(stage.holder), self._squad.roles)
            self._idle(set(), 0.35)
            self.touch(circulation(stage.rng, role))

    def perform(self, play: Play) -> None:
        """Run a play up to the moment of its shot, never twice in quite the same way."""
        stage, rng = self._stage, self._stage.rng
        tempo = rng.uniform(1 - TEMPO, 1 + TEMPO)
        width, drift = rng.uniform(1 - WIDTH, 1 + WIDTH), stage.scatter(SLOPPINESS_M)

        def vary(spot: complex) -> complex:
            reach = min(abs(spot - goal_mouth(spot)) - 0.3, AREA_M + 0.1)
            moved = complex(spot.real * width, spot.imag) + drift + stage.scatter(SLOPPINESS_M)
            return legal(moved, reach if reach < AREA_M - 0.3 else AREA_M + 0.1)

        while self._squad.roles[play.touches[0].role] == stage.holder:
            self.circulate(1)
        for role in sorted(play.roles):
            if self._squad.roles[role] != stage.holder:
                self._run(role, legal(HOME[role] + stage.scatter(0.5)), stage.now, stage.now + 1.5)
        for role, catch, release, seconds, style, runs in play.touches:
            self._idle(play.roles, 0.3)
            varied = tuple(Run(run.role, vary(run.spot), run.seconds * tempo) for run in runs)
            seconds *= tempo * rng.uniform(0.93, 1.07)
            self.touch(Touch(role, vary(catch), vary(release), seconds, style, varied), tempo)

    def touch(self, touch: Touch, tempo: float = 1.0) -> None:
        """Pass to a player who is running into position, and let him carry the ball on."""
        stage, end = self._stage, self._squad.end
        passer, player = stage.holder, self._squad.roles[touch.role]
        catch, release = end.place(touch.catch), end.place(touch.release)
        due = stage.now + stage.flight_s(abs(catch - stage.ball_place), touch.style)
        run_up = max(0.7, abs(catch - stage.at(player, stage.now - 0.5)) / RUN_UP_MS) * tempo
        self._run(touch.role, touch.catch, due - min(run_up, 2.2), due)
        self.defence.follow(touch.release, due + 0.8 * touch.seconds)
        metres = abs(stage.at(player, due) - stage.ball_place)
        style = "pass" if touch.style == "hand-off" and metres > 3.5 else touch.style
        thrown = stage.now
        stage.throw(player, style, stage.flight_s(metres, style))
        self._back_off(passer, thrown)
        for run in touch.runs:
            self._run(run.role, run.spot, stage.now, stage.now + run.seconds)
        dribbled = abs(release - stage.ball_place) > DRIBBLE_M + (touch.release.imag < AREA_M) * 2
        done = stage.go(player, release, arrive=stage.now + touch.seconds, speed=6.5)
        stage.wait(done - stage.now, dribbled=dribbled)

    def _back_off(self, player: int, thrown: float) -> None:
        role = self._squad.role_of(player)
        if role in HOME and role not in PIVOTS:
            self._run(role, legal(HOME[role] + self._stage.scatter(0.5)), thrown + 0.15, 0, 2.2)

    def _idle(self, busy: set[str], chance: float) -> None:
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
