"""A match counts once, whatever its folder is called and however often it is given."""

import json
import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

from backcourt.cli import app
from backcourt_models.errors import InputError
from backcourt_models.tactics.model_file import save_model
from backcourt_offline.assessment.duels import read_duels
from backcourt_offline.assessment.profiles import read_athletes
from backcourt_offline.simulator import Settings, simulate_match, write_match
from tests.stream.api.club import club_model


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """A match, its copy under another name, and another match under its name."""
    root = tmp_path_factory.mktemp("matches")
    for seed, minutes in (1, 6), (2, 2):
        write_match(simulate_match(seed, Settings(minutes=minutes)), root / str(seed) / "derby")
    shutil.copytree(root / "1" / "derby", root / "copy")
    return root / "1" / "derby", root / "copy", root / "2" / "derby"


def test_a_copy_adds_nothing(folders, tmp_path):
    match, copy, _ = folders
    assert run("passes", match, copy, "--json") == run("passes", match, "--json")
    assert len(read_duels([match, copy]).duels) == len(read_duels([match]).duels) > 0
    assert np.array_equal(read_athletes(match, copy).values, read_athletes(match).values)
    for out in tmp_path / "out.npz", tmp_path / "out.csv":
        assert run("export", match, copy, "--out", out) == run("export", match, "--out", out)


def test_a_namesake_is_a_match_of_its_own(folders):
    teams = json.loads(run("passes", *folders, "--json"))["teams"]
    assert {match for team in teams for match in team["matches"]} == {"derby", "derby (2)"}


def test_an_export_never_replaces_the_model(tmp_path):
    save_model(club_model(), tmp_path / "club.npz")
    shutil.copy(tmp_path / "club.npz", tmp_path / "other.npz")
    for out, cause in ("club.npz", "files that were read"), ("other.npz", "it holds a model"):
        with pytest.raises(InputError, match=cause):
            run("export", tmp_path / "club.npz", "--out", tmp_path / out)
