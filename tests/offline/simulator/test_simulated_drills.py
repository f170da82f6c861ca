import numpy as np
import polars as pl
import pytest

from backcourt_models.errors import InputError
from backcourt_offline.simulator.drills import simulate_drills


def test_a_seed_gives_one_session_whatever_the_noise():
    first, again, exact = simulate_drills(3, 5), simulate_drills(3, 5), simulate_drills(3, 5, 0)
    assert first.positions.equals(again.positions)
    assert not first.positions.equals(exact.positions)
    assert first.truth == exact.truth != simulate_drills(4, 5).truth


def test_the_players_do_what_the_truth_says():
    drills, braking, turning = simulate_drills(1, 40, noise=0), [], []

    def velocities(player, t_ms):
        own = drills.positions.filter(pl.col("player") == player)
        times = t_ms + np.array([-300, -100, 300, 500])
        return (
            np.diff(np.interp(times, own["t_ms"], own["x"].to_numpy() + 1j * own["y"].to_numpy()))[
                ::2
            ]
            / 0.2
        )

    for true, row in zip(drills.truth, drills.sheet.iter_rows(named=True), strict=True):
        braking.append(velocities(row["defender"], true.t2_ms).real)
        turning.append(np.abs(velocities(row["attacker"], true.t3_ms).imag))
    # Each is 0.4 s into the middle of its range of efforts.
    assert np.mean(braking, axis=0) == pytest.approx([-2.4, -2.4 + 0.4 * 4.75], abs=0.3)
    assert np.mean(turning, axis=0) == pytest.approx([0.3, 0.4 * 5.5], abs=0.45)


@pytest.mark.parametrize("count", [0, 10_001])
def test_the_count_has_limits(count):
    with pytest.raises(InputError, match="between 1 and 10000"):
        simulate_drills(1, count)
