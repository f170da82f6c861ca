"""Keeps the clock, and writes down what happens in a game."""

from backcourt_models.messages import Ending, Flank
from backcourt_models.records import Outcome
from backcourt_offline.simulator.log import Incident, Log
from backcourt_offline.simulator.plays import Play
from backcourt_offline.simulator.shooting import draw_outcome, find_blocker, shoot
from backcourt_offline.simulator.squad import Squad
from backcourt_offline.simulator.stage import Stage
from backcourt_offline.truth import TruePeriod, TruePlay, TruePossession, TrueShot

SHOT_TYPES = {
    "goal": "score_change",
    "saved": "shot_saved",
    "blocked": "shot_blocked",
    "wide": "shot_off_target",
}


class Referee:
    """Everything is noted at the stage's present time."""

    def __init__(self, stage: Stage, log: Log, half_s: float) -> None:
        self._stage = stage
        self._log = log
        self._half_s = half_s
        self._period = 0
        self._started = 0.0
        self._whistle = 0.0
        self._possession = 0.0, 0

    @property
    def remaining_s(self) -> float:
        return self._whistle - self._stage.now

    @property
    def clock_s(self) -> float:
        return self._period * self._half_s - max(self.remaining_s, 0)

    def start_period(self) -> None:
        self._period += 1
        self._started = self._stage.now
        self._whistle = self._started + self._half_s
        self.note("period_start")

    def end_period(self) -> None:
        start, end = self._log.ms(self._started), self._log.ms(self._stage.now)
        self._log.periods.append(TruePeriod(self._period, start, end))
        self.note("break_start" if self._period == 1 else "match_ended")

    def add_stoppage(self, seconds: float) -> None:
        self._whistle += seconds

    def start_possession(self) -> None:
        self._possession = self._stage.now, len(self._stage.throws)

    def end_possession(self, squad: Squad, ended: Ending, play: str | None = None) -> None:
        start, throws = self._possession
        self._log.possessions.append(
            TruePossession(
                team=squad.id,
                start_ms=self._log.ms(start),
                end_ms=self._log.ms(self._stage.now),
                ended=ended,
                passes=len(self._stage.throws) - throws,
                play=play,
            )
        )

    def play(
        self,
        squad: Squad,
        play: Play,
        started: float,
        flank: Flank,
        *,
        completed: bool,
        option: bool,
    ) -> None:
        """Write down the run of a rehearsed play that ends now."""
        assert play.name is not None
        roles = dict.fromkeys((*play.chain, *sorted(play.roles)))
        self._log.plays.append(
            TruePlay(
                team=squad.id,
                name=play.name,
                start_ms=self._log.ms(started),
                end_ms=self._log.ms(self._stage.now),
                flank=flank,
                completed=completed,
                players=tuple(squad.players[squad.roles[role]].id for role in roles),
                option=option,
            )
        )

    def note(
        self,
        kind: str,
        squad: Squad | None = None,
        player: int | None = None,
        outcome: Outcome | None = None,
        seven_metre: bool = False,
    ) -> Incident:
        """Log something for the scout."""
        incident = Incident(
            len(self._log.incidents) + 1,
            self._log.ms(self._stage.now),
            kind,
            int(self.clock_s + 1e-6),
            self._period,
            squad.id if squad else None,
            squad.players[player].id if squad and player is not None else None,
            outcome,
            seven_metre,
        )
        self._log.incidents.append(incident)
        return incident

    def shot(
        self,
        attackers: Squad,
        defenders: Squad,
        situation: str | None = None,
        *,
        play: str | None = None,
        flank: Flank | None = None,
        formation: str | None = None,
        rebound: bool = False,
        empty_goal: bool = False,
        stopped: bool = False,
    ) -> Outcome:
        """The holder shoots, which ends the possession and leaves the ball loose.

        A shot that is `stopped` is no goal.
        """
        stage, end = self._stage, attackers.end
        blocker = None if situation else find_blocker(stage, end, [*defenders.outfield.values()])
        outcome = draw_outcome(stage.rng, blockable=blocker is not None, keeper=not empty_goal)
        if stopped and outcome == "goal":
            outcome = "saved"
        seven_metre = situation == "seven-metre"
        kind = "seven_m_missed" if seven_metre and outcome != "goal" else SHOT_TYPES[outcome]
        incident = self.note(kind, attackers, stage.holder, outcome, seven_metre)
        self._log.shots.append(
            TrueShot(
                t_ms=incident.t_ms,
                team=attackers.id,
                player=attackers.players[stage.holder].id,
                outcome=outcome,
                situation=situation or f"{len(attackers.outfield)}v{len(defenders.outfield)}",
                play=play,
                flank=flank,
                formation=formation,
                event=str(incident.id),
                rebound=rebound,
                empty_goal=empty_goal,
                keeper=None if empty_goal else defenders.players[defenders.roles["GK"]].id,
            )
        )
        self.end_possession(attackers, "shot")
        shoot(stage, end, outcome, blocker if outcome == "blocked" else defenders.roles.get("GK"))
        return outcome
