"""Recorded matches from files."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from backcourt_models.records import BALL, Frames, MatchStart, Team, Track
from backcourt_offline.recording import Recording


def read_matches(
    path: Path, *, events: Path | None = None, lineup: Path | None = None, sport: str = "handball"
) -> list[Recording]:
    """Read every match in a positions file."""
    return list(iter_matches(path, events=events, lineup=lineup, sport=sport))


def iter_matches(
    path: Path, *, events: Path | None = None, lineup: Path | None = None, sport: str = "handball"
) -> Iterator[Recording]:
    """Read the matches in a positions file, one at a time."""
    if path.suffix == ".parquet":
        rows = pl.read_parquet(path)
    else:
        with path.open() as file:
            rows = pl.read_csv(path, separator=max(";,", key=file.readline().count))
    player = "league id" if "league id" in rows.columns else "sensor id"
    names = {
        "ts in ms": "t_ms",
        "group name": "team",
        player: "player",
        "x in m": "x",
        "y in m": "y",
    }
    rows = rows.rename(names, strict=False).cast({"player": pl.String})
    rows = rows.with_columns(pl.col("team").replace("Ball", BALL))
    if "match" not in rows.columns:
        rows = rows.with_columns(match=pl.lit(path.stem))
    for (match,), own in rows.group_by("match", maintain_order=True):
        tracks = own.select("team", "player").unique().sort("team", "player")
        own = own.join(tracks.with_row_index(), on=["team", "player"])
        t_ms, frame = np.unique(own["t_ms"].to_numpy(), return_inverse=True)
        xy = np.full((len(t_ms), len(tracks), 2), np.nan, np.float32)
        xy[frame, own["index"].to_numpy()] = own.select("x", "y").to_numpy()
        teams = tuple(Team(team, team) for team in sorted(set(tracks["team"]) - {BALL}))
        start = MatchStart(match=match, t_ms=int(t_ms[0]), sport=sport, teams=teams)
        yield Recording(start, Frames(match, tuple(Track(*row) for row in tracks.rows()), t_ms, xy))
