"""`evaluate`: how well shots, plays and calls are found in held-out matches."""

from pathlib import Path
from typing import Annotated

import typer

from backcourt.cli import options
from backcourt.cli.options import option
from backcourt.cli.output import show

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
        Path | None,
        option("labels", "Labelled plays or clips, if no plays.csv or labels.csv is at hand."),
    ] = None,
    splits: Annotated[int, option("splits", "Random halves to average over.", min=1, max=100)] = 3,
    json: options.Json = False,
) -> None:
    """Score detection, plays and calls on held-out matches."""
    from backcourt_models.tactics.model_file import load_model
    from backcourt_offline.evaluation import held_out
    from backcourt_offline.evaluation.report import evaluation_report
    from backcourt_offline.training.progress import progress_on_stderr

    tactics = load_model(model) if model else None
    with progress_on_stderr() as progress:
        evaluation = held_out.evaluate(
            matches, tactics, labels=labels, splits=splits, progress=progress, **reading
        )
    show(evaluation_report(evaluation), json=evaluation if json else None)
