"""The plots of an assessment."""

import numpy as np

from backcourt_offline.assessment.duels.assessment import AssessedDuel, Assessment
from backcourt_offline.assessment.duels.discrepancy import blend, steps
from backcourt_offline.assessment.duels.duel import STEP_S
from backcourt_offline.assessment.duels.index import ScoringIndex
from backcourt_offline.assessment.duels.moments import RAMP, TOLERANCE, signals
from backcourt_offline.assessment.duels.tables import players_shown
from backcourt_offline.names import name_of
from backcourt_offline.reports.look import FLOOR, INK, MUTED, SERIES, Figure

BEFORE, AFTER = 75, 25
"""Steps around the break that a pattern's speeds are drawn for."""
MOST_POINTS = 2000


def index_figure(index: ScoringIndex) -> Figure:
    """The shown players' indices, with their intervals."""
    data = [
        {
            "x": [player.interval[0], player.index, player.interval[1]],
            "y": [row] * 3,
            "line": {"color": SERIES[-1] if player.choice == "unclear" else INK, "width": 3},
            "marker": {"size": [0, 12, 0], "opacity": 1},
            "hovertemplate": "%{x:.2f}<extra></extra>",
        }
        for row, player in enumerate(players_shown(index))
        if player.interval
    ]
    layout = _by_player(index, "1 is average") | {"shapes": [_upright(1, MUTED)]}
    return {"data": data, "layout": layout | {"showlegend": False}}


def shares_figure(index: ScoringIndex) -> Figure:
    """How each shown player's attempts divide among the patterns."""
    players = players_shown(index)
    data = [
        {
            "type": "bar",
            "orientation": "h",
            "name": pattern.name,
            "x": [player.shares[column] for player in players],
            "y": list(range(len(players))),
            "hovertemplate": "%{x:.0%}",
        }
        for column, pattern in enumerate(index.patterns)
    ]
    layout = _by_player(index, "Share of his attempts")
    layout["xaxis"] |= {"tickformat": ".0%", "range": [0, 1]}
    legend = {"traceorder": "normal", "orientation": "v", "x": 1.02, "y": 1, "yanchor": "top"}
    return {"data": data, "layout": layout | {"barmode": "stack", "legend": legend}}


def map_figure(assessment: Assessment) -> Figure:
    """The duels on two of the features that describe the patterns."""
    x, *others = (trait.feature for trait in assessment.patterns[0].description.traits)
    values = [[a.features[f.key] for a in assessment.attempts] for f in (x, *others)]
    # The least alike spreads the duels most.
    y = (x, *others)[np.abs(np.atleast_2d(np.corrcoef(values))[0]).argmin()]
    shown, data = assessment.attempts[:: len(assessment.attempts) // MOST_POINTS + 1], []
    for label, pattern in enumerate(assessment.patterns):
        own = [attempt for attempt in shown if attempt.pattern == label]
        data.append(
            {
                "name": pattern.letter,
                "x": [attempt.features[x.key] for attempt in own],
                "y": [attempt.features[y.key] for attempt in own],
                "text": [f"{name_of(a.duel.attacker)}, {a.duel.id}" for a in own],
                "mode": "markers",
                "marker": {"size": 8 if len(shown) < 400 else 5, "opacity": 0.75},
                "hovertemplate": "%{text}",
            }
        )
    return {"data": data, "layout": _axes(f"{x.label} ({x.unit})", f"{y.label} ({y.unit})")}


def speed_figure(assessment: Assessment) -> Figure:
    """Each pattern's median speed around the break."""
    offsets, data = np.arange(-BEFORE, AFTER + 1), []
    for label, pattern in enumerate(assessment.patterns):
        own = [attempt for attempt in assessment.attempts if attempt.pattern == label]
        speeds = [
            attempt.duel.motions()[0].speed.take(attempt.moments[2] + offsets, mode="clip")
            for attempt in own[:MOST_POINTS]
        ]
        curve = {"x": offsets * STEP_S, "y": np.median(speeds, axis=0).round(2)}
        data.append(curve | {"name": pattern.letter, "line": {"width": 3}})
    layout = _axes("Seconds from the break", "Attacker's speed (m/s)")
    layout["yaxis"]["rangemode"] = "tozero"
    return {"data": data, "layout": layout}


def paths_figure(attempt: AssessedDuel) -> Figure:
    """One duel from above, turned so that the attacker runs to the right."""
    duel, (_, t2, t3) = attempt.duel, attempt.moments
    origin = duel.defender_path[t3]
    turn = np.exp(-1j * np.angle(origin - duel.attacker_path[t2]))
    data: list[Figure] = []
    for name, path, colour in (
        ("Attacker", duel.attacker_path, SERIES[attempt.pattern]),
        ("Defender", duel.defender_path, INK),
    ):
        shown = ((path[: duel.meeting + 2 * AFTER] - origin) * turn).round(2)
        moments = {
            "x": shown.real[[t2, t3]],
            "y": shown.imag[[t2, t3]],
            "text": ["t2", "t3"],
            "mode": "markers+text",
            "textposition": ["top center", "bottom center"],
            "marker": {"color": colour, "size": 9},
            "showlegend": False,
        }
        data += [
            {"name": name, "x": shown.real, "y": shown.imag, "line": {"color": colour}},
            moments,
        ]
    layout = _axes("Metres", "")
    layout["xaxis"] |= {"range": [-10, 4], "zeroline": False}
    layout["yaxis"] |= {"scaleanchor": "x", "zeroline": False, "showticklabels": False}
    return {"data": data, "layout": layout | {"plot_bgcolor": FLOOR}}


def phases_figure(attempt: AssessedDuel) -> Figure:
    """One duel's three signals, their approximations, and the phases that the rules find."""
    rows = signals(attempt.duel, *attempt.duel.motions())
    names = ("Attacker accelerates", "Defender brakes", "Attacker goes sideways")
    t, data = np.arange(rows.shape[1]) * STEP_S, []
    for name, signal, colour in zip(names, rows, SERIES, strict=False):
        coarse = blend(steps(signal, TOLERANCE), RAMP)
        thin = {"line": {"color": colour, "width": 1}, "showlegend": False, "hoverinfo": "skip"}
        data += [
            {"name": name, "x": t, "y": coarse.round(2), "line": {"color": colour, "width": 3}},
            {"x": t, "y": signal.round(2), **thin},
        ]
    times = [step * STEP_S for step in attempt.moments]
    label = {"y": 0, "yref": "paper", "showarrow": False, "xanchor": "left", "xshift": 2}
    phases = zip(times, ("t1: approach", "t2: confrontation", "t3: duel"), strict=True)
    marks = {
        "shapes": [_upright(time, INK) for time in times],
        "annotations": [label | {"x": time, "text": phase} for time, phase in phases],
    }
    return {"data": data, "layout": _axes("Seconds", "m/s²") | marks}


def disagreement_figure(assessment: Assessment) -> Figure:
    """How far model and markers are from each other."""
    data = []
    for name, moment in ("t2: the defender brakes", "t2_s"), ("t3: the attacker breaks", "t3_s"):
        pairs = [
            (" and\n".join(pair.between), gap)
            for pair in assessment.disagreements
            for gap in getattr(pair, moment)
        ]
        gaps = {"x": [who for who, _ in pairs], "y": [gap for _, gap in pairs]}
        data.append({"type": "box", "name": name, **gaps})
    return {"data": data, "layout": _axes("", "Seconds apart") | {"boxmode": "group"}}


def _axes(x_title: str, y_title: str) -> Figure:
    return {"xaxis": {"title": {"text": x_title}}, "yaxis": {"title": {"text": y_title}}}


def _upright(x: float, colour: str) -> Figure:
    line = {"color": colour, "dash": "dot", "width": 1}
    return {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": line}


def _by_player(index: ScoringIndex, x_title: str) -> Figure:
    """Label the rows of a chart by their number, since two players may share a name."""
    labels = [f"{name_of(player.player)} ({player.attempts})" for player in players_shown(index)]
    layout = _axes(x_title, "")
    layout["yaxis"] = {
        "tickvals": list(range(len(labels))),
        "ticktext": labels,
        "range": [len(labels) - 0.5, -0.5],
        "zeroline": False,
        "showgrid": False,
        "ticklabelstandoff": 6,
    }
    return layout
