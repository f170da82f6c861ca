"""Situations that have gone wrong in other tracking tools, from files to messages."""

import json
from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest

from backcourt_models.messages import MatchState, Pass, Recognition, Retraction, Shot
from backcourt_models.sport import HANDBALL, POSITIONS
from backcourt_offline.analysis import analyze, cut_match, moves_among
from backcourt_offline.inspection import inspect_match
from backcourt_offline.training import train
from backcourt_stream.sources.matches import read_matches
from tests.moves import synthetic_moves
from tests.stream.analyzer.drill import ATTACK, DEFENCE, Drill, standing

T0 = 1_700_000_000_000
T, TEAM, PLAYER, X, Y = map(pl.col, ("t_ms", "team", "player", "x", "y"))
IS_BALL = TEAM == "ball"
PASSES = [("RB", "CB"), ("CB", "LB")]


def table(drill, times=None):
    """The drill as a plain table, at 20 Hz or read off at other times."""
    frames = drill.recording().frames
    times = frames.t_ms if times is None else times[times <= frames.t_ms[-1]]
    return pl.concat(
        pl.DataFrame(
            {"t_ms": np.rint(times).astype(int), "team": team, "player": player}
            | {
                axis: np.interp(times, frames.t_ms, frames.xy[:, i, a])
                for a, axis in enumerate("xy")
            }
        )
        for i, (team, player) in enumerate(frames.tracks)
    )


def standing_at(rows, team, places):
    instants = rows.select(T.unique(maintain_order=True))
    return [
        instants.with_columns(team=pl.lit(team), player=pl.lit(name), x=float(x), y=float(y))
        for name, (x, y) in places.items()
    ]


@pytest.fixture
def read(tmp_path):
    def read(rows, events=None, **options):
        rows.with_columns(T + T0).write_csv(tmp_path / "positions.csv", float_precision=3)
        if events:
            (tmp_path / "scout.json").write_text(json.dumps(events))
        (recording,) = read_matches(tmp_path, **options)
        return recording

    return read


@pytest.fixture(scope="module")
def model():
    return train(synthetic_moves(12, plays=2, free=0), sport=HANDBALL, method="paper")


def found(recording, kind, model=None):
    return standing(list(analyze(recording, model)), kind)


def assert_one_attack(recording, drill, situation="6v6"):
    assert [(m.passer, m.receiver) for m in found(recording, Pass)] == PASSES
    (shot,) = found(recording, Shot)
    assert (shot.player, shot.situation) == ("LB", situation)
    assert shot.t_ms - T0 == pytest.approx(drill.shots[0], abs=100)


def logged(name, t_ms, player, outcome, **more):
    return {
        "eventId": name,
        "eventTime": moment(t_ms),
        "eventType": "goal",
        "name": player,
        "success": outcome == "goal",
        "failureReason": outcome,
    } | more


def moment(t_ms):
    return datetime.fromtimestamp((T0 + t_ms) / 1000, UTC).isoformat()


def named(rows):
    return rows.with_columns(name=PLAYER)


@pytest.mark.parametrize("point", [(0, 0), (20, 10), (40, 10), (38.8, 19)])
@pytest.mark.parametrize("lost_ms", [300, 1500])
def test_a_lost_ball_sent_as_a_fixed_point_is_missing(read, point, lost_ms):
    drill = Drill().attack_once(seconds=5)
    lost = IS_BALL & T.is_between(2000, 2000 + lost_ms)
    rows = table(drill).with_columns(
        x=pl.when(lost).then(point[0]).otherwise(X), y=pl.when(lost).then(point[1]).otherwise(Y)
    )
    assert_one_attack(read(rows), drill)


@pytest.mark.parametrize("gone", [IS_BALL, ~IS_BALL], ids=["no ball", "only the ball"])
def test_a_short_gap_is_bridged(read, gone):
    drill = Drill().attack_once()
    recording = read(table(drill).filter(~(gone & T.is_between(4000, 4300))))
    assert_one_attack(recording, drill)
    (move,) = moves_among(cut_match(recording))
    assert np.isfinite(move.attack).all() and np.isfinite(move.ball).all()


@pytest.mark.parametrize("gone", [IS_BALL, ~IS_BALL], ids=["no ball", "only the ball"])
def test_a_long_gap_is_noise_with_the_reason(read, model, gone):
    drill = Drill().attack_once(seconds=8)
    release = drill.shots[0]
    recording = read(table(drill).filter(~(gone & T.is_between(release - 5400, release - 1400))))
    offence = next(m for m in found(recording, Recognition, model) if m.side == "offence")
    assert (offence.tactic, offence.nearest) == (None, ())
    assert offence.reason not in (None, "no_model")
    assert moves_among(cut_match(recording)) == []


def test_referees_and_unknown_objects_are_counted_and_ignored(read):
    drill = Drill().attack_once()
    rows = table(drill)
    referees = standing_at(rows, "Referees", {"r1": (28.3, 12.8), "r2": (40.3, 12)})
    recording = read(pl.concat([rows, *referees, *standing_at(rows, "", {"tag": (29.1, 15.6)})]))
    assert_one_attack(recording, drill)
    assert inspect_match(recording).ignored == {"Referees": 2, "unknown": 1}


def test_fifteen_a_side(read):
    benches = [{f"{x0}-{i}": (x0 + i, -1.5) for i in range(8)} for x0 in (9, 23)]
    drill = Drill(ATTACK | benches[0], DEFENCE | benches[1]).attack_once()
    recording = read(table(drill))
    assert_one_attack(recording, drill)
    assert moves_among(cut_match(recording))[0].attackers == POSITIONS


def test_five_a_side(read):
    drill = Drill().attack_once()
    recording = read(table(drill).filter(~PLAYER.is_in(["LW", "RW", "d1", "d6"])))
    assert_one_attack(recording, drill, "4v4")


def test_someone_leaves_unreplaced(read):
    drill = Drill().attack_once(seconds=20)
    walk = pl.when(PLAYER == "d2").then((Y - T / 1000).clip(-1.5)).otherwise(Y)
    assert_one_attack(read(table(drill).with_columns(y=walk)), drill, "6v5")


def test_the_direction_of_attack_does_not_depend_on_how_much_was_loaded(read):
    first = table(Drill().attack_once(seconds=8))
    second = first.with_columns(T + 600_000, x=40 - X, y=20 - Y)
    one, two = moves_among(cut_match(read(pl.concat([first, second]))))
    (alone,) = moves_among(cut_match(read(second)))
    for move in two, alone:
        assert move.attackers == one.attackers == POSITIONS
        np.testing.assert_allclose(move.attack, one.attack, atol=0.11)


@pytest.mark.parametrize(("rate", "jitter_ms"), [(25, 0), (29.97, 0), (30, 0), (20, 8), (30, 4)])
def test_any_rate_is_resampled_by_time(read, rate, jitter_ms):
    drill = Drill().attack_once()
    rows = table(drill, np.arange(0, 20_000, 1000 / rate))
    jitter = np.random.default_rng(0).integers(-jitter_ms, jitter_ms + 1, len(rows))
    recording = read(rows.with_columns(T + pl.Series(jitter)))
    assert_one_attack(recording, drill)
    assert inspect_match(recording).rate_hz == pytest.approx(rate, abs=0.02)
    (move,), (clean,) = (
        moves_among(cut_match(recording)),
        moves_among(cut_match(read(table(drill)))),
    )
    assert np.abs(move.ball - clean.ball).max() < 1.5  # two frames of a pass


def test_a_shot_and_its_rebound_each_get_their_own_event(read):
    drill = Drill().hold("RB", 3).pass_to("CB", 2).pass_to("LB", 1.5)
    drill.shots.append(drill.now_ms)
    drill.fly(DEFENCE["gk"], 22).fly(ATTACK["PV"], 8).hold("PV", 0.8).shoot().rest(8)
    first, second = drill.shots
    events = [logged("1", first + 4000, "LB", "SAVE"), logged("2", second + 4000, "PV", "goal")]
    shots = found(read(named(table(drill)), events), Shot)
    assert [(shot.player, shot.outcome) for shot in shots] == [("LB", "saved"), ("PV", "goal")]


@pytest.mark.parametrize("lag_ms", [3000, -5000], ids=["late", "early"])
@pytest.mark.parametrize("made_ms", [None, 2000, 60_000])
def test_the_scout_corrects_an_event(read, lag_ms, made_ms):
    drill = Drill().attack_once().rest(70)
    t_ms = drill.shots[0] + lag_ms
    when = {"timestamp": moment(t_ms + made_ms)} if made_ms else {}
    events = [
        logged("1", t_ms, "LB", "goal"),
        logged("1", t_ms, "LB", "SAVE", status="updated", **when),
    ]
    messages = list(analyze(read(named(table(drill)), events)))
    assert len({m.id for m in messages if isinstance(m, Shot)}) == 1
    assert [shot.outcome for shot in standing(messages, Shot)] == ["saved"]
    assert standing(messages, MatchState)[0].score["A"] == 0


def test_the_scout_deletes_an_event(read):
    drill = Drill().attack_once().rest(20)
    t_ms = drill.shots[0] + 3000
    gone = {
        "eventId": "1",
        "eventType": "goal",
        "status": "deleted",
        "timestamp": moment(t_ms + 9000),
    }
    messages = list(analyze(read(named(table(drill)), [logged("1", t_ms, "LB", "goal"), gone])))
    (shot,) = {m.id for m in messages if isinstance(m, Shot)}
    assert shot in [m.of for m in messages if isinstance(m, Retraction)]
    assert standing(messages, MatchState)[0].score["A"] == 0


@pytest.mark.parametrize("origin", [(0, 0), (20, 10)], ids=["corner", "centre"])
def test_a_y_axis_that_points_down_keeps_the_wings_on_their_sides(read, origin):
    rows = table(Drill().attack_once()).with_columns(x=X - origin[0], y=20 - Y - origin[1])
    recording = read(rows, y_axis="down")
    assert found(recording, Shot)[0].y == pytest.approx(ATTACK["LB"][1], abs=0.2)
    assert moves_among(cut_match(recording))[0].attackers == POSITIONS
