"""`export`: the format follows from the file's name."""

from collections.abc import Sequence
from pathlib import Path

from backcourt_models.errors import InputError
from backcourt_models.messages import Shot
from backcourt_models.sport import sport_named
from backcourt_offline.dossier.shooting import Expectations
from backcourt_offline.names import counted
from backcourt_offline.review.analyzed_match import AnalyzedMatch
from backcourt_offline.review.arrays import write_arrays
from backcourt_offline.review.reel import write_reel
from backcourt_offline.review.selection import FromLibrary, Selection
from backcourt_offline.review.timeline import (
    CLIPPED,
    parse_offsets,
    rows_of,
    write_sportscode,
    write_table,
)
from backcourt_stream.library.video import periods_of, videos


def export(selection: Selection, out: Path, offsets: Sequence[str]) -> str:
    """Write the file, and say what is in it. Raises InputError, leaving any old file as it was."""
    suffix, video = out.suffix.lower(), parse_offsets(offsets)
    if suffix not in (".xml", ".csv", ".npz", ".mp4"):
        raise InputError(
            f"{out}: end it in .xml for Sportscode, .csv for a table, .npz for moves or .mp4 for "
            "a reel"
        )
    if suffix == ".mp4":
        if video or not isinstance(selection, FromLibrary):
            raise InputError("a reel is cut from the library's videos: give no MATCH or --offset")
        return write_reel(selection.library, selection.library.attacks(selection.filters), out)
    if suffix == ".npz":
        return counted(write_arrays(out, selection.cuts(), selection.model()), "move")
    matches = selection.matches()
    if len(matches) > 1 and (suffix == ".xml" or video):
        raise InputError(f"a video shows one match, and these are {len(matches)}: give --match")
    expectations = None
    if suffix == ".csv" and matches:  # as the report fits them
        own = (m for match in matches for m in match.messages if isinstance(m, Shot))
        expectations = Expectations(selection.league() or own, sport_named(matches[0].state.sport))
    rows = [
        row
        for match in matches
        for row in rows_of(match, video or _marked(selection, match), expectations)
    ]
    if suffix == ".csv":
        if isinstance(selection, FromLibrary) and selection.filters.on_attacks:
            rows = [row for row in rows if row.attack]
        write_table(out, rows)
        return counted(len(rows), "row")
    rows = [row for row in rows if row.action in CLIPPED]
    clips = write_sportscode(out, rows)
    early = len(rows) - clips
    return counted(clips, "clip") + f" ({early} more before the video starts)" * bool(early)


def _marked(selection: Selection, match: AnalyzedMatch) -> dict[int, float]:
    """Return the offsets that the marks of a match's attached video amount to."""
    if not isinstance(selection, FromLibrary):
        return {}
    library, id = selection.library, match.state.match
    attached = videos(library).get(id)
    return {
        period.number: (match.throw_offs[period.number] - zero_ms) / 1000
        for period in (periods_of(library, id) if attached else ())
        if period.number in match.throw_offs and (zero_ms := period.zero_ms(attached)) is not None
    }
