"""The plots of an inspection, in which a wrong origin, a dead sensor or a drifting scout shows."""

import numpy as np

from backcourt_models.recording import Recording
from backcourt_models.sport import sport_named
from backcourt_offline.inspection.quality import ScoutQuality
from backcourt_offline.inspection.summary import Inspection
from backcourt_offline.reports import look
from backcourt_offline.reports.court import court_layout

MARGIN_M = 4
"""The picture reaches this far beyond the lines, so that it shows the benches."""
CELL_M = 0.5
SLICES = 240
"""The chart of who was seen when divides the recording into this many parts."""
MINUTE_MS = 60_000
MINUTES = {"title": {"text": "Minutes since the recording began"}}


def places_figure(recording: Recording, team: str) -> look.Figure:
    """A heat map of where one team or the balls were seen, on and around the court."""
    start, frames = recording.start, recording.on_court
    sport = sport_named(start.sport)
    size = sport.length, sport.width
    xy = frames.xy[:, [track.team == team for track in frames.tracks]].reshape(-1, 2)
    xy = xy[~np.isnan(xy[:, 0])]
    edges = [np.arange(-MARGIN_M, side + MARGIN_M + CELL_M, CELL_M) for side in size]
    counts = np.histogram2d(xy[:, 0], xy[:, 1], edges)[0]
    # On a linear scale, the bench would hide the play.
    shades = np.log1p(counts.T).round(1).tolist()
    heat = {"type": "heatmap", "x": edges[0].tolist(), "y": edges[1].tolist(), "z": shades}
    axis = {"showgrid": False, "zeroline": False, "constrain": "domain"}
    return {
        "data": [heat | {"colorscale": look.SEQUENTIAL, "showscale": False, "hoverinfo": "x+y"}],
        "layout": {
            "shapes": court_layout(sport, "above")["shapes"],
            "xaxis": axis,
            "yaxis": axis | {"scaleanchor": "x"},
        },
    }


def presence_figure(recording: Recording, found: Inspection) -> look.Figure:
    """The share of frames in which each track was seen, over time."""
    frames = recording.frames
    slices = min(SLICES, max(len(frames) // 10, 1))
    elapsed = frames.t_ms - found.start_ms
    edges = np.linspace(0, elapsed[-1] + 1, slices + 1)
    within = np.searchsorted(edges, elapsed, side="right") - 1
    due = max(np.bincount(within).max(), 1)
    seen = [np.bincount(within, column, slices) / due for column in ~np.isnan(frames.xy[..., 0].T)]
    heat = {
        "type": "heatmap",
        "x": (edges / MINUTE_MS).tolist(),
        "y": [f"{team} · {player}" for team, player in frames.tracks],
        "z": np.round(seen, 2).tolist(),
        "zmin": 0,
        "zmax": 1,
        "ygap": 2,
        "colorscale": [(0, look.AWAY), (1, look.RULE)],
        "colorbar": {"tickformat": ".0%", "thickness": 10},
        "hovertemplate": "%{y}: seen in %{z:.0%}<extra></extra>",
    }
    rows = {"autorange": "reversed", "dtick": 1, "tickfont": {"size": 11}, "showgrid": False}
    return {"data": [heat], "layout": {"xaxis": MINUTES, "yaxis": rows}}


def lags_figure(scout: ScoutQuality, start_ms: int) -> look.Figure:
    """How long after each shot the scout's event came, over time."""
    dots = {"type": "scatter", "mode": "markers"}
    paired = {
        "name": "Event with a shot",
        "x": [(t_ms - start_ms) / MINUTE_MS for t_ms, _ in scout.lags_ms],
        "y": [lag_ms / 1000 for _, lag_ms in scout.lags_ms],
    }
    alone = {
        "name": "Event without one",
        "x": [(event.t_ms - start_ms) / MINUTE_MS for event in scout.unmatched_events],
        "y": [0] * len(scout.unmatched_events),
        "marker": {"symbol": "x"},
    }
    seconds = {"title": {"text": "Seconds"}, "rangemode": "tozero"}
    return {"data": [dots | paired, dots | alone], "layout": {"xaxis": MINUTES, "yaxis": seconds}}
