"""Passes, and the networks that they make."""

from msgspec import Struct, field

from backcourt_models.messages.base import BaseMessage


class Pass(BaseMessage, frozen=True, kw_only=True, tag="pass"):
    """The ball went from one team-mate to another. `t_ms` is the release."""

    team: str
    passer: str = field(name="from")
    receiver: str = field(name="to")
    value: float
    origin: tuple[float, float]
    destination: tuple[float, float]
    caught_ms: int
    kind: str
    """One of the sport's kinds in `pass_values.WEIGHTS`."""
    canonical: tuple[tuple[float, float], tuple[float, float]]
    """The origin and destination, turned so that the team attacks to the right."""


class Node(Struct, frozen=True, gc=False):
    """A player in a pass network, at the mean place of his touches, attacking to the right."""

    player: str
    x: float
    y: float
    touches: int


class Edge(Struct, frozen=True, gc=False):
    """All passes from one player to another."""

    passer: str = field(name="from")
    receiver: str = field(name="to")
    passes: int
    value: float


class Group(Struct, frozen=True, gc=False):
    """Players, and the value of all passes among them."""

    players: tuple[str, ...]
    score: float


class Recent(Struct, frozen=True):
    """The network of the passes that were caught after `start_ms`."""

    start_ms: int
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    groups: dict[str, tuple[Group, ...]]
    """Only of players who are still on court."""


class Network(BaseMessage, frozen=True, kw_only=True, tag="network"):
    """A team's passes so far. Each team has one id, revised as the network grows."""

    team: str
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    groups: dict[str, tuple[Group, ...]]
    """The strongest groups by their size, best first."""
    recent: Recent
    """The last five minutes."""
    substituted: tuple[str, ...]
    """The players among the nodes who were off the court at the team's latest pass."""
