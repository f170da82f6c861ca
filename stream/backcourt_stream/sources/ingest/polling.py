"""Keeps a file up to date with a vendor's events, so that they are read as any scout's file is."""

import asyncio
import logging
import time
from pathlib import Path

import aiohttp
import msgspec

from backcourt_models.errors import InputError, TransportError
from backcourt_stream.sources.events.vendor_api import LOOPBACK, RefusedError, VendorApi

LONGEST_BACKOFF_S = 30.0
"""The wait after a failure doubles up to this, so events are back soon after an outage ends."""

log = logging.getLogger(__name__)


class Polling:
    """A failed request changes nothing: the file keeps the last whole answer."""

    def __init__(self, api: VendorApi, path: Path) -> None:
        self.path: Path | None = None
        """The file, once there has been an answer."""
        self.fault: TransportError | None = None
        """Why the latest request failed, if it did."""
        self._api, self._file = api, path
        self._saved, self._count = b"", 0
        self._tried_s: float | None = None
        self._tried = asyncio.Condition()

    async def run(self) -> None:
        """Poll until cancelled. Raises InputError if the first request shows a wrong key."""
        backoff_s = 0.0
        async with aiohttp.ClientSession(trust_env=self._api.host not in LOOPBACK) as http:
            while True:
                try:
                    await self._poll(http)
                except TransportError as error:
                    if isinstance(error, RefusedError) and self._tried_s is None:
                        raise InputError(str(error)) from None
                    log.warning("%s; trying again, and the positions go on meanwhile", error)
                    self.fault = error
                    backoff_s = min(2 * (backoff_s or self._api.every_s), LONGEST_BACKOFF_S)
                else:
                    if self.fault:
                        log.info("%s answers again", self._api.name)
                    self.fault, backoff_s = None, 0
                async with self._tried:
                    self._tried_s = time.monotonic()
                    self._tried.notify_all()
                await asyncio.sleep(backoff_s)

    async def tried(self, since_s: float = 0) -> None:
        """Wait until a poll has succeeded or failed after a time on the monotonic clock."""
        async with self._tried:
            await self._tried.wait_for(lambda: (self._tried_s or 0) > since_s)

    async def _poll(self, http: aiohttp.ClientSession) -> None:
        document, count = await self._api.events(http)
        if self._count and not count:  # Believing it would delete every event.
            raise TransportError(f"{self._api.name} suddenly has no events")
        if (content := msgspec.json.encode(document) + b"\n") != self._saved:
            self._file.write_bytes(content)
        self.path, self._saved, self._count = self._file, content, count
