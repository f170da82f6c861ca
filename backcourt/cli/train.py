"""`train`: from recorded matches to a model file."""

from pathlib import Path
from typing import Annotated

import typer

from backcourt.cli import options
from backcourt.cli.options import option

commands = typer.Typer()


@commands.command()
@options.reads_matches
def train(
    matches: options.Matches,
    out: Annotated[Path, option("out", "The model file to write.")],
    reading: options.Reading,
    method: Annotated[str, option("method", "paper: the method as published.")] = "paper",
    json: options.Json = False,
) -> None:
    """Find the tactics in recorded matches, and write them as one model file."""
    from rich.console import Console

    from backcourt_models.model_file import check_writable, save_model
    from backcourt_models.sport import sport_named
    from backcourt_offline import training
    from backcourt_offline.training.matches import read_moves
    from backcourt_offline.training.progress import progress_on_stderr
    from backcourt_offline.training.summary import comparison, summary

    played = sport_named(reading["sport"])
    training.check_method(method)
    check_writable(out)
    with progress_on_stderr() as progress:
        moves = read_moves(matches, progress, **reading)
        model = training.train(moves, sport=played, method=method, progress=progress)
    save_model(model, out)

    console = Console(markup=False, highlight=False, emoji=False)
    if json:
        console.print_json(data=summary(model), indent=None, highlight=False)
        return
    for part in comparison(model):
        console.print(part)
    origin = ", trained on simulated play" if model.simulated else ""
    console.print(f"Wrote {out} (model {model.hash}{origin}).", soft_wrap=True)
