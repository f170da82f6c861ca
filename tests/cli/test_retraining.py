"""`train` on an archive replaces the model in use only by one that is no worse."""

import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from backcourt.cli import app
from backcourt_models.attack import attack_of
from backcourt_models.move_archive import ArchiveEntry
from backcourt_models.move_codec import pack_move
from backcourt_models.sport import HANDBALL
from backcourt_models.tactics.model_file import load_model, save_model
from backcourt_models.tactics.naming import rename, set_public_name
from backcourt_offline.training import train
from backcourt_offline.training.challenger import above_chance
from backcourt_offline.training.job import Job, run
from tests.archive import write_archive
from tests.moves import synthetic_moves


def moves(count, seed, *, simulated=False, **settings):
    made = synthetic_moves(count, seed=seed, **settings)
    return [replace(move, match=f"match {seed}", simulated=simulated) for move in made]


@pytest.fixture(scope="module")
def first_model():
    """Two of the four plays, one of them named."""
    return rename(train(moves(80, 1, plays=2), sport=HANDBALL), "O1", "Storm")


@pytest.fixture
def current(first_model, tmp_path):
    save_model(first_model, tmp_path / "club.model")
    return tmp_path / "club.model"


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    """The file of a model with all four plays, whose moves can be trained on."""
    file = tmp_path_factory.mktemp("other") / "other.model"
    save_model(train(moves(80, 5, plays=4), sport=HANDBALL), file)
    return file


def retrain(current, archived, *more):
    entries = (ArchiveEntry("handball", pack_move(move), attack_of(move)) for move in archived)
    folder = write_archive(current.parent / "data", entries)
    arguments = ["train", str(folder), "--out", str(current), "--json", *map(str, more)]
    return json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)


def names(path):
    return {tactic.name for tactic in load_model(path).offence.tactics}


def test_a_model_that_knows_more_replaces_it_and_keeps_the_names(current):
    result = retrain(current, moves(120, 2, plays=4))
    assert result["written"]
    assert result["contest"]["retrained"] > result["contest"]["current"] > 0
    assert len(names(current)) > 2
    assert "Storm" in names(current)
    assert len(load_model(current).moves) == 120


def test_one_that_loses_a_named_tactic_does_not(current):
    before = current.read_bytes()
    plays = {move.team for move in moves(80, 1, plays=2)} - {"free"}
    others = [move for move in moves(120, 2, plays=4) if move.team not in plays]
    result = retrain(current, others)
    assert (result["written"], current.read_bytes()) == (False, before)
    assert "Storm" in result["contest"]["reason"]

    assert retrain(current, others, current)["written"]  # with the model's own moves it is kept
    assert "Storm" in names(current)


@pytest.mark.parametrize("free", [0.9, 0.85], ids=["less", "no play is held out"])
def test_one_that_recognises_less_does_not_unless_forced(current, free):
    before, few = current.read_bytes(), moves(44, 2, plays=2, free=free)
    result = retrain(current, few)
    assert (result["written"], current.read_bytes()) == (False, before)
    assert retrain(current, few, "--force")["written"]


def test_too_few_new_moves_change_nothing(current):
    result = retrain(current, moves(20, 2))
    assert not result["written"]
    assert "only 20 attacks are new" in result["contest"]["reason"]


def test_real_moves_displace_the_demos(tmp_path):
    demo = moves(80, 1, simulated=True)
    save_model(rename(train(demo, sport=HANDBALL), "O1", "Demo"), tmp_path / "club.model")
    assert retrain(tmp_path / "club.model", demo + moves(60, 2, plays=2))["written"]
    assert not load_model(tmp_path / "club.model").simulated


def test_free_play_is_recognised_no_more_than_chance(current):
    free = moves(60, 3, free=1.0)
    assert abs(above_chance(load_model(current), [*free, *map(attack_of, free)])) <= 6


def test_training_over_a_named_model_keeps_its_names(current, other):
    CliRunner().invoke(app, ["train", str(other), "--out", str(current)], catch_exceptions=False)
    assert ("Storm" in names(current), len(load_model(current).moves)) == (True, 80)


@pytest.mark.parametrize("was_named", [True, False])
def test_an_edit_that_is_made_while_training_runs_is_kept(current, other, was_named):
    model = load_model(current)
    save_model(model if was_named else rename(model, "O1", ""), current)
    edited = set_public_name(rename(model, "O2", "Late"), "O2", "On air")
    run(Job([other], current), lambda *_: save_model(edited, current))
    assert {"Storm", "Late"} < names(current)
    assert load_model(current).offence.counted_as("O2").public_name == "On air"
