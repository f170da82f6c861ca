"""`duels`: one against one, from drills or matches."""

from pathlib import Path
from typing import Annotated

import typer

from backcourt.cli import options
from backcourt.cli.options import option
from backcourt.cli.output import show

commands = typer.Typer()


@commands.command()
@options.reads_matches
def duels(
    recordings: Annotated[
        list[Path], typer.Argument(help="Matches, or folders of positions and a drill sheet.")
    ],
    reading: options.Reading,
    drills: Annotated[
        Path | None, option("drills", "The drill sheet, if not in the folder.")
    ] = None,
    marks: Annotated[Path | None, option("marks", "Marked moments to fit thresholds to.")] = None,
    thresholds: Annotated[
        str | None, option("thresholds", "Those of an earlier fit, such as 0.5,0.6,0.55.")
    ] = None,
    patterns: Annotated[int, option("patterns", "How many patterns to find.", min=2, max=8)] = 3,
    html: Annotated[Path | None, option("html", "Write a report to this file.")] = None,
    csv: Annotated[Path | None, option("csv", "Write a row for each duel to this file.")] = None,
    json: options.Json = False,
) -> None:
    """Find how players take on a defender, and what their choices are worth."""
    from backcourt_offline.assessment.duels import (
        Thresholds,
        assess,
        read_duels,
        read_marks,
        tables,
    )
    from backcourt_offline.assessment.duels.report import duel_report
    from backcourt_offline.reports.overwriting import check_outputs
    from backcourt_offline.reports.spreadsheet import write_csv

    check_outputs([*recordings, marks, drills], html, csv)
    given = None if thresholds is None else Thresholds.parse(thresholds)
    found = read_duels(recordings, drills, **reading)
    assessment = assess(
        found.duels,
        marks=read_marks(marks, found.duels, reading["encoding"]) if marks else (),
        thresholds=given,
        patterns=patterns,
        left_out=found.left_out,
    )
    if csv:
        write_csv(csv, *tables.duel_table(assessment))
    if html:
        from backcourt_offline.reports.html import write_html

        write_html(html, duel_report(assessment, with_list=True))
    show(duel_report(assessment), json=tables.summary(assessment) if json else None)
