"""An assessment as an HTML report."""

from backcourt_offline.duels import figures, tables
from backcourt_offline.duels.assessment import Assessment
from backcourt_offline.duels.index import ScoringIndex
from backcourt_offline.names import name_of
from backcourt_offline.reports.page import Report, Width

ROW_PX = 26
INDEX_NOTE = (
    "The index is the goal rate that a player's choice of patterns predicts, over everyone's. "
    "Surplus goals are those that he scored beyond the prediction."
)


def add_index(report: Report, index: ScoringIndex) -> None:
    """Add an index, of duels or of tactics, to the report's current section."""
    if index.caveat:
        report.text(index.caveat, notice=True)
    if not index.players:
        return
    height = ROW_PX * max(len(tables.regulars(index)), len(index.patterns)) + 60
    rated = 0 < (index.goal_rate or 0) < 1
    shares, caption = figures.shares_figure(index), "Patterns used (attempts in brackets)"
    report.figure(shares, caption=caption, height=height, width="two-thirds" if rated else "full")
    if rated:
        caption = "Index and 95% interval (dark if clear of 1)"
        report.figure(figures.index_figure(index), caption=caption, height=height, width="third")
        report.table(*tables.player_table(index))
    if left_out := tables.left_out(index):
        report.text(left_out)


def duel_report(assessment: Assessment) -> Report:
    """The whole assessment as a page."""
    sources = sorted({attempt.duel.source for attempt in assessment.attempts})
    subtitle = ", ".join(sources) if len(sources) <= 4 else f"{len(sources)} recordings"
    report, index = Report("One against one", subtitle), assessment.index
    report.facts(
        {
            "Duels": len(assessment.attempts),
            "Attackers": len(index.players),
            "With a known outcome": sum(player.decided for player in index.players),
            "Goal rate": None if index.goal_rate is None else f"{index.goal_rate:.0%}",
        }
    )
    if assessment.notes:
        report.text(" ".join(assessment.notes), notice=True)

    report.section(
        "Patterns",
        "Ways of taking on a defender, found from movement alone. The defender brakes at t2, and "
        "the attacker breaks sideways at t3.",
    )
    report.table(*tables.pattern_table(assessment))
    for pattern in assessment.patterns:
        figure = figures.paths_figure(pattern.typical)
        caption = f"A typical {pattern.letter}: {name_of(pattern.typical.duel.attacker)}"
        width: Width = "half" if len(assessment.patterns) in (2, 4) else "third"
        report.figure(figure, caption=caption, height=250, width=width)
    report.table(*tables.trait_table(assessment))
    report.figure(figures.speed_figure(assessment), caption="Median speed", width="half")
    report.figure(figures.map_figure(assessment), caption="The duels", width="half")

    report.section("Players", INDEX_NOTE)
    add_index(report, index)

    report.section("Phases", tables.method(assessment))
    example = assessment.patterns[0].typical
    caption = f"The typical A ({example.duel.id}): measured (thin) and approximated (thick)"
    report.figure(figures.phases_figure(example), caption=caption)
    if assessment.disagreements:
        caption = "Disagreement, the model's on duels that it was not fitted to"
        report.figure(figures.disagreement_figure(assessment), caption=caption, width="half")
        report.table(*tables.disagreement_table(assessment), width="half")
    return report
