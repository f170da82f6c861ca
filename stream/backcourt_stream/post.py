"""A message on its way from an analyzer to clients."""

from typing import NamedTuple

import msgspec

from backcourt_models.messages import Message

UNANNOUNCED = ""
"""The run of a match that began without a start record. It never replaces another run."""


class Post(NamedTuple):
    """A message with its JSON, which is written once however many clients there are."""

    message: Message
    json: str
    run: str
    """Tells one playing of a match from the next, whose messages have the same ids."""

    @classmethod
    def of(cls, message: Message, run: str) -> "Post":
        return cls(message, msgspec.json.encode(message).decode(), run)
