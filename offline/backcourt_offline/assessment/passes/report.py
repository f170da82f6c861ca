"""The report of `backcourt passes`."""

from collections.abc import Sequence

from backcourt_offline.assessment.passes.density import BAND, STEP_MIN, Step
from backcourt_offline.assessment.passes.study import TeamPasses
from backcourt_offline.assessment.seasons.season import Season, SeasonSport
from backcourt_offline.reports.cells import Rows
from backcourt_offline.reports.court import heat_figure, network_figure, players_figure
from backcourt_offline.reports.document import Document
from backcourt_offline.reports.look import HOME, RULE, Figure

DETAILED_TEAMS = 2
"""Players get their own heat maps up to this many teams. More would make the page slow to open."""
PLAYER_COLUMNS = (
    *("Player", "Given", "Received", "Value"),
    *("PageRank %", "Betweenness", "Closeness", "x", "y"),
)
DENSITY_COLUMNS = ("Period", "From minute", "Passes a minute", "By chance from", "to")


def passes_report(season: Season, teams: Sequence[TeamPasses], threshold: float) -> Document:
    """Draw the links that have at least `threshold` of the strongest one's value."""
    detailed = len(teams) <= DETAILED_TEAMS
    title = " and ".join(team.team for team in teams) if detailed else f"{len(teams)} teams"
    simulated = " · simulated play" * season.simulated
    report = Document(title, f"Pass network · {season.sport.name}{simulated}")
    for team in teams:
        _team(report, season.sport, team, threshold, detailed=detailed)
    if season.notes:
        report.section("About the data")
        report.text(*season.notes)
    return report


def group_table(team: TeamPasses) -> Rows:
    """The team's strongest groups of each size."""
    names = {player.player: player.name for player in team.players}
    rows = [
        (size, ", ".join(names[player] for player in group.players), group.score)
        for size, groups in team.groups.items()
        for group in groups
    ]
    return Rows(("Size", "Players", "Score"), rows)


def _team(
    report: Document, sport: SeasonSport, team: TeamPasses, threshold: float, *, detailed: bool
) -> None:
    names = {player.player: player.name for player in team.players}
    shape = sport.width / sport.length + 0.06
    report.section(f"{team.team}: network")
    facts = {"Matches": len(team.matches), "Passes": f"{team.passes:,}", "Value": team.value}
    report.facts(
        facts | {"Players": len(team.players), "Most central": team.players[0].name}, digits=1
    )
    report.chart(
        lambda: network_figure(sport, team.nodes, team.edges, names, threshold, team.formation),
        note="The team attacks to the right. Players stand near the mean place of their passes, "
        f"sized by their number. Links are drawn by value, from {threshold:.0%} of the strongest.",
        height=round(1000 * shape),
    )
    report.table(*group_table(team), caption="Strongest groups", width="two-thirds")
    report.table(("Kind", "Passes"), team.kinds.items(), caption="Kinds of pass", width="third")
    players = [
        (
            *(p.name, p.given, p.received, p.value),
            *(100 * p.pagerank, p.betweenness, p.closeness, p.x, p.y),
        )
        for p in team.players
    ]
    report.table(PLAYER_COLUMNS, players, caption="Centrality and mean place")

    if team.density:
        low, high = BAND
        steps = [(s.period, s.start, s.rate, s.chance_low, s.chance_high) for s in team.density]
        report.section(f"{team.team}: passes over match time")
        report.chart(
            _density,
            team.density,
            note=f"Passes a minute, in steps of {STEP_MIN} minutes. With the same intervals "
            f"between passes in a random order, {high - low}% of runs stay within the grey band.",
            height=300,
            alternative=Rows(DENSITY_COLUMNS, steps),
        )

    report.section(
        f"{team.team}: places",
        f"The formation shows the {len(team.formation)} players who were seen longest, near their "
        "time-weighted average. In a heat map, darker is more often.",
    )
    places = {p.player: (p.x or 0, p.y or 0) for p in team.players if p.player in team.formation}
    half, quarter = round(510 * shape), round(245 * shape)
    caption = "Average formation"
    report.chart(players_figure, sport, places, names, caption=caption, height=half, width="half")
    report.chart(heat_figure, sport, team.heat, caption="Whole team", height=half, width="half")
    for player in team.formation if detailed else ():
        heat, name = team.player_heat[player], names[player]
        report.chart(heat_figure, sport, heat, caption=name, height=quarter, width="quarter")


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
