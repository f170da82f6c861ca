"""The HTML report of `backcourt passes`."""

from collections.abc import Sequence

from backcourt_offline.reports.look import HOME, RULE, Figure
from backcourt_offline.reports.page import Report
from backcourt_offline.teamwork.density import BAND, STEP_MIN, Step
from backcourt_offline.teamwork.passes import TeamPasses
from backcourt_offline.teamwork.passes_output import (
    GROUP_COLUMNS,
    PLAYER_COLUMNS,
    group_rows,
    names_of,
    player_rows,
)
from backcourt_offline.teamwork.pitch import heat_figure, network_figure, players_figure
from backcourt_offline.teamwork.season import Game, Season

DETAILED_TEAMS = 2
"""With more teams, players' own heat maps would make the page slow to open."""


def passes_report(season: Season, teams: Sequence[TeamPasses], threshold: float) -> Report:
    """Draw the links that have at least `threshold` of the strongest one's value."""
    detailed = len(teams) <= DETAILED_TEAMS
    title = " and ".join(team.team for team in teams) if detailed else f"{len(teams)} teams"
    simulated = " · simulated play" * season.simulated
    report = Report(title, f"Pass network · {season.game.name}{simulated}")
    for team in teams:
        _team(report, season.game, team, threshold, detailed=detailed)
    if season.notes:
        report.section("About the data")
        report.text(" ".join(season.notes))
    return report


def _team(
    report: Report, game: Game, team: TeamPasses, threshold: float, *, detailed: bool
) -> None:
    names, shape = names_of(team), game.width / game.length + 0.06
    report.section(
        f"{team.team}: network",
        "The team attacks to the right. Players stand near the mean place of their passes, sized "
        f"by their number. Links are drawn by value, from {threshold:.0%} of the strongest.",
    )
    facts = {"Matches": len(team.matches), "Passes": team.passes, "Value": team.value}
    report.facts(
        facts | {"Players": len(team.players), "Most central": team.players[0].name}, digits=1
    )
    network = network_figure(game, team.nodes, team.edges, names, threshold, team.formation)
    report.figure(network, height=round(1000 * shape))
    report.table(GROUP_COLUMNS, group_rows(team), caption="Strongest groups", width="two-thirds")
    report.table(("Kind", "Passes"), team.kinds.items(), caption="Kinds of pass", width="third")
    report.table(PLAYER_COLUMNS, player_rows(team), caption="Centrality")

    if team.density:
        low, high = BAND
        report.section(
            f"{team.team}: passes over match time",
            f"Passes a minute, in steps of {STEP_MIN} minutes. With the same intervals between "
            f"passes in a random order, {high - low}% of runs stay within the grey band.",
        )
        report.figure(_density(team.density), height=300)

    report.section(
        f"{team.team}: places",
        f"The formation shows the {len(team.formation)} players who were seen longest, near their "
        "time-weighted average. In a heat map, darker is more often.",
    )
    places = {p.player: (p.x or 0, p.y or 0) for p in team.players if p.player in team.formation}
    half = round(510 * shape)
    report.figure(
        players_figure(game, places, names), caption="Average formation", height=half, width="half"
    )
    report.figure(heat_figure(game, team.heat), caption="Whole team", height=half, width="half")
    for player in team.formation if detailed else ():
        heat = heat_figure(game, team.player_heat[player])
        report.figure(heat, caption=names[player], height=round(245 * shape), width="quarter")


def _density(steps: Sequence[Step]) -> Figure:
    # A period's added time has the next one's minutes, so steps are numbered and then labelled.
    order = list(range(len(steps)))
    band: Figure = {"type": "bar", "x": order, "name": "By chance", "marker": {"color": RULE}}
    band["base"] = [step.chance_low for step in steps]
    band["y"] = [step.chance_high - step.chance_low for step in steps]
    line = {
        "x": order,
        "y": [step.rate for step in steps],
        "name": "Played",
        "mode": "lines+markers",
    }
    breaks = [at - 0.5 for at in order[1:] if steps[at].period != steps[at - 1].period]
    return {
        "data": [band | {"hoverinfo": "skip"}, line | {"line": {"color": HOME, "width": 2.5}}],
        "layout": {
            "bargap": 0,
            "xaxis": {
                "tickvals": order,
                "ticktext": [str(s.start) for s in steps],
                "title": {"text": "From minute"},
                "showgrid": False,
                "zeroline": False,
            },
            "yaxis": {"rangemode": "tozero"},
            "shapes": [
                {"type": "line", "x0": at, "x1": at, "y0": 0, "y1": 1, "yref": "paper"}
                | {"line": {"width": 1, "dash": "dot"}}
                for at in breaks
            ],
        },
    }
