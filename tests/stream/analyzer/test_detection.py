"""Passes, shots and possessions from positions alone."""

from dataclasses import replace

import numpy as np
import pytest

from backcourt_models.errors import RecordError
from backcourt_models.messages import Network, Pass, Possession, Recognition, Shot
from backcourt_models.records import BALL, MAX_TRACKS, Frames, MatchStart, Track
from backcourt_stream.analyzer import MatchAnalyzer
from backcourt_stream.sources.clock import SourceClock
from backcourt_stream.sources.matches import read_matches
from tests.stream.analyzer.drill import ATTACK, DEFENCE, Drill, run, standing


def story(recording):
    messages = run(recording)
    passes = [f"{p.passer}>{p.receiver}" for p in standing(messages, Pass)]
    return passes, [(shot.player, shot.t_ms) for shot in standing(messages, Shot)]


def with_track(recording, track, xy):
    frames = recording.frames
    column = np.broadcast_to(np.float32(xy), (len(frames), 2))[:, None]
    frames = replace(frames, tracks=(*frames.tracks, track), xy=np.hstack([frames.xy, column]))
    return replace(recording, frames=frames)


def test_a_plain_attack():
    drill = Drill().attack_once()
    messages = run(drill.recording())
    assert story(drill.recording()) == (["RB>CB", "CB>LB"], [("LB", drill.shots[0])])
    (shot,), (possession,) = standing(messages, Shot), standing(messages, Possession)
    assert (shot.x, shot.y, shot.speed) == pytest.approx((29, 15.5, 22), rel=0.05)
    assert (shot.situation, shot.outcome) == ("6v6", None)
    assert (possession.team, possession.ended, possession.passes) == ("A", "shot", 2)
    assert [(r.side, r.team, r.reason, r.formation) for r in standing(messages, Recognition)] == [
        ("offence", "A", "no_model", "6:0"),
        ("defence", "D", "no_model", "6:0"),
    ]


def test_pass_values_and_the_network():
    messages = run(Drill().attack_once().recording())
    # By hand: RB and LB stand 11 m from the goal line (pressure 1.3390), CB 12.5 m (1.2910).
    values = [0.3 * 1.3390 + 0.7 * 1.2910, 0.3 * 1.2910 + 0.7 * 1.3390]
    assert [p.value for p in standing(messages, Pass)] == pytest.approx(values, abs=0.003)
    (network,) = standing(messages, Network)
    assert {node.player: node.touches for node in network.nodes} == {"RB": 1, "CB": 2, "LB": 1}
    assert network.groups["3"][0].score == pytest.approx(sum(values), abs=0.006)


def test_a_hard_pass_to_the_pivot_through_the_defence_is_no_shot():
    drill = Drill(ATTACK | {"PV": (33.8, 10.0)}).hold("CB", 2).pass_to("PV", 2, speed=19)
    assert story(drill.recording()) == (["CB>PV"], [])


def test_a_lob_over_the_goal_area_is_no_shot():
    drill = Drill(ATTACK | {"RW": (36.5, 6.5)}).hold("LB", 2).pass_to("RW", 0.3, speed=9).shoot()
    assert story(drill.recording()) == (["LB>RW"], [("RW", drill.shots[0])])


def test_a_soft_lob_into_the_goal_is_a_shot():
    drill = Drill().hold("LW", 2).shoot(speed=8, at=(40.3, 9.5))
    assert [player for player, _ in story(drill.recording())[1]] == ["LW"]


def test_a_throw_at_the_empty_goal():
    drill = Drill(defence={name: (20, place[1]) for name, place in DEFENCE.items()})
    drill.attack = {name: (6, place[1]) for name, place in ATTACK.items()} | {"GK": (1, 10)}
    drill.defence = {name: (9, place[1] + 0.9) for name, place in DEFENCE.items()}
    drill.hold("RB", 2).shoot(speed=17)
    assert story(drill.recording()) == ([], [("RB", drill.shots[0])])


def test_a_pass_back_to_the_keeper_is_no_shot():
    drill = Drill(ATTACK | {"GK": (2, 10), "CB": (10, 10)}).hold("CB", 2).pass_to("GK", 2)
    assert story(drill.recording()) == (["CB>GK"], [])


def test_a_save_and_its_rebound_are_two_shots_and_no_pass():
    drill = Drill().hold("LB", 2)
    first = drill.now_ms
    drill.fly((39.2, 10.1), 22).pass_to("PV", 0.6, speed=7).shoot()
    assert story(drill.recording()) == ([], [("LB", first), ("PV", drill.shots[0])])


def test_an_interception_is_a_turnover():
    messages = run(Drill().hold("CB", 2).pass_to("LB").pass_to("d5", 3, speed=9).recording())
    assert [(p.team, p.ended) for p in standing(messages, Possession)] == [
        ("A", "turnover"),
        ("D", "interrupted"),
    ]
    assert len(standing(messages, Pass)) == 1


@pytest.mark.parametrize("speed", [11.5, 15])
def test_a_pass_towards_the_goal_that_a_defender_keeps_is_no_shot(speed):
    drill = Drill(ATTACK | {"CB": (29, 11.9)}).hold("CB", 2).pass_to("d4", 3, speed=speed)
    assert story(drill.recording()) == ([], [])


def test_a_throw_that_comes_back_off_the_block_is_a_shot():
    drill = Drill(ATTACK | {"CB": (30, 11.9)}).hold("CB", 2)
    release_ms = drill.now_ms
    drill.fly((33, 11.5), 20).fly((27, 14), 7).rest(2)
    assert story(drill.recording()) == ([], [("CB", release_ms)])


def test_a_seven_metre():
    attack = ATTACK | {"CB": (32.8, 10), "PV": (29, 7), "LW": (30, 19), "RW": (30, 1)}
    defence = {name: (29.5, 3 * n) for n, name in enumerate(DEFENCE)} | {"gk": (38.5, 10)}
    (shot,) = standing(run(Drill(attack, defence).hold("CB", 6).shoot().recording()), Shot)
    assert shot.situation == "seven-metre"


@pytest.mark.parametrize(
    ("attack", "defence", "expected"),
    [
        (ATTACK | {"GK": (33.4, 13)}, DEFENCE, "7v6"),
        (ATTACK, DEFENCE | {"d1": (24, -1.5)}, "6v5"),
        (ATTACK | {f"bench{n}": (12 + n, -1.2) for n in range(8)}, DEFENCE, "6v6"),
    ],
)
def test_only_those_on_court_count(attack, defence, expected):
    (shot,) = standing(run(Drill(attack, defence).attack_once().recording()), Shot)
    assert shot.situation == expected


def test_spare_balls_and_referees_change_nothing():
    plain = Drill().attack_once().recording()
    crowded = with_track(plain, Track(BALL, "a spare by the bench"), (20, -1))
    crowded = with_track(crowded, Track(BALL, "a spare behind the goal"), (41.5, 13))
    crowded = with_track(crowded, Track("Referees", "1"), plain.frames.xy[:, -1])
    assert run(crowded) == run(plain)


@pytest.mark.parametrize("lost_as", [(np.nan, np.nan), (0, 0), (40, 10), (20, 10)])
@pytest.mark.parametrize("frames", [1, 12, 40])
def test_a_ball_that_is_lost_while_held(lost_as, frames):
    recording = Drill().attack_once(seconds=5).recording()
    expected = story(recording)
    recording.frames.xy[30 : 30 + frames, -1] = lost_as
    assert story(recording) == expected


def test_a_stray_timestamp_does_not_end_the_match():
    recording = Drill().attack_once().recording()
    expected = story(recording)
    recording.frames.t_ms[20] += 10**9
    assert story(recording) == expected


def live_story(recording):
    """The passes and the shooters, of frames that come one by one past the source's clock."""
    clock, analyzer = SourceClock(), MatchAnalyzer(recording.start)
    records = (ready for record in recording.records(block=1) for ready in clock.take(record))
    messages = [message for record in records for message in analyzer.push(record)]
    passes = [f"{p.passer}>{p.receiver}" for p in standing(messages, Pass)]
    return passes, [shot.player for shot in standing(messages, Shot)]


@pytest.mark.parametrize("jump_ms", [3_600_000, -3_600_000, -20_000, -1500])
def test_a_clock_that_jumps(jump_ms):
    recording = Drill().attack_once(seconds=20).attack_once("LW", seconds=20).recording()
    recording.frames.t_ms[600:] += jump_ms
    assert live_story(recording) == (["RB>CB", "CB>LB", "RB>CB", "CB>LW"], ["LB", "LW"])


def test_a_clock_that_leaps_ahead_and_returns():
    recording = Drill().attack_once(seconds=20).recording()
    recording.frames.t_ms[100:200] += 86_400_000
    assert live_story(recording) == (["RB>CB", "CB>LB"], ["LB"])


def test_a_source_that_starts_again_from_its_first_frame():
    recording = Drill().attack_once(seconds=20).attack_once("LW", seconds=20).recording()
    again = np.r_[:700, : len(recording.frames)]
    assert story(replace(recording, frames=recording.frames[again])) == story(recording)


def test_frames_that_are_swapped():
    recording = Drill().attack_once().recording()
    order = np.arange(len(recording.frames))
    order[5:-9:7], order[6:-8:7] = order[6:-8:7].copy(), order[5:-9:7].copy()
    passes, [(player, t_ms)] = story(replace(recording, frames=recording.frames[order]))
    assert (passes, [(player, pytest.approx(t_ms, abs=50))]) == story(recording)


def test_tracks_that_come_in_separate_records():
    recording = Drill().attack_once().recording()
    analyzer, messages = MatchAnalyzer(recording.start), []
    for record in recording.records(block=1):
        parts = [record]
        if isinstance(record, Frames):
            parts = [
                replace(record, tracks=record.tracks[part], xy=record.xy[:, part])
                for part in (slice(7), slice(7, 14), slice(14, None))
            ]
        messages += [message for part in parts for message in analyzer.push(part)]
    assert messages == run(recording)


def test_unusable_frames_are_refused_and_the_match_goes_on():
    recording = Drill().attack_once().recording()
    analyzer = MatchAnalyzer(recording.start)
    crowd = tuple(Track("A", str(n)) for n in range(MAX_TRACKS + 1))
    for tracks, columns in ((crowd, len(crowd)), (crowd[:1] * 2, 2), (crowd[:2], 3)):
        with pytest.raises(RecordError):
            analyzer.push(Frames("m", tracks, np.array([0]), np.ones((1, columns, 2), np.float32)))
    assert [m for record in recording.records() for m in analyzer.push(record)] == run(recording)


def test_teams_that_were_not_declared():
    recording = Drill().attack_once().recording()
    assert story(replace(recording, start=MatchStart(match="m"))) == story(recording)


def test_the_picture_is_the_newest_frame():
    recording = Drill(ATTACK | {"bench": (15, -1.5)}).hold("CB", 2).recording()
    analyzer = MatchAnalyzer(recording.start)
    assert analyzer.latest_frame() is None
    analyzer.push(recording.frames)
    frame = analyzer.latest_frame()
    assert (frame.t_ms, frame.holder, len(frame.players)) == (1950, "CB", 14)
    assert frame.ball == pytest.approx((27.7, 10.1), abs=0.1)


def test_a_real_attack(real_data):
    (recording,) = read_matches(real_data / "handball" / "attack.csv")
    passes, [(player, t_ms)] = story(recording)
    assert passes == ["205>202", "202>200", "200>205", "205>202", "202>201"]
    assert (player, t_ms) == ("201", pytest.approx(8100, abs=50))


def test_a_real_warm_up(real_data):
    (recording,) = read_matches(real_data / "handball" / "warm_up.csv")
    _, shots = story(recording)
    assert shots == [("3646225", pytest.approx(t_ms, abs=50)) for t_ms in (10000, 20750, 36150)]


@pytest.mark.parametrize("name", ["attack.csv", "warm_up.csv"])
@pytest.mark.parametrize("seed", range(6))
def test_real_play_through_a_worse_tracking_system(real_data, name, seed):
    """Down to a third of the frames, with 5 cm of noise and a twentieth of the samples lost."""
    (recording,) = read_matches(real_data / "handball" / name)
    rng, every = np.random.default_rng(seed), 1 + seed % 3
    t_ms, xy = recording.frames.t_ms[::every], recording.frames.xy[::every]
    xy = np.where(rng.random((*xy.shape[:2], 1)) < 0.05, np.nan, rng.normal(xy, 0.05))
    worse = replace(recording.frames, t_ms=t_ms, xy=xy.astype(np.float32))
    _, shots = story(replace(recording, frames=worse))
    assert shots == [(player, pytest.approx(t, abs=200)) for player, t in story(recording)[1]]
