"""The figures of the time-out view and the shot map, which the pages only draw."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from backcourt_models.actions import OWN_KIND, Action, pattern_name
from backcourt_models.match_clock import MatchClock
from backcourt_models.match_log import Attack, Coverage
from backcourt_models.messages import Side, Situation
from backcourt_models.statistics import Counts, GoalRate, count, count_by, grouped, shot_rate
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
    situation: Situation | None = None


class Usual(Struct):
    """How a tactic figures in the model's training matches."""

    share: float
    per_shot: GoalRate | None


class Row(Struct, kw_only=True):
    """One tactic, or one kind of action without a tactic."""

    name: str
    is_tactic: bool
    counts: Counts
    share: float
    """Of the team's plays and shots, which is all that a model keeps of a match."""
    formations: dict[str, int]
    latest_shot: str | None
    usual: Usual | None


class TeamFigures(Struct, kw_only=True):
    """One team's attacks or, for the defence, the attacks that it met."""

    team: str
    totals: Counts
    formations: list[tuple[str, Counts]]
    rows: list[Row]
    """What the team has run, and then what it usually runs and has not."""
    usual_is_own: bool | None
    """Whether `usual` is this team's, and not that of all teams. None without a playbook."""
    shots: list[str]


class Figures(Struct):
    teams: list[TeamFigures]
    situations: list[Situation]
    """All that the match has had, whatever is selected."""


def figures_of(timeline: Timeline, selection: Selection, playbook: PlaybookView | None) -> Figures:
    """Count a match for both teams. A playbook for another sport is not used."""
    log, state = timeline.log, timeline.log.state
    if state is None:
        return Figures([], [])
    attacks, where = log.attacks(), _filter(timeline, selection)
    view = playbook.side(selection.side) if playbook and playbook.sport == state.sport else None
    teams = []
    for team, other in zip(state.teams, reversed(state.teams), strict=True):
        attackers = team.id if selection.side == "offence" else other.id
        is_known = selection.side == "offence" or other != team
        own = [attack for attack in attacks if attack.team == attackers and is_known]
        coverage = log.coverage(attackers) if is_known else Coverage()
        rows, usual_is_own = _rows(own, where, selection, team.id, view, has_shots=coverage.shots)
        formations = count_by(own, lambda action: action.formation, where)
        teams.append(
            TeamFigures(
                team=team.id,
                totals=count(own, where, coverage=coverage),
                formations=[(name, its) for name, its in formations.items() if name],
                rows=rows,
                usual_is_own=usual_is_own,
                shots=[action.shot.id for action in _actions(own, where) if action.shot],
            )
        )
    situations = {action.situation for action in _actions(attacks, None)}
    return Figures(teams, sorted(filter(None, situations)))


type _Filter = Callable[[Action], bool] | None


def _filter(timeline: Timeline, selection: Selection) -> _Filter:
    if not (selection.recent or selection.situation):
        return None
    history = timeline.history
    now_ms = max(history.t_ms, history.frame[0]) if history.frame else history.t_ms
    _, clock_ms = MatchClock(timeline.log.scoreboards).period_and_clock(now_ms)

    def accepts(action: Action) -> bool:
        age_ms = now_ms - action.t_ms
        if clock_ms is not None and action.clock_ms is not None:
            age_ms = clock_ms - action.clock_ms
        in_span = not selection.recent or age_ms <= RECENT_MS
        return in_span and selection.situation in (None, action.situation)

    return accepts


def _actions(attacks: Sequence[Attack], where: _Filter) -> list[Action]:
    return [a for attack in attacks for a in attack.actions if where is None or where(a)]


def _rows(
    attacks: Sequence[Attack],
    where: _Filter,
    selection: Selection,
    team: str,
    view: SideView | None,
    *,
    has_shots: bool,
) -> tuple[list[Row], bool | None]:
    # An ended match keeps the names that it had, and the playbook has today's.
    names = {id: each.name for each in view.tactics for id in each.ids} if view else {}

    def key(action: Action) -> tuple[str, bool]:
        if selection.side == "offence":
            return names.get(action.tactic or "", action.name), action.tactic is not None
        tactic = action.defence.tactic if action.defence else None
        return names.get(tactic or "", pattern_name(action)), tactic is not None

    def is_listed(action: Action) -> bool:
        """A defence is recognised only at a shot. Without a ball, only the plays are seen."""
        if where and not where(action):
            return False
        if selection.side == "defence":
            return action.shot is not None
        return has_shots or action.tactic is not None

    def kept(actions: list[Action]) -> int:
        return sum(bool(action.tactic or action.shot) for action in actions)

    usual, is_own = _usual(view, team, selection.situation) if view else ({}, None)
    if not has_shots:  # so the usual shares have to be those among the plays too
        plays = {each: its for each, its in usual.items() if each[1] and its.share}
        whole = sum(its.share for its in plays.values())
        usual = {each: Usual(its.share / whole, its.per_shot) for each, its in plays.items()}
        usual = usual if selection.side == "offence" and attacks else {}
    counts, actions = count_by(attacks, key, is_listed), _actions(attacks, is_listed)
    groups = grouped(actions, key)
    unseen = sorted(usual.keys() - groups.keys(), key=lambda each: (-usual[each].share, each))
    listed = sorted(groups, key=lambda each: not each[1] and each[0] not in OWN_KIND.values())
    rows, total = [], max(kept(actions), 1)
    for name, is_tactic in listed + [each for each in unseen if usual[each].share]:
        group = groups.get((name, is_tactic), [])
        formations = grouped(group, lambda action: action.formation).items()
        rows.append(
            Row(
                name=name,
                is_tactic=is_tactic,
                counts=counts.get((name, is_tactic)) or count([]),
                share=kept(group) / total,
                formations={formation: len(some) for formation, some in formations if formation},
                latest_shot=next((a.shot.id for a in reversed(group) if a.shot), None),
                usual=usual.get((name, is_tactic)),
            )
        )
    return rows, is_own


def _usual(
    view: SideView, team: str, situation: Situation | None
) -> tuple[dict[tuple[str, bool], Usual], bool]:
    """Each tactic's share and return in the model's matches, and whether they are the team's."""
    is_own = sum(habit.moves for habit in view.habits if habit.team == team) >= USUAL_MOVES

    def moves(habits: list[Habit]) -> list[Habit]:
        chosen = (h for h in habits if situation in (None, h.situation))
        return [h for h in chosen if h.team == team or not is_own for _ in range(h.moves)]

    everything = moves(view.habits)
    groups = {(each.name, True): moves(each.habits) for each in view.tactics if not each.dismissed}
    groups[OWN_KIND["fast break"], False] = [h for h in everything if h.situation == "fast break"]
    return {
        key: Usual(len(group) / len(everything), shot_rate(move.outcome for move in group))
        for key, group in groups.items()
        if everything
    }, is_own
