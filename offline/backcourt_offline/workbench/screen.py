"""A report's blocks, drawn by Streamlit. Users' text stays text."""

import re
from itertools import count

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from backcourt_offline.reports.look import AWAY, FLOOR, MUTED, RULE, TEMPLATE
from backcourt_offline.reports.page import TEMPLATES, Report, Width

ROWS = {"full": [1], "two-thirds": [2, 1], "half": [1, 1], "third": [1, 2], "quarter": [1] * 4}
STYLE = f"""<style>
[data-testid=stMainBlockContainer] {{ max-width: 1180px; padding: 4rem 2.5rem 3rem; }}
.block h2, .block h3 {{ margin: 0; }}
.block h2 {{ font-size: 1.4rem; padding: 0.6rem 0 0; }}
.block h3 {{ font-size: 1rem; padding: 0; }}
.block p {{ margin: 0; }}
.block h3:empty {{ display: none; }}
.block .note {{ color: {MUTED}; }}
.block .notice {{ padding: 0.7rem 1rem; border-left: 4px solid {AWAY}; background: #fff6e5; }}
.block dl {{ display: flex; flex-wrap: wrap; gap: 0.8rem; margin: 0; padding: 0; }}
.block dl div {{ flex: 1 1 7rem; padding: 0.6rem 1rem; border-radius: 8px; background: {FLOOR}; }}
.block dt, .block th {{ color: {MUTED}; font-size: 0.8rem; font-weight: 600; }}
.block dd {{ margin: 0; font-size: 1.3rem; font-weight: 700; white-space: nowrap; }}
.block {{ overflow-x: auto; font-variant-numeric: tabular-nums; }}
.block table {{ width: 100%; border-collapse: collapse; font-size: 0.92rem; }}
.block th, .block td {{ padding: 4px 8px; border-bottom: 1px solid {RULE}; text-align: left; }}
.block .number {{ text-align: right; }}
</style>"""


class Screen(Report):
    """Draws each block at once, where Streamlit currently is. `key` tells screens apart."""

    def __init__(self, key: str) -> None:
        super().__init__(key)
        self._keys = (f"{key}-{number}" for number in count())
        self._free: list[DeltaGenerator] = []

    def section(self, heading: str, note: str = "") -> None:
        self._html("full", Markup('<h2>{}</h2><p class="note">{}</p>').format(heading, note))

    def _add(self, kind: str, caption: str, width: Width, **content: object) -> None:
        if kind != "figure":
            block = {"kind": kind, "caption": caption, **content}
            self._html(width, TEMPLATES.get_template("block.html").render(block=block))
            return
        chart = self._figures[-1]
        # Streamlit writes its own margins and colours over a template's.
        plain = {key: TEMPLATE["layout"][key] for key in ("margin", "plot_bgcolor")}
        chart["layout"] = plain | chart["layout"] | {"template": TEMPLATE, **content}
        self._html(width, Markup("<h3>{}</h3>").format(caption)).plotly_chart(
            chart, theme=None, key=next(self._keys), config={"displayModeBar": False}
        )

    def _html(self, width: Width, markup: str) -> DeltaGenerator:
        """Draw in the next place of the current row, or start the row that this width begins."""
        if width == "full" or not self._free:
            self._free = list(st.columns(ROWS[width]))
        place = self._free.pop(0)
        place.html(f'<div class="block">{markup}</div>')
        return place


def show_report(page: str) -> None:
    """Show a rendered report as it will be saved, but for its banner."""
    bare = "<style>header { display: none } main { padding: 0 2px }</style></head>"
    st.iframe(page.replace("</head>", bare, 1), alt="Report")


def as_written(words: str) -> str:
    """Text for a label or a message, which Streamlit would otherwise read as Markdown."""
    return re.sub(r"[!-/:-@\[-`{-~]", lambda mark: f"\\{mark[0]}\u2060", " ".join(words.split()))
