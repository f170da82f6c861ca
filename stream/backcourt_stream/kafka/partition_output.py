"""Writes what a partition's processor makes of its records: messages, and dead letters."""

from typing import Any, NamedTuple

import msgspec

from backcourt_models.messages import ShotCorrection
from backcourt_models.move_archive import CORRECTION
from backcourt_stream.kafka.connection import Cluster
from backcourt_stream.kafka.sessions import INPUT_HEADER, InputRange
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.envelope import RUN_HEADER, SENT_HEADER, Envelope


class Output(NamedTuple):
    """A message, and what the headers of its Kafka record say."""

    envelope: Envelope
    run: str
    """The name under which the feed knows the envelope's run."""
    range: InputRange | None = None
    sent_ms: int | None = None
    """The timestamp of the record that decided it."""


async def send_output(cluster: Cluster, output: Output, timestamp_ms: int | None) -> None:
    """Queue a message for the feeds. Raises MessageSizeTooLargeError."""
    (message, json, _), topics = output.envelope, cluster.topics
    topic = topics.frames if output.envelope.is_frame else topics.output
    key, headers = message.match.encode(), [(RUN_HEADER, output.run.encode())]
    if output.sent_ms is not None:
        headers.append((SENT_HEADER, b"%d" % output.sent_ms))
    if output.range:
        headers.append((INPUT_HEADER, msgspec.json.encode(output.range)))
    await cluster.send(topic, key, json.encode(), *headers, timestamp_ms=timestamp_ms)
    if isinstance(message, ShotCorrection):  # `train` reads only the archive
        await cluster.send(topics.moves, key, CORRECTION + json.encode())


async def send_dead_letter(cluster: Cluster, record: Any, reason: str) -> None:
    """Queue a Kafka record that was skipped, with the reason and its place in the input."""
    await cluster.send(
        cluster.topics.dead_letters,
        record.key and record.key[: 4 * wire.MAX_TEXT],
        (record.value or b"")[: wire.MAX_RECORD_BYTES],
        ("reason", reason[: 4 * wire.MAX_TEXT].encode(errors="replace")),
        ("source", b"%d:%d" % (record.partition, record.offset)),
    )
