"""Events that are not of the positions' match, or not on their clock."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from msgspec import structs

from backcourt_models.errors import InputError
from backcourt_models.records import BALL, Period, ScoutEvent
from backcourt_offline.analysis import analyze, analyze_to_end, cut_match, moves_among
from backcourt_offline.inspection import inspect_match
from backcourt_offline.simulator import simulate_match


@cache
def match():
    return simulate_match(31).recording


def moved(by_ms, after_ms=0):
    """The match without periods, and with its events from some time on shifted."""
    recording = match()
    first_ms = recording.frames.t_ms[0] + after_ms
    timeline = [
        structs.replace(e, t_ms=e.t_ms + by_ms) if e.t_ms >= first_ms else e
        for e in recording.timeline
        if isinstance(e, ScoutEvent)
    ]
    start = structs.replace(recording.start, has_periods=False)
    return replace(recording, start=start, timeline=tuple(timeline))


@pytest.mark.parametrize("run", [lambda r: list(analyze(r)), analyze_to_end, cut_match])
@pytest.mark.parametrize(("by_ms", "after_ms"), [(-300_000, 0), (-200_000, 1_900_000)])
def test_events_on_another_clock_are_refused(run, by_ms, after_ms):
    with pytest.raises(InputError, match=r"do not fit the shots.*match clock"):
        run(moved(by_ms, after_ms))


def test_so_are_the_few_events_of_a_short_recording():
    recording = moved(-100_000)
    shots = [event for event in recording.timeline if event.kind == "shot"][5:20]
    frames = recording.frames[: recording.frames.t_ms.searchsorted(shots[-1].t_ms + 100_000)]
    with pytest.raises(InputError, match="do not fit the shots"):
        cut_match(replace(recording, frames=frames, timeline=tuple(shots)))


def test_they_can_still_be_inspected():
    assert inspect_match(moved(-300_000)).warnings


@pytest.mark.parametrize("by_ms", [-25_000, 25_000])
def test_a_scout_who_is_only_early_or_late_is_taken(by_ms):
    assert len(moves_among(cut_match(moved(by_ms)))) > 60


def test_positions_that_lack_a_half_or_the_ball_do_not_blame_the_scout():
    recording = match()
    frames = recording.frames
    second = next(e.t_ms for e in recording.timeline if isinstance(e, Period) and e.number == 2)
    half = frames[: np.searchsorted(frames.t_ms, second)]
    xy = np.where(np.array([[team == BALL] for team, _ in frames.tracks]), np.nan, frames.xy)
    assert len(moves_among(cut_match(replace(recording, frames=half)))) > 25
    assert moves_among(cut_match(replace(recording, frames=replace(frames, xy=xy)))) == []
