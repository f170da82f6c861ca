"""Latency in real time: from a frame being sent to a client holding what it decided.

The sender, the clients and the broker share the machine with Backcourt, and count against it.
"""

import asyncio
import gc
import json
import socket
import time
import uuid
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack
from typing import NamedTuple

import numpy as np
from aiokafka import AIOKafkaProducer
from websockets.asyncio.client import ClientConnection, connect

from backcourt_models.messages import Recognition
from backcourt_models.move import FRAME_MS
from backcourt_models.records import Frames, MatchEnd, MatchStart, Record
from backcourt_models.tactics.model_file import load_model
from backcourt_stream.analyzer import MatchAnalyzer
from backcourt_stream.runtime import wire
from backcourt_stream.sources.replay import replay
from backcourt_stream.sources.sender import sending
from benchmarks.analyzer import detected
from benchmarks.figures import Figure, duration, within
from benchmarks.rig import Rig
from benchmarks.stopwatch import process_timed
from tests.needs import TIMEOUT
from tests.stream.processes import BACKCOURT, Server, running

MATCHES = (100, 250)
CLIENTS, STALLED = 500, 50
HEAD = 200
"""Frames sent ahead, so that the first shot has a whole move before it."""
PHASES = 10
"""Halls share no clock, so the matches' frames are spread over this many moments of a period."""
FAN_OUT_S = 10
GROWING_S = 0.01
"""A rise in the median latency, from the first third to the last, that counts as growing lag."""
RATE = 1000 // FRAME_MS

Send = Callable[[Record], Awaitable[object]]
Inbox = list[tuple[float, str]]


class Delay(NamedTuple):
    sent: float
    seconds: float
    is_recognition: bool


def live(rig: Rig) -> Iterator[Figure]:
    for count in MATCHES:
        yield from _live(rig, rig.stretches(rig.sized(count), HEAD + round(rig.live_s * RATE)))


def _live(rig: Rig, matches: list[Frames]) -> Iterator[Figure]:
    delays, load = _over_kafka(rig, matches)
    seconds = [delay.seconds for delay in delays if delay.is_recognition]
    work = f"Live, {len(matches)} matches for {rig.live_s:g} s"
    yield within(f"{work}: p99 of {len(seconds)} recognitions", np.percentile(seconds, 99), 0.05)
    seconds = [delay.seconds for delay in delays]
    yield within(f"{work}: p99 of all {len(seconds):,} messages", np.percentile(seconds, 99), 0.05)
    first, _, last = map(np.median, np.array_split(seconds, 3))
    medians, steady = f"{duration(first)}, {duration(last)}", last - first < GROWING_S
    yield Figure(f"{work}: median, first and last third", medians, target="No growth", met=steady)
    yield Figure(f"{work}: share of a core", f"worker {load[0]:.0%}, feed {load[1]:.0%}")


def start(rig: Rig) -> Iterator[Figure]:
    yield within("`--help`", process_timed(BACKCOURT, "--help", runs=5).wall_s, 0.3)
    shots = (found.frame for found in detected(rig.play) if found.kind == "shot")
    shot = next(frame for frame in shots if frame > HEAD)
    delays, _ = _over_kafka(rig, [rig.play[shot - HEAD - RATE : shot + 2 * RATE]])
    first = next(delay.seconds for delay in delays if delay.is_recognition)
    yield within("The first recognition of a worker that has just started", first, 0.05)


def clients(rig: Rig) -> Iterator[Figure]:
    (match,) = rig.stretches(1, HEAD + FAN_OUT_S * RATE)
    count, stalled = rig.sized(CLIENTS), rig.sized(STALLED)

    async def run(url: str) -> tuple[np.ndarray, list[Inbox]]:
        async with AsyncExitStack() as stack:
            for _ in range(stalled):
                client = await connect(f"{url}/feed", proxy=None)
                stack.callback(client.transport.abort)
                client.transport.pause_reading()
                own = client.transport.get_extra_info("socket")
                own.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            # A whole match fills the stalled clients' sockets, so that the server's writes block.
            await replay(rig.match.recording.records(1000), url, speed=0)
            address = f"{url}/feed?match={match.match}"
            others = [await connect(address, proxy=None) for _ in range(count - stalled)]
            sender = await stack.enter_async_context(sending(url))
            return await played([match], sender.send, others)

    with running("serve", "--model", rig.model, "--data", rig.folder / "serve") as server:
        sent, inboxes = asyncio.run(run(_socket_url(server)))
    seconds = [delay.seconds for delay in delays_of(rig, [match], sent, inboxes)]
    work = f"One match to {count} clients, {stalled} stalled: p99 for the others"
    yield within(work, np.percentile(seconds, 99), 0.1)


def _over_kafka(rig: Rig, matches: list[Frames]) -> tuple[list[Delay], np.ndarray]:
    """Play matches through a new worker and feed. Return the delays, and each one's load."""
    options = "--kafka", rig.broker, "--topic-prefix", (prefix := uuid.uuid4().hex)

    async def run(url: str) -> tuple[np.ndarray, list[Inbox]]:
        async with AIOKafkaProducer(bootstrap_servers=rig.broker) as producer:

            async def send(record: Record) -> None:
                await producer.send(f"{prefix}.input", wire.encode(record), record.match.encode())

            client = await connect(f"{url}/feed", proxy=None, max_size=None)
            return await played(matches, send, [client])

    with (
        running("feed", *options) as feed,
        running("worker", *options, "--model", rig.model) as worker,
    ):

        def used() -> np.ndarray:
            cpu_s = (each.metric("process_cpu_seconds_total") for each in (worker, feed))
            return np.array([*cpu_s, time.perf_counter()])

        before = used()
        sent, inboxes = asyncio.run(run(_socket_url(feed)))
        spent = used() - before
    return delays_of(rig, matches, sent, inboxes), spent[:2] / spent[2]


async def played(
    matches: list[Frames], send: Send, listeners: list[ClientConnection]
) -> tuple[np.ndarray, list[Inbox]]:
    """Return when each match's each frame was due to be sent, and what each client got when.

    Counting from when it was due, a sender that is held up cannot hide a delay.
    """
    gc.freeze()  # a collection of all that the benchmark holds would pass for a delay
    listening = asyncio.gather(*(_listen(each, len(matches)) for each in listeners))
    for match in matches:
        await send(MatchStart(match=match.match, origin="centre"))
        await send(match[:HEAD])
    began = time.perf_counter() + 1 + len(matches) / 100
    due = np.full((len(matches), len(matches[0])), np.nan)
    for frame in range(HEAD, len(matches[0])):
        for phase in range(min(PHASES, len(matches))):
            due[phase::PHASES, frame] = now = began + (frame - HEAD + phase / PHASES) / RATE
            await asyncio.sleep(now - time.perf_counter())
            for match in matches[phase::PHASES]:
                await send(match[frame : frame + 1])
    await asyncio.sleep(0.5)
    for match in matches:
        await send(MatchEnd(match=match.match))
    return due, await asyncio.wait_for(listening, TIMEOUT)


async def _listen(client: ClientConnection, matches: int) -> Inbox:
    inbox = []
    async with client:
        while matches:
            if not (text := await client.recv()).startswith('{"type":"frame"'):
                inbox.append((time.perf_counter(), text))
                matches -= '"phase":"ended"' in text
    return inbox


def delays_of(
    rig: Rig, matches: list[Frames], due: np.ndarray, inboxes: list[Inbox]
) -> list[Delay]:
    """Analyze the matches here, to learn each message's deciding frame. All must have arrived."""
    model, decided = load_model(rig.model), {}
    for match, times in zip(matches, due, strict=True):
        analyzer = MatchAnalyzer(MatchStart(match=match.match, origin="centre"), model)
        analyzer.push(match[:HEAD])
        for frame in range(HEAD, len(match)):
            for message in analyzer.push(match[frame : frame + 1]):
                decided[message.id, message.revision] = times[frame], message
    delays = []
    for inbox in inboxes:
        held = {
            (each["id"], each["revision"]): at for at, text in inbox for each in [json.loads(text)]
        }
        assert held.keys() >= decided.keys(), "messages were lost"
        delays += (
            Delay(sent, held[key] - sent, isinstance(message, Recognition))
            for key, (sent, message) in decided.items()
        )
    return sorted(delays)


def _socket_url(server: Server) -> str:
    return server.url.replace("http", "ws")
