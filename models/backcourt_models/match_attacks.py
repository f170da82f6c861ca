"""The attacks of a match, as they follow from its messages, and what its data cannot show."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from backcourt_models.actions import Action
from backcourt_models.circumstances import (
    SECOND_WAVE_MS,
    TeamHistory,
    Wave,
    is_behind_late,
    wave_of,
)
from backcourt_models.match_clock import MatchClock
from backcourt_models.messages import (
    AttackSpan,
    MatchState,
    Message,
    Pass,
    Play,
    Possession,
    Shot,
    Situation,
)
from backcourt_models.sport import HANDBALL, sport_named
from backcourt_models.turns import AttackEnding, Turn, is_untracked, turns_in

LONGEST_CHANGE_MS = 120_000
"""More time between two tracked attacks than this is a break, and belongs to neither."""
GOALS_WITHOUT_MISS = 10
"""A scout who has logged this many goals from play, and no miss, does not log misses."""
GAP_TURNS = 3
"""So many turns in a row without the ball, or without any tracking, are a gap in the recording."""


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
    only_goals: bool = False
    """The scout logs no misses, so the shots with an outcome say nothing of how a team shoots."""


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
    """That of its team in the match, or less if it falls into a gap in the tracking."""
    after_timeout: bool | None = None
    """Whether the team took its time-out in this attack, or since its last one."""
    wave: Wave | None = None
    empty_goal: bool | None = None
    """Whether the attackers had taken their keeper off."""
    suspended_for: int | None = None
    suspended_against: int | None = None
    """How many of the attackers, and of the defenders, were serving a suspension at its end."""
    behind_late: bool | None = None
    """Whether the attackers were behind in the match's last ten minutes."""
    keeper: str | None = None
    """The defending keeper at its end."""
    duration_ms: int | None = None
    """Playing time since the end of the opponents' attack."""

    @property
    def plays(self) -> list[Play]:
        return [action.play for action in self.actions if action.play]

    @property
    def shots(self) -> list[Shot]:
        return [action.shot for action in self.actions if action.shot]

    @property
    def outcome(self) -> str | None:
        """How it ended, which is `missed` if no more is known of its last shot than that."""
        return self.ended or ("missed" if any(shot.missed for shot in self.shots[-1:]) else None)


def attacks_in(messages: Sequence[Message], clock: MatchClock) -> list[Attack]:
    """Return both teams' attacks, given the messages that hold in order of time."""
    return list(_with_circumstances(_attacks(messages, clock), messages, clock))


def keeps_score(messages: Iterable[Message]) -> bool:
    """Whether a scout or an analyst has said how any shot ended."""
    return any(
        (isinstance(m, Shot) and (m.outcome or m.missed))
        or (isinstance(m, MatchState) and any(m.score.values()))
        for m in messages
    )


def has_only_goals(shots: Iterable[Shot]) -> bool:
    """Whether one match's scout logs no misses, other than perhaps those of seven-metres."""
    known = [s for s in shots if (s.outcome or s.missed) and s.situation != "seven-metre"]
    return len(known) >= GOALS_WITHOUT_MISS and all(shot.outcome == "goal" for shot in known)


def coverage_of(messages: Sequence[Message], team: str) -> Coverage:
    """Return what the messages that hold can show of a team."""
    only_goals = has_only_goals(m for m in messages if isinstance(m, Shot))
    if is_untracked(messages):
        has_turnovers = any(isinstance(m, Possession) and m.ended == "turnover" for m in messages)
        return Coverage(
            attacks=has_turnovers and not only_goals,  # or else some would have no entry
            shots=not only_goals,
            turnovers=has_turnovers,
            goals=keeps_score(messages),
            only_goals=only_goals,
        )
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
        goals=keeps_score(messages),
        only_goals=only_goals,
    )


def _attacks(messages: Sequence[Message], clock: MatchClock) -> Iterator[Attack]:
    teams = {m.team for m in messages if isinstance(m, AttackSpan | Play | Possession | Shot)}
    teams |= {team for m in messages if isinstance(m, MatchState) for team in m.score}
    coverage = {team: coverage_of(messages, team) for team in teams}
    by_ball = sum(each.shots for each in coverage.values()) > 1
    goals, free_ms = Counter[str | None](), None
    turns = turns_in(messages, clock, by_ball=by_ball)
    by_turn = [coverage[turn.team] for turn in turns]
    by_turn = by_turn if is_untracked(messages) else _with_gaps(turns, by_turn)
    for turn, shown in zip(turns, by_turn, strict=True):
        match = messages[0].match
        start_ms, end_ms = turn.extent_ms(clock.throw_offs_ms.get(turn.period))
        start_ms = start_ms if free_ms is None else min(max(start_ms, free_ms), end_ms)
        # Without the first period's goals, the score before an attack is not known.
        free_ms, is_scored = end_ms, coverage[turn.team].goals and turns[0].period in (None, 1)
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
            coverage=shown,
        )
        goals[turn.team] += sum(action.ended == "goal" for action in actions)


def _with_gaps(turns: Sequence[Turn], by_turn: Sequence[Coverage]) -> list[Coverage]:
    """In a gap, the scout's goals are known and his misses are not, so no rate may count them."""
    shown = list(by_turn)

    def in_gaps(among: list[int], is_seen: Callable[[Turn], bool]) -> Iterator[int]:
        for seen, places in groupby(among, lambda place: is_seen(turns[place])):
            if len(run := list(places)) >= GAP_TURNS and not seen:
                yield from run

    tracked = [place for place, its in enumerate(shown) if its.attacks]
    for place in in_gaps(tracked, lambda turn: turn.shows_ball):
        shown[place] = replace(shown[place], shots=False)
    for place in in_gaps(tracked, lambda turn: turn.is_tracked):
        shown[place] = replace(shown[place], attacks=False, plays=False)
    return shown


def _in_context(action: Action, span: AttackSpan | None, clock: MatchClock) -> Action:
    """Add the period and the clock and, to a bare turnover, the defence that its attack met."""
    period, clock_ms = clock.period_and_clock(action.t_ms)
    if span and action.possession and not action.play:
        action = replace(action, situation=span.situation, formation=span.formation)
    return replace(
        action, period=period, clock_ms=clock_ms if action.clock_ms is None else action.clock_ms
    )


def _with_circumstances(
    attacks: Iterable[Attack], messages: Sequence[Message], clock: MatchClock
) -> Iterator[Attack]:
    history = cache(lambda team: TeamHistory(team, messages))
    sport = next((sport_named(m.sport) for m in messages if isinstance(m, MatchState)), HANDBALL)
    before: Attack | None = None
    last_end_ms: dict[tuple[str, int | None], int] = {}
    for attack in attacks:
        own, other, end_ms = history(attack.team), history(attack.opponent), attack.end_ms
        before = before if before and before.period == attack.period else None
        won_ms = _won_ms(attack, before)
        called_ms = own.time_out_between(last_end_ms.get((attack.team, attack.period)), end_ms)
        if called_ms is not None and clock.period_and_clock(called_ms)[0] != attack.period:
            called_ms = None
        later = (a for a in attack.actions if called_ms is not None and a.t_ms > called_ms)
        answer, first = next(later, None), next(iter(attack.actions), None)
        is_known = own.knows_time_outs
        actions = tuple(
            replace(
                action,
                after_timeout=action is answer if is_known else None,
                keeper=_keeper_at(action, other),
            )
            for action in attack.actions
        )
        first_ms = first.t_ms if first else end_ms
        after_ms = None if won_ms is None else first_ms - won_ms
        if after_ms is None and first_ms - attack.start_ms > SECOND_WAVE_MS:
            after_ms = first_ms - attack.start_ms  # the ball was won no later than that
        is_restart = before is None or before.ended == "goal"
        # The goal may still be empty from the last attack, so only the later half counts.
        middle_ms = end_ms if won_ms is None else (won_ms + end_ms) // 2
        wave = wave_of(first, after_ms, from_throw_off=is_restart)
        yield replace(
            attack,
            actions=actions,
            formation=None if wave == "first" else attack.formation,  # it had not formed yet
            after_timeout=called_ms is not None if is_known else None,
            wave=wave,
            behind_late=is_behind_late(
                attack.clock_ms, attack.goals_for, attack.goals_against, sport
            ),
            empty_goal=own.has_empty_goal(middle_ms, end_ms),
            suspended_for=own.suspended(end_ms),
            suspended_against=other.suspended(end_ms),
            keeper=next((a.keeper for a in reversed(actions) if a.keeper), other.keeper(end_ms)),
            duration_ms=None if won_ms is None else _played_ms(won_ms, end_ms, clock, own),
        )
        before, last_end_ms[attack.team, attack.period] = attack, end_ms


def _won_ms(attack: Attack, before: Attack | None) -> int | None:
    """When the attackers got the ball. An attack that is only a scout's entry has no start."""
    has_start = attack.start_ms < attack.end_ms
    if not attack.coverage.attacks:
        return None
    if before is None:
        return attack.start_ms if has_start else None
    if before.team == attack.team or before.coverage.shots != attack.coverage.shots:
        return None  # the opponents' attack was missed, or has only a scout's late time
    is_apart = has_start and attack.start_ms - before.end_ms > LONGEST_CHANGE_MS
    return attack.start_ms if is_apart else min(before.end_ms, attack.end_ms)


def _keeper_at(action: Action, defenders: TeamHistory) -> str | None:
    if action.event and (action.event.keeper or action.event.empty_goal):
        return action.event.keeper
    return defenders.keeper(action.t_ms) if action.shot or action.event else None


def _played_ms(start_ms: int, end_ms: int, clock: MatchClock, attackers: TeamHistory) -> int:
    """The time of a span without its time-outs, or less if the match clock stood for longer."""
    played_ms = end_ms - start_ms - attackers.time_out_ms(start_ms, end_ms)
    (_, first_ms), (_, last_ms) = map(clock.period_and_clock, (start_ms, end_ms))
    if first_ms is None or last_ms is None:
        return played_ms
    return max(min(last_ms - first_ms, played_ms), 0)
