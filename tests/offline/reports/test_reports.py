import csv
import re
import subprocess
import sys
import zlib
from functools import partial

import numpy as np
import pytest
from playwright.sync_api import expect

from backcourt_models.errors import InputError
from backcourt_models.files import write_whole
from backcourt_offline.reports.cells import Rows
from backcourt_offline.reports.document import Document
from backcourt_offline.reports.html import write_html
from backcourt_offline.reports.spreadsheet import write_csv
from backcourt_offline.reports.terminal import print_document
from tests.browser import browser, page  # noqa: F401
from tests.stream.processes import eventually

NAME = "</script><b>A</b> &amp; <a href='x'>B</a>"


def bars(names):
    return {"data": [{"type": "bar", "x": names, "y": [1, 2]}]}


def test_a_report_loads_nothing_and_shows_names_as_typed(page, tmp_path):  # noqa: F811
    report = Document(NAME)
    report.section(NAME)
    report.table([NAME, "Score"], [[NAME, 1.234], ["7", None]])
    report.chart(bars, np.array([NAME, "7"]))
    report.chart(bars, ["7", "1"])
    write_html(tmp_path / "report.html", report)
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
    report = Document()
    report.table(["[bold]A"], [["[/x]\x1b[2J"]])
    print_document(report)
    assert capsys.readouterr().out.split()[::2] == ["[bold]A", "[/x]\ufffd[2J"]


def test_the_terminal_builds_no_chart_and_prints_all_else(capsys):
    report = Document("Title", "Subtitle")
    report.facts({"Shots": 3, "Rate": None})
    report.section("Only drawings", "About the drawings")
    report.chart(pytest.fail, caption="Map")
    report.section("Pace", "About the pace")
    report.chart(pytest.fail, note="The grey band", alternative=Rows(["Minute"], [[1.5]]))
    report.text("Last", None, "")
    print_document(report)
    printed = " ".join(capsys.readouterr().out.replace("─", "").split())
    assert printed == "Title Subtitle Shots 3 Rate – Pace About the pace Minute 1.50 Last"


def test_the_terminal_needs_no_other_renderers_library():
    script = "import sys, backcourt_offline.reports.terminal; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"jinja2", "plotly", "streamlit"} & set(loaded)


def test_a_row_takes_blocks_until_it_is_full():
    report = Document()
    for width in ("half", "two-thirds", "third", "quarter", "half", "full"):
        report.table([], [], width=width)
    rows = [[block.width for block in row] for row in report.sections[0].rows()]
    assert rows == [["half"], ["two-thirds", "third"], ["quarter", "half"], ["full"]]


def fills(drawn, place):
    return drawn.bounding_box() == pytest.approx(place.bounding_box(), abs=1)


def test_a_report_prints_the_same_from_any_window_width(page, tmp_path):  # noqa: F811
    report = Document("Title")
    report.chart(bars, ["A", "B"], width="half")
    report.table(["Play"], [["Crossing"]], width="half")
    to_scale = {"xaxis": {"range": [0, 9]}, "yaxis": {"range": [0, 9], "scaleanchor": "x"}}
    report.chart(lambda: bars([1, 2]) | {"layout": to_scale}, width="quarter")
    write_html(tmp_path / "report.html", report)
    printed = []
    for width in (1280, 680, 360):
        page.set_viewport_size({"width": width, "height": 720})
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_selector("body.drawn")
        pdf = page.pdf(prefer_css_page_size=True)
        streams = re.findall(rb"/FlateDecode[^>]*>> stream\n(.*?)\nendstream", pdf, re.DOTALL)
        printed.append([zlib.decompress(stream) for stream in streams])
        drawn, place = (page.locator(part).first for part in (".main-svg", ".plot"))
        eventually(partial(fills, drawn, place))
    size = re.search(rb"/MediaBox \[0 0 (\S+) (\S+)\]", pdf).groups()
    assert list(map(float, size)) == pytest.approx([595, 842], abs=1)  # A4, in points
    assert printed[0] == printed[1] == printed[2] != []
