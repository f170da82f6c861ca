"""Every command, page and export gives the same totals for one match, and no zero for unknown."""

import csv
import re
from collections import Counter
from dataclasses import replace

import pytest
from kloppy import sportscode
from playwright.sync_api import expect
from typer.testing import CliRunner

import backcourt
from backcourt.cli import app
from backcourt_models.messages import Play, Possession, Shot
from backcourt_models.records import BALL
from backcourt_models.tactics.model_file import save_model
from backcourt_offline.reports.document import Facts, Table
from backcourt_offline.review.analyzed_match import analyze_match
from backcourt_offline.review.report import match_report
from backcourt_offline.review.timeline import rows_of
from backcourt_offline.simulator import write_match
from tests.browser import browser, page  # noqa: F401
from tests.plays import club_match, only
from tests.stream.api.club import club_model, match, serve


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("totals")
    write_match(club_match(7, 16), folder / "match")
    save_model(club_model(), folder / "club.model")
    return folder


@pytest.fixture(scope="module")
def found(folder):
    return backcourt.analyze(folder / "match", club_model())


@pytest.fixture(scope="module")
def home():
    return match().start.teams[0]


@pytest.fixture(scope="module")
def totals(found, home):
    """The home team's shots, goals, turnovers and plays, counted here from the bare messages."""
    own = [m for m in found.messages if getattr(m, "team", None) == home.id]
    shots = [m.outcome for m in own if isinstance(m, Shot)]
    true = [shot.outcome for shot in club_match(7, 16).truth.shots if shot.team == home.id]
    lost = [m for m in own if isinstance(m, Possession) and m.ended == "turnover"]
    assert shots.count("goal") == true.count("goal") > 0
    assert lost
    return len(shots), shots.count("goal"), len(lost), sum(isinstance(m, Play) for m in own)


def run(folder, command, out=None):
    arguments = [command, str(folder / "match"), "--model", str(folder / "club.model")]
    arguments += ["--out", str(folder / out)] if out else []
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0
    return " ".join(result.stdout.split())


def exported(folder, team):
    run(folder, "export", "timeline.csv")
    with (folder / "timeline.csv").open(encoding="utf-8-sig") as file:
        return [row for row in csv.DictReader(file) if row["team"] == team.name and row["play"]]


def test_the_terminal_and_the_data_frames(folder, found, home, totals):
    pattern = rf"{home.name} Attacks (\d+) Shots (\d+) \(.*?\) Goals (\d+) Turnovers (\d+)"
    attacks, *printed = map(int, re.search(pattern, run(folder, "analyze")).groups())
    assert tuple(printed) == totals[:3]
    assert backcourt.inspect(folder / "match").shots == found.actions["shot"].count()
    assert len(found.attacks.filter(team=home.id)) == attacks
    actions = found.actions.filter(team=home.id)
    ended = Counter(actions["ended"])
    counted = actions["shot"].count(), ended["goal"], ended["turnover"], actions["play"].count()
    assert counted == totals


def test_the_exports(folder, home, totals):
    rows = exported(folder, home)
    kinds, outcomes = (Counter(row[column] for row in rows) for column in ("action", "outcome"))
    plays = sum(bool(row["play_start_ms"]) for row in rows)
    assert (kinds["shot"], outcomes["goal"], kinds["turnover"], plays) == totals
    # The scout reads the hall's clock, and the export's is off by as much as his lag varies.
    logged = [(e.kind, e.clock_ms) for e in match().timeline if getattr(e, "team", None) == home.id]
    for kind, clock_ms in logged:
        if kind in ("shot", "turnover"):
            errors = [abs(int(row["clock_ms"]) - clock_ms) for row in rows if row["action"] == kind]
            assert min(errors) < 5000

    run(folder, "export", "timeline.xml")
    clips = [code.labels for code in sportscode.load(str(folder / "timeline.xml")).codes]
    labels = Counter(text for clip in clips if clip["Team"] == home.name for text in clip.values())
    assert (labels["shot"], labels["goal"], labels["turnover"]) == totals[:3]


def test_the_report_the_pages_and_the_overlay(folder, home, totals, page):  # noqa: F811
    shots, goals, turnovers, plays = totals
    by_play = {}
    for row in exported(folder, home):
        by_play.setdefault(row["play"], Counter()).update(["times", row["action"], row["outcome"]])

    run(folder, "report", "report.html")
    page.goto((folder / "report.html").as_uri())
    section = page.locator("section", has_text=f"{home.name} in attack")
    labels, values = (section.locator(tag).all_text_contents() for tag in ("dt", "dd"))
    facts = dict(zip(labels, values, strict=True))
    assert tuple(int(facts[key]) for key in ("Shots", "Goals", "Turnovers", "Plays run")) == totals
    for name, its in by_play.items():
        row = f"{name} {its['times']} {its['shot']} {its['turnover']} {its['goal']} "
        expect(section.locator("table").first.get_by_role("row", name=row)).to_have_count(1)

    with serve(club_model()) as club:
        club.send(backcourt.read_match(folder / "match").records())
        page.goto(f"{club.url}/#timeout")
        expect(page.locator("#home-score")).to_have_text(str(goals))
        for place, value in enumerate((goals, shots, turnovers)):
            expect(page.locator(".runs.home dd").nth(place)).to_have_text(str(value))
        for name, its in by_play.items():
            row = page.locator(".runs.home tr", has=page.get_by_text(name, exact=True))
            chances = its["shot"] + its["turnover"]
            expect(row.locator(".times")).to_have_text(str(its["times"]))
            expect(row.locator(".return b")).to_have_text(
                f"{its['goal']}/{chances}" * bool(chances)
            )
        page.get_by_role("link", name="Shots").click()
        expect(page.locator(".shotmap.home .tally")).to_have_text(f"{shots} shots · {goals} goals")
        expect(page.locator(".shotmap.home g.spot")).to_have_count(shots)
        _, aired = club.ask("vmix", graphic="counts", team="home", floor=0)

    on_air = [row for row in aired if row["on_air"] == "1"]
    for row in on_air:
        its = by_play[row["tactic"].replace("Public", "Secret")]
        shown = [int(row[column]) for column in ("times", "shots", "lost", "goals")]
        assert shown == [its["times"], its["shot"], its["turnover"], its["goal"]]
    assert on_air and plays


def home_attack(recording):
    """The headline figures and the rows by play of the report's section on the attack."""
    analyzed = analyze_match(recording, club_model())
    report = match_report([analyzed], club_model(), recording.start.teams[0].id)
    (blocks,) = (each.blocks for each in report.sections if each.heading.endswith("in attack"))
    (facts,) = (block.values for block in blocks if isinstance(block, Facts))
    table = next(block for block in blocks if isinstance(block, Table))
    return facts, table, rows_of(analyzed, {})


def test_without_the_ball_no_shot_is_counted_and_nothing_is_called_free_play(home, totals):
    recording = replace(only(match(), lambda t: t.team != BALL), timeline=match().timeline)
    facts, table, rows = home_attack(recording)
    assert facts["Goals"] == str(totals[1])
    logged = Counter(e.kind for e in match().timeline if getattr(e, "team", None) == home.id)
    assert (facts["Turnovers"], facts["Seven-metres won"]) == (
        str(logged["turnover"]),
        str(logged["seven_metre_won"]),
    )
    assert "Shots" not in facts
    assert list(table.columns) == ["Play", "Times"]
    assert "Free play" not in {row.play for row in rows}


def test_without_the_other_team_or_a_scout_turnovers_and_goals_are_not_known(home):
    facts, _, rows = home_attack(only(match(), lambda track: track.team in (home.id, BALL)))
    assert not facts.keys() & {"Goals", "Goals per attack", "Turnovers", "Seven-metres won"}
    assert int(facts["Attacks"]) > 0
    assert "turnover" not in {row.action for row in rows}
