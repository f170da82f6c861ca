"""The reading options, which say what the files of a match cannot say for themselves."""

from os import PathLike
from pathlib import Path
from typing import Literal, TypedDict, cast

import polars as pl

from backcourt_models.arrays import Floats
from backcourt_models.errors import InputError
from backcourt_models.sport import sport_named
from backcourt_stream.sources.positions.court import METRES, ORIGINS, Origin, Units


class ReadOptions(TypedDict, total=False):
    """The reading options, as keywords."""

    events: Path | None
    """Takes the place of a folder's own, as does `lineup`."""
    lineup: Path | None
    sport: str
    """Handball by default."""
    origin: Origin | None
    """By default it is found from the positions."""
    y_axis: Literal["up", "down"]
    units: Units
    swap_axes: bool
    """Whether the file's y runs along the court."""
    encoding: str
    """The encoding of CSV files: a name such as `windows-1252`, or `FILE=NAME` for one file."""


def checked(options: ReadOptions) -> ReadOptions:
    """Return the options that are not None. Raises InputError for an unknown name or value."""
    if unknown := options.keys() - ReadOptions.__annotations__.keys():
        known = ", ".join(ReadOptions.__annotations__)
        raise InputError(f"unknown option {min(unknown)!r}: choose from {known}")
    for name, choices in ("origin", ORIGINS), ("y_axis", ("up", "down")), ("units", tuple(METRES)):
        if options.get(name) not in (None, *choices):
            raise InputError(f"{name} is {options.get(name)!r}, not one of {', '.join(choices)}")
    for name in "events", "lineup":
        if not isinstance(options.get(name), str | PathLike | None):
            raise InputError(f"{name} is the path of one file")
    given = cast(ReadOptions, {name: value for name, value in options.items() if value is not None})
    sport_named(given.get("sport", "handball"))
    return given


def in_metres[Axis: (pl.Expr, Floats)](x: Axis, y: Axis, options: ReadOptions) -> tuple[Axis, Axis]:
    """Turn a file's x and y into metres along the court and across it."""
    along, across = (y, x) if options.get("swap_axes") else (x, y)
    scale = METRES[options.get("units", "m")]
    return along * scale, across * scale
