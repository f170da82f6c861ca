"""`backcourt analyze`."""

import sys

import typer

from backcourt.cli import options

commands = typer.Typer()


@commands.command()
@options.reads_matches
def analyze(
    match: options.Match,
    reading: options.Reading,
    model: options.Model = None,
    json: options.Json = False,
) -> None:
    """Find the shots, tactics and passing groups of a recorded match."""
    from backcourt_models.model_file import load_model
    from backcourt_offline import analysis, printout
    from backcourt_offline.readers import iter_matches

    tactics = load_model(model) if model else None
    for recording in iter_matches(match, **reading):
        messages = analysis.analyze(recording, tactics)
        if json:
            printout.write_json_lines(messages, sys.stdout.buffer)
        else:
            printout.print_match(recording.start, messages)
