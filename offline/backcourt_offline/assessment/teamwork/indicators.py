"""A team's indicators for each match. None of them counts goals or a shot's outcome."""

from collections.abc import Iterator

import polars as pl

from backcourt_offline.assessment.seasons.season import COMPLETED, Season
from backcourt_offline.names import listed

BLOCKED_WITHIN_MIN = 3 / 60
"""A touch this soon after the opponents' shot stopped it."""
PLAYED_ON_WITHIN_MIN = 15 / 60
"""If play goes on this soon after a save attempt, it was a save: a kick-off takes longer."""
TYPES = (
    "pass",
    "shot",
    "duel",
    "free kick",
    "others on the ball",
    "save attempt",
    "foul",
    "offside",
)
UNCOUNTED_TYPES = (
    "kept ball",
    "substitution",
    "interruption",
    "goalkeeper leaving line",
    "goal",
    "save",
    "turnover",
)
"""The types of logged event that are known, and that no indicator counts."""
OF_BOTH_TEAMS = ("possession", "blocks", "interceptions", "lost balls", "balls won", "shots faced")
"""The indicators that are unknown where only one team was logged or tracked."""

_type, _kind, _own = pl.col("type"), pl.col("kind"), pl.col("own")
_possession = _type == "possession"
_shot = (_type == "shot") | _kind.is_in(["shot", "free kick shot", "penalty"])
_pass = _type == "pass"
_on_ball = _type.is_in(["pass", "shot", "free kick"]) | (_kind == "acceleration")
_failed_pass = _pass & pl.col("receiver").is_null()


def _count(rows: pl.Expr) -> pl.Expr:
    return (_own & rows).sum()


def _share(part: pl.Expr, whole: pl.Expr) -> pl.Expr:
    return (part / whole).fill_nan(0)


def _after_theirs(rows: pl.Expr) -> pl.Expr:
    return (~_own & rows).shift() & (pl.col("period").diff() == 0)


_PASSING = {"passes": _count(COMPLETED), "pass value": pl.col("value").filter(_own & _pass).sum()}
FOOTBALL = _PASSING | {
    "possession": _share(_count(_pass), _pass.sum()),
    "pass success": _share(_count(COMPLETED), _count(_pass)),
    "shots": _count(_shot),
    "dribbles": _count(_kind.is_in(["ground attacking duel", "acceleration"])),
    "touches": _count(_kind == "touch"),
    "corners": _count(_kind == "corner"),
    "offsides": _count(_type == "offside"),
    "tackles": _count(_kind == "ground defending duel"),
    "clearances": _count(_kind == "clearance"),
    "blocks": _count(
        _kind.is_in(["touch", "clearance"])
        & _after_theirs(_shot)
        & (pl.col("minute").diff() < BLOCKED_WITHIN_MIN)
    ),
    "interceptions": _count((_pass | (_kind == "touch")) & _after_theirs(_failed_pass)),
    "air duels": _count(_kind == "air duel"),
    # An attempt is also logged for every goal conceded, so only those count that play outlives.
    "saves": _count(
        (_type == "save attempt")
        & (pl.col("period").diff(-1) == 0)
        & (-pl.col("minute").diff(-1) < PLAYED_ON_WITHIN_MIN)
    ),
    "lost balls": ((_own & ~_shot).filter(_on_ball) & ~_own.filter(_on_ball).shift(-1)).sum(),
    "fouls": _count(_type == "foul"),
}

_lost = _type == "turnover"
_PASS_KINDS = {
    "passes inside": _count(COMPLETED & _kind.is_in(["pivot", "kempa", "inside"])),
    "passes wide": _count(COMPLETED & _kind.is_in(["wing", "kick-out"])),
}
TRACKED = _PASSING | {
    "possession": _share(
        pl.col("value").filter(_own & _possession).sum(), pl.col("value").filter(_possession).sum()
    ),
    "pass success": _share(_count(COMPLETED), _count(COMPLETED | _lost)),
    "shots": _count(_shot),
    "fast breaks": _count(_shot & (_kind == "fast break")),
    **_PASS_KINDS,
    "seven-metres won": _count(_type == "seven-metre won"),
    "balls won": (~_own & _lost).sum(),
    "shots faced": (~_own & _shot).sum(),
    "lost balls": _count(_lost),
}
HANDBALL_TABLE = {
    **{name: FOOTBALL[name] for name in (*_PASSING, "possession", "pass success", "shots")},
    **_PASS_KINDS,
    "shots faced": TRACKED["shots faced"],
    "lost balls": FOOTBALL["lost balls"],
}


def match_indicators(season: Season, team: str) -> pl.DataFrame:
    """Return one row for each of the team's matches: `match`, `opponent`, and then numbers.

    The opponent's strength is its share of the shots in its other matches, and a half without any.
    """
    events = season.events.filter(_type != "substitution").with_columns(own=pl.col("team") == team)
    figures = (
        events.filter(_own.any().over("match"))
        .group_by("match", maintain_order=True)
        .agg(opponent=pl.col("team").filter(~_own).first(), **_formulas(season))
    )
    own, both = pl.col("own"), pl.col("own").sum().over("match")
    shots = events.group_by("match", "team").agg(own=_shot.sum()).with_columns(both=both)
    elsewhere = [column.sum().over("team") - column for column in (own, pl.col("both"))]
    strength = (elsewhere[0] / elsewhere[1]).fill_nan(0.5).alias("opponent strength")
    strengths = shots.select("match", strength, opponent="team")
    return (
        figures.join(strengths, on=("match", "opponent"), how="left", maintain_order="left")
        .with_columns(pl.exclude("match", "opponent").cast(pl.Float64).fill_null(0.5).round(4))
        .drop(_needing_opponents(season) if _one_sided(season, team) else ())
    )


def indicator_notes(season: Season, team: str) -> Iterator[str]:
    """Yield a sentence for each thing that the indicators could not count."""
    if matches := _one_sided(season, team):
        yield (
            f"Left out, since the opponents have no events in match {listed(matches)}: "
            f"{listed(_needing_opponents(season))}."
        )
    unknown = set(season.events["type"].unique()) - {*TYPES, *UNCOUNTED_TYPES}
    if unknown and not season.sport.is_tracked:
        yield f"Unknown types of event, counted by their subtype alone: {listed(sorted(unknown))}."


def _formulas(season: Season) -> dict[str, pl.Expr]:
    if season.sport.is_tracked:
        return TRACKED
    return FOOTBALL if season.sport.name == "football" else HANDBALL_TABLE


def _needing_opponents(season: Season) -> list[str]:
    names = [name for name in OF_BOTH_TEAMS if name in _formulas(season)]
    return [*names, *["pass success", "fast breaks"] * season.sport.is_tracked, "opponent strength"]


def _one_sided(season: Season, team: str) -> list[str]:
    """List the team's matches in which the opponents were not logged or not tracked."""
    # A scout's shots do not show that the opponents were tracked, but their passes do.
    events = season.events.filter(_pass) if season.sport.is_tracked else season.events
    alone = (pl.col("team") == team).all().over("match")
    return events.filter(alone)["match"].unique(maintain_order=True).to_list()
