"""Servers in this process, where their time limits can be shortened."""

import asyncio
from contextlib import ExitStack, closing, suppress
from functools import partial
from urllib.error import HTTPError

import pytest
from anyio.from_thread import start_blocking_portal
from kafka import KafkaAdminClient, KafkaProducer
from kafka.admin import ConfigResource

from backcourt_models.errors import InputError, TransportError
from backcourt_models.records import MatchStart
from backcourt_models.sport import HANDBALL
from backcourt_models.tactics import naming
from backcourt_models.tactics.model_file import load_model, save_model
from backcourt_offline.training import train
from backcourt_stream.kafka.connection import connected
from backcourt_stream.kafka.faust_consumer import BatchConsumer
from backcourt_stream.kafka.feed_relay import KafkaBackend, relaying
from backcourt_stream.kafka.model_registry import ModelTopic
from backcourt_stream.kafka.partition_processor import PartitionProcessor, partition_of
from backcourt_stream.kafka.topics import PARTITIONS, KafkaSettings, Topics
from backcourt_stream.kafka.worker import working
from backcourt_stream.runtime import control_records, health, model_watch, wire
from backcourt_stream.runtime.metrics import RecordMetrics, new_registry
from backcourt_stream.runtime.model_watch import ModelWatch
from backcourt_stream.runtime.serve import serving
from backcourt_stream.sources.replay import replay
from tests.moves import synthetic_moves
from tests.needs import TIMEOUT
from tests.stream.matchday import enlarged, read_topic, unique
from tests.stream.processes import Server, eventually, fetch


@pytest.fixture(scope="module")
def model():
    return enlarged(train(synthetic_moves(60), sport=HANDBALL))


@pytest.fixture(scope="module")
def edited(model):
    return naming.rename(model, model.offence.tactics[0].id, "Kreisel")


@pytest.fixture
def start():
    with start_blocking_portal() as portal, ExitStack() as services:

        def enter(service):
            return Server(
                None, services.enter_context(portal.wrap_async_context_manager(service)).url
            )

        yield enter


def complaint(server):
    try:
        with fetch(f"{server.url}/healthz", timeout=TIMEOUT):
            return ""
    except HTTPError as error:
        return error.read().decode()


def test_a_worker_releases_a_silent_match_and_says_when_it_is_stuck(kafka, start, monkeypatch):
    monkeypatch.setenv("APP_VERSION", "1.4.2")  # which Faust would take for a setting of its own
    settings = KafkaSettings(unique())
    send = partial(replay, [MatchStart(match="m")], f"kafka://{kafka}", speed=0, kafka=settings)
    worker = start(working(None, Topics.at(kafka, settings), port=0, checkpoint_s=1))
    asyncio.run(send())
    eventually(lambda: worker.metric("open_matches") == 1)
    monkeypatch.setattr(control_records, "ABANDON_S", 0)
    eventually(lambda: worker.metric("matches_abandoned_total") == 1)
    assert (worker.metric("open_matches"), complaint(worker)) == (0, "")
    checkpoints = read_topic(kafka, settings.prefix, "checkpoints")
    assert {each.partition - int(each.key) for each in checkpoints} == {0}

    monkeypatch.setattr(PartitionProcessor, "_take", lambda *_: asyncio.Future())
    monkeypatch.setattr(health, "STUCK_S", 1)
    asyncio.run(send())
    eventually(lambda: "partition" in complaint(worker) and worker.metric("lag_records") == 2)


@pytest.mark.parametrize("mishap", ["a cancellation is swallowed", "a fetch is dropped"])
def test_no_processor_passes_over_records(kafka, start, monkeypatch, mishap):
    """Both can happen in a rebalance: the first in aiokafka, and the second in Faust."""
    restore, take, getmany = (
        PartitionProcessor._restore,
        PartitionProcessor._take,
        BatchConsumer.getmany,
    )
    settings, gaps, struck, sent = KafkaSettings(unique()), [], [], 0

    async def restoring_through_a_rebalance(processor):
        if processor.partition == partition_of("m", PARTITIONS) and not struck:
            while not (processor.queue.full() and processor.queue._queue[0]):
                if processor.queue.full():
                    processor.queue.get_nowait()  # only a wake-up for maintenance
                await asyncio.sleep(0)
            struck.append(processor)
            processor._shared.consumer.resume_flow()
            with suppress(asyncio.CancelledError):
                await asyncio.Future()
        return await restore(processor)

    async def dropping_one(consumer, timeout):
        async for message in getmany(consumer, timeout):
            if struck:
                yield message
            struck.append(message)

    async def noting_gaps(processor, record):
        if record.offset != processor.offset:
            gaps.append((processor.offset, record.offset))
        await take(processor, record)

    monkeypatch.setattr("backcourt_stream.kafka.partition_processor.WAITING_FETCHES", 2)
    monkeypatch.setattr(PartitionProcessor, "_take", noting_gaps)
    if "swallowed" in mishap:
        monkeypatch.setattr(PartitionProcessor, "_restore", restoring_through_a_rebalance)
    else:
        monkeypatch.setattr(BatchConsumer, "getmany", dropping_one)
    worker = start(working(None, Topics.at(kafka, settings), port=0, checkpoint_s=1))
    with closing(KafkaProducer(bootstrap_servers=kafka)) as vendor:

        def send():
            nonlocal sent
            vendor.send(f"{settings.prefix}.input", wire.encode(MatchStart(match="m")), b"m").get()
            sent += 1

        eventually(lambda: send() or worker.metric("open_matches"))
    eventually(lambda: gaps or worker.metric("records_total") >= sent)
    assert struck
    assert gaps == []


def test_an_edit_in_kafka_costs_little_and_outlives_a_workers_restart(kafka, model, edited):
    async def edit():
        async with connected(Topics.at(kafka, KafkaSettings(unique())), as_service=True) as cluster:
            assert await KafkaBackend(cluster).model() is None
            await ModelTopic(cluster).publish(model, from_file=True)
            before = len(await cluster.read_all(cluster.topics.models, 1))
            await KafkaBackend(cluster).publish(edited)
            assert len(await cluster.read_all(cluster.topics.models, 1)) < 2 * before
            await ModelTopic(cluster).publish(model, from_file=True)
            assert (await KafkaBackend(cluster).model()).hash == edited.hash

            # Another file of the same descent is given the edit, and keeps what is its own.
            last = model.offence.tactics[-1].id
            await ModelTopic(cluster).publish(naming.dismiss(model, last), from_file=True)
            assert (await KafkaBackend(cluster).model()).hash == naming.dismiss(edited, last).hash
            assert await ModelTopic(cluster).has_file(model)
            assert not await ModelTopic(cluster).has_file(edited)

    asyncio.run(edit())


@pytest.fixture
def premade(kafka):
    """Topics that an administrator has made beforehand, and a way to read their settings."""
    topics = Topics.at(kafka, KafkaSettings(unique()))
    with closing(KafkaAdminClient(bootstrap_servers=kafka)) as admin:
        compacted = {"cleanup.policy": "compact", "retention.ms": "-1"}
        sized = {"retention.ms": "-1", "retention.bytes": "4000000000"}
        made = {topics.moves: compacted, topics.models: {}, topics.checkpoints: sized}
        admin.create_topics({name: {"num_partitions": 2, "configs": made[name]} for name in made})

        def retention(name):
            keys = ["retention.ms", "retention.bytes", "cleanup.policy"]
            found = admin.describe_configs([ConfigResource("topic", name)], config_filter="all")
            return [found["topic"][name][key]["value"] for key in keys]

        yield topics, retention


def test_a_service_sets_the_retention_of_topics_that_were_made_beforehand(premade, start):
    topics, retention = premade
    start(relaying(topics, port=0))
    for name in topics.moves, topics.models:
        eventually(lambda name=name: retention(name) == ["-1", "-1", "delete"])
    assert retention(topics.checkpoints) == ["-1", "4000000000", "delete"]


def test_a_service_that_may_not_set_the_retention_refuses_to_start(premade, start, monkeypatch):
    def denied(_, resources, **options):
        return {"topic": {resources[0].name: "[Error 29] TopicAuthorizationFailedError"}}

    monkeypatch.setattr(KafkaAdminClient, "alter_configs", denied)
    with pytest.raises(TransportError, match=r"\.moves must keep.*Set retention\.ms=-1"):
        start(working(None, premade[0], port=0, checkpoint_s=1))


def test_an_edit_in_serve_is_saved_and_its_folder_is_not_shared(model, edited, tmp_path):
    file, data = tmp_path / "club.model", tmp_path / "data"
    save_model(model, file)

    async def edit():
        async with serving(file, port=0, data=data) as server:
            await server.embedded.publish(edited)
            assert load_model(file).hash == edited.hash
            with pytest.raises(InputError, match="another `serve`"):
                async with serving(None, port=0, data=data):
                    pass
        file.write_bytes(b"no longer a model")
        async with serving(file, port=0, data=data) as server:
            assert (await server.embedded.model()).hash == edited.hash

    asyncio.run(edit())


def test_serve_reads_no_edit_back_and_an_edit_overwrites_no_new_model(model, edited, tmp_path):
    save_model(model, file := tmp_path / "club.model")
    retrained = train(synthetic_moves(40), sport=HANDBALL)

    async def edit():
        watch = ModelWatch(file, RecordMetrics(new_registry()))
        await watch.read(needed=True)
        await watch.write(edited)
        replacements = watch.replacements()
        following = asyncio.ensure_future(anext(replacements))
        await asyncio.sleep(2 * model_watch.POLL_S)
        save_model(retrained, file)
        with pytest.raises(InputError, match="just been replaced"):
            await watch.write(model)
        assert (await following).hash == load_model(file).hash == retrained.hash
        await replacements.aclose()

    asyncio.run(edit())
