import csv
import socket
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus

from backcourt_offline.assessment.workbench.controls import naming_controls
from backcourt_offline.simulator import Settings, simulate_match, write_match
from backcourt_offline.simulator.drills import simulate_drills, write_drills
from tests.browser import browser, page  # noqa: F401
from tests.needs import TIMEOUT
from tests.squads import TRUTH, squad_frame
from tests.stream.processes import eventually, running

ODD_COLUMN = "steps **a** :red[a] :smile: <i>b</i>"

# Notes and stops the server's every attempt to reach or look up anything, before it is made.
WATCH = """
import sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        with open({log!r}, "a") as log:
            print(event, arguments, file=log)
        raise OSError("the workbench must stay on this machine")

sys.addaudithook(watch)
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The workbench, for a user whose own Streamlit settings ask for what it must not do."""
    home = tmp_path_factory.mktemp("home")
    log = home / "reached"
    (home / "sitecustomize.py").write_text(WATCH.format(log=str(log)))
    (home / ".streamlit").mkdir()
    (home / ".streamlit" / "config.toml").write_text("[browser]\ngatherUsageStats = true\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(home), prepend=":")
        patch.setenv("HOME", str(home))
        with running("workbench", cwd=home) as server:
            yield server
    assert not log.exists(), log.read_text()


@pytest.fixture
def app(server, page):  # noqa: F811
    elsewhere = []
    page.route(
        lambda url: not url.startswith(server.url),
        lambda route: (elsewhere.append(route.request.url), route.abort()),
    )
    page.goto(server.url)
    yield page
    expect(page.get_by_test_id("stException")).to_have_count(0)
    assert elsewhere == []


def settle(app):
    """Wait until Streamlit has drawn the page, and has removed what is left of the one before."""
    expect(app.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def expect_shown(locator):
    """While Streamlit draws, an element can be there twice, at which `to_be_visible` gives up."""
    expect(locator.filter(visible=True)).to_have_count(1)


def press(locator):
    settle(locator.page)
    expect_shown(locator)
    locator.filter(visible=True).last.click()


def upload(app, *paths):
    settle(app)
    app.locator("input[type=file]").first.set_input_files(paths)


def choose(app, label, option):
    """Pick from a list. Streamlit closes an open list when it draws it anew, so try again."""

    def was_picked():
        settle(app)
        try:
            app.keyboard.press("Escape")
            app.get_by_role("combobox", name=label).last.click()
            app.keyboard.press("ControlOrMeta+A")
            app.keyboard.type(option)
            listed = app.get_by_role("option", name=option, exact=True)
            listed.wait_for(timeout=5000)
        except PlaywrightTimeout:
            return False
        # An ordinary click would wait in vain if the list had closed by now.
        return listed.evaluate_all("all => all.map((option) => option.click()).length")

    eventually(was_picked)
    app.keyboard.press("Escape")


def downloaded_rows(app, label):
    with app.expect_download() as download:
        press(app.get_by_role("button", name=label))
    return list(csv.reader(Path(download.value.path()).read_text("utf-8-sig").splitlines()))


def test_from_upload_to_gauges(app, tmp_path):
    frame = squad_frame().rename({"steps": ODD_COLUMN})
    frame[0, "sprint"] = 0
    frame.write_excel(tmp_path / "squad.xlsx")
    upload(app, tmp_path / "squad.xlsx")
    expect_shown(app.get_by_text("A 0 lies far from all other values in sprint"))

    choose(app, "A zero means missing in", "sprint")
    expect_shown(app.get_by_text("which each preparation fills: sprint (1)"))

    press(app.get_by_role("tab", name="Comparison"))
    expect(app.get_by_role("tabpanel").locator("tr:visible")).to_have_count(1 + 18 + 1 + 3)

    press(app.get_by_role("tab", name="Your values"))
    form = app.get_by_test_id("stForm")
    labels = form.get_by_test_id("stWidgetLabel")
    expect(labels).to_have_count(3)
    assert labels.last.inner_text().replace("\u2060", "").strip() == ODD_COLUMN
    for field, value in zip(
        form.get_by_role("spinbutton").all(), ("177", "3.875", "9100"), strict=True
    ):
        field.fill(value)
    press(app.get_by_role("button", name="Find the cluster"))
    expect_shown(app.get_by_role("heading", name="The new athlete is in cluster 2"))
    expect(app.locator(".polarlayer .trace")).to_have_count(2)
    expect(app.locator(".indicatorlayer .number")).to_have_text(["177", "3.875", "9100"])

    press(app.get_by_role("tab", name="Download"))
    rows = downloaded_rows(app, "Download clusters")
    assert [int(row[1]) for row in rows[1:]] == (TRUTH + 1).tolist()


def test_a_bad_file_is_explained_by_its_own_name(app, tmp_path):
    (tmp_path / "squad.csv").write_text("name,goals\nA,1\nB,2\nC,many\n")
    upload(app, tmp_path / "squad.csv")
    message = app.get_by_test_id("stAlertContentError").last.inner_text().replace("\u2060", "")
    assert message.strip() == "squad.csv, line 4: goals is 'many', which is not a number"
    squad_frame().write_csv(tmp_path / "better.csv")
    upload(app, tmp_path / "better.csv")
    expect_shown(app.get_by_role("tab", name="Types"))


def test_duels(app, tmp_path):
    write_drills(simulate_drills(1, 30, 1.0), tmp_path / "session")
    press(app.get_by_role("link", name="Duels"))
    expect_shown(app.get_by_role("heading", name="One against one"))
    upload(app, *(tmp_path / "session").glob("*.csv"))
    expect_shown(app.get_by_role("heading", name="Patterns", exact=True))
    expect(app.locator(".js-plotly-plot")).to_have_count(8)
    expect(app.locator("table").last.locator("tr")).to_have_count(1 + 30)
    assert len(downloaded_rows(app, "Download duels")) == 1 + 30


def go_to_teamwork(app):
    press(app.get_by_role("link", name="Teamwork"))
    expect_shown(app.get_by_role("heading", name="Teamwork"))
    return app.get_by_test_id("stMain")


@pytest.fixture(scope="module")
def season(tmp_path_factory):
    folder = tmp_path_factory.mktemp("matches") / "season"
    for seed, name in enumerate(("first", "second"), start=1):
        write_match(simulate_match(seed, Settings(minutes=2, clubs=2)), folder / name)
        (folder / name / "truth.json").unlink()
    return folder


def test_a_tracked_match_takes_the_name_of_its_result(app, season, tmp_path):
    report = go_to_teamwork(app)
    upload(app, *(season / "first").iterdir())
    expect(report).to_contain_text("Betweenness")
    team = app.get_by_role("combobox", name="Team").last.input_value()
    (tmp_path / "r.csv").write_text(f"match,team,scored,conceded,side\nDerby,{team},31,29,H\n")
    upload(app, tmp_path / "r.csv")
    press(app.get_by_text("Line-up and results"))
    expect(report).to_contain_text("31:29")


def test_several_matches_as_folders(app, season):
    report = go_to_teamwork(app)
    app.locator("input[webkitdirectory]").first.set_input_files(season)
    matches = report.get_by_role("definition").first
    expect(matches).to_have_text("2")  # the files arrive one by one
    choose(app, "Matches", "second")
    expect(matches).to_have_text("1")


def test_who_cannot_play_stays_out(app, real_data, tmp_path):
    events = pl.read_csv(real_data / "football/huskies/fullevents.csv", infer_schema=False)
    events.filter(pl.col("MatchID").is_in(["1", "38"])).write_csv(tmp_path / "fullevents.csv")
    report = go_to_teamwork(app)
    upload(app, tmp_path / "fullevents.csv")
    press(app.get_by_text("Line-up and results"))
    expect(report).to_contain_text("Position scores")
    choose(app, "Cannot play", "F2")
    expect(report).to_contain_text("Cannot play: F2.")
    choose(app, "Cannot play", "F6")  # he did not play in match 1
    expect(report).to_contain_text("Cannot play: F2, F6.")
    press(app.get_by_text("Pass network", exact=True))
    expect(report).to_contain_text("Betweenness")
    choose(app, "Matches", "1")
    press(app.get_by_text("Line-up and results"))
    expect(report).to_contain_text("Cannot play: F2, F6.")
    press(app.get_by_role("link", name="Duels"))
    expect(report).to_contain_text("See how players take on")
    go_to_teamwork(app)
    expect(report).to_contain_text("Cannot play: F2, F6.")
    expect(report.locator("table").first).not_to_contain_text("F2")
    expect_shown(app.get_by_text("fullevents.csv"))


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (
            "check --sport and --units",
            "check “Sport” and “Unit of positions” (see Reading options)",
        ),
        (
            "a and b each list drills: choose one with --drills",
            "a and b each list drills: remove all but one",
        ),
    ],
)
def test_an_error_names_controls_and_no_options(message, shown):
    assert naming_controls(message) == shown


def test_another_sites_page_is_refused_without_a_look_up(server):
    with pytest.raises(InvalidStatus, match="403"):
        server.socket("/_stcore/stream", origin="http://elsewhere.invalid")


def backcourt(*arguments, before=""):
    code = f"import sys\n{before}\nfrom backcourt.cli import main\nmain()"
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT)


def test_without_the_extra_there_is_one_line():
    ended = backcourt("workbench", before="sys.modules['streamlit'] = None")
    advice = "backcourt: the workbench needs Streamlit: pip install 'backcourt[workbench]'\n"
    assert (ended.returncode, ended.stderr) == (1, advice)


def test_a_taken_port_is_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        ended = backcourt("workbench", "--port", str(port))
    assert ended.stderr.startswith(f"backcourt: cannot listen on 127.0.0.1:{port}")
