"""The circumstances of an attack: its wave, and the teams' time-outs, suspensions and keepers."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal

from backcourt_models.actions import Action
from backcourt_models.messages import KeeperChange, Message, Suspension, TimeOut
from backcourt_models.sport import Sport

if TYPE_CHECKING:
    from backcourt_models.match_attacks import Attack

Wave = Literal["first", "second", "set"]
"""A fast break, a quick attack on a defence that has not formed yet, or a set attack."""

FIRST_WAVE_MS = 6000
"""A ball that is lost this soon after it was won was lost in a fast break."""
SECOND_WAVE_MS = 12_000
"""After this long, a defence has come back, changed its players and formed."""
LATE_MS = 600_000
"""The last ten minutes of a match are late."""


CIRCUMSTANCES: dict[str, Callable[[Attack], object]] = {
    "first wave": lambda attack: attack.wave == "first",
    "second wave": lambda attack: attack.wave == "second",
    "short-handed": lambda attack: _advantage(attack) < 0,
    "player more": lambda attack: _advantage(attack) > 0 and not _has_seven(attack),
    "with seven": lambda attack: _advantage(attack) >= 0 and _has_seven(attack),
    "empty goal": lambda attack: attack.empty_goal,
    "after time-out": lambda attack: attack.after_timeout,
    "behind late": lambda attack: attack.behind_late,
}
"""The kinds of attack that are counted apart, as the attackers see them. They may overlap."""


def _advantage(attack: Attack) -> int:
    """How many more players the attackers have than the defenders.

    Known suspensions outrank the numbers on court, since a short-handed team often fills the gap
    by taking its keeper off, and a player who seems to be missing may have lost his sensor.
    """
    if attack.suspended_for is not None and attack.suspended_against is not None:
        return attack.suspended_against - attack.suspended_for
    attackers, _, defenders = (attack.situation or "").partition("v")
    return int(attackers) - int(defenders) if defenders.isdecimal() else 0


def _has_seven(attack: Attack) -> bool:
    return (attack.situation or "").startswith("7v")


def is_behind_late(
    clock_ms: int | None, goals_for: int | None, goals_against: int | None, sport: Sport
) -> bool | None:
    """Whether a team trails near the end of the match. None without the clock or the score."""
    if clock_ms is None or goals_for is None or goals_against is None:
        return None
    return goals_for < goals_against and clock_ms >= sport.periods * sport.period_ms - LATE_MS


def wave_of(first: Action | None, after_ms: int | None, *, from_throw_off: bool) -> Wave | None:
    """Judge an attack by its first action, and how long after the ball was won that came.

    Without an action, `after_ms` is how long the attack lasted.
    """
    if first and first.situation == "fast break":
        return "first"
    if (first and first.tactic) or (after_ms is not None and after_ms > SECOND_WAVE_MS):
        return "set"
    if first is None or after_ms is None:
        return None
    # The tracking has judged a shot by the defenders' places, which is better than by its time.
    is_judged = first.shot is not None and first.situation is not None
    return "first" if after_ms <= FIRST_WAVE_MS and not (is_judged or from_throw_off) else "second"


class TeamHistory:
    """One team's time-outs, suspensions and keepers. It takes messages in order of time.

    A kind is known, also where there is none of it, if the tracking follows the team's keeper, and
    so its other players too, or if the scout has logged one of that kind for either team.
    """

    def __init__(self, team: str | None, messages: Sequence[Message]) -> None:
        events = [m for m in messages if isinstance(m, KeeperChange | Suspension | TimeOut)]
        own = [event for event in events if event.team == team]
        self._keepers = [event for event in own if isinstance(event, KeeperChange)]
        self._suspensions = [event for event in own if isinstance(event, Suspension)]
        self.time_outs = [event for event in own if isinstance(event, TimeOut)]
        is_tracked = any(event.source == "tracking" for event in own)
        logged = {type(event) for event in events if event.source == "scout" and team}
        self.knows_time_outs = is_tracked or TimeOut in logged
        self._knows_suspensions = is_tracked or Suspension in logged
        # A scout who only names the keepers at shots says nothing of the goal in between.
        self._knows_empty_goal = is_tracked or any(
            isinstance(event, KeeperChange) and event.empty_goal for event in events
        )

    def suspended(self, t_ms: int) -> int | None:
        """How many players are out just before an instant."""
        begun = (each for each in self._suspensions if each.t_ms < t_ms)
        out = sum(each.end_ms is None or t_ms <= each.end_ms for each in begun)
        return out if self._knows_suspensions else None

    def keeper(self, t_ms: int) -> str | None:
        """Who keeps the goal at an instant. None if it is empty too."""
        return next((change.keeper for change in self._changes(t_ms, t_ms)), None)

    def has_empty_goal(self, start_ms: int, end_ms: int) -> bool | None:
        """Whether the goal is empty at any time in a span."""
        states = {change.empty_goal for change in self._changes(start_ms, end_ms)}
        return True in states if self._knows_empty_goal and states - {None} else None

    def time_out_between(self, start_ms: int | None, end_ms: int) -> int | None:
        """An instant in the last time-out of a span. The middle is safe from either end's error."""
        middles = ((each.t_ms + (each.end_ms or each.t_ms)) // 2 for each in self.time_outs)
        within = (ms for ms in middles if (start_ms is None or start_ms <= ms) and ms < end_ms)
        return max(within, default=None)

    def time_out_ms(self, start_ms: int, end_ms: int) -> int:
        """How much of a span the team's time-outs take."""
        spans = ((max(e.t_ms, start_ms), min(e.end_ms or end_ms, end_ms)) for e in self.time_outs)
        return sum(max(last - first, 0) for first, last in spans)

    def _changes(self, start_ms: int, end_ms: int) -> list[KeeperChange]:
        first, last = (
            bisect_right(self._keepers, t_ms, key=lambda change: change.t_ms)
            for t_ms in (start_ms, end_ms)
        )
        return self._keepers[max(first - 1, 0) : last]
