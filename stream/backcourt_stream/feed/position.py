"""How far a client has got, in a form that every replica of the feed understands."""

import re
from dataclasses import dataclass

_TEXT = re.compile(r"(\w{1,32})((?:\.\d{1,6}-\d{1,19}){0,4096})", re.ASCII)


@dataclass
class Position:
    """The number of the last message that a client has from each partition of the output."""

    epoch: str
    """Names the topic or the data folder in which the numbers hold."""
    numbers: dict[int, int]

    @classmethod
    def read(cls, text: str) -> Position | None:
        if not (found := _TEXT.fullmatch(text)):
            return None
        pairs = (pair.split("-") for pair in found[2].split(".")[1:])
        return cls(found[1], {int(partition): int(number) for partition, number in pairs})

    def __str__(self) -> str:
        return self.epoch + "".join(f".{p}-{number}" for p, number in sorted(self.numbers.items()))

    def of(self, partition: int) -> int:
        return self.numbers.get(partition, -1)

    def stamp(self, json: str) -> str:
        """Add the field `position` to a JSON object."""
        return f'{json[:-1]},"position":"{self}"}}'
