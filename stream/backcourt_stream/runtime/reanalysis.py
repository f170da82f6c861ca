"""Finds the plays that have been taught or trained in the library's earlier matches."""

import asyncio
import logging
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

from anyio import to_process

from backcourt_models.errors import InputError
from backcourt_models.match_log import MatchLog
from backcourt_models.tactics.model import TacticModel
from backcourt_stream.feed.hub import Hub
from backcourt_stream.library import models, results
from backcourt_stream.library.backlog import Backlog, backlog_of, stored_model
from backcourt_stream.library.fingerprint import Fingerprint
from backcourt_stream.library.keeping import Analysis, renew
from backcourt_stream.library.library import Library
from backcourt_stream.runtime.finished_matches import analyzed

LOOK_S = 1.0
"""How often it is checked whether the library has another model or another match."""
RETRY_S = 60.0
"""The wait after the library could not be read, or no process could be started."""
LOWEST_PRIORITY = 19

log = logging.getLogger(__name__)


class Reanalysis:
    """Works off the backlog in another process, one match at a time and the latest first."""

    def __init__(self, library: Library, hub: Hub) -> None:
        self._library, self._hub = library, hub
        self._backlog = Backlog(None, [], [])
        self._revision: object = None
        self._tried: set[tuple[str, str | None]] = set()
        self._looking = asyncio.Lock()

    async def backlog(self) -> Backlog:
        """Return what is left to do. Raises InputError if the library cannot be read.

        A match that is still behind after its analysis counts as apart, and is not tried again.
        """
        async with self._looking:
            if (revision := await asyncio.to_thread(self._look)) != self._revision:
                self._backlog = Backlog(None, [], [])
                if await asyncio.to_thread(self._has_other_models):  # or no process is needed
                    self._backlog = await to_process.run_sync(backlog_of, self._library)
                self._revision = revision
                self._tried &= {(id, self._backlog.model) for id in self._backlog.behind}
        model, behind, apart = self._backlog
        failed = [id for id in behind if (id, model) in self._tried]
        return Backlog(model, [id for id in behind if id not in failed], [*apart, *failed])

    def _look(self) -> object:
        with self._library.reading() as db:
            return results.revision(db)

    def _has_other_models(self) -> bool:
        with self._library.reading() as db:
            latest, matches = models.latest(db), results.matches(db)
        return bool(latest) and any(m.model != latest or m.model_changed for m in matches)

    async def follow(self) -> None:
        """Keep the matches up to date until cancelled. The next start goes on from there.

        It never raises, since that would stop the server in the middle of a live match.
        """
        while True:
            await asyncio.sleep(LOOK_S)
            try:
                while (backlog := await self.backlog()).behind:
                    await self._analyze(backlog.behind[0], backlog.model)
            except KeyboardInterrupt:  # Ctrl-C has reached the other process too
                await asyncio.sleep(RETRY_S)
            except Exception as error:
                log.error("the earlier matches cannot be analyzed again now: %r", error)
                await asyncio.sleep(RETRY_S)

    async def _analyze(self, match: str, model: str | None) -> None:
        is_live = any(each.ended_at is None for each in self._hub.state.histories.values())
        try:
            await to_process.run_sync(analyze_again, self._library, match, model, is_live)
        except Exception as error:
            log.error("match %r could not be analyzed again: %s", match, error)
        self._tried.add((match, model))
        self._revision = None


def analyze_again(library: Library, id: str, model: str | None, gives_way: bool = False) -> None:
    """Analyze a kept match with the library's own model, given by its hash. Raises InputError.

    If it `gives_way`, it gets only the processor time that nothing else wants. Its short write
    never does, since live messages wait for that.
    """

    def analysis() -> Analysis:
        if gives_way and sys.platform == "linux":  # elsewhere it would slow the process for good
            os.nice(LOWEST_PRIORITY)
        messages, archive = analyzed(library.recording(id), _model(library.folder, model))
        return Analysis(MatchLog(messages), archive)

    with library.reading() as db:
        if id not in results.ids(db) or models.latest(db) != model:
            return
        fingerprint = results.read(db, id, "fingerprint", Fingerprint)
    with ThreadPoolExecutor(1) as thread:
        renew(library, id, fingerprint, model, thread.submit(analysis).result())


@lru_cache(maxsize=1)
def _model(folder: Path, hash: str | None) -> TacticModel:
    with Library(folder).reading() as db:
        if model := stored_model(db, hash):
            return model
    raise InputError(f"the library has lost model {hash}")
