"""Matches without tracking: a real one from DataCore, and plain tables."""

import json

import polars as pl
import pytest
from playwright.sync_api import expect

import backcourt
from backcourt_models.errors import InputError
from backcourt_offline.review.analyzed_match import analyze_matches
from backcourt_offline.review.report import match_report
from tests.browser import browser, page  # noqa: F401
from tests.cli.test_library import run
from tests.offline.dossier.pages import cards, facts, section, tables
from tests.stream.api.club import serve

WINNERS, LOSERS = "fea93a14", "fe8d1885"
SHEET = """clock,kind,team,player,outcome,keeper
00:30,shot,Harbour,Berg,goal,Lind
01:00,shot,Valley,Dahl,saved,Moe
01:20,turnover,Harbour,Berg,,
01:30,shot,Valley,Dahl,wide,Moe
01:50,turnover,Harbour,Berg,,
02:10,shot,Valley,Dahl,saved,Moe
02:14,shot,Valley,Ek,goal,Moe
03:10,shot,Harbour,Berg,saved,Lind
04:05,shot,Valley,Ek,goal,Moe
05:15,shot,Harbour,Berg,goal,Lind
"""


@pytest.fixture
def real(real_data):
    return real_data / "handball" / "datacore_match.json"


def dossier(path, team):
    return match_report(analyze_matches([path], None), None, team)


def sheet(folder, text=SHEET, name="derby.csv"):
    (folder / name).write_text(text)
    return folder / name


@pytest.mark.parametrize(("team", "known"), [(WINNERS, (27, 47, 6, 6)), (LOSERS, (25, 44, 4, 10))])
def test_the_known_values_of_a_real_match(real, team, known):
    report = dossier(real, team)
    totals = facts(section(report, "in attack"))
    labels = "Goals", "Shots", "Seven-metres won", "Turnovers"
    assert tuple(int(totals[label]) for label in labels) == known
    assert totals["Attacks"] == "51"  # the teams take turns, so they have as many
    assert section(report, "seven-metres").note.startswith(f"They took {known[2]} ")
    own, other = (5, 6) if team == WINNERS else (6, 5)  # five each, and the losers' red card
    assert section(report, "time-outs").note.startswith(
        f"They took 3 time-outs. They served {own} suspensions. Their opponents served {other}."
    )
    assert "24 Aug 2023" in " ".join(report.subtitle.split())
    assert not [each for each in report.sections if each.heading.endswith("plays")]


def test_the_real_keeper_and_zones(real):
    rows = [row["data"] for row in json.loads(real.read_text())]
    (keeper,) = (
        r["options"] for r in rows if r["eventType"] == "person" and r["personId"][-2:] == "0e"
    )
    report = dossier(real, LOSERS)
    card = cards(section(report, "keepers"))[f"{keeper['name']} ({keeper['bib']})"]
    assert card.note.startswith("Saved 14 of 37 ")
    wing = [r for r in rows if r.get("subType") == "wing" and r["entityId"].startswith(LOSERS)]
    right = [r["success"] for r in wing if r["options"]["location"] == "RIGHT"]
    row = tables(section(report, ": shots"))["From"]["Right wing"]
    assert (int(row["Shots"]), int(row["Goals"])) == (len(right), sum(right))


def test_the_library_gives_the_same_dossier_and_keeps_the_match_once(real, tmp_path):
    library, out = backcourt.Library(tmp_path / "data"), tmp_path / "out.html"
    assert [library.add(real)["outcome"].item() for _ in range(2)] == ["added", "unchanged"]
    run("report", real, "--team", WINNERS, "--out", out)
    from_file = out.read_text()
    run("report", "--data", tmp_path / "data", "--team", WINNERS, "--out", out)
    assert out.read_text() == from_file
    assert library.attacks(team=WINNERS, ended="goal").height == 27
    rows = tables(section(dossier(real, WINNERS), "in attack"))["Situation"]
    for name in "First wave", "Short-handed", "Player more", "After time-out", "Behind late":
        assert library.attacks(team=WINNERS, situation=name).height == int(rows[name]["Attacks"])
    assert library.shots().select(pl.len(), pl.col("x").count()).row(0) == (91, 0)


def test_attacks_follow_from_the_order_of_the_entries(tmp_path):
    (match,) = analyze_matches([sheet(tmp_path)], None)
    assert [(attack.team[0], attack.ended) for attack in match.log.attacks()] == [
        *[("H", "goal"), ("V", "saved"), ("H", "turnover"), ("V", "wide"), ("H", "turnover")],
        *[("V", "goal"), ("H", "saved"), ("V", "goal"), ("H", "goal")],
    ]
    keepers = cards(section(match_report([match], None, "harbour"), "keepers"))
    assert keepers["Moe"].note.startswith("Saved 2 of 4 ")


def test_three_lost_balls_in_a_row_are_three_attacks(tmp_path):
    lost = "06:00,turnover,Valley,Ek,,\n06:30,turnover,Harbour,Berg,,\n07:00,turnover,Valley,Ek,,\n"
    totals = facts(section(dossier(sheet(tmp_path, SHEET + lost), "Harbour"), "in attack"))
    assert (totals["Attacks"], totals["Turnovers"]) == ("6", "3")


def test_without_lost_balls_attacks_are_not_known(tmp_path):
    shots = "".join(line for line in SHEET.splitlines(keepends=True) if "turnover" not in line)
    report = dossier(sheet(tmp_path, shots), "Harbour")
    assert facts(section(report, "in attack")) == {"Shots": "3", "Goals": "2"}
    assert "Goals per attack" not in tables(section(report, "Matches"))["Date"]["derby"]


def test_corrections_and_repeats_count_once(tmp_path):
    text = "id,t_ms,kind,team,outcome,deleted\n"
    entries = "1,1000,shot,A,saved,", "2,30000,shot,B,goal,", "3,31000,shot,B,goal,"
    entries += "4,60000,shot,A,goal,", "5,70000,shot,B,wide,", "1,80000,shot,A,goal,"
    entries += ("4,90000,shot,A,goal,yes",)
    (match,) = analyze_matches([sheet(tmp_path, text + "\n".join(entries))], None)
    assert match.log.score == {"A": 1, "B": 1}
    assert [attack.ended for attack in match.log.attacks()] == ["goal", "goal", "wide"]


def test_a_return_match_is_another_and_a_corrected_log_is_not(tmp_path):
    library = backcourt.Library(tmp_path / "data")
    logs = SHEET, SHEET.replace("0,", "7,").replace("5,", "1,"), SHEET.replace("wide", "blocked")
    outcomes = [library.add(sheet(tmp_path, text))["outcome"].item() for text in logs]
    assert outcomes == ["added", "added", "updated"]


def test_the_tracking_takes_the_place_of_the_log_and_never_the_reverse(tmp_path):
    run("simulate", tmp_path / "season", "--minutes", 10)
    (folder,), library = (tmp_path / "season").iterdir(), backcourt.Library(tmp_path / "data")
    paths = folder / "events.json", folder, folder / "events.json"
    outcomes = [library.add(path)["outcome"].item() for path in paths]
    assert outcomes == ["added", "updated", "incomplete"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SHEET.replace("Valley", "Harbour"), "there must be two"),
        (SHEET.replace("shot,Valley,Ek", "shot,,Ek"), "every shot must name its team"),
        ("clock,kind,team\n01:00,turnover,A\n", "neither positions nor shots"),
    ],
)
def test_a_log_that_is_no_match_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"derby.csv: .*{cause}"):
        analyze_matches([sheet(tmp_path, text)], None)


def test_a_folder_that_has_lost_its_positions_is_still_an_error(tmp_path):
    sheet(tmp_path)
    with pytest.raises(InputError, match="no positions"):
        analyze_matches([tmp_path], None)


def test_the_librarys_pages_show_it(tmp_path, page):  # noqa: F811
    backcourt.Library(tmp_path / "data").add(sheet(tmp_path))
    with serve(None, data=tmp_path / "data", compile_first=False) as club:
        page.goto(f"{club.url}/matches/")
        page.get_by_role("link", name="Harbour – Valley").click()
        expect(page.get_by_text("9 attacks")).to_be_visible()
        expect(page.get_by_text("Nobody is tracked here")).to_be_visible()


def log_of(outcomes, seven_metre="no"):
    """The teams shoot in turn, against keepers called K, and Harbour then lose the ball."""
    rows = [
        f"{n + 1:02}:00,shot,{('Harbour', 'Valley')[n % 2]},P,{outcome},K,{seven_metre}"
        for n, outcome in enumerate(outcomes)
    ]
    header = "clock,kind,team,player,outcome,keeper,seven_metre"
    return "\n".join([header, *rows, "29:00,turnover,Harbour,P,,,"])


def test_a_log_of_goals_gives_no_shots_attacks_or_rates(tmp_path):
    report = dossier(sheet(tmp_path, log_of(["goal"] * 12)), "Harbour")
    totals = facts(section(report, "in attack"))
    assert totals == {"Goals": "6", "Turnovers": "1", "Seven-metres won": "0"}
    assert report.sections[-1].heading == "Harbour in attack"


@pytest.mark.parametrize("seven_metre", ["no", "yes"])
def test_a_miss_of_unknown_kind_is_not_held_against_the_keeper(tmp_path, seven_metre):
    text = log_of(["goal", "goal", "missed", "missed"], seven_metre)
    headings = [each.heading for each in dossier(sheet(tmp_path, text), "Harbour").sections]
    assert "Harbour: keepers" not in headings


def test_shots_without_a_zone_have_no_map_and_no_worth(tmp_path):
    report = dossier(sheet(tmp_path), "Harbour")
    assert not [each for each in report.sections if each.heading.endswith(("shots", "shoots"))]
    assert "Most from" not in tables(section(report, "shooters"))["Player"]["Berg"]
