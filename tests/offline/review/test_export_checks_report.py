"""The report's figures, counted again from nothing but the exported table."""

from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import backcourt
from backcourt_offline.review.export import export
from backcourt_offline.review.report import match_report
from backcourt_offline.review.selection import FromFiles
from backcourt_offline.simulator import write_match
from tests.offline.dossier.pages import cards, facts, section, tables
from tests.plays import club_match, taught_model

action, outcome = pl.col("action"), pl.col("outcome")
IS_SHOT, IS_LOST, IS_GOAL = action == "shot", action == "turnover", outcome == "goal"


def match():
    return club_match(20, 16, time_outs=1)


@pytest.fixture(scope="module", params=["simulated", "real"])
def both(request, tmp_path_factory):
    """The report on one team, its name, and the export."""
    folder, model = tmp_path_factory.mktemp("checked"), None
    if request.param == "real":
        path = request.getfixturevalue("real_data") / "handball" / "datacore_match.json"
    else:
        write_match(match(), path := folder / "match")
        model = taught_model()
    export(selection := FromFiles([path], {}, model, None), folder / "table.csv", [])
    rows = pl.read_csv(folder / "table.csv", null_values="", infer_schema_length=None)
    team = rows["team"][0]
    return match_report(selection.matches(), model, team), team, rows


def percent(part, whole):
    return f"{part / whole:.0%}" if whole else "–"


def attacks_of(rows):
    return rows.drop_nulls("attack").unique("attack", keep="first", maintain_order=True)


def total(rows, condition):
    return len(rows.filter(condition))


def per_attack(rows):
    ended = attacks_of(rows)["attack_ended"].drop_nulls()
    return percent((ended == "goal").sum(), len(ended))


def lost_per_attack(rows):
    return percent(
        total(attacks := attacks_of(rows), pl.col("attack_ended") == "turnover"), len(attacks)
    )


def texts(*values):
    return [str(value) for value in values]


def cells(row):
    return list(row.values())[1:]


def test_the_headlines(both):
    report, team, rows = both
    own, faced = rows.filter(team=team), rows.filter(opponent=team)
    assert facts(section(report, "in short")) == {
        "Attacks in 60 min": str(round(1_800_000 / attacks_of(rows)["attack_duration_ms"].mean())),
        "Goals per attack": per_attack(own),
        "Balls lost per attack": lost_per_attack(own),
        "Conceded per attack": per_attack(faced),
        "Balls won per attack": lost_per_attack(faced),
    }
    counts = {
        "Attacks": len(attacks_of(own)),
        "Plays run": own["play_start_ms"].count(),
        "Shots": total(own, IS_SHOT),
        "Goals": total(own, IS_GOAL),
        "Turnovers": total(own, IS_LOST),
        "Seven-metres won": total(own, action == "seven-metre won"),
    }
    assert (
        facts(section(report, "in attack")).items()
        <= {k: str(v) for k, v in counts.items()}.items()
    )
    out = total(own, action == "suspension"), total(rows, action == "suspension")
    note = section(report, "time-outs").note
    assert f"took {total(own, action == 'timeout')} time-out" in note
    assert f"served {out[0]} suspension" in note and f"opponents served {out[1] - out[0]}." in note


def test_the_tables_by_play_situation_and_defence(both):
    report, team, rows = both
    own, faced = rows.filter(team=team), rows.filter(opponent=team)
    shown = tables(section(report, "in attack"))
    for play, row in shown.get("Play", {}).items():
        its = own.filter(play=play)
        shots, lost, goals = (total(its, each) for each in (IS_SHOT, IS_LOST, IS_GOAL))
        assert cells(row) == texts(len(its), shots, lost, goals, percent(goals, shots + lost))

    short = pl.col("suspended_for") - pl.col("suspended_against")
    groups = {
        "First wave": pl.col("wave") == "first",
        "Second wave": pl.col("wave") == "second",
        "Set attack": pl.col("wave") == "set",
        "After time-out": pl.col("attack_after_timeout"),
        "Short-handed": short > 0,
        "Player more": short < 0,
        "Empty goal": pl.col("empty_goal"),
        "With seven": pl.col("attack_situation").str.starts_with("7"),
        "Behind late": (pl.col("attack_clock_ms") >= 3_000_000)
        & (pl.col("goals_for") < pl.col("goals_against")),
    }

    def met(formation):
        return pl.col("attack_formation") == formation

    for name, row in shown["Situation"].items():
        its = own.filter(groups.get(name, met(name.removeprefix("Against "))))
        counts = (total(its, each) for each in (IS_SHOT, IS_LOST, IS_GOAL))
        assert cells(row) == texts(len(attacks_of(its)), *counts, per_attack(its)), name

    groups = {f"Against a {name.lower()}": its for name, its in groups.items()} | {"All": True}
    for name, row in tables(section(report, "in defence"))["Defence"].items():
        its = faced.filter(groups.get(name, met(name)))
        shown = [row[column] for column in ("Attacks", "Turnovers forced", "Conceded")]
        assert shown == texts(len(attacks_of(its)), total(its, IS_LOST), total(its, IS_GOAL))


def test_shots_shooters_and_keepers(both):
    report, team, rows = both
    shots = rows.filter(IS_SHOT, team=team)

    def check(row, its):
        assert [row["Shots"], row["Goals"]] == texts(len(its), total(its, IS_GOAL))
        assert float(row["Expected"]) == pytest.approx(its["expected_goals"].sum(), abs=0.06)

    for zone, row in tables(section(report, ": shots"))["From"].items():
        check(row, shots.filter(zone=zone.lower()))
    in_play = shots.filter(pl.col("situation").ne_missing("seven-metre"))
    for player, row in tables(section(report, "shooters"))["Player"].items():
        check(row, in_play.filter(player=player.partition(" (")[0]))
    on_target = rows.filter(IS_SHOT, outcome.is_in(["goal", "saved"]), opponent=team)
    for keeper, card in cards(section(report, "keepers")).items():
        for zone, row in tables(card)["From"].items():
            its = on_target.filter(keeper=keeper.partition(" (")[0], zone=zone.lower())
            assert [row["On target"], row["Saves"]] == texts(len(its), total(its, ~IS_GOAL))
            saves = len(its) - its["expected_on_target"].sum()
            assert float(row["Expected"]) == pytest.approx(saves, abs=0.06)


@pytest.mark.parametrize("both", ["simulated"], indirect=True)
def test_the_data_frames_have_the_same(both):
    rows, found = both[2], backcourt.analyze(match().recording, taught_model())
    columns = "wave", "empty_goal", "suspended_for", "suspended_against"
    exported = attacks_of(rows).select("attack_after_timeout", *columns).rows()
    assert Counter(found.attacks.select("after_timeout", *columns).rows()) == Counter(exported)
    lost = found.actions.filter(ended="turnover").select("name", "after_timeout")
    assert lost.rows() == rows.filter(IS_LOST).select("play", "after_timeout").rows() != []


def test_the_attacks_in_a_gap_of_the_tracking_are_marked(tmp_path):
    recording = match().recording
    t_ms, start_ms = recording.frames.t_ms, match().truth.periods[1].start_ms + 60_000
    seen = np.flatnonzero((t_ms < start_ms) | (t_ms > start_ms + 360_000))
    frames = replace(recording.frames, t_ms=t_ms[seen], xy=recording.frames.xy[seen])
    write_match(replace(match(), recording=replace(recording, frames=frames)), tmp_path / "match")
    export(selection := FromFiles([tmp_path / "match"], {}, None, None), tmp_path / "t.csv", [])
    rows = pl.read_csv(tmp_path / "t.csv", null_values="", infer_schema_length=None)
    team = rows.filter(attack_counted=False)["team"][0]
    report, own = match_report(selection.matches(), None, team), rows.filter(team=team)
    counted = own.filter("attack_counted")
    assert facts(section(report, "in attack"))["Attacks"] == str(len(attacks_of(counted)))
    shown = facts(section(report, "in short"))
    assert (
        shown["Goals per attack"] == per_attack(counted.filter("shots_counted")) != per_attack(own)
    )
    assert shown["Balls lost per attack"] == lost_per_attack(counted.filter("turnovers_counted"))
