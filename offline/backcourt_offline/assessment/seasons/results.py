"""Tables of results: each match's score, side and coach."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import polars as pl

from backcourt_models.errors import InputError
from backcourt_offline.assessment.seasons.event_table import respelled
from backcourt_offline.assessment.seasons.season import FIXTURES, Season
from backcourt_offline.names import quoted
from backcourt_stream.sources.tables.spellings import folded
from backcourt_stream.sources.tables.table import Layout, Table, find_header, spelling_key

RESULTS = Layout(
    "results",
    {
        "match": ("MatchID", "match"),
        "scored": ("OwnScore", "scored", "goals for"),
        "conceded": ("OpponentScore", "conceded", "goals against"),
        "team": ("TeamID", "team"),
        "opponent": ("OpponentID", "opponent"),
        "side": ("Side", "home/away"),
        "coach": ("CoachID", "coach"),
    },
    required=("match", "scored", "conceded"),
)
SIDES = dict.fromkeys(("home", "h", "heim"), "home") | dict.fromkeys(
    ("away", "a", "auswärts"), "away"
)
OTHER_SIDE = {"home": "away", "away": "home"}
MOST_GOALS = 999
NAMING = "A tracked match has the name of its folder"


class _Result(NamedTuple):
    """A row of FIXTURES."""

    match: str
    team: str
    side: str | None
    coach: str | None
    scored: int | None
    conceded: int | None

    def seen_by(self, opponent: str) -> _Result:
        side = OTHER_SIDE.get(self.side or "")
        return _Result(self.match, opponent, side, None, self.conceded, self.scored)


def with_results(season: Season, tables: Iterable[Table]) -> Season:
    """Add tables of results, which outrank what the matches say.

    Raises InputError for a bad row, or if two rows give one match different scores.
    """
    playing: dict[str, dict[str, str]] = {}
    for match, team in season.events.select("match", "team").unique(maintain_order=True).rows():
        playing.setdefault(match, {})[folded(team)] = team
    given: list[_Result] = []
    mirrored: list[_Result] = []
    scores: dict[tuple[str, str], tuple[tuple[int | None, int | None], str]] = {}
    for table in tables:
        for line, own in _results(table, playing):
            others = [own.seen_by(team) for team in playing[own.match].values() if team != own.team]
            given, mirrored = [*given, own], [*mirrored, *others]
            for each in (own, *others) if own.scored is not None else ():
                score, place = (each.scored, each.conceded), f"{table.path}, line {line}"
                first, where = scores.setdefault((each.match, each.team), (score, place))
                if first != score:
                    raise table.error(line, f"match {own.match!r} has another result in {where}")
    rows = pl.DataFrame([*given, *mirrored], FIXTURES, orient="row")
    fixtures = (
        pl.concat([rows.with_columns(respelled(rows["coach"])), season.fixtures])
        .group_by("match", "team", maintain_order=True)
        .agg(pl.all().drop_nulls().first())
    )
    return replace(season, fixtures=fixtures)


def only_match(path: Path, encoding: str) -> str | None:
    """Return the match's id, if the file is a table with the result of just one match."""
    header = find_header(path, RESULTS, encoding=encoding)
    matches = {row.get("match") for _, row in header.read().texts()} if header else set()
    return matches.pop() if len(matches) == 1 else None


def _results(
    table: Table, playing: Mapping[str, Mapping[str, str]]
) -> Iterator[tuple[int, _Result]]:
    """Yield the results of these matches. `playing` has each match's teams, by folded name."""
    if table.rows.is_empty():
        raise InputError(f"{table.path}: no rows below the header")
    matches = {folded(match): match for match in playing}
    everywhere = set.intersection(*map(set, playing.values()))
    rows = [(line, row) for line, row in table.texts() if folded(row.get("match", "")) in matches]
    if not rows:
        raise InputError(f"{table.path}: no row is of these matches: {quoted(playing)}. {NAMING}")
    ours = table.rows.filter(pl.col("line").is_in([line for line, _ in rows]))
    scored, conceded = (
        _goals(replace(table, rows=ours), column) for column in ("scored", "conceded")
    )
    for line, cells in rows:
        match = matches[folded(cells["match"])]
        teams = playing[match]
        if "team" in cells:
            owners = teams.keys() & {folded(cells["team"])}
        elif "opponent" in cells and folded(cells["opponent"]) in teams:
            owners = teams.keys() - {folded(cells["opponent"])}
        else:
            owners = everywhere
        if len(owners) != 1:
            raise table.error(line, f"say in TeamID whose result this is: {quoted(teams.values())}")
        side = SIDES.get(spelling_key(cells.get("side", "")))
        if "side" in cells and not side:
            raise table.error(line, f"Side is {cells['side'][:40]!r}: write home or away")
        team, coach = teams[min(owners)], cells.get("coach")
        yield line, _Result(match, team, side, coach, scored[line], conceded[line])


def _goals(table: Table, column: str) -> dict[int, int | None]:
    """Return a column's goals by line. Raises InputError for anything but a whole number."""
    goals = dict(zip(table.rows["line"], table.numbers(column), strict=True))
    for line, count in goals.items():
        if count is not None and count not in range(MOST_GOALS + 1):
            raise table.error(line, f"{count:g} is not a number of goals")
    return {line: None if count is None else int(count) for line, count in goals.items()}
