"""Three replicated brokers, of which one is killed."""

import time

import pytest

from backcourt_offline.analysis import analyze
from backcourt_stream.kafka import connection
from backcourt_stream.kafka.topics import Topics
from backcourt_stream.library.library import Library
from tests.broker import BrokerError, ReplicatedCluster
from tests.needs import unavailable
from tests.stream.kafka.installation import Installation, halves, recording
from tests.stream.matchday import Follower, plain
from tests.stream.processes import eventually

REQUEST_TIMEOUT_S = 3


@pytest.fixture
def cluster(tmp_path):
    try:
        nodes = ReplicatedCluster(tmp_path)
    except BrokerError as error:
        unavailable(str(error))
    with nodes:
        yield nodes


def test_worker_and_feed_go_on_at_another_broker_or_wait_for_theirs(cluster, tmp_path, monkeypatch):
    """They are told only of the broker that dies, and it alone has the dead letters."""
    monkeypatch.setattr(connection, "REQUEST_TIMEOUT_MS", 1000 * REQUEST_TIMEOUT_S)
    club, match, doomed = Installation(cluster.address, 3), recording("a"), cluster.nodes[0]
    (first, second), topics, data = halves(match), club.topics, tmp_path / "data"
    with club.admin() as admin:
        admin.create_topics({topics.dead_letters: {"assignments": {0: [0]}}})
    club.topics = Topics.at(doomed.address, topics.settings)
    with club.worker() as worker, club.feed(data) as feed, Follower(feed) as client:
        club.send(first)
        eventually(lambda: client.pictured)
        doomed.stop()
        club.topics = topics
        club.send(second)
        assert client.whole([match]) == {"a": plain(analyze(match))}
        eventually(Library(data).matches)

        club.send(second[-2:-1])  # after the end, it is a dead letter
        eventually(lambda: worker.metric("dead_letters_total"))
        waiting_since = time.monotonic()
        with club.feed() as started_meanwhile:
            assert started_meanwhile.metric("messages_total", type="shot")
        eventually(lambda: time.monotonic() - waiting_since > 2 * REQUEST_TIMEOUT_S)
        saved = worker.metric("checkpoints_total")
        doomed.start()
        eventually(lambda: worker.metric("checkpoints_total") > saved)
