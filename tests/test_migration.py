"""What was stored in version 1 of the formats is opened, and means what it meant."""

import asyncio
import io
import tarfile

import msgspec
import numpy as np
import pytest

from backcourt_models.attack import AttackTracks
from backcourt_models.errors import InputError
from backcourt_models.messages import Play, Recognition
from backcourt_models.move_archive import PATTERN, decode_entry
from backcourt_models.move_codec import pack_move
from backcourt_models.sport import HANDBALL
from backcourt_models.tactics.catalogue import Tactic
from backcourt_models.tactics.model import SIDES
from backcourt_models.tactics.model_file import decode_model, encode_model
from backcourt_models.tactics.naming import rename
from backcourt_models.tactics.playbook import playbook
from backcourt_offline.analysis import analyze_to_end, cut_match, cuts_in, moves_among
from backcourt_offline.training import train
from backcourt_offline.training.archives import read_archive
from backcourt_stream.sources.replay import replay
from tests.stream.processes import receive, running
from tests.version_1 import content, match, said

THROWS_IN_BREAKS = 5
"""Version 1 took the throws of the match's warm-up and half-time for shots."""


def unpack(name, folder):
    with tarfile.open(fileobj=io.BytesIO(content(name))) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module", params=["default", "paper"])
def model(request):
    return decode_model(content(f"{request.param}.model"))


def test_a_model_keeps_its_names_and_its_hash(model):
    old = said()[model.method]
    tactics = tuple(msgspec.convert(old["tactics"], list[Tactic]))
    assert model.offence.tactics + model.defence.tactics == tactics
    assert "Kiel" in [entry.name for entry in playbook(model, "offence")]
    assert model.hash == decode_model(encode_model(model)).hash == old["hash"]
    assert rename(model, "O1", "Flensburg").hash != model.hash


@pytest.mark.parametrize("side", SIDES)
def test_a_model_names_the_same_shots_alike(model, side):
    old = {m["id"]: m["name"] for m in said()[model.method]["messages"] if m.get("side") == side}
    new = {m.id: m.name for m in analyze_to_end(match(), model)[0] if isinstance(m, Recognition)}
    assert any(old.values())
    assert len(old.keys() - new.keys()) == THROWS_IN_BREAKS
    share = np.mean([new[id] == old[id] for id in old.keys() & new.keys()])
    # This small model's defences shade into each other, so many shots lie at a tactic's edge.
    assert share >= (1 if model.method == "paper" else 0.95 if side == "offence" else 0.85)


def test_a_default_model_finds_plays_and_passes_its_names_on():
    model = decode_model(content("default.model"))
    assert "Kiel" in [m.name for m in analyze_to_end(match(), model)[0] if isinstance(m, Play)]
    retrained = train([*cuts_in(model), *cut_match(match())], sport=HANDBALL, previous=model)
    assert "Kiel" in [tactic.name for tactic in retrained.offence.tactics]
    assert retrained.hash != model.hash


def test_an_archived_move_gives_its_move_and_its_attack(tmp_path):
    archived, cuts = read_archive(unpack("moves.tar", tmp_path)), cut_match(match())
    moves = list(map(pack_move, moves_among(archived)))
    today = list(map(pack_move, moves_among(cuts)))
    in_breaks = [move.t_ms for move in moves if move not in today]
    assert len(in_breaks) <= THROWS_IN_BREAKS

    attacks, misses = [cut for cut in archived if isinstance(cut, AttackTracks)], []
    assert sorted(attack.shots_ms for attack in attacks) == [(move.t_ms,) for move in moves]
    assert np.median([attack.end_ms - attack.t_ms for attack in attacks]) > 10_000
    for old in (attack for attack in attacks if attack.shots_ms[0] not in in_breaks):
        new = next(
            a for a in cuts if isinstance(a, AttackTracks) and a.t_ms <= old.end_ms <= a.end_ms
        )
        t_ms = max(old.t_ms, old.end_ms - 9000)  # before the move, which is the last 5.5 s
        players = old.places[old.tick_at(t_ms), 1:7, None] - new.places[new.tick_at(t_ms), 1:8]
        misses += np.nan_to_num(np.linalg.norm(players, axis=2), nan=9).min(axis=1).tolist()
    assert np.median(misses) < 0.5
    steps = np.concatenate([np.diff(attack.places[:, 1:8], axis=0) for attack in attacks])
    assert np.mean(np.linalg.norm(steps, axis=2) > 3) < 0.002
    assert len(train(archived, sport=HANDBALL).attacks) > 0.8 * len(attacks)


def test_a_damaged_archived_move_is_refused(tmp_path):
    data = next((unpack("moves.tar", tmp_path) / "moves").glob(PATTERN)).read_bytes()
    for damaged in data[:-9], data.replace(b"handball", b"football"):
        with pytest.raises(InputError, match="old is damaged"):
            decode_entry(damaged, "old")


def test_serve_resumes_an_open_match_with_its_model(tmp_path):
    old, rest = said()["default"], list(match().records(block=5))[said()["records_sent"] :]
    (unpack("data.tar", tmp_path) / "models").mkdir()
    (tmp_path / "models" / f"{old['hash']}.model").write_bytes(content("default.model"))
    (file := tmp_path / "club.model").write_bytes(content("default.model"))
    for part in rest[:50], rest[50:]:  # the second start reads what the first has written
        with running("serve", "--data", tmp_path, "--model", file) as server:
            asyncio.run(replay(part, server.url, speed=0))
            assert not server.metric("records_skipped_total", cause="fault")
            with server.socket(f"/feed?match={match().start.match}") as client:
                messages = receive(client)["messages"]

    def of(kind, messages, *fields):
        own = (each for each in messages if each["type"] == kind)
        return {each["id"]: [each[field] for field in fields or sorted(each)] for each in own}

    # What version 1 had sent stays, and the rest is what today's analyzer says.
    killed_ms = rest[0].t_ms[0]
    today = analyze_to_end(match(), decode_model(content("default.model")))[0]
    expected = [each for each in old["messages"] if each["t_ms"] < killed_ms]
    sent = msgspec.json.decode(msgspec.json.encode(today))
    expected += [each for each in sent if each["t_ms"] >= killed_ms]
    shot = ["shot", *next(each for each in old["messages"] if each["type"] == "shot")]
    for kind, *fields in ["pass"], shot, ["possession", "ended"], ["recognition", "model"]:
        assert of(kind, messages, *fields) == of(kind, expected, *fields)
    assert of("play", messages) and of("attack", messages)
    assert len(moves_among(read_archive(tmp_path))) == len(moves_among(cut_match(match())))
