"""A match that is left open, and the next one: under `serve` and over Kafka."""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from anyio.from_thread import start_blocking_portal
from msgspec.structs import replace

from backcourt_models.match_log import MatchLog
from backcourt_models.recording import Recording
from backcourt_models.records import MatchStart, Period, Player, Team
from backcourt_offline.analysis import analyze
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_stream.feed import activity
from backcourt_stream.feed.hub import Hub
from backcourt_stream.kafka.feed_relay import relaying
from backcourt_stream.kafka.topics import KafkaSettings, Topics
from backcourt_stream.kafka.worker import working
from backcourt_stream.library.folder import open_store
from backcourt_stream.library.library import Library
from backcourt_stream.runtime import control_records, sequencer
from backcourt_stream.runtime.finished_matches import FinishedMatches
from backcourt_stream.runtime.metrics import FeedMetrics, new_registry
from backcourt_stream.runtime.serve import serving
from backcourt_stream.runtime.succession import is_next_match
from backcourt_stream.sources.frames import after
from backcourt_stream.sources.replay import replay
from backcourt_stream.sources.sender import MatchLostError, sending
from tests.needs import TIMEOUT
from tests.stream.kafka.installation import Installation
from tests.stream.library.servers import serve, sql
from tests.stream.matchday import plain, renamed, unique
from tests.stream.processes import Server, eventually, fetch, news, until_ended

EVENING_MS, HOUR_MS = 1_750_000_000_000, 3_600_000


@pytest.fixture(scope="module")
def matches():
    """Two matches of the same clubs, on different days."""
    return [simulate_match(seed, Settings(minutes=2, clubs=2)).recording for seed in (3, 4)]


@pytest.fixture(scope="module", params=["served", "over_kafka"])
def path(request, tmp_path_factory):
    settings = KafkaSettings(unique())
    with start_blocking_portal() as portal, ExitStack() as services:

        def start(service):
            return services.enter_context(portal.wrap_async_context_manager(service)).url

        if request.param == "served":
            to = url = start(serving(None, port=0, data=tmp_path_factory.mktemp("data")))
        else:
            to = f"kafka://{request.getfixturevalue('kafka')}"
            url = start(relaying(Topics.at(to, settings), port=0))
            start(working(None, Topics.at(to, settings), port=0, checkpoint_s=1))
        yield SimpleNamespace(feed=Server(None, url), to=to, kafka=settings)


def send(path, records):
    """Send as a vendor does, with no end ahead of the start."""

    async def run():
        async with sending(path.to, kafka=path.kafka) as sender:
            for record in records:
                await sender.send(record)

    asyncio.run(run())


def get(path, name):
    with fetch(f"{path.feed.url}/api/{name}", timeout=TIMEOUT) as response:
        return json.load(response)


def test_the_next_match_is_not_added_to_one_left_open_under_its_id(path, matches):
    old, new = (renamed(each, "derby") for each in matches)
    with path.feed.socket("/feed?match=derby") as client:
        send(path, [*list(old.records())[:-1], *new.records()])
        assert news(until_ended(client))[-1]["t_ms"] < new.start.t_ms
        assert news(until_ended(client)) == plain(analyze(new))


def test_a_match_left_open_is_not_on_air_when_the_next_one_pauses(path, matches, monkeypatch):
    monkeypatch.setattr(activity, "HANDOVER_S", 0)

    def on_air():
        state = get(path, "air")["state"]
        live = [each["id"] for each in get(path, "matches") if each["live"]]
        return state and state["match"], live

    for match in map(renamed, matches):
        records = list(match.records())
        send(path, records[: len(records) // 2])
        with path.feed.socket(f"/feed?match={match.start.match}") as client:
            last_ms = max(r.t_ms[-1] for r in records[: len(records) // 2] if hasattr(r, "xy"))
            while not (
                (said := json.loads(client.recv(TIMEOUT)))["type"] == "frame"
                and said["t_ms"] > last_ms - 500
            ):
                pass
        eventually(lambda id=match.start.match: on_air() == (id, [id]))


def test_a_replay_stops_when_another_sender_takes_its_id(path, matches):
    match = renamed(matches[0])

    def records():
        *playing, end = match.records()
        yield from playing[:5]
        thread.submit(send, path, [end, match.start]).result()
        yield from playing[5:]
        yield end

    with ThreadPoolExecutor() as thread, pytest.raises(MatchLostError, match="another sender"):
        asyncio.run(replay(records(), path.to, speed=0, kafka=path.kafka))


def test_each_match_of_an_id_is_stored_with_its_own_end(matches, tmp_path):
    old, new = (list(renamed(each, "derby").records())[:-1] for each in matches)
    said = serve(tmp_path, old + new, match="derby").messages
    assert sql(tmp_path, "SELECT state FROM sessions ORDER BY id") == [("ended",), ("open",)]
    sql(tmp_path, "DELETE FROM checkpoint")
    assert serve(tmp_path, match="derby").messages == said


def twins(matches):
    """Two matches of the same players with equal throw-offs, each on a clock from zero."""
    for match in matches:
        throw_off_ms = next(each.t_ms for each in match.timeline if isinstance(each, Period))
        match = renamed(match, "twin", -throw_off_ms)
        start = replace(matches[0].start, match="twin", t_ms=0, origin=match.start.origin)
        frames = after(match.frames, -1)
        yield Recording(start, frames, tuple(each for each in match.timeline if each.t_ms >= 0))


def kept(data):
    library = Library(data)
    logs = [library.log(match.id) for match in library.matches()]
    return sorted([(shot.t_ms, shot.x) for a in log.attacks() for shot in a.shots] for log in logs)


def shots_of(*recordings):
    logs = [MatchLog(analyze(each)) for each in recordings]
    return sorted([(shot.t_ms, shot.x) for a in log.attacks() for shot in a.shots] for log in logs)


def test_matches_with_equal_starts_are_kept_apart_by_serve(matches, tmp_path):
    old, new = twins(matches)
    said = serve(tmp_path, [*list(old.records())[:-1], *new.records()], match="twin").messages
    sql(tmp_path, "DELETE FROM checkpoint")
    assert serve(tmp_path, match="twin").messages == said
    with open_store(tmp_path) as store:
        asyncio.run(FinishedMatches(store, Hub(FeedMetrics(new_registry())), no_model).keep())
    assert kept(tmp_path) == shots_of(old, new)


async def no_model():
    return None


def test_matches_with_equal_starts_are_kept_apart_over_kafka(kafka, matches, tmp_path):
    club, (old, new) = Installation(kafka), twins(matches)
    with club.worker(), club.feed(tmp_path):
        club.send([*list(old.records())[:-1], *new.records()])
        eventually(lambda: len(Library(tmp_path).matches()) == 2)
    assert kept(tmp_path) == shots_of(old, new)
    library = Library(tmp_path)
    starts = [library.recording(match.id).start for match in library.matches()]
    assert {replace(start, match="twin") for start in starts} == {old.start, new.start}


def test_the_match_after_an_abandoned_one_has_its_own_session(matches, tmp_path, monkeypatch):
    old, new = (list(renamed(each, "m").records())[:-1] for each in matches)
    serve(tmp_path, old, match="m")
    with monkeypatch.context() as impatient:
        impatient.setattr(control_records, "ABANDON_S", 0)
        serve(tmp_path, match="m")
    serve(tmp_path, new[1:5], match="m")
    assert sql(tmp_path, "SELECT state FROM sessions ORDER BY id") == [("abandoned",), ("open",)]


@pytest.mark.parametrize("checkpoint_after", [None, 1])
def test_silence_is_counted_across_restarts(tmp_path, monkeypatch, checkpoint_after):
    serve(tmp_path, [MatchStart(match="m")], match="m", checkpoint_after=checkpoint_after)
    for share, state in (0.6, "open"), (1.2, "abandoned"):
        now = time.time() + share * control_records.ABANDON_S
        clock = SimpleNamespace(time=lambda now=now: now)
        monkeypatch.setattr(sequencer, "time", clock)
        serve(tmp_path, match="m")
        assert sql(tmp_path, "SELECT state FROM sessions") == [(state,)]


def start(away="B", *, hours=None, first_id=10, name="Away", listed=7):
    players = [Player(str(first_id + n), away) for n in range(listed)]
    return MatchStart(
        match="m",
        t_ms=0 if hours is None else EVENING_MS + int(hours * HOUR_MS),
        teams=(Team("A", "Home"), Team(away, name)),
        roster=(*(Player(str(n), "A") for n in range(7)), *players),
    )


@pytest.mark.parametrize(
    ("old", "new", "full_time", "is_next"),
    [
        (start(), start(), True, False),
        (start(), MatchStart(match="m"), True, False),
        (start(listed=2), start(listed=14), False, False),
        (start("the scout's name", listed=0), start(), False, False),
        (start(), start(name="Guests"), False, False),
        (start(hours=0), start(hours=2), False, False),
        (start(hours=0), start(hours=1.1), True, False),
        (start(), start("C"), False, True),
        (start(), start(first_id=50), False, True),
        (start(), start(name="Guests"), True, True),
        (start(hours=0), start(hours=1.5), True, True),
        (start(hours=0), start(hours=24), False, True),
        (start(hours=0), start(hours=-24), False, True),
    ],
)
def test_a_start_after_an_hour_of_play(old, new, full_time, is_next):
    latest_ms = old.t_ms + HOUR_MS
    assert is_next_match(old, new, latest_ms=latest_ms, full_time=full_time) == is_next
