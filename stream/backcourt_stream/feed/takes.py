"""What an operator has put on air. It is stored, so that every replica and a restart agree."""

from typing import Literal

from msgspec import Struct

Graphic = Literal["tactic", "network", "counts", "forecast"]
ALONG_THE_BOTTOM: set[Graphic] = {"tactic", "network", "counts"}
"""These would cover each other, so taking one takes the others off. A forecast is at the top."""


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
    as_of: float = 0
    """When the match's latest message had been written. What pulls a shot later ends its take."""

    def replaces(self, earlier: Graphic) -> bool:
        """Whether this take ends the earlier one of a graphic."""
        graphic = self.take.graphic
        return earlier == graphic or (self.take.on and {earlier, graphic} <= ALONG_THE_BOTTOM)
