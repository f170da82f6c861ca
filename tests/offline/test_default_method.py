import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from backcourt_models.attack import AttackTracks
from backcourt_models.errors import InputError, ModelError, TrainingError
from backcourt_models.messages import Play, Recognition
from backcourt_models.move_codec import decimetres
from backcourt_models.sport import BASKETBALL, HANDBALL
from backcourt_models.tactics import naming
from backcourt_models.tactics.corpus import Corpus, hits_at
from backcourt_models.tactics.model_file import decode_model, encode_model
from backcourt_models.tactics.parts import carriers
from backcourt_models.tactics.playbook import playbook
from backcourt_offline.analysis import analyze_to_end, cut_match
from backcourt_offline.evaluation.labelled import Tables, label
from backcourt_offline.evaluation.scorer import Scorer
from backcourt_offline.training import default, train
from backcourt_offline.training.discovery import runners
from backcourt_offline.training.growth import seeded, surveyed
from backcourt_offline.training.label_matching import lost_names, match_labels
from backcourt_offline.training.summary import training_report
from backcourt_offline.training.teams import read_aliases
from tests.moves import synthetic_moves
from tests.plays import club_match, training_cuts
from tests.waypoints import waypoint_attacks


@pytest.fixture(scope="module")
def model():
    more = (cut for seed in (3, 4, 5) for cut in cut_match(club_match(seed).recording))
    return train([*training_cuts(), *more], sport=HANDBALL)


@pytest.fixture(scope="module")
def held_out():
    return club_match(11)


@pytest.fixture(scope="module")
def said(model, held_out):
    return analyze_to_end(held_out.recording, model)[0]


def test_finds_loosely_run_plays_and_calls_the_rest_noise(model, held_out):
    scorer = Scorer(model)
    scorer.add(held_out.recording, label(held_out.recording, held_out.truth, Tables({}, {})))
    scores = scorer.scores()
    for part in (scores["plays"], scores["shots"]):
        assert part["recall"] > 0.85
        assert part["precision"] > 0.9
        assert part["confidence"] == pytest.approx(part["precision"], abs=0.08)
    assert scores["shots"]["free_play_as_noise"] > 0.88
    assert scores["plays"]["sent_within_1_s"] > 0.95


def test_free_play_gives_no_tactics_and_says_so(held_out):
    model = train(training_cuts(free_play=1.0), sport=HANDBALL)
    assert (model.offence.tactics, model.defence.tactics) == ((), ())
    assert "No offence tactics in" in training_report(model).sections[0].blocks[0].words
    said = analyze_to_end(held_out.recording, decode_model(encode_model(model)))[0]
    assert {m.tactic for m in said if isinstance(m, Play | Recognition)} == {None}


def test_a_description_names_the_carriers_and_what_follows(model, held_out, said):
    runs = [run for run in held_out.truth.plays if run.name == "Wing transition"]
    [(tactic, _)] = Counter(
        play.tactic
        for play in said
        if isinstance(play, Play) and any(abs(play.end_ms - run.end_ms) < 2000 for run in runs)
    ).most_common(1)
    entry = model.offence.counted_as(tactic)
    assert entry.public_name == "Wing transition"
    assert re.search(r"carr(y|ies) it.* wing runs \d+ m.* A shot follows in", entry.description)


def test_no_automatic_name_contradicts_the_formation_of_a_recognition(model, said):
    named = [m for m in said if isinstance(m, Recognition) and m.side == "defence" and m.tactic]
    assert named
    assert not any(re.search(r"\d:\d", each.name + each.public_name) for each in named)
    for entry in playbook(model, "defence"):
        met = Counter(filter(None, (model.moves[member].formation for member in entry.members)))
        assert {f: int(n) for f, n in re.findall(r"(\d\S+) ×(\d+)", entry.description)} == met


def test_retraining_renews_a_public_name_that_nobody_chose(model):
    first, second, *rest = model.offence.tactics
    stale = [structs.replace(tactic, public_name="New") for tactic in (first, second)]
    old = naming.set_public_name(model, second.id, "Chosen")
    heirs = match_labels(model.with_tactics("offence", [*stale, *rest]), old).offence.tactics
    assert [tactic.public_name for tactic in heirs[:2]] == ["New", "Chosen"]


def test_discovered_plays_pass_the_silhouette_filter(model):
    labels, silhouettes = np.array(model.offence.labels), np.array(model.offence.silhouettes)
    assert silhouettes[labels >= 0].min() >= 0.1
    assert min(entry.silhouette for entry in playbook(model, "offence")) >= 0.3


def teams_of(model, entry):
    """A synthetic move's team tells its play."""
    return Counter(model.move_of("offence", member).team for member in entry.members)


def plays_by_id(model):
    entries = playbook(model, "offence")
    return {entry.id: teams_of(model, entry).most_common(1)[0][0] for entry in entries}


@pytest.mark.parametrize(("plays", "free"), [(1, 0.5), (2, 0), (2, 0.3), (4, 0.3)])
def test_one_tactic_a_play_however_few(plays, free):
    model = train(synthetic_moves(80, plays=plays, free=free), sport=HANDBALL)
    assert sorted(plays_by_id(model).values()) == [f"play {play}" for play in range(plays)]


def test_a_play_that_several_batches_hold_is_one_tactic_in_any_order(monkeypatch):
    monkeypatch.setattr(default, "BATCH_TICKS", 1500)
    moves = synthetic_moves(200)
    model = train(moves, sport=HANDBALL)
    members = [teams_of(model, entry) for entry in playbook(model, "offence")]
    assert [len(teams) for teams in members] == [1] * 4
    assert sum(teams.total() for teams in members) == sum(move.team != "free" for move in moves)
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
    assert (model.team, len(model.attacks), len(model.defence.moves)) == ("THW Kiel", 45, 15)
    assert {run.team for run in model.runs} == {"THW Kiel"}
    assert {move.attackers[2] for move in model.moves} == {"p3"}
    with pytest.raises(TrainingError, match="they have 'Berlin'"):
        train(moves, sport=HANDBALL, team="Flensburg")
    (tmp_path / "a.csv").write_text("alias,name\nkiel,A\nKiel,B\n")
    with pytest.raises(InputError, match="already stands for 'A'"):
        read_aliases(tmp_path / "a.csv")


@pytest.mark.parametrize(("running_ticks", "count"), [(8, 0), (24, 1)])
def test_the_way_to_a_free_throw_and_the_wait_for_it_is_no_play(running_ticks, count):
    attack = next(cut for cut in training_cuts() if isinstance(cut, AttackTracks))
    places = np.full((50, *attack.places.shape[1:]), np.nan, np.float32)
    places[:, 1:7] = [(40 - depth, 10 - across) for across, depth in HANDBALL.attack_spots]
    places[:, 3, 1] = 4 + 0.6 * np.clip(np.arange(50) - 12, 0, running_ticks)
    standing = structs.replace(
        attack, tracks=decimetres(places).tobytes(), holder=b"\xff" * 50, shots_ms=()
    )
    corpus = Corpus.of_attacks([standing], HANDBALL)
    run = hits_at([12], [42])
    group = surveyed(corpus, seeded(corpus, 12, 42), run, np.zeros(50, bool))._replace(runs=run)
    assert len(carriers(group.fit.template)) == 1
    assert runners(group, corpus) == count


@pytest.mark.parametrize("seed", range(3))
def test_plays_that_are_jogged_and_fill_most_of_short_attacks_are_all_found(seed):
    attacks, plays = waypoint_attacks(seed=seed, plays=3, attacks=150)
    model = train(attacks, sport=HANDBALL)
    found = Counter(
        (label, plays[run.start_ms // 60_000])
        for run, label in zip(model.runs, model.offence.labels, strict=True)
    )
    assert sorted(play for _, play in found) == [0, 1, 2]
    assert found.total() > 0.95 * sum(play is not None for play in plays)
