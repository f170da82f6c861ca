"""What stops an attack short of a shot: lost balls, fouls and time-outs."""

from typing import Literal

from backcourt_offline.simulator.attack import Offence
from backcourt_offline.simulator.court import HOME, legal, towards
from backcourt_offline.simulator.defence import Defence
from backcourt_offline.simulator.improvise import outlet
from backcourt_offline.simulator.intervals import huddle
from backcourt_offline.simulator.referee import Referee
from backcourt_offline.simulator.squad import Squad
from backcourt_offline.simulator.stage import Stage

Restart = Literal["throw-off", "dead ball", "open play"]

SUSPENSION = 0.12
"""The share of free throws for which the defender is sent off for two minutes."""


class Stoppages:
    """The stoppages of one possession."""

    def __init__(self, stage: Stage, referee: Referee, attackers: Squad, defenders: Squad) -> None:
        self._stage = stage
        self._rng = stage.rng
        self._referee = referee
        self._attackers = attackers
        self._defenders = defenders

    def send_back(self) -> None:
        """The attackers turn for home as soon as the ball is dead."""
        stage, squad = self._stage, self._attackers
        for role, player in squad.outfield.items():
            spot = complex(HOME[role].real * 0.8, 27) + stage.scatter(1.5)
            leave = stage.now + self._rng.uniform(0.2, 1.2)
            stage.go(player, squad.end.place(spot), leave=leave, speed=self._rng.uniform(3, 4.5))

    def turnover(self, play: str | None) -> Restart:
        """The holder loses the ball, in or straight after a run of `play` if that is given."""
        stage, rng, squad = self._stage, self._rng, self._attackers
        self._referee.end_possession(squad, "turnover", play)
        self._referee.note("technical_ball_fault", squad, stage.holder)
        target = squad.roles[outlet(rng, squad.role_of(stage.holder), squad.roles)]
        origin, aim = stage.ball_place, stage.at(target, stage.now + 0.5)
        kind = rng.random()
        if kind < 0.5:  # an interception
            cut = origin + (aim - origin) * rng.uniform(0.55, 0.85)
            thief = self._defenders.nearest(stage, cut)
            flight = stage.flight_s(abs(cut - origin), "pass")
            stage.go(thief, cut, leave=stage.now - 0.6, arrive=stage.now + flight, speed=6.5)
            stage.fly_to(thief, 0.05 + abs(stage.at(thief, stage.now + flight) - origin) / 12)
            return "open play"
        if kind < 0.7:  # a stray pass over the side line
            spot = squad.end.spot(aim)
            side = 1 if spot.real > squad.end.spot(origin).real else -1
            out = complex(side * 10.5, max(spot.imag + rng.uniform(1, 3), 4))
            stage.fly(squad.end.place(out), rng.uniform(9, 13))
            stage.fly(squad.end.place(out + side), 2.5)
        else:  # steps, or an attacker's foul
            stage.wait(0.6)
            stage.drop()
        self.send_back()
        stage.fetch(self._defenders.nearest(stage, stage.ball_place))
        stage.carry(squad.end.place(legal(squad.end.spot(stage.ball_place))), 2.0)
        return "dead ball"

    def _foul(self, attack: Offence, suspension: float) -> Offence:
        """A defender stops the holder's drive, and may be sent off for it."""
        stage, squad, defenders = self._stage, self._attackers, self._defenders
        spot = legal(towards(squad.end.spot(stage.ball_place), 0j, 4), 6.8)
        culprit = defenders.nearest(stage, squad.end.place(spot))
        stage.go(culprit, squad.end.place(towards(spot, 0j, 0.5)), speed=4)
        stage.carry(squad.end.place(spot), 4)
        role = defenders.role_of(culprit)
        if self._rng.random() > suspension or len(defenders.outfield) < 6:
            return attack
        self._referee.note("suspension", defenders, defenders.suspend(stage, role))
        self._referee.add_stoppage(6.0)
        stage.wait(6.0)
        defence = Defence(stage, squad.end, defenders.roles, defenders.formation)
        return Offence(stage, squad, defence)

    def free_throw(self, attack: Offence) -> Offence:
        """Return the attack that goes on, which is a new one if a defender has been sent off."""
        stage, end = self._stage, self._attackers.end
        attack = self._foul(attack, SUSPENSION)
        stage.wait(self._rng.uniform(0.8, 2))
        attack.spread_out(1.5, 3)
        attack.defence.fall_back(1.5, 3)
        stage.carry(end.place(legal(end.spot(stage.ball_place), 9.2)), 1.5)
        stage.wait(self._rng.uniform(1.5, 4.5))
        return attack

    def seven_metre(self, attack: Offence, play: str | None) -> None:
        """Play from the foul up to the moment of the throw."""
        stage, rng, squad = self._stage, self._rng, self._attackers
        self._foul(attack, 0.0)
        self._referee.end_possession(squad, "seven-metre won", play)
        self._referee.note("7m_awarded", squad)
        stage.wait(rng.uniform(2, 4))
        taker = squad.roles[rng.choice(("LW", "RW", "CB"))]
        for player in (*squad.outfield.values(), *self._defenders.outfield.values()):
            spot = legal(squad.end.spot(stage.at(player, stage.now)) + 3j + stage.scatter(1), 10.2)
            stage.go(player, squad.end.place(spot), speed=rng.uniform(1.2, 2))
        stage.go(self._defenders.roles["GK"], squad.end.place(rng.uniform(1.2, 3) * 1j), speed=1)
        stage.wait(3.0)
        if taker != stage.holder:
            stage.throw(taker)
        self._referee.start_possession()
        stage.carry(squad.end.place(7.2j), 1.8)
        stage.wait(rng.uniform(3, 6))

    def time_out(self, attack: Offence) -> None:
        """The clock stops while both teams go to their benches and come back."""
        stage, called = self._stage, self._stage.now
        self._referee.note("timeout", self._attackers)
        huddle(stage, (self._attackers, self._defenders))
        attack.take_places()
        stage.wait(2.0)
        self._referee.add_stoppage(stage.now - called)
        self._referee.note("timeout_over", self._attackers)
