"""A call on the bench screen and on air, in Chromium, against a running server."""

from urllib.parse import quote

import numpy as np
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from backcourt_models.messages import Play
from backcourt_models.records import MatchEnd
from backcourt_offline.analysis import analyze
from tests.browser import ON_AIR
from tests.stream.api.club import TOKENS, club_model, match, serve
from tests.stream.api.plays import first_call, lost_ball, records_until


def after_the_call(recording, seconds):
    first = int(np.searchsorted(recording.frames.t_ms, first_call().t_ms, "right"))
    return [recording.frames[first : first + 20 * seconds]]


def test_the_bench_shows_a_call_until_the_ball_is_lost_and_then_counts_it(page):
    call = first_call()
    [finisher] = [player for player in match().start.roster if player.id == call.finisher]
    with serve(club_model()) as club:
        page.goto(club.url)
        club.send(records_until(lost_ball(), call.t_ms))
        for _ in ("as it comes", "from a snapshot"):
            expect(page.locator("#call h1")).to_have_text(call.name)
            expect(page.locator("#call b")).to_contain_text(finisher.name)
            expect(page.locator(".ghosts .marker")).to_have_count(len(call.runs))
            page.reload()
        spot = f"translate({call.x:.3f} {20 - call.y:.3f})"
        expect(page.locator(".ghosts .finisher")).to_have_attribute("transform", spot)

        club.send(after_the_call(lost_ball(), 10))
        expect(page.locator("#call")).to_be_hidden()
        expect(page.locator(".ghosts")).to_have_count(0)
        # Lost balls count once an attack is over, which shows that a defence is tracked.
        club.send([MatchEnd(match=call.match, t_ms=call.t_ms + 10_000)])
        page.goto(f"{club.url}/#timeout")
        rows = page.locator("tr", has=page.locator("[data-mark=lost]"))
        expect(rows.locator("th", has_text=call.name)).not_to_have_count(0)


def test_the_bench_stops_ghosting_a_call_when_its_play_has_come(page):
    call, sent = first_call(), analyze(match(), club_model())
    play = next(m for m in sent if isinstance(m, Play) and m.end_ms >= call.t_ms)
    frames = match().frames
    first, last = np.searchsorted(frames.t_ms, [call.t_ms, play.end_ms + 1000], "right")
    with serve(club_model()) as club:
        page.goto(club.url)
        club.send(records_until(match(), call.t_ms))
        expect(page.locator(".ghosts")).to_have_count(1)
        club.send([frames[first:last]])
        for _ in ("as it comes", "from a snapshot"):
            expect(page.locator(".attack").first.locator(".tactic")).to_have_text(call.name)
            expect(page.locator(".ghosts")).to_have_count(0)
            expect(page.locator("#call")).to_be_hidden()
            page.reload()


@pytest.mark.parametrize(("confidence", "shown"), [(0.475, 0), (0.5, 1)])
def test_the_bench_hides_a_call_that_is_less_likely_than_not(page, confidence, shown):
    offence = club_model().offence
    templates = tuple(replace(each, call_confidence=confidence) for each in offence.templates)
    with serve(replace(club_model(), offence=replace(offence, templates=templates))) as club:
        club.send(records_until(match(), first_call().t_ms))
        _, [row] = club.ask("vmix", graphic="forecast", floor=confidence)
        assert row["tactic"] == first_call().public_name
        page.goto(club.url)
        # The snapshot that brings the players brings the call.
        expect(page.locator("#court .marker").first).to_be_visible()
        expect(page.locator("#call:visible")).to_have_count(shown)
        expect(page.locator(".ghosts")).to_have_count(shown)


def test_a_call_is_on_air_under_its_public_name_until_its_play_ends(page):
    call = first_call()
    with serve(club_model(), access=TOKENS) as club:

        def on_air(**settings):
            _, [row] = club.ask("vmix", token=TOKENS.broadcast, graphic="forecast", **settings)
            return row["tactic"]

        page.goto(f"{club.url}/overlay/?graphic=forecast&floor=0&token={quote(TOKENS.broadcast)}")
        club.send(records_until(match(), call.t_ms))
        expect(page.locator(f"{ON_AIR} .call h1")).to_have_text(call.public_name)
        assert "Secret" not in page.content()
        assert "Secret" not in str(
            club.ask("air", token=TOKENS.broadcast, graphic="forecast", floor=0)
        )
        assert [on_air(floor=0), on_air(floor=1), on_air(floor=0, delay=500)] == [
            call.public_name,
            "",
            "",
        ]

        club.send(after_the_call(match(), 8))
        expect(page.locator(".graphic")).to_have_count(0)
        page.goto(f"{club.url}/#token={quote(TOKENS.bench)}")
        expect(page.locator(".tactic.recognised").first).to_have_text(call.name)
        expect(page.locator("#call")).to_be_hidden()
