"""Reads what live matches have left for training: moves, attacks and the model in use."""

import asyncio
import logging
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from backcourt_models.errors import InputError
from backcourt_models.messages import ShotCorrection
from backcourt_models.move_archive import CORRECTION, FOLDER, PATTERN, corrected_move, decode_entry
from backcourt_models.move_codec import unpack_move
from backcourt_models.tactics.model import TacticModel
from backcourt_offline.analysis import Cut
from backcourt_stream.library.amendments import all_corrections
from backcourt_stream.library.library import Library
from backcourt_stream.library.queries import archive_entries
from backcourt_stream.library.schema import DATABASE

if TYPE_CHECKING:  # Kafka's clients take half a second to import, and folders need none
    from backcourt_stream.kafka.topics import KafkaSettings, Topics

Source = str | os.PathLike[str]

log = logging.getLogger(__name__)

_KAFKA = re.compile(r"kafka://?(.*)", re.IGNORECASE)  # a Path keeps one of the two slashes


def is_kafka(source: Source) -> bool:
    """Whether this is `kafka://ADDRESS`."""
    return bool(_KAFKA.match(os.fspath(source)))


def is_archive(source: Source) -> bool:
    """Whether this is `kafka://ADDRESS`, a data folder, or the `moves` folder of version 1."""
    path = Path(source)
    in_files = (path / FOLDER).is_dir() or any(path.glob(PATTERN))
    return is_kafka(source) or (path / DATABASE).is_file() or in_files


def read_archive(
    source: Source,
    *,
    sport: str = "handball",
    kafka: KafkaSettings | None = None,
    matches: Collection[str] | None = None,
) -> list[Cut]:
    """Return one sport's moves and then its attacks, each as last archived, by match and time.

    A damaged move is left out with a warning, since nobody can take it out of a topic. Raises
    InputError if the source is no archive, and TransportError if Kafka does not answer.
    """
    if not is_archive(source):
        raise InputError(
            f"{source} is not an archive of moves: give the --data folder of a `serve`"
        )
    moves, attacks, corrections = {}, {}, defaultdict[str, list[ShotCorrection]](list)
    for data, place in _stored(source, kafka, matches):
        try:
            if data.startswith(CORRECTION):
                said = msgspec.json.decode(data.removeprefix(CORRECTION), type=ShotCorrection)
                corrections[said.match].append(said)
                continue
            archived = decode_entry(data, place)
        except (InputError, msgspec.DecodeError) as error:
            log.warning("%s, and is left out", error)
            continue
        if archived.sport == sport and (move := archived.move):
            moves[move.match, move.t_ms] = move
        if archived.sport == sport and (attack := archived.attack):
            attacks[attack.match, attack.t_ms] = attack
    corrected = (corrected_move(moves[key], corrections[key[0]]) for key in sorted(moves))
    return [
        *map(unpack_move, filter(None, corrected)),
        *map(attacks.__getitem__, sorted(attacks)),
    ]


def read_active_model(source: Source, *, kafka: KafkaSettings | None = None) -> TacticModel | None:
    """Return the model in use at `kafka://ADDRESS`, with every edit that was published there."""
    from backcourt_stream.kafka.connection import connected
    from backcourt_stream.kafka.model_registry import ModelTopic

    async def read() -> TacticModel | None:
        async with connected(_topics(source, kafka)) as cluster:
            return await ModelTopic(cluster).active()

    return asyncio.run(read())


def _stored(
    source: Source, kafka: KafkaSettings | None, matches: Collection[str] | None
) -> Iterator[tuple[bytes, str]]:
    if Path(source, DATABASE).is_file():
        stored = [*archive_entries(Path(source), matches), *_corrections(Library(Path(source)))]
        return ((data, f"an entry of {source}") for data in stored)
    if not is_kafka(source):  # a folder of version 1 that no server has migrated yet
        folder = Path(source, FOLDER) if Path(source, FOLDER).is_dir() else Path(source)
        return ((file.read_bytes(), str(file)) for file in sorted(folder.glob(PATTERN)))

    from backcourt_stream.kafka.connection import connected

    async def read() -> list[tuple[bytes, str]]:
        async with connected(_topics(source, kafka)) as cluster:
            records = await cluster.read_all(cluster.topics.moves)
        return [(each.value or b"", f"record {each.offset} of {each.topic}") for each in records]

    return iter(asyncio.run(read()))


def _corrections(library: Library) -> list[bytes]:
    """The library's corrections, in the form that they have in Kafka's archive."""
    with library.reading() as db:
        return [CORRECTION + msgspec.json.encode(each) for each in all_corrections(db)]


def _topics(source: Source, kafka: KafkaSettings | None) -> Topics:
    from backcourt_stream.kafka.topics import DEFAULT_SETTINGS, Topics

    return Topics.at(_KAFKA.sub(r"\1", os.fspath(source)), kafka or DEFAULT_SETTINGS)
