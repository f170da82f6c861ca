"""Reads what live matches have left for training: the moves, and the model in use."""

import asyncio
import logging
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from backcourt_models.errors import InputError
from backcourt_models.model import TacticModel
from backcourt_models.move import Move
from backcourt_models.move_archive import FOLDER, PATTERN, decode_move
from backcourt_models.move_codec import unpack_move

if TYPE_CHECKING:  # Kafka's clients take half a second to import, and folders need none
    from backcourt_stream.topics import KafkaSettings, Topics

Source = str | os.PathLike[str]

log = logging.getLogger(__name__)

_KAFKA = re.compile(r"kafka://?(.*)", re.IGNORECASE)  # a Path keeps one of the two slashes


def is_kafka(source: Source) -> bool:
    """Whether this is `kafka://ADDRESS`."""
    return bool(_KAFKA.match(os.fspath(source)))


def is_archive(source: Source) -> bool:
    """Whether this is `kafka://ADDRESS`, the data folder of a `serve`, or its `moves` folder."""
    path = Path(source)
    return is_kafka(source) or (path / FOLDER).is_dir() or any(path.glob(PATTERN))


def read_archive(
    source: Source, *, sport: str = "handball", kafka: "KafkaSettings | None" = None
) -> list[Move]:
    """Return one sport's moves, each once and as last archived, in order of match and time.

    A damaged move is left out with a warning, since nobody can take it out of a topic. Raises
    InputError if the source is no archive, and TransportError if Kafka does not answer.
    """
    if not is_archive(source):
        raise InputError(
            f"{source} is not an archive of moves: give the --data folder of a `serve`"
        )
    latest = {}
    for data, place in _stored(source, kafka):
        try:
            archived = decode_move(data, place)
        except InputError as error:
            log.warning("%s, and is left out", error)
            continue
        if archived.sport == sport:
            latest[archived.move.match, archived.move.t_ms] = archived.move
    return [unpack_move(latest[key]) for key in sorted(latest)]


def read_active_model(
    source: Source, *, kafka: "KafkaSettings | None" = None
) -> TacticModel | None:
    """Return the model in use at `kafka://ADDRESS`, with every edit that was published there."""
    from backcourt_stream.cluster import connected
    from backcourt_stream.model_topic import ModelTopic

    async def read() -> TacticModel | None:
        async with connected(_topics(source, kafka)) as cluster:
            return await ModelTopic(cluster).active()

    return asyncio.run(read())


def _stored(source: Source, kafka: "KafkaSettings | None") -> Iterator[tuple[bytes, str]]:
    if not is_kafka(source):
        folder = Path(source, FOLDER) if Path(source, FOLDER).is_dir() else Path(source)
        return ((file.read_bytes(), str(file)) for file in sorted(folder.glob(PATTERN)))

    from backcourt_stream.cluster import connected

    async def read() -> list[tuple[bytes, str]]:
        async with connected(_topics(source, kafka)) as cluster:
            records = await cluster.read_all(cluster.topics.moves)
        return [(each.value or b"", f"record {each.offset} of {each.topic}") for each in records]

    return iter(asyncio.run(read()))


def _topics(source: Source, kafka: "KafkaSettings | None") -> "Topics":
    from backcourt_stream.topics import DEFAULT_SETTINGS, Topics

    return Topics.at(_KAFKA.sub(r"\1", os.fspath(source)), kafka or DEFAULT_SETTINGS)
