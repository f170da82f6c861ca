"""A worker that cannot use its checkpoint goes on from the input, as if it could."""

import json
from contextlib import closing

import msgspec
import pytest
from kafka import KafkaConsumer, KafkaProducer, TopicPartition
from kafka.structs import OffsetAndMetadata

from backcourt_models.tactics.model_file import save_model
from backcourt_offline.analysis import analyze
from backcourt_stream.analyzer import state
from backcourt_stream.library.library import Library
from tests.needs import TIMEOUT
from tests.stream.kafka.installation import MODEL, Installation, halves, recording
from tests.stream.matchday import Follower, plain, read_topic
from tests.stream.processes import eventually


def expired(club, note, _):
    with club.admin() as admin:
        admin.delete_records({TopicPartition(club.topics.checkpoints, 0): -1})
    return note


def past_the_end(_, note, __):
    """As when the topic has been deleted and made again."""
    return note | {"pieces": [[0, 10**6]]}


def overwritten(club, note, _):
    return note | {"pieces": [[0, 0]]}


def of_another_analyzer(_, note, monkeypatch):
    monkeypatch.setattr(state, "VERSION", b"backcourt-checkpoint 99\n")
    return note


def stored_as_by_version_1(club, data):
    with closing(KafkaProducer(bootstrap_servers=club.kafka, max_request_size=2**21)) as producer:
        pieces = (data[i : i + 900_000] for i in range(0, len(data), 900_000))
        sent = [producer.send(club.topics.checkpoints, piece, partition=0) for piece in pieces]
        return [[0, each.get(TIMEOUT).offset] for each in sent]


def unreadable_of_version_1(club, *_):
    return stored_as_by_version_1(club, b"\xc1 no MessagePack")


def whole_of_version_1(club, note, _):
    stored = read_topic(club.kafka, club.topics.settings.prefix, "checkpoints")
    data = b"".join(each.value for each in stored if [0, each.offset] in note["pieces"])
    checkpoint = msgspec.msgpack.decode(data)
    del checkpoint["sessions"]
    return stored_as_by_version_1(club, msgspec.msgpack.encode(checkpoint))


@pytest.mark.parametrize(
    "change",
    [
        expired,
        past_the_end,
        overwritten,
        of_another_analyzer,
        unreadable_of_version_1,
        whole_of_version_1,
    ],
)
def test_a_match_goes_on_whatever_became_of_its_checkpoint(kafka, tmp_path, monkeypatch, change):
    club, match, data = Installation(kafka), recording("a"), tmp_path / "data"
    first, second = halves(match)
    over, (start, *overlapping) = recording("over", 4), recording("overlapping", 4).records(100)
    sent = [*over.records(2000), start, *first[:3], *overlapping, *first[3:]]
    save_model(MODEL, file := tmp_path / "club.model")
    source = club.source("a")
    with (
        club.feed(data) as feed,
        Follower(feed) as client,
        closing(KafkaConsumer(bootstrap_servers=kafka, group_id=club.topics.group)) as group,
    ):
        with club.worker(file):
            club.send(sent)
            eventually(lambda: group.committed(source) == len(sent))
        note = json.loads(group.committed(source, metadata=True).metadata)
        assert note["origin"] == [len(list(over.records(2000))), MODEL.hash]
        changed = json.dumps(change(club, note, monkeypatch))
        with club.admin() as admin:
            commit = {source: OffsetAndMetadata(len(sent), changed, -1)}

            def was_changed():
                """The broker refuses until it has seen the worker leave the group."""
                admin.alter_group_offsets(club.topics.group, commit)
                return group.committed(source, metadata=True).metadata == changed

            eventually(was_changed)
        with club.worker():
            club.send(second)
            said = client.whole([match])["a"]
        eventually(lambda: len(Library(data).matches()) == 2)  # the two others show the same play
    kinds = [each["type"] for each in said]
    assert ("snapshot" in kinds) == (change is not whole_of_version_1)
    since_snapshot = said[kinds.index("snapshot") + 1 :] if "snapshot" in kinds else said
    assert since_snapshot == plain(analyze(match, MODEL))
    assert client.messages["overlapping"] == plain(analyze(recording("overlapping", 4), MODEL))
    assert len(Library(data).recording("a").frames) == len(match.frames)
