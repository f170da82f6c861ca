"""`serve` and the Kafka path, as real processes with a real websocket client and broker."""

import asyncio
import json
import random
import socket
from base64 import b64decode
from contextlib import closing
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import Request

import pytest
from aiokafka import AIOKafkaProducer
from kafka import KafkaProducer
from websockets.exceptions import InvalidStatus

from backcourt_models.attack import AttackTracks
from backcourt_models.errors import RecordError, TransportError
from backcourt_models.move_codec import pack_move
from backcourt_models.records import MatchStart
from backcourt_models.tactics.model_file import load_model, save_model
from backcourt_offline.analysis import analyze, cut_match, moves_among
from backcourt_offline.simulator import simulate_match
from backcourt_offline.training.archives import is_archive, read_archive
from backcourt_stream.kafka import topics
from backcourt_stream.runtime import wire
from backcourt_stream.sources.replay import replay
from tests.needs import TIMEOUT
from tests.plays import club_match, taught_model
from tests.stream.matchday import FULL, plain, read_topic, renamed, unique
from tests.stream.processes import eventually, fetch, news, receive, run, running, until_ended

CORRUPT = [b"{not json", b"\xbcF\x01\x00 cut short", b'{"type": "frames", "match": 7}', b""]


@pytest.fixture(scope="module")
def simulated():
    return club_match(11, minutes=5).recording


@pytest.fixture
def match(simulated):
    """The simulated match under a new id, since the tests share their servers."""
    return renamed(simulated)


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("model") / "club.model"
    save_model(taught_model(), file)
    return file


def analyzed(match, model_file=None):
    return plain(analyze(match, load_model(model_file) if model_file else None))


def live_path(feed, analyzer, to, send, archive, dead_letters, prefix=topics.DEFAULT_PREFIX):
    return SimpleNamespace(
        feed=feed,
        analyzer=analyzer,
        send=send,
        archive=archive,
        dead_letters=dead_letters,
        settings=topics.KafkaSettings(prefix),
        replay_options=["--to", to, "--topic-prefix", prefix, "--speed", "0"],
        replay=lambda records: asyncio.run(
            replay(records, to, speed=0, kafka=topics.KafkaSettings(prefix))
        ),
    )


@pytest.fixture(scope="module")
def served(model_file, tmp_path_factory):
    def send(_, records):
        with server.socket("/ingest") as vendor:
            for record in records:
                vendor.send(record)
            vendor.send("sync")
            assert receive(vendor)["records"] == len(records)

    def dead_letters():
        lines = (data / "dead-letters.jsonl").read_bytes().splitlines()
        return [(b64decode(each["base64"]), each["reason"]) for each in map(json.loads, lines)]

    data = tmp_path_factory.mktemp("data")
    with running("serve", "--model", model_file, "--data", data) as server:
        yield live_path(server, server, server.url.replace("http", "ws"), send, data, dead_letters)


@pytest.fixture(scope="module")
def over_kafka(kafka, model_file, tmp_path_factory):
    def send(match, records):
        with closing(KafkaProducer(bootstrap_servers=kafka)) as vendor:
            for record in records:
                vendor.send(f"{prefix}.input", record, match.encode())
            vendor.flush(TIMEOUT)

    def dead_letters():
        letters = read_topic(kafka, prefix, "dead-letters")
        return [(each.value, dict(each.headers)["reason"].decode()) for each in letters]

    prefix, folder = unique(), tmp_path_factory.mktemp("cwd")
    options = ["--kafka", kafka, "--topic-prefix", prefix]
    with (
        running("feed", *options, cwd=folder) as feed,
        running("worker", *options, "--model", model_file, cwd=folder) as worker,
    ):
        url = f"kafka://{kafka}"
        yield live_path(feed, worker, url, send, url, dead_letters, prefix)
    assert not any(folder.iterdir())


@pytest.fixture(params=["served", "over_kafka"])
def path(request):
    return request.getfixturevalue(request.param)


def follow(feed, match):
    return feed.socket(f"/feed?match={match.start.match}")


def test_the_feed_says_what_analyze_says(path, match, model_file):
    expected = analyzed(match, model_file)
    kinds = {"pass", "shot", "recognition", "network", "attack", "play", "forecast"}
    assert kinds <= {each["type"] for each in expected}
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


def malformed(match, count):
    """Records that are cut short, overlong, of the wrong shape or plain noise."""
    rng = random.Random(0)
    good = [wire.encode(match.frames[:2]), wire.encode_json(match.frames[:2])]
    good.append(wire.encode(match.start))
    kinds = [
        lambda: (data := rng.choice(good))[: rng.randrange(len(data))],
        lambda: rng.choice(good) + b"\x01" + rng.randbytes(4),
        lambda: rng.randbytes(rng.randrange(200)),
        lambda: rng.choice(CORRUPT),
    ]
    large = [b"[" * 100_000, b" " * (wire.MAX_RECORD_BYTES + 1)]
    return large + [rng.choice(kinds)() for _ in range(count - len(large))]


def test_malformed_records_become_dead_letters_and_the_match_goes_on(path, match, model_file):
    records = [wire.encode_json(record) for record in match.records(block=100)]
    bad = malformed(match, 10_000 if FULL else 500)
    mixed = [
        each
        for index, record in enumerate(records)
        for each in (*bad[index :: len(records)], record)
    ]
    before = path.analyzer.metric("records_skipped_total", cause="corrupt")
    with follow(path.feed, match) as client:
        for data in bad:
            client.send(data)
        path.send(match.start.match, mixed)
        assert news(until_ended(client)) == analyzed(match, model_file)
    assert path.analyzer.metric("records_skipped_total", cause="corrupt") == before + len(bad)
    eventually(lambda: len(path.dead_letters()) >= len(bad))
    reasons = {data[:100]: reason for data, reason in path.dead_letters()}
    assert reasons.keys() >= {data[:100] for data in bad}
    assert reasons[b" " * 100] == "a record of 1,000,001 bytes is over 1,000,000"


@pytest.mark.parametrize("codec", ["lz4", "snappy", "zstd"])
def test_a_vendor_may_compress_its_batches(over_kafka, kafka, match, model_file, codec):
    async def send():
        async with AIOKafkaProducer(bootstrap_servers=kafka, compression_type=codec) as vendor:
            for record in match.records(block=200):
                topic, key = f"{over_kafka.settings.prefix}.input", match.start.match.encode()
                await vendor.send(topic, wire.encode(record), key)

    with follow(over_kafka.feed, match) as client:
        asyncio.run(send())
        assert news(until_ended(client)) == analyzed(match, model_file)


def test_the_archive_has_each_attack_and_each_move_once(path, simulated):
    # On the same day, the library would know it for the other tests' match and use that one's id.
    match = renamed(simulated, later_ms=86_400_000)

    def archived():
        cuts = read_archive(path.archive, kafka=path.settings)
        return stored([cut for cut in cuts if cut.match == match.start.match])

    def stored(cuts):
        moves = sorted(map(pack_move, moves_among(cuts)), key=lambda move: move.t_ms)
        return moves, [cut for cut in cuts if isinstance(cut, AttackTracks)]

    moves, attacks = expected = stored(cut_match(match))
    assert attacks and any(move.outcome for move in moves)
    with follow(path.feed, match) as client:
        for _ in range(2):
            path.replay(match.records())
            until_ended(client)
    eventually(lambda: archived() == expected)
    assert is_archive(path.archive)
    assert read_archive(path.archive, sport="basketball", kafka=path.settings) == []


def test_a_correction_posted_to_the_feed_revises_the_shot(path, match):
    *playing, _ = match.records()
    with follow(path.feed, match) as client:
        path.replay(playing)
        while (shot := receive(client))["type"] != "shot":
            pass
        body = {"type": "correction", "match": shot["match"], "shot": shot["id"], "side": "offence"}
        with fetch(f"{path.feed.url}/corrections", json.dumps(body).encode(), TIMEOUT) as response:
            assert response.status == 202
        while (revised := receive(client)).get("reason") != "corrected":
            pass
    assert revised["shot"] == shot["id"]
    with pytest.raises(HTTPError, match="400"):
        fetch(f"{path.feed.url}/corrections", wire.encode(match.start), TIMEOUT)


def test_memory_is_flat_from_match_to_match(path, simulated):
    recording = simulate_match(3).recording if FULL else simulated
    sizes = []
    for _ in range(50 if FULL else 8):
        match = renamed(recording)
        with follow(path.feed, match) as client:
            path.replay(match.records(block=200))
            until_ended(client)
        servers = path.analyzer, path.feed
        sizes.append([each.metric("process_resident_memory_bytes") / 1e6 for each in servers])
    for name, size in zip(("analyzer", "feed"), zip(*sizes, strict=True), strict=True):
        print(f"{name}: {' '.join(f'{each:.0f}' for each in size)} MB")
        assert size[-1] <= 1.1 * size[2]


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
            asyncio.run(replay([MatchStart(match="m")], f"{scheme}://{address}", speed=0))
