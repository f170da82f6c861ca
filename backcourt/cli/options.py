"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

Command = Callable[..., None]


def option(name: str, meaning: str, **settings: Any) -> Any:
    """Declare `--name`, which the environment can also set as BACKCOURT_NAME."""
    variable = "BACKCOURT_" + name.upper().replace("-", "_")
    return typer.Option(f"--{name}", help=meaning, envvar=variable, **settings)


Match = Annotated[
    Path, typer.Argument(help="A positions file, or a folder with positions, events and a line-up.")
]
Matches = Annotated[
    list[Path], typer.Argument(help="Positions files, or folders of one match each.")
]
Model = Annotated[Path | None, option("model", "A model file. Without one, every move is noise.")]
Json = Annotated[bool, option("json", "Print data, and only data.")]
Port = Annotated[int, option("port", "The port to serve on; 0 picks a free one.", min=0, max=65535)]
Encoding = Annotated[
    str, option("encoding", "Of CSV files, such as windows-1252; FILE=NAME for one file only.")
]

Reading = dict[str, Any]
"""Keyword arguments for `read_matches`."""


def _reading_options(
    events: Annotated[
        Path | None, option("events", "The scout's events, if not in the folder.")
    ] = None,
    lineup: Annotated[Path | None, option("lineup", "The line-up, if not in the folder.")] = None,
    sport: Annotated[str, option("sport", "handball or basketball.")] = "handball",
    origin: Annotated[
        Literal["corner", "centre"] | None,
        option("origin", "Where x and y count from, if not clear."),
    ] = None,
    y_axis: Annotated[
        Literal["up", "down"], option("y-axis", "Which way y points, seen from above.")
    ] = "up",
    units: Annotated[Literal["m", "ft", "cm", "mm"], option("units", "The unit of x and y.")] = "m",
    swap_axes: Annotated[bool, option("swap-axes", "The file's y runs along the court.")] = False,
    encoding: Encoding = "utf-8",
) -> Reading:
    return locals()


def lending(name: str, build: Callable[..., object]) -> Callable[[Command], Command]:
    """Give a command the options of `build`, and what it makes of them as the parameter `name`."""
    shared = inspect.signature(build).parameters

    def lend(command: Command) -> Command:
        @functools.wraps(command)
        def gathered(**arguments: object) -> None:
            built = build(**{key: arguments.pop(key) for key in shared})
            command(**arguments, **{name: built})

        own = inspect.signature(command).parameters
        parameters = [
            p.replace(kind=p.KEYWORD_ONLY) for k, p in (own | shared).items() if k != name
        ]
        vars(gathered)["__signature__"] = inspect.Signature(parameters)
        gathered.__annotations__ = {p.name: p.annotation for p in parameters}
        return gathered

    return lend


reads_matches = lending("reading", _reading_options)
"""For a command with the parameter `reading: Reading`."""
