"""Features and values as they are typed on a command line."""

import re
from collections.abc import Sequence

from backcourt_models.errors import InputError
from backcourt_offline.assessment.profiles.athletes import Athletes
from backcourt_stream.sources.tables.cells import EITHER_WAY

PAIR = re.compile(
    r"(=?[^=]+)=\s*([-+]?(?:\d+[.,]\d+|\d+\.?|\.\d+)(?:[eE][-+]?\d+)?)\s*(?:[,;]\s*|$)"
)


def parse_names(options: Sequence[str], athletes: Athletes | None = None) -> list[str]:
    """Split `a,b` into names, unless the comma is part of a feature's own name."""
    whole = athletes.features if athletes else ()
    parts = (part for text in options for part in ([text] if text in whole else text.split(",")))
    return [part.strip() for part in parts if part.strip()]


def parse_values(options: Sequence[str]) -> dict[str, float]:
    """Read `points=12.5,assists=4`. Raises InputError for anything else."""
    values = {}
    for text in options:
        if PAIR.sub("", text):
            raise InputError(f"--assign takes FEATURE=NUMBER, not {text!r}")
        for feature, cell in PAIR.findall(text):
            if "," in cell and re.match(EITHER_WAY, cell):
                raise InputError(f"--assign: {cell} may be decimals or thousands: write no comma")
            values[feature.strip()] = float(cell.replace(",", "."))
    return values
