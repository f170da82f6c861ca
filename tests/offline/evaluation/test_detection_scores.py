"""Detection against truths that it never saw: the simulator's, and the NBA's official scorers'."""

import zlib
from collections import Counter
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from backcourt_models.match_log import standing
from backcourt_offline.analysis import analyze
from backcourt_offline.evaluation.clips import Clip, against_clips, read_clips
from backcourt_offline.evaluation.detection import (
    against_scout,
    detection_scores,
    paired,
)
from backcourt_offline.evaluation.labelled import Tables, label, read_tables
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_stream.sources.matches import iter_matches
from tests.messages import shot
from tests.stream.analyzer.drill import Drill, scouted


def test_events_pair_one_to_one_by_player_and_closest_first():
    def events(*rows):
        return [SimpleNamespace(t_ms=t_ms, player=player) for t_ms, player in rows]

    true = events((1000, "a"), (1300, "a"), (5000, "b"), (9000, "c"))
    found = events((1250, "a"), (5000, "a"), (9501, "c"))
    assert paired(true, found, lambda event: event.player) == [(true[1], found[0])]


def test_scores_from_known_counts():
    tally = Counter(true_shots=10, found_shots=6, right_shots=4, exact_releases=3)
    scores = detection_scores(tally)
    assert (scores["shot_f1"], scores["releases_within_100_ms"]) == (0.5, 0.75)
    assert "pass_f1" not in scores


def test_clips_are_scored_by_their_last_shot():
    drill = Drill().attack_once("LB").attack_once("PV")
    messages = standing(analyze(drill.recording()))
    clips = [Clip(0, drill.now_ms, "PV", "CB"), Clip(0, drill.now_ms, "LB", "RW")]
    assert detection_scores(against_clips(messages, clips)) == {
        "shooters_right": 0.5,
        "shots_a_clip": 2,
        "assists_found": 0.5,
        "passes_a_clip": 4,
    }


def test_a_scout_is_the_measure_where_there_is_no_other():
    drill = Drill().attack_once().rest(60)
    events = scouted("1", drill.shots[0] + 3000), scouted("2", 60_000, "RW")
    recording = drill.recording(*events)
    tally = against_scout(recording, list(analyze(recording)))
    assert detection_scores(tally)["scout_shots_detected"] == 0.5


@pytest.mark.parametrize(("seed", "lag_s"), [(101, None), (102, 33), (103, -21)])
def test_simulated_handball(seed, lag_s):
    match = simulate_match(seed, Settings(random_plays=6, scout_lag_s=lag_s))
    scores = detection_scores(label(match.recording, match.truth, Tables({}, {})).tally)
    assert scores.pop("shots_retracted") <= 0.04
    assert scores.pop("recognitions_within_600_ms") >= 0.9
    assert min(scores.values()) >= 0.93, scores
    assert scores["pass_f1"] >= 0.975


def test_real_basketball_games_that_were_not_tuned_on(real_data):
    clips, tally = read_clips(real_data / "basketball" / "labels.csv"), Counter()
    for game in iter_matches(real_data / "basketball" / "positions.parquet", sport="basketball"):
        if zlib.crc32(game.start.match.encode()) % 2:
            tally += against_clips(standing(analyze(game)), clips[game.start.match])
    scores = detection_scores(tally)
    assert scores["shooters_right"] >= 0.95
    assert scores["assists_found"] >= 0.94
    assert scores["shots_a_clip"] <= 1.15
    assert scores["passes_a_clip"] <= 2.4


@pytest.mark.parametrize("mark", [" ", "\xa0", "\u202f", "'", ",", "."])
def test_ids_that_a_spreadsheet_has_grouped_are_the_same_ids(tmp_path, mark):
    rows = "21_500_001;0;9000;203_086;1_626_157\n21500001;9000;19000;203086;".replace("_", mark)
    (path := tmp_path / "labels.csv").write_text(
        f"match;clip_start_ms;clip_end_ms;shooter;assist\n{rows}"
    )
    clips = read_tables([path], "utf-8").clips["21500001"]
    assert [clip.assist for clip in clips] == ["1626157", None]
    messages = [replace(shot("a", t, "goal")[0], player="203086") for t in (5, 15)]
    assert against_clips(messages, clips)["right_shooters"] == 2
