"""Lines and tables in the terminal, where neither markup nor escape codes in a name may act."""

import sys
from collections.abc import Iterable, Sequence
from io import TextIOWrapper

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from backcourt_offline.reports.cells import cell_text, number_columns

PIPE_WIDTH = 200
"""Columns where the output is no terminal, so that a row stays one line."""


class Terminal:
    """Standard output, for people."""

    def __init__(self) -> None:
        if isinstance(sys.stdout, TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # a name may not fit the terminal's encoding
        self.console = Console(highlight=False)
        if not self.console.is_terminal:
            self.console.width = PIPE_WIDTH

    def line(self, words: str = "", style: str = "") -> None:
        """Print one paragraph."""
        self.console.print(plain(words, style))

    def table(
        self, columns: Sequence[str], rows: Iterable[Sequence[object]], *, digits: int = 2
    ) -> None:
        """Print a table, with its numbers to the right."""
        rows = list(rows)
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for column, number in zip(columns, number_columns(len(columns), rows), strict=True):
            table.add_column(plain(column), justify="right" if number else "left", overflow="fold")
        for row in rows:
            table.add_row(*(plain(cell_text(cell, digits)) for cell in row))
        self.console.print(table)


def plain(words: str, style: str = "") -> Text:
    """Text that the terminal shows and does not obey."""
    return Text("".join(c if c.isprintable() else "\ufffd" for c in words), style)
