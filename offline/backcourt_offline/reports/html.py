"""Renders a document as one printable HTML file that loads nothing from anywhere."""

import json
from html import escape
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from backcourt_offline.reports.document import Chart, Document
from backcourt_offline.reports.look import TEMPLATE, Figure
from backcourt_offline.reports.overwriting import write_output

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["kind"] = lambda block: type(block).__name__.lower()


def render_html(document: Document) -> str:
    """The page. plotly's script is in it once, if there is a chart."""
    blocks = (block for section in document.sections for block in section.blocks)
    figures = [escaped_figure(block) for block in blocks if isinstance(block, Chart)]
    return TEMPLATES.get_template("page.html").render(
        document=document,
        figures=figures,
        template=TEMPLATE,
        plotly=Markup(get_plotlyjs() if figures else ""),
    )


def write_html(path: Path, document: Document) -> None:
    """Write the page, whole or not at all. Raises InputError if that is not possible."""
    write_output(path, render_html(document).encode(errors="replace"))


def escaped_figure(chart: Chart) -> Figure:
    """Build a chart as plain JSON. Its strings are escaped, since plotly obeys tags in labels."""
    from plotly.io.json import to_json_plotly  # slow to import, and a dossier has no chart

    return {"layout": {}, **_escaped(json.loads(to_json_plotly(chart.draw())))}


def _escaped(part: Any) -> Any:
    if isinstance(part, str):
        return escape(part, quote=False).replace("\n", "<br>")
    if isinstance(part, list):
        return [_escaped(each) for each in part]
    if isinstance(part, dict):
        markup = ("hovertemplate", "texttemplate")
        return {key: each if key in markup else _escaped(each) for key, each in part.items()}
    return part
