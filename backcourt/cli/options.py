"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer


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
Events = Annotated[Path | None, option("events", "The scout's events, if not in the folder.")]
Lineup = Annotated[Path | None, option("lineup", "The line-up, if not in the folder.")]
Model = Annotated[Path | None, option("model", "A model file. Without one, every move is noise.")]
Sport = Annotated[str, option("sport", "handball or basketball.")]
Json = Annotated[bool, option("json", "Print data, and only data.")]
Port = Annotated[int, option("port", "The port to serve on; 0 picks a free one.", min=0, max=65535)]

# How to read positions. Each goes to `read_matches` under its parameter's name.
Origin = Annotated[
    Literal["corner", "centre"] | None, option("origin", "Where x and y count from, if not clear.")
]
YAxis = Annotated[Literal["up", "down"], option("y-axis", "Which way y points, seen from above.")]
Units = Annotated[Literal["m", "ft", "cm", "mm"], option("units", "The unit of x and y.")]
SwapAxes = Annotated[bool, option("swap-axes", "The file's y runs along the court.")]
