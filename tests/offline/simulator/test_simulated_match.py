"""The tracks are checked against the truth, the rules and known figures of real handball."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from backcourt_models.errors import InputError
from backcourt_models.records import BALL, ScoutEvent
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_offline.simulator.plays import NAMED_PLAYS


class Tracks:
    """A match's positions as complex metres from the centre."""

    def __init__(self, match):
        self.truth = match.truth
        self.frames = frames = match.recording.frames
        self.xy = frames.xy[..., 0] + 1j * frames.xy[..., 1]
        if match.recording.start.origin == "corner":
            self.xy -= 20 + 10j
        self.teams = np.array([track.team for track in frames.tracks])
        self.columns = {track.player: index for index, track in enumerate(frames.tracks)}

    def frame(self, t_ms):
        return round((t_ms - self.frames.t_ms[0]) / 50)

    def place(self, player, t_ms):
        return self.xy[self.frame(t_ms), self.columns[player]]

    def ball(self, player, t_ms):
        """The next half second of the ball that is nearest to a player."""
        balls = self.xy[self.frame(t_ms) :][:10, self.teams == BALL]
        return balls[:, np.abs(balls[0] - self.place(player, t_ms)).argmin()]

    def on_court(self, team):
        return self.xy[:, self.teams == team].imag > -9.8


@pytest.fixture(scope="module")
def matches():
    return [Tracks(simulate_match(seed, Settings(noise=0))) for seed in (1, 2, 3)]


@pytest.fixture(scope="module")
def shots(matches):
    return [shot for match in matches for shot in match.truth.shots]


def test_totals_are_those_of_real_matches(matches, shots):
    assert 80 <= len(shots) / len(matches) <= 100
    assert 11.5 <= sum(len(match.truth.passes) for match in matches) / len(shots) <= 15
    outcomes = Counter(shot.outcome for shot in shots)
    assert outcomes["goal"] / len(shots) == pytest.approx(0.54, abs=0.08)
    assert outcomes["wide"] / len(shots) == pytest.approx(0.11, abs=0.05)
    changes = sum(a.team != b.team for m in matches for a, b in pairwise(m.truth.possessions))
    assert changes / 2 / len(matches) == pytest.approx(53, abs=7)


def test_every_kind_of_play_occurs(matches, shots):
    named = {shot.play for shot in shots} - {None}
    assert len(named) >= 7
    assert named <= {play.name for play in NAMED_PLAYS}
    situations = {shot.situation for shot in shots}
    assert situations >= {"6v6", "6v5", "5v6", "7v6", "fast break", "seven-metre"}
    assert {shot.formation for shot in shots} == {None, "6:0", "5:1", "3:2:1", "4:2"}
    assert {shot.outcome for shot in shots} == {"goal", "saved", "blocked", "wide"}
    assert any(shot.rebound for shot in shots)
    assert any(shot.empty_goal for shot in shots)
    styles = {throw.style for match in matches for throw in match.truth.passes}
    assert styles == {"pass", "hand-off", "bounce", "lob"}
    positional = [shot for shot in shots if shot.formation]
    assert np.mean([shot.play is None for shot in positional]) == pytest.approx(0.43, abs=0.1)


def test_the_ball_leaves_the_thrower_when_the_truth_says(matches):
    for match in matches:
        throws = [(throw.passer, throw.t_ms) for throw in match.truth.passes]
        throws += [(shot.player, shot.t_ms) for shot in match.truth.shots]
        gaps = [abs(match.ball(*throw)[0] - match.place(*throw)) for throw in throws]
        assert np.median(gaps) < 0.9
        assert max(gaps) < 2.5


def test_speeds_are_those_of_real_matches(matches):
    match = matches[0]

    def peaks(throws):
        speeds = [20 * np.abs(np.diff(match.ball(*throw))).max() for throw in throws]
        return np.percentile(speeds, [15, 95])

    slow, fast = peaks((throw.passer, throw.t_ms) for throw in match.truth.passes)
    assert 9.5 < slow < fast < 21
    slow, fast = peaks((shot.player, shot.t_ms) for shot in match.truth.shots)
    assert 13 < slow < 20 < fast < 31
    assert 7 < 20 * np.abs(np.diff(match.xy[:, match.teams != BALL], axis=0)).max() < 8.8


def test_no_team_has_more_than_seven_on_court_and_throwers_are_among_them(matches):
    for match in matches:
        for period in match.truth.periods:
            span = slice(match.frame(period.start_ms), match.frame(period.end_ms))
            for team in set(match.teams) - {BALL}:
                assert match.on_court(team)[span].sum(axis=1).max() == 7
        for throw in match.truth.passes:
            assert throw.passer != throw.receiver
            assert match.place(throw.passer, throw.t_ms).imag > -10.9


def test_the_situation_is_what_stands_on_court(matches):
    for match in matches:
        for shot in match.truth.shots:
            if shot.situation[1] == "v":
                (opponent,) = set(match.teams) - {BALL, shot.team}
                now = match.xy[match.frame(shot.t_ms)]
                near = (now.imag > -10.5) & (
                    now.real * match.place(shot.player, shot.t_ms).real > 0
                )
                counts = [(near & (match.teams == team)).sum() for team in (shot.team, opponent)]
                assert f"{counts[0]}v{counts[1] - 1}" == shot.situation


def test_teams_change_ends_and_plays_finish_on_their_flank(matches):
    for match in matches:
        ends, at_once = set(), {run.end_ms for run in match.truth.plays}
        for shot in match.truth.shots:
            place = match.place(shot.player, shot.t_ms)
            if shot.formation:
                ends.add((shot.team, shot.t_ms > match.truth.periods[0].end_ms, place.real > 0))
            if shot.play in ("Kempa", "Parallel thrust") and shot.t_ms in at_once:
                assert (place.real * place.imag > 0) == (shot.flank == "left")
        assert len(ends) == 4
        assert len({(team, half != end) for team, half, end in ends}) == 2


def test_a_seed_decides_the_match():
    first, again, other = (simulate_match(seed, Settings(minutes=2)) for seed in (4, 4, 6))
    assert first.truth == again.truth != other.truth
    assert first.recording.timeline == again.recording.timeline
    np.testing.assert_array_equal(first.recording.frames.xy, again.recording.frames.xy)


def test_noise_has_the_stated_size_and_leaves_the_play_alone():
    clean, noisy = (Tracks(simulate_match(1, Settings(minutes=4, noise=n))) for n in (0, 1))
    assert clean.truth == noisy.truth
    error = np.abs(noisy.xy - clean.xy)
    assert np.sqrt(np.nanmean(error[:, 0] ** 2)) == pytest.approx(0.09, abs=0.01)
    assert np.isnan(noisy.xy).any()
    assert not np.isnan(clean.xy).any()


def test_free_play_alone_has_no_plays():
    truth = simulate_match(1, Settings(minutes=10, free_play=1)).truth
    assert {shot.play for shot in truth.shots} == {None}
    assert {possession.play for possession in truth.possessions} == {None}
    assert truth.plays == ()


def test_the_scout_is_as_late_as_asked():
    match = simulate_match(2, Settings(minutes=20, scout_lag_s=-21, second_half_lag_s=33))
    events = {e.id: e for e in match.recording.timeline if isinstance(e, ScoutEvent)}
    assert all(event.t_ms % 1000 == 0 for event in events.values())
    for period, lag_s in zip(match.truth.periods, (-21, 33), strict=True):
        shots = [s for s in match.truth.shots if period.start_ms <= s.t_ms <= period.end_ms]
        lags = [(events[shot.event].t_ms - shot.t_ms) / 1000 for shot in shots]
        assert np.median(lags) == pytest.approx(lag_s, abs=1)
        assert all(events[shot.event].player == shot.player for shot in shots)


@pytest.mark.parametrize("seed", range(10, 22))
def test_possessions_follow_each_other_within_the_periods(seed):
    truth = simulate_match(seed, Settings(minutes=1 + seed % 12, random_plays=seed % 5)).truth
    assert all(a.end_ms <= b.start_ms for a, b in pairwise(truth.possessions))
    for possession in truth.possessions:
        assert any(
            period.start_ms <= possession.start_ms <= possession.end_ms <= period.end_ms
            for period in truth.periods
        )
    ended_by_shot = [p.end_ms for p in truth.possessions if p.ended == "shot"]
    assert ended_by_shot == [shot.t_ms for shot in truth.shots]


@pytest.mark.parametrize(
    "bad",
    [
        {"minutes": 0},
        {"minutes": float("nan")},
        {"free_play": 2},
        {"scout_lag_s": 36},
        {"clubs": 1},
        {"clubs": 7},
    ],
)
def test_a_setting_out_of_range_is_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        Settings(**bad)
