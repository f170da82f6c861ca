"""The findings with which the time-out view opens, each with the actions that bear it out."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from msgspec import Struct

from backcourt_models.actions import Action, Result
from backcourt_models.findings import findings
from backcourt_models.match_log import Attack
from backcourt_models.messages import MatchState
from backcourt_models.sport import sport_named
from backcourt_models.statistics import actions_of, count_by

SHOWN = 3
"""As many as a coach can pass on in a time-out."""


class Case(Struct):
    """One action behind a finding. The page has its shot's move from the feed."""

    name: str
    tactic: str | None
    result: Result
    clock_ms: int | None
    shot: str | None

    @classmethod
    def of(cls, action: Action) -> Case:
        shot = action.shot.id if action.shot else None
        return cls(action.name, action.tactic, action.result, action.clock_ms, shot)


class ShownFinding(Struct):
    claim: str
    evidence: str
    is_solid: bool
    """If not, it is among the strongest tendencies, and may still be luck."""
    cases: list[Case]


class CommonPlay(Struct):
    name: str
    attacks: int | None
    goals: int
    chances: int
    """Its shots and lost balls, as far as their outcomes are known."""
    cases: list[Case]


class Findings(Struct):
    team: str
    best: list[ShownFinding]
    commonest: list[CommonPlay]
    """The plays that were run most, for the places that are left."""


def findings_about(
    team: str | None,
    state: MatchState,
    attacks: Sequence[Attack],
    earlier: Mapping[str, Sequence[Attack]],
) -> Findings | None:
    """Find the tendencies of a team. None if the match has no teams yet.

    Without one, it is the likely opponent: the guests, unless the library has less of the hosts.
    """
    teams = [each.id for each in reversed(state.teams)]
    if not teams:
        return None
    if team is None or team not in teams:
        team = min(teams, key=lambda each: len({a.match for a in earlier.get(each, ())}))
    names = {
        player.id: player.name or f"Player {player.number or player.id}"
        for player in state.players
        if player.team == team
    }
    best = findings(
        attacks,
        team,
        usual=earlier.get(team, ()),
        limit=SHOWN,
        names=names | {team: state.teams[-1 - teams.index(team)].name},
        sport=sport_named(state.sport),
        leads=True,
    )
    actions = {action.id: action for action in actions_of(attacks)}
    shown = [
        ShownFinding(f.claim, f.evidence, f.is_solid, [Case.of(actions[id]) for id in f.actions])
        for f in best
    ]
    own = [attack for attack in attacks if attack.team == team]
    told = [{case.name for case in each.cases} for each in shown]
    others = (play for play in _commonest(own) if {play.name} not in told)
    return Findings(team, shown, list(islice(others, SHOWN - len(shown))))


def _commonest(attacks: Sequence[Attack]) -> Iterator[CommonPlay]:
    runs = actions_of(attacks, lambda action: action.tactic)
    for name, counts in count_by(attacks, lambda a: a.name, lambda a: a.tactic).items():
        rate, cases = counts.per_chance, [Case.of(run) for run in runs if run.name == name]
        goals, chances = (rate.goals, rate.shots) if rate else (0, 0)
        yield CommonPlay(name, counts.attacks, goals, chances, cases)
