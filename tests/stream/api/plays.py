"""The club's match up to its first call, and ways for that play to go wrong."""

from dataclasses import replace
from functools import cache

import numpy as np

from backcourt_models.messages import Forecast
from backcourt_models.records import BALL, Frames, MatchEnd, Period
from tests.stream.api.club import match, standing

FROZEN_FRAMES = 200


@cache
def first_call():
    """The first that the bench shows, was made in good time, and went on to a shot."""
    calls = (m for m in standing() if isinstance(m, Forecast) and m.confidence >= 0.5)
    return next(call for call in calls if call.due_ms - call.t_ms > 2000)


def records_until(recording, t_ms):
    """Up to and with the frame at a time."""
    for record in recording.records():
        if isinstance(record, Frames) and record.t_ms[-1] >= t_ms:
            yield record[: int(np.searchsorted(record.t_ms, t_ms, "right"))]
            return
        if not isinstance(record, MatchEnd):
            yield record


def _frozen(own_team):
    """Everyone stands still after the call, and the ball goes to the nearest of one team."""
    call, frames = first_call(), match().frames
    stop = int(np.searchsorted(frames.t_ms, call.t_ms, "right"))
    still = np.tile(frames.xy[stop - 1], (FROZEN_FRAMES, 1, 1))
    balls = [column for column, (team, _) in enumerate(frames.tracks) if team == BALL]
    ball = min(balls, key=lambda column: np.nansum((still[0, column] - call.ball[0]) ** 2) or 1e9)
    takers = [
        column
        for column, (team, _) in enumerate(frames.tracks)
        if team != BALL and (team == call.team) == own_team
    ]
    taker = takers[np.nanargmin(np.hypot(*(still[0, takers] - still[0, ball]).T))]
    flown = np.linspace(0, FROZEN_FRAMES / 6, FROZEN_FRAMES).clip(max=1)[:, None]
    still[:, ball] += flown * (still[0, taker] - still[0, ball])
    t_ms = np.r_[frames.t_ms[:stop], call.t_ms + 50 * np.arange(1, FROZEN_FRAMES + 1)]
    xy = np.concatenate([frames.xy[:stop], still])
    timeline = [each for each in match().timeline if isinstance(each, Period)][:1]
    return replace(match(), frames=replace(frames, t_ms=t_ms, xy=xy), timeline=timeline)


@cache
def lost_ball():
    return _frozen(own_team=False)


@cache
def stalled():
    return _frozen(own_team=True)
