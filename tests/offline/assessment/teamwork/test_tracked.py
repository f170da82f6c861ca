"""A simulated match, live and offline."""

from collections import Counter
from dataclasses import replace

import polars as pl
import pytest

from backcourt_models.match_log import standing
from backcourt_models.messages import Network, Shot
from backcourt_offline.analysis import analyze
from backcourt_offline.assessment.passes.study import study_passes
from backcourt_offline.assessment.seasons.reading import valued
from backcourt_offline.assessment.seasons.tracked import tracked_season
from backcourt_offline.assessment.teamwork.constraints import Constraints
from backcourt_offline.assessment.teamwork.indicators import match_indicators
from backcourt_offline.assessment.teamwork.report import teamwork_report
from backcourt_offline.assessment.teamwork.study import study_teamwork
from backcourt_offline.reports.html import render_html
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_stream.analyzer import MatchAnalyzer


@pytest.fixture(scope="module")
def recording():
    return simulate_match(1, Settings(minutes=8)).recording


@pytest.fixture(scope="module")
def season(recording):
    return valued(tracked_season(recording), {})


def test_the_final_live_network_equals_the_offline_one(recording, season):
    analyzer = MatchAnalyzer(recording.start)
    messages = standing(m for record in recording.records(block=7) for m in analyzer.push(record))
    live = {m.team: (m.nodes, m.edges, m.groups) for m in messages if isinstance(m, Network)}
    assert len(live) == 2
    assert live == {
        team.team: (team.nodes, team.edges, {size: team.groups[size] for size in "23"})
        for team in study_passes(season, season.teams, top=3)
    }


def test_a_shot_counts_once(recording, season):
    shots = Counter(m.team for m in standing(analyze(recording)) if isinstance(m, Shot))
    for team, other in (season.teams, season.teams[::-1]):
        counted = match_indicators(season, team).select("shots", "shots faced").row(0)
        assert counted == (shots[team], shots[other])


def test_a_match_without_a_tracked_ball_is_not_a_match_without_passes(season):
    blind = season.events.filter(type="shot").with_columns(match=pl.lit("blind"))
    both = replace(season, events=pl.concat([season.events, blind]))
    study = study_teamwork(both, season.teams[0], Constraints())
    assert len(study.matches) == 1
    assert study.notes[0].startswith("Left out: blind, where the tracking shows no pass")


def test_minutes_follow_the_scouts_clock(season):
    minute = pl.col("minute")
    spans = season.events.group_by("period").agg(first=minute.min(), last=minute.max())
    assert spans.sort("period").to_numpy().ravel() == pytest.approx([1, 0, 4, 2, 4, 8], abs=0.6)


@pytest.mark.parametrize("lineup", [True, False])
def test_the_best_seven_play_their_own_positions(season, lineup):
    for team in season.teams:
        known = season if lineup else replace(season, positions={})
        study = study_teamwork(known, team, Constraints())
        positions = [pick.position for pick in study.lineup.picks]
        assert [season.positions[team, pick.player] for pick in study.lineup.picks] == positions
    assert "simulated play" in render_html(teamwork_report(season.sport, study))


def test_a_pivot_who_never_passes_is_in_the_seven(season):
    team = season.teams[0]
    pivots = [player for (own, player), at in season.positions.items() if (own, at) == (team, "PV")]
    theirs = (pl.col("type") == "pass") & pl.col("player").is_in(pivots)
    study = study_teamwork(
        replace(season, events=season.events.filter(~theirs)), team, Constraints()
    )
    assert {pick.position: pick.player for pick in study.lineup.picks}["PV"] in pivots


@pytest.mark.parametrize("pin", ["=A1", "=A1=LW"])
def test_a_pinned_name_may_hold_an_equals_sign(season, pin):
    team = season.teams[0]
    wing = next(key for key, at in season.positions.items() if (key[0], at) == (team, "LW"))
    named = replace(season, names={wing: "=A1"})
    study = study_teamwork(named, team, Constraints(pins=[pin]))
    assert wing[1] in [pick.player for pick in study.lineup.picks]


def test_outcomes_do_not_reach_the_indicators(season):
    blind = replace(season, events=season.events.filter(~pl.col("type").is_in(["goal", "save"])))
    assert len(blind.events) < len(season.events)
    team = season.teams[0]
    assert match_indicators(season, team).equals(match_indicators(blind, team))


def test_fast_breaks_are_not_known_of_a_team_that_is_tracked_alone(season):
    alone = replace(season, events=season.events.filter(team=(team := season.teams[0])))
    assert "fast breaks" in match_indicators(season, team).columns
    assert "fast breaks" not in match_indicators(alone, team).columns
