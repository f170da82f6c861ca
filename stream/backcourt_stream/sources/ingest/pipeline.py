"""The whole of `ingest`: it follows, journals and sends until the match is over."""

import asyncio
import hashlib
import logging
import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from backcourt_models.errors import InputError
from backcourt_models.sport import sport_named
from backcourt_stream.kafka.topics import DEFAULT_SETTINGS, KafkaSettings
from backcourt_stream.library.location import state_folder
from backcourt_stream.runtime.lifetime import first_of, until_signalled
from backcourt_stream.sources.events.vendor_api import VendorApi
from backcourt_stream.sources.ingest.delivery import Delivery
from backcourt_stream.sources.ingest.follower import Follower, OtherMatchError
from backcourt_stream.sources.ingest.journal import Journal
from backcourt_stream.sources.ingest.periods import is_break
from backcourt_stream.sources.ingest.polling import Polling
from backcourt_stream.sources.ingest.position_files import PositionFiles
from backcourt_stream.sources.options import ReadOptions
from backcourt_stream.sources.positions.tables import POSITIONS
from backcourt_stream.sources.sender import sending
from backcourt_stream.sources.tables.content import UTF8
from backcourt_stream.sources.tables.table import find_header

POLL_S = 0.005
"""A tenth of a frame."""
KEEP_S = 7 * 24 * 3600
"""Journals that have not been touched for this long are removed."""

Result = Literal["arrived", "unchecked", "ended before", "stopped"]
"""`unchecked` means that all was stored, but that the other end would not say what became of it."""

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Ingest:
    """What to follow, and where to send it. `ingest --help` explains each field's option."""

    source: Path | None
    """A positions file or a match's folder, or None for standard input."""
    to: str
    reading: ReadOptions
    state: Path | None = None
    end_after_s: float
    match: str | None = None
    teams: Sequence[str] = ()
    afresh: bool = False
    events_api: VendorApi | None = None
    token: str | None = field(default=None, repr=False)
    kafka: KafkaSettings = DEFAULT_SETTINGS

    def run(self) -> Result:
        """Follow the match to its end, or until a signal stops us.

        Raises InputError, having ended the match, if part of it is missing at the other end.
        """
        logging.getLogger(__package__).setLevel(logging.INFO)
        sport_named(self.reading.get("sport", "handball"))
        if self.source and self.source.is_fifo():
            raise InputError(f"{self.source} is a pipe: give - and send it to standard input")
        if len(set(self.teams)) > 2:
            raise InputError("a match has two teams: give --team twice at most")
        events = str(self.reading.get("events") or "")
        if events.lower().startswith(("http:", "https:")):
            raise InputError("--events takes a file: give an address as --events-url")
        if events and self.events_api:
            raise InputError("give either --events or --events-url")
        result: Result = "stopped"

        async def run() -> None:
            nonlocal result
            result = await self.follow()

        until_signalled(run())
        return result

    @property
    def _name(self) -> str:
        """The match's id, unless the export has a column for it."""
        if self.match or self.source is None:
            return self.match or "live"
        path = Path(os.path.abspath(self.source))  # noqa: PTH100  a link keeps its own name
        return path.stem if path.suffix[1:].isalpha() and not path.is_dir() else path.name

    async def follow(self) -> Result:
        """Do as `run` does, until cancelled."""
        name = self._name
        key = hashlib.sha256(repr((self.to, self.kafka.prefix, name)).encode()).hexdigest()[:16]
        state = self.state or state_folder("ingest")
        copy = state / f"ingest-{key}.stdin"
        with closing(Journal(copy.with_suffix(".journal"))) as journal:
            _remove_old_journals(state, but=key)
            if self.afresh or journal.closed:
                copy.unlink(missing_ok=True)
            elif journal.over and copy.exists():
                # The next match may come, or more rows of this one, which need their header.
                header = find_header(copy, POSITIONS, encoding=self.reading.get("encoding", UTF8))
                os.truncate(copy, header.offset if header else 0)
            if self.afresh:
                journal.clear(name)
            more = _copy_standard_input(copy) if self.source is None else None
            api = self.events_api
            polling = Polling(api, copy.with_suffix(".events.json")) if api else None
            pipeline = _Pipeline(self, journal, name, self.source or copy, more, polling)
            await first_of(pipeline.run(), *([polling.run()] if polling else []))
            copy.unlink(missing_ok=True)
            return pipeline.result()


@dataclass
class _Pipeline:
    options: Ingest
    journal: Journal
    name: str
    path: Path
    more: Callable[[], bool] | None
    """For standard input, whether more may come."""
    polling: Polling | None
    _records_before: int = 0
    """How many had arrived before this run, if the match had ended by then."""
    _events_fault: object = None

    async def run(self) -> None:
        self._records_before = self.journal.confirmed if self.journal.ended else 0
        if self.polling:  # A backlog of positions should meet its events.
            await self.polling.tried()
        try:
            await self._send_match()
        except OtherMatchError:
            if not self.journal.over:
                raise
            log.info("this is a new match, and takes the place of the last one of its id")
            self.journal.clear(self.name)
            self._records_before = 0
            await self._send_match()

    def result(self) -> Result:
        """Raise InputError unless all of the match was read, and was taken."""
        if len(self.journal) == self._records_before:
            return "ended before"
        notes, entries = self.journal.notes, self.journal.without_frames()
        missing = [
            f"the positions from {first_ms} to {last_ms} ms, since the file was replaced while "
            "`ingest` was down. If they were kept, put all files in a folder and use --afresh"
            for first_ms, last_ms in notes.unread_ms
            if not is_break(entries, first_ms, last_ms)
        ]
        missing += [f"events: {self._events_fault}"] * bool(self._events_fault)
        missing += [f"records that the server skipped: {notes.skipped}"] * bool(notes.skipped)
        if missing:
            raise InputError(f"the match has ended, but may lack {'; and '.join(missing)}")
        return "arrived" if notes.run else "unchecked"

    async def _send_match(self) -> None:
        options = self.options
        connect = partial(sending, options.to, token=options.token, kafka=options.kafka)
        delivery = Delivery(self.journal, connect)
        label = str(options.source or "standard input")
        with closing(PositionFiles(self.path, label, options.match, options.reading)) as positions:
            follower = Follower(positions, self.journal, self.name, options.teams, options.reading)

            async def follow() -> None:
                await self._follow(follower, positions, delivery)
                await delivery.delivered()

            if options.end_after_s or self.more:
                await first_of(delivery.run(), follow())
            else:  # A finished match is read first, since its end may change how it is played.
                await self._follow(follower, positions, delivery)
                await first_of(delivery.run(), delivery.delivered())

    async def _follow(
        self, follower: Follower, positions: PositionFiles, delivery: Delivery
    ) -> None:
        polling, end_after_s = self.polling, self.options.end_after_s
        while True:
            positions.events = (polling and polling.path) or positions.events
            busy = follower.step()
            delivery.wake()
            is_idle = (idle_s := follower.idle_s) is not None and idle_s >= end_after_s
            has_ended = (is_idle and end_after_s) or not self.more() if self.more else is_idle
            if has_ended and not busy:
                break
            await asyncio.sleep(0 if busy else POLL_S)
        if polling and (end_after_s or self.more):  # The last events come after the last rows.
            await polling.tried(since_s=time.monotonic() - (idle_s or 0))
            positions.events = polling.path or positions.events
        follower.finish()
        self._events_fault = (polling and polling.fault) or follower.fault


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
