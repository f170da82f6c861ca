"""`report` and `export`: after the match."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from backcourt.cli import options
from backcourt.cli.options import option
from backcourt_models.errors import InputError

if TYPE_CHECKING:
    from backcourt_offline.review.selection import Selection
    from backcourt_stream.library.search import Filters

commands = typer.Typer()


@commands.command()
@options.reads_matches
@options.takes_filters
def report(
    reading: options.Reading,
    filters: Filters,
    matches: options.MatchesOrLibrary = None,
    out: Annotated[Path, option("out", "The HTML file to write.")] = Path("report.html"),
    model: options.ModelOrLibrary = None,
    data: options.Data = None,
) -> None:
    """Write a printable report on a match, or with --team a dossier on one team."""
    from backcourt_offline.reports.html import write_html
    from backcourt_offline.review.report import match_report

    if out.suffix.lower() == ".pdf":
        raise InputError(f"{out}: the report is a web page. End it in .html, and print it as PDF")
    if matches:
        options.refuse_filters(filters, "team")
    selection = _selection(matches, reading, data, filters, model, out)
    tactics = selection.model()
    chosen = selection.matches(both_sides=True)
    document = match_report(chosen, tactics, selection.team, selection.league())
    if filters.on_attacks:
        document.subtitle += f" · only attacks with {filters}"
    write_html(out, document)
    typer.echo(f"Wrote {out}.")


@commands.command()
@options.reads_matches
@options.takes_filters
def export(
    out: Annotated[
        Path,
        option("out", ".xml for Sportscode, .csv for a table, .npz for moves, .mp4 for a reel."),
    ],
    reading: options.Reading,
    filters: Filters,
    matches: options.MatchesOrLibrary = None,
    model: options.ModelOrLibrary = None,
    data: options.Data = None,
    offset: Annotated[
        list[str] | None,
        option("offset", "PERIOD=TIME: when that period's throw-off is in the video. Repeat it."),
    ] = None,
) -> None:
    """Write a timeline for a video tool or a spreadsheet, labelled moves, or a reel of attacks."""
    from backcourt_offline.review.export import export as write

    if matches:
        options.refuse_filters(filters)
    written = write(_selection(matches, reading, data, filters, model, out), out, offset or ())
    typer.echo(f"Wrote {out}: {written}.")


def _selection(
    matches: list[Path] | None,
    reading: options.Reading,
    data: Path | None,
    filters: Filters,
    model: Path | None,
    out: Path,
) -> Selection:
    from backcourt_models.tactics.model_file import load_model
    from backcourt_offline.reports.overwriting import check_outputs
    from backcourt_offline.review.selection import FromFiles, FromLibrary
    from backcourt_stream.library.library import Library

    check_outputs([*(matches or ()), model, (library := Library(data)).path], out)
    tactics = load_model(model) if model else None
    if matches:
        return FromFiles(matches, reading, tactics, filters.team)
    return FromLibrary(library, filters, tactics, reading.get("sport", "handball"))
