"""The playbook in Chromium, against a running server."""

from urllib.parse import quote

from playwright.sync_api import expect

from backcourt_models.tactics.playbook import playbook
from tests.stream.api.club import (
    TOKENS,
    club_model,
    own_tags_model,
    paper_model,
    plays,
    records,
    serve,
)
from tests.stream.processes import eventually


def expect_diagrams(page, entries):
    assert entries
    for entry in entries:
        card, diagram = page.locator(f".card[data-id={entry.id}]"), entry.diagram
        carriers = sum(part.carries for part in diagram.parts)
        expect(card.locator(".of-carrier")).to_have_count(carriers)
        expect(card.locator(".other")).to_have_count(len(diagram.parts) - carriers)
        expect(card.locator(".of-ball")).to_have_count(int(bool(diagram.ball)))
        expect(card.locator(".thrown")).to_have_count(len(diagram.shots))
        expect(card.locator(".actions button").first).to_contain_text(f"{len(entry.members)} run")


def test_a_coach_names_every_tactic_by_keyboard_and_the_bench_follows(page):
    entries = playbook(club_model(), "offence")
    names = {entry.id: f"Call {place}" for place, entry in enumerate(entries)}
    with serve(club_model()) as club:
        club.send(records())
        page.goto(f"{club.url}/playbook/")
        page.locator("input.name").first.focus()
        for name in names.values():
            page.keyboard.type(f"{name}\n")
        eventually(lambda: {t.id: t.name for t in club.model().offence.tactics} == names)

        page.get_by_role("link", name="Live").click()
        named = [names[play.tactic] for play in reversed(plays())]
        expect(page.locator(".play .tactic")).to_have_text(named)


def test_tactics_are_merged_split_dismissed_and_restored(page):
    first, second, *others = playbook(club_model(), "offence")
    with serve(club_model()) as club:
        page.goto(f"{club.url}/playbook/")
        card = page.locator(".card").first
        card.get_by_role("button", name="Merge").click()
        card.get_by_role("button", name=second.name, exact=True).click()
        expect(page.locator(".card")).to_have_count(1 + len(others))
        card = page.locator(".card", has_text="Split")
        card.get_by_role("button", name=f"{len(first.members + second.members)} runs").click()
        expect(page.locator(".gallery .move")).to_have_count(12)
        page.get_by_role("button", name="Show more").click()
        expect(page.locator(".gallery .move")).not_to_have_count(12)
        page.keyboard.press("Escape")
        card.get_by_role("button", name="Split").click()
        expect(page.locator(".card")).to_have_count(2 + len(others))

        page.get_by_role("button", name="Dismiss").first.click()
        expect(page.get_by_role("button", name="Restore")).to_be_focused()
        assert sum(tactic.dismissed for tactic in club.model().offence.tactics) == 1
        page.keyboard.press("Enter")
        expect(page.locator(".dismissed")).to_have_count(0)

        page.locator("input.public_name").first.fill(" ")
        page.keyboard.press("Enter")
        expect(page.locator("#note")).to_have_text("Not saved: a public name cannot be empty")
    page.locator("input.name").first.fill("Kept")
    page.keyboard.press("Enter")
    expect(page.locator("input.name[aria-invalid=true]")).to_have_value("Kept")


def test_the_bench_token_reads_the_tactics_and_their_evidence(page):
    catalogue, entries = club_model().offence, playbook(club_model(), "offence")
    with serve(club_model(), access=TOKENS) as club:
        page.goto(f"{club.url}/playbook/#token={quote(TOKENS.bench)}")
        rates = [f"{int(100 * e.goal_rate.rate + 0.5)}%" for e in entries if e.goal_rate]
        expect(page.locator(".rate b")).to_have_text(rates)
        expect(page.locator("input.name").first).not_to_be_editable()
        expect_diagrams(page, entries)
        expect(page.locator("#key > span")).to_have_count(4)
        page.get_by_role("button", name="Find similar").first.click()
        expect(page.locator(".gallery .move")).to_have_count(12)
        page.keyboard.press("Escape")

        page.get_by_role("button", name="Evidence").click()
        means = [f"{entry.silhouette:.2f}" for entry in entries]
        expect(page.locator(".silhouettes li:not(.axis) .value")).to_have_text(means)
        passed = sum(test.passed for test in catalogue.chance_tests)
        expect(page.locator(".chance li:not(.failed) circle")).to_have_count(passed)
        expect(page.locator(".sweep")).to_have_count(0)


def test_the_papers_method_loops_its_moves_and_shows_its_sweep(page):
    with serve(paper_model()) as club:
        page.goto(f"{club.url}/playbook/")
        ball = page.locator(".ball").first
        expect(ball).not_to_have_attribute("transform", ball.get_attribute("transform"))
        expect(page.locator(".actions button").first).to_contain_text("moves")
        expect(page.locator("#key")).to_be_hidden()
        page.get_by_role("button", name="Evidence").click()
        expect(page.locator(".sweep li", has_text="chosen")).to_have_count(1)
        expect(page.locator(".chance")).to_have_count(0)


def test_a_model_without_shots_ball_or_defence_has_a_playbook(page):
    entries = playbook(own_tags_model(), "offence")
    with serve(own_tags_model()) as club:
        page.goto(f"{club.url}/playbook/")
        expect_diagrams(page, entries)
        expect(page.locator("#key > span")).to_have_text(["A carrier's run", "Other players"])
        page.locator(".actions button").first.click()
        expect(page.locator(".gallery .marker")).not_to_have_count(0)
        expect(page.locator(".gallery :is(.ball, .shot, .foil, .outcome)")).to_have_count(0)
        expect(page.get_by_role("button", name="Find")).to_have_count(0)
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Evidence").click()
        expect(page.locator(".silhouettes svg")).to_have_count(len(entries))
        page.get_by_role("button", name="Defence").click()
        expect(page.locator("#absence")).to_contain_text("these matches have none")
