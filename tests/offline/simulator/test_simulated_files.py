import json

import numpy as np
import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from backcourt.cli import app
from backcourt_models.errors import InputError
from backcourt_offline.simulator import Settings, read_truth, simulate_match, write_match
from backcourt_stream.sources.matches import read_matches


@pytest.mark.parametrize("seed", [1, 2], ids=["corner", "centre"])
def test_the_files_read_back_as_the_recording(tmp_path, seed):
    match = simulate_match(seed, Settings(minutes=4))
    folder = tmp_path / match.truth.match
    write_match(match, folder)
    (read,), written = read_matches(folder), match.recording

    assert read_truth(folder / "truth.json") == match.truth
    assert replace(read.start, roster=()) == replace(written.start, roster=())
    assert set(read.start.roster) == set(written.start.roster)
    assert len(read.timeline) == len(written.timeline)
    assert all(entry in read.timeline for entry in written.timeline)
    np.testing.assert_array_equal(read.frames.t_ms, written.frames.t_ms)
    order = [read.frames.tracks.index(track) for track in written.frames.tracks]
    np.testing.assert_array_equal(read.frames.xy[:, order], written.frames.xy)


def test_the_command_writes_a_folder_for_each_seed(tmp_path):
    arguments = ["--matches", "2", "--seed", "7", "--minutes", "1", "--json"]
    result = CliRunner().invoke(app, ["simulate", str(tmp_path), *arguments])

    assert result.exit_code == 0
    for line, name in zip(result.stdout.splitlines(), ("match-007", "match-008"), strict=True):
        files = {path.name for path in (tmp_path / name).iterdir()}
        assert files == {"positions.csv", "events.json", "lineup.csv", "truth.json"}
        truth = read_truth(tmp_path / name / "truth.json")
        assert (truth.match, len(truth.passes)) == (name, json.loads(line)["passes"])


def test_the_command_takes_the_clubs_and_tight_plays(tmp_path):
    arguments = ["--minutes", "3", "--clubs", "2", "--tight"]
    result = CliRunner().invoke(app, ["simulate", str(tmp_path), *arguments])

    assert result.exit_code == 0
    expected = simulate_match(1, Settings(minutes=3, clubs=2, tight=True)).truth
    assert read_truth(tmp_path / "match-001" / "truth.json") == expected


def test_a_truth_without_runs_of_plays_is_read(tmp_path):
    possession = {"team": "A", "start_ms": 0, "end_ms": 9, "ended": "turnover", "passes": 2}
    lists = {"periods": [], "shots": [], "passes": [], "possessions": [possession]}
    path = tmp_path / "truth.json"
    path.write_text(json.dumps({"format": "backcourt-truth", "version": 1, "match": "m", **lists}))

    truth = read_truth(path)
    assert (truth.plays, truth.possessions[0].play) == ((), None)


@pytest.mark.parametrize("content", ["", "{}", '{"format": "backcourt-truth", "version": 2}'])
def test_another_file_is_not_taken_for_the_truth(tmp_path, content):
    path = tmp_path / "truth.json"
    path.write_text(content)
    with pytest.raises(InputError, match=r"truth\.json: not the truth"):
        read_truth(path)
