"""What networks, tokens and fingers do to the pages on match day. One server takes all of it."""

from urllib.parse import quote

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from backcourt_models.records import Correction, MatchEnd, MatchStart, Team
from backcourt_models.tactics import naming
from backcourt_stream.api.access import Access
from tests.ports import spare_port
from tests.stream.api.club import TOKENS, attacks, club_model, match, records, serve
from tests.stream.processes import eventually

CLUBS = "SG Flensburg-Handewitt", "TSV Hannover-Burgdorf"
TACTIC = "Doppelkreuz mit Einlaufen Linksaußen"


@pytest.fixture(scope="module")
def club():
    """It has seen a match without a scout, between clubs and with tactics that have long names."""
    model = club_model()
    for tactic in model.offence.tactics:
        model = naming.rename(model, tactic.id, f"{TACTIC} {tactic.id}")
    start, *rest = records(until_ms=attacks()[-1][0].t_ms, scout=False)
    teams = tuple(Team(team.id, name) for team, name in zip(start.teams, CLUBS, strict=True))
    with serve(model, access=TOKENS) as club:
        club.send([replace(start, teams=teams), *rest])
        yield club


def link(club, token=TOKENS.write, path="", place=""):
    return f"{club.url}/{path}?match={match().start.match}&token={quote(token)}{place}"


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_socket_that_dies_without_closing_is_called_lost_and_replaced(page, club):
    sockets, dead = [], []

    def relay(browser_end):
        sockets.append(browser_end)
        server_end = browser_end.connect_to_server()
        server_end.on_message(lambda text: browser_end in dead or browser_end.send(text))

    page.route_web_socket("**/feed*", relay)
    page.clock.install()
    page.goto(link(club))
    expect(page.locator("#home-name")).to_have_text(CLUBS[0])
    page.clock.fast_forward(4000)
    expect(page.locator("#status")).to_have_text("No positions")  # the feed answers its pings

    dead += sockets
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 60)
    for ms in 1000, 1500, 20:
        page.clock.fast_forward(ms)
    expect(page.locator("#notice")).to_contain_text("Feed lost")
    for ms in 5000, 2000:
        page.clock.fast_forward(ms)
    page.clock.resume()
    expect(page.locator("#status")).not_to_have_text("Feed lost")
    assert len(sockets) > len(dead)


def test_the_live_match_is_kept_through_reloads_and_reconnects_until_it_ends(page, club):
    sockets = []
    page.route_web_socket("**/feed*", lambda end: (sockets.append(end), end.connect_to_server()))
    others = [MatchStart(match=id, teams=(Team("a", id), Team("b", "B"))) for id in ("0", "zz")]
    club.send(others)
    page.goto(f"{club.url}/#token={quote(TOKENS.bench)}")
    expect(page.locator("#home-name")).to_have_text(CLUBS[0])
    # As a tab would be that had come to the match that the server lists last.
    page.evaluate("sessionStorage.setItem('backcourt-followed', 'zz')")
    sockets.clear()
    page.reload()
    expect(page.locator("#home-name")).to_have_text("zz")
    expect(page.locator("#picker option")).to_have_count(4)
    sockets[-1].close()
    eventually(lambda: page.evaluate("true") and len(sockets) > 1)  # the call lets routes run
    assert all("match=zz&" in each.url for each in sockets)
    for each in others:
        club.send([MatchEnd(match=each.match, t_ms=0)])
    expect(page.locator("#home-name")).to_have_text(CLUBS[0])


def test_a_wrong_token_is_named_and_locks_nobody_out(page, club):
    field = page.get_by_label("Token", exact=True)
    page.goto(f"{club.url}/?match={match().start.match}#token={quote('for—the bench')}")
    page.reload()
    expect(field).to_be_focused()
    for _ in range(2):  # a browser lets only the first be prevented
        page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Close")).to_have_count(0)
    field.fill("still — wrong")
    with page.expect_response("**/api/scopes"):
        field.press("Enter")
    expect(page.locator(".sheet [role=alert]")).to_have_text(
        "The server does not accept that token."
    )
    expect(field).to_have_value("still — wrong")
    field.fill(f" {TOKENS.broadcast} ")
    field.press("Enter")
    expect(page.locator("#home-name")).to_have_text(CLUBS[0])

    page.get_by_role("link", name="Playbook").click()
    expect(page.locator("#absence")).to_contain_text("a broadcast token does not show")
    page.goto(f"{club.url}/playbook/#token={quote(TOKENS.bench)}")  # the tab does not load again
    expect(page.locator(".card")).not_to_have_count(0)
    page.goto(f"{club.url}/playbook/#token=outdated")
    expect(page.locator("#note")).to_contain_text("does not accept the link's token")
    assert "token" not in page.url
    page.reload()
    expect(page.locator(".card")).not_to_have_count(0)


@pytest.mark.parametrize("path", ["", "playbook/", "operator/"])
def test_a_page_asks_again_when_the_tokens_have_changed(page, path):
    options = {"port": spare_port(), "compile_first": False}
    admitted = "No model is loaded" if "book" in path else "Waiting for a match"
    page.clock.install()
    with serve(None, access=Access(write="old"), **options) as club:
        page.goto(f"{club.url}/{path}#token=old")
        expect(page.locator("body")).to_contain_text(admitted)
    token = "neu — 100% größer"
    with serve(None, access=Access(write=token), **options):
        page.clock.fast_forward(5000)
        expect(page.locator(".sheet")).to_contain_text("token no longer works")
        page.get_by_label("Token", exact=True).fill(token)
        page.keyboard.press("Enter")
        expect(page.locator(".sheet")).to_have_count(0)
        expect(page.locator("body")).to_contain_text(admitted)


def test_a_tablet_shows_names_and_values_whole(page, club):
    cut = """(texts) => [...document.querySelectorAll(texts)].filter((each) => {
        if (!each.checkVisibility()) return false;
        const frame = each.closest(".attack, .panel, .top, main");
        const [own, outer] = [each, frame].map((one) => one.getBoundingClientRect());
        return each.scrollWidth > each.clientWidth + 1 || own.right > outer.right
            || (frame.matches(".network") && own.bottom > outer.bottom);
    }).map((each) => each.textContent)"""
    page.set_viewport_size({"width": 1024, "height": 768})
    for place, content in (
        ("#live", ".recognised"),
        ("#timeout", ".runs td"),
        ("#passes", ".study .link"),
        ("#shots", "g.spot"),
    ):
        page.goto(link(club, place=place))
        expect(page.locator(content)).not_to_have_count(0)
        assert page.evaluate(cut, ".clip, .tactic, .shooter, .groups .value") == []


def test_each_mark_of_the_shot_map_opens_its_own_shot(page, club):
    page.set_viewport_size({"width": 1024, "height": 768})
    page.goto(link(club))
    expect(page.locator(".shooter")).not_to_have_count(0)
    # Every tap lands on whatever is on top at a mark's centre, or beside the outermost mark.
    opened = page.evaluate("""async () => {
        const {drawShotMap} = await import("./bench/shotmap.js");
        const {Match} = await import("./store.js");
        const match = new Match("m"), view = document.querySelector("#view-shots"), opened = [];
        const ids = Array.from({length: 30}, (_, i) => `s${i}`);
        ids.forEach((id, i) => match.apply({
            type: "shot", id, t_ms: i, team: "a", player: "7", x: 33, y: i < 10 ? 10 : 8 + i / 10,
        }));
        const of = (team) => team === "a" ? {shots: ids, totals: {shots: 30, goals: null}} : null;
        const review = ({id}) => opened.push(id);
        for (const main of document.querySelectorAll("main")) main.hidden = main !== view;
        const statistics = {of, situations: [], periods: []};
        drawShotMap(view, {match, review, filter: {}, statistics});
        const places = [...view.querySelectorAll("g.spot circle")].map((mark) => {
            const {x, y, width} = mark.getBoundingClientRect();
            return {clientX: x + width / 2, clientY: y + width / 2, bubbles: true};
        });
        const lowest = places.reduce((a, b) => a.clientY > b.clientY ? a : b);
        for (const place of [...places, {...lowest, clientY: lowest.clientY + 14}]) {
            const target = document.elementFromPoint(place.clientX, place.clientY);
            target.dispatchEvent(new MouseEvent("click", place));
        }
        return [opened, [...ids, ids[places.indexOf(lowest)]]];
    }""")
    assert opened[0] == opened[1]


def test_a_double_tap_counts_once_and_a_press_outlasts_a_redraw(page, club):
    def corrections():
        return club.ask("corrections", token=TOKENS.bench, match=match().start.match)[1]

    def paint():
        """A round trip to the server gives the feed's message the time to arrive first."""
        page.evaluate("fetch('healthz').then(() => null)")
        page.clock.run_for(100)

    page.clock.install()
    page.goto(link(club))
    goals = page.get_by_role("button", name="Goal", exact=True)
    goals.first.wait_for()
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 60)
    goals.first.evaluate("button => button.scrollIntoView({block: 'center'})")
    place, open_shots = centre(goals.first), goals.count()
    with page.expect_response("**/corrections"):
        page.mouse.click(*place)
    paint()
    page.mouse.click(*place)
    page.clock.resume()
    expect(goals).to_have_count(open_shots - 1)
    expect(page.locator(".sheet")).to_have_count(0)
    [made] = corrections()["corrections"]

    page.get_by_role("link", name="Shots").click()
    expect(page.locator("g.spot")).not_to_have_count(0)
    recent = page.get_by_role("button", name="Last 10 min")
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 60)
    page.mouse.move(*centre(recent))
    page.mouse.down()
    club.send([Correction(match=made["match"], shot=made["shot"], outcome="wide")])
    paint()
    page.mouse.up()
    page.clock.resume()
    expect(recent).to_have_attribute("aria-pressed", "true")


def test_a_name_that_failed_to_save_is_sent_again_with_enter(page, club):
    page.goto(link(club, path="playbook/"))
    page.route("**/api/playbook/*", lambda route: route.abort(), times=1)
    name = page.locator("input.public_name").first
    name.fill("Kempa")
    name.press("Enter")
    expect(name).to_have_attribute("aria-invalid", "true")
    name.press("Enter")
    expect(page.locator("#note")).to_have_text("Saved")
    assert "Kempa" in [tactic.public_name for tactic in club.model().offence.tactics]
