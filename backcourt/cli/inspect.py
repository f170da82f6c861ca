"""`backcourt inspect` and `backcourt score-eigd`."""

from pathlib import Path
from typing import Annotated

import typer

from backcourt.cli import options
from backcourt.cli.options import option
from backcourt.cli.output import show
from backcourt_models.errors import InputError

commands = typer.Typer()


@commands.command()
@options.reads_matches
def inspect(
    match: options.Match,
    reading: options.Reading,
    picture: Annotated[Path | None, option("picture", "An HTML file to draw it in.")] = None,
    json: options.Json = False,
) -> None:
    """Say what was understood of a match's files, and how good the data is."""
    from backcourt_offline.inspection import inspect_match
    from backcourt_offline.inspection.report import inspection_report
    from backcourt_offline.reports.document import Document
    from backcourt_stream.sources.matches import iter_sourced

    if picture and picture.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{picture}: the picture is a web page, so its name must end in .html")
    page = Document("Data inspection", match.name)
    for files, recording in iter_sourced(match, **reading):
        found = inspect_match(recording, files)
        report = inspection_report(found, recording)
        show(report, json=found if json else None)
        if picture:
            page.append(report)
    if picture:
        from backcourt_offline.reports.html import write_html

        write_html(picture, page)
        typer.echo(f"Wrote {picture}.", err=True)


@commands.command()
def score_eigd(
    clips: Annotated[Path, typer.Argument(help="The folder of EIGD-H's .h5 files, or one.")],
    annotations: Annotated[Path, typer.Argument(help="Its annotations, a .jsonl file.")],
    annotator: Annotated[str, option("annotator", "A labelled every clip; B and C ten.")] = "A",
    json: options.Json = False,
) -> None:
    """Score the detection of shots and passes on the EIGD-H benchmark."""
    from backcourt_offline.evaluation.eigd import benchmark_report, read_labels, score_clips
    from backcourt_stream.sources.matches import iter_matches

    labels = read_labels(annotations, annotator)
    benchmark = score_clips(iter_matches(clips, origin="corner"), labels)
    show(benchmark_report(benchmark), json=benchmark if json else None)
