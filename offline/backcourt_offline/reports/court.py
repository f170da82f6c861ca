"""Plots on a pitch or a court, for a team that attacks to the right."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

import numpy as np

from backcourt_models.arrays import Doubles
from backcourt_models.messages import Edge, Node
from backcourt_models.passing.values import Place
from backcourt_offline.reports.look import FLOOR, HOME, INK, MARKING, SEQUENTIAL, Figure

APART = 0.075
"""The least distance between two drawn players, as a share of the court's length."""


class Court(Protocol):
    """A sport's name and the size of its court in metres. A `Sport` is one."""

    @property
    def name(self) -> str: ...
    @property
    def length(self) -> float: ...
    @property
    def width(self) -> float: ...


def players_figure(
    court: Court,
    places: Mapping[str, Place],
    labels: Mapping[str, str],
    sizes: Mapping[str, float] | None = None,
    links: Mapping[tuple[str, str], float] | None = None,
) -> Figure:
    """Players, sized by `sizes`, and the links between them, drawn by their value."""
    xy = _spread(np.array(list(places.values())).reshape(-1, 2), court)
    at, data = dict(zip(places, xy.tolist(), strict=True)), []
    links, sizes = links or {}, sizes or {}
    strongest, largest = max(links.values(), default=0) or 1, max(sizes.values(), default=1)
    for (one, other), value in sorted(links.items(), key=lambda link: link[1]):
        x, y = np.linspace(at[one], at[other], 3).T.tolist()
        share = value / strongest
        data.append(
            {"x": x, "y": y, "mode": "lines", "opacity": 0.15 + 0.8 * share, "hoverinfo": "text"}
            | {"line": {"color": HOME, "width": 0.5 + 9 * share}}
            | {"text": f"{labels[one]} and {labels[other]}: {value:.1f}"}
        )
    diameters = [10 + 16 * (sizes.get(player, 0.1) / largest) ** 0.5 for player in places]
    data.append(
        {"x": xy[:, 0].tolist(), "y": xy[:, 1].tolist(), "mode": "markers+text"}
        | {"text": [_short(labels[player]) for player in places], "textposition": "bottom center"}
        | {"hovertext": [labels[player] for player in places], "hoverinfo": "text"}
        | {"textfont": {"size": 12, "weight": 600, "shadow": "auto"}, "cliponaxis": False}
        | {
            "marker": {
                "size": diameters,
                "color": INK,
                "opacity": 1,
                "line": {"color": "white", "width": 2},
            }
        }
    )
    return {"data": data, "layout": court_layout(court, "below")}


def network_figure(
    court: Court,
    nodes: Sequence[Node],
    edges: Sequence[Edge],
    labels: Mapping[str, str],
    threshold: float,
    always: Iterable[str] = (),
) -> Figure:
    """The links with at least `threshold` of the strongest one's value, and their players."""
    places: dict[str, Place] = {n.player: (n.x, n.y) for n in nodes if not math.isnan(n.x)}
    pairs: dict[tuple[str, str], float] = defaultdict(float)
    for edge in edges:
        if edge.passer in places and edge.receiver in places:
            pairs[min(edge.passer, edge.receiver), max(edge.passer, edge.receiver)] += edge.value
    least = threshold * max(pairs.values(), default=0)
    links = {pair: value for pair, value in pairs.items() if value >= least}
    shown = {player for pair in links for player in pair}.union(always)
    places = {player: place for player, place in places.items() if player in shown}
    return players_figure(court, places, labels, {n.player: n.touches for n in nodes}, links)


def heat_figure(court: Court, counts: Sequence[Sequence[int]]) -> Figure:
    """A heat map, in percent of its samples."""
    shares = 100 * np.array(counts) / max(np.sum(counts), 1)
    dy, dx = court.width / shares.shape[0], court.length / shares.shape[1]
    heat = {
        "type": "heatmap",
        "z": shares.round(2).tolist(),
        "x0": dx / 2,
        "dx": dx,
        "y0": dy / 2,
        "dy": dy,
        "colorscale": SEQUENTIAL,
        "zmin": 0,
        "zsmooth": "best",
        "showscale": False,
        "hovertemplate": "%{z:.1f}%<extra></extra>",
    }
    return {"data": [heat], "layout": court_layout(court, "above")}


def _short(name: str) -> str:
    """A long name's first initial and last word, so that neighbours' labels stay apart."""
    words = name.split()
    return name if len(name) <= 14 or len(words) < 2 else f"{name[0]}. {words[-1]}"


def _spread(xy: Doubles, court: Court) -> Doubles:
    """Push overlapping players apart: a substitute's mean place is that of the one he replaced."""
    xy = xy + 1e-3 * np.arange(len(xy))[:, None]
    for _ in range(60):
        offsets = xy[:, None] - xy
        distances = np.linalg.norm(offsets, axis=2, keepdims=True)
        overlap = np.maximum(APART * court.length - distances, 0)
        xy += (offsets / np.maximum(distances, 1e-9) * overlap).sum(axis=1) / 4
        xy = xy.clip(0, (court.length, court.width))
    return xy.round(2)


def _arc(x: float, y: float, radius: float, start: float, end: float) -> list[Place]:
    angles = np.radians(np.linspace(start, end, 24))
    return list(zip(x + radius * np.cos(angles), y + radius * np.sin(angles), strict=True))


def _box(depth: float, half: float) -> list[Place]:
    return [(0, -half), (depth, -half), (depth, half), (0, half)]


def markings(sport: str) -> list[list[Place]]:
    """Of one half, in metres from the middle of its end line."""
    if sport == "handball":
        arcs = [_arc(0, -1.5, r, -a, 0) + _arc(0, 1.5, r, 0, a) for r, a in ((6, 90), (9, 70.8))]
        return [*arcs, _box(-0.6, 1.5)]
    if sport == "basketball":
        three = [(0, -6.7), *_arc(1.6, 0, 7.24, -67.7, 67.7), (0, 6.7)]
        return [three, _box(5.8, 2.44), _arc(1.6, 0, 0.23, 0, 360)]
    return [_box(16.5, 20.16), _box(5.5, 9.16), _box(-1.5, 3.66), _arc(52.5, 0, 9.15, 90, 270)]


def court_layout(court: Court, layer: str) -> Figure:
    """The whole court, with its markings `above` or `below` the data."""
    length, middle = court.length, court.width / 2
    path = " ".join(
        "M" + " L".join(f"{end + way * x:.2f},{middle + y:.2f}" for x, y in line)
        for line in ([*_box(length / 2, middle), (0, -middle)], *markings(court.name))
        for end, way in ((0, 1), (length, -1))
    )
    floor = {"type": "rect", "x0": 0, "y0": 0, "x1": length, "y1": court.width, "layer": "below"}
    axis, rim = {"visible": False, "fixedrange": True, "constrain": "domain"}, length / 50
    return {
        "shapes": [
            floor | {"fillcolor": FLOOR, "line": {"width": 0}},
            {"type": "path", "path": path, "layer": layer, "line": {"color": MARKING, "width": 1}},
        ],
        "xaxis": axis | {"range": [-rim, length + rim]},
        "yaxis": axis | {"range": [-2 * rim, court.width + rim], "scaleanchor": "x"},
        "margin": dict.fromkeys("lrtb", 0),
        "showlegend": False,
    }
