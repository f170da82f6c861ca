"""The plots of a profile."""

import textwrap
from typing import Any

import numpy as np
from scipy.cluster import hierarchy

from backcourt_models.tactics.silhouette import NOISE
from backcourt_offline.assessment.profiles.preparation import principal_axes
from backcourt_offline.assessment.profiles.profile import Assignment, Profile, format_value
from backcourt_offline.reports.look import AWAY, FLOOR, HOME, INK, MARKING, MUTED, SERIES, Figure

MOST_LEAVES = 40
MOST_SPOKES = 12
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "star")
"""There are seven symbols and eight colours, so that no two clusters share both."""


def elbow_chart(profile: Profile) -> Figure:
    """k-means' error over k, with the elbow ringed."""
    errors, k = profile.prepared.errors, profile.prepared.elbow
    curve = {
        "x": list(range(1, len(errors) + 1)),
        "y": errors,
        "mode": "lines+markers",
        "hovertemplate": "k = %{x}: %{y:.3g}<extra></extra>",
    }
    ring = {
        "x": [k],
        "y": [errors[k - 1]],
        "mode": "markers+text",
        "text": [f"elbow: k = {k}"],
        "textposition": "top right",
        "marker": {"symbol": "circle-open", "size": 18, "color": AWAY, "line": {"width": 3}},
        "hoverinfo": "skip",
    }
    layout = {
        "showlegend": False,
        "xaxis": {"title": {"text": "Clusters"}, "dtick": 1},
        "yaxis": {"title": {"text": "Mean squared error"}, "rangemode": "tozero"},
    }
    return {"data": [curve, ring], "layout": layout}


def dendrogram_chart(profile: Profile) -> Figure:
    """The top of Ward's tree. Each leaf has the mark of the cluster that most of it is in."""
    tree, rows = profile.prepared.tree, profile.comparison.rows
    drawn = hierarchy.dendrogram(tree, MOST_LEAVES, "lastp", no_plot=True)
    order, sizes = rows[hierarchy.leaves_list(tree)], np.append(np.ones(len(rows)), tree[:, 3])
    leaves = np.split(order, np.cumsum(sizes[drawn["leaves"]]).astype(int)[:-1])
    labels = [int(np.bincount(profile.candidate.labels[leaf] + 1).argmax()) - 1 for leaf in leaves]
    names = [
        _short(profile.athletes.names[leaf[0]]) if len(leaf) == 1 else f"{len(leaf)} athletes"
        for leaf in leaves
    ]
    places = [5 + 10 * leaf for leaf in range(len(leaves))]  # as SciPy spaces them
    links = {
        "x": [x for link in drawn["icoord"] for x in (*link, None)],
        "y": [y for link in drawn["dcoord"] for y in (*link, None)],
        "mode": "lines",
        "line": {"color": MUTED, "width": 1.2},
    }
    marks = {key: [_mark(label)[key] for label in labels] for key in ("color", "symbol")}
    feet = {"x": places, "y": [0] * len(places), "mode": "markers", "marker": {**marks, "size": 10}}
    across = {"tickvals": places, "ticktext": names, "tickangle": -50, "tickfont": {"size": 11}}
    layout = {
        "showlegend": False,
        "hovermode": False,
        "xaxis": {**across, "showgrid": False, "zeroline": False, "range": [0, places[-1] + 5]},
        "yaxis": {"title": {"text": "Ward distance"}, "zeroline": False},
    }
    return {"data": [links, feet], "layout": layout}


def map_chart(profile: Profile, assignment: Assignment | None = None) -> Figure:
    """The athletes on the first two principal components, and a new one among them."""
    athletes, rows = profile.athletes, profile.comparison.rows
    # The features are standardised here: after PCA's whitening, no direction would stand out.
    scaled = np.nan_to_num((athletes.values[rows] - profile.mean) / profile.spread)
    axes, variances = principal_axes(scaled)
    plane = np.pad(axes, ((0, 0), (0, 1)))[:, :2]
    flat, labels = scaled @ plane, profile.candidate.labels[rows]
    data: list[dict[str, Any]] = [
        {
            "name": "No cluster" if label == NOISE else f"Cluster {label + 1}",
            "x": flat[labels == label, 0].round(3).tolist(),
            "y": flat[labels == label, 1].round(3).tolist(),
            "text": [athletes.names[row] for row in rows[labels == label]],
            "mode": "markers",
            "marker": {**_mark(label), "size": 9 if len(rows) < 500 else 4, "opacity": 0.85},
            "hovertemplate": "%{text}",
        }
        for label in np.unique(labels).tolist()
    ]
    if assignment:
        own = np.array([assignment.values.get(name, np.nan) for name in athletes.features])
        x, y = ((profile.completed(own) - profile.mean) / profile.spread @ plane).tolist()
        ring = {"symbol": "circle-open-dot", "size": 20, "color": INK, "line": {"width": 3}}
        data.append({"name": "New athlete", "x": [x], "y": [y], "mode": "markers", "marker": ring})
    layout: dict[str, Any] = {"showlegend": True}
    for axis, direction, variance in zip(("xaxis", "yaxis"), axes.T, variances, strict=False):
        leading = np.argsort(-np.abs(direction))[:2]
        led = ", ".join(
            f"{'more' if direction[at] > 0 else 'less'} {_short(athletes.features[at])}"
            for at in leading
        )
        layout[axis] = {"title": {"text": f"{variance / variances.sum():.0%} of variance\n{led}"}}
    return {"data": data, "layout": layout}


def _spokes(profile: Profile, assignment: Assignment) -> list[str]:
    """The given features that most set the athlete's cluster apart, in the table's order."""
    centre, features = profile.reference(assignment)[1], profile.athletes.features
    offsets = np.abs([centre[name] for name in features] - profile.mean) / profile.spread
    given = [at for at in np.argsort(-offsets, kind="stable") if features[at] in assignment.values]
    return [features[at] for at in sorted(given[:MOST_SPOKES])]


def radar_chart(profile: Profile, assignment: Assignment) -> Figure:
    """The athlete over the cluster's centre, labelled in real units. Bars for under three."""
    features = _spokes(profile, assignment)
    least, most = np.array([_range(profile, assignment, name) for name in features]).T
    title, centre = profile.reference(assignment)
    ticks = [
        f"{_wrapped(name)}\n{format_value(assignment.values[name])} vs {format_value(centre[name])}"
        for name in features
    ]
    data = []
    for name, values, colour in ((title, centre, AWAY), ("New athlete", assignment.values, HOME)):
        real = [values[feature] for feature in features]
        shares, text = ((real - least) / (most - least)).tolist(), list(map(format_value, real))
        trace = {"name": name, "marker": {"color": colour}, "hovertemplate": "%{text}"}
        if len(features) < 3:
            data.append({**trace, "type": "bar", "x": ticks, "y": shares, "text": text})
        else:
            loop = {"r": shares + shares[:1], "theta": ticks + ticks[:1], "text": text + text[:1]}
            area = {"fill": "toself", "fillcolor": colour + "33"}
            data.append({**trace, "type": "scatterpolar", **loop, **area})
    scale = {"range": [0, 1], "showticklabels": False, "showline": False, "ticks": ""}
    if len(features) < 3:
        upward = {**scale, "title": {"text": "From the table's lowest to its highest"}}
        return {"data": data, "layout": {"yaxis": upward}}
    around = {"direction": "clockwise", "tickfont": {"size": 11}, "linecolor": MARKING}
    layout = {
        "polar": {"radialaxis": scale, "angularaxis": around},
        "margin": {"l": 95, "r": 95, "t": 80, "b": 60},
        "legend": {"x": 0.5, "xanchor": "center", "y": 1, "yref": "container", "yanchor": "top"},
    }
    return {"data": data, "layout": layout}


def gauge_chart(profile: Profile, assignment: Assignment, feature: str) -> Figure:
    """One value in its own unit, with a mark at the cluster's centre and the difference from it."""
    value, centre = assignment.values[feature], profile.reference(assignment)[1][feature]
    ends = _range(profile, assignment, feature)
    digits = ".0f" if 100 <= max(map(abs, ends)) < 1e9 else ".3~g"
    neutral = {"color": MUTED}  # more is not always better
    gauge = {
        "type": "indicator",
        "mode": "gauge+number+delta",
        "value": value,
        "number": {"valueformat": ".6~g", "font": {"size": 20}},
        "delta": {
            "reference": centre,
            "valueformat": digits,
            "increasing": neutral,
            "decreasing": neutral,
            "font": {"size": 12},
        },
        "gauge": {
            "axis": {
                "range": ends,
                "tickvals": ends,
                "ticktext": list(map(format_value, ends)),
                "ticks": "",
            },
            "bar": {"color": HOME, "thickness": 0.6},
            "bgcolor": FLOOR,
            "borderwidth": 0,
            "threshold": {"value": centre, "thickness": 1, "line": {"color": AWAY, "width": 4}},
        },
    }
    return {"data": [gauge], "layout": {"margin": {"l": 46, "r": 46, "t": 8, "b": 12}}}


def _range(profile: Profile, assignment: Assignment, feature: str) -> tuple[float, float]:
    values = profile.athletes.values[:, profile.athletes.column(feature)]
    values = np.append(values, assignment.values[feature])
    return float(np.nanmin(values)), float(np.nanmax(values))


def _mark(label: int) -> dict[str, str]:
    if label == NOISE:
        return {"color": MARKING, "symbol": "x-open"}
    return {"color": SERIES[label % len(SERIES)], "symbol": SYMBOLS[label % len(SYMBOLS)]}


def _short(name: str) -> str:
    return name if len(name) <= 22 else name[:21] + "…"


def _wrapped(name: str) -> str:
    return textwrap.fill(name, 20)
