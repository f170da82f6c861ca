from dataclasses import replace

import pytest
from msgspec import structs
from playwright.sync_api import expect

from backcourt_models.errors import InputError
from backcourt_models.records import Player, Team
from backcourt_offline.review.played import play_back
from backcourt_offline.review.report import match_report
from tests.browser import browser, page  # noqa: F401
from tests.stream.analyzer.drill import Drill, scouted

MARKUP = "<img src=x onerror=document.title='run'>"


def played(match, opponent="D", outcomes=("goal", "goal", "saved")):
    drill = Drill()
    for _ in outcomes:
        drill.attack_once()
    events = [
        scouted(str(t), t + 2000, outcome=o) for t, o in zip(drill.shots, outcomes, strict=True)
    ]
    recording = drill.rest(3).recording(*events)
    teams = Team("A", MARKUP), Team(opponent, opponent)
    start = structs.replace(
        recording.start, match=match, teams=teams, roster=(Player("LB", "A", MARKUP),)
    )
    tracks = tuple(
        t._replace(team=opponent) if t.team == "D" else t for t in recording.frames.tracks
    )
    return play_back(
        replace(recording, start=start, frames=replace(recording.frames, tracks=tracks)), None
    )


def test_a_match_in_a_browser(page, tmp_path):  # noqa: F811
    match_report([played("m")], None, None).write(tmp_path / "report.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("h1")).to_have_text(f"{MARKUP} 2:0 D")
    expect(page.locator(".main-svg").first).to_be_visible()
    # Wilson's interval for two of three.
    expect(page.get_by_role("row", name="Free play 3 – 2 67% 21% to 94%")).to_have_count(1)
    expect(page.get_by_role("row", name="6:0 3 2")).to_have_count(2)
    assert page.locator("img").count() == 0
    assert requests == [(tmp_path / "report.html").as_uri()]


def test_across_matches_it_is_on_the_team_that_plays_in_all():
    html = match_report([played("m1", "X"), played("m2", "Y")], None, None).render()
    assert "2 matches" in html
    assert "30% to 90%" in html  # four of six
    assert "X in attack" not in html


def test_whom_it_is_on_must_be_clear():
    matches = [played("m1"), played("m2")]
    with pytest.raises(InputError, match="--team"):
        match_report(matches, None, None)
    with pytest.raises(InputError, match="no team is called 'Z'"):
        match_report(matches, None, "Z")
    assert "D in defence" in match_report(matches, None, "d").render()
