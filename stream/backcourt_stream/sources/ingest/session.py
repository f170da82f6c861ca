"""One run of `ingest`: it follows, journals and sends until the match is over."""

import asyncio
import hashlib
import logging
import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from backcourt_models.errors import InputError
from backcourt_models.sport import sport_named
from backcourt_stream.kafka.topics import DEFAULT_SETTINGS, KafkaSettings
from backcourt_stream.library.location import state_folder
from backcourt_stream.runtime.lifetime import first_of, until_signalled
from backcourt_stream.sources.ingest.delivery import Delivery
from backcourt_stream.sources.ingest.export import Export
from backcourt_stream.sources.ingest.follower import Follower, OtherMatchError
from backcourt_stream.sources.ingest.journal import Journal
from backcourt_stream.sources.options import ReadOptions
from backcourt_stream.sources.sender import sending

POLL_S = 0.005
"""A tenth of a frame."""
KEEP_S = 7 * 24 * 3600
"""Journals that have not been touched for this long are removed."""

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Ingest:
    """What to follow, and where to send it. docs/ingest.md explains each field's option."""

    source: Path | None
    """A positions file or a match's folder, or None for standard input."""
    to: str
    reading: ReadOptions
    state: Path | None = None
    end_after_s: float
    match: str | None = None
    teams: Sequence[str] = ()
    afresh: bool = False
    token: str | None = None
    kafka: KafkaSettings = DEFAULT_SETTINGS

    def run(self) -> bool:
        """Return True once the match has ended, or False if a signal stops us before."""
        logging.getLogger(__package__).setLevel(logging.INFO)
        sport_named(self.reading.get("sport", "handball"))
        if self.source and self.source.is_fifo():
            raise InputError(f"{self.source} is a pipe: give - and send it to standard input")
        if len(set(self.teams)) > 2:
            raise InputError("a match has two teams: give --team twice at most")
        return until_signalled(self._run())

    @property
    def _name(self) -> str:
        """The match's id, unless the export has a column for it."""
        if self.match or self.source is None:
            return self.match or "live"
        path = Path(os.path.abspath(self.source))  # noqa: PTH100  a link keeps its own name
        return path.stem if path.suffix[1:].isalpha() and not path.is_dir() else path.name

    async def _run(self) -> None:
        name = self._name
        key = hashlib.sha256(repr((self.to, self.kafka.prefix, name)).encode()).hexdigest()[:16]
        state = self.state or state_folder("ingest")
        copy = state / f"ingest-{key}.stdin"
        with closing(Journal(copy.with_suffix(".journal"))) as journal:
            _remove_old_journals(state, but=key)
            if self.afresh or journal.over:
                copy.unlink(missing_ok=True)
            if self.afresh:
                journal.clear(name)
            more = _copy_standard_input(copy) if self.source is None else None
            try:
                await self._follow(journal, copy, name, more)
            except OtherMatchError:
                if not journal.over:
                    raise
                log.info("this is a new match, and takes the place of the last one of its id")
                journal.clear(name)
                await self._follow(journal, copy, name, more)
            copy.unlink(missing_ok=True)

    async def _follow(
        self, journal: Journal, copy: Path, name: str, more: Callable[[], bool] | None
    ) -> None:
        delivery = Delivery(journal, partial(sending, self.to, token=self.token, kafka=self.kafka))

        async def follow(follower: Follower) -> None:
            while True:
                busy = follower.step()
                delivery.wake()
                idle_s = follower.idle_s
                if not busy and (
                    not more() if more else idle_s is not None and idle_s >= self.end_after_s
                ):
                    break
                await asyncio.sleep(0 if busy else POLL_S)
            follower.finish()
            await delivery.delivered()

        label = str(self.source or "standard input")
        with closing(Export(self.source or copy, label, self.match, self.reading)) as export:
            follower = Follower(export, journal, name, self.teams, self.reading)
            await first_of(delivery.run(), follow(follower))


def _copy_standard_input(copy: Path) -> Callable[[], bool]:
    """Append it to a file, which outlives us and never blocks the writer.

    Returns a function that says whether more may come, and raises what the copying raised.
    """
    file = copy.open("ab", buffering=0)
    failure: list[OSError] = []

    def pump() -> None:
        try:
            with file:
                while piece := os.read(0, 1 << 16):
                    file.write(piece)
        except OSError as error:
            failure.append(error)

    def more() -> bool:
        alive = thread.is_alive()
        if failure:
            raise failure[0]
        return alive

    thread = threading.Thread(target=pump, daemon=True)
    thread.start()
    return more


def _remove_old_journals(state: Path, *, but: str) -> None:
    for path in state.glob(f"ingest-{'[0-9a-f]' * 16}.*"):
        with suppress(OSError):  # Another process may have removed it, or have it open.
            if but not in path.name and time.time() - path.stat().st_mtime > KEEP_S:
                path.unlink()
