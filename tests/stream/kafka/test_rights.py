"""Users with only the rights that docs/how-to/security.md lists, on a broker that enforces ACLs."""

import asyncio

import pytest
from kafka.admin import ACL, ACLOperation, ACLPermissionType, ResourcePattern, ResourceType

from backcourt_models.errors import TransportError
from backcourt_offline.training.archives import read_active_model, read_archive
from backcourt_stream.kafka.topics import KafkaSettings
from backcourt_stream.runtime.finished_matches import recording_of
from backcourt_stream.sources.replay import replay
from tests.broker import GUEST, PASSWORD
from tests.stream.kafka.installation import Installation, recording
from tests.stream.matchday import read_topic
from tests.stream.processes import eventually


@pytest.fixture
def club(broker):
    club = Installation(broker.address)
    login = {"ca": broker.certificate, "username": GUEST, "password": PASSWORD}
    club.guest = KafkaSettings(club.topics.settings.prefix, **login)
    club.url = f"kafka://{broker.secure_address}"
    return club


def allow(club, operations, *topics):
    acls = [
        ACL(
            f"User:{GUEST}",
            "*",
            ACLOperation[operation],
            ACLPermissionType.ALLOW,
            ResourcePattern(ResourceType.TOPIC, topic),
        )
        for operation in operations
        for topic in topics
    ]
    with club.admin() as admin:
        assert not admin.create_acls(acls)["failed"]
        # The controller has answered, and the broker hears of them a moment later.
        for acl in acls:
            eventually(lambda acl=acl: admin.describe_acls(acl)[0])


def test_a_sender_needs_only_write_and_describe_on_the_input(club):
    records = list(recording("a").records())

    def send():
        asyncio.run(replay(records, club.url, speed=0, kafka=club.guest))

    with pytest.raises(TransportError, match=rf"{club.topics.input}\. Create it, and allow"):
        send()
    allow(club, ["DESCRIBE"], club.topics.input)
    with pytest.raises(TransportError, match="Authorization"):
        send()
    allow(club, ["WRITE"], club.topics.input)
    send()
    stored = (each.value for each in read_topic(club.kafka, club.guest.prefix, "input"))
    assert len(recording_of(stored).frames) == len(recording("a").frames)


def test_training_needs_only_read_on_the_archive_and_the_models(club):
    club.topics.create()
    allow(club, ["READ"], club.topics.moves, club.topics.models)
    assert read_archive(club.url, kafka=club.guest) == []
    assert read_active_model(club.url, kafka=club.guest) is None
