"""Renders a document in the terminal, where neither markup nor escape codes in a name may act."""

import sys
from io import TextIOWrapper

import rich.table
import rich.text
from rich import box
from rich.console import Console

from backcourt_offline.reports.document import Block, Chart, Document, Facts, Table, Text

PIPE_WIDTH = 200
"""Columns where the output is no terminal, so that a row stays one line."""


def print_document(document: Document) -> None:
    """Print all but the charts. A section that holds nothing but charts is left out."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name may not fit the terminal's encoding
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = PIPE_WIDTH

    def line(words: str, style: str = "") -> None:
        if words:
            console.print(_plain(words, style), soft_wrap=not console.is_terminal)

    line(document.title, "bold")
    line(document.subtitle, "dim")
    above: Block | str = document.title
    for section in document.sections:
        shown = (each.alternative if isinstance(each, Chart) else each for each in section.blocks)
        for at, block in enumerate(filter(None, shown)):
            if above and not (at and isinstance(above, Text) and isinstance(block, Text)):
                console.print()
            if at == 0:
                line(section.heading, "bold underline")
                line(section.note, "dim")
            line(block.caption, "bold")
            above = block
            match block:
                case Text():
                    line(block.words, "yellow" if block.notice else "")
                case Facts():
                    console.print(_facts(block))
                case Table():
                    console.print(_table(block))
    if isinstance(above, Facts | Table):
        console.print()


def _facts(facts: Facts) -> rich.table.Table:
    grid = rich.table.Table.grid(padding=(0, 2))
    for label, value in facts.values.items():
        grid.add_row(_plain(f"  {label}"), _plain(value))
    return grid


def _table(table: Table) -> rich.table.Table:
    shown = rich.table.Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )
    for column, number in zip(table.columns, table.numbers, strict=True):
        heading = _plain(table.abbreviations.get(column, column))
        shown.add_column(heading, justify="right" if number else "left", overflow="fold")
    for row in table.rows:
        shown.add_row(*map(_plain, row))
    return shown


def _plain(words: str, style: str = "") -> rich.text.Text:
    """Text that the terminal shows and does not obey."""
    return rich.text.Text("".join(c if c.isprintable() else "\ufffd" for c in words), style)
