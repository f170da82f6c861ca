"""Whatever a source's clock does and whatever it sends again, each frame is analyzed once."""

import random

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from backcourt_models.recording import Recording
from backcourt_models.records import Frames, MatchEnd, Period, ScoutEvent, Track
from backcourt_offline.analysis import analyze
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.metrics import RecordMetrics, new_registry
from backcourt_stream.runtime.router import Router
from backcourt_stream.sources import clock as source_clock
from backcourt_stream.sources.clock import JUMP_MS, SourceClock
from tests.stream.matchday import FULL

RESEND_CASES = range(10_000, 13_000) if FULL else range(25)
HARD_CASES = [47, 332, 531, 38, 177, 398, 656, 1003, 1344, 1645, 2043, 2509, 2629]
"""The resend begins as the first half ends, at about the present time, or during a wait."""


def numbered(*spans):
    """Frames at 10 Hz over spans of seconds, each with its own number as its x."""
    t_ms = np.concatenate([np.arange(1000 * first, 1000 * stop, 100) for first, stop in spans])
    xy = np.zeros((len(t_ms), 1, 2), np.float32)
    xy[:, 0, 0] = np.arange(len(t_ms))
    return Frames("m", (Track("A", "1"),), t_ms, xy)


def sent(frames, order, block=1):
    """These frames in that order, as records whose times ascend."""
    for run in np.split(order, np.flatnonzero(np.diff(frames.t_ms[order]) <= 0) + 1):
        for first in range(0, len(run), block):
            chosen = run[first : first + block]
            yield Frames("m", frames.tracks, frames.t_ms[chosen], frames.xy[chosen])


def analyzed(records):
    """The numbers of the frames that an analyzer would not ignore as late, and their times."""
    clock, times = SourceClock(), {}
    for record in [*records, None]:
        for frames in clock.take(record) if record else clock.finish():
            for t_ms, number in zip(frames.t_ms.tolist(), frames.xy[:, 0, 0].tolist(), strict=True):
                if t_ms > next(reversed(times), -1):
                    times[t_ms] = number
        clock = msgspec.msgpack.decode(msgspec.msgpack.encode(clock), type=SourceClock)
    return list(times.values()), list(times)


def resend_case(seed):
    """The first half's start, the frames in a record, the probes kept, and up to three resends."""
    rng = random.Random(seed)
    moments = [*range(1, 900), *range(1520, 1800)]
    resends = [(rng.choice(moments), rng.random()) for _ in range(rng.randrange(4))]
    return rng.choice([0, 3, 20, 1000]), rng.choice([7, 256]), rng.choice([4096, 64]), resends


@pytest.mark.parametrize(
    ("first_s", "block", "probes", "resends"),
    [*map(resend_case, [*RESEND_CASES, *HARD_CASES]), (0, 7, 64, [(1662, 0.5)])],
)
def test_a_second_half_from_zero_with_any_resends_gives_each_frame_once(
    first_s, block, probes, resends
):
    frames = numbered((first_s, first_s + 50), (first_s + 55, first_s + 95), (0, 70), (74, 94))
    order, done = [], 0
    for at, share in sorted(resends):
        order += [*range(done, at), *range(int(share * at), at)]
        done = at
    order += range(done, len(frames))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source_clock, "MAX_PROBES", probes)
        numbers, _ = analyzed(sent(frames, np.array(order), block))
    assert numbers == list(range(len(frames)))


@pytest.mark.parametrize("block", [1, 256])
def test_pauses_and_a_late_backlog_move_no_time(block):
    frames = numbered((0, 40), (900, 910))
    order = np.r_[:100, 300:350, 100:300, 350:500]
    _, times = analyzed(sent(frames, order, block))
    assert times == np.delete(frames.t_ms, np.r_[100:300]).tolist()


@pytest.mark.parametrize("stray_ms", [0, 10**9])
def test_a_stray_stamp_is_no_new_clock(stray_ms):
    frames, clock = numbered((100, 110)), SourceClock()
    frames.t_ms[50] = stray_ms
    records = [each for record in sent(frames, np.arange(100), 7) for each in clock.take(record)]
    times = np.concatenate([each.t_ms for each in records])
    assert times[times > 0].tolist() == frames.t_ms[frames.t_ms > 0].tolist()


def test_a_second_sender_that_lags_costs_the_first_no_frame():
    frames = numbered((0, 30), (0, 30))
    order = np.r_[:400, np.column_stack([np.r_[400:600], np.r_[350:550]]).ravel()]
    numbers, _ = analyzed(sent(frames, order))
    assert numbers == list(range(600))


@pytest.mark.parametrize("block", [1, 256])
@pytest.mark.parametrize(
    "spans",
    [
        [(0, 50), (0, 1), (5, 30)],
        [(0, 50), (0, 1), (5, 6), (9, 10), (20, 30)],
        [(0, 50), (0, 10), (15, 16), (20, 30)],
        [(0, 50), (20, 21), (0, 30)],
        [(0, 50), (0, 30), (0, 10), (0, 10)],
        [(0, 50), (0, 10), (20, 21), (0, 10)],
    ],
    ids=["a pause", "three pauses", "pauses later", "two restarts", "overtime", "pause, restart"],
)
def test_a_second_jump_while_frames_wait_loses_none(spans, block):
    frames = numbered(*spans)
    numbers, _ = analyzed(sent(frames, np.arange(len(frames)), block))
    assert numbers == list(range(len(frames)))


def test_a_correction_stays_on_its_events_clock_and_a_late_whistle_is_not_lost():
    clock, event = SourceClock(), ScoutEvent(match="m", id="a", t_ms=5000, kind="shot")
    whistle = Period(match="m", t_ms=0, number=3, phase="start")
    clock.take(event)
    for record in sent(numbered((0, 100), (0, 100)), np.arange(2000), 50):
        clock.take(record)
    shift_ms = 99_900 + JUMP_MS
    assert [clock.take(replace(event, id=id))[0].t_ms for id in "ab"] == [5000, 5000 + shift_ms]
    assert clock.take(whistle) == []
    assert clock.take(MatchEnd(match="m"))[0] == replace(whistle, t_ms=shift_ms)


def test_a_match_whose_clock_restarts_says_what_it_would_on_one_clock():
    whole = simulate_match(3, Settings(minutes=6)).recording
    (restart_ms,) = (
        e.t_ms
        for e in whole.timeline
        if isinstance(e, Period) and (e.number, e.phase) == (2, "start")
    )
    t_ms, start_ms = whole.frames.t_ms, whole.start.t_ms
    second = int(t_ms.searchsorted(restart_ms))
    kept = (t_ms <= t_ms[second] - JUMP_MS) | (t_ms >= restart_ms)
    whole = Recording(
        whole.start,
        Frames(whole.frames.match, whole.frames.tracks, t_ms[kept], whole.frames.xy[kept]),
        whole.timeline,
    )
    back_ms = int(t_ms[second]) - start_ms

    records, moved = [], False
    for record in whole.records(block=40):
        moved |= isinstance(record, Period) and record.t_ms == restart_ms
        if moved and isinstance(record, Frames):
            record = Frames(record.match, record.tracks, record.t_ms - back_ms, record.xy)
        elif moved:
            record = replace(record, t_ms=record.t_ms - back_ms)
        records.append(record)
    router, lost = Router(None, RecordMetrics(new_registry())), len(records) * 4 // 5
    said = [
        envelope.message
        for record in records[:lost] + records  # all again, after a lost connection
        for envelope in router.route(wire.encode(record), "1").envelopes
    ]
    assert said == list(analyze(whole))
