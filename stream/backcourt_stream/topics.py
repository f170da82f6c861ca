"""Backcourt's Kafka topics: their names, creating them, and producing records."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from kafka import KafkaAdminClient, KafkaProducer
from kafka.errors import KafkaError, TopicAlreadyExistsError

from backcourt_models.errors import InputError, TransportError
from backcourt_models.records import Record
from backcourt_stream import wire

DEFAULT_PREFIX = "backcourt"
PARTITIONS = 12
"""The most workers that can share the load. Topics that exist already are left as they are."""
PICTURE_RETENTION_MS = 600_000
"""Nothing reads an old picture."""
CONNECT_TIMEOUT_MS = 10_000
"""Long enough for a broker that was started at the same moment."""
RECONNECT_MS = 1000
"""kafka-python would back off for up to 30 s, and miss a broker that has come back."""
WINDOW = 256
"""Records sent before waiting for the broker to have stored them."""

RUN_HEADER = "run"
VERSION_HEADER = ("v", b"1")


@dataclass(frozen=True)
class Topics:
    """One installation's topics on one cluster. All are keyed by match."""

    servers: tuple[str, ...]
    prefix: str

    @classmethod
    def at(cls, address: str, prefix: str = DEFAULT_PREFIX) -> "Topics":
        """Read `HOST[:PORT]`, or several with commas between, with or without `kafka://`."""
        servers = []
        for server in address.split(","):
            found = re.fullmatch(r"(?:kafka://)?([\w.-]+|\[[\w:]+\])(?::(\d+))?/?", server.strip())
            if not found or not 0 < (port := int(found[2] or 9092)) < 65536:
                raise InputError(f"{address!r} is not a Kafka address: give HOST:PORT")
            servers.append(f"{found[1]}:{port}")
        if not re.fullmatch(r"[A-Za-z0-9._-]{1,200}", prefix):
            raise InputError(f"the topic prefix {prefix!r} is not letters, digits, '.', '_' or '-'")
        return cls(tuple(servers), prefix)

    @property
    def input(self) -> str:
        return f"{self.prefix}.input"

    @property
    def output(self) -> str:
        return f"{self.prefix}.output"

    @property
    def pictures(self) -> str:
        """Frame messages travel apart, so that a feed that rebuilds need not read through them."""
        return f"{self.prefix}.pictures"

    def failure(self, cause: object) -> TransportError:
        return TransportError(f"cannot use Kafka at {','.join(self.servers)}: {cause}")

    def create(self) -> None:
        """Create the topics that are missing, raising TransportError if Kafka does not answer."""
        brief = {"retention.ms": str(PICTURE_RETENTION_MS), "segment.ms": str(PICTURE_RETENTION_MS)}
        configs = {self.input: {}, self.output: {}, self.pictures: brief}
        with _reported(self), closing(KafkaAdminClient(**_connection(self))) as admin:
            for name in configs.keys() - admin.list_topics():
                try:
                    options = {"num_partitions": PARTITIONS, "configs": configs[name]}
                    admin.create_topics({name: options})
                except TopicAlreadyExistsError:
                    continue  # another process was quicker
            admin.wait_for_topics(list(configs))


async def produce(records: AsyncIterator[Record], topics: Topics) -> None:
    """Write records to the input topic, returning once the broker has stored them all."""
    await asyncio.to_thread(topics.create)
    with _reported(topics):
        producer = await asyncio.to_thread(KafkaProducer, **_connection(topics))
        unconfirmed: list[Any] = []

        def confirm() -> None:
            while unconfirmed:
                unconfirmed.pop().get()

        try:
            async for record in records:
                key = record.match.encode()
                unconfirmed.append(producer.send(topics.input, wire.encode(record), key))
                if len(unconfirmed) >= WINDOW:
                    await asyncio.to_thread(confirm)
            await asyncio.to_thread(confirm)
        finally:
            producer.close(timeout=1)


def _connection(topics: Topics) -> dict[str, object]:
    return {
        "bootstrap_servers": list(topics.servers),
        "bootstrap_timeout_ms": CONNECT_TIMEOUT_MS,
        "reconnect_backoff_max_ms": RECONNECT_MS,
    }


@contextmanager
def _reported(topics: Topics) -> Iterator[None]:
    try:
        yield
    except KafkaError as error:
        raise topics.failure(error) from None
