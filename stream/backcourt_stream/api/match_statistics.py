"""The figures of the time-out view and the shot map, which the pages only draw."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec import Struct

from backcourt_models.actions import OWN_KIND, Action, pattern_name
from backcourt_models.match_attacks import Attack, Coverage
from backcourt_models.match_clock import MatchClock
from backcourt_models.messages import Side, Situation
from backcourt_models.statistics import (
    Counts,
    actions_of,
    count,
    count_by,
    count_by_circumstance,
    count_by_formation,
    grouped,
    pace,
)
from backcourt_stream.api.match_findings import Findings
from backcourt_stream.api.playbook_view import Habit, PlaybookView, SideView
from backcourt_stream.api.timeline import Timeline

RECENT_MS = 600_000
USUAL_MOVES = 20
"""If the model has fewer of a team's own moves than this, all teams' moves stand in for them."""


class Selection(Struct, frozen=True):
    """What a page asks for."""

    match: str
    side: Side = "offence"
    recent: bool = False
    """Only the last ten minutes: of the match clock where there is one, so not of a break."""
    period: int | None = None
    situation: Situation | None = None
    findings: bool = False
    about: str | None = None
    """The team that the findings are about, if not the likely opponent."""


class Row(Struct, kw_only=True):
    """One tactic, or one kind of action without a tactic."""

    name: str
    is_tactic: bool
    counts: Counts
    share: float
    """Of the actions in all rows."""
    formations: list[tuple[str, Counts]]
    latest_shot: str | None
    usual: float | None
    """Its share in the team's earlier matches, or else in the model's."""


class TeamFigures(Struct, kw_only=True):
    """One team's attacks or, for the defence, the attacks that it met."""

    team: str
    totals: Counts
    formations: list[tuple[str, Counts]]
    """The attacks by the formation that they met, without the fast breaks."""
    circumstances: list[tuple[str, Counts]]
    rows: list[Row]
    """What the team has run, the commonest first, and then what it usually runs and has not."""
    usual_from: str | None
    """What `usual` is taken from, in words. None if there is nothing to take it from."""
    shots: list[str]


class Figures(Struct):
    teams: list[TeamFigures] = []
    pace: float | None = None
    situations: list[Situation] = []
    periods: list[int] = []
    """These two have all that the match has had, whatever is selected."""
    findings: Findings | None = None


type _Filter = Callable[[Action], bool]
type _Key = tuple[str, bool]
"""A row's name, and whether that is a tactic's."""


def attacks_in_span(timeline: Timeline, selection: Selection) -> list[Attack]:
    """Return both teams' attacks in the selected period, or that ended in the last ten minutes."""
    attacks = [a for a in timeline.log.attacks() if selection.period in (None, a.period)]
    if not selection.recent:
        return attacks
    history, clock = timeline.history, MatchClock(timeline.log.scoreboards)
    now_ms = max(history.t_ms, history.frame[0]) if history.frame else history.t_ms

    def age_ms(t_ms: int) -> int:
        (_, then), (_, now) = map(clock.period_and_clock, (t_ms, now_ms))
        return now_ms - t_ms if then is None or now is None else now - then

    return [attack for attack in attacks if age_ms(attack.end_ms) <= RECENT_MS]


def figures_of(
    timeline: Timeline,
    selection: Selection,
    playbook: PlaybookView | None,
    earlier: Mapping[str, Sequence[Attack]],
) -> Figures:
    """Count a match for both teams. A playbook for another sport is not used."""
    log, state, situation = timeline.log, timeline.log.state, selection.situation
    if state is None:
        return Figures()

    def where(action: Action) -> bool:
        return situation in (None, action.situation)

    attacks = attacks_in_span(timeline, selection)
    view = playbook.side(selection.side) if playbook and playbook.sport == state.sport else None
    teams = []
    for team, other in zip(state.teams, reversed(state.teams), strict=True):
        attackers = team.id if selection.side == "offence" else other.id
        is_known = selection.side == "offence" or other != team
        own = [attack for attack in attacks if attack.team == attackers and is_known]
        coverage = log.coverage(attackers) if is_known else Coverage()
        table = _Table(selection, view, where, has_shots=coverage.shots)
        usual, usual_from = table.usual(team.id, earlier.get(team.id, ())) if own else ({}, None)
        whole = [attack for attack in own if situation in (None, attack.situation)]
        teams.append(
            TeamFigures(
                team=team.id,
                totals=count(own, where if situation else None, coverage=coverage),
                formations=list(count_by_formation(whole).items()),
                circumstances=list(count_by_circumstance(whole).items()),
                rows=list(table.rows(own, usual)),
                usual_from=usual_from,
                shots=[action.shot.id for action in actions_of(own, where) if action.shot],
            )
        )
    situations = {action.situation for attack in log.attacks() for action in attack.actions}
    periods = {attack.period for attack in log.attacks()}
    return Figures(
        teams, pace(attacks), sorted(filter(None, situations)), sorted(filter(None, periods))
    )


class _Table:
    """Which actions one team's table lists, and under which names."""

    def __init__(
        self, selection: Selection, view: SideView | None, where: _Filter, *, has_shots: bool
    ) -> None:
        self._selection, self._view, self._where = selection, view, where
        self._is_offence, self._has_shots = selection.side == "offence", has_shots

    def key(self, action: Action) -> _Key:
        if self._is_offence:
            return action.name, action.tactic is not None
        return pattern_name(action), bool(action.defence and action.defence.tactic)

    def lists(self, action: Action) -> bool:
        """A defence is recognised only at a shot. Without a ball, only the plays are seen."""
        is_seen = (self._has_shots or action.tactic) if self._is_offence else action.shot
        return bool(is_seen) and self._where(action)

    def rows(self, attacks: Sequence[Attack], usual: Mapping[_Key, float]) -> Iterator[Row]:
        counts, actions = count_by(attacks, self.key, self.lists), actions_of(attacks, self.lists)
        groups = grouped(actions, self.key)
        unseen = (key for key in usual if key not in groups and key[1])
        for key in [*groups, *sorted(unseen, key=lambda key: (-usual[key], key))]:
            group = groups.get(key, [])
            yield Row(
                name=key[0],
                is_tactic=key[1],
                counts=counts.get(key) or count([]),
                share=len(group) / max(len(actions), 1),
                formations=list(self._by_formation(attacks, key).items()),
                latest_shot=next((a.shot.id for a in reversed(group) if a.shot), None),
                usual=usual.get(key),
            )

    def _by_formation(self, attacks: Sequence[Attack], key: _Key) -> dict[str, Counts]:
        met = attacks if key[0] not in OWN_KIND.values() else ()
        return count_by_formation(met, lambda a: self.lists(a) and self.key(a) == key)

    def usual(self, team: str, earlier: Sequence[Attack]) -> tuple[dict[_Key, float], str | None]:
        """Each row's usual share, and what that is taken from."""
        earlier = [attack for attack in earlier if attack.coverage.plays and self._is_offence]
        if self._has_shots:  # a match without a ball shows nothing but plays
            earlier = [attack for attack in earlier if attack.coverage.shots]
        if times := Counter(map(self.key, actions_of(earlier, self.lists))):
            matches = len({attack.match for attack in earlier})
            source = "their last match" if matches == 1 else f"their last {matches} matches"
            return {key: its / times.total() for key, its in times.items()}, source
        if self._view is None or not (self._has_shots or self._is_offence):
            return {}, None
        view = self._view
        is_own = sum(habit.moves for habit in view.habits if habit.team == team) >= USUAL_MOVES

        def moves(habits: Sequence[Habit]) -> int:
            chosen = (h for h in habits if self._selection.situation in (None, h.situation))
            return sum(habit.moves for habit in chosen if habit.team == team or not is_own)

        kept = {
            (each.name, True): moves(each.habits) for each in view.tactics if not each.dismissed
        }
        whole = moves(view.habits) if self._has_shots else sum(kept.values())
        breaks = [habit for habit in view.habits if habit.situation == "fast break"]
        kept[OWN_KIND["fast break"], False] = moves(breaks)
        source = f"{'this team' if is_own else 'all teams'} in the model"
        return {key: its / whole for key, its in kept.items() if its and whole}, source
