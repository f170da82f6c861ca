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
from backcourt.cli.help import Command, Commands
from backcourt_models.errors import BackcourtError

YOUNG_OBJECTS = 20_000
"""New objects between two garbage collections. At Python's 700, imports take a third longer."""

JOBS = {
    "Try it out": (demo, simulate),
    "Read a recorded match": (inspect, analyze),
    "Keep the club's matches": (library, video),
    "Learn the plays": (train, evaluate),
    "Follow a match live": (live, ingest),
    "Report and export": (review,),
    "Assess players and teams": (passes, teamwork, duels, profiles),
}
"""The modules of commands, under the headings that `--help` gives them."""

app = typer.Typer(
    cls=Commands,
    help="Real-time tactics analysis for team handball.",
    epilog="`backcourt COMMAND --help` lists a command's options. The environment can set them "
    "too: BACKCOURT_TOPIC_PREFIX stands for --topic-prefix.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for job, modules in JOBS.items():
    for module in modules:
        for command in module.commands.registered_commands:
            command.cls, command.rich_help_panel = Command, job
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
