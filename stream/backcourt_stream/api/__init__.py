"""The HTTP endpoints behind the pages, which are the same for `serve` and for `feed` over Kafka."""

from typing import TYPE_CHECKING, Protocol

from backcourt_models.records import Correction
from backcourt_stream.feed.takes import Taken

if TYPE_CHECKING:  # the processes that read the library start much sooner without numba
    from backcourt_models.tactics.model import TacticModel


class Backend(Protocol):
    """Where the endpoints store what people change: the embedded server, or Kafka's topics.

    Each method may raise a BackcourtError, whose message can be shown to the user.
    """

    async def correct(self, correction: Correction) -> None:
        """Store a correction that names its shot in full. The feed then revises that shot.

        `serve` raises RecordError for one that is of no use. Over Kafka it becomes a dead letter.
        """

    async def air(self, taken: Taken) -> None:
        """Store an operator's take. Every replica of the feed then has it."""

    async def model(self) -> TacticModel | None:
        """Return the active model."""

    async def publish(self, model: TacticModel) -> None:
        """Store a model, and make it the active one for every match."""
