"""Tells what a file holds by its columns and, where several kinds share those, by its rows."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from backcourt_models.errors import InputError
from backcourt_stream.sources.events.datacore import DATACORE, read_datacore
from backcourt_stream.sources.events.kinexon_shots import KINEXON_SHOTS, read_kinexon_shots
from backcourt_stream.sources.events.lineups import LINEUP, position_named
from backcourt_stream.sources.events.sportradar import TIMELINE, read_timeline_table
from backcourt_stream.sources.events.tables import EVENTS, is_scouted, read_event_table
from backcourt_stream.sources.positions.tables import POSITIONS, time_unit
from backcourt_stream.sources.tables.cells import spelling_key
from backcourt_stream.sources.tables.entries import json_head, json_layout, read_entries
from backcourt_stream.sources.tables.table import Header, Layout, find_header

VENDORS = {
    DATACORE: read_datacore,
    KINEXON_SHOTS: read_kinexon_shots,
    TIMELINE: read_timeline_table,
}
EVENT_READERS = VENDORS | {EVENTS: read_event_table}
"""The plain table is tried last, because its columns go by many names."""
EXPORTED = Layout("our own timeline", {"sign": ("video_s",)}, required=("sign",))
"""What `export` writes. It may be saved in the match's folder, and is no scout's log."""
TRACKING_MS = 250
"""Positions follow each other at least this closely, and a match's events do not."""
CHART_BYTES = 1 << 20
"""A larger table of times and places is no list of one match's shots or passes."""


def json_kind(path: Path) -> Layout | None:
    """Return the layout of a JSON file's entries, if it is one of events or line-ups."""
    if re.search(rb'"revision"\s*:', json_head(path)):  # our own messages
        return None
    layout = json_layout(path, *EVENT_READERS, LINEUP)
    with suppress(InputError):  # The file's reader will name the fault.
        if layout is EVENTS and not is_scouted(read_entries(path, EVENTS)):
            return None
        if layout is LINEUP:  # a camera has a name and a position too
            places = read_entries(path, LINEUP).rows["position"].drop_nulls().unique()
            return layout if any(map(position_named, places)) else None
    return layout


def table_kind(path: Path, encoding: str) -> Header | None:
    """Return the header of a table of positions, events or line-ups, or of our own export.

    Tracking may have a column of events, and events may have places.
    """
    header = find_header(path, *VENDORS, POSITIONS, EVENTS, LINEUP, encoding=encoding)
    if header is None or header.layout not in (POSITIONS, EVENTS):
        return header
    if (exported := replace(header, layout=EXPORTED)).places:
        return exported
    if header.layout is POSITIONS:
        if is_tracking(header):
            return header
        header = replace(header, layout=EVENTS)
    with suppress(InputError):
        if "kind" not in header.places or not is_scouted(next(header.pieces())):
            return None
    return header


def shares_columns(path: Path, half: Header, encoding: str) -> bool:
    """Return whether a table has nearly all the columns of a table of positions, and few others."""
    own = {cell: (cell,) for cell in half.cells if spelling_key(cell)}
    for lost in (None, *half.layout.required):
        required = tuple(cell for cell in own if cell != half.titles.get(lost or ""))
        other = find_header(path, Layout("", own, required), encoding=encoding)
        if other and len(other.cells) <= len(half.cells):
            return True
    return False


def is_tracking(header: Header) -> bool:
    """Return whether a table of times and places follows objects, unlike a chart of shots."""
    if header.path.stat().st_size > CHART_BYTES:
        return True
    with suppress(InputError):
        table = next(header.pieces())
        waits = table.times("t_ms", time_unit(table)).unique().sort().diff()
        is_sparse = 2 * (waits > TRACKING_MS).sum() >= len(waits)
        return not (is_sparse and len(table.rows) < 2 * len(waits))
    return True
