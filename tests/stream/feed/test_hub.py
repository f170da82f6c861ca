import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from backcourt_models.messages import Frame, MatchState, Recognition, Retraction, Shot
from backcourt_stream.feed import history, hub, outbox
from backcourt_stream.runtime.envelope import UNANNOUNCED, Envelope
from backcourt_stream.runtime.metrics import FeedMetrics, new_registry


def make(kind, id, **fields):
    blank = dict.fromkeys(kind.__struct_fields__) | {"match": "m", "t_ms": 0, "revision": 0}
    return kind(**blank | fields | {"id": id})


@pytest.fixture
def feed():
    return hub.Hub(FeedMetrics(new_registry()))


def publish(feed, *messages, run="1", partition=0):
    for message in messages:
        envelope = Envelope.of(message, run)
        offset = feed.state.numbers.get(partition, -1) // 2 + 1
        feed.show(envelope) if envelope.is_frame else feed.publish(
            envelope, partition, offset, 1 + offset
        )


def drain(box):
    async def take_all():
        taken = []
        try:
            async with asyncio.timeout(0):
                while True:
                    taken.append(json.loads(await box.get()))
        except TimeoutError:
            return taken

    return asyncio.run(take_all())


def ids(messages):
    return [(message["id"], message["revision"]) for message in messages]


def snapshots(feed):
    with feed.subscription(None) as box:
        return {each["match"]: ids(each["messages"]) for each in drain(box)}


@pytest.mark.parametrize("match", [None, "m"])
def test_a_client_that_comes_before_its_match_gets_an_empty_snapshot(feed, match):
    with feed.subscription(match, after="") as box:
        (first,) = drain(box)
    assert (first["type"], first["match"], first["messages"]) == ("snapshot", match or "", [])
    publish(feed, make(Shot, "a"))
    with feed.subscription(match, after=first["position"]) as box:
        assert ids(drain(box)) == [("a", 0)]


def test_a_message_is_sent_once_and_the_snapshot_has_its_latest_revision(feed):
    first, other = make(Shot, "a"), make(Shot, "b")
    with feed.subscription(None) as box:
        publish(feed, first, other, replace(first, revision=1), first, other)
        assert ids(drain(box)[1:]) == [("a", 0), ("b", 0), ("a", 1)]
    assert snapshots(feed) == {"m": [("a", 1), ("b", 0)]}


def test_a_retracted_shot_takes_its_recognitions_and_redelivery_brings_none_back(feed):
    story = [make(Shot, "a"), make(Recognition, "r", shot="a"), make(Shot, "b")]
    with feed.subscription(None) as box:
        publish(feed, *story, make(Retraction, "x", of="a"), *story)
        assert ids(drain(box)[1:]) == [("a", 0), ("r", 0), ("b", 0), ("x", 0)]
    assert snapshots(feed) == {"m": [("b", 0)]}


def test_a_client_hears_only_its_match(feed):
    publish(feed, make(Shot, "a"), make(Shot, "b", match="other"))
    with feed.subscription("m") as box:
        publish(feed, make(Shot, "c", match="other"), make(Shot, "d"))
        assert ids(drain(box)) == [("m:snapshot", 0), ("d", 0)]


def test_a_new_run_starts_the_match_afresh_and_an_old_one_never_returns(feed):
    publish(feed, make(Shot, "a"), make(Shot, "b"), run="1")
    with feed.subscription(None) as box:
        publish(feed, make(Frame, "f"), run="1")
        publish(feed, make(Shot, "a"), run="2")
        publish(feed, make(Shot, "c"), run="1")
        publish(feed, make(Shot, "d"), run=UNANNOUNCED)
        _, reset, *rest = drain(box)
    assert (reset["messages"], ids(rest)) == ([], [("a", 0)])
    assert snapshots(feed) == {"m": [("a", 0)]}


def test_a_waiting_client_loses_only_stale_pictures(feed):
    with feed.subscription(None) as box:
        for t_ms in (1, 3, 2):
            publish(feed, make(Shot, f"s{t_ms}"), make(Frame, f"f{t_ms}", t_ms=t_ms))
        assert [message["id"] for message in drain(box)[1:]] == ["s1", "s3", "s2", "f3"]


def test_a_stalled_client_overflows_alone_and_is_never_sent_a_gap(feed, monkeypatch):
    monkeypatch.setattr(outbox, "MAX_BACKLOG", 1000)
    with feed.subscription(None) as stalled:
        for index in range(20):
            publish(feed, make(Shot, str(index)))
        assert stalled.overflowed.is_set()
        with feed.subscription(None) as fresh:
            publish(feed, make(Shot, "last"))
            assert ids(drain(fresh)) == [("m:snapshot", 0), ("last", 0)]
        assert drain(stalled) == []


def test_memory_is_bounded(feed, monkeypatch):
    monkeypatch.setattr(hub, "MAX_ENDED_MATCHES", 2)
    monkeypatch.setattr(history, "MAX_MESSAGES", 3)
    publish(feed, make(MatchState, "state"), *(make(Shot, id) for id in "abcd"))
    publish(feed, *(make(MatchState, id, match=id, phase="ended") for id in "xyz"))
    assert snapshots(feed) == {
        "m": [("state", 0), ("c", 0), ("d", 0)],
        "y": [("y", 0)],
        "z": [("z", 0)],
    }


def test_a_forgotten_match_does_not_come_back_when_a_worker_repeats_it(feed, monkeypatch):
    monkeypatch.setattr(hub, "MAX_ENDED_MATCHES", 1)
    ends = [make(MatchState, id, match=id, phase="ended") for id in "xy"]
    publish(feed, *ends, *ends[::-1])
    assert snapshots(feed) == {"y": [("y", 0)]}


@given(st.randoms(use_true_random=False))
def test_a_client_that_hops_between_replicas_gets_everything_once(rng):
    def story(match):
        shots = [make(Shot, f"{match}{n % 3}", match=match, revision=n // 3) for n in range(6)]
        return [*shots, make(MatchState, match, match=match, phase="ended")]

    # Each partition has a match that is played twice, and a stretch that a worker repeated.
    logs = [
        [Envelope.of(each, run) for run in "12" for each in story(match)[:4] + story(match)]
        for match in "ab"
    ]
    replicas = [(hub.Hub(FeedMetrics(new_registry())), [0, 0]) for _ in range(2)]

    def advance(replica, read, counts):
        for partition, count in enumerate(counts):
            for envelope in logs[partition][read[partition] :][:count]:
                replica.publish(envelope, partition, read[partition], 1)
                read[partition] += 1

    for replica, read in replicas:
        advance(replica, read, (11, 11))
    with replicas[0][0].subscription(None, after="") as box:
        position, heard = drain(box)[-1]["position"], []
    for last in [False] * 8 + [True]:
        replica, read = rng.choice(replicas)
        with replica.subscription(None, after=position) as box:
            advance(replica, read, [99 if last else rng.randrange(3) for _ in logs])
            heard += drain(box)[: None if last else rng.randrange(4)]
        position = heard[-1]["position"] if heard else position
    for match in "ab":
        expected = [(f"{match}:snapshot", 0), *((each.id, each.revision) for each in story(match))]
        assert ids(each for each in heard if each["match"] == match) == expected


@pytest.mark.parametrize("after", ["", "nonsense!", "other.0-1", "0.0-1"])
def test_a_position_that_cannot_be_served_gets_snapshots(feed, monkeypatch, after):
    monkeypatch.setattr(history, "MAX_JOURNAL", 1000)
    publish(feed, *(make(Shot, str(index)) for index in range(20)))
    with feed.subscription(None, after=after) as box:
        (snapshot,) = drain(box)
    assert (len(snapshot["messages"]), snapshot["position"]) == (20, "0.0-39")


@pytest.mark.parametrize("public_name", ["Crossing", None])
def test_broadcast_never_gets_the_clubs_name(feed, public_name):
    def names(box):
        messages = [inner for each in drain(box) for inner in each.get("messages", [each])]
        return [each["name"] for each in messages if "name" in each]

    with feed.subscription(None, public=True) as live, feed.subscription(None) as bench:
        publish(feed, make(Recognition, "r", shot="s", name="Secret", public_name=public_name))
        assert (names(live), names(bench)) == ([public_name], ["Secret"])
    for phase in ("play", "ended"):
        publish(feed, make(MatchState, phase, phase=phase))
        for after in (None, "0"):
            with feed.subscription(None, after=after, public=True) as late:
                assert names(late) == [public_name]
