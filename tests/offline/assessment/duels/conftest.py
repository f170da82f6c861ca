import pytest

from backcourt_offline.assessment.duels import read_duels
from backcourt_offline.simulator.drills import simulate_drills, write_drills


@pytest.fixture(scope="session")
def session(tmp_path_factory):
    """Give a seed for its folder, its duels as read from there, and the truth by drill."""

    def play(seed, count=120):
        drills, folder = simulate_drills(seed, count), tmp_path_factory.mktemp("drills")
        write_drills(drills, folder)
        return folder, read_duels([folder]).duels, {true.drill: true for true in drills.truth}

    return play
