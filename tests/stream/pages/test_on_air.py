"""What must not change on air: through a restart, a visit to another page, or a late server."""

import time
from functools import partial
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from backcourt_models.messages import Forecast
from tests.browser import ON_AIR
from tests.stream.api.club import club_model, known_shot, match, records, serve, standing
from tests.stream.api.plays import records_until
from tests.stream.processes import eventually


@pytest.fixture(scope="module")
def club():
    """It has seen the match up to a call that stands, with a shot from a tactic before it."""
    with serve(club_model()) as club:
        club.send(records_until(match(), late_call().t_ms))
        yield club


def late_call():
    return [message for message in standing() if isinstance(message, Forecast)][-1]


def test_a_restart_neither_airs_a_lower_third_again_nor_takes_one_off(page, tmp_path, monkeypatch):
    shot, seen = known_shot()
    past = SimpleNamespace(time=lambda: time.time() - 500, monotonic=time.monotonic)
    with monkeypatch.context() as patch:
        patch.setattr("backcourt_stream.runtime.sequencer.time", past)
        with serve(club_model(), data=tmp_path) as club:
            club.send(records(until_ms=shot.t_ms + 2000))
            club.ask("takes", {"match": shot.match, "graphic": "tactic", "shot": shot.id})
    with serve(club_model(), data=tmp_path) as club:
        assert club.ask("rundown", floor=0)[1]["cues"][0]["age_s"] >= 500
        page.goto(f"{club.url}/overlay/?floor=0&hold=400")
        expect(page.locator("body")).to_have_attribute("data-state", "ready")
        expect(page.locator(".third")).to_have_count(0)
        page.goto(f"{club.url}/overlay/?floor=0&mode=manual&delay=400")
        expect(page.locator(f"{ON_AIR} .third h1")).to_have_text(seen.public_name)


def test_the_operators_settings_are_kept_and_each_address_can_be_copied(page, club):
    page.context.grant_permissions(["clipboard-read"])
    page.goto(f"{club.url}/operator/")
    expect(page.get_by_role("button", name="Copy")).to_have_count(8)
    page.get_by_label("Delay").fill("8")
    page.get_by_label("Confidence floor").fill("0.4")
    page.get_by_role("link", name="Playbook").click()
    page.get_by_role("link", name="On air").click()
    expect(page.get_by_label("Delay")).to_have_value("8")
    expect(page.get_by_role("button", name="Copy")).to_have_count(8)
    copied = set()
    for button in page.get_by_role("button", name="Copy").all():
        button.click()
        url = urlsplit(page.evaluate("navigator.clipboard.readText()"))
        settings = parse_qs(url.query)
        assert (settings["delay"], settings["floor"]) == (["8"], ["0.4"])
        copied.add((url.path, *settings["graphic"]))
    graphics = "tactic", "network", "counts", "forecast"
    assert copied == {(path, each) for path in ("/overlay/", "/api/vmix") for each in graphics}


def test_the_programme_shows_all_that_airs_and_no_graphic_covers_another(page, club):
    def aired(graphic):
        frame = page.locator(f"#programme iframe[src*='graphic={graphic}']").content_frame
        return frame.locator(f"{ON_AIR} > *")

    def is_below_the_call(graphic):
        edges = "all => all.map((each) => each.getBoundingClientRect().toJSON())"
        calls, others = (aired(each).evaluate_all(edges) for each in ("forecast", graphic))
        return calls and others and calls[0]["bottom"] < min(each["top"] for each in others)

    page.goto(f"{club.url}/operator/?floor=0&mode=auto")
    expect(aired("counts")).to_have_count(2)
    expect(aired("network")).to_have_count(2)

    page.get_by_label("Goes on air").select_option("manual")
    lines = {"forecast": "Forecast", "network": "Pass network", "counts": "Tactic counts"}
    for graphic in (*lines, "tactic"):
        page.locator("#cues").get_by_role("button", name=lines.get(graphic, "Public")).first.click()
        page.get_by_role("button", name="Take", exact=True).click()
        expect(aired(graphic)).not_to_have_count(0)
        for other in {"network", "counts", "tactic"} - {graphic}:
            expect(aired(other)).to_have_count(0)
        if graphic != "forecast":
            eventually(partial(is_below_the_call, graphic))


def test_casparcg_shows_a_page_that_it_plays_without_a_call(page, club):
    page.add_init_script("window.caspar = {}")
    page.goto(f"{club.url}/overlay/?graphic=network")
    expect(page.locator(".board")).to_have_count(2)


def test_an_overlays_file_waits_for_a_server_that_is_down_and_keeps_the_calls(page, club, tmp_path):
    page.goto(f"{club.url}/operator/?mode=auto")
    with page.expect_download() as download:
        page.get_by_role("button", name="File: Pass network").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)

    page.add_init_script("if (top === window) window.caspar = {}")
    page.route("**/overlay/?*", lambda route: route.abort("connectionrefused"))
    with page.expect_event("requestfailed"):
        page.goto(file.as_uri())
    page.evaluate("""update('{"team": "away"}'); play()""")
    expect(page.locator("iframe")).to_be_hidden()
    page.unroute("**/overlay/?*")
    boards = page.frame_locator("iframe").locator(".board h2")
    expect(boards).to_have_text([match().start.teams[1].name])
    expect(page.locator("iframe")).to_be_visible()
    page.evaluate("stop()")
    expect(boards).to_have_count(0)
