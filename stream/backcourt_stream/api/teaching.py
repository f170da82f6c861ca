"""The endpoints with which an analyst teaches plays. Each mark changes the model in use at once."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

from anyio import CapacityLimiter, to_process
from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.routing import BaseRoute

from backcourt_models.errors import InputError
from backcourt_models.tactics.catalogue import NO_TACTICS
from backcourt_models.tactics.continuation import Example
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.naming import checked_name
from backcourt_models.tactics.play_update import KnownPlay, known_plays, with_update
from backcourt_models.tactics.spelling import is_automatic
from backcourt_stream.api import Backend
from backcourt_stream.api import teaching_view as view
from backcourt_stream.api.access import BENCH, WRITE
from backcourt_stream.api.responses import body, endpoint, query
from backcourt_stream.library import examples
from backcourt_stream.library.library import Library
from backcourt_stream.library.search import Filters
from backcourt_stream.runtime.wire import MAX_INTEGER

_Time = Annotated[int, Meta(ge=-MAX_INTEGER, le=MAX_INTEGER)]


class _Stretch(Struct):
    match: str
    start_ms: _Time
    end_ms: _Time


class _Mark(_Stretch, forbid_unknown_fields=True):
    name: str
    kind: Literal["example", "rejection"] | None = "example"
    """None takes back what was said."""


class _Play(Struct):
    name: str


class _Result(_Play, forbid_unknown_fields=True):
    filters: Filters | None = None
    """A search whose result is saved as the play. Without one, the play is only taught again."""
    like: str | None = None


class _Taught(Struct):
    name: str
    known_as: str | None
    """The automatic name that the play had until now, if training had found it already."""


class _Teaching:
    """Keeps marks, and brings the model in use up to date with them."""

    def __init__(
        self,
        library: Library,
        backend: Backend,
        make_trainer: view.MakeTrainer,
        editing: asyncio.Lock,
    ) -> None:
        self._library, self._backend, self._editing = library, backend, editing
        self.make_trainer, self._worker = make_trainer, CapacityLimiter(1)
        self._one_update, self._behind = asyncio.Lock(), set[str]()

    async def call[Result](self, work: Callable[..., Result], *arguments: Any) -> Result:
        """Work in another process. A thread would keep live messages waiting for Python's lock."""
        return await to_process.run_sync(work, self._library, *arguments, limiter=self._worker)

    async def known(self) -> list[KnownPlay]:
        return known_plays(await self._backend.model())

    async def proper_name(self, typed: str) -> str:
        """Return a play's name as the model spells it. Raises InputError if it is unfit."""
        name, model = checked_name(typed), await self._backend.model()
        if model and not model.has_plays("offence"):
            raise InputError("the model in use has the paper's method, which cannot be taught")
        for play in known_plays(model):
            if play.is_called(name) and play.tactic.dismissed:
                raise InputError(f"{name!r} is dismissed: restore it in the playbook first")
            if play.is_called(name):
                return play.tactic.name
        if not name or is_automatic(name):
            raise InputError("a new play needs a name of its own")
        return name

    async def mark(
        self, name: str, stretches: Sequence[Example], kind: examples.Kind | None
    ) -> _Taught:
        """Keep what is said of some stretches of a play, and teach each play that changes."""

        def keep(model: TacticModel | None) -> set[str]:
            with self._library.writing() as db:
                changed = {other for each in stretches for other in examples.mark(db, each, kind)}
                examples.tie_to_clusters(db, model.names if model else {})
            return changed

        others = await asyncio.to_thread(keep, await self._backend.model())
        self._behind |= {name, *others}
        try:
            async with self._one_update:  # marks that were made meanwhile share the next update
                for other in others:
                    await self._teach(other)
                return _Taught(name, await self._teach(name))
        except InputError as error:
            raise InputError(f"it is kept, but the model has not learned it: {error}") from None

    async def _teach(self, name: str) -> str | None:
        if name not in self._behind:
            return None
        self._behind.remove(name)
        known = await self.known()
        update = await self.call(view.update, self.make_trainer, known, name)
        async with self._editing:
            before = await self._backend.model()
            model = before or TacticModel(update.sport, "default", (), NO_TACTICS, NO_TACTICS)
            if (taught := await asyncio.to_thread(with_update, model, update)) is not model:
                await self._backend.publish(taught)
        return next((play.tactic.name for play in known if play.key == update.adopted), None)


def teaching_routes(
    library: Library, backend: Backend, make_trainer: view.MakeTrainer, editing: asyncio.Lock
) -> list[BaseRoute]:
    """Return the routes of the teaching sheet. `editing` is held by whoever changes the model."""
    teaching = _Teaching(library, backend, make_trainer, editing)

    async def overview(_: Request) -> object:
        return await teaching.call(view.overview, await teaching.known())

    async def preview(request: Request) -> object:
        at = query(request, _Stretch)
        return await teaching.call(view.preview, Example(at.match, at.start_ms, at.end_ms, ""))

    async def play(request: Request) -> object:
        name = query(request, _Play).name
        return await teaching.call(view.play_view, make_trainer, await teaching.known(), name)

    async def mark(request: Request) -> object:
        asked = await body(request, _Mark)
        name = await teaching.proper_name(asked.name)
        stretch = Example(asked.match, asked.start_ms, asked.end_ms, name)
        return await teaching.mark(name, [stretch], asked.kind)

    async def save_result(request: Request) -> object:
        asked, runs = await body(request, _Result), []
        name = await teaching.proper_name(asked.name)
        if asked.filters is not None:
            runs = await teaching.call(
                view.shared_runs, make_trainer, name, asked.filters, asked.like
            )
        return await teaching.mark(name, runs, "example")

    return [
        endpoint("GET", "library/plays", BENCH, overview),
        endpoint("GET", "library/stretch", BENCH, preview),
        endpoint("GET", "library/play", BENCH, play),
        endpoint("POST", "library/examples", WRITE, mark),
        endpoint("POST", "library/plays", WRITE, save_result),
    ]
