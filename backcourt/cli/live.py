"""The live path: `serve`, or `worker` and `feed` over Kafka, and `replay` to feed either."""

from typing import Annotated

import typer

from backcourt.cli.options import Match, Model, Port, Reading, option, reads_matches

commands = typer.Typer()

DEFAULT_PORT = 8765
DEFAULT_PREFIX = "backcourt"

Kafka = Annotated[str, option("kafka", "The broker's HOST:PORT, or several with commas between.")]
Prefix = Annotated[str, option("topic-prefix", "Keeps installations on one Kafka cluster apart.")]
Target = Annotated[str, option("to", "ws://HOST:PORT of a `serve`, or kafka://HOST:PORT.")]
Speed = Annotated[float, option("speed", "A multiple of real time; 0 is unpaced.", min=0)]


@commands.command()
def serve(model: Model = None, port: Port = DEFAULT_PORT) -> None:
    """Take records, analyze them and serve the feed, in one process without Kafka."""
    from backcourt_models.model_file import load_model
    from backcourt_stream.lifetime import run_until_signalled
    from backcourt_stream.serve import serving

    service = serving(load_model(model) if model else None, port=port)
    run_until_signalled(service, _announce_feed)


@commands.command()
def worker(
    kafka: Kafka, model: Model = None, port: Port = 0, topic_prefix: Prefix = DEFAULT_PREFIX
) -> None:
    """Analyze the matches in Kafka's input topic. Start several to share the load."""
    from backcourt_models.model_file import load_model
    from backcourt_stream.lifetime import run_until_signalled
    from backcourt_stream.topics import Topics
    from backcourt_stream.worker import working

    topics = Topics.at(kafka, topic_prefix)
    service = working(load_model(model) if model else None, topics, port=port)
    run_until_signalled(service, lambda url: typer.echo(f"Ready. Metrics are at {url}/metrics"))


@commands.command()
def feed(kafka: Kafka, port: Port = DEFAULT_PORT, topic_prefix: Prefix = DEFAULT_PREFIX) -> None:
    """Serve the feed of what the workers write to Kafka."""
    from backcourt_stream.feed.relay import relaying
    from backcourt_stream.lifetime import run_until_signalled
    from backcourt_stream.topics import Topics

    run_until_signalled(relaying(Topics.at(kafka, topic_prefix), port=port), _announce_feed)


@commands.command()
@reads_matches
def replay(
    match: Match,
    to: Target,
    reading: Reading,
    speed: Speed = 1.0,
    topic_prefix: Prefix = DEFAULT_PREFIX,
) -> None:
    """Play a recording into a `serve` or into Kafka, as if it were live."""
    import asyncio

    from backcourt_offline.readers import read_matches
    from backcourt_stream.replay import replay as play

    recordings = read_matches(match, **reading)
    records = (record for recording in recordings for record in recording.records())
    asyncio.run(play(records, to, speed=speed, prefix=topic_prefix))
    typer.echo(f"Replayed {sum(len(recording.frames) for recording in recordings):,} frames.")


def _announce_feed(url: str) -> None:
    typer.echo(f"Ready. The page is at {url} and the feed at ws{url.removeprefix('http')}/feed")
