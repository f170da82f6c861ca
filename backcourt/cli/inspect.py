"""`backcourt inspect` and `backcourt score-eigd`."""

from pathlib import Path
from typing import Annotated

import typer

from backcourt.cli import options
from backcourt.cli.options import option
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
    import msgspec

    from backcourt_offline.inspection import inspect_match
    from backcourt_offline.inspection.picture import add_match
    from backcourt_offline.inspection.wording import print_inspection
    from backcourt_offline.readers.matches import iter_sourced
    from backcourt_offline.reports.page import Report

    if picture and picture.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{picture}: the picture is a web page, so its name must end in .html")
    report = Report("Data inspection", match.name)
    for files, recording in iter_sourced(match, **reading):
        found = inspect_match(recording, files)
        if json:
            typer.echo(msgspec.json.encode(found))
        else:
            print_inspection(found)
        if picture:
            add_match(report, found, recording)
    if picture:
        report.write(picture)
        typer.echo(f"Wrote {picture}.", err=True)


@commands.command()
def score_eigd(
    clips: Annotated[Path, typer.Argument(help="The folder of EIGD-H's .h5 files, or one.")],
    annotations: Annotated[Path, typer.Argument(help="Its annotations, a .jsonl file.")],
    annotator: Annotated[str, option("annotator", "A labelled every clip; B and C ten.")] = "A",
    json: options.Json = False,
) -> None:
    """Score the detection of shots and passes on the EIGD-H benchmark."""
    import msgspec

    from backcourt_offline.inspection.eigd_score import print_benchmark, read_labels, score_clips
    from backcourt_offline.readers import iter_matches

    labels = read_labels(annotations, annotator)
    benchmark = score_clips(iter_matches(clips, origin="corner"), labels)
    if json:
        typer.echo(msgspec.json.encode(benchmark))
    else:
        print_benchmark(benchmark)
