"""The plots' look: the live pages' blue and amber, deepened for paper.

The colours stay apart with every common colour blindness, for up to six series.
"""

from typing import Any

Figure = dict[str, Any]
"""A plot as plotly's plain `data` and `layout`. Its text is not yet escaped."""

INK, MUTED, RULE = "#111a27", "#55657d", "#dbe2ec"
FLOOR, MARKING = "#f1f5fa", "#8ea7c6"
HOME, AWAY = "#1878bd", "#e69500"
SERIES = (HOME, AWAY, "#009e73", "#cc79a7", "#223d60", "#5cb8f2", "#d55e00", "#9babc1")
SEQUENTIAL = ((0, FLOOR), (0.35, "#8ccbf5"), (0.7, HOME), (1, "#182b44"))
"""From none to most."""
DIVERGING = ((0, "#d98200"), (0.5, "#ffffff"), (1, "#2f8fd4"))
"""From negative through zero to positive."""

_AXIS = {
    "automargin": True,
    "gridcolor": RULE,
    "zerolinecolor": MARKING,
    "title": {"standoff": 10, "font": {"color": MUTED}},
}
TEMPLATE: dict[str, Any] = {
    "layout": {
        "autotypenumbers": "strict",  # a player called "7" is a name
        "colorway": SERIES,
        "colorscale": {"sequential": SEQUENTIAL, "diverging": DIVERGING},
        "font": {
            "family": 'Inter, -apple-system, "Segoe UI", Roboto, "Liberation Sans", sans-serif',
            "color": INK,
            "size": 13,
        },
        "hoverlabel": {"bgcolor": INK, "font": {"color": "white"}},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "polar": {"angularaxis": {"gridcolor": RULE}, "radialaxis": {"gridcolor": RULE}},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}
