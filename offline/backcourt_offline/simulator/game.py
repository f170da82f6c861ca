"""The run of play: who has the ball, and how each possession begins and ends."""

from typing import Literal

from backcourt_models.messages import Flank
from backcourt_models.records import Outcome
from backcourt_models.sport import POSITIONS
from backcourt_offline.simulator.attack import Attack
from backcourt_offline.simulator.court import AREA_M, CENTRE, HOME, goal_mouth, legal, towards
from backcourt_offline.simulator.defence import Defence
from backcourt_offline.simulator.improvise import (
    BACKS,
    draw,
    finish,
    improvise,
    is_known,
    outlet,
)
from backcourt_offline.simulator.intervals import huddle, spare_at
from backcourt_offline.simulator.plays import Play, Touch
from backcourt_offline.simulator.referee import Referee
from backcourt_offline.simulator.squad import Squad
from backcourt_offline.simulator.stage import Stage

Restart = Literal["throw-off", "dead ball", "open play"]

PHASES = {"shot": 47.0, "free throw": 44.0, "turnover": 12.0, "seven-metre": 4.5, "time-out": 1.7}
"""How a spell of circulation ends. Free throws and time-outs lead to another spell."""
FAST_BREAK = 0.35
"""The share of balls won in open play that are run straight at the goal."""
LAST_ATTACK_S = 10.0
"""With less on the clock, the ball is only moved about until the whistle."""


class Game:
    """Two teams on a stage."""

    def __init__(
        self, stage: Stage, referee: Referee, squads: tuple[Squad, Squad], free_play: float
    ) -> None:
        self._stage = stage
        self._rng = stage.rng
        self._referee = referee
        self._free_play = free_play
        self._attackers, self._defenders = squads

    def play_half(self) -> None:
        """Play from the first team's throw-off to the whistle."""
        stage, referee = self._stage, self._referee
        for squad in self._attackers, self._defenders:
            squad.formation = draw(self._rng, squad.formations, squad.formations)
            squad.change(stage, squad.selection(stage.now, attacking=squad is self._attackers))
        ready = max(self._defence().fall_back(3, 4), self._line_up())
        stage.fetch(self._attackers.roles["CB"])
        stage.carry(CENTRE)
        stage.wait(ready + 2 - stage.now)
        referee.start_period()
        restart: Restart | None = "throw-off"
        while restart and referee.remaining_s > 0:
            referee.start_possession()
            restart = self._possession(restart)
            self._attackers, self._defenders = self._defenders, self._attackers
        referee.end_period()
        stage.wait(1.0)
        stage.drop()

    def _possession(self, restart: Restart) -> Restart | None:
        """Play until the other team holds the ball, or None at the whistle."""
        stage, rng, referee = self._stage, self._rng, self._referee
        empty_goal = "GK" not in self._defenders.roles
        self._retreat()
        if restart == "open play" and empty_goal and rng.random() < 0.75:
            stage.carry(towards(stage.ball_place, CENTRE, rng.uniform(1.5, 3)), 2.5)
            return self._loose(self._shot("fast break", empty_goal=True), None)
        if restart == "open play" and not empty_goal and rng.random() < FAST_BREAK:
            return self._fast_break()
        attack = self._advance(restart)
        while referee.remaining_s > LAST_ATTACK_S:
            attack.circulate(rng.randint(2, 7))
            match draw(rng, PHASES, PHASES):
                case "shot":
                    return self._set_play(attack)
                case "turnover":
                    return self._turnover()
                case "seven-metre":
                    return self._seven_metre(attack)
                case "free throw":
                    attack = self._free_throw(attack)
                case _:
                    self._time_out(attack)
        while referee.remaining_s > 0:
            attack.circulate(1)
        referee.end_possession(self._attackers, "interrupted")
        return None

    def _defence(self) -> Defence:
        squad = self._defenders
        return Defence(self._stage, self._attackers.end, squad.roles, squad.formation)

    def _retreat(self) -> None:
        squad = self._defenders
        if self._rng.random() < 0.15:
            squad.formation = draw(self._rng, squad.formations, squad.formations)
        squad.change(self._stage, squad.selection(self._stage.now, attacking=False))
        self._defence().fall_back(3.8, 5.5)

    def _line_up(self) -> float:
        """The attackers gather in their own half for a throw-off."""
        stage, squad = self._stage, self._attackers
        return max(
            stage.go(player, squad.end.place(spot), speed=self._rng.uniform(3.2, 5))
            for role, player in squad.roles.items()
            if (spot := complex(HOME[role].real, 21.5) if role in HOME else 38j)
        )

    def _advance(self, restart: Restart) -> Attack:
        """Bring the ball up while both teams change players and take their places."""
        stage, rng, squad = self._stage, self._rng, self._attackers
        if rng.random() < 0.2:
            squad.rotate(rng.choice(POSITIONS[:-1]) if rng.random() < 0.95 else "GK")
        roles = squad.selection(stage.now, attacking=True, seven=rng.random() < squad.seven_share)
        stay = [p for p in squad.outfield.values() if p in roles.values() and p != stage.holder]
        carrier = rng.choice([roles[role] for role in BACKS if roles[role] in stay] or stay)
        ahead = towards(stage.at(carrier, stage.now), squad.end.place(0j), 3)
        stage.go(carrier, ahead, speed=2.0)
        stage.wait(rng.uniform(0.4, 0.9) if restart == "throw-off" else rng.uniform(0.8, 2))
        stage.throw(carrier)
        squad.change(stage, roles)
        attack = Attack(stage, squad, self._defence())
        self._take_places(attack, dribbled=True)
        return attack

    def _take_places(self, attack: Attack, *, dribbled: bool = False) -> None:
        stage, squad = self._stage, self._attackers
        ready = max(attack.spread_out(3.8, 5.8), attack.defence.fall_back(4, 5.8))
        spot = legal(HOME[squad.role_of(stage.holder)] + 2j + stage.scatter(0.7))
        there = stage.go(stage.holder, squad.end.place(spot), arrive=ready - 1.0, speed=4.5)
        stage.wait(there - stage.now, dribbled=dribbled)

    def _set_play(self, attack: Attack) -> Restart:
        squad, rng = self._attackers, self._rng
        known = {play: w for play, w in squad.plays.items() if play.roles <= squad.roles.keys()}
        flank: Flank | None = None
        if known and rng.random() >= self._free_play:
            # A team takes its keeper off in order to use the second pivot.
            weights = [w * (12 if "P2" in play.roles else 1) for play, w in known.items()]
            play = rng.choices(list(known), weights)[0]
            flank = "left" if rng.random() < 0.5 else "right"
        else:
            play = self._improvised()
        attack.perform(play.mirrored() if flank == "right" else play)
        outcome = self._referee.shot(
            squad, self._defenders, play=play.name, flank=flank, formation=attack.defence.formation
        )
        return self._loose(outcome, attack)

    def _improvised(self) -> Play:
        while True:
            play = improvise(self._rng, list(self._attackers.outfield))
            if self._free_play == 1 or not is_known(play, self._attackers.plays):
                return play

    def _shot(self, situation: str, *, empty_goal: bool = False) -> Outcome:
        return self._referee.shot(
            self._attackers, self._defenders, situation, empty_goal=empty_goal
        )

    def _fast_break(self) -> Restart:
        stage, rng, squad = self._stage, self._rng, self._attackers
        others = [player for player in squad.outfield.values() if player != stage.holder]
        others.sort(key=lambda player: squad.end.spot(stage.at(player, stage.now)).imag)
        runner, link = others[:2]
        for player in others:
            lane = HOME[squad.role_of(player)].real * 0.7
            spot = complex(lane, 11 if player == runner else rng.uniform(12, 18))
            speed = rng.uniform(6.6, 7.6) if player == runner else rng.uniform(3.5, 5.5)
            stage.go(player, squad.end.place(spot), speed=speed)
        stage.wait(rng.uniform(0.8, 1.5))
        if rng.random() < 0.5:
            stage.throw(link)
            stage.wait(rng.uniform(0.6, 1.2), dribbled=True)
        stage.throw(runner)
        spot = legal(complex(rng.uniform(-4, 4), 4), rng.uniform(5, 6.2))
        stage.carry(squad.end.place(spot), rng.uniform(5.5, 7), dribbled=True)
        return self._loose(self._shot("fast break"), None)

    def _loose(self, outcome: Outcome, attack: Attack | None) -> Restart:
        """Settle who gets the ball after a shot. Only a positional attack wins rebounds."""
        stage, rng, end = self._stage, self._rng, self._attackers.end
        spot, keeper = end.spot(stage.ball_place), self._defenders.roles["GK"]
        if spot.imag > 0 and abs(spot - goal_mouth(spot)) > AREA_M:
            if attack and rng.random() < 0.45:
                return self._rebound(attack)
            stage.fetch(self._defenders.nearest(stage, stage.ball_place), 5)
            return "open play"
        if outcome == "goal":
            return self._throw_off()
        if spot.imag < 0:
            self._send_back()
            if rng.random() < 0.4:
                stage.ball = spare_at(stage, end, stage.ball)
        stage.fetch(keeper)
        if spot.imag > 0:
            return "open play"
        stage.carry(end.place(3j + stage.scatter(0.8)))
        return "dead ball"

    def _send_back(self) -> None:
        """The attackers turn for home as soon as the ball is dead."""
        stage, squad = self._stage, self._attackers
        for role, player in squad.outfield.items():
            spot = complex(HOME[role].real * 0.8, 27) + stage.scatter(1.5)
            leave = stage.now + self._rng.uniform(0.2, 1.2)
            stage.go(player, squad.end.place(spot), leave=leave, speed=self._rng.uniform(3, 4.5))

    def _throw_off(self) -> Restart:
        """After a goal the keeper throws the ball to the centre, where play restarts."""
        stage = self._stage
        self._attackers, self._defenders = self._defenders, self._attackers
        squad = self._attackers
        self._retreat()
        ready = self._line_up()
        taker = squad.roles[self._rng.choice(("CB", "RB", "LB"))]
        ready = max(ready - 1, stage.go(taker, CENTRE, speed=4.5))
        stage.fetch(squad.roles["GK"], 2.5)
        stage.carry(squad.end.opposite.place(2j + stage.scatter(0.5)))
        stage.wait(ready - 1 - stage.now)
        stage.throw(taker)
        stage.wait(self._rng.uniform(0.3, 2.0))
        self._attackers, self._defenders = self._defenders, self._attackers
        return "throw-off"

    def _rebound(self, attack: Attack) -> Restart:
        stage, squad = self._stage, self._attackers
        stage.fetch(squad.nearest(stage, stage.ball_place), 5)
        self._referee.start_possession()
        if self._rng.random() < 0.3:
            attack.circulate(self._rng.randint(2, 4))
            return self._set_play(attack)
        spot = squad.end.spot(stage.ball_place)
        jump = finish(self._rng, Touch("PV", spot, spot, 0))
        attack.defence.follow(spot, stage.now + jump.seconds)
        done = stage.go(
            stage.holder, squad.end.place(jump.release), arrive=stage.now + jump.seconds
        )
        stage.wait(done - stage.now)
        return self._loose(self._referee.shot(squad, self._defenders, rebound=True), attack)

    def _turnover(self) -> Restart:
        stage, rng, squad = self._stage, self._rng, self._attackers
        self._referee.end_possession(squad, "turnover")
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
        self._send_back()
        stage.fetch(self._defenders.nearest(stage, stage.ball_place))
        stage.carry(squad.end.place(legal(squad.end.spot(stage.ball_place))), 2.0)
        return "dead ball"

    def _foul(self, attack: Attack, suspension: float) -> Attack:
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
        return Attack(stage, squad, self._defence())

    def _free_throw(self, attack: Attack) -> Attack:
        stage, end = self._stage, self._attackers.end
        attack = self._foul(attack, 0.09)
        stage.wait(self._rng.uniform(0.8, 2))
        attack.spread_out(1.5, 3)
        attack.defence.fall_back(1.5, 3)
        stage.carry(end.place(legal(end.spot(stage.ball_place), 9.2)), 1.5)
        stage.wait(self._rng.uniform(1.5, 4.5))
        return attack

    def _seven_metre(self, attack: Attack) -> Restart:
        stage, rng, squad = self._stage, self._rng, self._attackers
        self._foul(attack, 0.0)
        self._referee.end_possession(squad, "seven-metre won")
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
        return self._loose(self._shot("seven-metre"), None)

    def _time_out(self, attack: Attack) -> None:
        stage, called = self._stage, self._stage.now
        self._referee.note("timeout", self._attackers)
        huddle(stage, (self._attackers, self._defenders))
        self._take_places(attack)
        stage.wait(2.0)
        self._referee.add_stoppage(stage.now - called)
        self._referee.note("timeout_over", self._attackers)
