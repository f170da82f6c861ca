"""The live path: `serve`, or `worker` and `feed` over Kafka, and `replay` to feed either."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from backcourt.cli.connection import Target, Token, listens, reaches_kafka
from backcourt.cli.options import (
    Data,
    Match,
    Model,
    ModelOrLibrary,
    Port,
    Reading,
    option,
    reads_matches,
)

if TYPE_CHECKING:
    from backcourt_stream.api.access import Access
    from backcourt_stream.api.teaching_view import PlayTrainer
    from backcourt_stream.kafka.topics import KafkaSettings

commands = typer.Typer()

DEFAULT_PORT = 8765

Kafka = Annotated[str, option("kafka", "The broker's HOST:PORT, or several with commas between.")]
Speed = Annotated[float, option("speed", "A multiple of real time; 0 is unpaced.", min=0)]
CheckpointSeconds = Annotated[
    float, option("checkpoint-seconds", "The most play to read again after a crash.", min=0.1)
]


@commands.command()
@listens
def serve(
    access: Access,
    model: ModelOrLibrary = None,
    port: Port = DEFAULT_PORT,
    data: Data = None,
    checkpoint_seconds: CheckpointSeconds = 20,
) -> None:
    """Take records, analyze them and serve the feed, in one process without Kafka."""
    from backcourt_stream.runtime.lifetime import run_until_signalled
    from backcourt_stream.runtime.serve import serving

    data = _data_folder(data, port)
    service = serving(
        model,
        port=port,
        access=access,
        data=data,
        checkpoint_s=checkpoint_seconds,
        make_trainer=_make_trainer,
        reanalyze=True,
    )
    run_until_signalled(service, partial(_announce_feed, data))


@commands.command()
@listens
@reaches_kafka
def worker(
    kafka: Kafka,
    settings: KafkaSettings,
    access: Access,
    model: Model = None,
    port: Port = 0,
    checkpoint_seconds: CheckpointSeconds = 20,
) -> None:
    """Analyze the matches in Kafka's input topic. Start several to share the load."""
    from backcourt_stream.kafka.topics import Topics
    from backcourt_stream.kafka.worker import working
    from backcourt_stream.runtime.lifetime import run_until_signalled

    topics = Topics.at(kafka, settings)
    service = working(model, topics, port=port, access=access, checkpoint_s=checkpoint_seconds)
    run_until_signalled(service, lambda url: typer.echo(f"Ready. Metrics are at {url}/metrics"))


@commands.command()
@listens
@reaches_kafka
def feed(
    kafka: Kafka,
    settings: KafkaSettings,
    access: Access,
    port: Port = DEFAULT_PORT,
    data: Data = None,
) -> None:
    """Serve the feed of what the workers write to Kafka, and keep the matches."""
    from backcourt_stream.kafka.feed_relay import relaying
    from backcourt_stream.kafka.topics import Topics
    from backcourt_stream.runtime.lifetime import run_until_signalled

    data = _data_folder(data, port)
    service = relaying(
        Topics.at(kafka, settings), port=port, access=access, data=data, make_trainer=_make_trainer
    )
    run_until_signalled(service, partial(_announce_feed, data))


@commands.command()
@reaches_kafka
@reads_matches
def replay(
    match: Match,
    to: Target,
    reading: Reading,
    settings: KafkaSettings,
    speed: Speed = 1.0,
    token: Token = None,
) -> None:
    """Play a recording into a `serve` or into Kafka, as if it were live."""
    import asyncio

    from backcourt_stream.sources.matches import read_matches
    from backcourt_stream.sources.replay import replay as play

    recordings = read_matches(match, **reading)
    records = (record for recording in recordings for record in recording.records())
    asyncio.run(play(records, to, speed=speed, token=token, kafka=settings))
    typer.echo(f"Replayed {sum(len(recording.frames) for recording in recordings):,} frames.")


def _make_trainer(*arguments: Any) -> PlayTrainer:
    """A server cannot import training. It calls this in the process that teaches its plays."""
    from backcourt_offline.training.play_trainer import PlayTrainer

    return PlayTrainer(*arguments)


def _data_folder(data: Path | None, port: int) -> Path | None:
    """A server on a free port is a trial, which keeps nothing unless it is given a folder."""
    from backcourt_stream.library.location import default_folder

    return data or (default_folder() if port else None)


def _announce_feed(data: Path | None, url: str) -> None:
    typer.echo(f"Ready. The page is at {url} and the feed at ws{url.removeprefix('http')}/feed")
    typer.echo(f"Matches are kept in {data}" if data else "Nothing is kept: give --data.")
