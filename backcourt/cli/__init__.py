"""The command line. Commands import their machinery when they run, which keeps `--help` quick."""

import gc
import sys
from typing import Annotated

import typer

from backcourt.cli import (
    analyze,
    demo,
    duels,
    evaluate,
    ingest,
    inspect,
    library,
    live,
    passes,
    profiles,
    review,
    simulate,
    teamwork,
    train,
    video,
)
from backcourt_models.errors import BackcourtError

YOUNG_OBJECTS = 20_000
"""Between garbage collections. At Python's 700, they take a quarter of the time of our imports."""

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
    library,
    video,
    review,
):
    app.add_typer(module.commands)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"backcourt {version('backcourt')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run a command, turning what the user can put right into one line and exit status 1."""
    gc.set_threshold(YOUNG_OBJECTS)
    try:
        app()
    except (BackcourtError, OSError) as error:
        sys.exit(f"backcourt: {error}")
    finally:
        gc.freeze()  # Python would spend 0.4 s on its way out, collecting what numba imported
