import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import polars as pl
import pytest

import backcourt
from backcourt_models.sport import HANDBALL
from backcourt_offline.training import train
from tests.moves import synthetic_moves
from tests.needs import TIMEOUT
from tests.stream.analyzer.drill import Drill, scouted


def test_the_documented_examples(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs/reference/python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0], {})
    assert "--swap-axes" in capsys.readouterr().out


def test_every_name_is_there_yet_importing_loads_nothing():
    assert all(callable(getattr(backcourt, name)) for name in dir(backcourt))
    code = "import sys, backcourt; print({'numpy', 'polars'} & set(sys.modules))"
    assert (
        subprocess.check_output([sys.executable, "-c", code], timeout=TIMEOUT).strip() == b"set()"
    )


def test_results_are_final_and_empty_ones_have_the_same_columns():
    drill = Drill().attack_once().rest(10)
    log = [
        scouted("1", drill.shots[0] + lag, outcome=o) for lag, o in [(3000, "goal"), (6000, "wide")]
    ]
    found = backcourt.analyze(drill.recording(*log))
    assert found.shots.select("player", "outcome").rows() == [("LB", "wide")]
    assert found.passes.select("from", "to").rows() == [("RB", "CB"), ("CB", "LB")]
    assert backcourt.events(drill.recording(*log))["outcome"].to_list() == ["goal", "wide"]
    nothing = backcourt.analyze([])
    for name in "shots", "passes", "possessions", "recognitions", "groups":
        assert getattr(nothing, name).schema == getattr(found, name).schema


def test_positions_count_from_a_corner_whatever_the_source():
    plain = Drill().hold("RB", 1).recording()
    frames = replace(plain.frames, xy=((plain.frames.xy - (20, 10)) * (1, -1)).astype("f4"))
    start = msgspec.structs.replace(plain.start, origin="centre", y_axis="down")
    rows = backcourt.positions(backcourt.Recording(start, frames))
    np.testing.assert_allclose(rows.select("x", "y"), plain.frames.xy.reshape(-1, 2), atol=1e-4)


def test_tables_go_back_in_as_they_came_out(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    match = backcourt.simulate(1, minutes=2)
    rows, events = backcourt.positions(match), backcourt.events(match)
    events.write_csv(tmp_path / "events.csv")
    unset = dict.fromkeys(["lineup", "sport", "origin", "y_axis", "units", "encoding"])
    again = backcourt.read_match(rows, events="~/events.csv", **unset)
    assert again.start.y_axis == "up"
    assert backcourt.positions(again).sort("*").equals(rows.sort("*"))
    assert backcourt.events(again).equals(events.sort("t_ms", maintain_order=True))


def test_athletes_from_a_path_as_text(tmp_path):
    (tmp_path / "a.csv").write_text("name,height,weight\nA,180,80\nB,190,95\nC,200,99\n")
    assert backcourt.read_athletes(str(tmp_path / "a.csv")).names == ("A", "B", "C")


def test_slips_are_named(tmp_path):
    path = tmp_path / "p.csv"
    path.write_text("match,t_ms,team,player,x,y\na,0,A,1,1,2\nb,0,A,1,3,4\n")
    with pytest.raises(backcourt.InputError, match="use read_matches"):
        backcourt.read_match(str(path))
    with pytest.raises(backcourt.InputError, match="unknown option 'yaxis'"):
        backcourt.analyze(path, yaxis="down")
    with pytest.raises(backcourt.InputError, match="origin is 'center'"):
        backcourt.analyze(path, origin="center")
    with pytest.raises(backcourt.InputError, match="not LazyFrame"):
        backcourt.analyze(pl.scan_csv(path))
    with pytest.raises(backcourt.InputError, match=r"the data frame: .* no column 'y'"):
        backcourt.analyze(pl.read_csv(path).drop("y"))
    with pytest.raises(backcourt.InputError, match="events is the path"):
        backcourt.analyze(path, events=pl.DataFrame())
    model = train(synthetic_moves(12, plays=2, free=0), sport=HANDBALL, method="paper")
    with pytest.raises(backcourt.ModelError, match="for handball"):
        backcourt.analyze(path, model, sport="basketball")


def test_a_model_may_be_a_path_and_matches_may_share_a_name(tmp_path):
    model = train(synthetic_moves(12, plays=2, free=0), sport=HANDBALL, method="paper")
    backcourt.save_model(model, tmp_path / "club.model")
    assert backcourt.tactics(tmp_path / "club.model").equals(backcourt.tactics(model))
    match = Drill().attack_once().rest(10).recording()
    other = Drill().attack_once().rest(11).recording()
    calls = backcourt.recognise([match, other, match], tmp_path / "club.model")
    assert calls["side"].to_list() == ["offence", "defence"] * 2
    assert calls["match"].to_list() == ["m", "m", "m (2)", "m (2)"]
    assert backcourt.recognise([], model).schema == calls.schema
