"""What all messages share, and how one is taken back."""

from typing import Literal

from msgspec import Struct

Side = Literal["offence", "defence"]
Flank = Literal["left", "right"]
Situation = str
"""`fast break`, `seven-metre`, or attackers against defenders without keepers: `6v6`, `7v6`..."""


class BaseMessage(Struct, frozen=True, kw_only=True, tag_field="type"):
    id: str
    match: str
    t_ms: int
    revision: int = 0


class Retraction(BaseMessage, frozen=True, kw_only=True, tag="retraction"):
    """The message `of` no longer holds. A shot takes its recognitions with it."""

    of: str

    @classmethod
    def after(cls, message: BaseMessage, t_ms: int) -> Retraction:
        return cls(id=f"{message.id}:retraction", match=message.match, t_ms=t_ms, of=message.id)
