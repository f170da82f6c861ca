"""`evaluate`: how well detection and recognition do on held-out matches."""

from pathlib import Path
from typing import Annotated

import typer

from backcourt.cli import options
from backcourt.cli.options import option

commands = typer.Typer()


@commands.command()
@options.reads_matches
def evaluate(
    matches: options.Matches,
    reading: options.Reading,
    model: Annotated[
        Path | None, option("model", "The model to score. Without one, half of the matches train.")
    ] = None,
    labels: Annotated[
        Path | None, option("labels", "Labelled clips, if not a labels.csv beside the positions.")
    ] = None,
    splits: Annotated[int, option("splits", "Random halves to average over.", min=1, max=100)] = 3,
    json: options.Json = False,
) -> None:
    """Score detection and recognition on held-out matches, default method beside paper."""
    import msgspec

    from backcourt_models.model_file import load_model
    from backcourt_offline.evaluation import held_out
    from backcourt_offline.evaluation.printout import print_evaluation
    from backcourt_offline.training.progress import progress_on_stderr

    tactics = load_model(model) if model else None
    with progress_on_stderr() as progress:
        evaluation = held_out.evaluate(
            matches, tactics, labels=labels, splits=splits, progress=progress, **reading
        )
    if json:
        typer.echo(msgspec.json.encode(evaluation))
    else:
        print_evaluation(evaluation)
