"""The match log: what still holds of a match's messages, and the attacks that they describe.

The analyzer revises and retracts what it has sent. This is the one place that applies those
changes, and then people's corrections and names, for the feed, the pages and every command.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from backcourt_models.actions import Action
from backcourt_models.amendments import amended, with_new_names
from backcourt_models.match_clock import MatchClock
from backcourt_models.messages import (
    AttackSpan,
    Forecast,
    Frame,
    MatchState,
    Message,
    Naming,
    Network,
    Pass,
    Play,
    Possession,
    Recognition,
    Retraction,
    Shot,
    ShotCorrection,
    Situation,
    TacticNames,
)
from backcourt_models.turns import AttackEnding, turns_in

Wave = Literal["first", "second", "set"]
"""A fast break, a quick attack on a defence that has not formed yet, or a set attack."""


class Coverage(Struct, frozen=True):
    """What a match's data can show of one team. Whatever it cannot show is unknown, not zero."""

    attacks: bool = False
    """The team is tracked."""
    plays: bool = False
    """The team is tracked, and a model found plays in the match."""
    shots: bool = False
    """The team and the ball are tracked."""
    turnovers: bool = False
    """Both teams and the ball are tracked, or a scout logs them. So too for seven-metres won."""
    goals: bool = False
    """A scout or an analyst keeps the score."""


class Attack(Struct, frozen=True, kw_only=True):
    """One team's turn, until the other team's begins. It is the unit that coaches count.

    It may hold several plays and shots, and needs no ball. None always means "not known".
    """

    id: str
    match: str
    team: str
    opponent: str | None
    start_ms: int
    end_ms: int
    period: int | None
    clock_ms: int | None
    """The match clock at its start."""
    goals_for: int | None
    goals_against: int | None
    """The score before it, as the attackers see it."""
    situation: Situation | None
    formation: str | None
    play: str | None
    """The name of the last play in it. None too if it had none."""
    ended: AttackEnding | None
    actions: tuple[Action, ...]
    """In order of time."""
    coverage: Coverage
    after_timeout: bool | None = None
    """Whether the team took its time-out in this attack, or since its last one."""
    wave: Wave | None = None
    empty_goal: bool | None = None
    """Whether the attackers had taken their keeper off."""
    suspended_for: int | None = None
    suspended_against: int | None = None
    """How many of the attackers, and of the defenders, were serving a suspension."""
    keeper: str | None = None
    """The defending keeper."""

    @property
    def plays(self) -> list[Play]:
        return [action.play for action in self.actions if action.play]

    @property
    def shots(self) -> list[Shot]:
        return [action.shot for action in self.actions if action.shot]


class _Latest[Value](NamedTuple):
    revision: int
    value: Value
    needs: tuple[str, ...] | None
    """The ids whose retraction takes it away. None for a retraction, which is no fact itself."""
    permanent: bool
    """Whether it is revised throughout the match, and so is not old however early it came."""


class Revisions[Value](Struct, kw_only=True):
    """Keeps a value for the latest revision of each message, such as the message or its JSON.

    It is a Struct so that it can be part of a checkpoint.
    """

    _latest: dict[str, _Latest[Value]] = field(default_factory=dict)
    _retracted: set[str] = field(default_factory=set)

    def revise(self, message: Message, value: Value) -> bool:
        """Apply a message. Return False, having changed nothing, if it is a repeat or outdated."""
        known = self._latest.get(message.id)
        if known and message.revision <= known.revision:
            return False
        needs = (message.id, message.shot) if isinstance(message, Recognition) else (message.id,)
        self._latest[message.id] = _Latest(
            message.revision,
            value,
            None if isinstance(message, Retraction) else needs,
            permanent=isinstance(message, MatchState | Network),
        )
        self._retracted.discard(message.id)
        if isinstance(message, Retraction) and message.of in self._latest:
            self._retracted.add(message.of)
        return True

    def values(self) -> Iterator[Value]:
        """Yield the values of the messages that still hold, in the order of their first arrival."""
        for latest in self._latest.values():
            if latest.needs and self._retracted.isdisjoint(latest.needs):
                yield latest.value

    def withdrawn(self) -> Iterator[Value]:
        """Yield the values of the messages that have been retracted."""
        for latest in self._latest.values():
            if latest.needs and not self._retracted.isdisjoint(latest.needs):
                yield latest.value

    def holds(self, id: str) -> bool:
        """Whether a message has come, and has not been retracted."""
        return id in self._latest and id not in self._retracted

    def clear(self) -> None:
        self._latest, self._retracted = {}, set()

    def keep_at_most(self, count: int) -> None:
        """Forget the oldest messages, but the scoreboard and the pass networks last of all."""
        while len(self._latest) > count:
            passing = (id for id, latest in self._latest.items() if not latest.permanent)
            oldest = next(passing, next(iter(self._latest)))
            del self._latest[oldest]
            self._retracted.discard(oldest)


class AmendedMessages(Struct):
    """A match's messages as the analyzer sent them, and what people have said about them."""

    analyzed: Revisions[Message] = field(default_factory=Revisions)
    corrections: list[ShotCorrection] = field(default_factory=list)
    names: dict[str, Naming] = field(default_factory=dict)

    def add(self, message: Message) -> bool:
        """Apply a message, and say whether it was news."""
        if isinstance(message, ShotCorrection):
            self.corrections.append(message)
        elif isinstance(message, TacticNames):
            self.names = with_new_names(message.before | self.names, message.after)
        else:
            return self.analyzed.revise(message, message)
        return True

    def holding(self) -> list[Message]:
        """Return what still holds, as people have amended it, in the order of its first arrival."""
        analyzed = self.analyzed
        return amended(analyzed.values(), analyzed.withdrawn(), self.corrections, self.names)


class MatchLog:
    """One match. It takes the messages as they were sent, and ignores repeats and frames."""

    def __init__(self, messages: Iterable[Message] = ()) -> None:
        self.scoreboards: list[MatchState] = []
        """Every revision of the match's state, since they tell the period and clock at any time.

        A log that is made of these and `messages()` has the same attacks as this one.
        """
        self.source = AmendedMessages()
        self._attacks: list[Attack] | None = None
        for message in messages:
            self.add(message)

    def add(self, message: Message) -> bool:
        """Apply a message, and say whether it was news."""
        if isinstance(message, Frame) or not self.source.add(message):
            return False
        if isinstance(message, MatchState):
            self.scoreboards.append(message)
        if not isinstance(message, (Network, Forecast)):
            self._attacks = None
        return True

    @property
    def state(self) -> MatchState | None:
        """The latest scoreboard, which also has the teams and the players."""
        if self.source.corrections:
            return next((m for m in self.source.holding() if isinstance(m, MatchState)), None)
        return self.scoreboards[-1] if self.scoreboards else None

    def messages(self) -> list[Message]:
        """Return the latest revision of every message that still holds, in order of time."""
        return sorted(self.source.holding(), key=lambda message: message.t_ms)

    def holds(self, id: str) -> bool:
        """Whether a message has come, and has not been retracted."""
        return self.source.analyzed.holds(id)

    @property
    def score(self) -> dict[str, int] | None:
        """Each team's goals so far, or None if neither a scout nor an analyst keeps the score."""
        return self.state.score if self.state and _is_scored(self.source.holding()) else None

    def attacks(self) -> list[Attack]:
        """Return both teams' attacks in order of time, with the one that is still running."""
        if self._attacks is None:
            self._attacks = list(_attacks(self._counted(), MatchClock(self.scoreboards)))
        return self._attacks

    def coverage(self, team: str) -> Coverage:
        """Return what the match can show of a team, even of one that has had no attack."""
        return _coverage(self._counted(), team)

    def _counted(self) -> list[Message]:
        """The messages in order of time, with one pass a team, which shows that it has a ball."""
        passes: dict[str, Message] = {}
        others = []
        for message in self.source.holding():
            if isinstance(message, Pass):
                passes[message.team] = message
            else:
                others.append(message)
        return sorted([*passes.values(), *others], key=lambda message: message.t_ms)


def standing(messages: Iterable[Message]) -> list[Message]:
    """Return what still holds after the messages of any number of matches, in order of time."""
    return MatchLog(messages).messages()


def _is_scored(messages: Iterable[Message]) -> bool:
    return any(
        (isinstance(m, Shot) and (m.outcome or m.missed))
        or (isinstance(m, MatchState) and any(m.score.values()))
        for m in messages
    )


def _coverage(messages: Sequence[Message], team: str) -> Coverage:
    tracked, logged = set[str](), set[str]()
    has_ball = has_plays = has_defence = False
    for m in messages:
        if isinstance(m, Possession) and m.passes is None:  # only a scout tells of it
            logged.add(m.team)
        elif isinstance(m, Pass | Possession | Shot):
            tracked.add(m.team)
            has_ball = True
        elif isinstance(m, AttackSpan | Play):
            tracked.add(m.team)
            has_plays |= isinstance(m, Play)
            has_defence |= m.formation is not None  # the other team may only have defended so far
    has_both = has_defence or len(tracked) > 1
    is_tracked = has_both or team in tracked
    return Coverage(
        attacks=is_tracked,
        plays=is_tracked and has_plays,
        shots=is_tracked and has_ball,
        turnovers=(has_both and has_ball) or team in logged,
        goals=_is_scored(messages),
    )


def _attacks(messages: Sequence[Message], clock: MatchClock) -> Iterator[Attack]:
    teams = {m.team for m in messages if isinstance(m, AttackSpan | Play | Possession | Shot)}
    teams |= {team for m in messages if isinstance(m, MatchState) for team in m.score}
    coverage = {team: _coverage(messages, team) for team in teams}
    by_ball = sum(each.shots for each in coverage.values()) > 1
    goals, free_ms = Counter[str | None](), None
    for turn in turns_in(messages, clock, by_ball=by_ball):
        match = messages[0].match
        start_ms, end_ms = turn.extent_ms()
        start_ms = start_ms if free_ms is None else min(max(start_ms, free_ms), end_ms)
        free_ms, is_scored = end_ms, coverage[turn.team].goals
        opponent = min(teams - {turn.team}, default=None)
        span = max(turn.parts_of(AttackSpan), key=lambda s: s.end_ms - s.t_ms, default=None)
        actions = [_in_context(action, span, clock) for action in turn.parts_of(Action)]
        ended = turn.ended
        if ended == "turnover" and not coverage[turn.team].turnovers:
            # Without the other team, a lost ball cannot be told from a foul or a missed shot.
            kept = (each for each in actions if each.tactic or each.ended != "turnover")
            actions = [replace(a, ended=None) if a.ended == "turnover" else a for a in kept]
            ended = None
        situations = [each.situation for each in (span, *actions) if each and each.situation]
        is_break = bool(actions) and actions[0].situation == "fast break"
        yield Attack(
            id=span.id if span else f"{match}:attack:{start_ms}",
            match=match,
            team=turn.team,
            opponent=opponent,
            start_ms=start_ms,
            end_ms=end_ms,
            period=turn.period,
            clock_ms=clock.period_and_clock(start_ms)[1],
            goals_for=goals[turn.team] if is_scored else None,
            goals_against=goals[opponent] if is_scored and opponent else None,
            situation="fast break" if is_break else next(iter(situations), None),
            formation=next((e.formation for e in (span, *actions) if e and e.formation), None),
            play=next((action.name for action in reversed(actions) if action.tactic), None),
            ended=ended,
            actions=tuple(actions),
            coverage=coverage[turn.team],
        )
        goals[turn.team] += sum(action.ended == "goal" for action in actions)


def _in_context(action: Action, span: AttackSpan | None, clock: MatchClock) -> Action:
    """Add the period and the clock and, to a bare turnover, the defence that its attack met."""
    period, clock_ms = clock.period_and_clock(action.t_ms)
    if span and action.possession and not action.play:
        action = replace(action, situation=span.situation, formation=span.formation)
    return replace(
        action, period=period, clock_ms=clock_ms if action.clock_ms is None else action.clock_ms
    )
