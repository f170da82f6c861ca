"""Reads a dossier's document."""

from backcourt_offline.reports.document import Card, Facts, Table


def section(report, heading):
    (found,) = (each for each in report.sections if heading in each.heading)
    return found


def facts(section):
    return next(block.values for block in section.blocks if isinstance(block, Facts))


def cards(section):
    return {b.content.heading: b.content for b in section.blocks if isinstance(b, Card)}


def tables(section):
    """Each table's rows by their first cell, under the table's first heading."""
    found = {}
    for block in section.blocks:
        if isinstance(block, Card):
            found |= tables(block.content)
        elif isinstance(block, Table):
            rows = {row[0]: dict(zip(block.columns, row, strict=True)) for row in block.rows}
            found[block.columns[0]] = rows
    return found
