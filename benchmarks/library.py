"""The library with a league's season in it: adding, searching and teaching, and live latency."""

import asyncio
import datetime
import json
import shutil
import sqlite3
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.request import Request

import numpy as np
import pandas as pd
from msgspec.structs import replace
from websockets.asyncio.client import connect

from backcourt_models.records import Team
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.model_file import load_model
from backcourt_offline import adding
from backcourt_offline.simulator import simulate_match, write_match
from backcourt_stream.library import results
from backcourt_stream.library.library import Library
from backcourt_stream.library.search import Filters, Match
from backcourt_stream.sources.sender import sending
from benchmarks.figures import Figure, compared, duration, within
from benchmarks.live import HEAD, RATE, Inbox, delays_of, played
from benchmarks.rig import MATCH_SEED, SETTINGS, Rig
from benchmarks.stopwatch import cpu_timed, process_timed
from tests.stream.processes import BACKCOURT, fetch, running

MATCHES, CLUBS, ANALYZED = 306, 18, 2
LIVE_MATCHES = 9
"""A league's match day."""
DAY_MS = 86_400_000


class _TimedLibrary(Library):
    write_s = 0.0

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        began = time.thread_time()
        with super().writing() as db:
            yield db
        self.write_s = time.thread_time() - began


def library(rig: Rig) -> Iterator[Figure]:
    folders = [rig.folder / f"match-{n}" for n in range(ANALYZED + 1)]
    for n, folder in enumerate(folders):
        write_match(simulate_match(MATCH_SEED + 2 * (n + 1), SETTINGS), folder)
    kept, model = Library(rig.folder / "library"), load_model(rig.model)
    list(adding.add(kept, folders[:ANALYZED], model))
    fill(kept, rig.sized(MATCHES))
    yield from adding_one(kept, folders[-1], model)
    yield from searching(kept)
    yield from teaching(rig, kept)
    yield from beside_live_matches(rig, kept, folders[-1])


def fill(kept: Library, count: int) -> None:
    """List the analyzed matches again as those of other clubs on other days, without tracks."""
    originals = kept.matches()
    with kept.writing() as db:
        for n in range(count - len(originals)):
            old, id = originals[n % len(originals)], f"league-{n}"
            clubs = n % CLUBS, (n + 1 + n // CLUBS % (CLUBS - 1)) % CLUBS
            teams = (Team(t.id, f"Club {club}") for t, club in zip(old.teams, clubs, strict=True))
            days = 1 + n
            match = replace(
                old,
                id=id,
                teams=tuple(teams),
                date=old.date and old.date - datetime.timedelta(days),
                start_ms=old.start_ms - days * DAY_MS,
                end_ms=old.end_ms - days * DAY_MS,
            )
            copy = "INSERT INTO results SELECT kind, ?, data FROM results WHERE match = ?"
            db.execute(copy, (id, old.id))
            results.write(db, id, results.pack(_listed_as(kept, old, match)))


def _listed_as(kept: Library, old: Match, match: Match) -> dict[results.Kind, object]:
    names = {own.name: new.name for own, new in zip(old.teams, match.teams, strict=True)}
    with kept.reading() as db:
        [attacks] = results.attacks(db, [old])
        shapes = results.read(db, old.id, "shapes", dict[str, bytes])
    attacks = [
        replace(
            each,
            id=each.id.replace(old.id, match.id),
            match=match.id,
            date=match.date,
            team=names[each.team],
            opponent=names.get(each.opponent or ""),
            players=tuple(f"{player} of {names[each.team]}" for player in each.players),
        )
        for each in attacks
    ]
    shapes = {id.replace(old.id, match.id): shape for id, shape in shapes.items()}
    return {"match": match, "attacks": attacks, "shapes": shapes}


def adding_one(kept: Library, folder: Path, model: TacticModel) -> Iterator[Figure]:
    before = kept.path.stat().st_size
    timed = _TimedLibrary(kept.folder)
    _, ours = cpu_timed(lambda: list(adding.add(timed, [folder], model)))
    rows, theirs = cpu_timed(lambda: len(pd.read_csv(folder / "positions.csv", sep=";")))
    yield compared(f"`add`, a match of {rows:,} rows, CPU", ours, "pandas.read_csv", theirs, 1)
    yield Figure("`add`, the write that live messages wait for, CPU", duration(timed.write_s))
    megabytes = (kept.path.stat().st_size - before) / 1e6
    yield Figure("`add`, a match's size", f"{megabytes:.1f} MB", target="8 MB", met=megabytes <= 8)


def searching(kept: Library) -> Iterator[Figure]:
    attacks = kept.attacks()
    one = next(each for each in reversed(attacks) if each.play and each.players)
    filters = {
        "team": "Club 1",
        "opponent": "Club 1",
        "since": attacks[0].date,
        "last": 5,
        "play": one.play,
        "player": one.players[0],
        "situation": "6v6",
        "formation": "6:0",
        "score": "close",
        "ended": "goal",
    }
    times = {
        name: cpu_timed(partial(kept.attacks, Filters(**{name: value})), runs=3)[1]
        for name, value in filters.items()
    }
    slowest = max(times, key=times.__getitem__)
    season = f"{len(kept.matches())} matches and {len(attacks):,} attacks"
    yield within(f"The slowest filter (`{slowest}`) of {season}, CPU", times[slowest], 0.1)
    command = BACKCOURT, "attacks", "--data", kept.folder
    for options, limit in (
        (("--team", "Club 1"), 0.5),
        (("--json",), 0.5),
        (("--like", one.id), 1),
    ):
        seconds = process_timed(*command, *options, runs=3).cpu_s
        yield within(f"`attacks {options[0]}`, whole process, CPU", seconds, limit)


def teaching(rig: Rig, kept: Library) -> Iterator[Figure]:
    """The time until the model in use knows a new play, once the sheet is open."""
    attack = next(each for each in reversed(kept.attacks()) if each.end_ms - each.start_ms > 20_000)
    stretch = {"start_ms": attack.start_ms + 9000, "end_ms": attack.start_ms + 16_000}
    mark = json.dumps(stretch | {"match": attack.match, "name": "Kiel"}).encode()
    data = shutil.copytree(kept.folder, rig.folder / "teaching")
    with running("serve", "--model", shutil.copy(rig.model, data), "--data", data) as server:
        fetch(f"{server.url}/api/library/plays").close()
        began = time.perf_counter()
        fetch(Request(f"{server.url}/api/library/examples", mark)).close()
        yield within("Teaching a play on the page", time.perf_counter() - began, 10)


def beside_live_matches(rig: Rig, kept: Library, folder: Path) -> Iterator[Figure]:
    """Play matches into `serve` in real time, alone and while its library is kept busy."""
    matches = rig.stretches(rig.sized(LIVE_MATCHES), HEAD + round(rig.live_s * RATE))
    staying = (each for each in reversed(kept.attacks()) if each.match != folder.name)
    like = next(each.id for each in staying if each.play)

    async def play(url: str) -> tuple[np.ndarray, list[Inbox]]:
        async with sending(url) as sender:
            client = await connect(f"{url}/feed", proxy=None, max_size=None)
            return await played(matches, sender.send, [client])

    def keep_busy(url: str, data: Path, done: threading.Event) -> None:
        while not done.is_set():
            fetch(f"{url}/api/library/attacks?like={like}").close()
            for command in ("remove", folder.name), ("add", folder), ("attacks", "--like", like):
                subprocess.check_output([BACKCOURT, *command, "--data", data])

    def p99(*, busy: bool) -> float:
        data, done = shutil.copytree(kept.folder, rig.folder / f"busy-{busy}"), threading.Event()
        with running("serve", "--model", rig.model, "--data", data) as server:
            with ThreadPoolExecutor() as pool:
                work = pool.submit(keep_busy, server.url, data, done) if busy else None
                try:
                    sent, inboxes = asyncio.run(play(server.url.replace("http", "ws")))
                finally:
                    done.set()
            assert work is None or work.result() is None
        return np.percentile([each.seconds for each in delays_of(rig, matches, sent, inboxes)], 99)

    alone, beside = p99(busy=False), p99(busy=True)
    figure = within(f"{len(matches)} live matches beside `add` and searches: p99", beside, 0.05)
    yield figure._replace(baseline=f"Alone: {duration(alone)}")
