import json
import re

import pytest
from typer.testing import CliRunner

from backcourt.cli import app
from backcourt_models.errors import BackcourtError, ModelError, TrainingError
from backcourt_models.tactics.model_file import MAGIC, load_model
from backcourt_offline.simulator import Settings, simulate_match, write_match


def simulated(folder, minutes):
    write_match(simulate_match(1, Settings(minutes=minutes)), folder)
    return folder


@pytest.fixture(scope="module")
def match(tmp_path_factory):
    return simulated(tmp_path_factory.mktemp("train") / "match", 16)


def train(*arguments):
    return CliRunner().invoke(app, ["train", *map(str, arguments)], catch_exceptions=False)


def name(*arguments):
    return CliRunner().invoke(app, ["name", *map(str, arguments)], catch_exceptions=False)


def test_prints_the_comparison_and_writes_the_model(match, tmp_path):
    out = tmp_path / "[bold]club.model"
    result = train(match, "--out", out, "--method", "paper")
    for algorithm in ("DBSCAN", "complete linkage", "self-organising map"):
        assert result.stdout.count(f"\n{algorithm} ") == 2
        assert f"defence: {algorithm}" in result.stderr
    assert f"Wrote {out} (model {load_model(out).hash}" in result.stdout


def test_json_is_data_only(match, tmp_path):
    data = json.loads(train(match, "--out", tmp_path / "m", "--json").stdout)
    model = load_model(tmp_path / "m")
    assert (data["model"], data["moves"]) == (model.hash, len(model.moves))
    assert sum(tactic["moves"] for tactic in data["offence"]["tactics"]) == data["offence"]["kept"]


@pytest.mark.parametrize("out", ["nowhere/m", ".", "positions.csv"])
def test_a_bad_destination_is_refused_before_any_match_is_read(tmp_path, out):
    (tmp_path / "positions.csv").write_text("t_ms,x,y\n")
    with pytest.raises(ModelError, match="cannot write the model"):
        train(tmp_path / "no such match", "--out", tmp_path / out)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["t_ms,x,y\n"]


def test_failure_leaves_the_old_model(tmp_path):
    (tmp_path / "m").write_bytes(MAGIC + b"old")
    with pytest.raises(TrainingError, match="too few attacks"):
        train(simulated(tmp_path / "short", 2), "--out", tmp_path / "m")
    with pytest.raises(BackcourtError, match="no such match"):
        train(tmp_path / "no such match", "--out", tmp_path / "m")
    assert (tmp_path / "m").read_bytes() == MAGIC + b"old"


def test_naming_survives_retraining(match, tmp_path):
    out = tmp_path / "m"
    train(match, "--out", out, "--method", "paper")
    assert "[red]Kiel" in name(out, "O1", "[red]Kiel", "--public", "Crossing").stdout
    name(out, "D1", "--dismiss")
    train(match, "--out", out, "--method", "paper", "--previous", out)
    listed = json.loads(name(out, "--json").stdout)
    first = listed["offence"]["tactics"][0]
    assert (first["id"], first["name"], first["public_name"]) == ("O1", "[red]Kiel", "Crossing")
    assert listed["defence"]["tactics"][-1]["dismissed"]
    with pytest.raises(BackcourtError, match="together with a name"):
        name(out, "O1")


def test_an_edit_prints_only_the_tactics_that_it_changed(match, tmp_path):
    def rows(*edit):
        return re.findall(r"^[OD]\d+(?: [OD]\d+)*", name(out, *edit).stdout, re.MULTILINE)

    train(match, "--out", out := tmp_path / "m", "--method", "paper")
    assert {"O1", "O2", "D1"} <= set(rows())
    assert rows("o2", "Kiel") == ["O2"]
    assert rows("O1", "kiel") == ["O1 O2"]
    assert sorted(rows("O1", "")) == ["O1", "O2"]
    assert rows("D1", "--dismiss") == ["D1"]
    assert name(out, "D1", "--dismiss").stdout.startswith("Nothing changed")
