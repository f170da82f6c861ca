"""Pass networks as tables, JSON and GraphML."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

import msgspec
from msgspec.structs import asdict, astuple

from backcourt_offline.names import counted
from backcourt_offline.reports.markup import write_xml
from backcourt_offline.reports.spreadsheet import write_csv
from backcourt_offline.teamwork.density import Step
from backcourt_offline.teamwork.passes import SIZES, PlayerPasses, TeamPasses
from backcourt_offline.teamwork.season import Season

VERSION = 1
GROUP_COLUMNS = ("Size", "Players", "Score")
PLAYER_COLUMNS = ("Player", "Given", "Received", "Value", "PageRank %", "Betweenness", "Closeness")
CSV_COLUMNS = {
    "links": ("source", "target", "passes", "value"),
    "players": PlayerPasses.__struct_fields__,
    "groups": ("size", "players", "score"),
    "density": Step.__struct_fields__,
}


def names_of(team: TeamPasses) -> dict[str, str]:
    """By player."""
    return {player.player: player.name for player in team.players}


def group_rows(team: TeamPasses) -> list[tuple[object, ...]]:
    """Under GROUP_COLUMNS."""
    names = names_of(team)
    return [
        (size, ", ".join(names[player] for player in group.players), group.score)
        for size, groups in team.groups.items()
        for group in groups
    ]


def player_rows(team: TeamPasses) -> list[tuple[object, ...]]:
    """Under PLAYER_COLUMNS."""
    return [
        (p.name, p.given, p.received, p.value, 100 * p.pagerank, p.betweenness, p.closeness)
        for p in team.players
    ]


def print_passes(season: Season, teams: Sequence[TeamPasses]) -> None:
    """Print each team's groups, players and density."""
    from backcourt_offline.reports.terminal import Terminal  # JSON need not wait for rich

    out = Terminal()
    for team in teams:
        passes, matches = counted(team.passes, "pass"), counted(len(team.matches), "match")
        title = f"{team.team}: {passes} worth {team.value:.1f} in {matches}"
        out.line(title + " (simulated)" * season.simulated, "bold")
        out.line(", ".join(f"{count} × {kind}" for kind, count in team.kinds.items()))
        out.table(GROUP_COLUMNS, group_rows(team))
        places = zip(player_rows(team), team.players, strict=True)
        out.table((*PLAYER_COLUMNS, "x", "y"), [(*row, p.x, p.y) for row, p in places])
        steps = [(s.period, s.start, s.rate, s.chance_low, s.chance_high) for s in team.density]
        if steps:
            out.table(("Period", "From minute", "Passes a minute", "By chance from", "to"), steps)
    for note in season.notes:
        out.line(note)


def passes_json(season: Season, teams: Sequence[TeamPasses], top: int) -> bytes:
    """The strongest groups of all these teams, and then everything of each."""
    groups = {}
    for size in map(str, SIZES):
        every = [(group, team.team) for team in teams for group in team.groups[size]]
        every.sort(key=lambda each: -each[0].score)
        groups[size] = [asdict(group) | {"team": team} for group, team in every[:top]]
    game = season.game
    document = {
        "format": "backcourt-passes",
        "version": VERSION,
        "sport": game.name,
        "court": (game.length, game.width),
        "simulated": season.simulated,
        "notes": season.notes,
        "groups": groups,
        "teams": teams,
    }
    return msgspec.json.encode(document) + b"\n"


def write_table(path: Path, teams: Sequence[TeamPasses], table: str) -> None:
    """Write one of CSV_COLUMNS' tables, for all teams."""
    rows: list[tuple[object, ...]] = []
    for team in teams:
        structs = {"links": team.edges, "players": team.players, "density": team.density}
        own = group_rows(team) if table == "groups" else map(astuple, structs[table])
        rows += [(team.team, *row) for row in own]
    write_csv(path, ("team", *CSV_COLUMNS[table]), rows)


def write_graphml(path: Path, teams: Sequence[TeamPasses]) -> None:
    """Write one directed graph, in which each team is a part of its own."""
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    SubElement(root, "desc").text = f"Backcourt pass network {VERSION}"
    keys: dict[str, dict[str, str]] = {}
    graph = Element("graph", edgedefault="directed")

    def add(tag: str, data: dict[str, object], attributes: dict[str, str]) -> None:
        element = SubElement(graph, tag, attributes)
        for name, value in data.items():
            if value is not None:
                kind = {str: "string", int: "int", float: "double"}[type(value)]
                keys[name] = {"id": name, "for": tag, "attr.name": name, "attr.type": kind}
                SubElement(element, "data", key=name).text = str(value)

    ids: dict[tuple[str, str], str] = {}
    for team in teams:
        for player in team.players:
            ids[team.team, player.player] = node = f"n{len(ids)}"
            add("node", {"team": team.team, "label": player.name, **asdict(player)}, {"id": node})
        for edge in team.edges:
            ends = {"source": ids[team.team, edge.passer], "target": ids[team.team, edge.receiver]}
            add("edge", {"passes": edge.passes, "weight": edge.value}, ends)
    root.extend([*(Element("key", key) for key in keys.values()), graph])
    write_xml(path, root)
