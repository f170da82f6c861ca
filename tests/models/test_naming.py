import pytest
from scipy.stats import binomtest

from backcourt_models.errors import InputError
from backcourt_models.model_file import decode_model, encode_model
from backcourt_models.move_codec import unpack_move
from backcourt_models.naming import dismiss, rename, set_public_name
from backcourt_models.playbook import goal_rate, playbook
from backcourt_models.sport import HANDBALL
from backcourt_offline.training import train
from tests.moves import synthetic_moves


@pytest.fixture(scope="module")
def model():
    return train(synthetic_moves(100), sport=HANDBALL)


def verdict(model, label):
    move = unpack_move(model.moves[model.offence.tactics[label].representative])
    return model.recognise(move, "offence")


def test_the_clubs_name_never_becomes_the_public_one(model):
    before = verdict(model, 0)
    named = rename(model, "o1", " Kiel  2 ")
    assert (verdict(named, 0).name, verdict(named, 0).public_name) == ("Kiel 2", before.public_name)
    assert verdict(set_public_name(named, "O1", "Crossing"), 0).public_name == "Crossing"
    assert verdict(model, 0) == before
    assert rename(named, "O1", "").hash == model.hash != named.hash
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
    assert dismiss(without, "O1", dismissed=False).hash == model.hash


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
