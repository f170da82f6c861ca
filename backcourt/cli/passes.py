"""`backcourt passes`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from backcourt.cli import options
from backcourt.cli.options import option
from backcourt.cli.output import show

commands = typer.Typer()

Sources = Annotated[
    list[Path],
    typer.Argument(help="Tracked matches, event tables, results or a vendor's feeds; or folders."),
]
Vendor = Annotated[
    str | None, option("vendor", "Whose feeds these are, such as statsbomb. JSON alone is Wyscout.")
]
Chosen = Annotated[list[str] | None, option("match", "Only this match; may be repeated.")]
Weights = Annotated[
    list[str] | None, option("weight", "KIND=NUMBER: a kind of pass's weight; may be repeated.")
]
Html = Annotated[Path | None, option("html", "Write a report with the plots to this file.")]


@commands.command()
@options.reads_matches
def passes(
    files: Sources,
    reading: options.Reading,
    team: Annotated[str | None, option("team", "Only this team.")] = None,
    match: Chosen = None,
    start: Annotated[float | None, option("from-minute", "Of the match clock.", min=0)] = None,
    end: Annotated[float | None, option("to-minute", "Of the match clock.", min=0)] = None,
    top: Annotated[int, option("top", "Groups of each size.", min=1, max=1000)] = 5,
    json: options.Json = False,
    html: Html = None,
    threshold: Annotated[
        float, option("threshold", "Draw links from this share of the strongest.", min=0, max=1)
    ] = 0.15,
    graphml: Annotated[Path | None, option("graphml", "Write the network to this file.")] = None,
    csv: Annotated[Path | None, option("csv", "Write the --table to this file.")] = None,
    table: Annotated[
        Literal["links", "players", "groups", "density"], option("table", "What --csv holds.")
    ] = "links",
    vendor: Vendor = None,
    weight: Weights = None,
) -> None:
    """Show the pass network of a match or a season: its groups, players and rhythm."""
    from backcourt_offline.assessment.passes import export
    from backcourt_offline.assessment.passes.report import passes_report
    from backcourt_offline.assessment.passes.study import study_passes
    from backcourt_offline.assessment.seasons.reading import read_season
    from backcourt_offline.reports.overwriting import check_outputs

    season = read_season(files, vendor=vendor, weights=weight or (), **reading)
    check_outputs(season.files, html, graphml, csv)
    teams = season.teams if team is None else [season.team(team)]
    season = season.of_matches(match or ()).between(start, end)
    studies = study_passes(season, teams, top=top)
    if csv:
        export.write_table(csv, studies, table)
    if graphml:
        export.write_graphml(graphml, studies)
    data = export.passes_json(season, studies, top) if json else None
    show(passes_report(season, studies, threshold), html=html, json=data)
