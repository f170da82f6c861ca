import re
import zlib
from collections import Counter
from dataclasses import replace

import pytest
from msgspec import structs
from playwright.sync_api import expect

from backcourt_models.errors import InputError
from backcourt_models.records import Player, Team
from backcourt_offline.reports.html import render_html, write_html
from backcourt_offline.review.analyzed_match import analyze_match
from backcourt_offline.review.report import match_report
from tests.browser import browser, page  # noqa: F401
from tests.stream.analyzer.drill import Drill, scouted
from tests.stream.api.club import (
    club_model,
    match,
    own_tags,
    own_tags_model,
    paper_model,
    plays,
)

MARKUP = "<img src=x onerror=document.title='run'>"


def played(id, opponent="D", outcomes=("goal", "goal", "saved")):
    drill = Drill()
    for _ in outcomes:
        drill.attack_once()
    events = [
        scouted(str(t), t + 2000, outcome=o) for t, o in zip(drill.shots, outcomes, strict=True)
    ]
    recording = drill.rest(3).recording(*events)
    teams = Team("A", MARKUP), Team(opponent, opponent)
    start = structs.replace(
        recording.start, match=id, teams=teams, roster=(Player("LB", "A", MARKUP),)
    )
    tracks = tuple(
        t._replace(team=opponent) if t.team == "D" else t for t in recording.frames.tracks
    )
    return analyze_match(
        replace(recording, start=start, frames=replace(recording.frames, tracks=tracks)), None
    )


def test_a_match_in_a_browser(page, tmp_path):  # noqa: F811
    write_html(tmp_path / "report.html", match_report([played("m")], None, None))
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("h1")).to_have_text(f"{MARKUP} 2:0 D")
    expect(page.locator(".main-svg").first).to_be_visible()
    # Wilson's interval for two of three.
    rate = page.locator("tr", has_text="Left back").first.locator(".interval")
    expect(rate).to_have_attribute("title", "95% interval: 21% to 94%")
    assert page.locator("img").count() == 0
    assert requests == [(tmp_path / "report.html").as_uri()]


def open_report(page, path, recording, model):  # noqa: F811
    home = recording.start.teams[0].id
    write_html(path / "report.html", match_report([analyze_match(recording, model)], model, home))
    page.goto((path / "report.html").as_uri())


def test_a_play_is_drawn_and_prints_the_same_from_any_width(page, tmp_path):  # noqa: F811
    open_report(page, tmp_path, match(), club_model())
    home = match().start.teams[0].id
    runs = Counter(play.name for play in plays() if play.team == home)
    drawing = page.locator(".card", has=page.get_by_role("heading", name=runs.most_common(1)[0][0]))
    expect(drawing.locator(".run")).not_to_have_count(0)
    passes = drawing.locator(".pass").count()
    expect(drawing.locator(".step")).to_have_text([str(number + 1) for number in range(passes)])
    assert passes > 1
    assert page.get_by_text(re.compile(r"Defence \d")).count() == 0

    printed = []
    for width in (1280, 680, 360):
        page.set_viewport_size({"width": width, "height": 720})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        pdf = page.pdf(prefer_css_page_size=True)
        streams = re.findall(rb"/FlateDecode[^>]*>> stream\n(.*?)\nendstream", pdf, re.DOTALL)
        printed.append([zlib.decompress(stream) for stream in streams])
    assert printed[0] == printed[1] == printed[2] != []
    page.emulate_media(media="print")
    fit = """(all) => all
        .map((svg) => [svg, svg.closest(".card")].map((e) => e.getBoundingClientRect()))
        .every(([svg, card]) => svg.height > 50 && svg.right <= card.right + 1)"""
    assert page.locator("section > .row > .card:not(:has(details)) svg").evaluate_all(fit)


def test_without_a_ball_it_counts_and_draws_plays_and_claims_no_shots(page, tmp_path):  # noqa: F811
    open_report(page, tmp_path, own_tags(), own_tags_model())
    attack = page.locator("section", has_text=" in attack")
    expect(attack.locator("thead th")).to_have_text(["Play", "Times", "Situation", "Attacks"])
    expect(page.locator(".run")).not_to_have_count(0)
    expect(page.locator(".pass")).to_have_count(0)
    expect(page.get_by_text("Turnovers", exact=True)).to_have_count(0)
    expect(page.get_by_text("shots, turnovers and goals are not known")).to_have_count(1)


def test_the_papers_tactics_are_drawn_from_a_move_and_have_no_runs():
    html = render_html(match_report([analyze_match(match(), paper_model())], paper_model(), None))
    assert "most central move" in html
    assert "Plays run" not in html


def test_across_matches_it_is_on_the_team_that_plays_in_all():
    html = render_html(match_report([played("m1", "X"), played("m2", "Y")], None, None))
    assert "2 matches" in html
    assert "30% to 90%" in html  # four of six
    assert "X in attack" not in html


def test_whom_it_is_on_must_be_clear():
    matches = [played("m1"), played("m2")]
    with pytest.raises(InputError, match="--team"):
        match_report(matches, None, None)
    with pytest.raises(InputError, match="no team is called 'Z'"):
        match_report(matches, None, "Z")
    assert "D in defence" in render_html(match_report(matches, None, "d"))
