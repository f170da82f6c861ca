"""The playbook in Chromium, against a running server."""

from urllib.parse import quote

from playwright.sync_api import expect

from backcourt_models.playbook import playbook
from tests.stream.desk.club import TOKENS, attacks, club_model, records, serve
from tests.stream.processes import eventually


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
        named = [names[seen.tactic] for _, seen in reversed(attacks()) if seen.tactic]
        expect(page.locator(".tactic.recognised")).to_have_text(named)


def test_tactics_are_merged_split_dismissed_and_restored(page):
    first, second, *others = playbook(club_model(), "offence")
    with serve(club_model()) as club:
        page.goto(f"{club.url}/playbook/")
        card = page.locator(".card").first
        card.get_by_role("button", name="Merge").click()
        card.get_by_role("button", name=second.name, exact=True).click()
        expect(page.locator(".card")).to_have_count(1 + len(others))
        card = page.locator(".card", has_text="Split")
        card.get_by_role("button", name=f"{len(first.members + second.members)} moves").click()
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
        rates = [f"{int(100 * entry.goal_rate.rate + 0.5)}%" for entry in entries]
        expect(page.locator(".rate b")).to_have_text(rates)
        expect(page.locator("input.name").first).not_to_be_editable()
        ball = page.locator(".ball").first
        expect(ball).not_to_have_attribute("transform", ball.get_attribute("transform"))

        page.get_by_role("button", name="Evidence").click()
        means = [f"{entry.silhouette:.2f}" for entry in entries]
        expect(page.locator(".silhouettes li:not(.axis) .value")).to_have_text(means)
        verdicts = ["kept" if test.passed else "dropped" for test in catalogue.chance_tests]
        expect(page.locator(".chance li:not(.axis) .value")).to_have_text(verdicts)
        expect(page.locator(".sweep li", has_text="chosen")).to_have_count(1)
