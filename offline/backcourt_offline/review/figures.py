"""The report's plots."""

from collections.abc import Mapping, Sequence

import numpy as np

from backcourt_models.arrays import Floats
from backcourt_models.move import Move
from backcourt_models.playbook import GoalRate
from backcourt_offline.reports.look import AWAY, HOME, INK, MUTED, Figure
from backcourt_offline.review.played import Attack
from backcourt_offline.teamwork.pitch import court_layout
from backcourt_offline.teamwork.season import Game

MARKS = {
    "goal": ("Goal", "circle", HOME),
    "saved": ("Saved", "x", AWAY),
    "blocked": ("Blocked", "square", INK),
    "wide": ("Wide", "triangle-up", MUTED),
    None: ("Not known", "circle-open", MUTED),
}
"""Outcomes differ in shape as well as colour."""


def _attacked_half(game: Game) -> Figure:
    layout = court_layout(game, "below")
    layout["xaxis"]["range"][0] = game.length * 0.55
    return layout


def shot_map(game: Game, attacks: Sequence[Attack]) -> Figure:
    """The shots in the attacked half. Each is turned to the nearer goal, on the right."""
    data = []
    for outcome, (name, symbol, colour) in MARKS.items():
        chosen = [attack for attack in attacks if attack.shot.outcome == outcome]
        xy = np.array([(attack.shot.x, attack.shot.y) for attack in chosen]).reshape(-1, 2)
        xy = np.where(xy[:, :1] < game.length / 2, (game.length, game.width) - xy, xy).round(2)
        if chosen:
            data.append(
                {"x": xy[:, 0].tolist(), "y": xy[:, 1].tolist(), "mode": "markers", "name": name}
                | {"text": [attack.play for attack in chosen], "hoverinfo": "text"}
                | {"marker": {"symbol": symbol, "color": colour, "size": 9, "opacity": 0.8}}
            )
    return {"data": data, "layout": _attacked_half(game) | {"showlegend": True}}


def move_figure(game: Game, move: Move, outfield: int) -> Figure:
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
        if not np.isnan(track[0, 0]) and (slot < outfield or track[-1, 0] > game.length / 2)
    ]
    data.append(trace(move.ball, color=AWAY, width=2, dash="dot"))
    return {"data": data, "layout": _attacked_half(game) | {"hovermode": False}}


def returns_figure(rates: Mapping[str, GoalRate]) -> Figure:
    """Each play's goals per shot with its 95% interval, so that a small sample looks small."""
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
