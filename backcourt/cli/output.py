"""Where a command's report goes: the terminal, an HTML file, or both."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from backcourt_offline.reports.document import Document


def show(report: Document, *, html: Path | None = None, json: object = None) -> None:
    """Write the report to `html` if that is given. Then print it, or `json` as JSON instead."""
    # Each renderer is slow to import, so a command loads only those that it uses.
    if html:
        from backcourt_offline.reports.html import write_html

        write_html(html, report)
    if json is None:
        from backcourt_offline.reports.terminal import print_document

        print_document(report)
    else:
        import msgspec

        typer.echo(json if isinstance(json, bytes) else msgspec.json.encode(json))
