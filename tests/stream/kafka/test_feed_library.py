"""A feed's library has what that of a `serve` has, whenever and however often the feed starts."""

import json
import shutil
import sqlite3
from itertools import chain, zip_longest

import numpy as np
import pytest
from kafka import TopicPartition

from backcourt_models.messages import Shot
from backcourt_models.tactics.model_file import save_model
from backcourt_offline.analysis import analyze_to_log
from backcourt_stream.feed import hub
from backcourt_stream.kafka import feed_library
from backcourt_stream.library.folder import open_store
from backcourt_stream.library.library import Library
from backcourt_stream.runtime import control_records
from tests.needs import TIMEOUT
from tests.stream.api.club import ask
from tests.stream.kafka.installation import MODEL, Installation, halves, recording
from tests.stream.library.servers import serve, sql
from tests.stream.processes import eventually, fetch, receive
from tests.stream.test_operations import complaint


def ids(data):
    return sorted(match.id for match in Library(data).matches())


def shots(data, match):
    return [each for each in Library(data).log(match).messages() if isinstance(each, Shot)]


def correct(feed, shot, **change):
    record = {"type": "correction", "match": shot.match, "shot": shot.id} | change
    fetch(f"{feed.url}/corrections", json.dumps(record).encode(), TIMEOUT).close()


def snapshot(feed, match):
    with feed.socket(f"/feed?match={match}") as client:
        return receive(client)["messages"]


def side_by_side():
    both = zip_longest(recording("a").records(100), recording("b", 4).records(100))
    return [record for record in chain(*both) if record is not None]


@pytest.fixture(scope="module")
def played(kafka, tmp_path_factory):
    """Topics in which two matches have ended, and the folder of a feed that has followed them."""
    club, folder = Installation(kafka), tmp_path_factory.mktemp("played")
    save_model(MODEL, folder / "club.model")
    with club.worker(folder / "club.model"), club.feed(data := folder / "data"):
        club.send(side_by_side())
        eventually(lambda: ids(data) == ["a", "b"])
    return club, data


def test_a_feed_keeps_what_serve_keeps(played, tmp_path):
    (club, data), served = played, tmp_path / "served"
    serve(served, side_by_side(), match="a", model=MODEL)
    assert Library(data).attacks(), "or nothing is compared"
    for match in "a", "b":
        kept, expected = Library(data), Library(served)
        assert kept.log(match).attacks() == expected.log(match).attacks()
        frames = [each.recording(match).frames.xy for each in (kept, expected)]
        assert np.array_equal(*frames, equal_nan=True)
    archive = "SELECT data FROM archive ORDER BY data"
    assert sql(data, archive) == sql(served, archive)
    with open_store(data) as store:
        assert store.model(Library(data).match("a").model).hash == MODEL.hash
    with club.feed(data) as feed:
        assert ask(feed.url, "library/attacks")[1]["total"] == len(expected.attacks())


def test_a_start_reads_no_ended_match_again(played, tmp_path):
    club = played[0]
    with club.feed(tmp_path / "new") as first:
        said = snapshot(first, "a")
        assert first.metric("messages_total", type="shot")
    with club.feed(tmp_path / "new") as second:
        assert snapshot(second, "a") == said
        assert second.metric("messages_total", type="shot") == 0
        eventually(lambda: ids(tmp_path / "new") == ["a", "b"])


def test_a_first_start_passes_over_what_the_feed_would_forget(played, tmp_path, monkeypatch):
    club, data = played
    with club.feed() as whole:
        said = {match: snapshot(whole, match) for match in "ab"}
    monkeypatch.setattr(hub, "MAX_ENDED_MATCHES", 1)
    with club.feed(tmp_path) as feed:
        (later,) = (match for match in "ab" if snapshot(feed, match))
        assert snapshot(feed, later) == said[later]
        passes = sum(message["type"] == "pass" for message in said[later])
        assert passes <= feed.metric("messages_total", type="pass") <= passes + 1
        eventually(lambda: ids(tmp_path) == ["a", "b"])
    assert [shots(tmp_path, match) for match in "ab"] == [shots(data, match) for match in "ab"]


def test_without_its_checkpoint_a_feed_keeps_nothing_twice_or_again(played, tmp_path):
    club, data = played[0], shutil.copytree(played[1], tmp_path / "data")
    Library(data).remove("a")
    sql(data, "UPDATE checkpoint SET data = x'00'")
    before = sql(data, "SELECT * FROM sessions"), sql(data, "SELECT * FROM kept_sessions")
    with club.feed(data) as feed:
        assert snapshot(feed, "b")
    assert (sql(data, "SELECT * FROM sessions"), sql(data, "SELECT * FROM kept_sessions")) == before


def test_a_full_disk_stops_only_the_library_and_only_until_a_restart(played, tmp_path, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    club, data = played[0], tmp_path / "data"
    with monkeypatch.context() as disk:
        disk.setattr(feed_library.FeedLibrary, "_note", full)
        with club.feed(data) as feed:
            assert snapshot(feed, "a")
            eventually(lambda: "data folder has failed" in complaint(feed))
    with club.feed(data):
        eventually(lambda: ids(data) == ["a", "b"])


def test_corrections_and_names_reach_every_feeds_library(kafka, tmp_path, monkeypatch):
    monkeypatch.setattr(hub, "MAX_ENDED_MATCHES", 1)
    club, data, other = Installation(kafka), tmp_path / "data", tmp_path / "other"
    save_model(MODEL, file := tmp_path / "club.model")
    *playing, end = recording("a").records(100)
    log = analyze_to_log(recording("a"), MODEL)[0]
    first, second, *rest = (each for each in log.messages() if isinstance(each, Shot))
    with club.worker(file), club.feed(data) as feed:
        club.send(playing)
        eventually(lambda: second.id in [each["id"] for each in snapshot(feed, "a")])
        correct(feed, first, action="remove")
        club.send([end, *recording("b", 4).records(100)])
        eventually(lambda: ids(data) == ["a", "b"])
        assert snapshot(feed, "a") == []  # it is now only in the library
        correct(feed, second, action="remove")
        eventually(lambda: shots(data, "a") == rest)
        ask(feed.url, "playbook/O1", {"name": "Kreisel"})
        names = "SELECT count(*) FROM tactic_names WHERE instr(data, CAST('Kreisel' AS BLOB))"
        eventually(lambda: sql(data, names) == [(1,)])
    with club.feed(other):
        eventually(lambda: ids(other) == ["a", "b"] and sql(other, names) == [(1,)])
    assert [shot.id for shot in shots(other, "a")] == [shot.id for shot in rest]


def test_a_late_start_and_a_long_silence_leave_one_whole_match(kafka, tmp_path, monkeypatch):
    club, match, data = Installation(kafka), recording("a"), tmp_path / "data"
    (start, early, *first), second = halves(match)
    with club.worker() as worker, club.feed(data):
        club.send([early, start, *first])
        eventually(lambda: worker.metric("records_total") == len(first) + 3)
        with monkeypatch.context() as silence:
            silence.setattr(control_records, "ABANDON_S", 0)
            eventually(lambda: ids(data))
        club.send(second)
        eventually(lambda: Library(data).match("a").end_ms == match.frames.t_ms[-1])
    assert ids(data) == ["a"]
    assert Library(data).log("a").attacks() == analyze_to_log(match, None)[0].attacks()


def test_a_match_whose_input_has_expired_is_named_and_not_kept_in_part(kafka, tmp_path, caplog):
    club, data = Installation(kafka), tmp_path / "data"
    with club.worker(), club.feed() as feed:
        club.send([*recording("a").records(100), *recording("b", 4).records(100)])
        eventually(lambda: "ended" in [each.get("phase") for each in snapshot(feed, "b")])
    with club.admin() as admin:
        admin.delete_records({TopicPartition(club.topics.input, 0): 10})
    with club.feed(data):
        eventually(lambda: ids(data) == ["b"])
    assert "match 'a' cannot be kept" in caplog.text


def test_a_play_that_is_taught_on_a_feed_reaches_the_workers(kafka, tmp_path):
    club, data = Installation(kafka), tmp_path / "data"
    with club.worker(), club.feed(data) as feed:
        club.send(recording("a").records(100))
        eventually(lambda: ids(data) == ["a"])
        attack = max(Library(data).attacks(), key=lambda each: each.end_ms - each.start_ms)
        stretch = {"match": "a", "start_ms": attack.end_ms - 9000, "end_ms": attack.end_ms - 2000}
        assert ask(feed.url, "library/examples", stretch | {"name": "Kiel"})[0] == 200
        club.send(recording("again").records(100))
        eventually(lambda: any(m.get("name") == "Kiel" for m in snapshot(feed, "again")))
