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
EventsUrl = Annotated[
    str | None,
    option("events-url", "Poll Sportradar's timeline or DataCore's live play-by-play here."),
]
EventsEvery = Annotated[
    float | None, option("events-every", "Seconds between polls. Default: by the service.", min=0.1)
]
Afresh = Annotated[bool, option("afresh", "Replace what was sent of this match before.")]
State = Annotated[
    Path | None, option("state", "Where the journal is kept. Default: in your state folder.")
]

SAID = {
    "arrived": "The match has ended, and all of it has arrived.",
    "unchecked": "The match has ended, and all of it was sent.",
    "ended before": "The match had ended before, and nothing was sent: --afresh sends it again.",
    "stopped": "Stopped. The match stays open: the same command carries on, and ends it at once "
    "with --end-after 0.",
}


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
    events_url: EventsUrl = None,
    events_every: EventsEvery = None,
    afresh: Afresh = False,
    state: State = None,
    token: Token = None,
) -> None:
    """Follow a growing export, or standard input, into a `serve` or into Kafka."""
    from backcourt_stream.sources.events.vendor_api import vendor_api
    from backcourt_stream.sources.ingest import Ingest

    result = Ingest(
        source=None if str(file) == "-" else file,
        to=to,
        reading=cast("ReadOptions", reading),
        state=state,
        end_after_s=end_after,
        match=match,
        teams=team or (),
        afresh=afresh,
        events_api=vendor_api(events_url, events_every) if events_url else None,
        token=token,
        kafka=settings,
    ).run()
    typer.echo(SAID[result])
