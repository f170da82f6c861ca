"""Whatever dies, a client gets the messages of an undisturbed run."""

import asyncio
import json
import os
import random
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass

import pytest
from kafka import KafkaProducer

from backcourt_models.messages import Play, TacticNames
from backcourt_models.records import Frames
from backcourt_models.sport import HANDBALL
from backcourt_models.tactics.model_file import save_model
from backcourt_offline.analysis import analyze, analyze_to_end
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_offline.training import train
from backcourt_offline.training.archives import read_active_model
from backcourt_stream.analyzer import MatchAnalyzer
from backcourt_stream.feed.history import History
from backcourt_stream.kafka.partition_processor import partition_of
from backcourt_stream.kafka.topics import CONTROL_HEADER, PARTITIONS, KafkaSettings
from backcourt_stream.library.library import Library
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.envelope import Envelope
from backcourt_stream.sources.sender import sending
from tests.broker import ReplicatedCluster
from tests.moves import synthetic_moves
from tests.needs import TIMEOUT
from tests.plays import club_match, taught_model
from tests.stream.api.club import ask
from tests.stream.matchday import (
    FULL,
    Follower,
    enlarged,
    plain,
    playing,
    read_topic,
    renamed,
    unique,
)
from tests.stream.processes import eventually, running

KILLS, BLOCK, CHECKPOINT_S = (10, 1, "20") if FULL else (1, 10, "3")
HEAD = (40 if FULL else 1) * 60 * 20
"""Frames that have been played when the trouble starts."""
RESUME_S = 15
REPLICATED = bool(os.environ.get("BACKCOURT_TEST_REPLICATED"))
"""Whether the drills run on three brokers."""


@pytest.fixture(scope="module")
def matches():
    recordings = [
        simulate_match(seed, Settings(minutes=60 if FULL else 8)).recording for seed in (3, 4)
    ]
    return [renamed(recordings[index % 2], f"match-{index}") for index in range(8)]


@pytest.fixture(scope="module")
def models():
    model = train(synthetic_moves(40), sport=HANDBALL)
    return model, enlarged(model)


@dataclass
class Installation:
    kafka: str
    prefix: str
    processes: ExitStack

    def start(self, command, *options):
        if command == "worker":
            options += ("--checkpoint-seconds", CHECKPOINT_S)
        shared = "--kafka", self.kafka, "--topic-prefix", self.prefix
        return self.processes.enter_context(running(command, *shared, *options))

    def play(self, matches):
        return playing(matches, f"kafka://{self.kafka}", self.prefix, block=BLOCK, head=HEAD)


@pytest.fixture(scope="module")
def brokers(request, tmp_path_factory):
    if REPLICATED:
        with ReplicatedCluster(tmp_path_factory.mktemp("kafka")) as cluster:
            yield cluster.nodes
    else:
        yield [request.getfixturevalue("broker")]


@pytest.fixture
def club(brokers):
    with ExitStack() as processes:
        yield Installation(",".join(each.address for each in brokers), unique(), processes)


def send(to, records, **options):
    async def connection():
        async with sending(to, **options) as sender:
            for record in records:
                await sender.send(record)

    asyncio.run(connection())


def undisturbed(matches, model=None):
    return {match.start.match: plain(analyze(match, model)) for match in matches}


def test_workers_die_and_join_the_feed_dies_and_the_broker_restarts(
    club, brokers, matches, tmp_path
):
    rng, resumed_s = random.Random(0), []
    workers, data = [club.start("worker")], tmp_path / "data"
    with Follower(club.start("feed", "--data", data)) as client:
        with club.play(matches) as sent:
            eventually(lambda: len(client.pictured) == len(matches))
            for _ in range(KILLS):
                workers.append(club.start("worker"))
                client.catch_up(sent)
                time.sleep(rng.uniform(0, 5 if FULL else 1))
                workers.pop(rng.randrange(2)).kill()
                died = time.monotonic()
                client.catch_up(sent)
                resumed_s.append(time.monotonic() - died)
                print(f"caught up {resumed_s[-1]:.1f} s after a worker's death", flush=True)

            client.feed.kill()
            client.feed = club.start("feed", "--data", data)
            client.catch_up(sent)

            for broker in brokers:
                broker.stop()
                if REPLICATED:
                    client.catch_up(sent)
                broker.start()
                client.catch_up(sent)
        said = client.whole(matches)
    assert said == undisturbed(matches)
    assert client.connections == 2
    eventually(lambda: len(Library(data).matches()) == 2)  # the eight are copies of two
    print(f"{sum(map(len, said.values()))} messages")
    assert not FULL or max(resumed_s) < RESUME_S


def renaming(match, old, new):
    return TacticNames(id="names", match=match, t_ms=0, before=old.names, after=new.names)


def as_on_the_feed(messages):
    history = History(messages[0].match, "1", set(), 0)
    entries = [history.add(Envelope.of(message, "1"), 0, 0) or [] for message in messages]
    return [json.loads(entry.json) for each in entries for entry in each]


def swapped_as_in_the_topic(records, old, new):
    """Run bare analyzers over the input, changing the model where a worker said to."""
    said, analyzers, models = {}, {}, {}
    for stored in records:
        open_here = analyzers.setdefault(stored.partition, {})
        if CONTROL_HEADER in dict(stored.headers):
            assert json.loads(stored.value)["hash"] == new.hash
            models[stored.partition] = new
            for match, analyzer in open_here.items():
                said[match] += [renaming(match, old, new), *analyzer.use_model(new)]
            continue
        record = wire.decode(stored.value)
        if record.match not in said:
            open_here[record.match] = MatchAnalyzer(record, models.get(stored.partition, old))
        said.setdefault(record.match, []).extend(open_here[record.match].push(record))
    return {match: as_on_the_feed(messages) for match, messages in said.items()}


def test_a_crash_just_after_a_model_swap(club, matches, models, tmp_path):
    (old, new), file = models, tmp_path / "club.model"
    save_model(old, file)
    worker = club.start("worker", "--model", file)
    with Follower(club.start("feed")) as client:
        with club.play(matches) as sent:
            eventually(lambda: len(client.pictured) == len(matches))
            file.write_bytes(file.read_bytes()[:-1])
            eventually(lambda: worker.metric("models_rejected_total"))
            assert worker.metric("model_info", hash=old.hash) == 1
            save_model(new, file)
            eventually(lambda: worker.metric("model_info", hash=new.hash))
            worker.kill()
            club.start("worker")  # without the file: it finds both models in Kafka
            client.catch_up(sent)
        said = client.whole(matches)
    assert said == swapped_as_in_the_topic(read_topic(club.kafka, club.prefix, "input"), old, new)
    for messages in said.values():
        hashes = [each["model"]["hash"] for each in messages if each["type"] == "match_state"]
        assert (hashes[0], hashes[-1]) == (old.hash, new.hash)
    active = read_active_model(f"kafka://{club.kafka}", kafka=KafkaSettings(club.prefix))
    assert active.hash == new.hash


def test_a_match_on_the_wrong_partition_is_used_once_though_it_is_forwarded_twice(club, matches):
    match = matches[0]
    start, *rest = map(wire.encode, match.records(block=100))
    topic, key = f"{club.prefix}.input", match.start.match.encode()
    elsewhere = (partition_of(match.start.match, PARTITIONS) + 1) % PARTITIONS
    with (
        Follower(club.start("feed")) as client,
        closing(KafkaProducer(bootstrap_servers=club.kafka)) as vendor,
    ):
        vendor.send(topic, start, key).get(TIMEOUT)
        for record in rest[:-1]:
            vendor.send(topic, record, key, partition=elsewhere)
        worker = club.start("worker")
        eventually(lambda: worker.metric("records_total") == 2 * len(rest) - 1)
        forwarded = [each for each in read_topic(club.kafka, club.prefix, "input") if each.headers]
        for again in forwarded[:30]:  # as a worker does that goes back to its checkpoint
            vendor.send(topic, again.value, key, list(again.headers))
        vendor.send(topic, rest[-1], None, partition=elsewhere)
        assert client.whole([match]) == undisturbed([match])
    assert worker.metric("records_forwarded_total") == len(rest)
    assert worker.metric("records_total") == 2 * len(rest) + 1


def test_serve_goes_on_after_kill_9_and_a_torn_write(matches, models, tmp_path):
    (old, new), file, match = models, tmp_path / "club.model", matches[0]
    options = "serve", "--data", tmp_path / "data", "--model", file
    records = list(match.records(block=100))
    third = len(records) // 3

    save_model(old, file)
    with running(*options, "--checkpoint-seconds", "0.1") as first, Follower(first) as client:
        send(first.url, records[:third])
        taken = first.metric("checkpoints_total")
        send(first.url, records[third : third + 1])
        eventually(lambda: first.metric("checkpoints_total") > taken and client.pictured)
        ask(first.url, "takes", {"match": match.start.match, "graphic": "network"})
        first.kill()
        with running(*options) as second:  # the client is away for all of this one's life
            assert second.metric("records_total") <= 1
            save_model(new, file)
            eventually(lambda: second.metric("model_info", hash=new.hash))
            send(second.url, records[third + 1 : 2 * third])
            second.kill()
        with (tmp_path / "data" / "library.db-wal").open("ab") as log:
            log.write(b"\0\0\0\2 half of a page")
        with running(*options) as client.feed:
            send(client.feed.url, records[2 * third :])
            said = client.whole([match])
            assert ask(client.feed.url, "air", graphic="network", mode="manual")[1]["panels"]

    analyzer = MatchAnalyzer(match.start, old)
    expected = [message for record in records[: third + 1] for message in analyzer.push(record)]
    expected += [renaming(match.start.match, old, new), *analyzer.use_model(new)]
    expected += [message for record in records[third + 1 :] for message in analyzer.push(record)]
    assert said == {match.start.match: as_on_the_feed(expected)}


@pytest.fixture
def halted(tmp_path):
    """A match, its records before and after the middle of a play, and the file of its model."""
    match = club_match(11, minutes=5).recording
    play = [each for each in analyze_to_end(match, taught_model())[0] if isinstance(each, Play)][1]
    records = list(match.records(block=10))
    middle = next(
        index
        for index, record in enumerate(records)
        if isinstance(record, Frames) and record.t_ms[0] > (play.t_ms + play.end_ms) / 2
    )
    save_model(taught_model(), tmp_path / "club.model")
    return match, records[:middle], records[middle:], tmp_path / "club.model"


def until_checkpointed(server, to, records, **options):
    """Send records, and wait for a checkpoint that was taken at about the last of them."""
    send(to, records[:-1], **options)
    eventually(lambda: server.metric("records_total") == len(records) - 1)
    taken = server.metric("checkpoints_total")
    send(to, records[-1:], **options)
    eventually(lambda: server.metric("checkpoints_total") > taken)


def test_a_play_outlives_a_serve_that_is_killed_in_the_middle_of_it(halted, tmp_path):
    match, before, after, file = halted
    options = "serve", "--data", tmp_path / "data", "--model", file, "--checkpoint-seconds", "0.1"
    with running(*options) as first, Follower(first) as client:
        until_checkpointed(first, first.url, before)
        first.kill()
        with running(*options) as client.feed:
            send(client.feed.url, after)
            assert client.whole([match]) == undisturbed([match], taught_model())


def test_a_play_outlives_a_worker_that_is_killed_in_the_middle_of_it(halted, club):
    match, before, after, file = halted
    to, settings = f"kafka://{club.kafka}", KafkaSettings(club.prefix)
    worker = club.start("worker", "--model", file)
    with Follower(club.start("feed")) as client:
        until_checkpointed(worker, to, before, kafka=settings)
        worker.kill()
        club.start("worker")
        send(to, after, kafka=settings)
        assert client.whole([match]) == undisturbed([match], taught_model())
