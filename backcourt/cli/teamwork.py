"""`backcourt teamwork`."""

from pathlib import Path
from typing import Annotated

import typer

from backcourt.cli import options, passes
from backcourt.cli.options import option
from backcourt.cli.output import show

commands = typer.Typer()


@commands.command()
@options.reads_matches
def teamwork(
    files: passes.Sources,
    reading: options.Reading,
    team: Annotated[str | None, option("team", "By default, the one in every match.")] = None,
    match: passes.Chosen = None,
    formation: Annotated[
        str | None, option("formation", "As 4-4-2 in football; 3-3 or 2-4 in handball.")
    ] = None,
    coordination: Annotated[
        float, option("coordination", "Its weight beside the position scores.", min=0, max=1)
    ] = 0.3,
    pin: Annotated[
        list[str] | None, option("pin", "PLAYER or PLAYER=POSITION must play; may be repeated.")
    ] = None,
    without: Annotated[
        list[str] | None, option("without", "Leave a player out; may be repeated.")
    ] = None,
    min_matches: Annotated[int, option("min-matches", "Leave out who played fewer.", min=1)] = 1,
    repeats: Annotated[
        int,
        option("repeats", "Of the result model's cross-validation; 0 skips it.", min=0, max=100),
    ] = 3,
    seed: Annotated[int, option("seed", "For the search and the model.", min=0, max=2**32 - 1)] = 0,
    json: options.Json = False,
    html: passes.Html = None,
    csv: Annotated[
        Path | None, option("csv", "Write each match's indicators to this file.")
    ] = None,
    vendor: passes.Vendor = None,
    weight: passes.Weights = None,
) -> None:
    """Show what goes with a team's results, and find its best line-up."""
    from backcourt_offline.assessment.seasons.reading import read_season
    from backcourt_offline.assessment.teamwork.constraints import Constraints
    from backcourt_offline.assessment.teamwork.report import match_table, teamwork_report
    from backcourt_offline.assessment.teamwork.study import study_teamwork, usual_team
    from backcourt_offline.reports.overwriting import check_outputs
    from backcourt_offline.reports.spreadsheet import write_csv

    season = read_season(files, vendor=vendor, weights=weight or (), **reading)
    check_outputs(season.files, html, csv)
    team = usual_team(season) if team is None else season.team(team)
    constraints = Constraints(formation, coordination, pin or (), without or (), min_matches, seed)
    study = study_teamwork(season, team, constraints, only=match or (), repeats=repeats)
    if csv:
        write_csv(csv, *match_table(study))
    show(teamwork_report(season.sport, study), html=html, json=study if json else None)
