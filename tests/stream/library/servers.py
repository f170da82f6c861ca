"""Runs of `serve` in this process, each from its start to its stop."""

import asyncio
import json
import shutil
import sqlite3
from contextlib import closing
from typing import NamedTuple
from urllib.error import HTTPError

from backcourt_stream.library import queries
from backcourt_stream.library.schema import DATABASE, reading
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.serve import serving
from tests.needs import TIMEOUT
from tests.stream.processes import Server, fetch, receive


class Outcome(NamedTuple):
    messages: list
    """What a client that connects at the end is told of the match."""
    health: str
    epoch: str


def serve(data, records=(), *, match, model=None, checkpoint_after=None, crash_into=None):
    """Start a server, send it records, and stop it. `crash_into` gets what a kill would leave."""

    def look(url):
        with Server(None, url).socket(f"/feed?after=&match={match}") as client:
            snapshot = receive(client)
        try:
            health = fetch(f"{url}/healthz", timeout=TIMEOUT)
        except HTTPError as error:
            health = error
        with health:
            epoch = snapshot["position"].partition(".")[0]
            return Outcome(snapshot["messages"], health.read().decode().strip(), epoch)

    async def run():
        options = {"port": 0, "data": data, "checkpoint_s": 1e9, "compile_first": False}
        async with serving(model, **options) as server:
            for count, record in enumerate(records, 1):
                await server.embedded.take(record if type(record) is bytes else wire.encode(record))
                if count == checkpoint_after:
                    await server.embedded.save()
            await server.embedded.flush()
            if crash_into:
                shutil.copytree(data, crash_into, ignore=shutil.ignore_patterns("*-shm", "lock"))
            return await asyncio.to_thread(look, server.url)

    return asyncio.run(run())


def sql(data, statement, *values):
    with closing(sqlite3.connect(data / DATABASE)) as db, db:
        return db.execute(statement, values).fetchall()


def stored_input(data):
    """Every entry that can be read, and the descriptions of the damage."""
    damage = []
    with reading(data / DATABASE) as db:
        found = queries.read_input(db, queries.sessions_with_input(db, 0), damage.append)
        return [entry for entry, _ in found], damage


def dead_letters(data):
    return [json.loads(line) for line in (data / "dead-letters.jsonl").read_bytes().splitlines()]
