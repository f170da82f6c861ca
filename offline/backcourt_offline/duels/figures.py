"""Plotly figures of an assessment, and of any scoring index."""

import numpy as np
import plotly.graph_objects as go

from backcourt_offline.duels.assessment import Assessment, Attempt
from backcourt_offline.duels.discrepancy import blend, steps
from backcourt_offline.duels.duel import STEP_S
from backcourt_offline.duels.index import ScoringIndex
from backcourt_offline.duels.moments import RAMP, TOLERANCE, signals
from backcourt_offline.duels.tables import name_of, regulars
from backcourt_offline.reports.look import FLOOR, INK, MUTED, SERIES, TEMPLATE

BEFORE, AFTER = 75, 25
"""Steps around the break that a pattern's speeds are drawn for."""
MOST_POINTS = 2000


def index_figure(index: ScoringIndex) -> go.Figure:
    """The regulars' indices, with their intervals."""
    players = regulars(index)
    figure = _by_player(index, "Goal scoring index (1 is average)")
    for row, player in enumerate(players):
        if player.index is not None and player.interval:
            figure.add_scatter(
                x=[player.interval[0], player.index, player.interval[1]],
                y=[row] * 3,
                line={"color": SERIES[-1] if player.choice == "unclear" else INK, "width": 3},
                marker={"size": [0, 12, 0], "opacity": 1},
                hovertemplate="%{x:.2f}<extra></extra>",
                showlegend=False,
            )
    return figure.add_vline(1, line={"color": MUTED, "dash": "dot", "width": 1})


def shares_figure(index: ScoringIndex) -> go.Figure:
    """How each regular's attempts divide among the patterns."""
    players = regulars(index)
    figure = _by_player(index, "Share of his attempts")
    for column, pattern in enumerate(index.patterns):
        figure.add_bar(
            x=[player.shares[column] for player in players],
            y=list(range(len(players))),
            name=pattern.name,
            orientation="h",
            hovertemplate="%{x:.0%}",
        )
    return figure.update_layout(
        barmode="stack", xaxis={"tickformat": ".0%", "range": [0, 1]}, legend_traceorder="normal"
    )


def map_figure(assessment: Assessment) -> go.Figure:
    """The duels on two of the features that describe the patterns."""
    x, *others = (trait.feature for trait in assessment.patterns[0].description.traits)
    values = [[a.features[f.key] for a in assessment.attempts] for f in (x, *others)]
    # The least alike spreads the duels most.
    y = (x, *others)[np.abs(np.atleast_2d(np.corrcoef(values))[0]).argmin()]
    figure = _figure(f"{x.label} ({x.unit})", f"{y.label} ({y.unit})")
    shown = assessment.attempts[:: len(assessment.attempts) // MOST_POINTS + 1]
    for label, pattern in enumerate(assessment.patterns):
        own = [attempt for attempt in shown if attempt.pattern == label]
        figure.add_scatter(
            x=[attempt.features[x.key] for attempt in own],
            y=[attempt.features[y.key] for attempt in own],
            text=[f"{name_of(a.duel.attacker)}, {a.duel.id}" for a in own],
            name=pattern.letter,
            mode="markers",
            marker={"size": 8 if len(shown) < 400 else 5, "opacity": 0.75},
            hovertemplate="%{text}",
        )
    return figure


def speed_figure(assessment: Assessment) -> go.Figure:
    """Each pattern's median speed around the break."""
    figure = _figure("Seconds from the break", "Attacker's speed (m/s)")
    offsets = np.arange(-BEFORE, AFTER + 1)
    for label, pattern in enumerate(assessment.patterns):
        own = [attempt for attempt in assessment.attempts if attempt.pattern == label]
        speeds = [
            attempt.duel.motions()[0].speed.take(attempt.moments[2] + offsets, mode="clip")
            for attempt in own[:MOST_POINTS]
        ]
        median = np.median(speeds, axis=0).round(2)
        figure.add_scatter(x=offsets * STEP_S, y=median, name=pattern.letter, line={"width": 3})
    return figure.update_yaxes(rangemode="tozero")


def paths_figure(attempt: Attempt) -> go.Figure:
    """One duel from above, turned so that the attacker runs to the right."""
    duel, (_, t2, t3) = attempt.duel, attempt.moments
    origin = duel.defender_path[t3]
    turn = np.exp(-1j * np.angle(origin - duel.attacker_path[t2]))
    figure = _figure("Metres", "")
    for name, path, colour in (
        ("Attacker", duel.attacker_path, SERIES[attempt.pattern]),
        ("Defender", duel.defender_path, INK),
    ):
        shown = ((path[: duel.meeting + 2 * AFTER] - origin) * turn).round(2)
        figure.add_scatter(x=shown.real, y=shown.imag, name=name, line={"color": colour})
        figure.add_scatter(
            x=shown.real[[t2, t3]],
            y=shown.imag[[t2, t3]],
            text=["t2", "t3"],
            mode="markers+text",
            textposition=["top center", "bottom center"],
            marker={"color": colour, "size": 9},
            showlegend=False,
        )
    return figure.update_layout(
        plot_bgcolor=FLOOR,
        xaxis={"range": [-10, 4], "zeroline": False},
        yaxis={"scaleanchor": "x", "zeroline": False, "showticklabels": False},
    )


def phases_figure(attempt: Attempt) -> go.Figure:
    """One duel's three signals, their approximations, and the phases that the rules find."""
    duel = attempt.duel
    rows = signals(duel, *duel.motions())
    names = ("Attacker accelerates", "Defender brakes", "Attacker goes sideways")
    figure = _figure("Seconds", "m/s²")
    t = np.arange(rows.shape[1]) * STEP_S
    for name, signal, colour in zip(names, rows, SERIES, strict=False):
        coarse = blend(steps(signal, TOLERANCE), RAMP)
        figure.add_scatter(x=t, y=coarse.round(2), name=name, line={"color": colour, "width": 3})
        thin = {"color": colour, "width": 1}
        figure.add_scatter(x=t, y=signal.round(2), line=thin, showlegend=False, hoverinfo="skip")
    phases = ("t1: approach", "t2: confrontation", "t3: duel")
    for step, phase in zip(attempt.moments, phases, strict=True):
        figure.add_vline(step * STEP_S, line={"color": INK, "dash": "dot", "width": 1})
        figure.add_annotation(
            x=step * STEP_S,
            y=0,
            yref="paper",
            text=phase,
            showarrow=False,
            xanchor="left",
            xshift=2,
        )
    return figure


def disagreement_figure(assessment: Assessment) -> go.Figure:
    """How far model and markers are from each other."""
    figure = _figure("", "Seconds apart")
    for name, moment in ("t2: the defender brakes", "t2_s"), ("t3: the attacker breaks", "t3_s"):
        pairs = [
            (" and\n".join(pair.between), gap)
            for pair in assessment.disagreements
            for gap in getattr(pair, moment)
        ]
        figure.add_box(x=[who for who, _ in pairs], y=[gap for _, gap in pairs], name=name)
    return figure.update_layout(boxmode="group")


def _figure(x_title: str, y_title: str) -> go.Figure:
    layout = {"template": TEMPLATE, "xaxis_title": x_title, "yaxis_title": y_title}
    return go.Figure(layout=layout)


def _by_player(index: ScoringIndex, x_title: str) -> go.Figure:
    """Rows are numbered, since two players may share a name."""
    labels = [f"{name_of(player.player)} ({player.attempts})" for player in regulars(index)]
    return _figure(x_title, "").update_yaxes(
        tickvals=list(range(len(labels))),
        ticktext=labels,
        range=[len(labels) - 0.5, -0.5],
        zeroline=False,
        showgrid=False,
        ticklabelstandoff=6,
    )
