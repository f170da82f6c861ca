"""The report's plots."""

from collections.abc import Mapping, Sequence
from math import dist

import numpy as np

from backcourt_models.actions import Action
from backcourt_models.arrays import Floats
from backcourt_models.move import Move
from backcourt_models.sport import Sport
from backcourt_models.statistics import GoalRate, grouped
from backcourt_models.tactics.diagram import Diagram, Places
from backcourt_offline.reports.court import court_layout
from backcourt_offline.reports.look import AWAY, HOME, INK, MUTED, Figure

MARKS = {
    "goal": ("Goal", "circle", HOME),
    "saved": ("Saved", "x", AWAY),
    "blocked": ("Blocked", "square", INK),
    "wide": ("Wide", "triangle-up", MUTED),
    "missed": ("No goal", "x-open", MUTED),
    None: ("Not known", "circle-open", MUTED),
}
"""Outcomes differ in shape as well as colour."""

ARROW_M = 0.7
"""An arrow points the way of its path's last stretch of this length, and not of a last wobble."""


def _attacked_half(sport: Sport) -> Figure:
    layout = court_layout(sport, "below")
    layout["xaxis"]["range"][0] = sport.length * 0.55
    return layout


def shot_map(sport: Sport, actions: Sequence[Action]) -> Figure:
    """The shots in the attacked half. Each is turned to the nearer goal, on the right."""
    shots = grouped(actions, lambda action: action.outcome)
    data = []
    for outcome, (name, symbol, colour) in MARKS.items():
        chosen = [(each.shot, each.name) for each in shots.get(outcome, ()) if each.shot]
        xy = np.array([(shot.x, shot.y) for shot, _ in chosen]).reshape(-1, 2)
        xy = np.where(xy[:, :1] < sport.length / 2, (sport.length, sport.width) - xy, xy).round(2)
        if chosen:
            data.append(
                {"x": xy[:, 0].tolist(), "y": xy[:, 1].tolist(), "mode": "markers", "name": name}
                | {"text": [play for _, play in chosen], "hoverinfo": "text"}
                | {"marker": {"symbol": symbol, "color": colour, "size": 9, "opacity": 0.8}}
            )
    return {"data": data, "layout": _attacked_half(sport) | {"showlegend": True}}


def play_figure(sport: Sport, diagram: Diagram) -> Figure:
    """A play's carriers as arrows, the others faint, the ball's way and the shots that followed."""

    def marks(places: Places, **marker: object) -> Figure:
        x, y = np.reshape(places, (-1, 2)).T.tolist()
        return {"x": x, "y": y, "mode": "markers", "marker": marker}

    def arrow(path: Places, colour: str, **line: object) -> Figure:
        last = max((i for i, at in enumerate(path) if dist(at, path[-1]) >= ARROW_M), default=0)
        head = {"symbol": "arrow", "angleref": "previous", "size": [0] * (last + 1) + [11]}
        drawn = marks((*path[: last + 1], path[-1]), color=colour, opacity=1, **head)
        return drawn | {"mode": "lines+markers", "line": {"color": colour, **line}}

    carriers = [part.path for part in diagram.parts if part.carries]
    others = tuple(part.path[0] for part in diagram.parts if not part.carries)
    data = [
        marks(others, color=HOME, size=8, opacity=0.3),
        marks(diagram.shots, color=INK, size=4, symbol="x-thin", line={"width": 1, "color": INK}),
        *([arrow(diagram.ball, AWAY, width=1.5, dash="dot")] if diagram.ball else []),
        *(arrow(path, HOME, width=2) for path in carriers),
        marks(tuple(path[0] for path in carriers), color=HOME, size=9),
    ]
    return {"data": data, "layout": _attacked_half(sport) | {"hovermode": False}}


def move_figure(sport: Sport, move: Move, outfield: int) -> Figure:
    """A move's runs, which end at the dots, and the ball's path."""

    def trace(track: Floats, **style: object) -> Figure:
        x, y = np.vstack([track[:-1:4], track[-1]]).astype(float).round(1).T.tolist()
        sizes = [0] * (len(x) - 1) + [9]
        line = {"shape": "spline", **style}
        marker = {"size": sizes, "color": style["color"], "opacity": 1}
        return {"x": x, "y": y, "mode": "lines+markers", "line": line, "marker": marker}

    data = [
        trace(track, color=INK if slot == move.shooter else HOME, width=2)
        for slot, track in enumerate(move.attack)
        if not np.isnan(track[0, 0]) and (slot < outfield or track[-1, 0] > sport.length / 2)
    ]
    data.append(trace(move.ball, color=AWAY, width=2, dash="dot"))
    return {"data": data, "layout": _attacked_half(sport) | {"hovermode": False}}


def returns_figure(rates: Mapping[str, GoalRate]) -> Figure:
    """Each play's goals per chance with its 95% interval, so that a small sample looks small."""
    values = list(rates.values())
    errors = {
        "array": [rate.high - rate.rate for rate in values],
        "arrayminus": [rate.rate - rate.low for rate in values],
    }
    points = {
        "x": [rate.rate for rate in values],
        "y": [f"{name} ({rate.goals}/{rate.shots})" for name, rate in rates.items()],
        "mode": "markers",
        "marker": {"color": HOME, "size": [6 + min(rate.shots, 60) ** 0.5 * 2 for rate in values]},
        "error_x": errors | {"color": MUTED, "thickness": 1, "width": 0},
    }
    return {
        "data": [points],
        "layout": {
            "xaxis": {"range": [-0.04, 1.04], "tickformat": ".0%"},
            "yaxis": {"autorange": "reversed"},
        },
    }
