import csv

import numpy as np
import plotly.graph_objects as go
import pytest
from playwright.sync_api import expect

from backcourt_models.errors import InputError
from backcourt_models.files import write_whole
from backcourt_offline.reports.page import Report
from backcourt_offline.reports.spreadsheet import write_csv
from backcourt_offline.reports.terminal import Terminal
from tests.browser import browser, page  # noqa: F401

NAME = "</script><b>A</b> &amp; <a href='x'>B</a>"


def test_a_report_loads_nothing_and_shows_names_as_typed(page, tmp_path):  # noqa: F811
    report = Report(NAME)
    report.section(NAME)
    report.table([NAME, "Score"], [[NAME, 1.234], ["7", None]])
    report.figure(go.Figure(go.Bar(x=np.array([NAME, "7"]), y=np.array([1.0, 2.0]))))
    report.figure({"data": [{"type": "bar", "x": ["7", "1"], "y": [1, 2]}]})
    report.write(tmp_path / "report.html")
    loads = []
    page.on("request", lambda request: loads.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".drawn .xtick")).to_have_text([NAME, "7", "7", "1"])
    expect(page.locator("h1, h2, td")).to_have_text([NAME, NAME, NAME, "1.23", "7", "–"])
    assert loads == [page.url]
    assert (tmp_path / "report.html").stat().st_size < 7e6


def test_no_cell_becomes_a_formula(tmp_path):
    write_csv(tmp_path / "t.csv", ["=a"], [["+1"], [" -ü"], ["@x"], [-1.5], [float("nan")]])
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        assert [row[0] for row in csv.reader(file)] == ["'=a", "'+1", "' -ü", "'@x", "-1.5", ""]


def test_a_file_is_replaced_with_its_permissions_and_a_fault_is_named(tmp_path):
    (path := tmp_path / "kept").touch(0o600)
    write_whole(path, b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)
    for bad in (tmp_path / "no" / "folder", tmp_path):
        with pytest.raises(InputError, match="cannot write"):
            write_whole(bad, b"")
    assert list(tmp_path.iterdir()) == [path]


def test_the_terminal_obeys_no_name(capsys):
    Terminal().table(["[bold]A"], [["[/x]\x1b[2J"]])
    assert capsys.readouterr().out.split()[::2] == ["[bold]A", "[/x]\ufffd[2J"]
