import pytest
from msgspec.structs import replace
from scipy.stats import binomtest

from backcourt_models.errors import InputError
from backcourt_models.sport import HANDBALL
from backcourt_models.statistics import goal_rate
from backcourt_models.tactics.model_file import decode_model, encode_model
from backcourt_models.tactics.naming import dismiss, merge, rename, set_public_name, split
from backcourt_models.tactics.playbook import playbook
from backcourt_offline.training import train
from tests.moves import synthetic_moves


@pytest.fixture(scope="module")
def model():
    return train(synthetic_moves(100), sport=HANDBALL)


def verdict(model, label):
    move = model.move_of("offence", model.offence.tactics[label].representative)
    return model.recognise(move, "offence")


def worded(model):
    return [replace(tactic, edits=0) for tactic in model.offence.tactics]


def test_the_clubs_name_never_becomes_the_public_one(model):
    before = verdict(model, 0)
    named = rename(model, "o1", " Kiel  2 ")
    assert (verdict(named, 0).name, verdict(named, 0).public_name) == ("Kiel 2", before.public_name)
    assert verdict(set_public_name(named, "O1", "Crossing"), 0).public_name == "Crossing"
    assert verdict(model, 0) == before
    assert worded(rename(named, "O1", "")) == worded(model) != worded(named)
    assert decode_model(encode_model(named)).hash == named.hash


def test_tactics_with_one_name_count_as_one(model):
    counts = {entry.id: len(entry.members) for entry in playbook(model, "offence")}
    merged = rename(rename(model, "O2", "Kiel"), "O3", "KIEL")
    first = playbook(merged, "offence")[0]
    assert (first.ids, len(first.members)) == (("O2", "O3"), counts["O2"] + counts["O3"])
    assert (verdict(merged, 2).tactic, verdict(merged, 2).name) == ("O2", "Kiel")
    assert verdict(rename(merged, "O3", "Other"), 2).tactic == "O3"


def test_a_dismissed_tactic_is_noise_until_restored(model):
    without = dismiss(model, "O1")
    assert (verdict(without, 0).tactic, verdict(without, 0).reason) == (None, "dismissed")
    assert worded(dismiss(without, "O1", dismissed=False)) == worded(model)


@pytest.mark.parametrize(
    ("tactic", "name"), [("O99", "A"), ("O1", "A" * 81), ("O1", "\x1b[2J"), ("O1", "Offence 50")]
)
def test_refusals(model, tactic, name):
    with pytest.raises(InputError):
        rename(model, tactic, name)


@pytest.mark.parametrize(("goals", "shots"), [(0, 3), (7, 12), (40, 40)])
def test_the_interval_is_wilsons(goals, shots):
    rate = goal_rate(goals, shots)
    expected = binomtest(goals, shots).proportion_ci(method="wilson")
    assert (rate.low, rate.high) == pytest.approx(tuple(expected), abs=1e-6)


def test_a_split_gives_each_merged_tactic_its_own_names_back(model):
    for id in "O1", "O2", "O3":
        model = set_public_name(rename(model, id, f"Call {id}"), id, f"TV {id}")
    merged = merge(merge(model, "O1", "O3"), "O3", "O2")
    assert {verdict(merged, label).name for label in range(3)} == {"Call O2"}
    assert worded(split(merged, "O2")) == worded(model)
    assert worded(split(rename(model, "O2", "call o1"), "O1")) == worded(model)
    taken = split(rename(merge(model, "O1", "O3"), "O2", "Call O1"), "O1")
    assert [verdict(taken, label).name for label in range(3)] == ["Offence 1", "Call O1", "Call O3"]


def test_a_clusters_key_outlives_edits_and_retraining_and_no_other_model_has_it(model):
    keys = set(model.keys["offence"])
    assert len(keys) == len(model.offence.tactics)
    assert decode_model(encode_model(dismiss(rename(model, "O1", "A"), "O2"))).keys == model.keys
    moves = synthetic_moves(100, seed=5)
    assert keys.isdisjoint(train(moves, sport=HANDBALL).keys["offence"])
    assert set(train(moves, sport=HANDBALL, previous=model).keys["offence"]) == keys
