from collections import Counter

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from backcourt_offline.assessment.profiles.running import measure_running
from backcourt_offline.assessment.profiles.tracked import player_figures
from backcourt_offline.simulator import Settings, simulate_match
from tests.plays import only


def path(speeds, hz=20, memory=0):
    """Run each (m/s, seconds) along a circle of 8 m radius, seen with 9 cm of error."""
    steps = np.concatenate([np.full(round(seconds * hz), speed / hz) for speed, seconds in speeds])
    angle = np.cumsum(steps) / 8
    error = np.random.default_rng(0).normal(size=(len(steps), 2))
    error = gaussian_filter1d(error, memory, axis=0) if memory else error
    error *= 0.09 / np.sqrt((error**2).sum(axis=1).mean())
    t_ms = (np.arange(len(steps)) * 1000 / hz).astype(np.int64)
    return t_ms, 8 * np.column_stack([np.cos(angle), np.sin(angle)]) + error


@pytest.mark.parametrize("memory", [0, 3])
@pytest.mark.parametrize("hz", [10, 20, 30])
def test_noise_adds_no_distance_and_no_sprint(hz, memory):
    standing = measure_running(*path([(0, 120)], hz, memory))
    assert (standing.metres < 1, standing.sprints) == (True, 0)
    speeds = [(0, 20), (0.6, 30), (7, 2), (1, 10), (6.2, 3), (2, 10), (4.5, 10), (0, 20)]
    work = measure_running(*path(speeds, hz, memory))
    assert work.metres == pytest.approx(sum(v * seconds for v, seconds in speeds), rel=0.025)
    assert work.sprints == 2
    assert work.top_speed == pytest.approx(7, abs=0.5)


def test_reflections_jumps_and_long_gaps_are_not_run():
    t_ms, xy = path([(0, 60)])
    xy[100:102] += 3
    xy[300:340] = 0
    xy[600:700] = np.nan
    xy[700:] += 10
    work = measure_running(t_ms, xy)
    assert (work.metres, work.sprints) == (0, 0)
    assert work.seconds == pytest.approx(55, abs=0.5)
    assert measure_running(t_ms, xy * np.nan).seconds == 0


def test_figures_of_a_simulated_match():
    match, clean = (simulate_match(1, Settings(minutes=3, noise=noise)) for noise in (1, 0))
    athletes = player_figures([match.recording])
    totals = dict(zip(athletes.features, athletes.values.sum(axis=0), strict=True))
    played = sum(period.end_ms - period.start_ms for period in match.truth.periods) / 60_000
    assert totals["minutes"] == pytest.approx(14 * played, rel=0.05)  # no bench, no warm-up
    true_metres = player_figures([clean.recording]).values[:, athletes.column("distance (m)")].sum()
    assert totals["distance (m)"] == pytest.approx(true_metres, rel=0.03)
    assert totals["shots"] == pytest.approx(len(match.truth.shots), abs=1)

    start = match.recording.start
    [(busiest, passes)] = Counter(each.passer for each in match.truth.passes).most_common(1)
    player = next(player for player in start.roster if player.id == busiest)
    team = next(team for team in start.teams if team.id == player.team)
    row = athletes.names.index(f"{player.name} ({team.name})")
    assert athletes.values[row, athletes.column("passes")] == pytest.approx(passes, abs=2)

    twice = player_figures([match.recording] * 2)
    assert twice.select().values == pytest.approx(athletes.select().values, abs=0.011)
    assert "simulated" in athletes.notes[0]

    no_ball = only(match.recording, lambda track: track.team != "ball")
    assert "as not known: passes per 10 min" in player_figures([no_ball]).select().notes[-1]
    rate = athletes.column("passes per 10 min")
    assert (
        player_figures([match.recording, no_ball]).values[row, rate] == athletes.values[row, rate]
    )
