from backcourt_offline.simulator import Settings, simulate_match
from benchmarks.analyzer import detected, detected_in_numpy
from benchmarks.figures import compared, table, within


def test_the_numpy_baseline_finds_what_the_analyzer_finds():
    frames = simulate_match(4, Settings(minutes=2)).recording.frames

    found = detected(frames)

    assert {each.kind for each in found} == {"catch", "shot"}
    assert detected_in_numpy(frames) == found


def test_the_table_tells_a_miss_from_a_target_met():
    figures = [compared("Sorting", 0.002, "By hand", 0.0199, 10), within("Starting", 0.25, 0.3)]

    assert table(figures).splitlines()[2:] == [
        "| Sorting | 2 ms | By hand: 19.9 ms | 9.95× | 10× | **missed** |",
        "| Starting | 250 ms | – | – | 300 ms | met |",
    ]
