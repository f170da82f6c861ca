"""Starts and stops tasks and servers, and handles Ctrl-C and SIGTERM."""

import asyncio
import gc
import signal
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass

from backcourt_stream.runtime.logs import log_to_stderr


@dataclass(frozen=True)
class Service:
    """A server that is ready."""

    url: str
    """http://HOST:PORT"""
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


@asynccontextmanager
async def running(
    job: Awaitable[None], ready: asyncio.Event | None = None
) -> AsyncIterator[asyncio.Future[None]]:
    """Run a job while the context lasts, which begins once it is `ready` and raises if it fails."""
    work = asyncio.ensure_future(job)
    try:
        await (first_of(ready.wait(), asyncio.shield(work)) if ready else asyncio.sleep(0))
        yield work
    finally:
        work.cancel()
        await asyncio.wait([work])


def run_until_signalled(
    service: AbstractAsyncContextManager[Service], on_ready: Callable[[str], None]
) -> None:
    """Run a service until it fails, or stop it in good order on Ctrl-C or SIGTERM."""

    async def run() -> None:
        async with service as ready:
            gc.freeze()  # or each full collection walks every import, and stops play for 0.15 s
            on_ready(ready.url)
            await asyncio.shield(ready.work)

    until_signalled(run())


def until_signalled(job: Coroutine[object, None, None]) -> bool:
    """Run a program's one job. Return False if Ctrl-C or SIGTERM cancels it."""

    async def main() -> bool:
        task = asyncio.create_task(job)
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.cancel))
        with suppress(asyncio.CancelledError):
            await task
        return not task.cancelled()

    log_to_stderr()
    return asyncio.run(main())
