import msgspec
import pytest

from backcourt_models.records import Lineup, MatchEnd, MatchStart
from backcourt_offline.analysis import analyze
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_stream.analyzer import MatchAnalyzer
from backcourt_stream.runtime import router, wire
from backcourt_stream.runtime.metrics import RecordMetrics, new_registry


@pytest.fixture
def registry():
    return new_registry()


@pytest.fixture
def matches(registry):
    return router.Router(None, RecordMetrics(registry))


@pytest.fixture(scope="module")
def recording():
    return simulate_match(3, Settings(minutes=3)).recording


@pytest.fixture
def route(matches):
    return lambda record, place="1": matches.route(wire.encode(record), place)


def lineup(match):
    return Lineup(match=match, t_ms=0, positions={})


def runs(routed):
    assert routed.refusal is None
    return {envelope.run for envelope in routed.envelopes}


def test_only_a_start_after_the_end_begins_a_new_run(route):
    assert runs(route(MatchStart(match="m"), "1")) == {"1"}
    assert runs(route(MatchStart(match="m"), "2")) <= {"1"}
    assert runs(route(MatchEnd(match="m"), "3")) == {"1"}
    assert "is over" in route(lineup("m"), "4").refusal
    assert runs(route(MatchEnd(match="m"), "5")) == set()
    assert runs(route(MatchStart(match="m"), "6")) == {"6"}


def test_a_match_without_a_start_gets_the_default_one(route):
    assert route(lineup("m")).envelopes[0].message.sport == "handball"


def test_a_refused_start_does_not_become_the_default_one(route):
    assert "curling" in route(MatchStart(match="m", sport="curling")).refusal
    assert route(lineup("m")).refusal
    assert runs(route(MatchStart(match="m"), "3")) == {"3"}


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
    assert route(MatchEnd(match="good")).envelopes[-1].message.phase == "ended"
    assert registry.get_sample_value("backcourt_records_skipped_total", {"cause": "fault"}) == 1


def said(route, records, run):
    envelopes = [
        envelope
        for place, each in enumerate(records)
        for envelope in route(each, str(place)).envelopes
    ]
    return [envelope.message for envelope in envelopes if envelope.run == run]


def test_a_late_start_gives_what_an_early_one_does(route, recording):
    start, *rest = recording.records(block=100)
    assert said(route, [*rest[:15], start, *rest[15:]], "15") == list(analyze(recording))


def test_a_start_too_late_for_that_begins_afresh_only_for_other_axes(route, monkeypatch):
    monkeypatch.setattr(router, "MAX_EARLY_BYTES", 0)
    route(lineup("m"))
    assert runs(route(MatchStart(match="m"), "2")) <= {""}
    assert runs(route(MatchStart(match="m", origin="centre"), "3")) == {"3"}


def test_records_that_come_twice_change_nothing(route, recording):
    twice = [record for record in recording.records(block=100) for _ in range(2)]
    assert said(route, twice, "0") == list(analyze(recording))


def test_a_router_restored_before_every_record_says_the_same(recording):
    metrics, saved = RecordMetrics(new_registry()), None

    def route(record, place):
        nonlocal saved
        matches = router.Router(None, metrics)
        if saved:
            matches.restore(msgspec.msgpack.decode(saved, type=router.SavedRouter), {})
        routed = matches.route(wire.encode(record), place)
        saved = msgspec.msgpack.encode(matches.save())
        return routed

    start, first, *rest = recording.records(block=500)
    assert said(route, [first, start, *rest], "1") == list(analyze(recording))


def test_a_silent_match_is_released_and_may_come_back_as_it_began(matches, route):
    def overdue(hours):
        return matches.idle_timer.overdue(matches.progress(), 3600 * hours)

    route(MatchStart(match="m", sport="basketball"))
    assert overdue(0) == []
    saved = msgspec.msgpack.encode(matches.save())
    matches.restore(msgspec.msgpack.decode(saved, type=router.SavedRouter), {})
    assert overdue(1.9) == []
    (stale,) = overdue(2)
    route(lineup("m"))
    assert matches.abandon(stale.match, stale.records, "3") == []
    assert overdue(3) == []
    (due,) = overdue(5)
    assert matches.abandon(due.match, due.records, "4")[-1].message.phase == "ended"
    assert not matches
    (envelope,) = route(lineup("m"), "5").envelopes
    assert (envelope.run, envelope.message.sport) == ("5", "basketball")
