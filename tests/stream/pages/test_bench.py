"""The bench screen in Chromium, against a running server."""

import re
from collections import Counter
from dataclasses import replace
from urllib.parse import quote

import numpy as np
import pytest
from msgspec import structs
from playwright.sync_api import expect

from backcourt_models.messages import MatchState, Network, Play, Possession
from backcourt_models.records import BALL, Correction, Frames, MatchStart, ScoutEvent, Team
from backcourt_models.tactics import naming
from backcourt_models.tactics.playbook import playbook
from backcourt_offline.analysis import analyze_to_end
from tests.plays import club_match
from tests.ports import spare_port
from tests.stream.api.club import (
    MARKUP,
    TOKENS,
    attacks,
    club_model,
    known_shot,
    match,
    own_tags,
    own_tags_model,
    plays,
    records,
    serve,
    standing,
)


@pytest.fixture(scope="module")
def played():
    """A server that has seen all of the match but its end."""
    with serve(club_model()) as club:
        club.send(records())
        yield club


def of_kind(kind):
    return [message for message in standing() if isinstance(message, kind)]


def teams():
    return [team.id for team in match().start.teams]


def expect_whole_match(page):
    shots = [shot for shot, _ in reversed(attacks())]
    names = {player.id: player.name for player in match().start.roster}
    [state] = of_kind(MatchState)
    passes = {each.team: sum(edge.passes for edge in each.edges) for each in of_kind(Network)}

    expect(page.locator("#phase")).to_have_text("Full time")
    expect(page.locator(".score")).to_have_text([str(state.score[team]) for team in teams()])
    expect(page.locator(".shooter")).to_have_text([names[shot.player] for shot in shots])
    expect(page.locator(".outcome")).to_have_text([(s.outcome or "shot").title() for s in shots])
    named = [seen.name for _, seen in reversed(attacks()) if seen.tactic]
    expect(page.locator("button .tactic.recognised")).to_have_text(named)
    expect(page.locator(".play .tactic")).to_have_text([play.name for play in reversed(plays())])
    numbers = {player.id: player.number for player in match().start.roster}
    carriers = [numbers[player] for play in reversed(plays()) for player in play.carriers]
    expect(page.locator(".carriers .shirt")).to_have_text(carriers)
    expect(page.locator(".ending")).not_to_have_count(0)
    expect(page.locator(".network .tally")).to_have_text([f"{passes[t]} passes" for t in teams()])


def test_a_match_unfolds(page):
    all_records = list(match().records(block=20))
    early = len(all_records) // 4

    with serve(club_model()) as club:
        page.goto(club.url)
        expect(page.locator("#notice")).to_contain_text("Waiting for a match")
        expect(page.locator("#simulated")).to_be_hidden()

        club.send(all_records[:early])
        expect(page.locator("#simulated")).to_be_visible()
        expect(page.locator("#court .marker.home")).not_to_have_count(0)
        player = page.locator("#court .marker").first
        place, clock = player.get_attribute("transform"), page.locator("#clock").inner_text()

        club.send(all_records[early : early + 100])
        expect(player).not_to_have_attribute("transform", place)
        expect(page.locator("#clock")).not_to_have_text(clock)

        club.send(all_records[early + 100 :])
        expect_whole_match(page)
        page.reload()  # now from the snapshot
        expect_whole_match(page)


def test_a_tap_replays_a_move_beside_its_tactic_or_the_closest_known_moves(page, played):
    page.goto(played.url)
    shot, seen = next(each for each in reversed(attacks()) if each[1].tactic)
    card = page.locator(".attack:has(.recognised) button.open").first
    card.press("Enter")
    expect(page.locator(".comparison strong")).to_have_text([seen.name] * 2)
    expect(page.locator(".representative .diagram")).to_be_visible()
    ball = page.locator(".own .ball")
    expect(ball).not_to_have_attribute("transform", ball.get_attribute("transform"))

    page.get_by_role("slider").press("End")
    x, y = (shot.x, shot.y) if shot.x > 20 else (40 - shot.x, 20 - shot.y)
    shooter = page.locator(".own .holder")
    expect(page.locator(".own .ball.absent")).to_have_count(1)
    place = shooter.evaluate("m => { const {e, f} = m.transform.baseVal[0].matrix; return [e, f] }")
    assert place == pytest.approx([20 - y, 40 - x], abs=0.4)

    page.get_by_role("button", name="Find moves like this").click()
    expect(page.locator(".gallery .move")).to_have_count(12)
    page.keyboard.press("Escape")
    expect(page.locator(".gallery")).to_have_count(0)
    page.get_by_role("button", name="Close").press("Enter")
    expect(card).to_be_focused()

    page.locator(".attack:has(.noise):has(.replay) .open").first.click()
    expect(page.locator(".near .replay")).to_have_count(3)


def test_the_time_out_view_and_the_shot_map_count_what_the_analyzer_said(page, played):
    home = teams()[0]
    own = [(shot, seen) for shot, seen in attacks() if shot.team == home]
    lost = [p for p in of_kind(Possession) if p.team == home and p.ended == "turnover"]
    figures = page.locator(".runs.home dd:nth-child(1)")

    def expect_figures(shots, *turnovers):
        goals = sum(shot.outcome == "goal" for shot in shots)
        for place, value in enumerate([goals, len(shots), *turnovers]):
            expect(figures.nth(place)).to_have_text(str(value))

    page.goto(f"{played.url}/#timeout")
    expect_figures([shot for shot, _ in own], len(lost))
    [(name, runs)] = Counter(play.name for play in plays() if play.team == home).most_common(1)
    row = page.locator(".runs.home tr", has=page.get_by_text(name, exact=True))
    # A play that was broken off sends no `play`, and counts only if it lost the ball.
    ended = [p for p in of_kind(Possession) if p.team == home and p.name == name]
    times = int(row.locator(".times").inner_text())
    assert runs <= times <= runs + len(ended)
    expect(row.locator(".marks i")).to_have_count(times)
    shots = sum(seen.name == name for _, seen in own)
    expect(row.locator("[data-mark=goal], [data-mark=miss]")).to_have_count(shots)
    assert times >= 5 or "%" not in row.locator(".return").inner_text()

    model = club_model()
    members = [(e.name, model.runs[i]) for e in playbook(model, "offence") for i in e.members]
    part = sum(its == name and run.team == home for its, run in members)
    whole = sum(run.shot is None and run.team == home for _, run in members)
    whole += sum(move.team == home for move in model.moves)
    expect(row.locator(".usual")).to_have_text(f"{int(100 * part / whole + 0.5)}%")

    page.get_by_role("button", name="6 v 6").click()
    level = [shot for shot, _ in own if shot.situation == "6v6"]
    expect_figures(level)
    page.get_by_role("link", name="Shots").click()
    expect(page.locator(".shotmap.home g.spot")).to_have_count(len(level))
    page.locator(".shotmap.home g.spot").first.press("Enter")
    expect(page.locator(".review .own")).to_be_visible()


def test_the_time_out_view_opens_with_three_cards_and_prints_on_one_page(page, played):
    page.set_viewport_size({"width": 1024, "height": 768})
    page.goto(f"{played.url}/#timeout")
    cards = page.locator(".finding")
    expect(cards.locator(".court")).to_have_count(3)
    assert max(cards.evaluate_all("all => all.map(e => e.getBoundingClientRect().bottom)")) < 768
    assert page.locator(".verdict").count() == (page.locator(".finding.solid").count() == 0)
    cases = cards.first.locator(".marks i").count()
    cards.first.click()
    expect(page.locator("dialog .move")).to_have_count(cases)
    page.keyboard.press("Escape")

    home, second = teams()[0], club_match(7, 16).truth.periods[1]
    late = [shot for shot, _ in attacks() if shot.team == home and shot.t_ms > second.start_ms]
    page.get_by_role("button", name="2nd half").click()
    expect(page.locator(".runs.home dd").nth(1)).to_have_text(str(len(late)))
    page.set_viewport_size({"width": 360, "height": 740})
    assert re.findall(rb"/MediaBox \[0 0 (\d+)", page.pdf(prefer_css_page_size=True)) == [b"594"]


def test_the_scoreboard_shows_who_is_out_and_an_empty_goal(page):
    def event(id, kind, team, seconds, **more):
        clock = {"t_ms": 1000 * seconds, "clock_ms": 1000 * seconds}
        return ScoutEvent(match="m", id=id, kind=kind, team=team, **clock, **more)

    start = MatchStart(match="m", teams=(Team("a", "A"), Team("b", "B")))
    with serve(None) as club:
        club.send([start, event("1", "suspension", "a", 10, player="4")])
        page.goto(club.url)
        club.send([event("2", "keeper_off", "a", 20), event("3", "keeper_on", "b", 21, player="1")])
        club.send([event("4", "timeout", "a", 40)])
        home, away = (page.locator(f"#{side}-signs li") for side in ("home", "away"))
        expect(home).to_have_text(["4 out 1:30", "Empty goal", "Time-out"])
        expect(away).to_have_text(["GK 1"])
        club.send([event("5", "keeper_on", "b", 100, player="12")])
        club.send([event("6", "clock_start", None, 131)])
        expect(home).to_have_text(["Empty goal", "1 TO"])
        expect(away).to_have_text(["New GK 12"])


def test_one_tap_sets_an_outcome_or_a_tactic_for_every_screen(page):
    shot, seen = known_shot()
    other = next(each.name for each in club_model().offence.tactics if each.id != seen.tactic)
    with serve(club_model(), access=TOKENS) as club:
        club.send(records(until_ms=shot.t_ms + 2000, scout=False))
        page.goto(club.url)
        page.get_by_label("Token", exact=True).fill(TOKENS.write)
        page.keyboard.press("Enter")
        latest = page.locator(".attack:has(.shooter)").first
        latest.get_by_role("button", name="Goal", exact=True).click()
        expect(page.locator(".score").nth(teams().index(shot.team))).to_have_text("1")
        latest.locator(".open").click()
        page.locator(".verdicts").get_by_role("button", name=other, exact=True).click()
        expect(page.locator(".comparison strong")).to_have_text([other] * 2)
        page.keyboard.press("Escape")

        with page.expect_response("**/api/invitation*") as answer:
            page.get_by_role("button", name="Join").click()
        expect(page.get_by_label("QR code")).to_be_visible()
        link = answer.value.json()["url"]
        page.evaluate("localStorage.clear()")
        page.goto("about:blank")
        page.goto(link)  # as the tablet that scanned it
        expect(latest.locator(".tactic")).to_have_text(other)
        assert "token" not in page.url
        page.reload()
        latest.locator(".open").click()
        expect(page.locator(".representative")).to_be_visible()
        expect(page.locator(".verdicts button")).to_have_count(0)

        page.goto(f"{club.url}/?token={quote(TOKENS.broadcast)}")
        expect(latest.locator(".tactic")).to_have_text(other.replace("Secret", "Public"))


def test_a_club_with_only_its_own_tags_sees_its_plays(page):
    said, _ = analyze_to_end(own_tags(), own_tags_model())
    names = [message.name for message in reversed(said) if isinstance(message, Play)]
    everything = list(own_tags().records(block=20))
    early = len(everything) // 4
    with serve(own_tags_model()) as club:
        page.goto(club.url)
        club.send(everything[:early])
        expect(page.locator("#court .marker")).not_to_have_count(0)
        # A pause of three seconds would change the status, so play goes on until it is seen.
        for sent in range(early, len(everything)):
            club.send([everything[sent]])
            status = page.locator("#status").inner_text()
            assert status != "Poor tracking"
            if status == "Live, no ball" and sent >= early + 20:
                break
        assert status == "Live, no ball"
        club.send(everything[sent + 1 :])
        expect(page.locator(".play .tactic")).to_have_text(names)
        expect(page.locator(".play .diagram")).to_have_count(len(names))
        expect(page.locator(".ending, .outcome")).to_have_count(0)
        expect(page.locator(".score")).to_have_text(["–", "–"])
        page.get_by_role("link", name="Time-out").click()
        expect(page.locator(".runs.home dd")).to_have_text([str(len(names))])
    assert names


def test_names_with_markup_stay_text_on_every_page(page):
    start = structs.replace(
        match().start,
        teams=tuple(Team(team, MARKUP) for team in teams()),
        roster=tuple(structs.replace(p, name=MARKUP, number="<b>") for p in match().start.roster),
    )
    model = club_model()
    for each in (*model.offence.tactics, *model.defence.tactics):
        model = naming.set_public_name(naming.rename(model, each.id, MARKUP), each.id, MARKUP)
    places = {
        "": ["#home-name", ".shooter", ".recognised", ".network h2"],
        "#timeout": [".runs h2", ".runs tbody th"],
        "#passes": [".names"],
        "playbook/": [".card"],
        "operator/": ["#about", "#cues > button"],
        "overlay/?hold=3600&floor=0": [".third h1", ".third h2", ".third b"],
        "overlay/?graphic=counts&floor=0": [".counts h2", ".counts strong"],
        "overlay/?graphic=network": [".board h2"],
    }
    with serve(model) as club:
        club.send(replace(match(), start=start).records())
        for path, selectors in places.items():
            page.goto(f"{club.url}/{path}")
            for selector in selectors:
                if selector == ".card":
                    expect(page.locator("input.name").first).to_have_value(MARKUP)
                    page.locator(".actions button").first.click()
                    selector = ".gallery strong"
                expect(page.locator(selector, has_text=MARKUP)).not_to_have_count(0)
            expect(page.locator("#planted, b:text-is('x')")).to_have_count(0)
        assert club.ask("vmix", hold=3600, floor=0)[1][0]["tactic"] == MARKUP


def test_a_lost_feed_is_shown_and_found_again(page):
    with serve(None, port := spare_port()) as club:
        page.goto(club.url)
        club.send(records(until_ms=attacks()[2][0].t_ms))
        expect(page.locator("#attacks")).to_contain_text("No model is loaded")
    expect(page.locator("#notice")).to_contain_text("Feed lost")
    page.get_by_role("link", name="Time-out").click()
    expect(page.locator("#warning:visible")).to_contain_text("Feed lost")
    page.get_by_role("link", name="Live").click()

    with serve(None, port) as club:
        club.send([MatchStart(match="next", sport="basketball")])
        expect(page.locator("#court .basketball")).to_be_visible()
        expect(page.locator("#status")).not_to_have_text("Feed lost")
        expect(page.locator(".attack")).to_have_count(0)

        club.send([match().start])
        page.get_by_label("Match", exact=True).select_option(match().start.match)
        expect(page.locator("#home-name")).to_have_text(match().start.teams[0].name)


def test_tracking_without_a_ball_is_called_poor_and_silence_is_called_silence(page):
    early = list(records(until_ms=attacks()[0][0].t_ms))
    last = next(record for record in reversed(early) if isinstance(record, Frames))
    xy = last.xy.copy()
    xy[:, [track.team == BALL for track in last.tracks]] = np.nan
    with serve(None) as club:
        club.send(early)
        page.goto(club.url)
        expect(page.locator("#court .marker")).not_to_have_count(0)
        for second in range(1, 600):
            club.send([replace(last, t_ms=last.t_ms + 1000 * second, xy=xy)])
            if page.locator("#status").inner_text() == "Poor tracking":
                break
        assert 5 <= second < 599
        expect(page.locator("#notice")).to_contain_text("No positions")


def test_nothing_runs_off_the_screen(page, played):
    places = {"#live": ".attack", "#timeout": ".runs td", "#passes": ".study .link"}
    places |= {"#shots": "g.spot", "playbook/": ".card", "operator/": "#cues > button"}
    for path, content in places.items():
        page.goto(f"{played.url}/{path}")
        expect(page.locator(content)).not_to_have_count(0)
        for width, height in [(1920, 1080), (1024, 768), (820, 1180), (360, 740)]:
            page.set_viewport_size({"width": width, "height": height})
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path


def test_without_a_scout_no_view_claims_that_nobody_has_scored(page):
    with serve(club_model()) as club:
        club.send(records(scout=False))
        page.goto(f"{club.url}/#timeout")
        expect(page.locator(".runs .figures dd").first).to_have_text("–")
        expect(page.locator(".score")).to_have_text(["–", "–"])
        page.goto(f"{club.url}/#shots")
        expect(page.locator(".shotmap .tally").first).to_have_text(re.compile(r"^\d+ shots$"))


def test_the_shot_map_does_not_take_unknown_outcomes_for_misses(page):
    with serve(None) as club:
        club.send(records(scout=False))
        page.goto(f"{club.url}/#shots")
        tally = page.locator(".shotmap.home .tally")
        expect(tally).to_have_text(re.compile(r"^\d+ shots$"))
        shots = int(tally.inner_text().split()[0])
        shot = page.locator(".shotmap.home g.spot").first.get_attribute("data-key")
        club.send([Correction(match=match().start.match, shot=shot, outcome="goal")])
        expect(tally).to_have_text(f"{shots} shots · 1 goal · {shots - 1} not known")
    page.get_by_role("button", name="6 v 6").click()  # and the server is gone
    expect(tally).to_have_text("The server does not answer")


def test_an_analyst_removes_a_shot_adds_one_and_undoes_both_after_the_whistle(page):
    with serve(club_model()) as club:
        club.send(match().records(block=200))
        page.goto(club.url)
        shots = page.locator(".attack:has(.shooter)")
        expect(shots).to_have_count(count := len(attacks()))
        shots.first.locator(".open").click()
        page.get_by_role("button", name="Remove").click()
        expect(shots).to_have_count(count - 1)
        page.keyboard.press("Escape")

        page.get_by_role("button", name="Corrections").click()
        page.get_by_label("When").select_option(index=1)
        page.locator(".corrections .court").click()
        page.get_by_role("button", name="Add the shot").click()
        expect(page.locator(".attack", has_text="Added by the analyst")).to_have_count(1)
        expect(page.locator(".made li")).to_contain_text(["added", "removed"])
        added = club.ask("corrections", match=match().start.match)[1]["corrections"][-1]
        assert (added["x"], added["y"]) == pytest.approx((20, 10), abs=0.2)

        for left in count - 1, count:
            page.get_by_role("button", name="Undo").first.click()
            expect(shots).to_have_count(left)
            expect(page.locator(".made li")).to_have_count(count - left)
