"""Backcourt's Kafka topics: their names, how to reach them, and creating them."""

import logging
import re
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import aiokafka.errors
import kafka.errors
from kafka import KafkaAdminClient
from kafka.admin import ConfigResource

from backcourt_models.errors import InputError, TransportError

DEFAULT_PREFIX = "backcourt"
PARTITIONS = 12
"""The most workers that can share the load. Topics that exist already are left as they are."""
FRAME_RETENTION_MS = 600_000
"""A `frame` message is only of use live, so its topic keeps ten minutes."""
CHECKPOINT_RETENTION_BYTES = 2**29
"""The limit for each partition is one of size, since a limit of age could take the latest."""
CONNECT_TIMEOUT_MS = 10_000
"""Long enough for a broker that was started at the same moment."""
RECONNECT_MS = 1000
"""kafka-python would back off for up to 30 s, and miss a broker that has come back."""
FAILOVER_S = 60
"""Several times as long as a cluster goes on naming a dead broker, which by default is 9 s."""

NEVER_EXPIRE = {"retention.ms": "-1", "cleanup.policy": "delete"}
"""The other policy, compaction, would keep only the last record of each key."""
KEEP_ALL = NEVER_EXPIRE | {"retention.bytes": "-1"}
KEEP_LATEST = NEVER_EXPIRE | {
    "retention.bytes": str(CHECKPOINT_RETENTION_BYTES),
    "segment.bytes": str(CHECKPOINT_RETENTION_BYTES // 8),
}

VERSION_HEADER = ("v", b"1")
CONTROL_HEADER = "backcourt-decision"
"""Marks a control record in the input."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class KafkaSettings:
    """The topics' prefix, and the TLS and SASL settings of a cluster."""

    prefix: str = DEFAULT_PREFIX
    tls: bool = False
    """TLS is also used whenever `ca` or `cert` is given."""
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
    """The topics as the broker has them, which may differ from how we would create them."""

    partitions: dict[str, int]
    ids: dict[str, str]
    """A topic's changes if it is deleted and made again, which voids all offsets in it."""


@dataclass(frozen=True)
class Topics:
    """One installation's topics on one cluster."""

    servers: tuple[str, ...]
    settings: KafkaSettings

    @classmethod
    def at(cls, address: str, settings: KafkaSettings = DEFAULT_SETTINGS) -> Topics:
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
    def frames(self) -> str:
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

    def create(self, *names: str) -> Layout:
        """Create those of these topics that are missing, by default of all.

        Raises TransportError if Kafka does not answer, or does not allow it.
        """
        brief = {"retention.ms": str(FRAME_RETENTION_MS), "segment.ms": str(FRAME_RETENTION_MS)}
        wanted: dict[str, tuple[int, dict[str, str]]] = {
            self.input: (PARTITIONS, {}),
            self.output: (PARTITIONS, {}),
            self.frames: (1, brief),
            self.takes: (1, {}),
            self.moves: (1, KEEP_ALL),
            self.dead_letters: (1, {}),
            self.models: (2, KEEP_ALL),
            self.checkpoints: (PARTITIONS, KEEP_LATEST),
        }
        names = names or tuple(wanted)

        def create_missing(admin: Any) -> list[Any]:
            missing = sorted(set(names).difference(admin.list_topics()))
            for name in missing:
                partitions, configs = wanted[name]
                try:
                    admin.create_topics({name: {"num_partitions": partitions, "configs": configs}})
                except kafka.errors.TopicAlreadyExistsError:
                    continue  # another process was quicker
                except kafka.errors.TopicAuthorizationFailedError:
                    raise self.failure(
                        f"this user may neither see nor create the topic {name}. "
                        "Create it, and allow this user Describe on it"
                    ) from None
            admin.wait_for_topics(missing)  # the others need not have a leader at this moment
            found: list[Any] = admin.describe_topics(list(names))
            for topic in found:
                if topic["error_code"]:  # this broker has not heard of it yet
                    raise kafka.errors.for_code(topic["error_code"])(topic["name"])
            return found

        found = self._administer(create_missing)
        layout = Layout(
            {each["name"]: len(each["partitions"]) for each in found},
            {each["name"]: re.sub(r"\W", "", str(each.get("topic_id")))[:8] for each in found},
        )
        if layout.partitions.get(self.models) == 1:
            raise self.failure(f"the topic {self.models} needs 2 partitions, and has 1")
        return layout

    def ensure_retention(self) -> None:
        """See that the archive, the models and the checkpoints cannot expire.

        A topic that was made beforehand has the broker's default retention, usually seven days.
        Raises TransportError if its settings cannot be confirmed and cannot be changed.
        """

        def ensure(admin: Any) -> None:
            for name, needed, settings in (
                (self.moves, KEEP_ALL, KEEP_ALL),
                (self.models, KEEP_ALL, KEEP_ALL),
                (self.checkpoints, NEVER_EXPIRE, KEEP_LATEST),  # any limit of size will do
            ):
                asked = [ConfigResource("topic", name, list(needed))]
                found = admin.describe_configs(asked, config_filter="all")["topic"][name]
                if {key: config["value"] for key, config in found.items()} == needed:
                    continue
                change = [ConfigResource("topic", name, dict(settings))]
                answer = admin.alter_configs(change, raise_on_unknown=False)["topic"][name]
                listed = ",".join(f"{key}={value}" for key, value in settings.items())
                if answer != "OK":
                    raise self.failure(
                        f"the topic {name} must keep its records, which could not be confirmed or "
                        f"set ({answer}). Set {listed} on it, and allow this user DescribeConfigs"
                    )
                log.warning("set %s on the topic %s, so that it keeps its records", listed, name)

        self._administer(ensure)

    def _administer[Result](self, job: Callable[[Any], Result]) -> Result:
        """Do a job with an admin client, and again if it meets a broker that has just died."""
        deadline = time.monotonic() + FAILOVER_S
        while True:
            with self.reporting(), closing(KafkaAdminClient(**self.blocking_client())) as admin:
                try:
                    return job(admin)
                except kafka.errors.KafkaError as error:
                    if not error.retriable or time.monotonic() > deadline:
                        raise
                    log.warning("waiting for Kafka: %s", error)
            time.sleep(RECONNECT_MS / 1000)
