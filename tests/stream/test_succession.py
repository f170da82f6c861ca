"""What tells the next match under an id, when its start is equal to the last one's or missing."""

import numpy as np
import pytest

from backcourt_models.records import Frames, MatchStart, Period, ScoutEvent, Team, Track
from backcourt_stream.analyzer.events.play_time import PlayTime
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.metrics import RecordMetrics, new_registry
from backcourt_stream.runtime.router import Router

START = MatchStart(match="m", teams=(Team("A", "Home"), Team("B", "Away")), origin="centre")


def frames(first_s, last_s, play=0):
    """Two players who stand at places of their own in each `play`."""
    t_ms = np.arange(1000 * first_s, 1000 * last_s, 500)
    xy = np.full((len(t_ms), 2, 2), 4.0 * play - 8, np.float32)
    return Frames("m", (Track("A", "1"), Track("B", "2")), t_ms, xy)


def period(seconds, number, phase="start"):
    return Period(match="m", t_ms=1000 * seconds, number=number, phase=phase)


def goal(seconds, team):
    return ScoutEvent(
        match="m", id=str(seconds), t_ms=1000 * seconds, kind="shot", team=team, outcome="goal"
    )


THROW_OFF = period(0, 1)
CUT_OFF = [START, THROW_OFF, frames(0, 100), goal(90, "A")]
HALF = [*CUT_OFF, period(100, 1, "end")]
WHOLE = [*HALF, period(100, 2), frames(100, 200), period(200, 2, "end")]
DRAWN = [*WHOLE, goal(190, "B")]
CORRECTED = [*CUT_OFF, period(2, 1), frames(100, 110)]
WARMED_UP = [START, frames(0, 30), period(30, 1), frames(30, 100)]
FROM_ZERO = frames(0, 10, play=1)


def routed(records):
    router = Router(None, RecordMetrics(new_registry()))
    return router, route(router, records)


def route(router, records):
    results = [router.route(wire.encode(each), str(id(each))) for each in records]
    assert not any(each.refusal for each in results)
    return [each.message for result in results for each in result.envelopes]


@pytest.mark.parametrize(
    ("old", "then"),
    [
        (WHOLE, [START, FROM_ZERO]),
        (WHOLE, [START, THROW_OFF, FROM_ZERO]),
        (WHOLE, [THROW_OFF, FROM_ZERO]),
        (WHOLE, [frames(200, 900, play=1), period(900, 1)]),
        (DRAWN, [START, THROW_OFF, FROM_ZERO]),
        (HALF, [START, THROW_OFF, FROM_ZERO]),
        (CUT_OFF, [START, THROW_OFF, FROM_ZERO]),
        (CUT_OFF, [START, period(30, 1), frames(30, 40, play=1)]),
        (CUT_OFF, [START, FROM_ZERO, period(10, 1)]),
        (WHOLE[:-1], [START, FROM_ZERO, period(10, 1)]),
    ],
)
def test_the_next_match_begins_with_no_score(old, then):
    router, _ = routed(old)
    ended, *_, state = (m for m in route(router, then) if hasattr(m, "phase") and m.phase)
    assert (ended.phase, ended.score["A"]) == ("ended", 1)
    assert (state.score, state.teams) == ({"A": 0, "B": 0}, START.teams)
    assert state.period == (1 if any(isinstance(each, Period) for each in then) else None)


@pytest.mark.parametrize(
    ("old", "then"),
    [
        (HALF, [START, period(0, 2), FROM_ZERO]),
        (HALF, [START, FROM_ZERO, period(0, 2)]),
        (HALF, [START, THROW_OFF, period(100, 1, "end"), FROM_ZERO]),
        (CUT_OFF, [START, FROM_ZERO]),
        (CUT_OFF, [START, THROW_OFF, goal(90, "A"), FROM_ZERO]),
        (CUT_OFF, [period(2, 1)]),
        (WHOLE, WHOLE),
        (WHOLE, [START, THROW_OFF, frames(50, 100)]),
        (WHOLE, [START, frames(200, 210)]),
        (WHOLE, [FROM_ZERO[:1]]),
        (WHOLE, [period(2, 1)]),
        (WHOLE, [START, period(0, 3), FROM_ZERO]),
        (DRAWN, [START, FROM_ZERO, period(0, 3)]),
        ([START, frames(0, 100)], [THROW_OFF, THROW_OFF, FROM_ZERO]),
        # The scout corrects the throw-off, or sends it again, in the break or just after it.
        (HALF, [period(2, 1), FROM_ZERO, period(0, 2)]),
        (HALF, [THROW_OFF, FROM_ZERO, period(0, 2)]),
        (HALF, [period(0, 2), FROM_ZERO, period(2, 1)]),
        # A source that has reconnected sends it all again, with or without the warm-up.
        (CORRECTED, [START, frames(0, 2), period(2, 1), frames(2, 10)]),
        (WARMED_UP, [START, period(30, 1), frames(30, 40)]),
    ],
)
def test_a_resend_a_crash_or_a_later_period_is_the_same_match(old, then):
    _, messages = routed([*old, *then])
    assert "ended" not in [getattr(message, "phase", None) for message in messages]


@pytest.mark.parametrize(("minutes", "is_next"), [(35, False), (70, True)])
def test_without_periods_an_hour_of_play_makes_a_match_whole(monkeypatch, minutes, is_next):
    spans = PlayTime([(0, 30_000 * minutes), (6_000_000, None)])
    total_ms = spans.total_ms(6_000_000 + 30_000 * minutes)
    monkeypatch.setattr(PlayTime, "total_ms", lambda *_: total_ms)
    _, messages = routed([START, frames(0, 100), START, FROM_ZERO])
    assert any(getattr(message, "phase", None) == "ended" for message in messages) == is_next


@pytest.mark.parametrize(
    ("record", "is_next"),
    [
        (frames(100, 110), False),
        (period(700, 2), False),
        (FROM_ZERO, True),
        (THROW_OFF, True),
        (frames(7300, 7310), True),
    ],
)
def test_only_what_goes_on_from_an_abandoned_match_joins_it(record, is_next):
    router, _ = routed(CUT_OFF)
    router.abandon("m", router.progress()["m"], "5")
    saved, router = router.save(), Router(None, RecordMetrics(new_registry()))
    router.restore(saved, {})
    starts = [wire.decode(each) for each in router.route(wire.encode(record), "6").implied]
    assert [(start.origin, start.teams) for start in starts] == [("centre", ())] * is_next
    assert "m" in router
