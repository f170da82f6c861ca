"""The command line. Commands import their machinery when they run, which keeps `--help` quick."""

import sys

import typer

from backcourt.cli import (
    analyze,
    demo,
    duels,
    evaluate,
    ingest,
    inspect,
    live,
    passes,
    profiles,
    review,
    simulate,
    teamwork,
    train,
)
from backcourt_models.errors import BackcourtError

app = typer.Typer(
    help="Real-time tactics analysis for team handball.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (
    demo,
    simulate,
    inspect,
    analyze,
    train,
    evaluate,
    live,
    ingest,
    passes,
    teamwork,
    duels,
    profiles,
    review,
):
    app.add_typer(module.commands)


def main() -> None:
    """Run a command, turning what the user can put right into one line and exit status 1."""
    try:
        app()
    except (BackcourtError, OSError) as error:
        sys.exit(f"backcourt: {error}")
