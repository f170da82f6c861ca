"""The pages' endpoints, on a running server."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import numpy as np
import pytest
import segno
from websockets.sync.client import connect

from backcourt_models.move_archive import ArchiveEntry
from backcourt_models.move_codec import pack_move
from backcourt_models.records import MatchEnd
from backcourt_models.sketch import move_of, sketch_of
from backcourt_models.tactics.model_file import load_model, save_model
from backcourt_stream.api.access import SCOPES, Access
from backcourt_stream.library.folder import open_store
from tests.archive import write_archive
from tests.needs import TIMEOUT
from tests.stream.api.club import (
    TOKENS,
    attacks,
    club_model,
    match,
    paper_model,
    plays,
    records,
    serve,
    training_moves,
)
from tests.stream.processes import receive, until_ended

NEEDS = [
    ("scopes", None, "broadcast"),
    ("matches", None, "broadcast"),
    ("air", None, "broadcast"),
    ("vmix", None, "broadcast"),
    ("rundown", None, "broadcast"),
    ("takes", {}, "broadcast"),
    ("invitation", None, "bench"),
    ("playbook", None, "bench"),
    ("playbook/O1/members", None, "bench"),
    ("move", None, "bench"),
    ("similar", None, "bench"),
    ("playbook/O1", {}, "write"),
]


@pytest.fixture(scope="module")
def guarded():
    with serve(club_model(), access=TOKENS) as club:
        club.send(records())
        yield club


@pytest.fixture
def club():
    with serve(club_model()) as club:
        yield club


def entries(book):
    return {tuple(entry["ids"]): entry for entry in book["offence"]["tactics"]}


@pytest.mark.parametrize(("path", "body", "scope"), NEEDS)
def test_each_endpoint_needs_its_scope_and_our_origin(guarded, path, body, scope):
    tokens = [None, "wrong", *(getattr(TOKENS, each) for each in SCOPES)]
    refused = [guarded.ask(path, body, token=token)[0] == 403 for token in tokens]
    assert refused == [rank < 2 + SCOPES.index(scope) for rank in range(5)]
    foreign = {"Origin": "http://elsewhere.example"}
    assert guarded.ask(path, body, token=TOKENS.write, headers=foreign)[0] == 403


@pytest.mark.parametrize("path", ["air", "vmix", "rundown"])
@pytest.mark.parametrize("graphic", ["tactic", "counts"])
def test_broadcast_gets_public_names_whatever_the_token(guarded, path, graphic):
    said = json.dumps(guarded.ask(path, token=TOKENS.write, graphic=graphic, hold=3600))
    assert "Public O" in said
    assert "Secret" not in said


def test_a_broadcast_token_never_gets_the_clubs_name_for_a_play():
    def names(messages):
        return {each["name"] for each in messages if each["type"] == "play"}

    with serve(club_model(), access=TOKENS) as club:

        def feed(token, more=""):
            url = f"{club.url.replace('http', 'ws')}/feed?token={quote(token)}{more}"
            return connect(url, proxy=None, max_size=None, max_queue=None, open_timeout=TIMEOUT)

        with feed(TOKENS.broadcast, "&after=") as client:
            opening = receive(client)
            club.send(records())
            club.ask(f"playbook/{plays()[0].tactic}", {"name": "Secret too"}, token=TOKENS.write)
            club.send([MatchEnd(match=match().start.match, t_ms=int(match().frames.t_ms[-1]))])
            live = until_ended(client)
        with feed(TOKENS.broadcast, f"&after={quote(opening['position'])}") as client:
            resumed = until_ended(client)
        with feed(TOKENS.broadcast) as client, feed(TOKENS.bench) as bench:
            snapshot, private = receive(client)["messages"], receive(bench)["messages"]
    assert "Secret too" in names(private)
    for messages in (live, resumed, snapshot):
        assert names(messages) >= {play.public_name for play in plays()}
        assert "Secret" not in json.dumps(messages)


def test_shots_are_found_that_are_like_a_run_without_a_shot(guarded):
    _, clips = guarded.ask("playbook/O1/members", token=TOKENS.bench)
    assert all(clip["is_run"] for clip in clips)
    run = next(run for run in club_model().runs if run.shot is None)
    _, found = guarded.ask("similar", token=TOKENS.bench, match=run.match, t_ms=run.t_ms)
    assert len(found) == 12
    assert not any(clip["is_run"] for clip in found)


def test_vmix_gets_flat_rows_with_the_same_columns_during_the_delay(guarded):
    _, [live] = guarded.ask("vmix", token=TOKENS.broadcast, hold=3600, floor=0)
    _, [delayed] = guarded.ask("vmix", token=TOKENS.broadcast, delay=600)
    assert live["tactic"] == [seen.public_name for _, seen in attacks() if seen.tactic][-1]
    assert {type(value) for value in live.values()} == {str}
    assert delayed == dict.fromkeys(live, "") | {"on_air": "0"}


@pytest.mark.parametrize("setting", ["delay=-1", "delay=nan", "delay=2,5", "floor=70", "mode=x"])
def test_a_bad_setting_is_named(guarded, setting):
    name, value = setting.split("=")
    status, reason = guarded.ask("air", token=TOKENS.broadcast, **{name: value})
    assert (status, name in reason) == (400, True)


def test_an_invitation_holds_the_token_asked_for_and_never_a_stronger_one(guarded):
    _, invitation = guarded.ask("invitation", token=TOKENS.write, address="10.0.0.2:80", match="&")
    assert invitation["url"] == "http://10.0.0.2:80/?match=%26#token=for%20the%20bench"
    expected = segno.make_qr(invitation["url"], error="m").matrix
    assert [bytes(map(int, row)) for row in invitation["qr"]] == list(expected)
    assert not invitation["reachable"]
    assert guarded.ask("invitation", token=TOKENS.bench, scope="write")[0] == 403
    assert guarded.ask("invitation", token=TOKENS.bench, address="a/b")[0] == 400
    with serve(None, access=Access(write="only")) as club:
        status, reason = club.ask("invitation", token="only")
    assert (status, "--bench-token" in reason) == (400, True)


def test_quick_edits_are_all_saved(tmp_path):
    save_model(club_model(), file := tmp_path / "club.model")
    ids = [tactic.id for tactic in club_model().offence.tactics]
    with serve(file) as club, ThreadPoolExecutor(len(ids)) as tablets:
        list(tablets.map(lambda id: club.ask(f"playbook/{id}", {"name": f"New {id}"}), ids))
    saved = load_model(file)
    assert [tactic.name for tactic in saved.offence.tactics] == [f"New {id}" for id in ids]


def test_merged_tactics_are_edited_as_one_until_they_are_split(club):
    before = entries(club.ask("playbook")[1])
    club.ask("playbook/O1", {"merge_into": "O2"})
    merged = entries(club.ask("playbook/O2", {"name": "Both"})[1])["O1", "O2"]
    assert (merged["name"], merged["public_name"]) == ("Both", "Public O2")
    assert merged["members"] == before["O1",]["members"] + before["O2",]["members"]
    split = entries(club.ask("playbook/O1", {"split": True})[1])
    assert [split[id,]["name"] for id in ("O1", "O2")] == ["Secret O1", "Both"]
    assert [split[id,]["public_name"] for id in ("O1", "O2")] == ["Public O1", "Public O2"]
    club.ask("playbook/O2", {"name": ""})
    club.ask("playbook/O1", {"merge_into": "O2"})  # under the second one's automatic name
    assert entries(club.ask("playbook/O1", {"split": True})[1]).keys() == before.keys()


@pytest.mark.parametrize(
    ("id", "body"),
    [
        ("O99", {"name": "x"}),
        ("O1", {"name": "x" * 81}),
        ("O1", {"name": "fine", "public_name": " "}),
        ("O1", {"merge_into": "D1"}),
        ("O1", {"name": "secret  o2"}),
        ("O1", {"nmae": "x"}),
        ("O1", b"\xff{"),
        ("O1", b" " * 20_000),
    ],
    ids=range(8),
)
def test_a_bad_edit_changes_nothing(guarded, id, body):
    assert guarded.ask(f"playbook/{id}", body, token=TOKENS.write)[0] == 400
    assert guarded.model().hash == club_model().hash


def test_a_sketch_stays_close_to_its_move():
    shot = attacks()[0][0]
    moves = training_moves()[:40]
    filled = [move_of(shot, sketch_of(move)) for move in moves]
    gaps = np.array([one.attack - move.attack for one, move in zip(filled, moves, strict=True)])
    assert np.array_equal(np.isnan(gaps), np.isnan([move.attack for move in moves]))
    assert np.nanquantile(np.linalg.norm(gaps, axis=-1), 0.99) < 0.5


def test_a_live_shot_finds_the_training_move_that_the_analyzer_found_closest(guarded):
    shot, seen = next(each for each in reversed(attacks()) if each[1].tactic)
    _, found = guarded.ask("similar", token=TOKENS.bench, match=shot.match, t_ms=shot.t_ms)
    distances = {(clip["match"], clip["t_ms"]): clip["distance"] for clip in found}
    nearest = seen.nearest[0]
    assert distances[nearest.match, nearest.t_ms] == pytest.approx(nearest.distance, abs=0.3)
    assert list(distances.values()) == sorted(distances.values())
    assert (shot.match, shot.t_ms) not in distances


@pytest.mark.parametrize("method", ["default", "paper"])
def test_the_search_reaches_the_archive(tmp_path, method):
    model = paper_model() if method == "paper" else club_model()
    known = next(move for move in model.moves if move.situation == "6v6")
    twin = next(m for m in training_moves() if (m.match, m.t_ms) == (known.match, known.t_ms))
    twin = type(twin)(**vars(twin) | {"match": "last season"})
    write_archive(tmp_path, [ArchiveEntry("handball", pack_move(twin))])
    with open_store(tmp_path) as store, store.transaction() as db:
        db.execute("INSERT INTO archive VALUES (1, 'move', 0, CAST('damaged' AS BLOB))")
    with serve(model, data=tmp_path) as club:
        _, [closest, *_] = club.ask("similar", match=known.match, t_ms=known.t_ms)
        assert club.ask("similar", match="unknown", t_ms=0)[0] == 400
    assert (closest["match"], closest["distance"]) == ("last season", pytest.approx(0, abs=0.02))
