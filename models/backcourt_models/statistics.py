"""Counts, rates and intervals. Every figure on a page, an overlay, a report or an export is here.

The functions take attacks from `match_log`, of any number of matches. A count that the data cannot
give is None, and never zero.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import get_args

from msgspec import Struct
from msgspec.structs import astuple

from backcourt_models.actions import Action, Result
from backcourt_models.match_log import Attack, Coverage
from backcourt_models.records import Outcome

NORMAL_95 = 1.959964
"""Standard deviations either side of the mean that hold 95% of a normal distribution."""
UNKNOWN_SHARE = 1 / 3
"""If more of the shots lack an outcome, the turnovers beside them make any play look hopeless."""


class GoalRate(Struct, frozen=True):
    """Goals per try, with Wilson's 95% interval, which stays honest for a handful of tries."""

    goals: int
    shots: int
    """The tries. Each rate says whether they are shots, shots and lost balls, or attacks."""
    rate: float
    low: float
    high: float


def goal_rate(goals: int, shots: int) -> GoalRate | None:
    """Return the rate with its interval, or None if there was no try."""
    if not shots:
        return None
    prior = NORMAL_95**2
    middle = (goals + prior / 2) / (shots + prior)
    half = NORMAL_95 * (goals * (shots - goals) / shots + prior / 4) ** 0.5 / (shots + prior)
    return GoalRate(goals, shots, goals / shots, max(middle - half, 0), min(middle + half, 1))


def shot_rate(outcomes: Iterable[Outcome | None]) -> GoalRate | None:
    """Return goals per shot. A shot whose outcome is not known is no miss, and is left out."""
    known = [outcome for outcome in outcomes if outcome]
    return goal_rate(known.count("goal"), len(known))


class Counts(Struct, frozen=True, kw_only=True):
    """What some attacks, or some of the actions in them, add up to."""

    attacks: int | None
    actions: int
    results: tuple[Result, ...]
    """What came of each action, in order."""
    plays: int | None
    """Plays that were run to their end."""
    shots: int | None
    outcomes: dict[Outcome, int]
    other_misses: int
    """Shots that are known to be no goal, though not how they missed."""
    unknown_outcomes: int
    goals: int | None
    """None if there are shots and none has an outcome."""
    goals_without_shot: int
    """Those of the goals that only a scout saw. No count or rate of shots has them."""
    turnovers: int | None
    seven_metres_won: int | None
    per_shot: GoalRate | None
    """Goals per shot whose outcome is known."""
    per_chance: GoalRate | None
    """The same, with each turnover as a miss. This is the rate by which plays are compared."""
    per_attack: GoalRate | None
    """Goals per attack whose ending is known. None for a part of the attacks' actions."""
    turnovers_per_attack: float | None
    """The share of the attacks that ended so: what the defence that they met has forced."""
    seconds_per_attack: float | None
    """The mean playing time. Like the two above, it is given only for whole attacks."""


def count(
    attacks: Sequence[Attack],
    where: Callable[[Action], object] | None = None,
    *,
    coverage: Coverage | None = None,
) -> Counts:
    """Count the attacks or, with `where`, the actions in them that it accepts.

    A count is given if any of the attacks can show it. Pass the match's `coverage` to get zeros
    where there may be no attack at all.
    """
    coverage = coverage or combined(attack.coverage for attack in attacks)
    if where is None:
        actions = [action for attack in attacks for action in attack.actions]
        return _counts(actions, coverage, len(attacks), attacks)
    chosen = [[action for action in attack.actions if where(action)] for attack in attacks]
    return _counts([a for some in chosen for a in some], coverage, sum(map(bool, chosen)))


def count_by[Key: Hashable](
    attacks: Sequence[Attack],
    key: Callable[[Action], Key],
    where: Callable[[Action], object] | None = None,
) -> dict[Key, Counts]:
    """Count the actions in groups, such as by `name` or `formation`. The largest comes first.

    `count_attacks_by` groups whole attacks.
    """
    coverage = combined(attack.coverage for attack in attacks)
    pairs = ((i, a) for i, attack in enumerate(attacks) for a in attack.actions)
    groups = grouped((pair for pair in pairs if not where or where(pair[1])), lambda p: key(p[1]))
    return {
        name: _counts([action for _, action in group], coverage, len({i for i, _ in group}))
        for name, group in groups.items()
    }


def count_attacks_by[Key: Hashable](
    attacks: Sequence[Attack], key: Callable[[Attack], Key]
) -> dict[Key, Counts]:
    """Count whole attacks in groups, such as by `wave` or `formation`. The largest comes first."""
    return {name: count(group) for name, group in grouped(attacks, key).items()}


def pace(attacks: Sequence[Attack]) -> float | None:
    """Return the attacks that each team has in an hour of play. It needs both teams' attacks."""
    timed = (attack for attack in attacks if attack.duration_ms is not None)
    matches = grouped(timed, lambda attack: attack.match).values()
    both = (some for some in matches if len({attack.team for attack in some}) > 1)
    seconds = _mean_seconds([attack for some in both for attack in some])
    return 3600 / 2 / seconds if seconds else None


def grouped[Item, Key: Hashable](
    items: Iterable[Item], key: Callable[[Item], Key]
) -> dict[Key, list[Item]]:
    """Sort items into groups, the largest first. Groups of one size keep their order."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def combined(coverages: Iterable[Coverage]) -> Coverage:
    """Return what at least one of several matches can show."""
    return Coverage(*map(any, zip(*map(astuple, set(coverages)), strict=True)))


def _counts(
    actions: Sequence[Action],
    coverage: Coverage,
    attacks: int,
    whole: Sequence[Attack] | None = None,
) -> Counts:
    """`whole` has the attacks, if these are all of their actions."""
    ended = Counter(action.ended for action in actions if not action.event)
    shots = Counter(action.result for action in actions if action.shot)
    scouted = sum(action.event is not None for action in actions)
    known, lost = shots["goal"] + shots["miss"], ended["turnover"] * coverage.turnovers
    has_outcomes = coverage.shots and bool(known or not shots)
    is_skewed = lost and shots["unknown"] > UNKNOWN_SHARE * shots.total()
    has_rates = has_outcomes and coverage.goals and not is_skewed
    has_goals = has_outcomes or scouted or (whole is not None and coverage.goals and not shots)
    decided = [attack for attack in whole or () if _is_decided(attack)]
    outcomes = {outcome: ended[outcome] for outcome in get_args(Outcome)}
    turned = [attack.ended == "turnover" for attack in whole or () if attack.coverage.turnovers]
    return Counts(
        attacks=attacks if coverage.attacks else None,
        actions=len(actions),
        results=tuple(action.result for action in actions),
        plays=sum(action.play is not None for action in actions) if coverage.plays else None,
        shots=shots.total() if coverage.shots else None,
        outcomes=outcomes,
        other_misses=known - sum(outcomes.values()),
        unknown_outcomes=shots["unknown"],
        goals=shots["goal"] + scouted if has_goals else None,
        goals_without_shot=scouted,
        turnovers=lost if coverage.turnovers else None,
        seven_metres_won=ended["seven-metre won"] if coverage.turnovers else None,
        per_shot=goal_rate(shots["goal"], known),
        per_chance=goal_rate(shots["goal"], known + lost) if has_rates else None,
        per_attack=goal_rate(sum(a.ended == "goal" for a in decided), len(decided) * has_rates),
        turnovers_per_attack=sum(turned) / len(turned) if turned else None,
        seconds_per_attack=_mean_seconds(whole or ()),
    )


def _mean_seconds(attacks: Sequence[Attack]) -> float | None:
    known = [attack.duration_ms for attack in attacks if attack.duration_ms is not None]
    return sum(known) / len(known) / 1000 if known else None


def _is_decided(attack: Attack) -> bool:
    has_ended = attack.ended or any(shot.missed for shot in attack.shots[-1:])
    return bool(has_ended) and attack.coverage.attacks
