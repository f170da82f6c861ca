"""`profiles` and `workbench`: types of athlete, and the assessments as an app."""

from pathlib import Path
from typing import Annotated

import typer

from backcourt.cli import options
from backcourt.cli.options import option
from backcourt.cli.output import show

commands = typer.Typer()

WORKBENCH_PORT = 8501

Names = list[str] | None


@commands.command()
@options.reads_matches
def profiles(
    source: Annotated[
        list[Path],
        typer.Argument(help="One table of athletes (CSV, Excel, Parquet), or tracked matches."),
    ],
    reading: options.Reading,
    features: Annotated[
        Names, option("features", "The columns to cluster, as a,b,c. By default every measure.")
    ] = None,
    method: Annotated[
        str, option("method", "compare: 3 preparations × 6 algorithms. guards: real centres.")
    ] = "compare",
    preparation: Annotated[
        Names, option("preparation", "Only: min-max, pca, zero-fill, pca-unscaled, mean-scaled.")
    ] = None,
    algorithm: Annotated[
        Names,
        option(
            "algorithm",
            "Only: k-means, agglomerative, dbscan, affinity, mean-shift, birch, real-centres.",
        ),
    ] = None,
    k: Annotated[int | None, option("k", "The number of clusters. By default the elbow.")] = None,
    zero_is_missing: Annotated[
        Names, option("zero-is-missing", "The columns in which 0 means not measured.")
    ] = None,
    drop_incomplete: Annotated[
        bool, option("drop-incomplete", "Leave out athletes with a missing value; fill nothing.")
    ] = False,
    assign: Annotated[
        Names, option("assign", "A new athlete's values, as points=12.5,assists=4.")
    ] = None,
    html: Annotated[Path | None, option("html", "Write an HTML report here.")] = None,
    csv: Annotated[Path | None, option("csv", "Write each athlete's cluster here.")] = None,
    json: options.Json = False,
) -> None:
    """Find the types in a table of athletes or in tracked matches, and place a new athlete."""
    from backcourt_offline.assessment.profiles import Profile, compare, read_athletes, tables
    from backcourt_offline.assessment.profiles.arguments import parse_names, parse_values
    from backcourt_offline.assessment.profiles.export import profile_json
    from backcourt_offline.assessment.profiles.report import profile_report
    from backcourt_offline.reports.overwriting import check_outputs
    from backcourt_offline.reports.spreadsheet import write_csv

    check_outputs(source, html, csv)
    values = parse_values(assign or ())
    table = read_athletes(*source, **reading)
    athletes = table.select(
        parse_names(features or (), table),
        zero_is_missing=parse_names(zero_is_missing or (), table),
        drop_incomplete=drop_incomplete,
    )
    comparison = compare(
        athletes,
        method=method,
        preparations=parse_names(preparation or ()),
        algorithms=parse_names(algorithm or ()),
        k=k,
    )
    profile = Profile(comparison)
    assignment = profile.assign(values) if values else None
    if csv:
        write_csv(csv, *tables.athlete_table(profile))
    data = profile_json(profile, assignment) if json else None
    show(profile_report(profile, assignment), html=html, json=data)


@commands.command()
def workbench(port: options.Port = WORKBENCH_PORT) -> None:
    """Serve profiles, duels and teamwork as an app, on this computer only."""
    from backcourt_offline.assessment.workbench.server import serving
    from backcourt_stream.runtime.lifetime import run_until_signalled

    run_until_signalled(serving(port), lambda url: typer.echo(f"The workbench is at {url}"))
