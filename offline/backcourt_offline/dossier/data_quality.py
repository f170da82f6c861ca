"""The line on page one that says what the data lacks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from backcourt_models.match_attacks import Attack, Coverage
from backcourt_models.sport import sport_named
from backcourt_models.statistics import count, grouped
from backcourt_offline.dossier.team import Team
from backcourt_offline.names import counted
from backcourt_offline.review.analyzed_match import AnalyzedMatch


def data_quality(teams: Sequence[Team]) -> str:
    """Say where the figures rest on less than all matches, or less than all shots."""
    team = teams[0].whole
    others = teams[1].name if len(teams) > 1 else "the opponents"
    coverages = {team.name: team.coverages, others: team.opposing_coverages}
    sides = list(grouped(team.attacks, lambda attack: (attack.match, attack.team)).values())
    faults = [*_of_matches(team, sides), *_unknown_kinds(team, coverages), *_of_shots(sides)]
    return f"Data: {'; '.join(faults) or 'every goal has its shot, and every shot its outcome'}."


def _of_matches(team: Team, sides: Sequence[Sequence[Attack]]) -> Iterator[str]:
    """`sides` has one team's attacks in one match each."""
    with_gap = {own[0].match for own in sides if len({attack.coverage for attack in own}) > 1}
    faults = {
        "only a scout’s log, and so no plays or formations": _scouted(team),
        "no misses logged, and so in no rate": sum(its.only_goals for its in team.coverages),
        "a period missing": sum(map(_lacks_a_period, team.matches)),
        "a gap in the tracking, whose goals are in no rate": len(with_gap),
    }
    return (f"{counted(times, 'match')} with {fault}" for fault, times in faults.items() if times)


def _unknown_kinds(team: Team, coverages: Mapping[str, Sequence[Coverage]]) -> Iterator[str]:
    """Name the counts that some matches cannot give, and whose, unless the teams are alike."""
    matches = len(team.matches)
    lacking = defaultdict[tuple[str, int], list[str]](list)
    for kind in "attacks", "plays", "shots", "turnovers", "goals":
        known = {name: sum(getattr(each, kind) for each in its) for name, its in coverages.items()}
        by_owner = {name + ("’ " if name.endswith("s") else "’s "): n for name, n in known.items()}
        if len(counts := set(known.values())) == 1:
            by_owner = {"": counts.pop()}
        for whose, times in by_owner.items():
            if times < matches - _scouted(team) * (kind == "plays"):
                lacking[whose, times].append(kind)
    for (whose, times), kinds in lacking.items():
        some = f"known for only {times} of the {matches} matches"
        listed = " and ".join(filter(None, [", ".join(kinds[:-1]), kinds[-1]]))
        yield f"{whose}{listed} are {some if times else 'not known'}"


def _of_shots(sides: Sequence[Sequence[Attack]]) -> Iterator[str]:
    with_shots = (own for own in sides if any(attack.coverage.shots for attack in own))
    total = count([attack for own in with_shots for attack in own])
    if unseen := total.goals_without_shot:
        yield f"the tracking shows no shot for {unseen} of all {total.goals} goals"
    if total.per_shot and total.unknown_outcomes:
        yield f"the outcome is not known for {total.unknown_outcomes} of all {total.shots} shots"


def _scouted(team: Team) -> int:
    return sum(not match.is_tracked for match in team.matches)


def _lacks_a_period(match: AnalyzedMatch) -> bool:
    periods = {state.period for state in match.log.scoreboards if state.period}
    return 0 < len(periods) < sport_named(match.state.sport).periods
