"""`report` and `export`: after the match."""

from pathlib import Path
from typing import Annotated

import typer

from backcourt.cli import options
from backcourt.cli.options import option

commands = typer.Typer()


@commands.command()
@options.reads_matches
def report(
    matches: options.Matches,
    reading: options.Reading,
    out: Annotated[Path, option("out", "The HTML file to write.")] = Path("report.html"),
    model: options.Model = None,
    team: Annotated[str | None, option("team", "Report on this team, across the matches.")] = None,
) -> None:
    """Write a printable report on a match, or on an opponent across matches."""
    from backcourt_models.model_file import load_model
    from backcourt_offline.reports.overwriting import check_outputs
    from backcourt_offline.review.played import play_all
    from backcourt_offline.review.report import match_report

    check_outputs([*matches, model], out)
    tactics = load_model(model) if model else None
    match_report(play_all(matches, tactics, **reading), tactics, team).write(out)
    typer.echo(f"Wrote {out}.")


@commands.command()
@options.reads_matches
def export(
    matches: options.Matches,
    out: Annotated[Path, option("out", ".xml for Sportscode, .csv for a table, .npz for moves.")],
    reading: options.Reading,
    model: options.Model = None,
    offset: Annotated[
        list[str] | None,
        option("offset", "PERIOD=TIME: when that period's throw-off is in the video. Repeat it."),
    ] = None,
) -> None:
    """Write a match's timeline for a video tool or a spreadsheet, or labelled moves as arrays."""
    from backcourt_models.model_file import load_model
    from backcourt_offline.reports.overwriting import check_outputs
    from backcourt_offline.review.export import export as write

    check_outputs([*matches, model], out)
    written = write(matches, out, load_model(model) if model else None, offset or (), **reading)
    typer.echo(f"Wrote {out}: {written}.")
