"""The dossier on one team, or the report on a match, which is that on both of its teams."""

from collections import defaultdict
from collections.abc import Sequence

from backcourt_models.errors import InputError
from backcourt_models.messages import Pass, Shot
from backcourt_models.passing.network import PassNetwork
from backcourt_models.tactics.model import TacticModel
from backcourt_offline.dossier import attack, defence, front_page, plays, shooting, stoppages
from backcourt_offline.dossier.data_quality import data_quality
from backcourt_offline.dossier.team import Team
from backcourt_offline.dossier.words import fixture, period_of
from backcourt_offline.names import counted, name_of
from backcourt_offline.reports.court import network_figure
from backcourt_offline.reports.document import Document
from backcourt_offline.review.analyzed_match import AnalyzedMatch
from backcourt_stream.library.names import has_word, loose_key

WEAKEST_LINK = 0.15
"""The share of the strongest link's value from which one is drawn."""


def match_report(
    matches: list[AnalyzedMatch],
    model: TacticModel | None,
    team: str | None,
    league: Sequence[Shot] | None = None,
) -> Document:
    """Report on both teams of one match, or on one team of any number.

    Without `team`, that is the one that plays in them all. Raises InputError if there is none,
    or if filters have left no attack. Expected goals are fitted on the shots of `league`, or else
    on those of the matches.
    """
    if all(match.whole and not match.log.attacks() for match in matches):
        raise InputError("no attack passes these filters, so there is nothing to report")
    if all(match.date for match in matches):
        matches = sorted(matches, key=lambda match: match.start_ms)
    teams = _teams(matches, team)
    if league is None:
        league = [m for match in matches for m in match.messages if isinstance(m, Shot)]
    expectations, matches = shooting.Expectations(league, teams[0].sport), list(teams[0].matches)
    marks = [period_of(matches)]
    marks += ["simulated play"] * any(match.simulated for match in matches)
    if model is not None:
        marks.append(f"model {model.hash}" + ", trained on simulated play" * model.simulated)
    if len(teams) > 1:
        report = Document(fixture(matches[0]), " · ".join(filter(None, marks)))
    else:
        marks.insert(0, f"A dossier from {counted(len(matches), 'match')}")
        report = Document(teams[0].name, " · ".join(filter(None, marks)))

    for each in teams:
        front_page.add_findings(report, each)
        front_page.add_summary(report, each)
    if len(teams) == 1:
        front_page.add_matches(report, teams[0])
    report.text(data_quality(teams))
    if model is None and any(match.is_tracked for match in matches):
        remedy = "Give --model to `backcourt add`, or beside a match’s files."
        report.text(f"No play is named, because no model was used. {remedy}", notice=True)
    for each in teams:
        attack.add_attack(report, each)
        plays.add_plays(report, each, model, expectations)
        shooting.add_shots(report, each, expectations)
        defence.add_defence(report, each, expectations)
        defence.add_keepers(report, each, expectations)
        shooting.add_seven_metres(report, each)
        stoppages.add_time_outs(report, each)
        if len(teams) > 1:
            _passing(report, each)
    return report


def _teams(matches: list[AnalyzedMatch], wanted: str | None) -> list[Team]:
    played = defaultdict(list)
    for match in matches:
        for team in match.state.teams:
            played[team.id].append(match)
    everyone = [Team(team, its) for team, its in played.items()]
    known = ", ".join(repr(team.name) for team in everyone)
    if wanted is not None:
        key = loose_key(wanted)
        chosen = [team for team in everyone if key in (loose_key(team.id), loose_key(team.name))]
        chosen = chosen or [team for team in everyone if has_word(team.name, wanted)]
        if len(chosen) != 1:
            raise InputError(f"no team is called {wanted!r} in these matches: they have {known}")
        return chosen
    regulars = [team for team in everyone if len(team.matches) == len(matches)]
    if len(regulars) != 1 and (len(matches) > 1 or not regulars):
        raise InputError(f"say with --team whom the report is on: {known}")
    return regulars


def _passing(report: Document, team: Team) -> None:
    network = PassNetwork()
    for m in (message for match in team.matches for message in match.messages):
        if isinstance(m, Pass) and m.team == team.id:
            network.add(m.passer, m.receiver, m.value, *m.canonical)
    if not (nodes := network.nodes()):
        return
    roster = {p.id: name_of(p) for m in team.matches for p in m.state.players if p.team == team.id}
    names = {node.player: roster.get(node.player, node.player) for node in nodes}
    report.section(f"{team.name}: passing", "The team attacks to the right.")
    edges = network.edges()
    report.chart(
        network_figure,
        team.sport,
        nodes,
        edges,
        names,
        WEAKEST_LINK,
        height=390,
        width="two-thirds",
    )
    groups = [group for size in network.groups((2, 3), top=4).values() for group in size]
    rows = [(", ".join(names[player] for player in group.players), group.score) for group in groups]
    report.table(("Strongest groups", "Value"), rows, digits=1, width="third")
