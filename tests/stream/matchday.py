"""A match day in small: matches that play on while processes die, and a client that stays."""

import asyncio
import json
import os
import threading
import time
import uuid
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import zip_longest

import msgspec
from websockets.exceptions import WebSocketException

from backcourt_models.recording import Recording
from backcourt_models.records import Frames
from backcourt_stream.kafka.connection import connected
from backcourt_stream.kafka.topics import KafkaSettings, Topics
from backcourt_stream.sources.sender import sending
from tests.needs import TIMEOUT
from tests.stream.processes import eventually

FULL = bool(os.environ.get("BACKCOURT_TEST_FULL"))
"""Whether the drills run at the size that docs/topics/reliability.md reports."""


def unique():
    return f"test-{uuid.uuid4().hex[:12]}"


def renamed(recording, id=None, later_ms=0):
    id, frames = id or unique(), recording.frames
    start, *timeline = (
        msgspec.structs.replace(record, match=id, t_ms=record.t_ms + later_ms)
        for record in (recording.start, *recording.timeline)
    )
    return Recording(
        start, Frames(id, frames.tracks, frames.t_ms + later_ms, frames.xy), tuple(timeline)
    )


def enlarged(model):
    """Another model, which takes several Kafka records."""
    return msgspec.structs.replace(model, moves=model.moves * 10)


def plain(messages):
    return json.loads(msgspec.json.encode(list(messages)))


def read_topic(kafka, prefix, name):
    async def read():
        async with connected(Topics.at(kafka, KafkaSettings(prefix))) as cluster:
            return await cluster.read_all(f"{prefix}.{name}")

    return asyncio.run(read())


@contextmanager
def playing(matches, to, prefix, *, block, head=0):
    """Send matches side by side in real time, but the first `head` frames and the last at once.

    Gives the time of each match's latest frame sent. The last frames go as the context ends.
    """
    sent, hurry = {}, threading.Event()

    def stretches(match):
        count = 0
        for record in match.records(200):
            frames = len(record) if isinstance(record, Frames) else 0
            count += frames
            if frames and count > head and not hurry.is_set():
                yield from (record[first : first + block] for first in range(0, frames, block))
            else:
                yield record

    async def play():
        async with sending(to, kafka=KafkaSettings(prefix)) as sender:
            due = None
            for records in zip_longest(*map(stretches, matches)):
                sizes = []
                for record in records:
                    if record is not None:
                        await sender.send(record)
                    if isinstance(record, Frames):
                        sent[record.match] = int(record.t_ms[-1])
                        sizes.append(len(record))
                if max(sizes, default=0) == block:
                    due = (due or time.monotonic()) + block / 20
                    hurry.wait(due - time.monotonic())

    with ThreadPoolExecutor(1) as pool:
        done = pool.submit(asyncio.run, play())
        try:
            yield sent
        finally:
            hurry.set()
            done.result(TIMEOUT)


class Follower:
    """A client of every match that goes on where it left off, at whatever `feed` is then."""

    def __init__(self, feed):
        self.feed = feed
        self.messages = defaultdict(list)
        self.pictured = defaultdict(int)
        self.connections = 0
        self._position = ""
        self._leaving = False
        self._thread = threading.Thread(target=self._follow)

    def __enter__(self):
        self._thread.start()
        eventually(lambda: self.connections)
        return self

    def __exit__(self, *_):
        self._leaving = True
        self._thread.join()

    def catch_up(self, sent):
        """Wait until every match is shown past what has been sent by now."""
        goal = dict(sent)
        eventually(lambda: all(self.pictured[match] > t_ms for match, t_ms in goal.items()))

    def whole(self, matches):
        """Return each match's messages, once all have ended."""
        said = {match.start.match: self.messages[match.start.match] for match in matches}
        eventually(lambda: all(each and each[-1].get("phase") == "ended" for each in said.values()))
        return said

    def _follow(self):
        while not self._leaving:
            with (
                suppress(OSError, WebSocketException),
                self.feed.socket(f"/feed?after={self._position}") as socket,
            ):
                self.connections += 1
                while not self._leaving:
                    with suppress(TimeoutError):
                        self._take(json.loads(socket.recv(0.1)))
            time.sleep(0.1)

    def _take(self, message):
        if message["type"] == "frame":
            self.pictured[message["match"]] = message["t_ms"]
        else:
            self._position = message.pop("position", self._position)
            self.messages[message["match"]].append(message)
