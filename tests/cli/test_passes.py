"""`backcourt passes`, on a table worked by hand and on real files."""

import csv
import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from backcourt.cli import app
from backcourt_models.errors import InputError
from tests.browser import browser, page  # noqa: F401

# Pressure is 1 at x = 40 and 1.98238 at x = 100.
TABLE = """\
MatchID,TeamID,OriginPlayerID,DestinationPlayerID,MatchPeriod,EventTime,EventSubType,\
EventOrigin_x,EventOrigin_y,EventDestination_x,EventDestination_y
1,Reds,A,B,1H,60,Simple pass,40,10,40,50
1,Reds,B,A,1H,2760,Smart pass,40,50,100,50
1,Reds,B,C,2H,30,Launch,40,50,40,90
1,Blues,X,Y,2H,600,Cross,40,50,40,90
2,Reds,A,B,1H,60,Simple pass,40,10,40,50
"""
SMART = 2 * (0.3 + 0.7 * 1.98238)


def run(*arguments):
    return CliRunner().invoke(app, ["passes", *map(str, arguments)], catch_exceptions=False).stdout


@pytest.fixture
def table(tmp_path):
    def written(text=TABLE):
        (tmp_path / "passes.csv").write_text(text, encoding="utf-8")
        return tmp_path / "passes.csv"

    return written


def pairs(*arguments):
    groups = json.loads(run(*arguments, "--json"))["groups"]["2"]
    return pytest.approx({"".join(g["players"]): g["score"] for g in groups}, abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", {"AB": 2 + SMART, "XY": 1.5, "BC": 0.5}),
        ("--team reds --match 2", {"AB": 1}),
        ("--to-minute 45", {"AB": 2 + SMART}),
        ("--from-minute 45 --to-minute 50", {"BC": 0.5}),
        ("--team Blues --weight cross=3", {"XY": 3}),
    ],
)
def test_filters_and_weights(table, arguments, expected):
    assert expected == pairs(table(), *arguments.split())


@pytest.mark.parametrize(
    ("row", "gain", "note"),
    [
        ("2,Reds,B,B,1H,70,Cross,40,0,40,9", 0, "to himself"),
        ("2,Reds,,B,1H,70,Cross,40,0,40,9", 0, "without a passer"),
        ("2,Reds,B,,1H,70,Cross,40,0,40,9", 0, ""),
        ("2,Reds,B,C,1H,70,Cross,,,,", 1.5, "lack a place"),
        ("2,Reds,B,C,1H,70,Simple pass,100,9,,", 1.98238, "lack a place"),
        ("2, REDS ,b,c,1h,70,simple_PASS,40,0,40,9", 1, ""),
    ],
)
def test_odd_rows(table, row, gain, note):
    path = table(TABLE + row.replace(",c,", ",C,"))
    assert {"AB": 2 + SMART, "BC": 0.5 + gain} == pairs(path, "--team", "Reds")
    assert note in run(path)


@pytest.mark.parametrize(
    ("old", "new", "arguments", "message"),
    [
        ("EventOrigin_x", "left", "", "no column 'EventOrigin_x'"),
        ("OriginPlayerID", "who", "", "no column 'OriginPlayerID'"),
        ("Launch", "Rabona", "", "line 4: EventSubType is 'Rabona'.*--weight"),
        ("2H,30", "3H,30", "", "line 4: MatchPeriod is '3H'"),
        ("50,100", "50,105", "", "line 3: EventDestination_x is '105'"),
        ("1,Blues", "1,", "", "line 5: TeamID is empty"),
        ("1,Reds,B,C", "1,Rdes,B,C", "", "line 4: 'Rdes' is a third team in match '1'"),
        ("", "", "--team Greens", "unknown team 'Greens': choose from 'Reds', 'Blues'"),
        ("", "", "--match 3", "unknown match '3'"),
        ("", "", "--weight lob=2", "unknown kind of pass 'lob'"),
        ("", "", "--team Blues --to-minute 5", "no completed passes of 'Blues'"),
    ],
)
def test_faults_are_named(table, old, new, arguments, message):
    with pytest.raises(InputError, match=message):
        run(table(TABLE.replace(old, new)), *arguments.split())


def test_a_list_of_passes_beside_the_tracking_is_passed_over(tmp_path):
    CliRunner().invoke(app, ["simulate", str(tmp_path), "--minutes", "2"])
    (folder,) = tmp_path.iterdir()
    expected = run(folder, "--json")
    (folder / "own.csv").write_text("from,to\n101,102\n")
    assert run(folder, "--json") == expected


def test_an_id_in_full_width_letters_is_the_same_player(table):
    wide = TABLE.replace("1,Reds,B,A", "\uff11,\uff32eds,\uff22,\uff41")
    assert pairs(table(wide), "--team", "\uff32EDS") == {"AB": 2 + SMART, "BC": 0.5}


def test_a_stray_full_stop_makes_no_other_team_or_player(table):
    typed = TABLE.replace("2,Reds,A,B", "2,Reds.,A.,B")
    assert pairs(table(typed), "--team", "Reds") == {"AB": 2 + SMART, "BC": 0.5}


@pytest.mark.parametrize(("half", "late"), [("60.5", "2,760"), ("60,5", "2.760")])
def test_seconds_in_thousands_are_told_by_the_other_cells(table, half, late):
    typed = TABLE.replace(",", ";").replace(";60;", f";{half};").replace("2760", late)
    assert pairs(table(typed), "--from-minute", 44, "--to-minute", 45) == {"AB": SMART}


def test_no_input_is_overwritten_or_counted_twice(table):
    with pytest.raises(InputError, match="one of the files that were read"):
        run(table(), "--csv", table())
    with pytest.raises(InputError, match="named for two outputs"):
        run(table(), "--csv", table().with_name("out"), "--html", table().with_name("out"))
    with pytest.raises(InputError, match="both hold match '1'"):
        run(table(), table())


def test_exports_keep_names_as_text(table, tmp_path, page):  # noqa: F811
    name, out = "=<i>A</i>&", tmp_path / "out"
    path = table(TABLE.replace(",A,", f",{name},"))
    run(path, "--team", "Reds", *(f"--{kind}={out}.{kind}" for kind in ("csv", "graphml", "html")))
    with out.with_suffix(".csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[1] == ["Reds", f"'{name}", "B", "2", "2.0"]
    graph = ElementTree.parse(out.with_suffix(".graphml"))
    labels = {n.get("id"): n.findtext("*[@key='label']") for n in graph.iterfind(".//{*}node")}
    links = [
        (labels[e.get("source")], labels[e.get("target")]) for e in graph.iterfind(".//{*}edge")
    ]
    assert links == [(name, "B"), ("B", name), ("B", "C")]
    page.goto(out.with_suffix(".html").as_uri())
    expect(page.locator(".drawn .plot").first.locator(".textpoint")).to_have_text([name, "B", "C"])


def test_the_huskies_groups_without_a_slow_import(real_data):
    script = (
        "import atexit, sys; from backcourt.cli import main; "
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); main()"
    )
    arguments = [real_data / "football/huskies/passingevents.csv", "--team", "Huskies", "--json"]
    done = subprocess.run(
        [sys.executable, "-c", script, "passes", *arguments], capture_output=True, text=True
    )
    groups = json.loads(done.stdout)["groups"]
    best = groups["2"][:3] + groups["3"][:2] + groups["4"][:1]
    scores = {" ".join(g["players"]).replace("Huskies_", ""): g["score"] for g in best}
    published = {"F2 M1": 342.42, "M1 M3": 338.59, "D5 F2": 213.44, "F2 M1 M3": 816.19}
    published |= {"D5 F2 M1": 727.78, "D5 F2 M1 M3": 1354.21}
    assert scores == pytest.approx(published, abs=0.01)
    assert not {"numba", "plotly", "scipy", "sklearn"} & set(done.stderr.split())


def test_the_world_cup_final_from_wyscout(real_data):
    pytest.importorskip("kloppy")
    teams = json.loads(run(real_data / "football/wyscout_2058017.json", "--json"))["teams"]
    passes = {team["team"]: team["passes"] for team in teams}
    assert 150 < passes["France"] < 220 < 380 < passes["Croatia"] < 470
    players = {p["name"]: p for team in teams for p in team["players"]}
    for keeper in ("Hugo Lloris", "Danijel Subašić"):
        assert players[keeper]["x"] < 20
    for right_back in ("Benjamin Pavard", "Šime Vrsaljko"):
        assert players[right_back]["y"] < 20


def test_foreign_json_is_refused(tmp_path):
    pytest.importorskip("kloppy")
    (tmp_path / "other.json").write_text('{"a": 1}')
    with pytest.raises(InputError, match=r"other\.json: not wyscout's events"):
        run(tmp_path / "other.json")


def test_other_names_for_the_columns(table):
    header = "match,team,player,recipient,period,seconds,pass_type,start_x,start_y,end_x,end_y"
    path = table(header + TABLE[TABLE.index("\n") :])
    assert pairs(path) == {"AB": 2 + SMART, "XY": 1.5, "BC": 0.5}


def test_seconds_that_run_on_from_the_kick_off(table):
    path = table(TABLE.replace("2H,30", "2H,2730").replace("2H,600", "2H,5000"))
    assert pairs(path, "--from-minute", 45, "--to-minute", 46) == {"BC": 0.5}
    assert pairs(path, "--from-minute", 83, "--to-minute", 84) == {"XY": 1.5}


@pytest.mark.parametrize(
    ("times", "message"),
    [
        ([at / 4 for at in range(180)], "line 7: EventTime seems to count minutes"),
        ([*range(0, 300, 10)] * 2, "line 37: match '3' is in the table a second time"),
    ],
)
def test_minutes_and_a_match_that_was_pasted_twice_are_refused(table, times, message):
    rows = "".join(f"3,Reds,A,B,1H,{at},Cross,40,0,40,9\n" for at in times)
    with pytest.raises(InputError, match=message):
        run(table(TABLE + rows))
