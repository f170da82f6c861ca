"""Divide a match into the teams' turns, of which the match log makes its attacks.

A turn ends with a goal, a turnover or an interruption, or when the other team's begins. The ball
tells that best. Where it is not tracked, the players' movement does.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from backcourt_models.actions import Action, actions_in, goals_without_shot
from backcourt_models.match_clock import MatchClock
from backcourt_models.messages import AttackSpan, Message, Possession, Shot, TimeOut
from backcourt_models.records import SCOUT_LAG_MS, Outcome

AttackEnding = Literal[Outcome, "turnover", "interrupted"]

OTHER_TURN_MS = 3000
"""Where the ball cannot tell, a team that has been out of attack this long has lost its turn."""
TO_THE_BENCH_MS = 10_000
"""A team leaves its attack within this time of calling a time-out."""
LINGERING_MS = 10_000
"""Players stay in the opponents' half for up to this long after they have given the ball away."""

type _Part = Action | AttackSpan | Possession


@dataclass
class Turn:
    """The parts of one attack, in order of time."""

    team: str
    period: int | None
    parts: list[_Part]

    def parts_of[Kind](self, kind: type[Kind]) -> list[Kind]:
        return [part for part in self.parts if isinstance(part, kind)]

    @property
    def shows_ball(self) -> bool:
        return bool(self.parts_of(Possession)) or any(a.shot for a in self.parts_of(Action))

    @property
    def is_tracked(self) -> bool:
        """False if only a scout tells of it."""
        plays = [action.play for action in self.parts_of(Action)]
        return self.shows_ball or bool(self.parts_of(AttackSpan)) or any(plays)

    @property
    def ended(self) -> AttackEnding | None:
        for part in reversed(self.parts):
            if isinstance(part, Possession) or (
                isinstance(part, Action) and (part.shot or part.ended)
            ):
                return None if part.ended in ("shot", "seven-metre won") else part.ended
        return None

    @property
    def is_over(self) -> bool:
        last = self.parts[-1]
        if isinstance(last, Action):
            return last.ended in ("goal", "turnover", "interrupted")
        return isinstance(last, Possession) and last.ended == "interrupted" and not last.tactic

    def extent_ms(self, throw_off_ms: int | None = None) -> tuple[int, int]:
        """Return the start and the end. The ball's end counts, since the players lag behind it.

        Players who line up for their period's throw-off are not attacking yet.
        """
        actions = self.parts_of(Action)
        ball = [(each.start_ms, each.end_ms) for each in self.parts_of(Possession)]
        ball += [(each.t_ms, each.t_ms) for each in actions if each.shot]
        players = [(each.t_ms, each.end_ms) for each in self.parts_of(AttackSpan)]
        if throw_off_ms is not None:
            players = [(throw_off_ms if a < throw_off_ms < b else a, b) for a, b in players]
        players += [(each.play.t_ms, each.play.end_ms) for each in actions if each.play]
        known = ball + players or [(each.t_ms, each.t_ms) for each in actions]
        return min(known)[0], max(end_ms for _, end_ms in ball or known)


def _timed_parts(
    messages: Sequence[Message], possessions: Sequence[Possession], actions: Sequence[Action]
) -> Iterator[tuple[int, _Part]]:
    """Yield all that shows whose turn it was, each with an instant at which it surely was."""
    for spell in possessions:
        is_last = spell.ended == "interrupted" and not spell.tactic  # no action follows it
        yield spell.end_ms if is_last else (spell.start_ms + spell.end_ms) // 2, spell
    ends_ms = [spell.end_ms for spell in possessions]
    for span in (m for m in messages if isinstance(m, AttackSpan)):
        # Possessions follow one another, so those that overlap the span are a run of them.
        first, last = bisect_right(ends_ms, span.t_ms), bisect_right(ends_ms, span.end_ms)
        overlapping = (
            spell for spell in possessions[first : last + 1] if spell.start_ms < span.end_ms
        )
        shared = [
            (min(span.end_ms, spell.end_ms) - max(span.t_ms, spell.start_ms), spell)
            for spell in overlapping
        ]
        if own := [(ms, spell.start_ms) for ms, spell in shared if spell.team == span.team]:
            yield max(span.t_ms, max(own)[1]), span
        elif 2 * sum(ms for ms, _ in shared) < span.end_ms - span.t_ms:
            yield span.t_ms, span
        # Otherwise the players only followed a fast break, while the other team had the ball.
    for action in actions:
        yield action.t_ms, action


def _has_no_ball(action: Action, possessions: Sequence[Possession]) -> bool:
    """Whether a play is only players who walk back, after a shot or a lost ball, in its shape."""
    if not action.play or action.shot or action.possession:
        return False
    play = action.play
    later = bisect_right(possessions, play.t_ms, key=lambda spell: spell.end_ms)
    if not 0 < later < len(possessions):  # a possession that is running has no message yet
        return False
    before = possessions[later - 1]
    is_given_away = before.team == play.team and before.ended in ("shot", "turnover")
    during = takewhile(lambda spell: spell.start_ms < play.end_ms, possessions[later:])
    return (
        is_given_away
        and play.t_ms - before.end_ms <= LINGERING_MS
        and all(spell.team != play.team for spell in during)
    )


def is_untracked(messages: Sequence[Message]) -> bool:
    """Whether only a scout saw the match. His entries then tell whose turn it is."""
    return any(isinstance(m, Shot) and not m.is_tracked for m in messages)


def goes_to_bench(team: str, t_ms: int, time_outs: Sequence[TimeOut]) -> bool:
    """Whether a team that leaves its attack at a time does so for its own time-out."""
    return any(m.team == team and abs(m.t_ms - t_ms) <= TO_THE_BENCH_MS for m in time_outs)


def turns_in(messages: Sequence[Message], clock: MatchClock, *, by_ball: bool) -> list[Turn]:
    """Return the turns in order of time.

    With `by_ball`, both teams' possessions are known, so no turn of the other team goes unseen.
    """
    time_outs = [] if by_ball else [m for m in messages if isinstance(m, TimeOut)]
    # A time-out interrupts the possession of a team that is tracked alone, but not its turn.
    messages = [
        m
        for m in messages
        if not (isinstance(m, Possession) and m.ended == "interrupted")
        or not goes_to_bench(m.team, m.t_ms, time_outs)
    ]
    tracked, scouted = list[Action](), list(goals_without_shot(messages))
    has_tracking = not is_untracked(messages)
    possessions = [m for m in messages if isinstance(m, Possession) and m.passes is not None]
    for action in actions_in(messages):
        if by_ball and _has_no_ball(action, possessions):
            continue
        is_scouted = action.possession is not None and action.possession.passes is None
        (scouted if is_scouted and has_tracking else tracked).append(action)
    turns: list[Turn] = []
    left_ms = None  # when the running turn's team left the attack, by the players' movement
    parts = _timed_parts(messages, possessions, tracked)
    for t_ms, part in sorted(parts, key=lambda timed: timed[0]):
        period, last = clock.period_and_clock(t_ms)[0], turns[-1] if turns else None
        has_left = not by_ball and left_ms is not None and t_ms - left_ms > OTHER_TURN_MS
        if (
            last
            and (last.team, last.period) == (part.team, period)
            and not (last.is_over or has_left)
        ):
            last.parts.append(part)
        else:
            turns.append(Turn(part.team, period, [part]))
            left_ms = None
        if isinstance(part, AttackSpan):
            left_ms = None if goes_to_bench(part.team, part.end_ms, time_outs) else part.end_ms
    for action in sorted(scouted, key=lambda action: action.t_ms):
        _place(action, turns, clock)
    return turns


def _place(action: Action, turns: list[Turn], clock: MatchClock) -> None:
    """Add what only a scout saw to its team's last turn, or else give it a turn of its own.

    Its time may be late enough to fall into the other team's turn, which it must not split.
    """
    place = bisect_right(turns, action.t_ms, key=lambda turn: turn.extent_ms()[0])
    last = next((turn for turn in reversed(turns[:place]) if turn.team == action.team), None)
    is_recent = last is not None and action.t_ms - last.extent_ms()[1] <= SCOUT_LAG_MS
    if last and is_recent and last.ended not in ("goal", "turnover"):
        last.parts.append(action)
    else:
        turns.insert(place, Turn(action.team, clock.period_and_clock(action.t_ms)[0], [action]))
