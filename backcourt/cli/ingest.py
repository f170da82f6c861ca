"""`ingest`: connects a live match."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from backcourt.cli.connection import Target, Token, reaches_kafka
from backcourt.cli.options import Reading, option, reads_matches

if TYPE_CHECKING:
    from backcourt_stream.kafka.topics import KafkaSettings
    from backcourt_stream.sources.matches import ReadOptions

commands = typer.Typer()

Source = Annotated[
    Path, typer.Argument(help="A positions file or a match's folder, or - for standard input.")
]
MatchId = Annotated[str | None, option("match", "The match's id. Default: the file's name.")]
Teams = Annotated[
    list[str] | None, option("team", "A group that plays. Give it twice, home first.")
]
EndAfter = Annotated[
    float, option("end-after", "End the match after this many seconds without a row.", min=0)
]
Afresh = Annotated[bool, option("afresh", "Replace what was sent of this match before.")]
State = Annotated[
    Path | None, option("state", "Where the journal is kept. Default: in your state folder.")
]


@commands.command()
@reaches_kafka
@reads_matches
def ingest(
    file: Source,
    to: Target,
    reading: Reading,
    settings: KafkaSettings,
    match: MatchId = None,
    team: Teams = None,
    end_after: EndAfter = 3600,
    afresh: Afresh = False,
    state: State = None,
    token: Token = None,
) -> None:
    """Follow a growing export, or standard input, into a `serve` or into Kafka."""
    from backcourt_stream.sources.ingest import Ingest

    ended = Ingest(
        source=None if str(file) == "-" else file,
        to=to,
        reading=cast("ReadOptions", reading),
        state=state,
        end_after_s=end_after,
        match=match,
        teams=team or (),
        afresh=afresh,
        token=token,
        kafka=settings,
    ).run()
    typer.echo(
        "The match has ended, and all of it has arrived."
        if ended
        else "Stopped. The match stays open: the same command carries on, and ends it at once "
        "with --end-after 0."
    )
