"""What an operator has put on air. It is stored, so that every replica and a restart agree."""

from typing import Literal

from msgspec import Struct

Graphic = Literal["tactic", "network", "counts", "forecast"]


class Take(Struct, frozen=True, forbid_unknown_fields=True):
    """An operator's command to put a graphic on air, or to take it off."""

    match: str
    graphic: Graphic
    on: bool = True
    shot: str | None = None


class Taken(Struct, frozen=True, tag="taken"):
    """A take as it is stored. It lapses when its match is played again, in a new run."""

    take: Take
    run: str
