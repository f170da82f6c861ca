"""The endpoints of the Matches and review pages. A broadcast token is allowed none of them."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from anyio import CapacityLimiter, to_process, to_thread
from msgspec import Struct
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute

from backcourt_models.errors import InputError
from backcourt_stream.api import review_view as view
from backcourt_stream.api.access import BENCH, WRITE
from backcourt_stream.api.responses import body, endpoint, query, route
from backcourt_stream.library import video
from backcourt_stream.library.library import Library
from backcourt_stream.library.search import Filters

if TYPE_CHECKING:  # the processes that read the library start much sooner without numba
    from backcourt_stream.runtime.reanalysis import Reanalysis

WORKERS = 2
"""Processes that read the library, so that a search does not hold up a match that is playing."""


class _Named(Struct):
    match: str


class _Mark(Struct, forbid_unknown_fields=True):
    match: str
    t_ms: int
    video_ms: int


class _Playlist(Struct, forbid_unknown_fields=True):
    name: str
    filters: Filters | None
    """What to save under the name. None deletes the playlist."""
    like: str | None = None


def review_routes(data: Path | None, reanalysis: Reanalysis | None) -> list[BaseRoute]:
    """Return the routes under `/api/library`, for a server with this data folder or with none."""
    workers = CapacityLimiter(WORKERS)

    def library() -> Library:
        if data is None:
            raise InputError("this server keeps no library")
        return Library(data.absolute())

    async def call(work: Callable[..., object], *arguments: Any) -> msgspec.Raw:
        """Work in another process. A thread would keep live messages waiting for Python's lock."""
        answer = await to_process.run_sync(_as_json, work, library(), *arguments, limiter=workers)
        return msgspec.Raw(answer)

    async def matches(_: Request) -> object:
        return await call(view.match_rows)

    async def backlog(_: Request) -> object:
        left = reanalysis and await reanalysis.backlog()
        return {"behind": len(left.behind) if left else 0, "apart": len(left.apart) if left else 0}

    async def choices(request: Request) -> object:
        return await call(view.choices, query(request, Filters, ignoring=["token"]))

    async def attacks(request: Request) -> object:
        filters = query(request, Filters, ignoring=["token", *view.Paging.__struct_fields__])
        return await call(view.page_of, filters, query(request, view.Paging))

    async def review(request: Request) -> object:
        return await call(view.review_of, query(request, _Named).match)

    async def frames(request: Request) -> object:
        return await call(view.frames_in, query(request, view.Span))

    async def mark(request: Request) -> object:
        asked = await body(request, _Mark)
        return await call(video.mark, asked.match, asked.t_ms, asked.video_ms)

    async def playlist(request: Request) -> object:
        asked = await body(request, _Playlist)
        if asked.filters is None:
            return await call(view.delete_playlist, asked.name)
        return await call(view.save_playlist, asked.name, asked.filters, asked.like)

    async def film(request: Request) -> Response:
        found = await to_thread.run_sync(video.video_of, library(), query(request, _Named).match)
        # A player finds the container from the content. The type keeps it from being a page.
        headers = {"Cache-Control": "private, no-cache", "X-Content-Type-Options": "nosniff"}
        return FileResponse(found.path, media_type="video/mp4", headers=headers)

    return [
        endpoint("GET", "library/matches", BENCH, matches),
        endpoint("GET", "library/backlog", BENCH, backlog),
        endpoint("GET", "library/choices", BENCH, choices),
        endpoint("GET", "library/attacks", BENCH, attacks),
        endpoint("GET", "library/review", BENCH, review),
        endpoint("GET", "library/frames", BENCH, frames),
        endpoint("POST", "library/marks", WRITE, mark),
        endpoint("POST", "library/playlists", WRITE, playlist),
        route("GET", "/api/library/video", BENCH, film),
    ]


def _as_json(work: Callable[..., object], *arguments: Any) -> bytes:
    return msgspec.json.encode(work(*arguments))
