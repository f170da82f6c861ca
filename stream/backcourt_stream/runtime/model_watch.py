"""Notices when the model file is replaced."""

import asyncio
import logging
from collections.abc import AsyncIterator
from pathlib import Path

from backcourt_models.errors import InputError, ModelError
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.model_file import load_model, save_model
from backcourt_stream.analyzer import warm_up
from backcourt_stream.runtime.metrics import RecordMetrics

POLL_S = 0.5

log = logging.getLogger(__name__)


def warmed_up(model: TacticModel) -> TacticModel:
    """Compile the kernels and hash the model, so that play need not wait. Call it in a thread."""
    warm_up(model)
    assert model.hash and model.names is not None
    return model


class ModelWatch:
    """Reads and writes a model file, and remembers which version of it was seen last."""

    def __init__(self, path: Path, metrics: RecordMetrics) -> None:
        self.path = path
        self._metrics = metrics
        self._seen: tuple[int, int, int] | None = None
        self._lock = asyncio.Lock()  # or one edit, read back late, would undo the next

    async def read(self, *, needed: bool) -> TacticModel | None:
        """Read the file. A bad one raises ModelError if it is `needed`, and else gives None."""
        self._seen = self._version()
        try:
            return await asyncio.to_thread(lambda: warmed_up(load_model(self.path)))
        except ModelError as error:
            if needed or self._seen is None:
                raise
            self._metrics.rejected_models.inc()
            log.warning("%s; the model in use stays", error)
            return None

    async def replacements(self) -> AsyncIterator[TacticModel]:
        """Yield each good model that takes the file's place."""
        while True:
            await asyncio.sleep(POLL_S)
            async with self._lock:
                if self._version() in (None, self._seen):
                    continue
                try:
                    model = await self.read(needed=False)
                except ModelError:
                    continue  # it has gone since, and the next one will be seen
                if model:
                    yield model

    async def write(self, model: TacticModel) -> None:
        """Save an edit. Raises InputError if that would lose a model that has yet to be used."""
        if not self._lock.locked():
            async with self._lock:
                if self._version() in (None, self._seen):
                    await asyncio.to_thread(save_model, model, self.path)
                    self._seen = self._version()
                    return
        raise InputError("the model has just been replaced: try again")

    def _version(self) -> tuple[int, int, int] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns
