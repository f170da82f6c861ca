"""The endpoints behind the pages, each with the scope that it needs."""

import asyncio
import time
from contextlib import suppress
from typing import Annotated

from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.routing import BaseRoute

from backcourt_models.errors import InputError, TransportError
from backcourt_models.messages import Side
from backcourt_models.move_codec import unpack_move
from backcourt_models.tactics.model import TacticModel
from backcourt_stream.api import Backend, vmix
from backcourt_stream.api.access import BENCH, BROADCAST, WRITE, Access
from backcourt_stream.api.broadcast import Broadcast, Channel
from backcourt_stream.api.corrections import correction_routes
from backcourt_stream.api.earlier_matches import EarlierMatches
from backcourt_stream.api.editing import Edit, edited, entry_of
from backcourt_stream.api.joining import Guest, invite
from backcourt_stream.api.match_findings import findings_about
from backcourt_stream.api.match_list import MatchList
from backcourt_stream.api.match_statistics import Selection, attacks_in_span, figures_of
from backcourt_stream.api.move_search import MoveSearch
from backcourt_stream.api.playbook_view import PlaybookViews, clip_of, member_clip
from backcourt_stream.api.responses import body, endpoint, query
from backcourt_stream.api.teaching import teaching_routes
from backcourt_stream.api.teaching_view import MakeTrainer
from backcourt_stream.api.timeline import Timelines
from backcourt_stream.feed.hub import Hub
from backcourt_stream.feed.takes import Take
from backcourt_stream.library.library import Library

PAGE = 12
"""Moves in one answer: as many as a screen can play at once."""


class _Page(Struct):
    skip: Annotated[int, Meta(ge=0)] = 0


class _Place(Struct):
    match: str
    t_ms: int
    side: Side = "offence"


def api_routes(
    hub: Hub,
    backend: Backend,
    access: Access,
    library: Library | None = None,
    make_trainer: MakeTrainer | None = None,
) -> list[BaseRoute]:
    """Return the routes under `/api`."""
    match_list, timelines, views = MatchList(hub), Timelines(hub), PlaybookViews()
    earlier = EarlierMatches(library)
    editing = asyncio.Lock()  # or the second of two quick edits would undo the first

    async def matches(_: Request) -> object:
        return match_list.listed()

    async def scopes(request: Request) -> object:
        return request.auth.scopes

    async def join(request: Request) -> object:
        return invite(query(request, Guest), request, access)

    async def statistics(request: Request) -> object:
        selection, public = query(request, Selection), BENCH not in request.auth.scopes
        timeline = timelines.of(selection.match, public=public)
        if timeline is None:
            raise InputError(f"there is no match {selection.match[:80]!r} on the feed")
        playbook, state = None if public else views.latest, timeline.log.state
        used = state.model.hash if state and state.model else None
        if not public and used != (playbook.model if playbook else None):
            with suppress(TransportError):  # the match's own figures need no broker
                model = await backend.model()
                playbook = await views.of(model) if model else None
        if public or state is None or not selection.findings:
            return figures_of(timeline, selection, playbook, {})
        usual = await asyncio.to_thread(earlier.attacks, state, timeline.log.attacks(), views.names)
        figures = figures_of(timeline, selection, playbook, usual)
        figures.findings = await asyncio.to_thread(
            findings_about, selection.about, state, attacks_in_span(timeline, selection), usual
        )
        return figures

    return [
        endpoint("GET", "statistics", BROADCAST, statistics),
        endpoint("GET", "scopes", BROADCAST, scopes),
        endpoint("GET", "matches", BROADCAST, matches),
        endpoint("GET", "invitation", BROADCAST, join),
        *correction_routes(timelines, backend, library),
        *(
            teaching_routes(library, backend, make_trainer, editing)
            if library and make_trainer
            else ()
        ),
        *_playbook_routes(backend, views, MoveSearch(hub, library), editing),
        *_broadcast_routes(backend, Broadcast(hub)),
    ]


def _playbook_routes(
    backend: Backend, views: PlaybookViews, search: MoveSearch, editing: asyncio.Lock
) -> list[BaseRoute]:
    async def active() -> TacticModel:
        if model := await backend.model():
            return model
        raise InputError("no model is loaded")

    async def tactics(request: Request) -> object:
        model = await backend.model()
        if model is None or model.hash == request.query_params.get("unless"):
            return None
        return await views.of(model)

    async def edit(request: Request) -> object:
        change = await body(request, Edit)
        async with editing:
            model = await asyncio.to_thread(
                edited, await active(), request.path_params["id"], change
            )
            await backend.publish(model)
        return await views.of(model)

    async def members(request: Request) -> object:
        model, skip = await active(), query(request, _Page).skip
        side, entry = await asyncio.to_thread(entry_of, model, request.path_params["id"])
        some = entry.members[skip:][:PAGE]
        return await asyncio.to_thread(lambda: [member_clip(model, side, each) for each in some])

    async def training_move(request: Request) -> object:
        model, place = await active(), query(request, _Place)
        for move in model.moves:
            if move.t_ms == place.t_ms and move.match == place.match:
                return clip_of(unpack_move(move), model, place.side)
        raise InputError("the model in use was not trained on that move")

    async def similar(request: Request) -> object:
        place = query(request, _Place)
        return await search.similar(await active(), place.side, (place.match, place.t_ms), PAGE)

    return [
        endpoint("GET", "playbook", BENCH, tactics),
        endpoint("POST", "playbook/{id}", WRITE, edit),
        endpoint("GET", "playbook/{id}/members", BENCH, members),
        endpoint("GET", "move", BENCH, training_move),
        endpoint("GET", "similar", BENCH, similar),
    ]


def _broadcast_routes(backend: Backend, broadcast: Broadcast) -> list[BaseRoute]:
    async def air(request: Request) -> object:
        return broadcast.air(query(request, Channel), time.time())

    async def flat(request: Request) -> object:
        channel = query(request, Channel)
        return vmix.rows(
            broadcast.air(channel, time.time()), channel.graphic, 1 if channel.team else 2
        )

    async def rundown(request: Request) -> object:
        return broadcast.rundown(query(request, Channel), time.time())

    async def take(request: Request) -> object:
        await backend.air(broadcast.checked(await body(request, Take)))
        return None

    return [
        endpoint("GET", "air", BROADCAST, air),
        endpoint("GET", "vmix", BROADCAST, flat),
        endpoint("GET", "rundown", BROADCAST, rundown),
        endpoint("POST", "takes", BROADCAST, take),
    ]
