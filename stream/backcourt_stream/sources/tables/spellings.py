"""How people spell names, and the titles of the columns that several kinds of table share."""

import re
import unicodedata
from itertools import product


def folded(name: str) -> str:
    """Return an id without its letter case, its letters' width, stray spaces or a final stop.

    Unlike `spelling_key` it keeps other punctuation, so that 1-11 is not 11-1.
    """
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(" .。")


def _titles(stems: str, units: str) -> tuple[str, ...]:
    """Each stem with each unit, as in `x (m)` and `x in m`, and then bare."""
    endings = [f"{word}{unit}" for unit in units.split() for word in ("", "in ")]
    return tuple(f"{stem} {end}" for end, stem in product([*endings, ""], stems.split(",")))


def axis(letter: str) -> tuple[str, ...]:
    """The titles of x or of y."""
    stems = "{0},pos {0},{0} pos,position {0},{0} position,{0} coord,{0} coordinate,{0} loc,loc {0}"
    return letter, f"{letter} in m", *_titles(stems.format(letter), "m cm mm")


TIME = (
    *("t_ms", "ts in ms"),
    *_titles("t,ts,time,timestamp,elapsed,elapsed time,zeit,zeitstempel", "ms s sec seconds"),
    *("milliseconds", "ms", "seconds", "datetime", "utc"),
)
TEAM = ("team", "group name", "team name", "mannschaft", "verein", "club", "group")
TEAM_ID = ("group id", "team id")
PLAYER = ("player", "league id", "player id", "spieler", "athlete", "athlete id")
NAME = ("full name", "player name", "athlete name", "spielername", "name")
NUMBER = (
    *("number", "jersey number", "shirt number", "player number", "jersey", "shirt", "bib"),
    *("trikotnummer", "rückennummer", "trikot", "nummer", "nr", "no"),
)
MATCH = ("match", "match id", "game id")


def milliseconds_in(title: str) -> float | None:
    """The length of the unit that a column's title gives its times, if it gives one."""
    if re.search(r"(?i)(ms|milliseconds)\W*$", title):
        return 1
    return 1000 if re.search(r"(?i)([\W_]s|sec|seconds)\W*$", title) else None


def metres_in(title: str) -> float:
    """The length of the unit that a column's title gives its places."""
    unit = re.search(r"(?i)([cm])m\W*$", title)
    return {"c": 0.01, "m": 0.001}[unit[1].lower()] if unit else 1.0
