"""The bench screen in Chromium, against a running server."""

import re
from collections import Counter
from dataclasses import replace
from urllib.parse import quote

import numpy as np
import pytest
from msgspec import structs
from playwright.sync_api import expect

from backcourt_models import naming
from backcourt_models.messages import MatchState, Network, Possession
from backcourt_models.records import BALL, Frames, MatchStart, Team
from tests.stream.desk.club import (
    MARKUP,
    TOKENS,
    attacks,
    club_model,
    match,
    records,
    serve,
    standing,
    training_moves,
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
    expect(page.locator(".tactic.recognised")).to_have_text(named)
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
    card = page.locator(".attack:has(.recognised) .open").first
    card.press("Enter")
    expect(page.locator(".comparison strong")).to_have_text([seen.name] * 2)
    ball = page.locator(".own .ball")
    expect(ball).not_to_have_attribute("transform", ball.get_attribute("transform"))

    page.get_by_role("slider").press("End")
    x, y = (shot.x, shot.y) if shot.x > 20 else (40 - shot.x, 20 - shot.y)
    shooter = page.locator(".own .holder")
    expect(page.locator(".own .ball.absent")).to_have_count(1)
    place = shooter.evaluate("m => { const {e, f} = m.transform.baseVal[0].matrix; return [e, f] }")
    assert place == pytest.approx([20 - y, 40 - x], abs=0.4)

    page.get_by_role("button", name="Find moves like this").click()
    expect(page.locator(".gallery strong").first).to_have_text(seen.name)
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
    [((name, tactic), runs)] = Counter((s.name, s.tactic) for _, s in own if s.name).most_common(1)
    row = page.locator(".runs.home tr", has=page.get_by_role("button", name=name, exact=True))
    expect(row.locator(".times")).to_have_text(str(runs))
    expect(row.locator(".marks i")).to_have_count(runs)
    assert runs >= 5 or "%" not in row.locator(".return").inner_text()

    catalogue, moves = club_model().offence, club_model().moves
    label = [each.id for each in catalogue.tactics].index(tactic)
    members = [
        moves[m] for m, at in zip(catalogue.moves, catalogue.labels, strict=True) if at == label
    ]
    known = any(move.team == home for move in training_moves())
    part, whole = (sum(m.team == home or not known for m in some) for some in (members, moves))
    expect(row.locator(".usual")).to_have_text(f"{int(100 * part / whole + 0.5)}%")

    page.get_by_role("button", name="6 v 6").click()
    level = [shot for shot, _ in own if shot.situation == "6v6"]
    expect_figures(level)
    page.get_by_role("link", name="Shots").click()
    expect(page.locator(".shotmap.home g.spot")).to_have_count(len(level))
    page.locator(".shotmap.home g.spot").first.press("Enter")
    expect(page.locator(".review .own")).to_be_visible()


def test_one_tap_sets_an_outcome_or_a_tactic_for_every_screen(page):
    shot, seen = next(each for each in attacks() if each[1].tactic)
    other = next(each.name for each in club_model().offence.tactics if each.id != seen.tactic)
    with serve(club_model(), access=TOKENS) as club:
        club.send(records(until_ms=shot.t_ms + 2000, scout=False))
        page.goto(club.url)
        page.get_by_label("Token", exact=True).fill(TOKENS.write)
        page.keyboard.press("Enter")
        latest = page.locator(".attack").first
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
    with serve(None) as club:
        page.goto(club.url)
        club.send(records(until_ms=attacks()[2][0].t_ms))
        expect(page.locator("#attacks")).to_contain_text("No model is loaded")
    expect(page.locator("#notice")).to_contain_text("Feed lost")
    page.get_by_role("link", name="Time-out").click()
    expect(page.locator("#warning:visible")).to_contain_text("Feed lost")
    page.get_by_role("link", name="Live").click()

    with serve(None, int(club.url.rpartition(":")[2])) as club:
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
