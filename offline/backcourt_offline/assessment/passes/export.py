"""Pass networks for other programs: JSON, CSV and GraphML."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import networkx as nx
from msgspec.structs import asdict, astuple

from backcourt_offline.assessment.passes.density import Step
from backcourt_offline.assessment.passes.report import group_table
from backcourt_offline.assessment.passes.study import SIZES, PlayerPasses, TeamPasses
from backcourt_offline.assessment.seasons.season import Season
from backcourt_offline.reports.markup import NOT_XML
from backcourt_offline.reports.overwriting import write_output
from backcourt_offline.reports.spreadsheet import write_csv

VERSION = 1
CSV_COLUMNS = {
    "links": ("source", "target", "passes", "value"),
    "players": PlayerPasses.__struct_fields__,
    "groups": ("size", "players", "score"),
    "density": Step.__struct_fields__,
}


def passes_json(season: Season, teams: Sequence[TeamPasses], top: int) -> dict[str, object]:
    """The strongest groups of all these teams, and then everything of each."""
    groups = {}
    for size in map(str, SIZES):
        every = [(group, team.team) for team in teams for group in team.groups[size]]
        every.sort(key=lambda each: -each[0].score)
        groups[size] = [asdict(group) | {"team": team} for group, team in every[:top]]
    sport = season.sport
    return {
        "format": "backcourt-passes",
        "version": VERSION,
        "sport": sport.name,
        "court": (sport.length, sport.width),
        "simulated": season.simulated,
        "notes": season.notes,
        "groups": groups,
        "teams": teams,
    }


def write_table(path: Path, teams: Sequence[TeamPasses], table: str) -> None:
    """Write one of CSV_COLUMNS' tables, for all teams."""
    rows: list[tuple[object, ...]] = []
    for team in teams:
        structs = {"links": team.edges, "players": team.players, "density": team.density}
        own = group_table(team).rows if table == "groups" else map(astuple, structs[table])
        rows += [(team.team, *row) for row in own]
    write_csv(path, ("team", *CSV_COLUMNS[table]), rows)


def write_graphml(path: Path, teams: Sequence[TeamPasses]) -> None:
    """Write one directed graph, in which each team is a part of its own."""
    graph: nx.DiGraph[str] = nx.DiGraph(format="backcourt-passes", version=VERSION)
    for team in teams:
        nodes = {player.player: f"n{len(graph) + row}" for row, player in enumerate(team.players)}
        for player in sorted(team.players, key=lambda player: player.player):
            known = {name: value for name, value in asdict(player).items() if value is not None}
            graph.add_node(nodes[player.player], team=team.team, label=player.name, **known)
        for edge in team.edges:
            ends = nodes[edge.passer], nodes[edge.receiver]
            graph.add_edge(*ends, passes=edge.passes, weight=edge.value)
    nx.write_graphml_xml(graph, written := BytesIO(), named_key_ids=True)
    write_output(path, NOT_XML.sub("\ufffd", written.getvalue().decode()).encode())
