"""A report as one printable HTML file that loads nothing from anywhere."""

import html
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import jinja2
from markupsafe import Markup
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from backcourt_offline.reports.cells import cell_text, number_columns
from backcourt_offline.reports.look import TEMPLATE
from backcourt_offline.reports.overwriting import write_output

Width = Literal["full", "half", "third", "quarter", "two-thirds"]
"""Of the page. Blocks stand side by side until the row is full."""
TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)


class Report:
    """Add blocks in reading order, then `write`. Give all text as it is: it is escaped here."""

    def __init__(self, title: str, subtitle: str = "") -> None:
        self._title, self._subtitle = title, subtitle
        self._sections: list[dict[str, Any]] = [{"blocks": []}]
        self._figures: list[Any] = []

    def section(self, heading: str, note: str = "") -> None:
        """Start a section, with a note on how to read it."""
        self._sections.append({"heading": heading, "note": note, "blocks": []})

    def text(self, words: str, *, notice: bool = False, width: Width = "full") -> None:
        """Add a paragraph. A notice stands out."""
        self._add("text", "", width, words=words, notice=notice)

    def facts(self, facts: Mapping[str, object], *, digits: int = 2) -> None:
        """Add a row of headline figures, by label."""
        self._add("facts", "", "full", facts={k: cell_text(v, digits) for k, v in facts.items()})

    def table(
        self,
        columns: Sequence[str],
        rows: Iterable[Sequence[object]],
        *,
        caption: str = "",
        digits: int = 2,
        width: Width = "full",
    ) -> None:
        """Add a table. Numbers stand to the right, and None is a dash."""
        rows = list(rows)
        cells = [[cell_text(cell, digits) for cell in row] for row in rows]
        numbers = number_columns(len(columns), rows)
        self._add("table", caption, width, columns=columns, rows=cells, numbers=numbers)

    def figure(
        self, figure: Any, *, caption: str = "", height: int = 360, width: Width = "full"
    ) -> None:
        """Add a plotly figure, or a dict of `data` and `layout`. `height` is in pixels.

        Its strings are shown as they are, with a newline for a line break. Only `hovertemplate`
        and `texttemplate` are markup: bring names into them by `%{text}` or `%{customdata}`.
        """
        plain = json.loads(to_json_plotly(figure))
        plain.setdefault("layout", {}).pop("template", None)
        self._figures.append(_literal(plain))
        self._add("figure", caption, width, height=height)

    def render(self) -> str:
        """The page. plotly's script is in it once, if there is a figure."""
        return TEMPLATES.get_template("page.html").render(
            title=self._title,
            subtitle=self._subtitle,
            sections=self._sections,
            figures=self._figures,
            template=TEMPLATE,
            plotly=Markup(get_plotlyjs() if self._figures else ""),
        )

    def write(self, path: Path) -> None:
        """Write the page, whole or not at all. Raises InputError if that is not possible."""
        write_output(path, self.render().encode(errors="replace"))

    def _add(self, kind: str, caption: str, width: Width, **content: object) -> None:
        block = {"kind": kind, "caption": caption, "width": width, **content}
        self._sections[-1]["blocks"].append(block)


def _literal(part: Any) -> Any:
    """A figure's JSON with its strings escaped, since plotly reads tags and links in labels."""
    if isinstance(part, str):
        return html.escape(part, quote=False).replace("\n", "<br>")
    if isinstance(part, list):
        return [_literal(each) for each in part]
    if isinstance(part, dict):
        markup = ("hovertemplate", "texttemplate")
        return {key: each if key in markup else _literal(each) for key, each in part.items()}
    return part
