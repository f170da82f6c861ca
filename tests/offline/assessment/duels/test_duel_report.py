from dataclasses import replace

from playwright.sync_api import expect

from backcourt_models.records import Player
from backcourt_offline.assessment.duels import assess, read_marks
from backcourt_offline.assessment.duels.report import duel_report
from backcourt_offline.reports.html import write_html
from tests.browser import browser, page  # noqa: F401


def test_the_page_draws_every_figure_and_names_stay_text(session, page, tmp_path):  # noqa: F811
    folder, duels, _ = session(105, 30)
    duels[0] = replace(duels[0], attacker=Player("x", "T", "<b>Player 7</b>"))
    assessment = assess(duels, marks=read_marks(folder / "marks.csv", duels))
    write_html(tmp_path / "duels.html", duel_report(assessment))
    page.goto((tmp_path / "duels.html").as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(9)
    expect(page.get_by_role("cell", name="<b>Player 7</b>")).to_be_visible()
    expect(page.locator(".ytick", has_text="<b>Player 7</b> (1)")).to_have_count(2)
    expect(page.get_by_text("These duels are simulated.")).to_be_visible()
