"""Options that say how to reach Kafka or a `serve`, and who may reach a server."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from backcourt.cli.options import option, shared_options

if TYPE_CHECKING:
    from backcourt_stream.api.access import Access
    from backcourt_stream.kafka.topics import KafkaSettings


Target = Annotated[str, option("to", "ws://HOST:PORT of a `serve`, or kafka://HOST:PORT.")]
Token = Annotated[str | None, option("token", "The write token of the `serve`, if it has one.")]


def _kafka_settings(
    topic_prefix: Annotated[
        str, option("topic-prefix", "Keeps installations on one Kafka cluster apart.")
    ] = "backcourt",
    kafka_tls: Annotated[bool, option("kafka-tls", "Reach Kafka over TLS.")] = False,
    kafka_ca: Annotated[
        Path | None, option("kafka-ca", "The PEM certificates to trust, if not the system's.")
    ] = None,
    kafka_cert: Annotated[
        Path | None, option("kafka-cert", "A client certificate, as PEM.")
    ] = None,
    kafka_key: Annotated[Path | None, option("kafka-key", "That certificate's key.")] = None,
    kafka_mechanism: Annotated[
        Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"],
        option("kafka-mechanism", "The SASL mechanism."),
    ] = "PLAIN",
    kafka_username: Annotated[str | None, option("kafka-username", "The SASL user.")] = None,
    kafka_password: Annotated[str | None, option("kafka-password", "The SASL password.")] = None,
) -> KafkaSettings:
    from backcourt_stream.kafka.topics import KafkaSettings

    tls = kafka_tls, kafka_ca, kafka_cert, kafka_key
    return KafkaSettings(topic_prefix, *tls, kafka_mechanism, kafka_username, kafka_password)


def _access(
    host: Annotated[
        str, option("host", "The address to listen on. Any but loopback needs a token.")
    ] = "127.0.0.1",
    bench_token: Annotated[str | None, option("bench-token", "Reads everything.")] = None,
    write_token: Annotated[
        str | None, option("write-token", "Reads everything, and sends records and corrections.")
    ] = None,
    broadcast_token: Annotated[
        str | None, option("broadcast-token", "Reads the feed with public tactic names only.")
    ] = None,
    public_url: Annotated[
        str | None, option("public-url", "Where tablets join, if through a proxy or a container.")
    ] = None,
) -> Access:
    from backcourt_stream.api.access import Access, Address

    public = Address.read(public_url) if public_url else None
    return Access(host, broadcast_token, bench_token, write_token, public)


reaches_kafka = shared_options("Kafka", "settings", _kafka_settings)
"""For a command with the parameter `settings: KafkaSettings`."""
listens = shared_options("Access", "access", _access)
"""For a command with the parameter `access: Access`."""
