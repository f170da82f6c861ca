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
from backcourt_models.circumstances import CIRCUMSTANCES
from backcourt_models.match_attacks import Attack, Coverage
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
    turnovers_per_attack: GoalRate | None
    """What the defence that the attacks met has forced. Its `goals` are the turnovers."""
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
    return _counts(actions_by_attack(attacks, where), coverage, attacks if where is None else None)


def count_by[Key: Hashable](
    attacks: Sequence[Attack],
    key: Callable[[Action], Key],
    where: Callable[[Action], object] | None = None,
) -> dict[Key, Counts]:
    """Count the actions in groups, such as by `name`. The largest comes first."""
    coverage = combined(attack.coverage for attack in attacks)
    groups = grouped(actions_by_attack(attacks, where), lambda pair: key(pair[1]))
    return {name: _counts(pairs, coverage) for name, pairs in groups.items()}


def count_by_formation(
    attacks: Sequence[Attack], where: Callable[[Action], object] | None = None
) -> dict[str, Counts]:
    """Count as `count` does, by the formation that each attack met. The largest comes first."""
    met = (a for a in attacks if a.formation and (not where or any(map(where, a.actions))))
    groups = grouped(met, lambda attack: attack.formation or "")
    return {name: count(some, where) for name, some in groups.items()}


def count_by_circumstance(attacks: Sequence[Attack]) -> dict[str, Counts]:
    """Count the attacks under each circumstance that occurs. An attack may be under several."""
    seen = [attack for attack in attacks if attack.coverage.attacks]
    groups = {name: list(filter(holds, seen)) for name, holds in CIRCUMSTANCES.items()}
    return {name: count(some) for name, some in groups.items() if some}


def actions_by_attack(
    attacks: Iterable[Attack], where: Callable[[Action], object] | None = None
) -> list[tuple[Attack, Action]]:
    """Return the actions that `where` accepts, or else all, each with its attack."""
    return [(attack, a) for attack in attacks for a in attack.actions if not where or where(a)]


def actions_of(
    attacks: Iterable[Attack], where: Callable[[Action], object] | None = None
) -> list[Action]:
    """Return the actions that `where` accepts, or else all."""
    return [action for _, action in actions_by_attack(attacks, where)]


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


def gives_rates(match: Coverage, all_matches: Coverage) -> bool:
    """Whether a match counts in the goals per chance of several.

    One that lacks the outcomes would add only its turnovers, and one that lacks the turnovers
    only its shots.
    """
    has_outcomes = match.shots and match.goals and not match.only_goals
    return has_outcomes and match.turnovers == all_matches.turnovers


def _counts(
    pairs: Sequence[tuple[Attack, Action]],
    coverage: Coverage,
    whole: Sequence[Attack] | None = None,
) -> Counts:
    """`whole` has the attacks, if the pairs have all of their actions."""
    actions = [action for _, action in pairs]
    attacks = list({id(a): a for a, _ in pairs}.values()) if whole is None else whole
    thrown = [(a.coverage, action) for a, action in pairs if action.shot and a.coverage.shots]
    shots = Counter(action.result for _, action in thrown)
    outcomes = {kind: sum(a.ended == kind for _, a in thrown) for kind in get_args(Outcome)}
    unbiased = Counter(action.result for match, action in thrown if not match.only_goals)
    ended = Counter(action.ended for a, action in pairs if a.coverage.turnovers)
    goals, known = sum(a.ended == "goal" for a in actions), shots["goal"] + shots["miss"]
    has_shots = any(a.coverage.shots for a in attacks) if attacks else coverage.shots
    can_be_goalless = not shots and (coverage.shots or (whole is not None and coverage.goals))

    rated = [action for a, action in pairs if gives_rates(a.coverage, coverage)]
    results = Counter(action.result for action in rated if not action.event)
    tried, unknown = results["goal"] + results["miss"], results["unknown"]
    has_rates = not results["lost"] or unknown <= UNKNOWN_SHARE * (tried + unknown)
    complete = [a for a in whole or () if a.coverage.attacks and a.coverage.turnovers]
    decided = [a for a in whole or () if _is_decided(a) and gives_rates(a.coverage, coverage)]
    return Counts(
        attacks=sum(a.coverage.attacks for a in attacks) if coverage.attacks else None,
        actions=len(actions),
        results=tuple(action.result for action in actions),
        plays=sum(action.play is not None for action in actions) if coverage.plays else None,
        shots=shots.total() if has_shots else None,
        outcomes=outcomes,
        other_misses=known - sum(outcomes.values()),
        unknown_outcomes=shots["unknown"],
        goals=goals if goals or known or can_be_goalless else None,
        goals_without_shot=sum(action.event is not None for action in actions),
        turnovers=ended["turnover"] if coverage.turnovers else None,
        seven_metres_won=ended["seven-metre won"] if coverage.turnovers else None,
        per_shot=goal_rate(unbiased["goal"], unbiased["goal"] + unbiased["miss"]),
        per_chance=goal_rate(results["goal"], tried + results["lost"]) if has_rates else None,
        per_attack=goal_rate(sum(a.ended == "goal" for a in decided), len(decided) * has_rates),
        turnovers_per_attack=goal_rate(sum(a.ended == "turnover" for a in complete), len(complete)),
        seconds_per_attack=_mean_seconds(whole or ()),
    )


def _is_decided(attack: Attack) -> bool:
    """Where turnovers are not seen, they are among the attacks without a shot, so those count."""
    may_be_lost = not (attack.coverage.turnovers or attack.shots)
    return attack.coverage.attacks and (may_be_lost or attack.outcome is not None)


def _mean_seconds(attacks: Sequence[Attack]) -> float | None:
    known = [attack.duration_ms for attack in attacks if attack.duration_ms is not None]
    return sum(known) / len(known) / 1000 if known else None
