"""The AsyncAPI document and the vendors' page, against real servers and a real broker."""

import json
import os
import re
import subprocess
import sys
import uuid
from contextlib import closing
from pathlib import Path

import msgspec
import pytest
import yaml
from jsonschema import Draft7Validator
from kafka import KafkaConsumer, KafkaProducer

from backcourt_models.messages import AttackSpan, Forecast, Play
from backcourt_offline import asyncapi
from backcourt_offline.analysis import analyze
from backcourt_stream.kafka.topics import DEFAULT_SETTINGS, Topics
from backcourt_stream.runtime import wire
from tests.needs import TIMEOUT
from tests.stream.api.club import club_model, match
from tests.stream.processes import receive, running, until_ended

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "how-to/vendors.md").read_text()
RECORDS, OVER_A_SOCKET, OVER_KAFKA = re.findall(r"```python\n(.*?)```", PAGE, re.S)


@pytest.fixture(scope="module")
def document():
    return json.loads(json.dumps(asyncapi.document()))


@pytest.fixture(scope="module")
def faults(document):
    """What is wrong with a payload, or with headers, as that message of that channel."""

    def check(channel, name, value, part="payload"):
        reference = document["channels"][channel]["messages"][name]["$ref"]
        schema = {"$ref": f"{reference}/{part}", "components": document["components"]}
        return [error.message for error in Draft7Validator(schema).iter_errors(value)]

    return check


def run_example(code, **variables):
    command, environment = [sys.executable, "-c", RECORDS + code], os.environ | variables
    return subprocess.check_output(command, env=environment, timeout=TIMEOUT)


def assert_the_goal(messages):
    latest = {message["type"]: message for message in messages}
    assert (latest["pass"]["from"], latest["pass"]["to"]) == ("7", "9")
    assert (latest["shot"]["player"], latest["shot"]["outcome"]) == ("9", "goal")
    assert latest["match_state"]["score"] == {"H": 1, "A": 0}


def test_the_file_is_current(document):
    written = yaml.safe_load((DOCS / "reference/asyncapi.yaml").read_text())
    assert written == document, "generate the file again, as its first line says"


def test_every_topic_is_a_channel_and_every_reference_leads_somewhere(document):
    topics = Topics((), DEFAULT_SETTINGS)
    names = {getattr(topics, k) for k, v in vars(Topics).items() if isinstance(v, property)}
    assert names - {topics.group} <= {each["address"] for each in document["channels"].values()}
    for path in re.findall(r'"\$ref": "#/(.*?)"', json.dumps(document)):
        place = document
        for step in path.split("/"):
            place = place[step]
    for schema in document["components"]["schemas"].values():
        Draft7Validator.check_schema(schema)


def test_a_matchs_records_and_messages_fit(faults):
    recording = match()
    records = {type(record): record for record in recording.records(block=2)}.values()
    for record in map(json.loads, map(wire.encode_json, records)):
        assert faults("input", record["type"], record) == []
    messages = analyze(recording, club_model())
    kinds = {(type(message), message.revision > 0): message for message in messages}
    assert {kind for kind, _ in kinds} >= {AttackSpan, Forecast, Play}
    for message in json.loads(msgspec.json.encode(list(kinds.values()))):
        assert faults("feed", message["type"], message) == []


@pytest.mark.parametrize(
    "record",
    [
        {"type": "start", "match": "m", "origin": "middle"},
        {"type": "start", "match": "m", "v": 2},
        {"type": "event", "match": "m", "id": "e", "kind": "shot"},
        {"type": "frames", "match": "m", "tracks": [["H", 7]], "frames": []},
        {"type": "frames", "match": "m", "tracks": [], "frames": [{"t_ms": 0, "xy": [[1, 2, 3]]}]},
    ],
)
def test_what_a_server_would_skip_does_not_fit(faults, record):
    assert faults("ingest", record["type"], record)


def test_the_example_over_a_websocket(faults):
    token = uuid.uuid4().hex
    with running("serve", "--write-token", token) as server:
        with server.socket(f"/feed?token={token}&after=") as client:
            to = server.url.replace("http", "ws")
            receipt = json.loads(run_example(OVER_A_SOCKET, BACKCOURT_TO=to, BACKCOURT_TOKEN=token))
            messages = until_ended(client)
        with server.socket(f"/feed?token={token}") as client:
            snapshot, frame = receive(client), receive(client)
        with server.socket(f"/ingest?token={token}&match=example") as sender:
            sender.send("sync")
            of_match = receive(sender)
    assert of_match["ended"]
    assert faults("ingest", "match_receipt", of_match) == []
    assert json.dumps(receipt) in PAGE
    assert faults("ingest", "receipt", receipt) == []
    assert_the_goal(messages)
    for message in (*messages, snapshot, frame):
        assert faults("feed", message["type"], message) == []


def test_the_example_over_kafka(faults, kafka):
    prefix = f"test-{uuid.uuid4().hex[:12]}"

    def read(topic):
        options = {"auto_offset_reset": "earliest", "consumer_timeout_ms": 1000 * TIMEOUT}
        with closing(
            KafkaConsumer(f"{prefix}.{topic}", bootstrap_servers=kafka, **options)
        ) as each:
            for record in each:
                yield record.value, {name: value.decode() for name, value in record.headers}

    with running("worker", "--kafka", kafka, "--topic-prefix", prefix):
        run_example(OVER_KAFKA, BACKCOURT_KAFKA=kafka, BACKCOURT_TOPIC_PREFIX=prefix)
        messages = []
        for value, headers in read("output"):
            messages.append(message := json.loads(value))
            assert faults("output", f"stored_{message['type']}", message) == []
            assert faults("output", f"stored_{message['type']}", headers, "headers") == []
            if message.get("phase") == "ended":
                break
        assert_the_goal(messages)

        with closing(KafkaProducer(bootstrap_servers=kafka)) as vendor:
            vendor.send(f"{prefix}.input", b"nonsense", b"m").get(TIMEOUT)
        _, headers = next(read("dead-letters"))
        assert faults("deadLetters", "dead_letter", headers, "headers") == []
