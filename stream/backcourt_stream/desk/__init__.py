"""What people at a page can do to the analysis, whether it runs in `serve` or behind Kafka."""

from typing import Protocol

from backcourt_models.model import TacticModel
from backcourt_models.records import Correction
from backcourt_stream.feed.takes import Taken


class Desk(Protocol):
    """Each method raises a BackcourtError whose message is fit to show."""

    async def correct(self, correction: Correction) -> None:
        """Store a correction among its match's records. The feed then revises the shot.

        `serve` raises RecordError for one that is of no use. Over Kafka it becomes a dead letter.
        """

    async def air(self, taken: Taken) -> None:
        """Store an operator's take. Every replica of the feed then has it."""

    async def model(self) -> TacticModel | None:
        """Return the active model."""

    async def publish(self, model: TacticModel) -> None:
        """Store a model, and make it the active one for every match."""
