"""The live page in Chromium, against a running server."""

from collections import Counter
from dataclasses import replace
from functools import partial

import pytest
from anyio.from_thread import start_blocking_portal
from msgspec import structs
from playwright.sync_api import expect

from backcourt_models.messages import MatchState, Network, Shot
from backcourt_models.records import MatchStart, Team
from backcourt_models.sport import HANDBALL
from backcourt_offline.analysis import analyze
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_offline.training import train
from backcourt_stream.replay import replay
from backcourt_stream.serve import serving
from tests.moves import synthetic_moves

MARKUP = '<img src="icon.svg" id="planted"><b>=1+1</b>'


@pytest.fixture(scope="module")
def recording():
    return simulate_match(3, Settings(minutes=4)).recording


@pytest.fixture(scope="module")
def model():
    return train([replace(move, simulated=True) for move in synthetic_moves(40)], sport=HANDBALL)


@pytest.fixture
def portal():
    """An event loop for the server, since Playwright has this thread's."""
    with start_blocking_portal() as portal:
        yield portal


@pytest.fixture
def serve(portal):
    return lambda model, port=0: portal.wrap_async_context_manager(serving(model, port=port))


@pytest.fixture
def send(portal):
    return lambda server, records: portal.call(partial(replay, records, server.url, speed=0))


def standing(recording, kind):
    """The latest revision of each message of a kind that the match gives and does not retract."""
    messages = list(analyze(recording))
    retracted = {getattr(message, "of", None) for message in messages}
    latest = {message.id: message for message in messages if isinstance(message, kind)}
    return [message for message in latest.values() if message.id not in retracted]


def expect_whole_match(page, recording):
    home, away = (team.id for team in recording.start.teams)
    shots = sorted(standing(recording, Shot), key=lambda shot: -shot.t_ms)
    names = {player.id: player.name for player in recording.start.roster}
    [state] = standing(recording, MatchState)
    passes = Counter()
    for network in standing(recording, Network):
        passes[network.team] = sum(edge.passes for edge in network.edges)

    assert shots
    expect(page.locator("#phase")).to_have_text("Full time")
    expect(page.locator(".score")).to_have_text([str(state.score[team]) for team in (home, away)])
    expect(page.locator(".shooter")).to_have_text([names[shot.player] for shot in shots])
    expect(page.locator(".outcome")).to_have_text([(s.outcome or "shot").title() for s in shots])
    expect(page.locator(".side:not(.pending)")).to_have_count(2 * len(shots))
    tallies = [f"{passes[team]} passes" for team in (home, away)]
    expect(page.locator(".network .tally")).to_have_text(tallies)


def test_a_match_unfolds_and_nothing_is_asked_of_other_hosts(page, serve, send, recording, model):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.on("websocket", lambda socket: asked.append(socket.url.replace("ws", "http", 1)))
    records = list(recording.records(block=20))
    early = len(records) // 4

    with serve(model) as server:
        page.goto(server.url)
        expect(page.locator("#notice")).to_contain_text("Waiting for a match")
        expect(page.locator("#simulated")).to_be_hidden()

        send(server, records[:early])
        expect(page.locator("#simulated")).to_be_visible()
        expect(page.locator("#court .marker.home")).to_have_count(7)
        expect(page.locator("#court .marker.away")).to_have_count(7)
        expect(page.locator(".network .link")).not_to_have_count(0)
        links = page.locator(".network .link").count()
        player = page.locator("#court .marker").first
        place, clock = player.get_attribute("transform"), page.locator("#clock").inner_text()

        send(server, records[early : early + 10])
        expect(player).not_to_have_attribute("transform", place)
        expect(page.locator("#clock")).not_to_have_text(clock)

        send(server, records[early + 10 :])
        expect_whole_match(page, recording)
        assert page.locator(".network .link").count() > links
        expect(page.locator(".groups h3")).to_have_count(4)

        page.reload()  # now from the snapshot
        expect_whole_match(page, recording)

    assert f"{server.url}/feed" in asked
    assert [url for url in asked if not url.startswith(f"{server.url}/")] == []


def test_names_with_markup_stay_text(page, serve, send, recording):
    start = structs.replace(
        recording.start,
        teams=tuple(Team(team.id, MARKUP) for team in recording.start.teams),
        roster=tuple(structs.replace(p, name=MARKUP, number="<b>") for p in recording.start.roster),
    )
    with serve(None) as server:
        send(server, replace(recording, start=start).records())
        page.goto(server.url)
        for name in ("#home-name", "#away-name", ".shooter", ".network h2", ".marker title"):
            expect(page.locator(name).first).to_have_text(MARKUP)
        expect(page.locator(".groups .shirt").first).to_have_text("<b>")
        expect(page.locator("#planted, b")).to_have_count(0)


def test_noise_is_explained_in_words(page, serve, send, recording):
    with serve(None) as server:
        send(server, recording.records())
        page.goto(server.url)
        expect(page.locator(".offence.noise").first).to_contain_text("No model is loaded")
        expect(page.locator("#simulated")).to_be_hidden()


def test_a_lost_feed_is_shown_and_found_again(page, serve, send, recording):
    with serve(None) as server:
        page.goto(server.url)
        send(server, recording.records())
        expect(page.locator("#phase")).to_have_text("Full time")
    expect(page.locator("#notice")).to_contain_text("Feed lost")

    with serve(None, int(server.url.rpartition(":")[2])) as server:
        send(server, [MatchStart(match="next", sport="basketball")])
        expect(page.locator("#court .basketball")).to_be_visible()
        expect(page.locator("#notice:visible", has_text="Feed lost")).to_have_count(0)
        expect(page.locator(".attack")).to_have_count(0)


@pytest.mark.parametrize(("width", "height"), [(1920, 1080), (820, 1180), (360, 740)])
def test_nothing_runs_off_the_screen(page, serve, send, recording, model, width, height):
    page.set_viewport_size({"width": width, "height": height})
    with serve(model) as server:
        send(server, recording.records())
        page.goto(server.url)
        expect(page.locator("#phase")).to_have_text("Full time")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
