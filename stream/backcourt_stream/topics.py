"""Backcourt's Kafka topics: their names, how to reach them, and creating them."""

import re
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import aiokafka.errors
import kafka.errors
from kafka import KafkaAdminClient

from backcourt_models.errors import InputError, TransportError

DEFAULT_PREFIX = "backcourt"
PARTITIONS = 12
"""The most workers that can share the load. Topics that exist already are left as they are."""
PICTURE_RETENTION_MS = 600_000
"""Nothing reads an old picture."""
CHECKPOINT_RETENTION_BYTES = 2**29
"""For each partition. By size and not by age, so that the latest checkpoint always stays."""
CONNECT_TIMEOUT_MS = 10_000
"""Long enough for a broker that was started at the same moment."""
RECONNECT_MS = 1000
"""kafka-python would back off for up to 30 s, and miss a broker that has come back."""

VERSION_HEADER = ("v", b"1")


@dataclass(frozen=True)
class KafkaSettings:
    """All that says how to use a cluster, but for its address."""

    prefix: str = DEFAULT_PREFIX
    tls: bool = False
    """Implied by any of the three files."""
    ca: Path | None = None
    cert: Path | None = None
    key: Path | None = None
    mechanism: str = "PLAIN"
    username: str | None = None
    password: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z0-9._-]{1,200}", self.prefix):
            raise InputError(f"the prefix {self.prefix!r} is not letters, digits, '.', '_' or '-'")
        if bool(self.username) != bool(self.password):
            raise InputError("SASL needs both --kafka-username and --kafka-password")
        if self.key and not self.cert:
            raise InputError("--kafka-key needs --kafka-cert")

    def security(self) -> dict[str, Any]:
        """Return keyword arguments that kafka-python and aiokafka both take."""
        context = self._context() if self.tls or self.ca or self.cert else None
        protocol = "SSL" if context else "PLAINTEXT"
        if not self.username:
            return {"security_protocol": protocol, "ssl_context": context}
        return {
            "security_protocol": f"SASL_{protocol}",
            "ssl_context": context,
            "sasl_mechanism": self.mechanism,
            "sasl_plain_username": self.username,
            "sasl_plain_password": self.password,
        }

    def _context(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self.ca)
            if self.cert:
                context.load_cert_chain(self.cert, self.key)
        except OSError as error:
            files = ", ".join(str(file) for file in (self.ca, self.cert, self.key) if file)
            raise InputError(f"cannot use {files} for TLS: {error.strerror}") from None
        return context


DEFAULT_SETTINGS = KafkaSettings()


class Layout(NamedTuple):
    """What the broker says of topics that exist."""

    input_partitions: int
    checkpoint_partitions: int
    output_id: str
    """Tells the output topic from an earlier one of the same name, whose offsets were others."""


@dataclass(frozen=True)
class Topics:
    """One installation's topics on one cluster."""

    servers: tuple[str, ...]
    settings: KafkaSettings

    @classmethod
    def at(cls, address: str, settings: KafkaSettings = DEFAULT_SETTINGS) -> "Topics":
        """Read `HOST[:PORT]`, or several with commas between, with or without `kafka://`."""
        servers = []
        for server in address.split(","):
            found = re.fullmatch(r"(?:kafka://)?([\w.-]+|\[[\w:]+\])(?::(\d+))?/?", server.strip())
            if not found or not 0 < (port := int(found[2] or 9092)) < 65536:
                raise InputError(f"{address!r} is not a Kafka address: give HOST:PORT")
            servers.append(f"{found[1]}:{port}")
        return cls(tuple(servers), settings)

    @property
    def input(self) -> str:
        return f"{self.settings.prefix}.input"

    @property
    def output(self) -> str:
        return f"{self.settings.prefix}.output"

    @property
    def pictures(self) -> str:
        """Frame messages travel apart, so that a feed that rebuilds need not read through them."""
        return f"{self.settings.prefix}.pictures"

    @property
    def takes(self) -> str:
        return f"{self.settings.prefix}.takes"

    @property
    def moves(self) -> str:
        return f"{self.settings.prefix}.moves"

    @property
    def dead_letters(self) -> str:
        return f"{self.settings.prefix}.dead-letters"

    @property
    def models(self) -> str:
        return f"{self.settings.prefix}.models"

    @property
    def checkpoints(self) -> str:
        return f"{self.settings.prefix}.checkpoints"

    @property
    def group(self) -> str:
        return f"{self.settings.prefix}.workers"

    def client(self) -> dict[str, Any]:
        """Return the keyword arguments of an aiokafka client."""
        return {"bootstrap_servers": list(self.servers), **self.settings.security()}

    def blocking_client(self) -> dict[str, Any]:
        """Return the keyword arguments of a kafka-python client."""
        waits = {
            "bootstrap_timeout_ms": CONNECT_TIMEOUT_MS,
            "reconnect_backoff_max_ms": RECONNECT_MS,
        }
        return self.client() | waits

    def failure(self, cause: object) -> TransportError:
        return TransportError(f"cannot use Kafka at {','.join(self.servers)}: {cause}")

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turn the errors of either Kafka library into TransportError."""
        try:
            yield
        except (kafka.errors.KafkaError, aiokafka.errors.KafkaError) as error:
            # kafka-python reports a refused login or certificate as a time-out.
            secured = self.settings.security()["security_protocol"] != "PLAINTEXT"
            hint = "; check the TLS and SASL settings too" if secured else ""
            raise self.failure(f"{error}{hint}") from None

    def create(self) -> Layout:
        """Create the topics that are missing, raising TransportError if Kafka does not answer."""
        brief = {"retention.ms": PICTURE_RETENTION_MS, "segment.ms": PICTURE_RETENTION_MS}
        lasting = {"retention.ms": -1}
        capped = lasting | {
            "retention.bytes": CHECKPOINT_RETENTION_BYTES,
            "segment.bytes": CHECKPOINT_RETENTION_BYTES // 8,
        }
        wanted: dict[str, tuple[int, dict[str, int]]] = {
            self.input: (PARTITIONS, {}),
            self.output: (PARTITIONS, {}),
            self.pictures: (1, brief),
            self.takes: (1, {}),
            self.moves: (1, lasting),
            self.dead_letters: (1, {}),
            self.models: (2, lasting),
            self.checkpoints: (PARTITIONS, capped),
        }
        with self.reporting(), closing(KafkaAdminClient(**self.blocking_client())) as admin:
            for name in wanted.keys() - admin.list_topics():
                partitions, configs = wanted[name]
                texts = {key: str(value) for key, value in configs.items()}
                try:
                    admin.create_topics({name: {"num_partitions": partitions, "configs": texts}})
                except kafka.errors.TopicAlreadyExistsError:
                    continue  # another process was quicker
            admin.wait_for_topics(list(wanted))
            found = {each["name"]: each for each in admin.describe_topics(list(wanted))}
        output_id = re.sub(r"\W", "", str(found[self.output].get("topic_id")))
        counts = {name: len(topic["partitions"]) for name, topic in found.items()}
        return Layout(counts[self.input], counts[self.checkpoints], output_id[:8])
