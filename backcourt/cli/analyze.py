"""`backcourt analyze`."""

import sys

import typer

from backcourt.cli import options

commands = typer.Typer()


@commands.command()
def analyze(
    match: options.Match,
    events: options.Events = None,
    lineup: options.Lineup = None,
    model: options.Model = None,
    sport: options.Sport = "handball",
    origin: options.Origin = None,
    y_axis: options.YAxis = "up",
    units: options.Units = "m",
    swap_axes: options.SwapAxes = False,
    json: options.Json = False,
) -> None:
    """Find the shots, tactics and passing groups of a recorded match."""
    from backcourt_models.model_file import load_model
    from backcourt_offline import analysis, printout
    from backcourt_offline.readers import iter_matches

    tactics = load_model(model) if model else None
    for recording in iter_matches(
        match,
        events=events,
        lineup=lineup,
        sport=sport,
        origin=origin,
        y_axis=y_axis,
        units=units,
        swap_axes=swap_axes,
    ):
        messages = analysis.analyze(recording, tactics)
        if json:
            printout.write_json_lines(messages, sys.stdout.buffer)
        else:
            printout.print_match(recording.start, messages)
