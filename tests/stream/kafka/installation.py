"""Workers and feeds in this process, which start sooner and whose time limits can be shortened."""

import asyncio
from contextlib import closing, contextmanager
from functools import cache

from anyio.from_thread import start_blocking_portal
from kafka import KafkaAdminClient, TopicPartition

from backcourt_models.tactics.model_file import decode_model
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_offline.training.play_trainer import PlayTrainer
from backcourt_stream.kafka.feed_relay import relaying
from backcourt_stream.kafka.partition_processor import partition_of
from backcourt_stream.kafka.topics import KafkaSettings, Topics
from backcourt_stream.kafka.worker import working
from backcourt_stream.sources.sender import sending
from tests.stream.matchday import renamed, unique
from tests.stream.processes import Server
from tests.version_1 import content

MODEL = decode_model(content("default.model"))


@cache
def recording(id, seed=3):
    return renamed(simulate_match(seed, Settings(minutes=4)).recording, id)


def halves(match):
    records = list(match.records(100))
    return records[: len(records) // 2], records[len(records) // 2 :]


class Installation:
    """Its input has few partitions, so that matches share them."""

    def __init__(self, kafka, partitions=1):
        self.kafka, self.partitions = kafka, partitions
        self.topics = Topics.at(kafka, KafkaSettings(unique()))
        with self.admin() as admin:
            admin.create_topics({self.topics.input: {"num_partitions": partitions}})

    def admin(self):
        return closing(KafkaAdminClient(bootstrap_servers=self.kafka))

    def worker(self, model=None):
        return _started(working(model, self.topics, port=0, checkpoint_s=0.1))

    def feed(self, data=None):
        return _started(relaying(self.topics, port=0, data=data, make_trainer=PlayTrainer))

    def send(self, records):
        async def connection():
            async with sending(f"kafka://{self.kafka}", kafka=self.topics.settings) as sender:
                for record in records:
                    await sender.send(record)

        asyncio.run(connection())

    def source(self, match):
        return TopicPartition(self.topics.input, partition_of(match, self.partitions))


@contextmanager
def _started(service):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(service) as ready:
        yield Server(None, ready.url)
        assert not ready.work.done(), ready.work.exception()
