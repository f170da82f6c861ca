import numpy as np
import polars as pl
import pytest

from backcourt_stream.sources.matches import read_matches

T0 = 1_700_000_000_000  # 2023-11-14 22:13:20 UTC


@pytest.fixture
def export():
    """Ten seconds as Kinexon writes them. Sensor i starts at (2 + 2i, 2 + i) and runs at 1 m/s."""
    rows = []
    for frame, i in np.ndindex(200, 15):
        group = i // 7
        rows.append(
            {
                "ts in ms": T0 + 50 * frame,
                "sensor id": 400 + i,
                "number": i % 7 + 1,
                "full name": f"Player {i}" if group < 2 else "Ball1 Ball",
                "league id": str(100 + i) if group < 2 else "HomeBall1",
                "group id": group + 1,
                "group name": ("TV Süd", "SC Nord", "Ball")[group],
                "x in m": round(2 + 2 * i + frame / 20, 3),
                "y in m": 2.0 + i,
            }
        )
    return pl.DataFrame(rows)


@pytest.fixture
def read(tmp_path):
    """Save a table or bytes as a positions file, and read its one match."""

    def read(content, **options):
        path = tmp_path / "game.csv"
        if isinstance(content, pl.DataFrame):
            content = content.write_csv(separator=";").encode()
        path.write_bytes(content)
        (recording,) = read_matches(path, **options)
        return recording

    return read
