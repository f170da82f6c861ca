"""A report as sections of text, facts, tables, charts and drawings, apart from how it is shown.

All text is given as it is: each renderer escapes it in its own way. A chart is built only when a
renderer draws it, so a command that prints to the terminal does not pay for its charts.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal
from xml.etree.ElementTree import Element, tostring

from backcourt_offline.reports.cells import Rows, cell_text, number_columns
from backcourt_offline.reports.look import Figure

Width = Literal["full", "two-thirds", "half", "third", "quarter"]
"""A block's share of the page. The terminal ignores it."""
SPANS: dict[Width, int] = {"full": 12, "two-thirds": 8, "half": 6, "third": 4, "quarter": 3}
"""The columns of the page's grid that each width takes."""


@dataclass(frozen=True, kw_only=True)
class Block:
    """One item of a section."""

    caption: str = ""
    width: Width = "full"


@dataclass(frozen=True)
class Text(Block):
    """A paragraph. A notice stands out."""

    words: str
    notice: bool


@dataclass(frozen=True)
class Facts(Block):
    """Headline figures, by label."""

    values: Mapping[str, str]


@dataclass(frozen=True)
class Table(Block):
    """A table whose cells are already worded. `numbers` tells which columns hold numbers."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    numbers: Sequence[bool]
    abbreviations: Mapping[str, str]


@dataclass(frozen=True)
class Chart(Block):
    """A plot, which `draw` builds. `alternative` stands in where nothing can be drawn."""

    draw: Callable[[], Figure]
    height: int
    note: str
    alternative: Table | None


@dataclass(frozen=True)
class Drawing(Block):
    """A picture that needs no script, and scales with its place. Only a page shows it."""

    svg: str
    note: str


@dataclass(frozen=True)
class Card(Block):
    """Blocks in a frame, which is printed in one piece. Only a page shows it.

    A folded card shows its heading and its note, and its blocks after a tap.
    """

    content: Section
    folded: bool


@dataclass(frozen=True)
class Section:
    """Blocks under a heading, with a note on how to read them."""

    heading: str = ""
    note: str = ""
    new_page: bool = False
    blocks: list[Block] = field(default_factory=list)

    def rows(self) -> list[list[Block]]:
        """The blocks as they stand on a page: side by side until a row is full."""
        rows: list[list[Block]] = []
        free = 0
        for block in self.blocks:
            if SPANS[block.width] > free:
                rows.append([])
                free = SPANS["full"]
            rows[-1].append(block)
            free -= SPANS[block.width]
        return rows


class Document:
    """A report. Add its sections and blocks in reading order, then hand it to a renderer."""

    def __init__(self, title: str = "", subtitle: str = "") -> None:
        self.title, self.subtitle = title, subtitle
        self.sections = [Section()]

    def section(self, heading: str, note: str = "", *, new_page: bool = False) -> None:
        """Start a section, with a note on how to read it."""
        self.sections.append(Section(heading, note, new_page))

    def card(
        self, heading: str, note: str = "", *, width: Width = "full", folded: bool = False
    ) -> Document:
        """Add a card, and return the document to which its blocks are to be added."""
        inside = Document()
        inside.sections = [Section(heading, note)]
        self._add(Card(inside.sections[0], folded, width=width))
        return inside

    def drawing(
        self, svg: Element, *, caption: str = "", note: str = "", width: Width = "full"
    ) -> None:
        """Add a picture. The page's style sheet gives its classes their look."""
        self._add(Drawing(tostring(svg, encoding="unicode"), note, caption=caption, width=width))

    def text(self, *paragraphs: str | None, notice: bool = False) -> None:
        """Add paragraphs, leaving out empty ones. A notice stands out."""
        for words in filter(None, paragraphs):
            self._add(Text(words, notice))

    def facts(self, facts: Mapping[str, object], *, digits: int = 2) -> None:
        """Add headline figures, by label."""
        self._add(Facts({label: cell_text(value, digits) for label, value in facts.items()}))

    def table(
        self,
        columns: Sequence[str],
        rows: Iterable[Sequence[object]],
        *,
        caption: str = "",
        digits: int = 2,
        width: Width = "full",
        abbreviations: Mapping[str, str] | None = None,
    ) -> None:
        """Add a table. Numbers stand to the right, and None is a dash.

        `abbreviations` gives shorter headings for the terminal, where a line has little room.
        """
        self._add(_table(Rows(columns, list(rows)), digits, caption, width, abbreviations))

    def chart[*Arguments](
        self,
        draw: Callable[[*Arguments], Figure],
        *arguments: *Arguments,
        caption: str = "",
        note: str = "",
        height: int = 360,
        width: Width = "full",
        alternative: Rows | None = None,
    ) -> None:
        """Add the plot that `draw(*arguments)` returns, `height` pixels high.

        The terminal leaves out the plot and its `note`, and prints the `alternative` if there is
        one. The plot's strings are shown as they are, with a newline for a line break. Only
        `hovertemplate` and `texttemplate` are markup: bring names into them by `%{text}`.
        """
        table = alternative and _table(alternative, caption=caption)
        self._add(
            Chart(lambda: draw(*arguments), height, note, table, caption=caption, width=width)
        )

    def append(self, other: Document) -> None:
        """Add another document's sections. Its charts are built now, which frees their data."""
        for section in other.sections:
            self.section(section.heading, section.note, new_page=section.new_page)
            for block in section.blocks:
                if isinstance(block, Chart):
                    self._add(replace(block, draw=block.draw().copy))
                else:
                    self._add(block)

    def _add(self, block: Block) -> None:
        self.sections[-1].blocks.append(block)


def _table(
    table: Rows,
    digits: int = 2,
    caption: str = "",
    width: Width = "full",
    abbreviations: Mapping[str, str] | None = None,
) -> Table:
    cells = [[cell_text(cell, digits) for cell in row] for row in table.rows]
    numbers = number_columns(len(table.columns), table.rows)
    return Table(table.columns, cells, numbers, abbreviations or {}, caption=caption, width=width)
