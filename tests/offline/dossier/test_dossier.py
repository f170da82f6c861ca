"""The dossier on matches that are made by hand, so that every count is known."""

import dataclasses

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from backcourt_models.errors import InputError
from backcourt_models.match_log import MatchLog
from backcourt_models.messages import Shot, Suspension, TimeOut
from backcourt_models.records import Player
from backcourt_models.sport import HANDBALL
from backcourt_models.tactics.diagram import Diagram, DrawnPass, Part
from backcourt_offline.dossier.drawings import play_drawing
from backcourt_offline.reports.html import write_html
from backcourt_offline.review.analyzed_match import AnalyzedMatch
from backcourt_offline.review.report import match_report
from backcourt_offline.review.selection import ChosenAttacks
from tests.browser import browser, page  # noqa: F401
from tests.cli.test_library import run as run_command
from tests.messages import goal_event, play, possession, shot, span, state
from tests.offline.dossier.pages import cards, facts, section, tables
from tests.stream.analyzer.drill import Drill, run, standing

NOON_MS = 1_790_769_600_000
"""On 30 September 2026."""
NAME = "<img src=x onerror=alert(1)> Jönsson"


def played(attacks, roster=(), id="m", days=0, **shot_fields):
    """Team `a` runs Kreuz, and `b` then loses the ball. An attack is (formation, shooter, end)."""
    messages = [replace(state(0, clock=0), players=roster)]
    for number, (formation, shooter, outcome) in enumerate(attacks):
        t = 60 * number
        kreuz = play("a", t + 5, t + 15, "Kreuz")
        thrown, seen = shot("a", t + 20, outcome, kreuz, **shot_fields)
        messages += [span("a", t, t + 20, formation=formation), kreuz]
        messages += [replace(seen, flank="left")]
        messages += [replace(thrown, player=shooter), possession("a", t, t + 20, "shot")]
        messages += [span("b", t + 25, t + 50, formation="4:2")]
        messages += [possession("b", t + 25, t + 50, "turnover")]
    log = MatchLog(replace(message, match=id) for message in messages)
    return AnalyzedMatch(log, (), NOON_MS + days * 86_400_000, simulated=False)


STOPPED = [("6:0", "7", "goal")] * 18 + [("5:1", "7", "saved")] * 12


def test_a_finding_opens_to_its_attacks_and_they_play(page, tmp_path):  # noqa: F811
    (thrown,) = standing(run(Drill().attack_once().recording()), Shot)
    match = played(STOPPED, (Player("7", "a", NAME),), move=thrown.move)
    write_html(tmp_path / "a.html", match_report([match], None, "a"))
    page.goto((tmp_path / "a.html").as_uri())
    finding = page.locator("details").first
    expect(finding.locator("summary")).to_contain_text("The 5:1 defence stops A’s Kreuz")
    expect(finding.locator("summary")).to_contain_text("0 goals from 12 chances")
    expect(finding.locator("table")).to_be_hidden()
    finding.locator("summary").click()
    expect(finding.locator("tbody tr")).to_have_count(12)
    latest = ["30 Sep 2026", "B", "29:20", "18:0", "5:1", "Kreuz", NAME, "saved"]
    expect(finding.locator("tbody tr").first.locator("td")).to_have_text(latest)
    assert page.locator("img, script").count() == 0

    # The ball ends with the left back, and began with the right back.
    replay, ball = finding.locator("svg").first, "e => e.querySelector('.ball').getCTM().e"
    at_shot = replay.evaluate(ball)
    replay.evaluate("e => e.pauseAnimations()")
    replay.click()
    replay.evaluate("e => e.setCurrentTime(e.getCurrentTime() + 0.1)")
    assert replay.evaluate(ball) > at_shot + 50


def test_with_nothing_solid_page_one_says_so():
    report = match_report([played(STOPPED[16:20])], None, "a")
    (notice,) = section(report, "What to expect").blocks
    assert notice.words.startswith("No habit can be told from 4 attacks.")


def test_a_card_crosses_its_play_with_defences_finishers_and_endings():
    report = match_report([played([*STOPPED, ("5:1", "9", "goal")])], None, "a")
    card = cards(section(report, ": plays"))["Kreuz"]
    assert card.note.startswith("Run 31 times: 31 on the left. 19 goals from 31 chances (61%).")
    goals = {
        heading: {name: row.get("Goals") or row["Played first"] for name, row in rows.items()}
        for heading, rows in tables(card).items()
    }
    assert goals == {
        "When": {"Any set attack": "31 of 31"},
        "Against": {"6:0": "18/18", "5:1": "1/13"},
        "Then": {"Shot: line": "19/31"},
        "Finisher": {"7": "18/30", "9": "1/1"},
    }
    assert tables(section(report, "in defence"))["Defence"]["4:2"]["Turnovers forced"] == "31"


def test_a_player_is_one_whichever_sensor_he_wears_and_matches_go_by_date():
    first = played(STOPPED[:2], (Player("7", "a", "Jönsson", "23"),), "z")
    second = played([("6:0", "8", "wide")], (Player("8", "a", "JOENSSON", "23"),), "y", days=7)
    report = match_report([second, first], None, "a")
    (row,) = tables(section(report, "shooters"))["Player"].values()
    assert (row["Player"], row["Shots"], row["Goals"]) == ("Jönsson (23)", "3", "2")
    dates = [" ".join(date.split()) for date in tables(section(report, "Matches"))["Date"]]
    assert dates == ["7 Oct 2026", "30 Sep 2026"]


@pytest.mark.parametrize(("goals", "is_rated"), [(11, False), (18, True)])
def test_finishing_is_rated_only_where_it_tells_players_apart(goals, is_rated):
    attacks = [("6:0", "7", "goal"), ("6:0", "9", "saved")] * goals
    attacks += [("6:0", "7", "saved"), ("6:0", "9", "goal")] * (20 - goals)
    rows = tables(section(match_report([played(attacks)], None, "a"), "shooters"))["Player"]
    assert rows["7"].get("Finishing") == ("+8.0 ± 4.4" if is_rated else None)


def test_the_goal_is_seen_as_the_shooter_sees_it():
    report = match_report([played(STOPPED[16:19], aim=(40, 11.2))], None, "a")
    (drawing,) = cards(section(report, "where each shoots"))["7"].blocks
    assert drawing.svg.index(">2/3<") < drawing.svg.index(">0/0<")


@pytest.mark.parametrize(
    ("mirror", "told", "right"), [(False, "1 LB to CB", -5), (True, "1 RB to CB", 5)]
)
def test_a_play_is_drawn_on_either_side(mirror, told, right):
    back = Part(1, carries=True, path=((28, 15), (29, 14), (30, 13), (31, 12)))
    centre = Part(2, carries=False, path=((27, 10),) * 4)
    diagram = Diagram(750, (back, centre), (), (DrawnPass(1, 2, 2, 3),), ())
    svg, steps = play_drawing(HANDBALL, diagram, mirror=mirror)
    assert " ".join(steps.split()) == told
    assert svg.find("g[@class='attacker']").get("transform") == f"translate({right}.00,12.00)"


def test_a_filter_that_leaves_no_attack_is_refused():
    whole = played(STOPPED[:1])
    chosen = dataclasses.replace(whole, log=ChosenAttacks(whole.log, ()), whole=whole)
    with pytest.raises(InputError, match="no attack passes"):
        match_report([chosen], None, "a")


def test_a_web_page_is_not_written_under_the_name_of_a_pdf(tmp_path):
    with pytest.raises(InputError, match="print it as PDF"):
        run_command("report", "--data", tmp_path, "--out", tmp_path / "dossier.PDF")


def test_a_filter_neither_makes_nor_hides_a_finding():
    whole = played(STOPPED)
    goals = {attack.id for attack in whole.log.attacks() if attack.ended == "goal"}
    chosen = dataclasses.replace(whole, log=ChosenAttacks(whole.log, goals), whole=whole)
    found = cards(section(match_report([chosen], None, "a"), "What to expect from A"))
    assert "The 5:1 defence stops A’s Kreuz" in found


@pytest.mark.parametrize(("runs", "has_card"), [(2, False), (3, True)])
def test_a_play_needs_three_runs_for_a_card(runs, has_card):
    report = match_report([played(STOPPED[:runs])], None, "a")
    assert ("A: plays" in [each.heading for each in report.sections]) == has_card
    assert tables(section(report, "in attack"))["Play"]["Kreuz"]["Times"] == str(runs)


def report_on(*messages):
    match = AnalyzedMatch(MatchLog([state(0, clock=0), *messages]), (), NOON_MS, simulated=False)
    return match_report([match], None, "a")


def data_line(report):
    return next(b.words for b in section(report, "Matches").blocks if hasattr(b, "words"))


def test_what_the_untracked_opponents_did_is_not_zero():
    out = Suspension(id="s", match="m", t_ms=9000, team="a", clock_ms=None, source="tracking")
    report = report_on(
        *(possession("a", 0, 20, "shot"), *shot("a", 20, "goal"), out),
        *(possession("a", 60, 80, "shot"), *shot("a", 80, "goal", situation="seven-metre")),
    )
    assert section(report, "seven-metres").note == "They took 1."
    assert section(report, "time-outs").note == "They served 1 suspension."
    assert "the opponents’ attacks and shots are not known" in data_line(report)
    shots = section(report, ": shots")
    assert shots.note.endswith("that average is its own.")
    assert not [block for block in shots.blocks if hasattr(block, "words")]


def test_the_data_line_tells_of_a_gap_and_of_the_opponents_unknown_outcomes():
    report = report_on(
        *(possession("a", 0, 20, "shot"), *shot("a", 20, "goal")),
        *(possession("b", 25, 40, "shot"), *shot("b", 40, None)),
        state(400, 1, a=4, unmatched=tuple(goal_event("a", t) for t in (150, 250, 350))),
    )
    assert "1 match with a gap in the tracking" in data_line(report)
    assert "the outcome is not known for 1 of all 2 shots" in data_line(report)


def test_without_outcomes_no_column_is_all_dashes_and_the_key_explains_the_rings():
    report = match_report([played([("6:0", "7", None)] * 3)], None, "a")
    for each in report.sections:
        for rows in tables(each).values():
            assert not {"Goals", "Expected"} & next(iter(rows.values())).keys()
    assert section(report, "each shoots").note == "A ring is a shot whose outcome is not known."


def test_a_time_out_is_followed_to_its_attacks_end_whatever_the_filter():
    called = TimeOut(id="t", match="m", t_ms=5000, team="a", clock_ms=5000, source="scout")
    log = MatchLog(
        [
            *(state(0, clock=0), called, play("a", 70, 80, "Kreuz")),
            *(possession("a", 0, 95, "shot"), *shot("a", 95, "saved")),
            *(possession("b", 97, 120, "shot"), *shot("b", 120, "goal")),
            *(possession("a", 125, 150, "shot"), *shot("a", 150, "goal")),
        ]
    )
    whole = AnalyzedMatch(log, (), NOON_MS, simulated=False)
    chosen = dataclasses.replace(whole, log=ChosenAttacks(log, {log.attacks()[-1].id}), whole=whole)
    for match in whole, chosen:
        report = match_report([match], None, "a")
        (row,) = tables(section(report, "time-outs"))["Match"].values()
        assert list(row.values())[2:] == ["00:05", "0:0", "Kreuz", "7", "saved"]
        assert ("Attacks in 60 min" in facts(section(report, "in short"))) == (match is whole)


def test_a_match_without_a_ball_adds_no_shots_and_each_teams_lack_is_named():
    def match(id, *messages):
        log = MatchLog(replace(m, match=id) for m in (state(0, clock=0), *messages))
        return AnalyzedMatch(log, (), NOON_MS, simulated=False)

    no_ball = match("n", span("a", 0, 20), play("a", 5, 15, "Kempa"), span("b", 25, 50))
    alone = match("o", possession("a", 0, 20, "shot"), *shot("a", 20, "goal"))
    report = match_report([played(STOPPED[:3]), no_ball, alone], None, "a")
    assert "A’s shots are known for only 2 of the 3 matches" in data_line(report)
    rows = tables(section(report, "in attack"))["Play"]
    assert (rows["Kreuz"]["Shots"], rows["Kempa"]["Shots"]) == ("3", "–")
