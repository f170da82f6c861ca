import csv
from dataclasses import replace

import numpy as np
import pytest
from kloppy import sportscode
from msgspec import structs
from typer.testing import CliRunner

from backcourt.cli import app
from backcourt_models.errors import InputError
from backcourt_models.records import Period, Player
from backcourt_offline.review.analyzed_match import analyze_match
from backcourt_offline.review.timeline import parse_offsets, rows_of, write_sportscode, write_table
from backcourt_offline.simulator import Settings, simulate_match, write_match
from tests.stream.analyzer.drill import Drill, scouted

HOSTILE = '=HYPERLINK("x")<b>&\x01'


@pytest.fixture(scope="module")
def two_halves():
    """A shot 7.3 s into either half, by a player with an awkward name, and a scout 6 s late."""
    drill = Drill().attack_once().rest(60)
    second_ms = drill.now_ms
    drill.attack_once().rest(10)
    timeline = (
        Period(match="m", t_ms=6000, number=1, phase="start", by_scout=True),
        scouted("1", drill.shots[0] + 6000),
        Period(match="m", t_ms=30_000, number=1, phase="end", by_scout=True),
        Period(match="m", t_ms=second_ms + 6000, number=2, phase="start", by_scout=True),
        scouted("2", drill.shots[1] + 6000, outcome="saved"),
    )
    recording = drill.recording(*timeline, has_periods=True)
    start = structs.replace(recording.start, roster=(Player("LB", "A", HOSTILE),))
    return analyze_match(replace(recording, start=start), None)


def test_kloppy_reads_the_clips_back_at_each_periods_offset(two_halves, tmp_path):
    write_sportscode(tmp_path / "x.xml", rows_of(two_halves, {1: 0.2, 2: 2400}))
    first, second = sportscode.load(str(tmp_path / "x.xml")).codes
    spans = [
        (c.timestamp.total_seconds(), c.end_timestamp.total_seconds()) for c in (first, second)
    ]
    assert spans[0] == pytest.approx((0, 0.2 + 7.35 + 3), abs=0.11)
    assert spans[1] == pytest.approx((2400 + 7.4 - 8, 2400 + 7.4 + 3), abs=0.11)
    assert first.code == "Attack: Unknown play"
    assert (first.labels["Outcome"], second.labels["Outcome"]) == ("goal", "saved")
    assert first.labels["Player"] == HOSTILE.replace("\x01", "\ufffd")


def test_a_period_without_an_offset_follows_without_a_cut(two_halves):
    first, second = rows_of(two_halves, {1: 100})
    assert second.video_s - first.video_s == pytest.approx((second.t_ms - first.t_ms) / 1000)


def test_what_lies_before_the_video_has_no_clip(two_halves, tmp_path):
    assert write_sportscode(tmp_path / "x.xml", rows_of(two_halves, {1: -30, 2: 50})) == 1


def test_a_name_is_no_formula(two_halves, tmp_path):
    write_table(tmp_path / "x.csv", rows_of(two_halves, {}))
    with (tmp_path / "x.csv").open(encoding="utf-8-sig") as file:
        assert [row["player"] for row in csv.DictReader(file)] == ["'" + HOSTILE] * 2


def test_offsets(two_halves):
    assert parse_offsets(["1=12,5", " 2 = 1:01:07.5", "3=-0:30"]) == {1: 12.5, 2: 3667.5, 3: -30}
    with pytest.raises(InputError, match="PERIOD=TIME"):
        parse_offsets(["41:07"])
    with pytest.raises(InputError, match="period 3"):
        rows_of(two_halves, {3: 1})


def test_the_command_writes_moves_as_plain_arrays(tmp_path):
    match = simulate_match(1, Settings(minutes=4))
    write_match(match, tmp_path / "match")
    for name in ("match/timeline.csv", "moves.npz", "timeline.XML"):  # the first is no input
        arguments = ["export", str(tmp_path / "match"), "--out", str(tmp_path / name)]
        assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    with np.load(tmp_path / "moves.npz", allow_pickle=False) as arrays:
        count = len(arrays["t_ms"])
        assert (arrays["version"], arrays["attack"].shape) == (1, (count, 7, 110, 2))
        for t_ms, outcome in zip(arrays["t_ms"], arrays["outcome"], strict=True):
            true = min(match.truth.shots, key=lambda shot: abs(shot.t_ms - t_ms))
            assert outcome == true.outcome
    assert len(sportscode.load(str(tmp_path / "timeline.XML")).codes) >= count > 0


def test_two_offsets_for_one_period_are_refused():
    with pytest.raises(InputError, match="period 1 twice"):
        parse_offsets(["1=0:10", "1=48:00"])
