from types import SimpleNamespace

import pytest

from backcourt_offline.simulator import Settings, simulate_match, write_match


@pytest.fixture(scope="package")
def played(tmp_path_factory):
    """A finished match's folder, and its positions as a header and rows."""
    folder = tmp_path_factory.mktemp("played") / "derby"
    write_match(simulate_match(3, Settings(minutes=2)), folder)
    header, *rows = (folder / "positions.csv").read_bytes().splitlines(keepends=True)
    return SimpleNamespace(folder=folder, header=header, rows=rows)
