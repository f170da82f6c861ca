import pytest

from backcourt_models.errors import InputError
from backcourt_models.files import write_whole
from backcourt_offline.simulator import Settings, simulate_match, write_match
from backcourt_offline.simulator.drills import simulate_drills, write_drills

WRITERS = [
    lambda folder: write_match(simulate_match(1, Settings(minutes=1)), folder),
    lambda folder: write_drills(simulate_drills(1, 2), folder),
]


@pytest.mark.parametrize("write", WRITERS)
def test_real_positions_are_never_replaced(tmp_path, write):
    (tmp_path / "positions.csv").write_text("real")
    with pytest.raises(InputError, match="is not simulated"):
        write(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["real"]


@pytest.mark.parametrize("write", WRITERS)
def test_an_interrupted_run_leaves_no_match_and_can_be_repeated(tmp_path, monkeypatch, write):
    def interrupted(path, content):
        if "truth" not in path.name:
            raise KeyboardInterrupt
        write_whole(path, content)

    write(tmp_path)
    whole = (tmp_path / "positions.csv").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr("backcourt_offline.simulator.folder.write_whole", interrupted)
        with pytest.raises(KeyboardInterrupt):
            write(tmp_path)
    assert not (tmp_path / "positions.csv").exists()
    write(tmp_path)
    assert (tmp_path / "positions.csv").read_bytes() == whole
