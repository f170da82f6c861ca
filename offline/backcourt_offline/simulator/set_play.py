"""An attempt on goal: the team chooses an opening, runs it, and takes what the defence gives."""

from dataclasses import replace
from typing import Literal, NamedTuple

from backcourt_models.messages import Flank
from backcourt_offline.simulator.attack import Offence
from backcourt_offline.simulator.court import legal
from backcourt_offline.simulator.plays import Play
from backcourt_offline.simulator.random_play import draw_play
from backcourt_offline.simulator.referee import Referee
from backcourt_offline.simulator.settings import Settings
from backcourt_offline.simulator.squad import Squad
from backcourt_offline.simulator.stage import Stage
from backcourt_offline.simulator.tendencies import first_and_second, is_called
from backcourt_offline.simulator.variation import draw_stretch, vary

Sequel = Literal["shot", "turnover", "seven-metre", "free throw", "circulation"]

REPEAT = 0.35
"""How often a team calls the play again that it has just run in the same attack."""
OPTION = 0.4
"""How often a play with two endings takes the second."""
BROKEN_OFF = 0.1
"""The share of runs that are stopped part-way."""
BROKEN_BY: dict[Sequel, float] = {"free throw": 65, "turnover": 35}
SHOT_AT_ONCE = 0.3
"""The share of completed runs whose last touch is the shot."""
AFTER_IMPROVISING: dict[Sequel, float] = {
    "shot": 64,
    "circulation": 16,
    "free throw": 9,
    "turnover": 6,
    "seven-metre": 5,
}
"""What the other completed runs come to, after one to three improvised passes."""


class Attempt(NamedTuple):
    """What is to happen next, and the play that led to it. Free play has no name and no flank."""

    sequel: Sequel
    play: str | None = None
    flank: Flank | None = None


class SetPlays:
    """The attempts of one team in one possession."""

    def __init__(self, stage: Stage, referee: Referee, squad: Squad, settings: Settings) -> None:
        self._stage = stage
        self._rng = stage.rng
        self._referee = referee
        self._squad = squad
        self._settings = settings
        self._last: Play | None = None

    def attempt(self, attack: Offence, *, after_time_out: bool) -> Attempt:
        """Play up to the moment of the shot, or of whatever happens in its stead.

        Free play is broken off and carried on just as a rehearsed play is, so nothing but
        repetition tells the two apart.
        """
        rng, tight = self._rng, self._settings.tight
        play = self._choose(after_time_out)
        flank: Flank = "left" if rng.random() < 0.5 else "right"
        option = not tight and bool(play.option) and rng.random() < OPTION
        play = play.with_option() if option else play
        play = play.mirrored() if play.name and flank == "right" else play
        completed = tight or rng.random() >= BROKEN_OFF
        at_once = tight or (completed and rng.random() < SHOT_AT_ONCE)

        stretch = draw_stretch(rng, play, tight=tight)
        run = vary(rng, play if at_once else _without_jump(play), stretch, tight=tight)
        count = len(run.touches) if completed else rng.randint(2, len(run.touches) - 1 - option)
        started = attack.perform(run, count, stretch)
        if play.name:
            self._referee.play(
                self._squad, play, started, flank, completed=completed, option=option and completed
            )

        sequel: Sequel = "shot"
        if not completed:
            sequel = self._draw(BROKEN_BY)
        elif not at_once:
            sequel = self._draw(AFTER_IMPROVISING)
            attack.play_on(rng.randint(1, 3), shoot=sequel == "shot")
        return Attempt(sequel, play.name, flank if play.name else None)

    def _choose(self, after_time_out: bool) -> Play:
        squad, rng = self._squad, self._rng
        known = {play: w for play, w in squad.plays.items() if play.roles <= squad.roles.keys()}
        # A team takes its keeper off in order to use the second pivot.
        weights = {play: w * (12 if "P2" in play.roles else 1) for play, w in known.items()}
        if after_time_out and self._settings.tendencies:
            for play in first_and_second(squad.plays)[1:]:
                share = weights.get(play, 0) / (sum(weights.values()) or 1)
                if is_called(rng, share * (1 - self._settings.free_play)):
                    self._last = play
                    return play
        if not known or rng.random() < self._settings.free_play:
            return self._free_play()
        if self._last is None or rng.random() >= REPEAT:
            self._last = rng.choices(list(known), list(weights.values()))[0]
        return self._last

    def _free_play(self) -> Play:
        """Draw an opening that does not pass the ball as one of the team's plays does."""
        rehearsed = self._squad.plays if self._settings.free_play < 1 else {}
        chains = {ending.chain for play in rehearsed for ending in (play, play.with_option())}
        while True:
            play = draw_play(self._rng, list(self._squad.outfield))
            if chains.isdisjoint((play.chain, play.mirrored().chain)):
                return play

    def _draw(self, weights: dict[Sequel, float]) -> Sequel:
        return self._rng.choices(list(weights), list(weights.values()))[0]


def _without_jump(play: Play) -> Play:
    """A last player who will pass the ball on stays out of the goal area."""
    *before, last = play.touches
    last = last._replace(catch=legal(last.catch), release=legal(last.release))
    return replace(play, touches=(*before, last))
