"""Events from a vendor's service, which is a loopback server that was built to its documents."""

import asyncio
import json
import logging
import time
from contextlib import asynccontextmanager
from functools import wraps

import pytest
from aiohttp import web

from backcourt_models.errors import InputError
from backcourt_offline.analysis import analyze
from backcourt_stream.runtime.lifetime import running
from backcourt_stream.sources.events import vendor_api as apis
from backcourt_stream.sources.events.vendor_api import vendor_api
from backcourt_stream.sources.files import read_events
from backcourt_stream.sources.ingest import polling
from backcourt_stream.sources.matches import read_matches
from tests.needs import TIMEOUT
from tests.stream.matchday import plain, renamed
from tests.stream.processes import news, until_ended
from tests.stream.sources.ingest.vendors import CLIENT, KEY, LIVE, SECRET, TIMELINE, Vendor


@pytest.fixture(autouse=True)
def keys(monkeypatch, caplog, tmp_path):
    """Sets the keys, and checks that none ends up in the log or in a file."""
    for name, key in zip(
        (apis.SPORTRADAR_KEY, apis.DATACORE_ID, apis.DATACORE_SECRET),
        (KEY, CLIENT, SECRET),
        strict=True,
    ):
        monkeypatch.setenv(name, key)
    monkeypatch.setattr(polling, "LONGEST_BACKOFF_S", 0)
    caplog.set_level(logging.DEBUG)
    yield
    assert not any("not-to-be-seen" in record.getMessage() for record in caplog.get_records("call"))
    assert not any(b"not-to-be-seen" in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())


def sync(test):
    """Let pytest run a coroutine."""

    @wraps(test)
    def run(**fixtures):
        asyncio.run(asyncio.wait_for(test(**fixtures), TIMEOUT))

    return run


@asynccontextmanager
async def polled(url, folder, every_s=0.01):
    """Gives the `Polling`, and a function that returns the events after a whole further poll."""
    polls = polling.Polling(vendor_api(url, every_s), folder / "events.json")

    async def events():
        for _ in range(2):
            await polls.tried(since_s=time.monotonic())
        log = read_events(polls.path)[None]
        return [(event.id, event.outcome, who.name) for event, who in log.standing()]

    async with running(polls.run()):
        yield polls, events


def shot(id, **fields):
    row = {"class": "sport", "eventType": "goal", "eventTime": "2025-08-30T14:02:52.714Z"}
    return row | {"eventId": id, "entityId": "H", "personId": "u1", "success": True} | fields


def datacore(vendor, count):
    person = {"class": "setup", "eventType": "person", "eventTime": "2025-08-30T14:00:00"}
    vendor.setup = [
        person | {"eventId": f"p{n}", "entityId": "H", "personId": f"u{n}", "options": options}
        for n in range(12)
        for options in [{"name": f"Player {n}", "bib": str(n)}]
    ]
    vendor.events = [shot(f"e{n}", personId=f"u{n}") for n in range(count)]
    return [(f"e{n}", "goal", f"Player {n}") for n in range(count)]


@sync
async def test_datacore_is_read_across_pages_corrections_and_tokens(tmp_path):
    async with Vendor().serving() as vendor, Vendor().serving() as other:
        vendor.page_rows, vendor.next_host = 5, other.url
        async with polled(vendor.url + LIVE, tmp_path) as (_, events):
            assert await events() == []
            expected = datacore(vendor, 12)
            assert await events() == expected
            assert len(vendor.tokens) == 1

            vendor.tokens.append("the first is revoked")
            saved = {"success": False, "options": {"failureReason": "SAVE"}}
            vendor.events[:3] = shot("e0", status="updated", **saved), shot("e1", status="deleted")
            assert await events() == [("e0", "saved", "Player 1"), *expected[3:]]
        assert other.requests == []


@sync
async def test_pages_are_all_read_when_the_rate_limit_refuses_some(tmp_path):
    async with Vendor().serving() as vendor:
        expected, vendor.page_rows, vendor.minute_s = datacore(vendor, 12), 6, 0.1
        assert vendor_api(vendor.url + LIVE).every_s >= 30
        async with polled(vendor.url + LIVE, tmp_path, every_s=0.01) as (polls, _):
            vendor.page_rows = 4  # three pages, asked for too quickly
            await polls.tried()
            assert len(read_events(polls.path)[None].events) == len(expected)


@pytest.mark.parametrize(
    "mishap",
    [
        lambda _: web.Response(status=503),
        lambda _: web.Response(status=429, headers={"Retry-After": "0"}),
        lambda _: web.Response(status=403),
        lambda _: web.Response(text="<html>Log in to the hall's network</html>"),
        lambda _: web.Response(text='{"timeline": [{"id": 1, "ty'),
        lambda _: web.json_response({"sport_event": {}}),
        lambda other: web.Response(status=302, headers={"Location": other + TIMELINE}),
    ],
    ids=["outage", "rate", "refusal", "portal", "cut off", "emptied", "redirect"],
)
@sync
async def test_a_failed_request_leaves_the_events_as_they_were(tmp_path, played, mishap):
    async with Vendor().serving() as vendor, Vendor().serving() as other:
        vendor.timeline = json.loads((played.folder / "events.json").read_text())
        async with polled(vendor.url + TIMELINE, tmp_path) as (polls, events):
            before = await events()
            vendor.mishaps += [mishap(other.url) for _ in range(5)]
            assert await events() == before != []
            assert polls.fault
            while polls.fault:
                assert await events() == before
        assert other.requests == []


@sync
async def test_a_key_in_the_address_goes_in_the_header_and_follows_an_own_redirect(
    tmp_path, monkeypatch
):
    monkeypatch.delenv(apis.SPORTRADAR_KEY)
    async with Vendor().serving() as vendor:
        vendor.timeline = {"sport_event": {}}  # as before the throw-off
        vendor.mishaps.append(web.Response(status=307, headers={"Location": TIMELINE}))
        async with polled(f"{vendor.url}{TIMELINE}?api_key={KEY}", tmp_path) as (polls, events):
            await polls.tried()
            assert not polls.fault
            assert await events() == []


@pytest.mark.parametrize(
    ("path", "name"), [(TIMELINE, apis.SPORTRADAR_KEY), (LIVE, apis.DATACORE_SECRET)]
)
@sync
async def test_a_wrong_key_stops_at_once_and_is_not_quoted(tmp_path, monkeypatch, path, name):
    monkeypatch.setenv(name, "wrong-not-to-be-seen")
    async with Vendor().serving() as vendor:
        with pytest.raises(InputError, match=name) as refusal:
            await polling.Polling(vendor_api(vendor.url + path), tmp_path / "events.json").run()
    assert "not-to-be-seen" not in str(refusal.value)


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        (f"http://vendor.invalid{TIMELINE}", "could be read"),
        (f"https://me:{KEY}@vendor.invalid{TIMELINE}", "no user or password"),
        (f"vendor.invalid{TIMELINE}?api_key={KEY}", "must begin with https"),
        (f"https://vendor.invalid{LIVE.removesuffix('/live')}", "playbyplay/live"),
    ],
)
def test_an_address_that_cannot_work_is_refused_without_a_request(address, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        vendor_api(address)
    assert KEY not in str(refusal.value)


@sync
async def test_a_match_with_a_polled_timeline_says_what_analyze_says(played, served, ingest):
    async with Vendor().serving() as vendor:
        vendor.timeline = json.loads((played.folder / "events.json").read_text())
        with served.socket(f"/feed?match={ingest.match}") as client:
            api = vendor_api(vendor.url + TIMELINE)
            assert await ingest(played.folder / "positions.csv", events_api=api) == "arrived"
            heard = news(until_ended(client))
    whole = read_matches(played.folder / "positions.csv", events=played.folder / "events.json")[0]
    assert heard == plain(analyze(renamed(whole, ingest.match)))


@sync
async def test_a_service_that_never_answers_costs_only_the_events_and_is_reported(
    played, served, ingest
):
    async with Vendor().serving() as vendor:
        vendor.mishaps += [web.Response(status=503) for _ in range(99)]
        with served.socket(f"/feed?match={ingest.match}") as client:
            api = vendor_api(vendor.url + TIMELINE, 60)
            with pytest.raises(InputError, match=r"may lack events.*503"):
                await ingest(played.folder / "positions.csv", events_api=api)
            assert any(message["type"] == "shot" for message in until_ended(client))
