"""The report of `backcourt teamwork`, and the table of matches that `--csv` writes."""

import numpy as np
from msgspec.structs import astuple

from backcourt_models.passing.values import Place
from backcourt_offline.assessment.seasons.season import SeasonSport
from backcourt_offline.assessment.teamwork.lineup import RatedLineup
from backcourt_offline.assessment.teamwork.result_model import FOLDS, ResultModel, verdict
from backcourt_offline.assessment.teamwork.study import CLOSE, DIFFERENCE, Teamwork
from backcourt_offline.names import counted
from backcourt_offline.reports.cells import Rows
from backcourt_offline.reports.court import players_figure
from backcourt_offline.reports.document import Document
from backcourt_offline.reports.look import DIVERGING, HOME, Figure

SPOTS = {
    "GK": (0.06, 0.5, 0),
    "D": (0.26, 0.5, 0.22),
    "M": (0.52, 0.5, 0.2),
    "F": (0.78, 0.5, 0.26),
    "LW": (0.95, 0.93, 0),
    "LB": (0.72, 0.8, 0),
    "CB": (0.66, 0.5, 0),
    "RB": (0.72, 0.2, 0),
    "RW": (0.95, 0.09, 0),
    "PV": (0.83, 0.5, 0.3),
}
"""Where a position is drawn, and how far apart its players: shares of the length and width."""


def teamwork_report(sport: SeasonSport, study: Teamwork) -> Document:
    """The line-up first, then what goes with the results."""
    subtitle = f"Teamwork · {sport.name} · {counted(len(study.matches), 'match')}"
    report = Document(study.team, subtitle + " · simulated play" * study.simulated)
    if lineup := study.lineup:
        report.section(
            "Best line-up",
            "It weighs how well each player suits his position against how much the players have "
            "passed among themselves. Both run from 0 to 100.",
        )
        report.text(" ".join(study.constraints))
        scores = {"Position score": lineup.position_score, "Coordination": lineup.coordination}
        report.facts(scores | {"Together": lineup.objective})
        height = round(680 * (sport.width / sport.length + 0.06))
        report.chart(_lineup, sport, study, lineup, height=height, width="two-thirds")
        report.table(*_lineup_table(study, lineup), digits=1, width="third")
    if study.splits:
        report.section("Home, away and coaches", "Each line-up is chosen by those matches alone.")
        report.table(*_split_table(study))

    report.section("Indicators", "Means for a match. The result is the goal difference.")
    report.table(*_indicator_table(study))
    if study.correlations:
        report.chart(_correlations, study, caption="Correlations", height=620)
    if model := study.model:
        report.section(
            "Result model",
            f"A random forest tells a win or a loss by more than {CLOSE[sport.name]} from a close "
            f"match. It is measured on {FOLDS} folds, {model.repeats} times over, with its grid "
            "search inside each fold.",
        )
        report.text(verdict(model), notice=not model.beats_baseline)
        height = 60 + 20 * len(model.importance)
        report.chart(_importance, model, caption="Importance", height=height)
    if study.squad:
        report.section("Position scores", "The best player in each position has 100.")
        report.table(*_squad_table(study), digits=1)
    if study.notes:
        report.section("About the data")
        report.text(*study.notes)
    return report


def match_table(study: Teamwork) -> Rows:
    """Each match's facts and indicators."""
    # Not `scored` and `conceded`: saved beside its matches, this must not read as their results.
    facts = ["match", "opponent", "side", "coach", "goals scored", "goals conceded"]
    rows = [[*astuple(match)[: len(facts)], *match.indicators.values()] for match in study.matches]
    return Rows([*facts, *study.matches[0].indicators], rows)


def _indicator_table(study: Teamwork) -> Rows:
    """Each indicator's mean, how it goes with the result, and what the model makes of it."""
    with_result = study.correlations.get(DIFFERENCE, {})
    importance = study.model.importance if study.model else {}
    names = sorted(study.matches[0].indicators, key=lambda name: -abs(with_result.get(name, 0)))
    rows: list[list[object]] = []
    for name in names:
        mean = sum(match.indicators[name] for match in study.matches) / len(study.matches)
        rows.append([name, mean, with_result.get(name), importance.get(name)])
    shown = 4 if importance else 3 if with_result else 2
    columns = ["Indicator", "Mean", "Correlation with result", "Importance"]
    return Rows(columns[:shown], [row[:shown] for row in rows])


def _squad_table(study: Teamwork) -> Rows:
    """Each player's position scores."""
    outfield_first = sorted(study.squad, key=lambda member: -len(member.scores))
    positions = list(dict.fromkeys(at for member in outfield_first for at in member.scores))
    rows = [[m.name, m.matches, *map(m.scores.get, positions)] for m in study.squad]
    return Rows(["Player", "Matches", *positions], rows)


def _lineup_table(study: Teamwork, lineup: RatedLineup) -> Rows:
    """A line-up's picks."""
    names = {member.player: member.name for member in study.squad}
    rows = [[pick.position, names[pick.player], pick.score] for pick in lineup.picks]
    return Rows(["Position", "Player", "Score"], rows)


def _split_table(study: Teamwork) -> Rows:
    """Results and the best line-up at home, away and under each coach."""
    names = {member.player: member.name for member in study.squad}
    rows: list[list[object]] = []
    for split in study.splits:
        lines: dict[str, list[str]] = {}
        for pick in split.lineup.picks if split.lineup else ():
            lines.setdefault(pick.position, []).append(names[pick.player])
        lineup = " | ".join(", ".join(line) for line in lines.values()) or None
        goals = f"{split.scored}:{split.conceded}"
        rows.append([split.name, split.matches, split.won, split.drawn, split.lost, goals, lineup])
    return Rows(["", "Matches", "Won", "Drawn", "Lost", "Goals", "Best line-up"], rows)


def _lineup(sport: SeasonSport, study: Teamwork, lineup: RatedLineup) -> Figure:
    places: dict[str, Place] = {}
    for position, (x, y, gap) in SPOTS.items():
        line = [pick.player for pick in lineup.picks if pick.position == position]
        offsets = min(gap, 1 / (len(line) + 0.5)) * (np.arange(len(line)) - (len(line) - 1) / 2)
        for player, offset in zip(line, offsets.tolist(), strict=True):
            places[player] = (x * sport.length, (y - offset) * sport.width)
    return players_figure(sport, places, {member.player: member.name for member in study.squad})


def _correlations(study: Teamwork) -> Figure:
    names = list(study.correlations)
    cells = {
        "type": "heatmap",
        "x": names,
        "y": names,
        "z": [list(r.values()) for r in study.correlations.values()],
        "colorscale": DIVERGING,
        "zmin": -1,
        "zmax": 1,
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
        "texttemplate": "%{z:.1f}",
        "textfont": {"size": 11},
        "hovertemplate": "%{x} and %{y}: %{z:.2f}<extra></extra>",
    }
    axes = {"xaxis": {"tickangle": -40}, "yaxis": {"autorange": "reversed"}}
    return {"data": [cells], "layout": axes}


def _importance(model: ResultModel) -> Figure:
    bars = {"type": "bar", "orientation": "h", "marker": {"color": HOME}}
    values = {"y": list(model.importance), "x": list(model.importance.values())}
    names = {"autorange": "reversed", "dtick": 1, "ticklabelstandoff": 6}
    return {"data": [bars | values], "layout": {"xaxis": {"tickformat": ".0%"}, "yaxis": names}}
