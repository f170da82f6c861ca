"""The endpoints behind the pages, each with the scope that it needs."""

import asyncio
import time
from typing import Annotated

from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.routing import BaseRoute

from backcourt_models.errors import InputError
from backcourt_models.messages import Side
from backcourt_models.model import TacticModel
from backcourt_models.move_codec import unpack_move
from backcourt_stream.access import BENCH, BROADCAST, WRITE, Access
from backcourt_stream.desk import Desk, vmix
from backcourt_stream.desk.answers import body, endpoint, query
from backcourt_stream.desk.book import book_of, clip_of
from backcourt_stream.desk.editing import Edit, edited, entry_of
from backcourt_stream.desk.fixtures import Fixtures
from backcourt_stream.desk.joining import Guest, invite
from backcourt_stream.desk.library import Archive, Library
from backcourt_stream.desk.studio import Channel, Studio
from backcourt_stream.feed.hub import Hub
from backcourt_stream.feed.takes import Take

PAGE = 12
"""Moves in one answer: as many as a screen can play at once."""


class _Page(Struct):
    skip: Annotated[int, Meta(ge=0)] = 0


class _Place(Struct):
    match: str
    t_ms: int
    side: Side = "offence"


def desk_routes(hub: Hub, desk: Desk, access: Access, archive: Archive) -> list[BaseRoute]:
    """Return the routes under `/api`."""
    fixtures = Fixtures(hub)

    async def matches(_: Request) -> object:
        return fixtures.listed()

    async def scopes(request: Request) -> object:
        return request.auth.scopes

    async def join(request: Request) -> object:
        return invite(query(request, Guest), request, access)

    return [
        endpoint("GET", "scopes", BROADCAST, scopes),
        endpoint("GET", "matches", BROADCAST, matches),
        endpoint("GET", "invitation", BROADCAST, join),
        *_playbook_routes(desk, Library(hub, archive)),
        *_broadcast_routes(desk, Studio(hub)),
    ]


def _playbook_routes(desk: Desk, library: Library) -> list[BaseRoute]:
    editing = asyncio.Lock()  # or the second of two quick edits would undo the first

    async def active() -> TacticModel:
        if model := await desk.model():
            return model
        raise InputError("no model is loaded")

    async def book(request: Request) -> object:
        model = await desk.model()
        if model is None or model.hash == request.query_params.get("unless"):
            return None
        return await asyncio.to_thread(book_of, model)

    async def edit(request: Request) -> object:
        change = await body(request, Edit)
        async with editing:
            model = await asyncio.to_thread(
                edited, await active(), request.path_params["id"], change
            )
            await desk.publish(model)
        return await asyncio.to_thread(book_of, model)

    async def members(request: Request) -> object:
        model, skip = await active(), query(request, _Page).skip
        side, entry = await asyncio.to_thread(entry_of, model, request.path_params["id"])
        moves = [unpack_move(model.moves[member]) for member in entry.members[skip:][:PAGE]]
        return await asyncio.to_thread(lambda: [clip_of(move, model, side) for move in moves])

    async def training_move(request: Request) -> object:
        model, place = await active(), query(request, _Place)
        for move in model.moves:
            if move.t_ms == place.t_ms and move.match == place.match:
                return clip_of(unpack_move(move), model, place.side)
        raise InputError("the model in use was not trained on that move")

    async def similar(request: Request) -> object:
        place = query(request, _Place)
        return await library.similar(await active(), place.side, (place.match, place.t_ms), PAGE)

    return [
        endpoint("GET", "playbook", BENCH, book),
        endpoint("POST", "playbook/{id}", WRITE, edit),
        endpoint("GET", "playbook/{id}/members", BENCH, members),
        endpoint("GET", "move", BENCH, training_move),
        endpoint("GET", "similar", BENCH, similar),
    ]


def _broadcast_routes(desk: Desk, studio: Studio) -> list[BaseRoute]:
    async def air(request: Request) -> object:
        return studio.air(query(request, Channel), time.time())

    async def flat(request: Request) -> object:
        channel = query(request, Channel)
        return vmix.rows(
            studio.air(channel, time.time()), channel.graphic, 1 if channel.team else 2
        )

    async def rundown(request: Request) -> object:
        return studio.rundown(query(request, Channel), time.time())

    async def take(request: Request) -> object:
        await desk.air(studio.checked(await body(request, Take)))
        return None

    return [
        endpoint("GET", "air", BROADCAST, air),
        endpoint("GET", "vmix", BROADCAST, flat),
        endpoint("GET", "rundown", BROADCAST, rundown),
        endpoint("POST", "takes", BROADCAST, take),
    ]
