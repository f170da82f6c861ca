"""The overlays and the operator's page in Chromium, against a running server."""

import time
from urllib.parse import quote

from playwright.sync_api import expect

from backcourt_models.records import Correction
from tests.browser import ON_AIR
from tests.stream.api.club import TOKENS, club_model, known_shot, match, records, serve

DELAY_S = 3


def test_the_delay_holds_across_a_reload_and_a_lost_server_clears_the_air(page):
    shot, seen = known_shot()
    page.set_viewport_size({"width": 1920, "height": 1080})
    with serve(club_model(), access=TOKENS) as club:
        settings = f"delay={DELAY_S}&hold=3600&floor=0&home=c8102e&away=c8102e"
        page.goto(f"{club.url}/overlay/?{settings}&token={quote(TOKENS.broadcast)}")
        played = list(records(until_ms=shot.t_ms + 2000))
        before = len(list(records(until_ms=shot.t_ms - 2000)))
        club.send(played[:before])
        sent = time.time()
        club.send(played[before:])
        page.reload()
        expect(page.locator(f"{ON_AIR} .third h1")).to_have_text(seen.public_name)
        assert time.time() - sent >= DELAY_S

        page.reload()
        expect(page.locator(f"{ON_AIR} .third .replay")).to_be_in_viewport(ratio=1)
        expect(page.locator(f"{ON_AIR} .third h2")).to_have_css(
            "background-color", "rgb(200, 16, 46)"
        )
        for whole in ("html", "body"):
            expect(page.locator(whole)).to_have_css("background-color", "rgba(0, 0, 0, 0)")
        assert "Secret" not in page.content()
    expect(page.locator(".graphic")).to_have_count(0)


def test_casparcg_plays_updates_steps_and_stops(page):
    home, away = (team.name for team in match().start.teams)
    boards = page.locator(f"{ON_AIR} .board h2")
    page.add_init_script("window.caspar = {}; onload = () => update('')")  # as CG ADD does
    with serve(club_model()) as club:
        club.send(records())
        page.goto(f"{club.url}/overlay/?graphic=network")
        expect(page.locator("body")).to_have_attribute("data-state", "ready")
        expect(boards).to_have_count(0)
        page.evaluate("play()")
        expect(boards).to_have_text([home, away])
        page.evaluate("next()")
        expect(boards).to_have_text([home])
        field = '<componentData id="team"><data id="text" value="away"/></componentData>'
        page.evaluate("(data) => update(data)", f"<templateData>{field}</templateData>")
        expect(boards).to_have_text([away])
        page.evaluate("(data) => update(data)", '{"graphic": "counts", "floor": 0}')
        page.reload()
        page.evaluate("play()")
        expect(page.locator(".counts h2")).to_have_text([away])
        page.evaluate("stop()")
        expect(page.locator(".graphic")).to_have_count(0)


def test_an_operator_previews_and_takes_and_a_correction_pulls_it(page):
    shot, seen = known_shot()
    preview = page.frame_locator("#preview iframe").locator(f"{ON_AIR} .third h1")
    programme = page.locator("#programme iframe").first.content_frame.locator(f"{ON_AIR} .third h1")
    with serve(club_model(), access=TOKENS) as club:

        def on_air():
            return club.ask("vmix", token=TOKENS.broadcast, mode="manual", floor=0)[1][0]["tactic"]

        club.send(records(until_ms=shot.t_ms + 2000))
        page.goto(f"{club.url}/operator/?floor=0#token={quote(TOKENS.write)}")
        page.locator("#cues > button").first.click()
        expect(preview).to_have_text(seen.public_name)
        assert on_air() == ""
        page.get_by_role("button", name="Take", exact=True).click()
        expect(programme).to_have_text(seen.public_name)
        assert on_air() == seen.public_name
        assert (
            "token=for+television"
            in page.get_by_label("Lower third, vMix data", exact=True).input_value()
        )

        club.send([Correction(match=shot.match, shot=shot.id, side="offence", tactic=None)])
        expect(programme).to_have_count(0)
        club.send([Correction(match=shot.match, shot=shot.id, side="offence", tactic=seen.tactic)])
        expect(page.locator("#outs button, .tally-light")).to_have_count(0)
        assert on_air() == ""


def test_without_a_scout_the_counts_claim_no_goals(page):
    with serve(club_model()) as club:
        club.send(records(scout=False))
        page.goto(f"{club.url}/overlay/?graphic=counts&floor=0")
        expect(page.locator(".counts .tally").first).to_have_text("Times run")
        assert all(
            text.startswith("×") for text in page.locator(".counts .value").all_inner_texts()
        )
