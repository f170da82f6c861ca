"""The report of `backcourt duels`."""

from backcourt_offline.assessment.duels import figures, tables
from backcourt_offline.assessment.duels.assessment import Assessment
from backcourt_offline.assessment.duels.index import ScoringIndex
from backcourt_offline.names import name_of
from backcourt_offline.reports.document import Document, Width

ROW_PX = 26
INDEX_NOTE = (
    "The index is the goal rate that a player's choice of patterns predicts, over everyone's. "
    "Surplus goals are those that he scored beyond the prediction."
)


def _add_index(report: Document, index: ScoringIndex) -> None:
    report.text(index.caveat, notice=True)
    if not index.players:
        return
    height = ROW_PX * max(len(tables.players_shown(index)), len(index.patterns)) + 60
    rated = 0 < (index.goal_rate or 0) < 1
    width: Width = "two-thirds" if rated else "full"
    caption = "Patterns used (attempts in brackets)"
    report.chart(figures.shares_figure, index, caption=caption, height=height, width=width)
    if rated:
        caption = "Index and 95% interval (dark if clear of 1)"
        report.chart(figures.index_figure, index, caption=caption, height=height, width="third")
    report.table(*tables.player_table(index))
    report.text(tables.left_out(index))


def duel_report(assessment: Assessment, *, with_list: bool = False) -> Document:
    """Report the patterns, the players, how the moments were found and, `with_list`, each duel."""
    sources = sorted({attempt.duel.source for attempt in assessment.attempts})
    subtitle = ", ".join(sources) if len(sources) <= 4 else f"{len(sources)} recordings"
    report, index = Document("One against one", subtitle), assessment.index
    report.facts(
        {
            "Duels": f"{len(assessment.attempts):,}",
            "Attackers": len(index.players),
            "With a known outcome": sum(player.decided for player in index.players),
            "Goal rate": None if index.goal_rate is None else f"{index.goal_rate:.0%}",
        }
    )
    report.text(" ".join(assessment.notes), notice=True)

    report.section(
        "Patterns",
        "Ways of taking on a defender, found from movement alone. The defender brakes at t2, and "
        "the attacker breaks sideways at t3.",
    )
    report.table(*tables.pattern_table(assessment))
    for pattern in assessment.patterns:
        caption = f"A typical {pattern.letter}: {name_of(pattern.typical.duel.attacker)}"
        width: Width = "half" if len(assessment.patterns) in (2, 4) else "third"
        report.chart(
            figures.paths_figure, pattern.typical, caption=caption, height=250, width=width
        )
    report.table(*tables.trait_table(assessment))
    report.chart(figures.speed_figure, assessment, caption="Median speed", width="half")
    report.chart(figures.map_figure, assessment, caption="The duels", width="half")

    report.section("Players", INDEX_NOTE)
    _add_index(report, index)

    report.section("Phases")
    report.text(tables.method(assessment))
    example = assessment.patterns[0].typical
    caption = f"The typical A ({example.duel.id}): measured (thin) and approximated (thick)"
    report.chart(figures.phases_figure, example, caption=caption)
    if assessment.disagreements:
        caption = "Disagreement, the model's on duels that it was not fitted to"
        report.chart(figures.disagreement_figure, assessment, caption=caption, width="half")
        report.table(*tables.disagreement_table(assessment), width="half")
    if with_list:
        is_cut = len(assessment.attempts) > tables.MOST_LISTED
        note = f"These are the first {tables.MOST_LISTED:,}. The CSV file has them all."
        report.section("Every duel", note * is_cut)
        report.table(*tables.duel_list(assessment))
    return report
