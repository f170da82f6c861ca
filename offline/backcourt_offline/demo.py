"""The demo: a model trained on simulated matches watches other ones, live."""

import asyncio
import multiprocessing
import signal
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from itertools import count
from multiprocessing.pool import Pool
from typing import TypeVar

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from backcourt_models.messages import Recognition
from backcourt_models.model import TacticModel
from backcourt_models.move import Move
from backcourt_models.records import Frames
from backcourt_models.sport import HANDBALL
from backcourt_offline.analysis import analyze, cut_moves
from backcourt_offline.demo_names import named
from backcourt_offline.recording import Recording
from backcourt_offline.simulator import simulate_match
from backcourt_offline.training import train
from backcourt_stream import wire
from backcourt_stream.analyzer import warm_up
from backcourt_stream.lifetime import Service, first_of, running
from backcourt_stream.pacing import paced
from backcourt_stream.serve import serving
from backcourt_stream.station import Station

TRAINING_MATCHES = 4
"""Enough for plays to repeat. Their seeds are the first ones, and live matches take the next."""
SKIPPED_SHOTS = 12
"""A match is joined after this many, so that the time-out view has something to say."""
LEAD_IN_MS = 6000
"""It is joined this long before a known tactic's shot: time to watch that whole move."""
FULL_TIME_S = 5.0
"""How long a final score stays on the screen, at real speed."""

Result = TypeVar("Result")


@asynccontextmanager
async def demonstrating(
    *, port: int, speed: float, report: Callable[[str], None]
) -> AsyncIterator[Service]:
    """Serve the feed at once, then train and play match after match while the context lasts.

    Each step is told to `report`, and to pages at `/activity`. A client can connect from the
    start and stay connected. Raises TransportError if the port is taken.
    """
    activity = "Starting."

    def say(step: str) -> None:
        nonlocal activity
        activity = step
        report(step)

    async def tell(_: Request) -> Response:
        return PlainTextResponse(activity)

    async def show(station: Station) -> None:
        await station.publish(await _train(say))
        for seed in count(TRAINING_MATCHES + 1):
            await _play(seed, speed, station, say)

    # The training process compiles the kernels, while the page already says so.
    async with (
        serving(None, port=port, routes=[Route("/activity", tell)], compile_first=False) as server,
        running(first_of(show(server.station), asyncio.shield(server.work))) as work,
    ):
        yield Service(server.url, work)


async def _train(say: Callable[[str], None]) -> TacticModel:
    with _second_process() as pool:
        moves: list[Move] = []
        for seed in range(1, TRAINING_MATCHES + 1):
            say(f"Watching simulated match {seed} of {TRAINING_MATCHES} to learn from.")
            moves += await _run(pool, partial(_moves_of, seed))
        say(f"Finding the tactics behind {len(moves)} shots.")
        model = await _run(pool, partial(_model_of, moves))
    say(f"Found {len(model.offence.tactics)} offences and {len(model.defence.tactics)} defences.")
    return model


def _second_process() -> Pool:
    """Somewhere to train. A thread could not be stopped during a first run's long compilation."""
    # Ctrl-C reaches every process of the terminal. This one is born ignoring it, and we end it.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        return multiprocessing.get_context("spawn").Pool(1)
    finally:
        signal.signal(signal.SIGINT, handler)


async def _run(pool: Pool, job: Callable[[], Result]) -> Result:
    result = pool.apply_async(job)
    while not result.ready():
        await asyncio.sleep(0.02)
    return result.get()


def _moves_of(seed: int) -> list[Move]:
    return cut_moves(simulate_match(seed).recording)


def _model_of(moves: list[Move]) -> TacticModel:
    model = named(train(moves, sport=HANDBALL))
    warm_up(model)  # leaves the last kernels in the disk cache, for the process that serves
    return model


def _opening_ms(recording: Recording, model: TacticModel | None) -> int:
    """The time of the shot that a viewer sees first."""
    shots = set()
    for message in analyze(recording, model):
        if isinstance(message, Recognition) and message.side == "offence" and not message.revision:
            shots.add(message.shot)
            if message.tactic and len(shots) > SKIPPED_SHOTS:
                return message.t_ms
    return 0


async def _play(seed: int, speed: float, station: Station, say: Callable[[str], None]) -> None:
    recording = (await asyncio.to_thread(simulate_match, seed)).recording
    join_ms = await asyncio.to_thread(_opening_ms, recording, await station.model()) - LEAD_IN_MS

    records = recording.records(block=20)
    for record in records:
        await station.take(wire.encode(record))
        if isinstance(record, Frames) and record.t_ms[-1] >= join_ms:
            break
    say(f"Playing {' against '.join(team.name for team in recording.start.teams)}.")
    async for record in paced(records, speed):
        await station.take(wire.encode(record))
    await asyncio.sleep(FULL_TIME_S / speed if speed else 0)
