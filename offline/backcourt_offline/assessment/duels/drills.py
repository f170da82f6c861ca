"""Recorded drills: a session's positions, and a sheet that says who met whom and when."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from backcourt_models.errors import InputError
from backcourt_models.records import BALL, Frames, Player
from backcourt_offline.assessment.duels.duel import (
    LONGEST_GAP_MS,
    SHORTEST_MS,
    STEP_MS,
    Duel,
    Trace,
    trace,
)
from backcourt_stream.sources.files import find_matches
from backcourt_stream.sources.positions.court import Units
from backcourt_stream.sources.positions.sightings import tracked
from backcourt_stream.sources.positions.tables import sightings, time_unit
from backcourt_stream.sources.tables.table import (
    Layout,
    Table,
    find_header,
    require_header,
    spelling_key,
)

DRILLS = Layout(
    "drills",
    {
        "start_ms": ("start_ms", "start", "start_s", "start time", "begin", "from"),
        "end_ms": ("end_ms", "end", "end_s", "end time", "stop", "to"),
        "attacker": ("attacker",),
        "defender": ("defender",),
        "drill": ("drill", "duel", "id"),
        "outcome": ("outcome", "result"),
        "source": ("source",),
    },
    required=("start_ms", "end_ms", "attacker", "defender"),
)
OPPONENTS = Layout("drills", DRILLS.columns, required=("attacker", "defender"))
"""These two columns show that a table is meant as a drill sheet, even if it lacks the others."""
ASSESSED = Layout("assessed duels", {"t1_ms": ("t1_ms",)}, required=("t1_ms",))
"""The table of duels that Backcourt writes has those two columns as well."""
OUTCOMES = {
    "goal": (True, True),
    **dict.fromkeys(("saved", "blocked", "wide", "missed"), (True, False)),
    **dict.fromkeys(("lost", "stopped", "turnover"), (False, False)),
}
"""Whether there was a shot, and whether there was a goal."""
LONGEST_MS = 60_000
"""A drill takes seconds. A longer span is a slip in the sheet."""
FEWEST_IN_A_MATCH = 8
"""A match has at least this many players on court."""
FASTEST = 11.0
"""In m/s over a second. Nobody runs so fast, so a higher speed means that the unit is wrong."""


@dataclass
class DuelSet:
    """Duels, and a sentence for each drill that had to be left out."""

    duels: list[Duel] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def find_sheet(folder: Path, encoding: str) -> Path | None:
    """Return a folder's drill sheet, if it has one. Raises InputError if it has several."""
    files = [p for p in sorted(folder.glob("*")) if p.is_file() and p.name[0] not in ".~"]
    sheets = [path for path in files if find_header(path, DRILLS, encoding=encoding)]
    if len(sheets) > 1:
        names = " and ".join(path.name for path in sheets)
        raise InputError(f"{folder}: {names} each list drills: choose one with --drills")
    # Reading a file that was plainly meant says what is wrong with it.
    return next(iter(sheets or [path for path in files if _is_meant(path, encoding)]), None)


def _is_meant(path: Path, encoding: str) -> bool:
    header = find_header(path, ASSESSED, OPPONENTS, encoding=encoding)
    return path.name.lower() == "drills.csv" or (header is not None and header.layout is OPPONENTS)


def looks_like_drills(positions: Path, encoding: str) -> bool:
    """Return whether the positions lack what a match has: a ball, and two teams on court."""
    try:
        frames, people = _read_positions(positions, "m", encoding)[1:]
    except InputError:
        return False
    seen_at_once = np.median((~np.isnan(frames.xy[..., 0])).sum(axis=1))
    return bool(seen_at_once < FEWEST_IN_A_MATCH) or all(p.team != BALL for p in people)


def _read_positions(
    positions: Path, units: Units, encoding: str
) -> tuple[str, Frames, Sequence[Player]]:
    files, *others = find_matches(positions, encoding)
    if others:
        raise InputError(f"{positions}: a drill sheet belongs to one session, but here are several")
    parts = (header.read() for header in files.positions)
    rows = pl.concat([sightings(p, time_unit(p), units=units) for p in parts], how="diagonal")
    if rows.is_empty():
        raise InputError(f"{positions}: no positions below the header")
    return files.name, *tracked(files.name, rows)


def _spans(table: Table) -> Iterator[tuple[int, int]]:
    """Read each drill's start and end. Where the headings name no unit, its length shows it."""
    unit_ms = None
    if not table.is_dated("start_ms"):
        lengths = table.numbers("end_ms") - table.numbers("start_ms")
        unit_ms = 1000 if 2 * (lengths <= LONGEST_MS / 1000).sum() > len(lengths) else None
    return zip(table.times("start_ms", unit_ms), table.times("end_ms", unit_ms), strict=True)


def read_drills(
    positions: Path, sheet: Path, units: Units = "m", encoding: str = "utf-8"
) -> DuelSet:
    """Cut a session's drills from its positions. Raises InputError for a fault in either file."""
    table = require_header(sheet, DRILLS, encoding=encoding).read()
    if table.rows.is_empty():
        raise InputError(f"{sheet}: no rows below the header")
    spans = _spans(table)
    session, frames, people = _read_positions(positions, units, encoding)

    found = DuelSet()
    lines: dict[str, int] = {}
    for (line, cells), (start_ms, end_ms) in zip(table.texts(), spans, strict=True):
        name = cells.get("drill", str(len(lines) + 1))
        if lines.setdefault(name, line) != line:
            raise table.error(line, f"drill {name!r} is already on line {lines[name]}")
        if not SHORTEST_MS <= end_ms - start_ms <= LONGEST_MS:
            cause = f"the drill lasts {end_ms - start_ms} ms, not {SHORTEST_MS} to {LONGEST_MS}"
            raise table.error(line, cause)
        pair = [_who(table, line, cells, role, people) for role in ("attacker", "defender")]
        if pair[0] == pair[1]:
            raise table.error(line, "attacker and defender are the same player")
        shot, goal = _outcome(table, line, cells.get("outcome"))
        first, second = (trace(frames.t_ms, frames.xy[:, who], start_ms, end_ms) for who in pair)
        if first is None or second is None:
            role = "attacker" if first is None else "defender"
            cause = f"the {role} is not tracked for over {LONGEST_GAP_MS / 1000} s"
            found.left_out.append(f"{session}, drill {name}: {cause}")
            continue
        found.duels.append(
            Duel(
                id=name,
                source=session,
                attacker=people[pair[0]],
                defender=people[pair[1]],
                start_ms=start_ms,
                attacker_path=first,
                defender_path=second,
                meeting=meeting(first, second),
                shot=shot,
                goal=goal,
                outcome=spelling_key(cells.get("outcome", "")) or None,
                simulated=spelling_key(cells.get("source", "")) == "simulated",
            )
        )
    if not found.duels:
        span = f"{frames.t_ms[0]} to {frames.t_ms[-1]} ms"
        raise InputError(f"{sheet}: no drill is tracked in the positions, which run from {span}")
    if (speed := np.median([_top_speed(duel.attacker_path) for duel in found.duels])) > FASTEST:
        raise InputError(f"{positions}: the attackers run at {speed:.0f} m/s: check --units")
    return found


def _top_speed(path: Trace) -> float:
    second = 1000 // STEP_MS
    return float(np.abs(path[second:] - path[:-second]).max())


def meeting(attacker: Trace, defender: Trace) -> int:
    """The step at which the two are closest, up to when the attacker first draws level."""
    apart = defender - attacker
    level = np.flatnonzero((apart * apart[0].conjugate()).real <= 0)
    return int(np.abs(apart[: level[0] + 1 if len(level) else None]).argmin())


def _who(
    table: Table, line: int, cells: dict[str, str], role: str, people: Sequence[Player]
) -> int:
    """Find a player's track by his id, else his name, else his number."""
    wanted = spelling_key(cells.get(role, ""))
    if not wanted:
        raise table.error(line, f"{role} is empty")
    for label in ("id", "name", "number"):
        found = [
            index
            for index, player in enumerate(people)
            if player.team != BALL and spelling_key(getattr(player, label) or "") == wanted
        ]
        if len(found) > 1:
            raise table.error(line, f"{role} {cells[role]!r} is the {label} of several players")
        if found:
            return found[0]
    raise table.error(line, f"{role} {cells[role]!r} is not in the positions")


def _outcome(table: Table, line: int, word: str | None) -> tuple[bool | None, bool | None]:
    if word is None:
        return None, None
    if spelling_key(word) not in OUTCOMES:
        raise table.error(line, f"outcome is {word[:40]!r}, not one of {', '.join(OUTCOMES)}")
    return OUTCOMES[spelling_key(word)]
