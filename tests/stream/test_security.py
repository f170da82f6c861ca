"""Tokens on a real server, and TLS with SASL on the real broker. All of it stays on loopback."""

import asyncio
import json
from urllib.error import HTTPError
from urllib.request import Request

import pytest
from websockets.exceptions import InvalidStatus

from backcourt_models.errors import InputError, TransportError
from backcourt_models.sport import HANDBALL
from backcourt_models.tactics import naming
from backcourt_models.tactics.model_file import save_model
from backcourt_offline.analysis import analyze
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_offline.training import train
from backcourt_stream.api.access import Access
from backcourt_stream.kafka import topics
from backcourt_stream.sources.replay import replay
from tests.broker import PASSWORD, USER
from tests.moves import synthetic_moves
from tests.needs import TIMEOUT
from tests.stream.matchday import plain, unique
from tests.stream.processes import fetch, news, receive, running, until_ended

SECRET = "Kreisel 7"


@pytest.fixture(scope="module")
def match():
    return simulate_match(3, Settings(minutes=3)).recording


@pytest.fixture(scope="module")
def model():
    model = train(synthetic_moves(60), sport=HANDBALL)
    return naming.rename(model, model.offence.tactics[0].id, SECRET)


@pytest.fixture(scope="module")
def server(model, tmp_path_factory):
    file = tmp_path_factory.mktemp("model") / "club.model"
    save_model(model, file)
    tokens = [f"--{scope}-token={scope}" for scope in ("bench", "write", "broadcast")]
    with running("serve", "--model", file, *tokens) as server:
        yield server


def status(url, token, body=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    try:
        with fetch(Request(url, body, headers), timeout=TIMEOUT) as response:
            return response.status
    except HTTPError as error:
        return error.code


def opens(server, path, **options):
    try:
        with server.socket(path, **options):
            return True
    except InvalidStatus:
        return False


@pytest.mark.parametrize(
    ("token", "reads", "writes"),
    [("", 0, 0), ("w%C3%B6rd", 0, 0), ("broadcast", 1, 0), ("bench", 1, 0), ("write", 1, 1)],
)
def test_each_token_opens_only_its_scope(server, token, reads, writes):
    assert opens(server, f"/feed?token={token}") == reads
    assert opens(server, f"/ingest?token={token}") == writes
    assert not opens(server, f"/feed?token={token}", origin="http://127.0.0.1:1")
    assert status(f"{server.url}/metrics", token) == (200 if reads else 403)
    assert status(f"{server.url}/corrections", token, b"{}") == (400 if writes else 403)
    assert status(f"{server.url}/healthz", token) == 200


def test_broadcast_gets_the_public_name_where_the_bench_gets_the_clubs(server, match, model):
    *records, end = match.records()
    with pytest.raises(TransportError, match="403"):
        asyncio.run(replay(records, server.url, speed=0, token="bench"))
    with server.socket("/feed?token=bench") as bench, server.socket("/feed?token=broadcast") as tv:
        asyncio.run(replay(records, server.url, speed=0, token="write"))
        shot, tactic = (
            next(m for m in plain(analyze(match)) if m["type"] == "shot"),
            model.offence.tactics[0],
        )
        correction = {"type": "correction", "match": shot["match"], "shot": shot["id"]}
        body = json.dumps(correction | {"side": "offence", "tactic": tactic.id}).encode()
        assert status(f"{server.url}/corrections", "write", body) == 202
        asyncio.run(replay([end], server.url, speed=0, token="write"))
        assert SECRET in json.dumps(until_ended(bench))
        aired = until_ended(tv)
    with server.socket("/feed?token=broadcast") as late:
        for messages in (aired, receive(late)["messages"]):
            assert SECRET not in json.dumps(messages)
            assert tactic.public_name in [each.get("name") for each in messages]


@pytest.mark.parametrize(
    "settings",
    [
        {"host": "0.0.0.0"},
        {"host": ""},
        {"host": "0.0.0.0", "bench": "short"},
        {"bench": "same", "broadcast": "same"},
    ],
)
def test_unsafe_settings_are_refused_before_anything_listens(settings):
    with pytest.raises(InputError, match="token"):
        Access(**settings)


def test_a_match_goes_through_kafka_over_tls_and_sasl(broker, match, monkeypatch):
    prefix, address = unique(), broker.secure_address
    variables = {"CA": broker.certificate, "USERNAME": USER, "PASSWORD": PASSWORD}
    for name, value in variables.items():
        monkeypatch.setenv(f"BACKCOURT_KAFKA_{name}", str(value))
    options = "--kafka", address, "--topic-prefix", prefix
    settings = topics.KafkaSettings(prefix, ca=broker.certificate, username=USER, password=PASSWORD)
    asyncio.run(replay(match.records(), f"kafka://{address}", speed=0, kafka=settings))
    with (
        running("feed", *options) as feed,
        feed.socket("/feed") as client,
        running("worker", *options, "--kafka-mechanism", "SCRAM-SHA-512"),
    ):
        assert news(until_ended(client)) == plain(analyze(match))


@pytest.mark.parametrize("wrong", [{"password": "wrong"}, {"ca": None, "tls": True}])
def test_a_wrong_password_or_an_unknown_certificate_is_a_clear_error(broker, wrong, monkeypatch):
    monkeypatch.setattr(topics, "CONNECT_TIMEOUT_MS", 2000)
    right = {"ca": broker.certificate, "username": USER, "password": PASSWORD}
    with pytest.raises(TransportError, match=f"{broker.secure_address}.*SASL"):
        topics.Topics.at(broker.secure_address, topics.KafkaSettings(**right | wrong)).create()
