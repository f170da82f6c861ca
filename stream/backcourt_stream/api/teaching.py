"""The endpoints with which a coach marks stretches of the library's attacks as plays."""

import asyncio
from typing import Annotated

from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.routing import BaseRoute

from backcourt_models.tactics.continuation import Example
from backcourt_stream.api.access import BENCH, WRITE
from backcourt_stream.api.responses import body, endpoint
from backcourt_stream.library.examples import mark_example, marked_examples
from backcourt_stream.library.library import Library
from backcourt_stream.runtime.wire import MAX_INTEGER

_Time = Annotated[int, Meta(ge=-MAX_INTEGER, le=MAX_INTEGER)]


class _Marked(Struct, forbid_unknown_fields=True):
    match: str
    start_ms: _Time
    end_ms: _Time
    name: str


def teaching_routes(library: Library) -> list[BaseRoute]:
    """Return the routes that list the examples, and that add or delete one."""

    async def listed(_: Request) -> object:
        return await asyncio.to_thread(marked_examples, library)

    async def mark(request: Request) -> object:
        asked = await body(request, _Marked)
        example = Example(asked.match, asked.start_ms, asked.end_ms, asked.name)
        await asyncio.to_thread(mark_example, library, example)
        return await listed(request)

    return [
        endpoint("GET", "library/examples", BENCH, listed),
        endpoint("POST", "library/examples", WRITE, mark),
    ]
