"""`--help` as plain text in two columns, with commands and options under headings.

Typer's own layouts cut long words short at 80 columns, or break option names at their hyphens.
"""

import textwrap
from collections import defaultdict
from typing import Any

from typer.core import TyperCommand, TyperGroup

NAME_WIDTH = 24
"""The width of the first column. A longer name gets a line of its own."""


class Command(TyperCommand):
    """A command whose shared options stand under their own headings."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        rows = defaultdict(list)
        for parameter in self.get_params(ctx):
            own = "Arguments" if parameter.param_type_name == "argument" else "Options"
            heading = getattr(parameter, "rich_help_panel", None) or own
            rows[heading].append(parameter.get_help_record(ctx))
        _write(self, ctx, formatter, dict(sorted(rows.items(), key=lambda r: r[0] != "Arguments")))


class Commands(TyperGroup):
    """The list of all commands, by job."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        rows: dict[str | None, list[Any]] = defaultdict(list)
        for name, command in self.commands.items():
            assert isinstance(command, Command)
            rows[command.rich_help_panel].append((name, command.help))
        rows["Options"] = [parameter.get_help_record(ctx) for parameter in self.get_params(ctx)]
        _write(self, ctx, formatter, rows)


def _write(command: Command | Commands, ctx: Any, formatter: Any, sections: dict[Any, Any]) -> None:
    def wrapped(text: str, first: str = "", indent: int = 0) -> str:
        lines = textwrap.wrap(
            " ".join(text.split()), formatter.width - indent, break_on_hyphens=False
        )
        return first.ljust(indent) + f"\n{'':{indent}}".join(lines) + "\n"

    command.format_usage(ctx, formatter)
    formatter.write("\n" + wrapped(command.help or ""))
    names = [name for rows in sections.values() for name, _ in rows]
    indent = min(max(map(len, names)), NAME_WIDTH) + 4
    for heading, rows in sections.items():
        formatter.write(f"\n{heading}:\n")
        for name, meaning in rows:
            first = f"  {name}" if len(name) <= NAME_WIDTH else f"  {name}\n{'':{indent}}"
            formatter.write(wrapped(meaning, first, indent))
    if command.epilog:
        formatter.write("\n" + wrapped(command.epilog))
