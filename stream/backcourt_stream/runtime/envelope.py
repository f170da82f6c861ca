"""A message on its way from an analyzer to clients."""

from typing import NamedTuple

import msgspec

from backcourt_models.messages import Frame, Message

UNANNOUNCED = ""
"""The run of a match that began without a start record. It never replaces another run."""

RUN_HEADER = "run"
SENT_HEADER = "sent"
"""The Kafka timestamp of the record that decided a message."""


class Envelope(NamedTuple):
    """A message with its JSON, which is written once however many clients there are."""

    message: Message
    json: str
    run: str
    """The name of its `AnalyzerRun`. A replay is a new run with the same message ids."""

    @classmethod
    def of(cls, message: Message, run: str) -> Envelope:
        return cls(message, msgspec.json.encode(message).decode(), run)

    @property
    def is_frame(self) -> bool:
        return isinstance(self.message, Frame)

    @property
    def public_json(self) -> str | None:
        """The message without the club's own name for a tactic, if it has one."""
        if getattr(self.message, "name", None) is None:
            return None
        public_name = getattr(self.message, "public_name", None)
        return msgspec.json.encode(msgspec.structs.replace(self.message, name=public_name)).decode()
