"""The output depends on the match, and on nothing in how it is delivered."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from backcourt_models.attack import AttackTracks
from backcourt_models.errors import RecordError
from backcourt_models.messages import Forecast, Pass, Play, Shot
from backcourt_models.records import Frames, MatchEnd
from backcourt_offline.analysis import moves_among
from backcourt_stream.analyzer import MatchAnalyzer
from tests.plays import club_match, taught_model
from tests.stream.analyzer.drill import run, standing

matches = st.integers(1, 4)
seeds = st.integers(0, 2**32 - 1)


@cache
def played(seed):
    recording, moves = club_match(10 + seed, minutes=5).recording, []
    messages = run(recording, taught_model(), moves, moves)
    assert moves_among(moves)
    assert standing(messages, Forecast) and standing(messages, Play)
    return recording, messages, moves


def pieces(recording, rng, cuts=40):
    for record in recording.records(block=10**6):
        if isinstance(record, Frames):
            edges = sorted({0, len(record), *rng.integers(0, len(record), cuts).tolist()})
            yield from (record[start:stop] for start, stop in pairwise(edges))
        else:
            yield record


def pushed(recording, records):
    analyzer = MatchAnalyzer(recording.start, taught_model())
    return [message for record in records for message in analyzer.push(record)]


def with_places(recording, xy, **start):
    frames = replace(recording.frames, xy=np.round(xy, 3).astype(np.float32))
    return replace(recording, start=structs.replace(recording.start, **start), frames=frames)


def assert_same_moves(cuts, expected_cuts):
    attacks = [
        [cut for cut in own if isinstance(cut, AttackTracks)] for own in (cuts, expected_cuts)
    ]
    assert attacks[0] == attacks[1] != []
    moves, expected = moves_among(cuts), moves_among(expected_cuts)
    assert [(m.t_ms, m.attackers, m.shooter) for m in moves] == [
        (m.t_ms, m.attackers, m.shooter) for m in expected
    ]
    for move, other in zip(moves, expected, strict=True):
        for part in ("attack", "defence", "ball", "holder"):
            np.testing.assert_array_equal(getattr(move, part), getattr(other, part))


@given(matches, seeds)
def test_blocks_of_any_size(match, seed):
    recording, expected, _ = played(match)
    assert pushed(recording, pieces(recording, np.random.default_rng(seed))) == expected


def test_one_frame_at_a_time():
    recording, expected, _ = played(1)
    assert pushed(recording, recording.records(block=1)) == expected


@settings(max_examples=10)
@given(matches, seeds)
def test_sensors_in_any_order_and_listed_only_while_seen(match, seed):
    recording, expected, _ = played(match)
    rng = np.random.default_rng(seed)

    def shuffled(record):
        if not isinstance(record, Frames):
            return record
        order = rng.permutation(np.flatnonzero(~np.isnan(record.xy).all(axis=(0, 2))))
        return replace(
            record, tracks=tuple(record.tracks[i] for i in order), xy=record.xy[:, order]
        )

    assert pushed(recording, map(shuffled, pieces(recording, rng, cuts=5))) == expected


@given(matches, st.sampled_from(["corner", "centre"]), st.sampled_from(["up", "down"]))
def test_either_origin_and_either_y_axis(match, origin, y_axis):
    recording, expected, expected_moves = played(match)
    shift = {"corner": (20, 10), "centre": (0, 0)}
    centred = recording.frames.xy.astype(float) - shift[recording.start.origin]
    xy = centred * (1, 1 if y_axis == "up" else -1) + shift[origin]
    moves = []
    moved = with_places(recording, xy, origin=origin, y_axis=y_axis)
    assert run(moved, taught_model(), moves, moves) == expected
    assert_same_moves(moves, expected_moves)


@given(matches)
def test_attacks_that_run_the_other_way(match):
    recording, expected, expected_moves = played(match)
    across = (40, 20) if recording.start.origin == "corner" else (0, 0)
    moves = []
    xy = across - recording.frames.xy.astype(float)
    turned = run(with_places(recording, xy), taught_model(), moves, moves)

    assert_same_moves(moves, expected_moves)
    for message, other in zip(turned, expected, strict=True):
        if isinstance(message, Shot | Forecast):
            assert (40 - message.x, 20 - message.y) == pytest.approx((other.x, other.y), abs=0.011)
            message = structs.replace(message, x=other.x, y=other.y)
        if isinstance(message, Shot) and message.aim:
            np.testing.assert_allclose(np.subtract((40, 20), message.aim), other.aim, atol=0.011)
            message = structs.replace(message, aim=other.aim)
        if isinstance(message, Forecast):
            assert [each.player for each in message.runs] == [each.player for each in other.runs]
            paths = [np.array([m.ball, *(each.path for each in m.runs)]) for m in (message, other)]
            np.testing.assert_allclose((40, 20) - paths[0], paths[1], atol=0.011)
            message = structs.replace(message, ball=other.ball, runs=other.runs)
        if isinstance(message, Pass):
            message = structs.replace(message, origin=other.origin, destination=other.destination)
        assert message == other


@settings(max_examples=8)
@given(matches, seeds)
def test_a_checkpoint_at_any_record(match, seed):
    recording, expected, expected_moves = played(match)
    rng, messages, moves = np.random.default_rng(seed), [], []
    analyzer = MatchAnalyzer(recording.start, taught_model(), archive=moves.append)
    for record in pieces(recording, rng, cuts=3):
        messages += analyzer.push(record)
        if rng.random() < 0.15:
            analyzer = MatchAnalyzer.restore(
                analyzer.checkpoint(), taught_model(), archive=moves.append
            )
    assert messages == expected
    assert_same_moves(moves, expected_moves)


@pytest.mark.parametrize("share", [0.2, 0.6, 1.0])
def test_a_checkpoint_in_the_middle_of_every_play(share):
    recording, expected, _ = played(1)
    times = [play.t_ms + share * (play.end_ms - play.t_ms) for play in standing(expected, Play)]
    analyzer, messages = MatchAnalyzer(recording.start, taught_model()), []
    for record in recording.records(block=5):
        messages += analyzer.push(record)
        if isinstance(record, Frames) and times and record.t_ms[-1] >= times[0]:
            analyzer, times = (
                MatchAnalyzer.restore(analyzer.checkpoint(), taught_model()),
                times[1:],
            )
    assert messages == expected


@given(matches, seeds, st.sampled_from([-50, 0]) | st.integers(-60_000, 5000))
def test_a_forecast_uses_no_later_frame(match, seed, offset_ms):
    recording, expected, _ = played(match)
    calls = [message for message in expected if isinstance(message, Forecast)]
    cut_ms = calls[seed % len(calls)].t_ms + offset_ms
    records = []
    for record in recording.records():
        if isinstance(record, Frames) and record.t_ms[-1] > cut_ms:
            records.append(record[: int(np.searchsorted(record.t_ms, cut_ms, "right"))])
            break
        records.append(record)

    before_the_end = pushed(recording, records)
    assert before_the_end == expected[: len(before_the_end)]
    cut_short = pushed(recording, [*records, MatchEnd(match=recording.start.match)])
    assert [message for message in cut_short if isinstance(message, Forecast)] == [
        call for call in calls if call.t_ms <= cut_ms
    ]


def test_a_damaged_checkpoint_is_refused():
    checkpoint = MatchAnalyzer(played(1)[0].start).checkpoint()
    for damaged in (checkpoint[:-9], b"other" + checkpoint):
        with pytest.raises(RecordError, match="checkpoint"):
            MatchAnalyzer.restore(damaged)


@given(matches, seeds)
def test_frames_sent_twice(match, seed):
    recording, expected, _ = played(match)
    records = pieces(recording, np.random.default_rng(seed), cuts=5)
    twice = (copy for r in records for copy in [r] * (2 if isinstance(r, Frames) else 1))
    assert pushed(recording, twice) == expected


@pytest.mark.parametrize("rate", [25, 29.97, 30])
def test_other_frame_rates_with_jitter(rate):
    recording, expected, _ = played(1)
    t_ms, xy = recording.frames.t_ms, recording.frames.xy
    times = np.arange(t_ms[0], t_ms[-1] - 9, 1000 / rate)
    times = (times + np.random.default_rng(0).uniform(0, 8, len(times))).astype(np.int64)
    before = np.searchsorted(t_ms, times, side="right") - 1
    share = ((times - t_ms[before]) / 50)[:, None, None]
    sampled = xy[before] * (1 - share) + xy[before + 1] * share
    frames = replace(recording.frames, t_ms=times, xy=sampled.astype(np.float32))

    shots, others = standing(run(replace(recording, frames=frames)), Shot), standing(expected, Shot)
    assert [shot.player for shot in shots] == [shot.player for shot in others]
    assert [shot.t_ms for shot in shots] == pytest.approx([s.t_ms for s in others], abs=110, rel=0)


def test_memory_does_not_grow_with_the_minutes_played():
    recording = club_match(11, minutes=30).recording
    analyzer, sizes = MatchAnalyzer(recording.start, taught_model()), []
    for record in recording.records():
        analyzer.push(record)
        if isinstance(record, Frames) and len(record) > 600:
            sizes.append(len(analyzer.checkpoint()))
    third = len(sizes) // 3
    assert max(sizes[-third:]) < 1.2 * max(sizes[:third])
