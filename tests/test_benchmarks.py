from collections import Counter
from importlib import import_module

from backcourt_offline.simulator import Settings, simulate_match
from backcourt_offline.training.archives import read_archive
from benchmarks.__main__ import ON_REQUEST, ROWS
from benchmarks.analyzer import detected, detected_in_numpy
from benchmarks.default_method import season, write_archive
from benchmarks.figures import compared, table, within


def test_the_numpy_baseline_finds_what_the_analyzer_finds():
    frames = simulate_match(4, Settings(minutes=2)).recording.frames

    found = detected(frames)

    assert {each.kind for each in found} == {"catch", "shot"}
    assert detected_in_numpy(frames) == found


def test_every_row_has_its_function():
    for name, module in (ROWS | ON_REQUEST).items():
        assert callable(getattr(import_module(f"benchmarks.{module}"), name.replace("-", "_")))


def test_a_season_is_one_club_against_others_and_survives_the_archive(tmp_path):
    cuts = list(season(2))

    read = read_archive(write_archive(tmp_path, cuts))

    assert Counter(map(type, read)) == Counter(map(type, cuts))
    matches = Counter(team for team, _ in {(cut.team, cut.match) for cut in read})
    assert matches == {"Club 0": 2, "Club 1": 1, "Club 2": 1}


def test_the_table_tells_a_miss_from_a_target_met():
    figures = [compared("Sorting", 0.002, "By hand", 0.0199, 10), within("Starting", 0.25, 0.3)]

    assert table(figures).splitlines()[2:] == [
        "| Sorting | 2 ms | By hand: 19.9 ms | 9.95× | 10× | **missed** |",
        "| Starting | 250 ms | – | – | 300 ms | met |",
    ]
