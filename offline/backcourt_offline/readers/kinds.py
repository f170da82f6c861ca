"""What a file in a match's folder holds, told by its columns and, where those overlap, its rows."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from backcourt_models.errors import InputError
from backcourt_offline.readers.cells import spelling_key
from backcourt_offline.readers.datacore import DATACORE, read_datacore
from backcourt_offline.readers.entries import json_head, json_layout, read_entries
from backcourt_offline.readers.event_table import EVENTS, is_scouted, read_event_table
from backcourt_offline.readers.kinexon_shots import KINEXON_SHOTS, read_kinexon_shots
from backcourt_offline.readers.lineups import LINEUP, position_named
from backcourt_offline.readers.positions import POSITIONS, time_unit
from backcourt_offline.readers.sportradar import TIMELINE, read_timeline_table
from backcourt_offline.readers.table import Header, Layout, find_header

VENDORS = {
    DATACORE: read_datacore,
    KINEXON_SHOTS: read_kinexon_shots,
    TIMELINE: read_timeline_table,
}
EVENT_READERS = VENDORS | {EVENTS: read_event_table}
"""Ours is last, because its columns go by many names."""
LISTING = Layout(
    "a list of shots or passes",
    {"sign": (*EVENTS.columns["kind"], *EVENTS.columns["outcome"], "to", "receiver")},
    marks=("sign",),
)
EXPORTED = Layout("our own timeline", {"sign": ("video_s",)}, marks=("sign",))
TRACKING_MS = 250
"""Positions follow each other at least this closely, and a match's events do not."""


def json_kind(path: Path) -> Layout | None:
    """Return the layout of a JSON file's entries, if it is one of events or line-ups."""
    if re.search(rb'"revision"\s*:', json_head(path)):  # our own messages
        return None
    layout = json_layout(path, *EVENT_READERS, LINEUP)
    with suppress(InputError):  # reading it in earnest will name the fault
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
        if not replace(header, layout=LISTING).places or is_tracking(header):
            return header
        header = replace(header, layout=EVENTS)
    with suppress(InputError):
        if "kind" not in header.places or not is_scouted(next(header.pieces())):
            return None
    return header


def shares_columns(path: Path, half: Header, encoding: str) -> bool:
    """Whether a table has nearly all the columns of a table of positions, and few others."""
    own = {cell: (cell,) for cell in half.cells if spelling_key(cell)}
    for lost in (None, *half.layout.marks):
        marks = tuple(cell for cell in own if cell != half.titles.get(lost or ""))
        other = find_header(path, Layout("", own, marks), encoding=encoding)
        if other and len(other.cells) <= len(half.cells):
            return True
    return False


def is_tracking(header: Header) -> bool:
    """Whether a table of times and places follows objects, and is no chart of shots, say."""
    with suppress(InputError):
        table = next(header.pieces())
        waits = table.times("t_ms", time_unit(table)).unique().sort().diff()
        is_sparse = 2 * (waits > TRACKING_MS).sum() >= len(waits)
        return not (is_sparse and len(table.rows) < 2 * len(waits))
    return True
