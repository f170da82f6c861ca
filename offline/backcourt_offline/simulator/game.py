"""The run of play: who has the ball, and how each possession begins and ends."""

from backcourt_models.records import Outcome
from backcourt_models.sport import POSITIONS
from backcourt_offline.simulator.attack import Offence
from backcourt_offline.simulator.court import AREA_M, CENTRE, HOME, goal_mouth, legal, towards
from backcourt_offline.simulator.defence import Defence
from backcourt_offline.simulator.improvise import BACKS, draw, finish
from backcourt_offline.simulator.intervals import spare_at
from backcourt_offline.simulator.plays import Touch
from backcourt_offline.simulator.referee import Referee
from backcourt_offline.simulator.set_play import SetPlays
from backcourt_offline.simulator.settings import Settings
from backcourt_offline.simulator.squad import Squad
from backcourt_offline.simulator.stage import Stage
from backcourt_offline.simulator.stoppages import Restart, Stoppages
from backcourt_offline.simulator.tendencies import is_stopped

PHASES = {"opening": 70.0, "free throw": 20.0, "turnover": 7.0, "seven-metre": 2.4, "time-out": 1.7}
"""How a spell of circulation ends. Free throws and time-outs lead to another spell."""
SPELL_PASSES = 1, 5
"""The fewest and the most passes of a spell."""
TIGHT_PHASES = {
    "opening": 47.0,
    "free throw": 44.0,
    "turnover": 12.0,
    "seven-metre": 4.5,
    "time-out": 1.7,
}
TIGHT_SPELL_PASSES = 2, 7
"""A tight opening always ends in a shot, so more of the rest must happen in circulation."""
BACKS_CHANGE = 0.15
"""The share of attacks in which two backs have changed places, and so their parts in the plays."""
FAST_BREAK = 0.35
"""The share of balls won in open play that are run straight at the goal."""
LAST_ATTACK_S = 10.0
"""With less on the clock, the ball is only moved about until the whistle."""


class Game:
    """Two teams on a stage."""

    def __init__(
        self, stage: Stage, referee: Referee, squads: tuple[Squad, Squad], settings: Settings
    ) -> None:
        self._stage = stage
        self._rng = stage.rng
        self._referee = referee
        self._settings = settings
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
        stage, rng = self._stage, self._rng
        empty_goal = "GK" not in self._defenders.roles
        self._retreat()
        if restart == "open play" and empty_goal and rng.random() < 0.75:
            stage.carry(towards(stage.ball_place, CENTRE, rng.uniform(1.5, 3)), 2.5)
            return self._loose(self._shot("fast break", empty_goal=True), None)
        if restart == "open play" and not empty_goal and rng.random() < FAST_BREAK:
            return self._fast_break()
        return self._positional(self._advance(restart))

    def _positional(self, attack: Offence) -> Restart | None:
        """Circulate and run openings against a set defence until something ends the possession."""
        stage, rng, referee, tight = self._stage, self._rng, self._referee, self._settings.tight
        phases, passes = (TIGHT_PHASES, TIGHT_SPELL_PASSES) if tight else (PHASES, SPELL_PASSES)
        set_plays = SetPlays(stage, referee, self._attackers, self._settings)
        stoppages, after_time_out = self._stoppages(), False
        while referee.remaining_s > LAST_ATTACK_S:
            attack.circulate(rng.randint(*passes))
            phase, play, flank = draw(rng, phases, phases), None, None
            if self._settings.time_outs is not None:
                phase = self._planned(phase)
            if phase == "opening":
                phase, play, flank = set_plays.attempt(attack, after_time_out=after_time_out)
                after_time_out = False
            match phase:
                case "shot":
                    formation = attack.defence.formation
                    outcome = referee.shot(
                        self._attackers,
                        self._defenders,
                        play=play,
                        flank=flank,
                        formation=formation,
                        stopped=self._settings.tendencies
                        and is_stopped(rng, self._attackers.plays, play, formation),
                    )
                    return self._loose(outcome, attack)
                case "turnover":
                    return stoppages.turnover(play)
                case "seven-metre":
                    stoppages.seven_metre(attack, play)
                    return self._loose(self._shot("seven-metre"), None)
                case "free throw":
                    attack = stoppages.free_throw(attack)
                case "time-out":
                    stoppages.time_out(attack)
                    after_time_out = True
                case _:
                    attack.spread_out(2.5, 4)
        while referee.remaining_s > 0:
            attack.circulate(1)
        referee.end_possession(self._attackers, "interrupted")
        return None

    def _planned(self, phase: str) -> str:
        """Take a time-out when one is due, and at no other time."""
        due_s = self._attackers.time_outs_s
        if due_s and due_s[0] <= self._referee.clock_s:
            del due_s[0]
            return "time-out"
        return "opening" if phase == "time-out" else phase

    def _defence(self) -> Defence:
        squad = self._defenders
        return Defence(self._stage, self._attackers.end, squad.roles, squad.formation)

    def _stoppages(self) -> Stoppages:
        return Stoppages(self._stage, self._referee, self._attackers, self._defenders)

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

    def _advance(self, restart: Restart) -> Offence:
        """Bring the ball up while both teams change players and take their places."""
        stage, rng, squad = self._stage, self._rng, self._attackers
        if rng.random() < 0.2:
            squad.rotate(rng.choice(POSITIONS[:-1]) if rng.random() < 0.95 else "GK")
        roles = squad.selection(stage.now, attacking=True, seven=rng.random() < squad.seven_share)
        if not self._settings.tight and rng.random() < BACKS_CHANGE:
            one, other = rng.sample(BACKS, 2)
            roles[one], roles[other] = roles[other], roles[one]
        stay = [p for p in squad.outfield.values() if p in roles.values() and p != stage.holder]
        carrier = rng.choice([roles[role] for role in BACKS if roles[role] in stay] or stay)
        ahead = towards(stage.at(carrier, stage.now), squad.end.place(0j), 3)
        stage.go(carrier, ahead, speed=2.0)
        stage.wait(rng.uniform(0.4, 0.9) if restart == "throw-off" else rng.uniform(0.8, 2))
        stage.throw(carrier)
        squad.change(stage, roles)
        attack = Offence(stage, squad, self._defence())
        attack.take_places(dribbled=True)
        return attack

    def _shot(self, situation: str, *, empty_goal: bool = False) -> Outcome:
        return self._referee.shot(
            self._attackers, self._defenders, situation, empty_goal=empty_goal
        )

    def _fast_break(self) -> Restart | None:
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

    def _loose(self, outcome: Outcome, attack: Offence | None) -> Restart | None:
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
            self._stoppages().send_back()
            if rng.random() < 0.4:
                stage.ball = spare_at(stage, end, stage.ball)
        stage.fetch(keeper)
        if spot.imag > 0:
            return "open play"
        stage.carry(end.place(3j + stage.scatter(0.8)))
        return "dead ball"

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

    def _rebound(self, attack: Offence) -> Restart | None:
        stage, squad = self._stage, self._attackers
        stage.fetch(squad.nearest(stage, stage.ball_place), 5)
        self._referee.start_possession()
        if self._rng.random() < 0.3:
            return self._positional(attack)
        spot = squad.end.spot(stage.ball_place)
        jump = finish(self._rng, Touch("PV", spot, spot, 0))
        attack.defence.follow(spot, stage.now + jump.seconds)
        done = stage.go(
            stage.holder, squad.end.place(jump.release), arrive=stage.now + jump.seconds
        )
        stage.wait(done - stage.now)
        return self._loose(self._referee.shot(squad, self._defenders, rebound=True), attack)
