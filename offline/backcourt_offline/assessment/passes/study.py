"""The pass study: a team's network, strongest groups, central players and pass density."""

import math

import polars as pl
from msgspec import Struct

from backcourt_models.errors import InputError
from backcourt_models.messages import Edge, Group, Node
from backcourt_models.passing.network import PassNetwork
from backcourt_offline.assessment.passes.centrality import centralities
from backcourt_offline.assessment.passes.density import Step, pass_density
from backcourt_offline.assessment.passes.places import average_places, heat_map
from backcourt_offline.assessment.seasons.season import COMPLETED, Season

SIZES = (2, 3, 4, 5)


class PlayerPasses(Struct, frozen=True):
    """A player in the network."""

    player: str
    name: str
    given: int
    received: int
    value: float
    """The value of the passes that he gave or received."""
    pagerank: float
    betweenness: float
    closeness: float
    x: float | None
    """His time-weighted average place, and the minutes that it covers."""
    y: float | None
    minutes: float | None


class TeamPasses(Struct, frozen=True):
    """A team's passing. `nodes`, `edges` and `groups` are as in the live `network` message."""

    team: str
    matches: list[str]
    passes: int
    value: float
    kinds: dict[str, int]
    groups: dict[str, tuple[Group, ...]]
    players: list[PlayerPasses]
    """The players, those with the highest value first."""
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    formation: list[str]
    """The players who were seen longest, as many as the sport fields."""
    density: list[Step]
    heat: list[list[int]]
    player_heat: dict[str, list[list[int]]]


def network_of(events: pl.DataFrame) -> PassNetwork:
    """Build the pass network of one team's events."""
    network, places = PassNetwork(), pl.col("x", "y", "to_x", "to_y").fill_null(math.nan)
    rows = events.filter(COMPLETED).select("player", "receiver", "value", places)
    for passer, receiver, value, x, y, to_x, to_y in rows.iter_rows():
        network.add(passer, receiver, value, (x, y), (to_x, to_y))
    return network


def study_passes(season: Season, teams: list[str], *, top: int = 5) -> list[TeamPasses]:
    """Study those of `teams` that passed. Raises InputError if none did."""
    passing = set(season.events.filter(COMPLETED)["team"].unique())
    if not passing.intersection(teams):
        whose = f"of {teams[0]!r} " if len(teams) == 1 else ""
        raise InputError(f"no completed passes {whose}in the chosen matches and minutes")
    return [_team(season, team, top) for team in teams if team in passing]


def _team(season: Season, team: str, top: int) -> TeamPasses:
    made = season.events.filter(COMPLETED, team=team)
    network, places = network_of(made), season.places.filter(team=team)
    edges, averages = network.edges(), average_places(places)
    players = []
    for player, centrality in centralities(network.players, edges).items():
        given = [edge for edge in edges if edge.passer == player]
        received = [edge for edge in edges if edge.receiver == player]
        given_count, received_count = (sum(e.passes for e in own) for own in (given, received))
        value = round(sum(edge.value for edge in given + received), 4)
        rank, between, near = (round(measure, 4) for measure in centrality)
        name, place = season.name(team, player), averages.get(player, (None, None, None))
        players.append(
            PlayerPasses(
                player, name, given_count, received_count, value, rank, between, near, *place
            )
        )
    placed = averages.keys() & network.players
    longest = sorted(placed, key=lambda player: (-averages[player][2], player))
    own_places = places.partition_by("player", as_dict=True)
    return TeamPasses(
        team=team,
        matches=made["match"].unique(maintain_order=True).to_list(),
        passes=len(made),
        value=round(sum(edge.value for edge in edges), 4),
        kinds=dict(made["kind"].value_counts().sort("count", "kind", descending=True).rows()),
        groups=network.groups(SIZES, top),
        players=sorted(players, key=lambda player: -player.value),
        nodes=network.nodes(),
        edges=edges,
        formation=longest[: season.sport.players],
        density=pass_density(season.events, team),
        heat=heat_map(places, season.sport),
        player_heat={player: heat_map(own_places[player,], season.sport) for player in longest},
    )
