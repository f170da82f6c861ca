import pytest

from backcourt_models.records import Lineup, MatchEnd, MatchStart
from backcourt_stream import router, wire
from backcourt_stream.analyzer import MatchAnalyzer
from backcourt_stream.metrics import RecordMetrics, new_registry


@pytest.fixture
def registry():
    return new_registry()


@pytest.fixture
def route(registry):
    matches = router.Router(None, RecordMetrics(registry))
    return lambda record, place="1", **key: matches.route(wire.encode(record), place, **key)


def lineup(match):
    return Lineup(match=match, t_ms=0, positions={})


def runs(routed):
    assert routed.refusal is None
    return {post.run for post in routed.posts}


def test_only_a_start_after_the_end_begins_a_new_run(route):
    assert runs(route(MatchStart(match="m"), "1")) == {"1"}
    assert runs(route(MatchStart(match="m"), "2")) <= {"1"}
    assert runs(route(MatchEnd(match="m"), "3")) == {"1"}
    assert "is over" in route(lineup("m"), "4").refusal
    assert runs(route(MatchEnd(match="m"), "5")) == set()
    assert runs(route(MatchStart(match="m"), "6")) == {"6"}


def test_a_match_without_a_start_gets_the_default_one(route):
    assert route(lineup("m")).posts[0].message.sport == "handball"


def test_a_refused_start_does_not_become_the_default_one(route):
    assert "curling" in route(MatchStart(match="m", sport="curling")).refusal
    assert route(lineup("m")).refusal
    assert runs(route(MatchStart(match="m"), "3")) == {"3"}


def test_a_record_under_another_key_is_refused(route):
    assert "key" in route(MatchStart(match="m"), key=b"").refusal
    assert runs(route(MatchStart(match="m"), key=b"m")) == {"1"}


def test_open_matches_are_limited(route, monkeypatch):
    monkeypatch.setattr(router, "MAX_OPEN_MATCHES", 1)
    route(MatchStart(match="a"))
    assert "open already" in route(MatchStart(match="b")).refusal
    route(MatchEnd(match="a"))
    assert runs(route(MatchStart(match="b"))) == {"1"}


def test_a_fault_in_one_match_is_counted_and_stops_no_other(route, registry, monkeypatch):
    push = MatchAnalyzer.push
    monkeypatch.setattr(
        MatchAnalyzer, "push", lambda self, r: 1 / 0 if r.match == "bad" else push(self, r)
    )
    route(MatchStart(match="good"))
    assert "ZeroDivisionError" in route(MatchStart(match="bad")).refusal
    assert route(MatchEnd(match="good")).posts[-1].message.phase == "ended"
    assert registry.get_sample_value("backcourt_records_skipped_total", {"cause": "fault"}) == 1
