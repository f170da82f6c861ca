import csv
import json

import polars as pl
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from backcourt.cli import app
from backcourt_models.errors import InputError
from backcourt_offline.simulator import Settings, simulate_match, write_match
from tests.browser import browser, page  # noqa: F401
from tests.squads import TRUTH, squad_frame

ODD_NAME = "=[red]<i>Player 1</i>"


@pytest.fixture
def table(tmp_path):
    frame = squad_frame().with_columns(pl.col("name").replace("Player 1", ODD_NAME))
    frame.write_csv(tmp_path / "squad.csv")
    return tmp_path / "squad.csv"


def profiles(*arguments):
    result = CliRunner().invoke(app, ["profiles", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_json(table):
    found = json.loads(profiles(table, "--json", "--assign", "height=178,sprint=3.9,steps=9000"))
    assert [athlete["cluster"] for athlete in found["athletes"]] == (TRUTH + 1).tolist()
    assert len(found["comparison"]) == 18
    assert found["assignment"]["cluster"] == 2


def test_terminal_spreadsheet_and_report(table, tmp_path, page):  # noqa: F811
    sheet, report = tmp_path / "out.csv", tmp_path / "out.html"
    options = ["--features", "Height,steps", "--algorithm", "kmeans", "--k", "3"]
    newcomer = ["--assign", "height=186", "--assign", "steps=16500"]
    printed = profiles(table, *options, *newcomer, "--csv", sheet, "--html", report)
    assert "The new athlete is in cluster 3: very high steps" in printed
    assert ODD_NAME in printed

    rows = list(csv.reader(sheet.read_text("utf-8-sig").splitlines()))
    assert rows[0] == ["athlete", "cluster", "type", "height", "steps"]
    assert rows[1][:2] == ["'" + ODD_NAME, "1"]

    page.goto(report.as_uri())
    page.wait_for_selector("body.drawn")
    expect(page.locator(".barlayer .trace")).to_have_count(2)  # two features make no radar
    expect(page.locator(".indicatorlayer .number")).to_have_text(["186", "16500"])
    expect(page.get_by_role("figure", name="Dendrogram")).to_contain_text(ODD_NAME)
    expect(page.locator("i")).to_have_count(0)


def test_the_table_is_never_overwritten(table):
    before = table.read_bytes()
    with pytest.raises(InputError, match="files that were read"):
        profiles(table, "--csv", table)
    assert table.read_bytes() == before


def test_a_tracked_match(tmp_path):
    write_match(simulate_match(1, Settings(minutes=1)), tmp_path / "match")
    found = json.loads(profiles(tmp_path / "match", "--method", "guards", "--json"))
    assert len(found["athletes"]) >= 14
    assert "distance (m/min)" in found["features"]
