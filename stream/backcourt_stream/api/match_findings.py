"""The findings with which the time-out view opens, each with the actions that bear it out."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from msgspec import Struct

from backcourt_models.actions import Action, Result
from backcourt_models.findings import findings
from backcourt_models.match_attacks import Attack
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


class Card(Struct):
    kind: Literal["solid", "lead", "count"]
    """A lead may still be luck. A count claims nothing, and fills a place that is left."""
    claim: str
    evidence: str
    cases: list[Case]


class Findings(Struct):
    team: str
    cards: list[Card]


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
    cards = []
    for each in best:
        cases = [Case.of(actions[id]) for id in each.actions]
        cards.append(Card("solid" if each.is_solid else "lead", each.claim, each.evidence, cases))
    told = [{case.name for case in card.cases} for card in cards]
    commonest = _commonest([attack for attack in attacks if attack.team == team])
    cards += [card for card in commonest if {card.cases[0].name} not in told]
    return Findings(team, cards[:SHOWN])


def _commonest(attacks: Sequence[Attack]) -> Iterator[Card]:
    runs = actions_of(attacks, lambda action: action.tactic)
    for name, its in count_by(attacks, lambda a: a.name, lambda a: a.tactic).items():
        times = "once" if its.actions == 1 else f"{its.actions} times"
        rate = its.per_chance
        evidence = f"Chances scored: {rate.goals} of {rate.shots}." if rate else ""
        cases = [Case.of(run) for run in runs if run.name == name]
        yield Card("count", f"{name}, run {times}", evidence, cases)
