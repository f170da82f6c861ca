"""Actions: each play joined to the shot, turnover or seven-metre that came from it.

The analyzer decides what comes from which play, and gives the play's id in the later message.
"""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from backcourt_models.messages import (
    Ending,
    Flank,
    MatchState,
    Message,
    Play,
    Possession,
    Recognition,
    Shot,
    Situation,
)
from backcourt_models.records import Outcome, ScoutEvent

FREE_PLAY = "Free play"
UNKNOWN_PLAY = "Unknown play"
OWN_KIND = {"seven-metre": "Seven-metre", "fast break": "Fast break"}
"""Situations that yield far more than a set attack, and so are never counted as free play."""
NOT_EXAMINED = ("no_model", "no_ball", "missing_players", "too_few_players", "too_short", "added")
"""A recognition with one of these reasons does not say that no tactic was run."""


Result = Literal["goal", "miss", "unknown", "lost", "no shot"]
"""`miss` and `unknown` are shots. `no shot` is also a play in a match without a ball."""


class Action(Struct, frozen=True, kw_only=True):
    """A play with what came of it, or a shot, turnover or seven-metre won that came from no play.

    Every play, shot, goal and turnover of a match is in exactly one action.
    """

    id: str
    """That of its play's message, or else that of its shot or possession."""
    team: str
    t_ms: int
    """When the shot was thrown or the possession ended, or else when the play began."""
    name: str
    """The tactic's name, or else Fast break, Seven-metre, Free play or Unknown play."""
    tactic: str | None = None
    flank: Flank | None = None
    confidence: float | None = None
    """None without a tactic, and for a play that was broken off."""
    situation: Situation | None = None
    formation: str | None = None
    ended: Outcome | Ending | None
    """A shot's outcome or a possession's ending. None if it has neither, or that is not known."""
    period: int | None = None
    clock_ms: int | None = None
    """The match clock at `t_ms`."""
    play: Play | None = None
    """None too for a play that was broken off, and with the paper's method."""
    shot: Shot | None = None
    defence: Recognition | None = None
    """What the model made of the defence at the shot."""
    possession: Possession | None = None
    """The one that it ended without a shot."""
    event: ScoutEvent | None = None
    """Only for a goal that the tracking does not show. `t_ms` is then when the scout logged it."""
    after_timeout: bool | None = None
    """Whether it is the team's first action after its own time-out."""
    keeper: str | None = None
    """The keeper who faced the shot."""

    @property
    def outcome(self) -> str | None:
        """A shot's or a goal's outcome, which is `missed` if no more is known than that."""
        if self.shot:
            return self.shot.outcome or ("missed" if self.shot.missed else None)
        return "goal" if self.event else None

    @property
    def result(self) -> Result:
        """What came of it, in the few kinds that goal rates tell apart."""
        if self.ended == "goal":
            return "goal"
        if self.shot is None:
            return "lost" if self.ended == "turnover" else "no shot"
        return "miss" if self.outcome else "unknown"


def play_name(shot: Shot, offence: Recognition | None) -> str:
    """Return the name under which a shot is counted."""
    if offence and offence.tactic:
        return offence.name or offence.tactic
    examined = offence is not None and offence.reason not in NOT_EXAMINED
    return OWN_KIND.get(shot.situation or "", FREE_PLAY if examined else UNKNOWN_PLAY)


def pattern_name(action: Action) -> str:
    """Return the name under which the defence that met a shot is counted."""
    if action.defence and action.defence.tactic:
        return action.defence.name or action.defence.tactic
    return OWN_KIND.get(action.situation or "", "No known pattern")


def actions_in(messages: Sequence[Message]) -> Iterator[Action]:
    """Yield the actions among the messages that still hold, in no particular order."""
    plays = {m.id: m for m in messages if isinstance(m, Play)}
    sides = {(m.shot, m.side): m for m in messages if isinstance(m, Recognition)}
    # Only a model that follows plays can tell that a ball was lost outside them.
    has_plays = bool(plays)
    for shot in (m for m in messages if isinstance(m, Shot)):
        offence, defence = sides.get((shot.id, "offence")), sides.get((shot.id, "defence"))
        yield _of_shot(shot, offence, defence, plays.pop((offence and offence.play) or "", None))
    for spell in (m for m in messages if isinstance(m, Possession)):
        if spell.ended in ("turnover", "seven-metre won") or spell.tactic:
            play = plays.pop(spell.play or "", None) if spell.tactic else None
            is_seen = has_plays and spell.passes is not None
            yield _without_shot(play, spell, FREE_PLAY if is_seen else UNKNOWN_PLAY)
    for play in plays.values():
        yield _without_shot(play, None, UNKNOWN_PLAY)


def goals_without_shot(messages: Sequence[Message]) -> Iterator[Action]:
    """Yield the goals that count in the score although the tracking shows no shot for them."""
    goals = [m for m in messages if isinstance(m, Shot) and m.outcome == "goal"]
    for state in (m for m in messages if isinstance(m, MatchState)):
        for team, score in state.score.items():
            times = [shot.t_ms for shot in goals if shot.team == team]
            events = [e for e in state.unmatched_events if (e.team, e.outcome) == (team, "goal")]
            # The score leaves out an entry that repeats a goal, and such an entry is close to one.
            while events and len(times) < score:
                event = max(events, key=lambda e: min((abs(e.t_ms - t) for t in times), default=0))
                events.remove(event)
                times.append(event.t_ms)
                situation = "fast break" if event.fast_break else None
                situation = "seven-metre" if event.seven_metre else situation
                yield Action(
                    id=f"{state.match}:event:{event.id}",
                    team=team,
                    t_ms=event.t_ms,
                    name=OWN_KIND.get(situation or "", UNKNOWN_PLAY),
                    situation=situation,
                    ended="goal",
                    clock_ms=event.clock_ms,
                    event=event,
                )


def _of_shot(
    shot: Shot, offence: Recognition | None, defence: Recognition | None, play: Play | None
) -> Action:
    """The recognition names the action, since it is what an analyst corrects."""
    named = offence if offence and offence.tactic else None
    either = defence or offence
    return Action(
        id=(play or shot).id,
        team=shot.team,
        t_ms=shot.t_ms,
        name=play_name(shot, offence),
        tactic=named.tactic if named else None,
        flank=named.flank if named else None,
        confidence=named.confidence if named else None,
        situation=shot.situation,
        formation=either.formation if either else None,
        ended=shot.outcome,
        clock_ms=shot.clock_ms,
        play=play,
        shot=shot,
        defence=defence,
    )


def _without_shot(play: Play | None, possession: Possession | None, unnamed: str) -> Action:
    first, last = play or possession, possession or play
    assert first and last, "an action without a shot has a play or a possession"
    return Action(
        id=first.id,
        team=first.team,
        t_ms=last.t_ms,
        name=first.name or first.tactic or unnamed,
        tactic=first.tactic,
        flank=play.flank if play else None,
        confidence=play.confidence if play else None,
        situation=play.situation if play else None,
        formation=play.formation if play else None,
        ended=possession.ended if possession else None,
        clock_ms=last.clock_ms if isinstance(last, Play) else None,
        play=play,
        possession=possession,
    )
