"""`serve` and the Kafka path, as real processes with a real websocket client and broker."""

import asyncio
import json
import socket
import uuid
from contextlib import closing
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import Request

import msgspec
import pytest
from kafka import KafkaProducer
from websockets.exceptions import InvalidStatus

from backcourt_models.errors import RecordError, TransportError
from backcourt_models.model_file import load_model, save_model
from backcourt_models.records import Frames, MatchStart
from backcourt_models.sport import HANDBALL
from backcourt_offline.analysis import analyze
from backcourt_offline.recording import Recording
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_offline.training import train
from backcourt_stream import topics, wire
from backcourt_stream.replay import replay
from tests.moves import synthetic_moves
from tests.needs import TIMEOUT
from tests.stream.processes import fetch, news, receive, run, running, until_ended

CORRUPT = [b"{not json", b"\xbcF\x01\x00 cut short", b'{"type": "frames", "match": 7}', b""]


def unique():
    return f"test-{uuid.uuid4().hex[:12]}"


@pytest.fixture(scope="module")
def simulated():
    return simulate_match(3, Settings(minutes=4)).recording


@pytest.fixture
def match(simulated):
    """The simulated match under a new id, since the tests share their servers."""
    id, frames = unique(), simulated.frames
    start, *timeline = (
        msgspec.structs.replace(record, match=id)
        for record in (simulated.start, *simulated.timeline)
    )
    return Recording(start, Frames(id, frames.tracks, frames.t_ms, frames.xy), tuple(timeline))


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("model") / "club.model"
    save_model(train(synthetic_moves(60), sport=HANDBALL), file)
    return file


def analyzed(match, model_file=None):
    model = load_model(model_file) if model_file else None
    return json.loads(msgspec.json.encode(list(analyze(match, model))))


def live_path(feed, analyzer, to, send, prefix=topics.DEFAULT_PREFIX):
    return SimpleNamespace(
        feed=feed,
        analyzer=analyzer,
        send=send,
        replay_options=["--to", to, "--topic-prefix", prefix, "--speed", "0"],
        replay=lambda records: asyncio.run(
            replay(records, to, speed=0, kafka=topics.KafkaSettings(prefix))
        ),
    )


@pytest.fixture(scope="module")
def served(model_file):
    def send(_, records):
        with server.socket("/ingest") as vendor:
            for record in records:
                vendor.send(record)
            vendor.send("sync")
            assert receive(vendor)["records"] == len(records)

    with running("serve", "--model", model_file) as server:
        yield live_path(server, server, server.url.replace("http", "ws"), send)


@pytest.fixture(scope="module")
def over_kafka(kafka, model_file, tmp_path_factory):
    def send(match, records):
        with closing(KafkaProducer(bootstrap_servers=kafka)) as vendor:
            for record in records:
                vendor.send(f"{prefix}.input", record, match.encode())
            vendor.flush(TIMEOUT)

    prefix, folder = unique(), tmp_path_factory.mktemp("cwd")
    options = ["--kafka", kafka, "--topic-prefix", prefix]
    with (
        running("feed", *options, cwd=folder) as feed,
        running("worker", *options, "--model", model_file, cwd=folder) as worker,
    ):
        yield live_path(feed, worker, f"kafka://{kafka}", send, prefix)
    assert not any(folder.iterdir())


@pytest.fixture(params=["served", "over_kafka"])
def path(request):
    return request.getfixturevalue(request.param)


def follow(feed, match):
    return feed.socket(f"/feed?match={match.start.match}")


def test_the_feed_says_what_analyze_says(path, match, model_file):
    expected = analyzed(match, model_file)
    assert {"pass", "shot", "recognition", "network"} <= {each["type"] for each in expected}
    with follow(path.feed, match) as client:
        path.replay(match.records())
        assert news(until_ended(client)) == expected

    latest = {message["id"]: message for message in expected}
    gone = {message["of"] for message in expected if message["type"] == "retraction"}
    holding = [
        message
        for message in latest.values()
        if message["type"] != "retraction" and not gone & {message["id"], message.get("shot")}
    ]
    with follow(path.feed, match) as late:
        assert receive(late)["messages"] == holding
        assert receive(late)["type"] == "frame"


def test_corrupt_records_among_a_vendors_json_are_counted_and_skipped(path, match, model_file):
    records = [wire.encode_json(record) for record in match.records(block=100)]
    for index, corrupt in enumerate(CORRUPT, 1):
        records.insert(index * 5, corrupt)
    before = path.analyzer.metric("records_skipped_total", cause="corrupt")
    with follow(path.feed, match) as client:
        path.send(match.start.match, records)
        assert news(until_ended(client)) == analyzed(match, model_file)
    assert path.analyzer.metric("records_skipped_total", cause="corrupt") == before + len(CORRUPT)


def test_a_match_is_seen_again_after_a_whole_replay_and_after_half_of_one(path, match, model_file):
    records = list(match.records(block=100))
    with follow(path.feed, match) as client:
        path.replay(records)
        until_ended(client)
        path.replay(records[: len(records) // 2])
        path.replay(records)
        until_ended(client)
        again = [message for message in until_ended(client) if message["type"] != "frame"]
    assert again[0]["messages"] == []
    assert again[1:] == analyzed(match, model_file)


def test_a_real_attack(path, real_data, model_file):
    file = real_data / "handball" / "attack.csv"
    with path.feed.socket("/feed?match=attack") as client:
        replayed = run("replay", file, *path.replay_options)
        assert replayed.returncode == 0, replayed.stderr
        messages = news(until_ended(client))
    printed = run("analyze", file, "--model", model_file, "--json").stdout
    assert messages == [json.loads(line) for line in printed.splitlines()]

    def of(kind):
        return list({each["id"]: each for each in messages if each["type"] == kind}.values())

    (shot,) = of("shot")
    assert shot["player"] == "201"
    assert abs(shot["t_ms"] - 8100) <= 200
    assert of("pass") and of("network")
    assert sorted(each["side"] for each in of("recognition")) == ["defence", "offence"]


def test_health_and_the_page(path):
    for url in (f"{path.analyzer.url}/healthz", f"{path.feed.url}/healthz", path.feed.url):
        with fetch(url, timeout=TIMEOUT) as response:
            assert response.status == 200


@pytest.mark.parametrize("endpoint", ["/feed", "/ingest"])
def test_only_the_servers_own_pages_may_connect(served, endpoint):
    with served.feed.socket(endpoint, origin=served.feed.url):
        pass
    for origin in ("http://elsewhere.example", "http://127.0.0.1:1", "null"):
        with pytest.raises(InvalidStatus, match="403"), served.feed.socket(endpoint, origin=origin):
            pass


def test_another_host_name_is_refused(served):
    with pytest.raises(HTTPError, match="403"):
        fetch(Request(served.feed.url, headers={"Host": "elsewhere.example"}), timeout=TIMEOUT)


@pytest.mark.parametrize("ending", ["", "/", "/ingest", "/feed"])
def test_replay_finds_the_endpoint_and_reports_skipped_records(served, ending):
    start = MatchStart(match=unique(), sport="curling")
    with pytest.raises(RecordError, match=r"skipped 1 of 2.*curling"):
        asyncio.run(replay([start], served.feed.url + ending, speed=0))


def test_a_taken_port_is_a_clear_error(served):
    port = served.feed.url.rpartition(":")[2]
    done = run("serve", "--port", port)
    assert done.returncode == 1
    assert done.stderr.startswith(f"backcourt: cannot listen on 127.0.0.1:{port}")


@pytest.mark.parametrize("scheme", ["ws", "kafka"])
def test_nobody_at_the_address_is_a_clear_error(scheme, monkeypatch):
    monkeypatch.setattr(topics, "CONNECT_TIMEOUT_MS", 200)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(TransportError, match=address):
            asyncio.run(replay([], f"{scheme}://{address}", speed=0))
