"""The report on a match, or on one team across matches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from backcourt_models.actions import Action, pattern_name
from backcourt_models.errors import InputError
from backcourt_models.match_log import Attack, Coverage
from backcourt_models.messages import Pass
from backcourt_models.passing.network import PassNetwork
from backcourt_models.sport import Sport, sport_named
from backcourt_models.statistics import Counts, GoalRate, combined, count, count_by
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.playbook import PlaybookEntry, playbook
from backcourt_offline.names import name_of
from backcourt_offline.reports.cells import Rows
from backcourt_offline.reports.court import network_figure
from backcourt_offline.reports.document import Document
from backcourt_offline.reports.look import Figure
from backcourt_offline.review.analyzed_match import AnalyzedMatch
from backcourt_offline.review.figures import move_figure, play_figure, returns_figure, shot_map
from backcourt_stream.sources.tables.table import spelling_key

DRAWN_PLAYS = 4
"""A team's commonest tactics that are drawn: one row of the page."""
WEAKEST_LINK = 0.15
"""The share of the strongest link's value from which one is drawn."""
NOT_SET = "no set six"


@dataclass(frozen=True)
class _Team:
    """One team's side of its matches."""

    id: str
    matches: list[AnalyzedMatch]

    @property
    def name(self) -> str:
        return self.matches[0].team_name(self.id)

    def attacks(self, *, own: bool) -> list[Attack]:
        """The team's own attacks, or else those that it met."""
        every = (attack for match in self.matches for attack in match.log.attacks())
        return [attack for attack in every if (attack.team == self.id) == own]


def match_report(
    matches: list[AnalyzedMatch], model: TacticModel | None, team: str | None
) -> Document:
    """Report on both teams of one match, or on one team of several.

    Without `team`, that is the one that plays in them all. Raises InputError if there is none.
    """
    teams = _teams(matches, team)
    matches = [match for match in matches if any(match in each.matches for each in teams)]
    marks = ["simulated play"] * any(match.simulated for match in matches)
    if model is not None:
        marks.append(f"model {model.hash}" + ", trained on simulated play" * model.simulated)
    if len(matches) == 1:
        report = Document(_fixture(matches[0]), " · ".join([matches[0].state.match, *marks]))
    else:
        report = Document(teams[0].name, " · ".join([f"{len(matches)} matches", *marks]))
        report.table(("Match", "Result"), [(m.state.match, _fixture(m)) for m in matches])
    if model is None:
        report.text("No model was given, so no attack has a tactic. Add --model.", notice=True)

    sport = sport_named(matches[0].state.sport)
    for each in teams:
        _attack(report, each, sport, model)
        _defence(report, each)
        _passing(report, each, sport)
    return report


def _teams(matches: list[AnalyzedMatch], wanted: str | None) -> list[_Team]:
    played = defaultdict(list)
    for match in matches:
        for team in match.state.teams:
            played[team.id].append(match)
    everyone = [_Team(team, its) for team, its in played.items()]
    known = ", ".join(repr(team.name) for team in everyone)
    if wanted is not None:
        key = spelling_key(wanted)
        if chosen := [t for t in everyone if key in (spelling_key(t.id), spelling_key(t.name))]:
            return chosen
        raise InputError(f"no team is called {wanted!r} in these matches: they have {known}")
    regulars = [team for team in everyone if len(team.matches) == len(matches)]
    if len(regulars) != 1 and (len(matches) > 1 or not regulars):
        raise InputError(f"say with --team whom the report is on: {known}")
    return regulars


def _fixture(match: AnalyzedMatch) -> str:
    names, score = [team.name for team in match.state.teams], match.log.score
    if len(names) == 2 and score is not None:
        goals = ":".join(str(score[team.id]) for team in match.state.teams)
        return f"{names[0]} {goals} {names[1]}"
    return " against ".join(names)


def _percent(rate: GoalRate | None) -> str | None:
    return f"{rate.rate:.0%}" if rate else None


def _returns(heading: str, groups: Mapping[str, Counts], *, without: Sequence[str] = ()) -> Rows:
    """A table of what each group yielded."""
    columns = (heading, "Times", "Shots", "Lost", "Goals", "Rate", "95% interval")
    rows = []
    for name, its in groups.items():
        rate = its.per_chance
        interval = f"{rate.low:.0%} to {rate.high:.0%}" if rate else None
        rows.append(
            (name, its.actions, its.shots, its.turnovers, its.goals, _percent(rate), interval)
        )
    kept = [i for i, column in enumerate(columns) if column not in without]
    return Rows([columns[i] for i in kept], [[row[i] for i in kept] for row in rows])


def _is_chance(action: Action) -> bool:
    return action.result != "no shot"


def _formation(action: Action) -> str:
    return action.formation or (NOT_SET if action.situation else "unknown formation")


def _attack(report: Document, team: _Team, sport: Sport, model: TacticModel | None) -> None:
    attacks = team.attacks(own=True)
    coverages = [match.log.coverage(team.id) for match in team.matches]
    total = count(attacks, coverage=combined(coverages))
    report.section(
        f"{team.name} in attack",
        "The rates in the tables are goals per chance: a shot whose outcome is known, or a lost "
        "ball. With few chances the interval is wide, and the rate says little."
        if total.shots is not None
        else "No ball was tracked, so what came of the plays is not known."
        if total.attacks is not None
        else "This team was not tracked.",
    )
    facts = {
        "Attacks": total.attacks,
        "Plays run": total.plays,
        "Shots": total.shots,
        "Goals": total.goals,
        "Goals per attack": _percent(total.per_attack),
        "Turnovers": total.turnovers,
        "Seven-metres won": total.seven_metres_won,
    }
    if known := {label: value for label, value in facts.items() if value is not None}:
        report.facts(known)
    report.text(*_gaps(total, coverages), notice=True)

    plays = count_by(attacks, lambda action: action.name)
    if total.shots is None:  # nothing is tied to a play, so only the plays themselves are listed
        plays = count_by(attacks, lambda action: action.name, lambda action: action.tactic)
        if plays:
            times = [(name, its.actions) for name, its in plays.items()]
            report.table(("Play", "Times"), times, width="half")
    elif plays:
        report.table(*_returns("Play", plays), width="half")
    if rates := {name: its.per_chance for name, its in plays.items() if its.per_chance}:
        report.chart(returns_figure, rates, height=50 + 30 * len(rates), width="half")
    if model is not None:
        _drawings(report, team, plays, model)
    if not total.shots:
        return

    scored = (
        total.per_shot and f"Goals per shot whose outcome is known: {_percent(total.per_shot)}."
    )
    report.section(f"{team.name}: shots", scored or "")
    shots = [action for attack in attacks for action in attack.actions if action.shot]
    report.chart(shot_map, sport, shots, height=460, width="half")
    met = count_by(attacks, lambda a: (a.situation or "unknown situation").capitalize(), _is_chance)
    met |= count_by(attacks, lambda action: f"Against {_formation(action)}", _is_chance)
    report.table(*_returns("Situation", met, without=["Times"]), width="half")


def _gaps(total: Counts, coverages: list[Coverage]) -> Iterator[str]:
    """Say where the figures rest on less than all of the matches, or on less than all shots."""
    for kind in ("attacks", "shots", "turnovers", "goals"):
        known = sum(getattr(coverage, kind) for coverage in coverages)
        if 0 < known < len(coverages):
            yield f"The {kind} are known for only {known} of the {len(coverages)} matches."
    if total.shots and total.goals_without_shot:
        yield f"The tracking shows no shot for {total.goals_without_shot} of the goals."
    if total.per_shot and total.unknown_outcomes:
        yield f"The outcome is not known for {total.unknown_outcomes} of the shots."


def _drawings(report: Document, team: _Team, plays: Iterable[str], model: TacticModel) -> None:
    entries = {entry.name: entry for entry in playbook(model, "offence")}
    drawn = [entries[play] for play in plays if play in entries][:DRAWN_PLAYS]
    if not drawn:
        return
    report.section(
        f"{team.name}: commonest plays",
        "Each is the model's average run, finishing on the left. Arrows are its carriers' runs, "
        "and faint dots the other players. With a ball, the dotted line is its way, and crosses "
        "are where the shots that followed in the training matches were thrown."
        if model.has_plays("offence")
        else "Each is the tactic's most central move. The dotted line is the ball's way.",
    )
    for entry in drawn:
        report.chart(_drawing, model, entry, caption=entry.name, height=260, width="quarter")


def _drawing(model: TacticModel, entry: PlaybookEntry) -> Figure:
    if entry.diagram:
        return play_figure(model.sport, entry.diagram)
    move = model.move_of("offence", entry.representative)
    return move_figure(model.sport, move, model.sport.outfield)


def _defence(report: Document, team: _Team) -> None:
    faced = team.attacks(own=False)
    if not count(faced).shots:
        return
    report.section(f"{team.name} in defence", "The shots, lost balls and goals are the opponents'.")
    formations = count_by(faced, lambda action: _formation(action).capitalize(), _is_chance)
    report.table(*_returns("Formation", formations, without=["Times"]), width="half")
    if any(a.defence and a.defence.tactic for attack in faced for a in attack.actions):
        patterns = count_by(faced, pattern_name, lambda action: action.shot)
        report.table(*_returns("Pattern", patterns, without=["Times", "Lost"]), width="half")


def _passing(report: Document, team: _Team, sport: Sport) -> None:
    network = PassNetwork()
    for m in (message for match in team.matches for message in match.log.messages()):
        if isinstance(m, Pass) and m.team == team.id:
            network.add(m.passer, m.receiver, m.value, *m.canonical)
    if not (nodes := network.nodes()):
        return
    roster = {p.id: name_of(p) for m in team.matches for p in m.state.players if p.team == team.id}
    names = {node.player: roster.get(node.player, node.player) for node in nodes}
    report.section(f"{team.name}: passing", "The team attacks to the right.")
    edges = network.edges()
    report.chart(
        network_figure, sport, nodes, edges, names, WEAKEST_LINK, height=390, width="two-thirds"
    )
    groups = [group for size in network.groups((2, 3), top=4).values() for group in size]
    rows = [(", ".join(names[player] for player in group.players), group.score) for group in groups]
    report.table(("Strongest groups", "Value"), rows, digits=1, width="third")
