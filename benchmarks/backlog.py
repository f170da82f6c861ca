"""A worker on a backlog in Apache Kafka, in CPU time over all its threads, without its start."""

import asyncio
import json
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from typing import NamedTuple

from aiokafka import AIOKafkaProducer

from backcourt_models.move import FRAME_MS
from backcourt_models.records import Frames, MatchStart, Record
from backcourt_stream.kafka.topics import KafkaSettings, Topics
from backcourt_stream.runtime import wire
from benchmarks.analyzer import detected
from benchmarks.figures import Figure, compared
from benchmarks.rig import Rig, baseline
from benchmarks.stopwatch import process_timed
from tests.needs import TIMEOUT
from tests.stream.matchday import read_topic
from tests.stream.processes import fetch, running

MATCHES = 9
BLOCK = 100
"""Frames in a record of the catch-up: five seconds."""
POLL_S = 0.1

Shots = set[tuple[str, int, str]]


class Backlog(NamedTuple):
    matches: list[Frames]
    topics: Topics
    records: int


def worker(rig: Rig) -> Iterator[Figure]:
    matches, work = rig.stretches(MATCHES, rig.sized(3000)), "Worker, one {} frame a record"
    backlog = _stored(rig, matches, wire.encode_json)
    agent = sys.executable, "-m", "benchmarks.baselines.faust_agent"
    faust = json.loads(
        process_timed(*agent, rig.broker, backlog.topics.input, backlog.records).output
    )
    assert set(map(tuple, faust["shots"])) == _expected(matches), "Faust found other shots"
    theirs = "Faust agent with NumPy", faust["seconds"]
    yield compared(work.format("JSON"), _worked_off(rig, backlog), *theirs, 6)
    binary = _worked_off(rig, _stored(rig, matches, wire.encode))
    yield compared(work.format("binary"), binary, *theirs, 6)


def catch_up(rig: Rig) -> Iterator[Figure]:
    matches, quix = rig.stretches(MATCHES, rig.sized(5000)), {}
    for name, form, encode in ("JSON", "json", wire.encode_json), ("binary", "bytes", wire.encode):
        backlog = _stored(rig, matches, encode)
        quix[name] = baseline("quix", rig.broker, backlog.topics.input, backlog.records, form)
    for how, with_plays, target in ("without a model", False, 2), ("with plays", True, 1):
        backlog = _stored(rig, rig.stretches(MATCHES, rig.sized(50_000)), block=BLOCK)
        ours = _worked_off(rig, backlog, with_plays=with_plays)
        for name, theirs in quix.items():
            work, other = (
                f"Worker catching up {how}, a frame",
                f"Quix Streams, only decoding {name}",
            )
            yield compared(work, ours, other, theirs["seconds"], target)


def _stored(
    rig: Rig, matches: list[Frames], encode: Callable[[Record], bytes] = wire.encode, block: int = 1
) -> Backlog:
    topics = Topics.at(rig.broker, KafkaSettings(uuid.uuid4().hex))
    topics.create()
    records: list[Record] = [MatchStart(match=each.match, origin="centre") for each in matches]
    records += (m[at : at + block] for at in range(0, len(matches[0]), block) for m in matches)

    async def send() -> None:
        async with AIOKafkaProducer(**topics.client(), max_batch_size=200_000) as producer:
            for record in records:
                await producer.send(topics.input, encode(record), record.match.encode())

    asyncio.run(send())
    return Backlog(matches, topics, len(records))


def _worked_off(rig: Rig, backlog: Backlog, *, with_plays: bool = True) -> float:
    """The worker's CPU seconds a frame, having checked the shots that it wrote."""
    prefix, deadline = backlog.topics.settings.prefix, time.monotonic() + TIMEOUT
    options = "--kafka", rig.broker, "--topic-prefix", prefix
    with running("worker", *options, *(("--model", rig.model) if with_plays else ())) as server:
        first = last = _progress(server.url)
        while last[0] < backlog.records:
            assert time.monotonic() < deadline, "the worker is stuck"
            time.sleep(POLL_S)
            last = _progress(server.url)
        time.sleep(0.5)  # for the last output to be stored
    assert first[0] < backlog.records / 2, "the backlog is too short to time"
    began_ms = int(backlog.matches[0].t_ms[0])
    messages = (json.loads(record.value) for record in read_topic(rig.broker, prefix, "output"))
    shots = {
        (each["match"], (each["t_ms"] - began_ms) // FRAME_MS, each["player"])
        for each in messages
        if each["type"] == "shot"
    }
    assert shots == _expected(backlog.matches), "the worker found other shots"
    frames_a_record = sum(map(len, backlog.matches)) / backlog.records
    return (last[1] - first[1]) / (last[0] - first[0]) / frames_a_record


def _progress(url: str) -> tuple[float, float]:
    """The records that a worker has taken and the CPU seconds that it has used, at one instant."""
    with fetch(f"{url}/metrics", timeout=TIMEOUT) as response:
        values = dict(line.rsplit(" ", 1) for line in response.read().decode().splitlines())
    return float(values["backcourt_records_total"]), float(values["process_cpu_seconds_total"])


def _expected(matches: list[Frames]) -> Shots:
    found = ((match.match, each) for match in matches for each in detected(match))
    return {(match, each.frame, each.player) for match, each in found if each.kind == "shot"}
