"""The HTML report of `backcourt teamwork`."""

import numpy as np

from backcourt_models.pass_values import Place
from backcourt_offline.reports.look import DIVERGING, HOME, Figure
from backcourt_offline.reports.page import Report
from backcourt_offline.teamwork import study_output as tables
from backcourt_offline.teamwork.lineup import Lineup
from backcourt_offline.teamwork.pitch import players_figure
from backcourt_offline.teamwork.result_model import FOLDS, ResultModel, verdict
from backcourt_offline.teamwork.season import Game
from backcourt_offline.teamwork.study import CLOSE, Teamwork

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


def teamwork_report(game: Game, study: Teamwork) -> Report:
    """The line-up first, then what goes with the results."""
    report = Report(study.team, f"Teamwork · {game.name}" + " · simulated play" * study.simulated)
    if lineup := study.lineup:
        report.section(
            "Best line-up",
            "It weighs how well each player suits his position against how much the players have "
            "passed among themselves. Both run from 0 to 100.",
        )
        scores = {"Position score": lineup.position_score, "Coordination": lineup.coordination}
        report.facts(
            {"Matches": len(study.matches), **scores, "Together": lineup.objective}, digits=1
        )
        height = round(680 * (game.width / game.length + 0.06))
        report.figure(_lineup(game, study, lineup), height=height, width="two-thirds")
        report.table(*tables.lineup_table(study, lineup), digits=1, width="third")
    if study.splits:
        report.section("Home, away and coaches", "Each line-up is chosen by those matches alone.")
        report.table(*tables.split_table(study))

    report.section("Indicators", "For each match. The result is the goal difference.")
    report.table(*tables.indicator_table(study))
    if study.correlations:
        report.figure(_correlations(study), caption="Correlations", height=620)
    if model := study.model:
        report.section(
            "Result model",
            f"A random forest tells a win or a loss by more than {CLOSE[game.name]} from a close "
            f"match. It is measured on {FOLDS} folds, {model.repeats} times over, with its grid "
            "search inside each fold.",
        )
        report.text(verdict(model), notice=not model.beats_baseline)
        height = 60 + 20 * len(model.importance)
        report.figure(_importance(model), caption="Importance", height=height)
    if study.squad:
        report.section("Position scores", "The best player in each position has 100.")
        report.table(*tables.squad_table(study), digits=1)
    if study.notes:
        report.section("About the data")
        report.text(" ".join(study.notes))
    return report


def _lineup(game: Game, study: Teamwork, lineup: Lineup) -> Figure:
    places: dict[str, Place] = {}
    for position, (x, y, gap) in SPOTS.items():
        line = [pick.player for pick in lineup.picks if pick.position == position]
        offsets = min(gap, 1 / (len(line) + 0.5)) * (np.arange(len(line)) - (len(line) - 1) / 2)
        for player, offset in zip(line, offsets.tolist(), strict=True):
            places[player] = (x * game.length, (y - offset) * game.width)
    return players_figure(game, places, {member.player: member.name for member in study.squad})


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
