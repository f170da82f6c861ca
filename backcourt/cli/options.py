"""Options that several commands share."""

import functools
import inspect
from annotationlib import Format
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from backcourt_models.errors import InputError

if TYPE_CHECKING:
    from backcourt_stream.library.search import Filters

Command = Callable[..., None]
DAYS = ["%Y-%m-%d", "%d.%m.%Y"]


def option(name: str, meaning: str, **settings: Any) -> Any:
    """Declare `--name`, which the environment can also set as BACKCOURT_NAME."""
    variable = "BACKCOURT_" + name.partition("/")[0].upper().replace("-", "_")
    return typer.Option(f"--{name}", help=meaning, envvar=variable, show_envvar=False, **settings)


Match = Annotated[
    Path, typer.Argument(help="A positions file, or a folder with positions, events and a line-up.")
]
Matches = Annotated[
    list[Path], typer.Argument(help="Positions files, or folders of one match each.")
]
MatchesOrLibrary = Annotated[
    list[Path] | None,
    typer.Argument(help="Positions files, or folders of one match each. Default: the library."),
]
Data = Annotated[
    Path | None,
    option("data", "The data folder, which keeps every match. Default: in your state folder."),
]
Model = Annotated[Path | None, option("model", "A model file. Without one, every move is noise.")]
ModelOrLibrary = Annotated[
    Path | None, option("model", "A model file. Default: the library's, if any.")
]
Json = Annotated[bool, option("json", "Print data, and only data.")]
Port = Annotated[int, option("port", "The port to serve on; 0 picks a free one.", min=0, max=65535)]

Reading = dict[str, Any]
"""Keyword arguments for `read_matches`."""


def _reading_options(
    events: Annotated[
        Path | None, option("events", "The scout's events, if not in the folder.")
    ] = None,
    lineup: Annotated[Path | None, option("lineup", "The line-up, if not in the folder.")] = None,
    sport: Annotated[str | None, option("sport", "handball (by default) or basketball.")] = None,
    origin: Annotated[
        Literal["corner", "centre"] | None,
        option("origin", "Where x and y count from, if not clear."),
    ] = None,
    y_axis: Annotated[
        Literal["up", "down"], option("y-axis", "Which way y points, seen from above.")
    ] = "up",
    units: Annotated[Literal["m", "ft", "cm", "mm"], option("units", "The unit of x and y.")] = "m",
    swap_axes: Annotated[bool, option("swap-axes", "The file's y runs along the court.")] = False,
    encoding: Annotated[
        str, option("encoding", "Of CSV files, such as windows-1252; FILE=NAME for one file only.")
    ] = "utf-8",
) -> Reading:
    return {name: value for name, value in locals().items() if (name, value) != ("sport", None)}


def _parameters(function: Callable[..., object]) -> dict[str, inspect.Parameter]:
    """A function's parameters, without importing the types that only its annotations name."""
    return dict(inspect.signature(function, annotation_format=Format.FORWARDREF).parameters)


def shared_options(
    heading: str, name: str, build: Callable[..., object]
) -> Callable[[Command], Command]:
    """Make a decorator that adds the parameters of `build` to a command's options.

    The command gets what `build` returns as its parameter `name`. `--help` lists the options under
    `heading`.
    """
    shared = _parameters(build)
    for parameter in shared.values():
        parameter.annotation.__metadata__[0].rich_help_panel = heading

    def add_options(command: Command) -> Command:
        @functools.wraps(command)
        def gathered(**arguments: object) -> None:
            built = build(**{key: arguments.pop(key) for key in shared})
            command(**arguments, **{name: built})

        own = _parameters(command)
        parameters = [
            p.replace(kind=p.KEYWORD_ONLY) for k, p in (own | shared).items() if k != name
        ]
        vars(gathered)["__signature__"] = inspect.Signature(parameters)
        gathered.__annotations__ = {p.name: p.annotation for p in parameters}
        return gathered

    return add_options


reads_matches = shared_options("Reading files", "reading", _reading_options)
"""For a command with the parameter `reading: Reading`."""


def _filter(name: str, meaning: str, **settings: Any) -> Any:
    """Declare `--name` without a variable, since one meant for `ingest` would hide matches."""
    return typer.Option(f"--{name}", help=meaning, **settings)


def _filter_options(
    match: Annotated[str | None, _filter("match", "Only the match with this id.")] = None,
    team: Annotated[str | None, option("team", "Only this team.")] = None,
    opponent: Annotated[str | None, _filter("opponent", "Only against this team.")] = None,
    since: Annotated[datetime | None, _filter("since", "From this day on.", formats=DAYS)] = None,
    until: Annotated[datetime | None, _filter("until", "Up to this day.", formats=DAYS)] = None,
    last: Annotated[
        int | None, _filter("last", "Only so many of the latest matches.", min=1)
    ] = None,
    play: Annotated[str | None, _filter("play", "Attacks with this play.")] = None,
    player: Annotated[
        str | None, _filter("player", "Attacks in which he shot or carried a play.")
    ] = None,
    situation: Annotated[str | None, _filter("situation", "Such as 7v6 or short-handed.")] = None,
    formation: Annotated[str | None, _filter("formation", "The defence's, such as 5:1.")] = None,
    score: Annotated[
        str | None, _filter("score", "leading, level, trailing, close, or such as 12:10.")
    ] = None,
    ended: Annotated[
        str | None, _filter("ended", "goal, saved, blocked, wide, turnover or interrupted.")
    ] = None,
    playlist: Annotated[str | None, _filter("playlist", "The attacks of this playlist.")] = None,
) -> Filters:
    given: dict[str, Any] = dict(
        locals(), since=since and since.date(), until=until and until.date()
    )
    from backcourt_stream.library.search import Filters

    return Filters(**given)


takes_filters = shared_options("Choosing from the library", "filters", _filter_options)
"""For a command with the parameter `filters: Filters`."""


def refuse_filters(filters: Filters, *allowed: str) -> None:
    """Raise InputError for any other filter. Files are not filtered, and none may be ignored."""
    for name in filters.__struct_fields__:
        if getattr(filters, name) is not None and name not in allowed:
            raise InputError(
                f"--{name} chooses from the library: `add` the matches, and leave them out here"
            )
