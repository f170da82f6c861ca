"""`evaluate` on simulated matches, by their truth and by a table of their plays."""

import json
import shutil
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

from backcourt.cli import app
from backcourt_models.errors import InputError
from backcourt_models.tactics import naming
from backcourt_models.tactics.model_file import load_model, save_model
from backcourt_offline.evaluation import held_out
from backcourt_offline.simulator import Settings, simulate_match, write_match

SETTINGS = Settings(minutes=20, clubs=2, named_plays=False, random_plays=1, free_play=0.2)
TAUGHT = 2
"""Runs of each play."""


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def scores(*arguments):
    return json.loads(run("evaluate", *arguments, "--json"))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """A model taught from `seen`, an `unseen` match, and the first without its ball in `bare`."""
    root, matches = tmp_path_factory.mktemp("evaluate"), {}
    for seed, name in (2, "seen"), (4, "unseen"):
        minutes = SETTINGS.minutes if name == "seen" else 10
        matches[name] = simulate_match(seed, replace(SETTINGS, minutes=minutes))
        write_match(matches[name], root / name)
    runs = [
        ("seen", r.start_ms, r.end_ms, r.name) for r in matches["seen"].truth.plays if r.completed
    ]
    table = pl.DataFrame(runs, ["match", "start_ms", "end_ms", "name"], orient="row")
    table.write_csv(root / "runs.csv")
    table.filter(pl.int_range(pl.len()).over("name") < TAUGHT).write_csv(root / "examples.csv")
    run("train", root / "seen", "--examples", root / "examples.csv", "--out", root / "club.model")

    (root / "bare").mkdir()
    frames = matches["seen"].recording.frames
    tracks = [
        pl.DataFrame({"t_ms": frames.t_ms, "x": x, "y": y, "team": team, "player": player})
        for (team, player), (x, y) in zip(frames.tracks, frames.xy.transpose(1, 2, 0), strict=True)
        if team != "ball"
    ]
    pl.concat(tracks).drop_nans().sort("t_ms").write_parquet(root / "bare/positions.parquet")
    table.with_columns(match=pl.lit("BARE")).write_csv(root / "bare/plays.csv")
    (root / "bare/plays.html").write_text("<p>A report, and no table.</p>")
    return root


def test_a_truth_scores_every_part(root):
    result = scores(root / "unseen", "--model", root / "club.model")
    plays, truth = result["plays"], json.loads((root / "unseen/truth.json").read_text())
    assert (result["matches"], result["held_out"], result["splits"]) == (1, True, 0)
    assert plays["runs"] == sum(each["completed"] for each in truth["plays"])
    assert min(plays["recall"], plays["precision"], result["detection"]["shot_f1"]) > 0.6
    assert 0 < plays["median_delay_s"] < 1.5
    assert list(result["recognition"]) == ["default", "paper"]
    assert result["recognition"]["default"]["recall"] > 0.6
    assert result["possessions"].keys() == {"from_plays", "recall", "precision"}
    assert [at["lead_s"] for at in result["forecasts"]["leads"]] == [4, 3, 2, 1, 0.5]
    assert result["forecasts"]["leads"][-1]["recall"] > 0.6


def test_a_named_tactic_is_right_only_under_the_runs_name(root, tmp_path):
    model = load_model(root / "club.model")
    for tactic in model.offence.tactics:
        model = naming.rename(model, tactic.id, "Secret")
    save_model(model, tmp_path / "renamed.model")
    words = " ".join(
        run("evaluate", root / "unseen", "--model", tmp_path / "renamed.model").split()
    )
    assert "no labelled run has their name: 'Secret'" in words
    assert "recall 0.000 precision 0.000" in words
    assert "Call before the play's end" in words


def test_a_training_match_is_known_under_any_name(root, tmp_path):
    shutil.copytree(root / "seen", tmp_path / "copy")
    result = scores(tmp_path / "copy", root / "unseen", "--model", root / "club.model")
    assert (result["matches"], result["left_out"]) == (1, ["copy"])
    with pytest.raises(InputError, match="trained on all of these matches"):
        run("evaluate", tmp_path / "copy", "--model", root / "club.model")


def test_a_table_scores_training_matches_without_the_taught_runs(root):
    result = scores(root / "seen", "--model", root / "club.model", "--labels", root / "runs.csv")
    runs, taught = (len(pl.read_csv(root / name)) for name in ("runs.csv", "examples.csv"))
    assert (result["held_out"], result["left_out"]) == (False, [])
    assert "trained on all of these matches" in result["notes"][0]
    assert result["plays"]["runs"] == runs - taught > 0
    assert result["plays"]["recall"] > 0.6


def test_a_training_match_without_shots_is_known_too(root, tmp_path):
    centred = root / "bare", "--origin", "centre"
    run("train", *centred, "--out", tmp_path / "bare.model")
    assert not load_model(tmp_path / "bare.model").moves
    result = scores(*centred, "--model", tmp_path / "bare.model")
    assert (result["held_out"], result["recognition"]) == (False, {})
    assert result["plays"]["runs"] == len(pl.read_csv(root / "runs.csv"))


def test_a_match_whose_rows_have_no_name_has_no_runs(root, tmp_path):
    (table := tmp_path / "none.csv").write_text("match,start_ms,end_ms,name\nunseen,,,\n")
    plays = scores(root / "unseen", "--model", root / "club.model", "--labels", table)["plays"]
    assert (plays["runs"], plays["recall"], plays["precision"]) == (0, None, 0)


@pytest.mark.parametrize(
    ("row", "cause"),
    [("derby,0,5000,Kempa", "none of its rows is from these"), ("unseen,9,5,Kempa", "line 2")],
)
def test_a_faulty_table_is_refused(root, tmp_path, row, cause):
    (table := tmp_path / "faulty.csv").write_text(f"match,start_ms,end_ms,name\n{row}\n")
    with pytest.raises(InputError, match=cause):
        run("evaluate", root / "unseen", "--labels", table)


def test_without_a_model_the_scores_are_the_mean_of_the_splits(root, monkeypatch):
    monkeypatch.setattr(held_out, "METHODS", ["default"])
    monkeypatch.setattr(held_out, "train", lambda *_, **__: load_model(root / "club.model"))
    truths = (json.loads((root / name / "truth.json").read_text()) for name in ("seen", "unseen"))
    runs = [sum(each["completed"] for each in truth["plays"]) for truth in truths]
    result = scores(root / "seen", root / "unseen", "--splits", 4)
    # Three of those four splits score the second match.
    assert result["plays"]["runs"] == np.average(runs, weights=[1, 3])
    assert len(result["forecasts"]["leads"]) == 5
