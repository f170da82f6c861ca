import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs
from sklearn.metrics import silhouette_samples

from backcourt_models import naming
from backcourt_models.errors import InputError, ModelError, TrainingError
from backcourt_models.model_file import decode_model, encode_model
from backcourt_models.move_codec import unpack_move
from backcourt_models.playbook import playbook
from backcourt_models.shape import gaps, traces_of
from backcourt_models.sport import BASKETBALL, HANDBALL
from backcourt_offline.analysis import cut_moves
from backcourt_offline.evaluation.recognition import score_plays
from backcourt_offline.simulator import Settings, attack, simulate_match
from backcourt_offline.training import default, train
from backcourt_offline.training.description import headline
from backcourt_offline.training.inheritance import inherit, lost_names
from backcourt_offline.training.many_gaps import many_gaps
from backcourt_offline.training.summary import training_report
from backcourt_offline.training.teams import read_aliases
from tests.moves import mirror_image, synthetic_moves


def simulated(seeds, **settings):
    """Moves, each with its true shot."""
    pairs = []
    for seed in seeds:
        match = simulate_match(seed, Settings(**settings))
        for move in cut_moves(match.recording):
            pairs.append((move, min(match.truth.shots, key=lambda s: abs(s.t_ms - move.t_ms))))
    return pairs


@pytest.fixture(scope="module")
def model():
    return train([move for move, _ in simulated((1, 2, 3))], sport=HANDBALL)


@pytest.fixture(scope="module")
def held_out():
    return simulated([9])


def test_finds_the_plays_and_calls_the_rest_noise(model, held_out):
    moves, shots = zip(*held_out, strict=True)
    scores = score_plays(model, moves, [s.play for s in shots], [s.flank for s in shots])
    assert min(scores.recall, scores.precision, scores.free_play_as_noise) > 0.88
    assert (scores.tactics_per_play, scores.flank) == (1, 1)
    assert scores.confidence == pytest.approx(scores.precision, abs=0.08)


def test_loosely_run_plays_are_still_found(monkeypatch):
    for name in ("TEMPO", "WIDTH", "SLOPPINESS_M"):
        monkeypatch.setattr(attack, name, 2 * getattr(attack, name))
    model = train([move for move, _ in simulated(range(1, 5))], sport=HANDBALL)
    moves, shots = zip(*simulated([9]), strict=True)
    scores = score_plays(model, moves, [shot.play for shot in shots])
    assert scores.recall > 0.7
    assert min(scores.precision, scores.free_play_as_noise) > 0.88


def test_free_play_gives_no_tactics_and_says_so():
    model = train([move for move, _ in simulated((1, 2), free_play=1.0)], sport=HANDBALL)
    assert (model.offence.tactics, model.defence.tactics) == ((), ())
    assert "No offence tactics among" in training_report(model)[0]
    move = unpack_move(model.moves[model.offence.moves[0]])
    verdict = decode_model(encode_model(model)).recognise(move, "offence")
    assert (verdict.reason, verdict.nearest[0].t_ms) == ("no_tactics", move.t_ms)


def test_describes_the_kempa(model, held_out):
    kempa = next(move for move, shot in held_out if shot.play == "Kempa")
    text = model.offence.counted_as(model.recognise(kempa, "offence").tactic).description
    near, far = ("left", "right") if "left wing" in text else ("right", "left")
    assert f"passes to the {far} back, who passes to the {near} wing, who shoots from" in text


def test_no_automatic_name_contradicts_the_formation_of_a_recognition(model, held_out):
    named = [(move, model.recognise(move, "defence")) for move, _ in held_out]
    named = [(move, verdict) for move, verdict in named if verdict.tactic]
    assert len({move.formation for move, _ in named}) > 1
    assert not any(re.search(r"\d:\d", v.name + v.public_name) for _, v in named)
    for entry in playbook(model, "defence"):
        met = Counter(filter(None, (model.moves[member].formation for member in entry.members)))
        assert {f: int(n) for f, n in re.findall(r"(\d\S+) ×(\d+)", entry.description)} == met


def test_a_public_name_claims_only_what_nearly_all_runs_show(held_out):
    def run_of(play, words):
        runs = (move for move, shot in held_out if shot.play == play)
        return next(move for move in runs if headline([move], HANDBALL, "offence") == words)

    crossing = run_of("Crossing", "Crossing, back-court shot")
    plain = run_of("Empty crossing", "Back-court shot")
    assert headline([crossing] * 4 + [plain], HANDBALL, "offence") == "Crossing, back-court shot"
    assert headline([crossing] * 3 + [plain] * 2, HANDBALL, "offence") == "Back-court shot"


def test_retraining_renews_a_public_name_that_nobody_chose(model):
    first, second, *rest = model.offence.tactics
    stale = [structs.replace(tactic, public_name="New") for tactic in (first, second)]
    old = naming.set_public_name(model, second.id, "Chosen")
    heirs = inherit(model.with_tactics("offence", [*stale, *rest]), old).offence.tactics
    assert [tactic.public_name for tactic in heirs[:2]] == ["New", "Chosen"]


def test_flank_order_and_an_idle_track_do_not_change_the_tactic(model):
    for tactic in model.offence.tactics:
        move = unpack_move(model.moves[tactic.representative])
        seen = model.recognise(move, "offence")
        other = model.recognise(mirror_image(move), "offence")
        assert (other.tactic, {other.flank, seen.flank}) == (tactic.id, {"left", "right"})
        assert other.confidence == pytest.approx(seen.confidence, abs=0.002)

        shuffled = replace(move, attack=move.attack[::-1], shooter=6 - move.shooter)
        assert model.recognise(shuffled, "offence").tactic == tactic.id
        attack = move.attack.copy()
        attack[next(slot for slot in range(6) if slot not in move.holder)] = np.nan
        assert model.recognise(replace(move, attack=attack), "offence").tactic == tactic.id


def test_silhouettes_are_those_of_the_distance_and_pass_the_filter(model):
    catalogue = model.offence
    kept = np.flatnonzero(np.array(catalogue.labels) >= 0)
    moves = [unpack_move(model.moves[catalogue.moves[index]]) for index in kept]
    views = catalogue.distance.views(traces_of(moves, HANDBALL, "offence"))
    matrix = gaps(views, views[:, 0])
    matrix = (matrix + matrix.T) / 2 * (1 - np.eye(len(kept)))
    expected = silhouette_samples(matrix, np.array(catalogue.labels)[kept], metric="precomputed")
    assert np.array(catalogue.silhouettes)[kept] == pytest.approx(expected, abs=1e-3)
    assert min(entry.silhouette for entry in playbook(model, "offence")) >= 0.3


def plays_by_id(model):
    return {
        entry.id: Counter(model.moves[i].team for i in entry.members).most_common(1)[0][0]
        for entry in playbook(model, "offence")
    }


@pytest.mark.parametrize(("plays", "free"), [(1, 0.5), (2, 0), (4, 0.3)])
def test_one_tactic_a_play_however_few(plays, free):
    model = train(synthetic_moves(80, plays=plays, free=free), sport=HANDBALL)
    assert sorted(plays_by_id(model).values()) == [f"play {play}" for play in range(plays)]


def test_moves_beyond_the_search_join_afterwards(monkeypatch):
    monkeypatch.setattr(default, "MAX_SEARCHED", 90)
    monkeypatch.setattr(default, "MAX_COMPARED", 50)
    moves = synthetic_moves(200)
    model = train(moves, sport=HANDBALL)
    members = [index for entry in playbook(model, "offence") for index in entry.members]
    assert len(members) > 90
    assert sum(model.moves[index].team == "free" for index in members) <= 3
    assert encode_model(train(moves[::-1], sport=HANDBALL)) == encode_model(model)


def test_retraining_keeps_ids_and_names_and_never_reuses_an_id():
    old = train(synthetic_moves(90, plays=3), sport=HANDBALL)
    ids = {play: tactic for tactic, play in plays_by_id(old).items()}
    old = naming.set_public_name(naming.rename(old, ids["play 0"], "Kiel"), ids["play 0"], "Cross")
    old = naming.dismiss(naming.rename(old, ids["play 2"], "Gone"), ids["play 1"])
    moves = [move for move in synthetic_moves(140, plays=4, seed=1) if move.team != "play 2"]
    new = train(moves, sport=HANDBALL, previous=old)
    assert plays_by_id(new) == {ids["play 0"]: "play 0", ids["play 1"]: "play 1", "O4": "play 3"}
    kiel = new.offence.counted_as(ids["play 0"])
    assert (kiel.name, kiel.public_name) == ("Kiel", "Cross")
    assert new.offence.counted_as(ids["play 1"]) is None
    assert lost_names(new, old) == ["Gone"]
    with pytest.raises(ModelError, match="for handball"):
        train(synthetic_moves(20, sport=BASKETBALL), sport=BASKETBALL, previous=old)


def test_a_team_is_found_under_its_aliases(tmp_path):
    sides = [("THW Kiel", "SG"), ("Kiel", "SG"), ("SG", "thw-kiel"), ("SG", "Berlin")]
    moves = [
        replace(move, team=sides[index % 4][0], opponent=sides[index % 4][1])
        for index, move in enumerate(synthetic_moves(60))
    ]
    (tmp_path / "a.csv").write_text("Alias;Name\nkiel;THW Kiel\nPlayer 3;p3\n")
    model = train(moves, sport=HANDBALL, team="KIEL", aliases=read_aliases(tmp_path / "a.csv"))
    assert (model.team, len(model.offence.moves), len(model.defence.moves)) == ("THW Kiel", 30, 15)
    assert {move.attackers[2] for move in model.moves} == {"p3"}
    with pytest.raises(TrainingError, match="they have 'Berlin'"):
        train(moves, sport=HANDBALL, team="Flensburg")
    (tmp_path / "a.csv").write_text("alias,name\nkiel,A\nKiel,B\n")
    with pytest.raises(InputError, match="already stands for 'A'"):
        read_aliases(tmp_path / "a.csv")


def test_distances_on_every_core_are_those_of_the_definition():
    rng = np.random.default_rng(0)
    views, others = rng.random((1100, 3, 8), np.float32), rng.random((20, 8), np.float32)
    expected = np.linalg.norm(views[:, :, None] - others, axis=-1).min(axis=1)
    np.testing.assert_allclose(many_gaps(views, others), expected, atol=1e-5)
