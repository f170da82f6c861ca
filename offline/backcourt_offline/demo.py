"""The demo: a model trained on a simulated match watches other ones, live."""

import asyncio
import multiprocessing
import signal
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from itertools import count
from multiprocessing.pool import Pool
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from backcourt_models.messages import Play, Shot
from backcourt_models.move_archive import ArchiveEntry
from backcourt_models.recording import Recording
from backcourt_models.records import Frames
from backcourt_models.sport import HANDBALL
from backcourt_models.tactics.model import TacticModel
from backcourt_offline.analysis import Cut, analyze, analyze_to_log
from backcourt_offline.demo_names import named
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_offline.training import train
from backcourt_offline.training.play_trainer import PlayTrainer
from backcourt_stream.analyzer import warm_up
from backcourt_stream.library.fingerprint import Fingerprint
from backcourt_stream.library.keeping import Analysis, Finished
from backcourt_stream.library.library import Library
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.embedded_server import EmbeddedServer
from backcourt_stream.runtime.lifetime import Service, first_of, running
from backcourt_stream.runtime.serve import serving
from backcourt_stream.sources.pacing import paced

SERIES = Settings(clubs=2, random_plays=1)
"""The same two clubs meet again and again, each with its own playbook."""
TRAINING_SEED = 1
"""One match shows the commoner half of their plays, and each further one would keep a newcomer
waiting for five seconds more. Live matches take the next seeds."""
SKIPPED_SHOTS = 12
"""A match is joined after this many, so that the time-out view has something to say."""
LEAD_IN_MS = 5000
"""It is joined this long before a play begins: time to find the ball."""
FULL_TIME_S = 5.0
"""How long a final score stays on the screen, at real speed."""
KEPT_MATCHES = 10
"""The demo's library has no more, so that it cannot fill the disk. It is deleted at the end."""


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

    async def show(embedded: EmbeddedServer, library: Library) -> None:
        training = _train(library, say)
        recording, model = await asyncio.gather(_simulated(TRAINING_SEED + 1), training)
        await embedded.publish(model)
        for seed in count(TRAINING_SEED + 2):
            await _play(recording, speed, embedded, say)
            recording = await _simulated(seed)
            await asyncio.to_thread(_remove_oldest, library)

    with TemporaryDirectory(prefix="backcourt-demo-", ignore_cleanup_errors=True) as folder:
        library = Library(Path(folder))
        async with serving(
            None,
            port=port,
            data=library.folder,
            routes=[Route("/activity", tell)],
            compile_first=False,  # the training process does, while the page already says so
            make_trainer=PlayTrainer,
            reanalyze=True,
        ) as server:
            shown = show(server.embedded, library)
            async with running(first_of(shown, asyncio.shield(server.work))) as work:
                yield Service(server.url, work)


async def _train(library: Library, say: Callable[[str], None]) -> TacticModel:
    with _second_process() as pool:
        say("Watching a simulated match to learn from.")
        cuts = await _run(pool, partial(_watch, TRAINING_SEED, library))
        say("Finding the plays in its attacks.")
        model = await _run(pool, partial(_model_of, cuts))
    say(f"Found {len(model.offence.tactics)} plays and {len(model.defence.tactics)} defences.")
    return model


def _second_process() -> Pool:
    """Somewhere to train. A thread could not be stopped during a first run's long compilation."""
    # Ctrl-C reaches every process of the terminal. This one is born ignoring it, and we end it.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        return multiprocessing.get_context("spawn").Pool(1)
    finally:
        signal.signal(signal.SIGINT, handler)


async def _run[Result](pool: Pool, job: Callable[[], Result]) -> Result:
    result = pool.apply_async(job)
    while not result.ready():
        await asyncio.sleep(0.02)
    return result.get()


def _watch(seed: int, library: Library) -> list[Cut]:
    """Put a match into the library, to be searched and taught from, and return its cuts."""
    recording, cuts = simulate_match(seed, SERIES).recording, list[Cut]()
    log, _ = analyze_to_log(recording, None, archive=cuts.append)
    archive = [ArchiveEntry.of(recording.start.sport, cut) for cut in cuts]
    Finished(recording, Fingerprint.of(recording), Analysis(log, archive)).keep(library)
    return cuts


def _remove_oldest(library: Library) -> None:
    for match in library.matches()[:-KEPT_MATCHES]:
        library.remove(match.id)


def _model_of(cuts: list[Cut]) -> TacticModel:
    model = named(train(cuts, sport=HANDBALL))
    warm_up(model)  # leaves the last kernels in the disk cache, for the process that serves
    return model


def _opening_ms(recording: Recording, model: TacticModel | None) -> int:
    """The start of the play that a viewer sees first."""
    shots = set()
    for message in analyze(recording, model):
        if isinstance(message, Shot):
            shots.add(message.id)
        elif isinstance(message, Play) and len(shots) >= SKIPPED_SHOTS:
            return message.t_ms
    return 0


async def _simulated(seed: int) -> Recording:
    return (await asyncio.to_thread(simulate_match, seed, SERIES)).recording


async def _play(
    recording: Recording, speed: float, embedded: EmbeddedServer, say: Callable[[str], None]
) -> None:
    join_ms = await asyncio.to_thread(_opening_ms, recording, await embedded.model()) - LEAD_IN_MS

    records = recording.records(block=20)
    for record in records:
        await embedded.take(wire.encode(record))
        if isinstance(record, Frames) and record.t_ms[-1] >= join_ms:
            break
    say(f"Playing {' against '.join(team.name for team in recording.start.teams)}.")
    async for record in paced(records, speed):
        await embedded.take(wire.encode(record))
    await asyncio.sleep(FULL_TIME_S / speed if speed else 0)
