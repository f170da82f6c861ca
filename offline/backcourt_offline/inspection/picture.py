"""An inspection as a page, where a wrong origin, a dead sensor or a drifting scout shows."""

from typing import Any

import numpy as np

from backcourt_models.records import BALL
from backcourt_models.sport import sport_named
from backcourt_offline.inspection.quality import ScoutQuality
from backcourt_offline.inspection.summary import Inspection
from backcourt_offline.inspection.wording import (
    TRACK_COLUMNS,
    quality_in_words,
    track_rows,
    understood,
)
from backcourt_offline.readers.court import from_corner
from backcourt_offline.recording import Recording
from backcourt_offline.reports import look
from backcourt_offline.reports.page import Report

MARGIN_M = 4
"""Around the lines: room for the benches."""
CELL_M = 0.5
SLICES = 240
"""Of the recording's length, in the chart of who was seen when."""
MINUTE_MS = 60_000
MINUTES = {"title": {"text": "Minutes since the recording began"}}


def add_match(report: Report, found: Inspection, recording: Recording) -> None:
    """Add a section on one match."""
    report.section(found.match + " (simulated)" * found.simulated)
    for warning in found.warnings:
        report.text(warning, notice=True)
    report.table(("Understood", ""), understood(found).items(), width="half")
    quality = quality_in_words(found.quality, found.start_ms)
    report.table(("Quality", ""), quality.items(), width="half")
    for team in (*found.teams, BALL):
        caption = "Where the balls were" if team == BALL else f"Where {team} was"
        report.figure(_places(recording, team), caption=caption, height=220, width="third")
    height = 80 + 15 * len(recording.frames.tracks)
    report.figure(_presence(recording, found), caption="Who was seen when", height=height)
    if found.quality.scout:
        figure = _lags(found.quality.scout, found.start_ms)
        report.figure(figure, caption="How late the scout was", height=260)
    report.table(TRACK_COLUMNS, track_rows(found), digits=1)


def _places(recording: Recording, team: str) -> dict[str, Any]:
    start, frames = recording.start, recording.frames
    sport = sport_named(start.sport)
    size = sport.length, sport.width
    xy = frames.xy[:, [track.team == team for track in frames.tracks]].reshape(-1, 2)
    xy = from_corner(xy[~np.isnan(xy[:, 0])], start)
    edges = [np.arange(-MARGIN_M, side + MARGIN_M + CELL_M, CELL_M) for side in size]
    counts = np.histogram2d(xy[:, 0], xy[:, 1], edges)[0]
    # On a linear scale, the bench would hide the play.
    shades = np.log1p(counts.T).round(1).tolist()
    heat = {"type": "heatmap", "x": edges[0].tolist(), "y": edges[1].tolist(), "z": shades}
    line = {"color": look.INK, "width": 1}
    low, high = sport.width / 2 - sport.target_radius, sport.width / 2 + sport.target_radius
    halves = [
        {"type": "rect", "x0": end, "x1": sport.length / 2, "y0": 0, "y1": sport.width}
        for end in (0, sport.length)
    ]
    targets = [
        {"type": "line", "x0": x, "x1": x, "y0": low, "y1": high, "line": line | {"width": 4}}
        for x in (sport.target_inset, sport.target[0])
    ]
    axis = {"showgrid": False, "zeroline": False, "constrain": "domain"}
    return {
        "data": [heat | {"colorscale": look.SEQUENTIAL, "showscale": False, "hoverinfo": "x+y"}],
        "layout": {
            "shapes": [half | {"line": line} for half in halves] + targets,
            "xaxis": axis,
            "yaxis": axis | {"scaleanchor": "x"},
        },
    }


def _presence(recording: Recording, found: Inspection) -> dict[str, Any]:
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


def _lags(scout: ScoutQuality, start_ms: int) -> dict[str, Any]:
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
