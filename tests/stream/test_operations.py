"""Servers in this process, where their time limits can be shortened."""

import asyncio
from contextlib import ExitStack, closing, suppress
from functools import partial
from urllib.error import HTTPError

import pytest
from anyio.from_thread import start_blocking_portal
from kafka import KafkaProducer

from backcourt_models import naming
from backcourt_models.errors import InputError, TransportError
from backcourt_models.model_file import load_model, save_model
from backcourt_models.records import MatchStart
from backcourt_models.sport import HANDBALL
from backcourt_offline.analysis import cut_moves
from backcourt_offline.moves_archive import read_archive
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_offline.training import train
from backcourt_stream import decisions, health, model_watch, wire
from backcourt_stream.cluster import connected
from backcourt_stream.feed.relay import KafkaDesk
from backcourt_stream.folder import Folder
from backcourt_stream.metrics import RecordMetrics, new_registry
from backcourt_stream.model_topic import ModelTopic
from backcourt_stream.model_watch import ModelWatch
from backcourt_stream.replay import replay
from backcourt_stream.serve import serving
from backcourt_stream.topics import PARTITIONS, KafkaSettings, Topics
from backcourt_stream.worker import working
from backcourt_stream.worker.fetching import BatchConsumer
from backcourt_stream.worker.lane import Lane, home_of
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
    settings = KafkaSettings(unique())
    send = partial(replay, [MatchStart(match="m")], f"kafka://{kafka}", speed=0, kafka=settings)
    worker = start(working(None, Topics.at(kafka, settings), port=0, checkpoint_s=1))
    asyncio.run(send())
    eventually(lambda: worker.metric("open_matches") == 1)
    monkeypatch.setattr(decisions, "ABANDON_S", 0)
    eventually(lambda: worker.metric("matches_abandoned_total") == 1)
    assert (worker.metric("open_matches"), complaint(worker)) == (0, "")
    checkpoints = read_topic(kafka, settings.prefix, "checkpoints")
    assert {each.partition - int(each.key) for each in checkpoints} == {0}

    monkeypatch.setattr(Lane, "_take", lambda *_: asyncio.Future())
    monkeypatch.setattr(health, "STUCK_S", 1)
    asyncio.run(send())
    eventually(lambda: "partition" in complaint(worker) and worker.metric("lag_records") == 2)


@pytest.mark.parametrize("mishap", ["a cancellation is swallowed", "a fetch is dropped"])
def test_no_lane_passes_over_records(kafka, start, monkeypatch, mishap):
    """Both can happen in a rebalance: the first in aiokafka, and the second in Faust."""
    restore, take, getmany = Lane._restore, Lane._take, BatchConsumer.getmany
    settings, gaps, struck, sent = KafkaSettings(unique()), [], [], 0

    async def restoring_through_a_rebalance(lane):
        if lane.partition == home_of("m", PARTITIONS) and not struck:
            while not (lane.queue.full() and lane.queue._queue[0]):
                if lane.queue.full():
                    lane.queue.get_nowait()  # only a turn for chores
                await asyncio.sleep(0)
            struck.append(lane)
            lane._shared.consumer.resume_flow()
            with suppress(asyncio.CancelledError):
                await asyncio.Future()
        return await restore(lane)

    async def dropping_one(consumer, timeout):
        async for message in getmany(consumer, timeout):
            if struck:
                yield message
            struck.append(message)

    async def noting_gaps(lane, record):
        if record.offset != lane.offset:
            gaps.append((lane.offset, record.offset))
        await take(lane, record)

    monkeypatch.setattr("backcourt_stream.worker.lane.WAITING_FETCHES", 2)
    monkeypatch.setattr(Lane, "_take", noting_gaps)
    if "swallowed" in mishap:
        monkeypatch.setattr(Lane, "_restore", restoring_through_a_rebalance)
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
        async with connected(Topics.at(kafka, KafkaSettings(unique()))) as cluster:
            assert await KafkaDesk(cluster).model() is None
            await ModelTopic(cluster).publish(model, from_file=True)
            before = len(await cluster.read_all(cluster.topics.models, 1))
            await KafkaDesk(cluster).publish(edited)
            assert len(await cluster.read_all(cluster.topics.models, 1)) < 2 * before
            await ModelTopic(cluster).publish(model, from_file=True)
            assert (await KafkaDesk(cluster).model()).hash == edited.hash

    asyncio.run(edit())


def test_an_edit_in_serve_is_saved_and_its_folder_is_not_shared(model, edited, tmp_path):
    file, data = tmp_path / "club.model", tmp_path / "data"
    save_model(model, file)

    async def edit():
        async with serving(file, port=0, data=data) as server:
            await server.station.publish(edited)
            assert load_model(file).hash == edited.hash
            with pytest.raises(InputError, match="another `serve`"):
                async with serving(None, port=0, data=data):
                    pass
        file.write_bytes(b"no longer a model")
        async with serving(file, port=0, data=data) as server:
            assert (await server.station.model()).hash == edited.hash

    asyncio.run(edit())


def test_serve_stops_at_a_move_that_it_cannot_store_and_stores_it_when_started_again(tmp_path):
    recording = simulate_match(3, Settings(minutes=4)).recording

    def full(*_):
        raise InputError("cannot write: No space left on device")

    async def play():
        async with serving(None, port=0, data=tmp_path) as server:
            for record in recording.records():
                await server.station.take(wire.encode(record))
            with pytest.MonkeyPatch.context() as patch, suppress(TransportError):
                patch.setattr(Folder, "archive", full)
                await server.station.flush()
            await server.station.save()

    async def start_again():
        async with serving(None, port=0, data=tmp_path):
            pass

    with pytest.raises(TransportError, match="No space left"):
        asyncio.run(play())
    asyncio.run(start_again())
    assert len(read_archive(tmp_path)) == len(cut_moves(recording)) > 0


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
