"""Servers in this process, where their time limits can be shortened."""

import asyncio
from contextlib import ExitStack
from functools import partial
from urllib.error import HTTPError

import pytest
from anyio.from_thread import start_blocking_portal

from backcourt_models import naming
from backcourt_models.errors import InputError
from backcourt_models.model_file import load_model, save_model
from backcourt_models.records import MatchStart
from backcourt_models.sport import HANDBALL
from backcourt_offline.training import train
from backcourt_stream import decisions, health
from backcourt_stream.cluster import connected
from backcourt_stream.feed.relay import KafkaDesk
from backcourt_stream.model_topic import ModelTopic
from backcourt_stream.replay import replay
from backcourt_stream.serve import serving
from backcourt_stream.topics import KafkaSettings, Topics
from backcourt_stream.worker import working
from backcourt_stream.worker.lane import Lane
from tests.moves import synthetic_moves
from tests.needs import TIMEOUT
from tests.stream.matchday import enlarged, unique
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

    monkeypatch.setattr(Lane, "_take", lambda *_: asyncio.Future())
    monkeypatch.setattr(health, "STUCK_S", 1)
    asyncio.run(send())
    eventually(lambda: "partition" in complaint(worker) and worker.metric("lag_records") == 2)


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
