"""What the package `kafka` relies on in Faust and aiokafka beyond their public interfaces.

After an upgrade, a failure here names the part that has changed. None of this needs a broker.
"""

import ast
import asyncio
import inspect
from operator import attrgetter
from pathlib import Path

import faust
import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.consumer.group_coordinator import GroupCoordinator
from faust.serializers.codecs import Codec
from faust.transport.drivers.aiokafka import Consumer
from mode.threads import WorkerThread

import backcourt_stream
from backcourt_stream.kafka import faust_consumer
from backcourt_stream.kafka.topics import Topics
from backcourt_stream.kafka.worker import faust_app

TOPICS = Topics.at("127.0.0.1:9092")  # never connected to
USED = [
    "faust._thread.Worker",
    "faust._thread._ensure_consumer",
    "faust._thread.call_thread",
    "faust._to_message",
    "faust._read_offset.clear",
    "faust.flow_active",
    "aiokafka._coordinator",
    "aiokafka._subscription.subscription.assignment",
    "coordinator.fetch_committed_offsets",
    "producer._message_accumulator._batch_ttl",
]
OVERRIDDEN = [
    (Consumer, faust_consumer.BatchConsumer, "getmany"),
    (Consumer, faust_consumer.BatchConsumer, "stop_flow"),
    (Consumer, faust_consumer.BatchConsumer, "resume_flow"),
    (Consumer, faust_consumer.BatchConsumer, "perform_seek"),
    (Consumer, faust_consumer.BatchConsumer, "on_buffer_full"),
    (Consumer, faust_consumer.BatchConsumer, "verify_event_path"),
    (Codec, faust_consumer._FetchCodec, "_loads"),
    (WorkerThread, faust_consumer._DaemonThread, "start"),
]


@pytest.mark.parametrize("path", USED)
def test_what_is_used_still_exists(path, tmp_path):
    async def look_up():
        client = AIOKafkaConsumer(TOPICS.input, **TOPICS.client())
        plain = faust.App("plain", datadir=tmp_path, loop=asyncio.get_running_loop()).consumer
        owners = {"faust": plain, "aiokafka": client, "coordinator": GroupCoordinator}
        owners["producer"] = producer = AIOKafkaProducer(**TOPICS.client())
        owner, _, attribute = path.partition(".")
        try:
            attrgetter(attribute)(owners[owner])
        except AttributeError as error:
            pytest.fail(f"{path} is used, and is gone: {error}")
        finally:
            await client.stop()
            await producer.stop()

    asyncio.run(look_up())


@pytest.mark.parametrize(("base", "ours", "name"), OVERRIDDEN, ids=[row[2] for row in OVERRIDDEN])
def test_what_is_overridden_is_still_called_the_same_way(base, ours, name):
    def form(method):
        kind = inspect.iscoroutinefunction(method), inspect.isasyncgenfunction(method)
        return list(inspect.signature(method).parameters), kind

    assert hasattr(base, name), f"{ours.__name__} overrides {base.__name__}.{name}, which is gone"
    assert form(getattr(base, name)) == form(getattr(ours, name)), f"{name} has changed"


def test_the_app_uses_our_consumer_and_no_variable_of_the_environment(tmp_path, monkeypatch):
    async def build():
        app = faust_app(TOPICS, TOPICS.servers, tmp_path)
        return app.conf.id, type(app.consumer), app.conf.broker_session_timeout

    monkeypatch.setenv("APP_VERSION", "1.4.2")
    monkeypatch.setenv("BROKER_SESSION_TIMEOUT", "600")
    assert asyncio.run(build()) == ("backcourt.workers", faust_consumer.BatchConsumer, 6)


def foreign_private_names(file):
    """Attributes with a leading underscore that a file reads, but neither assigns nor defines."""
    nodes = list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    own = {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
    own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)}
    private = {node.attr for node in attributes if node.attr[0] == "_" != node.attr[1]}
    return private - own - {"_replace", "_asdict"}


def test_the_list_is_complete_and_no_other_file_uses_private_parts():
    listed = {name for path in USED for name in path.split(".") if name.startswith("_")}
    files = Path(backcourt_stream.__file__).parent.glob("kafka/*.py")
    found = {file.name: names for file in files if (names := foreign_private_names(file))}
    assert found.pop("connection.py") == {"_message_accumulator"}
    assert found == {"faust_consumer.py": listed - {"_message_accumulator", "_batch_ttl"}}
