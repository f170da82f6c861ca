"""Renders a document in a Streamlit app. Users' text stays text."""

import re
from itertools import count

import streamlit as st

from backcourt_offline.reports.document import SPANS, Chart, Document
from backcourt_offline.reports.html import TEMPLATES, escaped_figure
from backcourt_offline.reports.look import AWAY, FLOOR, MUTED, RULE, TEMPLATE, Figure

STYLE = f"""<style>
[data-testid=stMainBlockContainer] {{ max-width: 1180px; padding: 4rem 2.5rem 3rem; }}
.block h2, .block h3 {{ margin: 0; }}
.block h2 {{ font-size: 1.4rem; padding: 0.6rem 0 0; }}
.block h3 {{ font-size: 1rem; padding: 0; }}
.block p {{ margin: 0; }}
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


def show_document(document: Document, key: str) -> None:
    """Draw all but the title where Streamlit currently is. `key` tells documents apart."""
    macros, numbers = vars(TEMPLATES.get_template("parts.html").module), count()
    if document.subtitle:
        st.caption(as_written(document.subtitle))
    for section in document.sections:
        if section.heading:
            st.html(f'<div class="block">{macros["heading"](section)}</div>')
        for row in section.rows():
            spans = [SPANS[block.width] for block in row]
            free = SPANS["full"] - sum(spans)
            places = st.columns([*spans, free] if free else spans)
            for place, block in zip(places, row, strict=False):
                place.html(f'<div class="block">{macros["content"](block)}</div>')
                if isinstance(block, Chart):
                    place.plotly_chart(
                        _figure(block),
                        theme=None,
                        key=f"{key}-{next(numbers)}",
                        config={"displayModeBar": False},
                    )


def _figure(chart: Chart) -> Figure:
    figure = escaped_figure(chart)
    # Streamlit writes its own margins and colours over a template's.
    plain = {key: TEMPLATE["layout"][key] for key in ("margin", "plot_bgcolor")}
    layout = plain | figure["layout"] | {"template": TEMPLATE, "height": chart.height}
    return {"data": figure["data"] or [{}], "layout": layout}  # Streamlit refuses an empty plot


def as_written(words: str) -> str:
    """Text for a label or a message, which Streamlit would otherwise read as Markdown."""
    return re.sub(r"[!-/:-@\[-`{-~]", lambda mark: f"\\{mark[0]}\u2060", " ".join(words.split()))
