"""How long tasks and servers live."""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass

from backcourt_stream.logs import log_to_stderr


@dataclass(frozen=True)
class Service:
    """A server that is ready."""

    url: str
    """http://127.0.0.1:PORT"""
    work: asyncio.Future[None]
    """Done only if the service has failed, and then it holds the error."""


async def first_of(*awaitables: Awaitable[object]) -> None:
    """Wait until one is done, cancel the others, and raise what it raised."""
    tasks = [asyncio.ensure_future(awaitable) for awaitable in awaitables]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
    for task in done:
        task.result()


def run_until_signalled(
    service: AbstractAsyncContextManager[Service], on_ready: Callable[[str], None]
) -> None:
    """Run a service until it fails, or stop it in good order on Ctrl-C or SIGTERM."""

    async def run() -> None:
        async with service as running:
            on_ready(running.url)
            await asyncio.shield(running.work)

    async def main() -> None:
        task = asyncio.create_task(run())
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.cancel))
        with suppress(asyncio.CancelledError):
            await task

    log_to_stderr()
    asyncio.run(main())
