"""The Matches and review pages and their endpoints, on a library of two simulated matches."""

import re
import shutil
from urllib.request import Request

import numpy as np
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from backcourt_stream.library import results, video
from backcourt_stream.library.library import Library
from backcourt_stream.library.search import Filters
from tests.stream.api.club import MARKUP, TOKENS, serve
from tests.stream.processes import eventually, fetch
from tests.videos import FIRST, SECOND, STEP_S, film, library_at, simulated, time_shown

ROW_OF_PIXELS = """async (video) => {
    do await new Promise(requestAnimationFrame); while (video.seeking || video.readyState < 2);
    const context = new OffscreenCanvas(64, 4).getContext("2d");
    context.drawImage(video, 0, 0, 64, 4);
    return [...context.getImageData(0, 0, 64, 1).data].filter((_, i) => i % 4 === 0);
}"""


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    library_at(folder / "data")
    film(folder / "first.mp4", 600)
    return folder


@pytest.fixture
def library(originals, tmp_path):
    shutil.copytree(originals, tmp_path, dirs_exist_ok=True)
    video.attach(library := Library(tmp_path / "data"), FIRST, tmp_path / "first.mp4")
    return library


@pytest.fixture
def club(library):
    with serve(None, data=library.folder, access=TOKENS, compile_first=False) as club:
        yield club


def visit(page, club, path, token=TOKENS.write):
    page.goto(f"{club.url}/matches/{path}{'&' if '?' in path else '?'}token={token}")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def video_time(page):
    return time_shown(page.locator("video").evaluate(ROW_OF_PIXELS))


def expect_video_at(page, seconds, within_s):
    """A frame can still be on its way to the screen when the video has stopped seeking."""
    eventually(lambda: video_time(page) == pytest.approx(seconds, abs=within_s))


def test_a_broadcast_token_sees_nothing_and_no_request_names_a_file(club, library, tmp_path):
    for path in "matches", "choices", "attacks", "review", "frames", "video":
        for token in TOKENS.broadcast, None:
            assert club.ask(f"library/{path}", token=token, match=FIRST)[0] == 403
    mark = {"match": FIRST, "t_ms": library.attacks()[0].start_ms, "video_ms": 0}
    for path in "marks", "playlists":
        assert club.ask(f"library/{path}", mark, token=TOKENS.bench)[0] == 403
    for wrong in {"path": str(library.path)}, {"video_ms": 600_001}, {"t_ms": 0}, {"match": SECOND}:
        assert club.ask("library/marks", mark | wrong, token=TOKENS.write)[0] == 400
    for match in SECOND, str(tmp_path / "first.mp4"):
        answer = club.ask("library/video", token=TOKENS.write, match=match)
        assert answer == (400, "no video is attached\n")
    assert str(tmp_path) not in str(club.ask("library/matches", token=TOKENS.bench))
    assert club.ask("library/attacks", token=TOKENS.bench, taem="x")[0] == 400

    headers = {"Range": "bytes=100-199", "Authorization": f"Bearer {TOKENS.bench}"}
    with fetch(Request(f"{club.url}/api/library/video?match={FIRST}", headers=headers)) as answer:
        assert answer.read() == (tmp_path / "first.mp4").read_bytes()[100:200]


def test_a_search_is_filtered_saved_and_watched(page, club, library):
    visit(page, club, "")
    expect(page.locator("#rows tr")).to_have_count(2)
    press(page, "Search attacks")
    expect(page.locator("#rows tr")).to_have_count(len(library.attacks()))
    team = library.attacks(Filters(ended="goal"))[0].team
    page.locator("[name=team]").select_option(team)
    page.locator("[name=ended]").select_option("goal")
    goals = [a for a in library.attacks() if (a.team, a.ended) == (team, "goal")]
    expect(page.locator("#rows td:nth-child(2)")).to_have_text([team] * len(goals))
    page.reload()
    expect(page.locator("#rows .outcome")).to_have_text(["Goal"] * len(goals))

    page.get_by_label("Name").fill(MARKUP)
    press(page, "Save as a playlist")
    page.get_by_role("link", name="Watch the playlist").click()
    expect(page.locator("#list-title")).to_have_text(MARKUP)
    saved = library.attacks(Filters(playlist=MARKUP))
    assert set(saved) == set(goals)
    assert (saved[0].match, saved[-1].match) == (SECOND, FIRST)
    last_of_match = sum(attack.match == SECOND for attack in saved) - 1
    page.locator("#list button").nth(last_of_match).click()
    for _ in range((saved[last_of_match].end_ms - saved[last_of_match].start_ms) // 1000 + 2):
        page.get_by_role("button", name="+1 s").dispatch_event("click")
    expect(page.locator("video")).to_be_hidden()
    press(page, "Play")
    expect(page.locator("video")).to_be_visible()  # only the next attack's match has one
    press(page, "Pause")

    page.get_by_role("link", name="Like this one").click()
    like = library.like(saved[last_of_match + 1].id)
    expect(page.locator("#rows td:nth-child(2)")).to_have_text([attack.team for attack in like])


def test_two_matches_of_one_day_are_told_apart(page, club, library):
    first, second = library.matches()
    with library.writing() as db:
        results.write(db, SECOND, results.pack({"match": replace(second, date=first.date)}))
    page.goto(f"{club.url}/matches/?token={TOKENS.bench}#attacks")
    expect(page.locator("#rows td:nth-child(1)").last).to_have_text(FIRST)


def test_the_court_score_and_clock_are_those_of_the_moment(page, club, library):
    attack = library.attacks(Filters(match=SECOND))[-2]
    visit(page, club, f"review.html?id={SECOND}&attack={attack.id}", TOKENS.bench)
    minutes, seconds = divmod(attack.clock_ms // 1000, 60)
    expect(page.locator("#clock")).to_have_text(f"{minutes:02}:{seconds:02}")
    expect(page.locator("#phase")).to_have_text("2nd half")
    kit = "home" if library.match(SECOND).teams[0].name == attack.team else "away"
    expect(page.locator(f"#{kit}-score")).to_have_text(str(attack.goals_for))

    frames = simulated(SECOND).recording.on_court
    places = frames.xy[np.searchsorted(frames.t_ms, attack.start_ms)]
    expect(page.locator(".marker")).to_have_count(14)
    for element in page.locator(".marker, .ball").all():
        x, y = map(float, re.findall(r"-?[\d.]+", element.get_attribute("transform")))
        assert np.nanmin(np.hypot(*(places - (x, 20 - y)).T)) < 0.5

    earlier = library.attacks(Filters(match=SECOND))[-4]
    scrubber = page.locator("#scrubber")
    scrubber.fill(
        str(round(int(scrubber.input_value()) - attack.start_ms + earlier.start_ms + 9, -1))
    )
    minutes, seconds = divmod(earlier.clock_ms // 1000, 60)
    expect(page.locator("#clock")).to_have_text(f"{minutes:02}:{seconds:02}")
    expect(page.locator("#list button").nth(-4)).to_have_attribute("aria-current", "true")


def test_one_mark_in_each_period_sets_the_video_in_step(page, club, library):
    attacks = library.attacks(Filters(match=FIRST))
    visit(page, club, f"review.html?id={FIRST}")
    for period, name, marked_s in (1, "1st half", 20), (2, "2nd half", 310):
        press(page, name)
        expect(page.locator("#marking")).to_contain_text("not in step")
        page.locator("video").evaluate(f"video => {{ video.currentTime = {marked_s - 1} }}")
        press(page, "Move the video by 1 s")
        press(page, "Mark")
        expect(page.locator("#marking")).to_be_hidden()
        first = next(attack for attack in attacks if attack.period == period)
        assert video.videos(library)[FIRST].marks[first.start_ms] == 1000 * marked_s

    page.reload()
    for period, marked_s in (2, 310), (1, 20):
        first, _, third, *_ = (attack for attack in attacks if attack.period == period)
        page.locator("#list button").nth(attacks.index(third)).click()
        expected_s = marked_s + (third.start_ms - first.start_ms) / 1000
        expect_video_at(page, expected_s, STEP_S)

    before_ms = int(page.locator("#scrubber").input_value())
    press(page, "Play")
    while video_time(page) < expected_s + 1:
        expect(page.locator("#video-note")).to_be_hidden()
    press(page, "Pause")
    played_s = (int(page.locator("#scrubber").input_value()) - before_ms) / 1000
    expect_video_at(page, expected_s + played_s, 2 * STEP_S)


def test_a_video_that_is_missing_or_will_not_play_is_named(page, club, library, tmp_path):
    video.attach(library, SECOND, film(tmp_path / "old.mpg", 2, rate=25, codec="mpeg2video"))
    (tmp_path / "first.mp4").unlink()
    visit(page, club, "")
    expect(page.locator("#rows")).to_contain_text("The video first.mp4 is missing")
    for match, problem in (FIRST, "first.mp4 is missing"), (SECOND, "old.mpg will not play"):
        visit(page, club, f"review.html?id={match}")
        expect(page.locator("#video-note")).to_contain_text(problem)
        expect(page.locator(".marker").first).to_be_visible()


def test_a_past_matchs_shot_is_corrected_and_the_list_follows(page, club, library):
    goal = library.attacks(Filters(match=FIRST, ended="goal"))[0]
    visit(page, club, f"review.html?id={FIRST}&attack={goal.id}")
    ending = page.locator("#list [aria-current] .outcome")
    expect(ending).to_have_text("Goal")
    press(page, "Correct")
    page.locator(".offered").get_by_role("button", name="Wide").last.click()
    expect(ending).to_have_text("Wide")
    assert goal not in library.attacks(Filters(ended="goal"))
    press(page, "Undo")
    expect(ending).to_have_text("Goal")
